package dev.jointly.internal.bayes.antedependence;

import static dev.jointly.internal.bayes.antedependence.Panel.MEAN;
import static dev.jointly.internal.bayes.antedependence.Panel.PARTS;

import dev.jointly.antedependence.Prior;
import dev.jointly.error.BadInputException;
import dev.jointly.internal.bayes.PosteriorSampler;
import dev.jointly.internal.bayes.Problem;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.internal.text.Words;
import dev.jointly.mcmc.Curve;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** The antedependence model with its data and priors. */
public final class AntedependenceProblem implements Problem {
  final Panel panel;
  final boolean logLink;
  final List<GaussianPrior> priors;
  final Quantities quantities;

  private AntedependenceProblem(Panel panel, boolean logLink, List<GaussianPrior> priors) {
    this.panel = panel;
    this.logLink = logLink;
    this.priors = priors;
    quantities = new Quantities(panel, logLink);
  }

  /** Takes the priors of the mean, the log variance and φ, and checks them against the panel. */
  public static AntedependenceProblem of(Panel panel, boolean logLink, List<Prior> stated) {
    return new AntedependenceProblem(
        panel,
        logLink,
        IntStream.range(0, PARTS)
            .mapToObj(part ->
                GaussianPrior.of(stated.get(part), panel.part(part), Panel.TITLES.get(part)))
            .toList());
  }

  /** As if no rows were pooled. */
  @Override
  public double operations() {
    return (logLink ? 100.0 : 25.0) * panel.y.length * panel.offset(Panel.PARTS);
  }

  @Override
  public PosteriorSampler sampler(Resources resources) {
    AntedependenceLikelihood likelihood = likelihood(priors, resources);
    return AntedependenceSampler.of(() -> new AntedependenceState(likelihood, priors), quantities);
  }

  @Override
  public MaximumLikelihoodFit maximise(Resources resources) {
    List<GaussianPrior> flat =
        panel.parts.stream().map(part -> GaussianPrior.flat(part.size())).toList();
    AntedependenceState state = new AntedependenceState(likelihood(flat, resources), flat);
    Mode mode = ModeSearch.modes(state).getFirst();
    new PosteriorPropriety(state, mode).requireFiniteMaximum();
    return new MaximumLikelihoodFit(
        mode.logPosterior(), mode.theta().length, quantities.estimates(mode));
  }

  private AntedependenceLikelihood likelihood(List<GaussianPrior> stated, Resources resources) {
    int flatCoefficients =
        stated.stream().filter(GaussianPrior::isFlat).mapToInt(prior -> prior.mean().length).sum();
    if (panel.y.length <= flatCoefficients) {
      throw new BadInputException(
          "%s of %s cannot determine %s; lower the degrees, or use normal priors"
              .formatted(
                  Words.count(panel.y.length, "value"),
                  panel.labels.response(),
                  Words.count(flatCoefficients, "coefficient")));
    }
    return AntedependenceLikelihood.of(panel, logLink, resources);
  }

  @Override
  public Simulation simulate(RandomGenerator random) {
    double[] theta = drawParameters(random);
    return new Simulation(
        quantities.at(theta),
        new AntedependenceProblem(panel.simulate(theta, logLink, random), logLink, priors));
  }

  /** Responses from parameters that are drawn from the prior, by subject and then by time. */
  public double[] drawResponses(RandomGenerator random) {
    return panel.simulate(drawParameters(random), logLink, random).y;
  }

  private double[] drawParameters(RandomGenerator random) {
    if (priors.stream().anyMatch(GaussianPrior::isFlat)) {
      throw new BadInputException(
          "calibration draws from the priors, so none of the three may be flat; for these data try"
              + " --priors "
              + suggestedPriors());
    }
    return priors.stream().flatMapToDouble(prior -> DoubleStream.of(prior.draw(random))).toArray();
  }

  /** Priors on the scale of the data, under which no series explodes. */
  private String suggestedPriors() {
    double average = DoubleStream.of(panel.y).average().orElseThrow();
    double[] residuals = panel.residuals(panel.part(MEAN).project(panel.y), false);
    double variance = Math.max(Vectors.dot(residuals, residuals) / residuals.length, 1e-200);
    return "mean=%s:%s,log_variance=%s:0.5,phi=0:%s"
        .formatted(
            Words.number(logLink ? Math.log(Math.max(average, Math.sqrt(variance))) : average, 3),
            Words.number(logLink ? 0.2 : Math.sqrt(variance), 2),
            Words.number(Math.log(variance), 2),
            Words.number(1.0 / panel.layout.length(panel.layout.longest()), 1));
  }

  @Override
  public void write(Map<String, Double> parameters, Path file) {
    new AntedependenceFile(panel, logLink, quantities.theta(parameters)).write(file);
  }

  @Override
  public List<Curve> curves() {
    return panel
        .timing
        .map(timing -> Regressogram.curves(panel, timing, quantities))
        .orElse(List.of());
  }

  @Override
  public int rowsUsed() {
    return panel.y.length;
  }

  @Override
  public Map<String, String> ones() {
    return panel.labels.ones();
  }

  @Override
  public List<String> notes() {
    return panel.labels.notes();
  }
}
