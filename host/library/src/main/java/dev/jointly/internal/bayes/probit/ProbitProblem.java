package dev.jointly.internal.bayes.probit;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.bayes.Covariate;
import dev.jointly.internal.bayes.PosteriorSampler;
import dev.jointly.internal.bayes.Problem;
import dev.jointly.internal.io.DataTable;
import dev.jointly.mcmc.Curve;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A latent probit with its data and priors. Collinearity is found by the first pass of a fit. */
public final class ProbitProblem implements Problem {
  /** The most cells of a simulated design. */
  private static final long MAX_CELLS = 100_000_000;

  /**
   * The choices that do not depend on the data.
   *
   * @param unitPriors whether the priors hold in the data's own units, and not in standardised ones
   * @param latentMeans whether chains keep the means of the latent values
   */
  public record Options(boolean unitPriors, boolean latentMeans) {}

  private final ProbitData sample;
  private final Priors priors;
  private final boolean latentMeans;

  private ProbitProblem(ProbitData sample, Priors priors, boolean latentMeans) {
    this.sample = sample;
    this.priors = priors;
    this.latentMeans = latentMeans;
  }

  /** Takes every column that is not an outcome as a covariate. */
  public static ProbitProblem of(
      DataTable table, List<String> binary, List<String> continuous, Options options) {
    ProbitData sample = ProbitDataReader.read(table, binary, continuous);
    return new ProbitProblem(sample, Priors.of(sample, options.unitPriors), options.latentMeans);
  }

  /** With standard normal covariates, and outcomes that are drawn from the prior. */
  public static ProbitProblem design(
      int rows, int covariates, int binary, int continuous, long seed, Options options) {
    if (covariates < 0 || continuous < 0) {
      throw new BadInputException(
          "the numbers of covariates and of continuous outcomes cannot be negative, but are %s and %s"
              .formatted(covariates, continuous));
    }
    int outcomes = Math.clamp((long) binary + continuous, 0, Integer.MAX_VALUE);
    ProbitDataReader.requireOutcomes(binary, outcomes);
    ProbitDataReader.requireSize(rows, covariates, outcomes);
    if ((long) rows * (covariates + outcomes) > MAX_CELLS) {
      throw new NoAnswerException(
          "a simulated design of %s rows and %s columns is past the limit of %s cells"
              .formatted(rows, covariates + outcomes, MAX_CELLS));
    }
    SplittableRandom random = new SplittableRandom(seed);
    ProbitData sample = PriorPredictive.design(rows, covariates, binary, continuous, random);
    Priors priors = Priors.of(sample, options.unitPriors);
    return new ProbitProblem(
        PriorPredictive.draw(sample, priors, random).sample(), priors, options.latentMeans);
  }

  /** Two passes for each binary outcome, in which log Φ costs as much as 50 columns. */
  @Override
  public double operations() {
    return 2.0 * sample.binary() * sample.rows() * (50 + sample.width() + sample.outcomes().size());
  }

  @Override
  public PosteriorSampler sampler(Resources resources) {
    ProbitState state = ProbitState.of(sample, priors, DesignBasis.of(sample, priors, resources));
    return new ProbitSampler(
        sample, priors, PilotChain.adapt(state, resources.checkCancelled()), latentMeans);
  }

  @Override
  public MaximumLikelihoodFit maximise(Resources resources) {
    if (sample.binary() > 1) {
      throw new BadInputException(
          ("maximum likelihood takes one binary outcome, and there are %s: with more, each row's"
                  + " likelihood is an integral with no closed form; fit without --method ml")
              .formatted(sample.binary()));
    }
    return new ProbitMaximumLikelihood(sample, resources).maximum();
  }

  /** The priors keep their units, which must not depend on the new responses. */
  @Override
  public Simulation simulate(RandomGenerator random) {
    PriorPredictive.Draw draw = PriorPredictive.draw(sample, priors, random);
    return new Simulation(draw.truth(), new ProbitProblem(draw.sample(), priors, false));
  }

  @Override
  public void write(Map<String, Double> parameters, Path file) {
    new ProbitFile(sample, parameters).write(file);
  }

  @Override
  public List<Curve> curves() {
    return List.of();
  }

  @Override
  public int rowsUsed() {
    return sample.rows();
  }

  @Override
  public Map<String, String> ones() {
    return sample.ones();
  }

  @Override
  public List<String> notes() {
    List<String> notes = new ArrayList<>();
    notes.add("Outcomes k: " + numbered(sample.outcomes()));
    if (!sample.covariates().isEmpty()) {
      notes.add(
          "Covariates j: " + numbered(sample.covariates().stream().map(Covariate::label).toList()));
    }
    notes.addAll(sample.notes());
    return List.copyOf(notes);
  }

  private static String numbered(List<String> names) {
    return IntStream.range(0, names.size())
        .mapToObj(i -> (i + 1) + " " + names.get(i))
        .collect(Collectors.joining(", ", "", "."));
  }
}
