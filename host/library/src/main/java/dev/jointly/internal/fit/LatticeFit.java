package dev.jointly.internal.fit;

import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.error.Remedy;
import dev.jointly.fit.Fit;
import dev.jointly.internal.compiled.LogLinearModel;
import dev.jointly.internal.engine.run.Sums;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.io.ShortForm;
import dev.jointly.internal.numerics.CholeskyFactor;
import dev.jointly.internal.numerics.DensePreconditioner;
import dev.jointly.internal.numerics.Maximiser;
import dev.jointly.internal.numerics.Objective;
import dev.jointly.internal.numerics.Penalty;
import dev.jointly.internal.numerics.Preconditioner;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.internal.text.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** Fits Besag's auto-logistic model. */
public final class LatticeFit {
  private static final int USUAL_GRADIENTS = 8;

  /**
   * Where a gradient costs fewer seconds, pricing the information would be a large part of a fit.
   */
  private static final double QUICK_GRADIENT = 0.01;

  /** Any wider region needs a table of over 8 TiB, so no plan is searched for. */
  private static final int MAX_WIDTH = 40;

  private static final double STRONG_COUPLING = 3;

  private final SiteData data;
  private final LatticeTerms terms;
  private final LatticePseudoLikelihood regression;
  private final List<String> names;
  private final List<String> notes;
  private final int known;

  /** Prepares a fit. */
  public LatticeFit(SiteData data) {
    this.data = data;
    terms = new LatticeTerms(data);
    regression = new LatticePseudoLikelihood(terms);
    names = terms.list().stream().map(LatticeTerms.Term::name).toList();
    known = (int) IntStream.of(terms.state()).filter(level -> level >= 0).count();
    notes = new ArrayList<>(data.notes());
    for (String coupling : List.of("beta1", "beta2")) {
      if (!names.contains(coupling)) {
        notes.add("No two sites are joined by %s, so it is left at 0.".formatted(coupling));
      }
    }
    terms.list().forEach(this::requireKnownPair);
    if (known < terms.state().length) {
      notes.add(
          ("No value at %s. The exact likelihood sums these out; pseudo-likelihood leaves out"
                  + " their neighbours too, and uses %s.")
              .formatted(
                  Words.count(terms.state().length - known, "site"),
                  Words.count(regression.sites(), "site")));
    }
  }

  /** Sites further apart say something of a coupling's size, but hardly of its sign. */
  private void requireKnownPair(LatticeTerms.Term term) {
    int[] first = term.unit().first();
    int[] second = term.unit().second();
    int[] state = terms.state();
    if (first.length > 0
        && IntStream.range(0, first.length)
            .allMatch(e -> state[first[e]] < 0 || state[second[e]] < 0)) {
      throw new NoJointException(
          "there is no estimate of %s, since no two sites that it joins both have a value; use --mask for what is outside the region"
              .formatted(term.name()));
    }
  }

  /** By exact maximum likelihood, with the pseudo-likelihood estimate beside it. */
  public Fit exact(ContractionEngine engine) {
    int width = data.widest();
    if (width > MAX_WIDTH) {
      throw new NoAnswerException(
          Message.of(
              "the lattice is %s sites wide, so an exact sum needs 2^%s numbers; use %s",
              width, width, Remedy.USE_PSEUDO_LIKELIHOOD));
    }
    int size = names.size();
    Budget budget = new Budget(engine, Message.of("use %s", Remedy.USE_PSEUDO_LIKELIHOOD));
    double[] start = independence();
    Map<String, Fit.Estimate> pseudo = Map.of();
    Optional<Preconditioner> sandwich = Optional.empty();
    try {
      Maximiser.Maximum maximum = regress();
      pseudo = sandwich(maximum);
      start = maximum.theta();
      sandwich = sandwichPreconditioner(maximum);
    } catch (NoJointException e) {
      notes.add("Pseudo-likelihood has no finite estimate.");
    }
    LogLinearModel compiled = terms.compile(names, budget.engine());
    ExactLikelihood likelihood =
        new ExactLikelihood(budget, compiled, Patterns.of(new int[][] {terms.state()}));
    double[] first = start;
    budget.admit(
        compiled.graph(),
        USUAL_GRADIENTS,
        () ->
            compiled.graph().plan(true).work().cost() < QUICK_GRADIENT
                ? 2 + size
                : likelihood.informationCost(first));
    Preconditioner guess = DensePreconditioner.of(regularised(regression.curvature(start)));
    if (known < terms.state().length) {
      if (pseudo.isEmpty() || 2 * regression.sites() < known) {
        start = multiStart(likelihood, start, guess);
        sandwich = Optional.empty();
      }
      notes.add(FitResult.severalMaxima("Some sites are missing"));
    }
    if (sandwich.isPresent() && ExtrapolatedLikelihood.suits(data, known)) {
      double[] nearer =
          maximiser(new ExtrapolatedLikelihood(budget, data, likelihood.totals()))
              .approach(start, sandwich.get(), Maximiser.TOLERANCE / 100);
      // The approximation need not be concave, so it is not followed far.
      start = Vectors.largest(Vectors.add(nearer.clone(), -1, start)) < 1 ? nearer : start;
    }
    Maximiser.Maximum maximum = maximiser(likelihood).maximise(start, sandwich.orElse(guess));
    Sums fitted =
        budget.marginals(compiled.graph().structure().with(compiled.logValues(maximum.theta())));
    Map<String, Fit.Estimate> estimates =
        estimates(maximum, maximum.curvature().orElseThrow()::variance);
    return new FitResult(
        estimates,
        Optional.of(FitResult.likelihood(maximum.value(), fitted.logZ(), size, known)),
        OptionalDouble.empty(),
        pseudo,
        known,
        Map.of("site", terms.one()),
        margins(fitted.marginals()),
        notes,
        terms.picture(),
        file -> write(file, estimates, OptionalDouble.empty()));
  }

  /**
   * The pseudo-likelihood estimate is nearly efficient, so its covariance A⁻¹JA⁻¹ is near the
   * inverse information, which A⁻¹ is not. J need not be positive definite on a small lattice.
   */
  private Optional<Preconditioner> sandwichPreconditioner(Maximiser.Maximum maximum) {
    double[][] scoreCovariance = regression.scoreCovariance(maximum.theta());
    DensePreconditioner bread = maximum.curvature().orElseThrow();
    return CholeskyFactor.of(scoreCovariance).isPositiveDefinite()
        ? Optional.of((gradient, free) ->
            bread.solve(Vectors.times(scoreCovariance, bread.solve(gradient, free)), free))
        : Optional.empty();
  }

  /** The best of the ascents from a start, and from strong couplings of each pair of signs. */
  private double[] multiStart(Objective likelihood, double[] start, Preconditioner preconditioner) {
    Maximiser maximiser = maximiser(likelihood);
    double[] best = maximiser.approach(start, preconditioner, Maximiser.GAIN);
    for (int signs = 0; signs < 4; signs++) {
      double[] other = independence();
      for (int axis = 0; axis < 2; axis++) {
        int k = names.indexOf("beta" + (axis + 1));
        if (k >= 0) {
          other[k] = (signs >> axis & 1) == 0 ? STRONG_COUPLING : -STRONG_COUPLING;
          // A site with one of its two neighbours on this axis keeps its odds.
          other[0] -= other[k];
        }
      }
      double[] end = maximiser.approach(other, preconditioner, Maximiser.GAIN);
      if (likelihood.at(end).value() > likelihood.at(best).value() + Maximiser.GAIN) {
        best = end;
      }
    }
    return best;
  }

  /** By pseudo-likelihood, with sandwich standard errors. */
  public Fit pseudo() {
    Maximiser.Maximum maximum = regress();
    Map<String, Fit.Estimate> estimates = sandwich(maximum);
    OptionalDouble value = OptionalDouble.of(maximum.value());
    return new FitResult(
        estimates,
        Optional.empty(),
        value,
        Map.of(),
        regression.sites(),
        Map.of("site", terms.one()),
        List.of(),
        notes,
        terms.picture(),
        file -> write(file, estimates, value));
  }

  private double[] independence() {
    double ones = IntStream.of(terms.state()).filter(level -> level == 1).sum();
    double[] theta = new double[names.size()];
    theta[0] = Math.log(ones / (known - ones));
    return theta;
  }

  /** One site's worth of information keeps a guess positive definite. */
  private static double[][] regularised(double[][] information) {
    IntStream.range(0, information.length).forEach(k -> information[k][k] += 0.25);
    return information;
  }

  private Maximiser.Maximum regress() {
    if (regression.sites() == 0) {
      throw new NoJointException(
          "pseudo-likelihood has no estimate of %s, since every site is missing or has a missing neighbour"
              .formatted(Words.list(names)));
    }
    double[] start = independence();
    return maximiser(regression)
        .maximise(start, DensePreconditioner.of(regularised(regression.curvature(start))));
  }

  private Maximiser maximiser(Objective objective) {
    return new Maximiser(
        objective,
        Penalty.none(names.size()),
        direction ->
            new NoJointException(
                ("there is no finite estimate: the data put no bound on %s, as when no two"
                        + " neighbours are both 1, or a covariate separates the values or repeats"
                        + " another")
                    .formatted(Words.list(Maximiser.involved(direction, names)))));
  }

  private Map<String, Fit.Estimate> sandwich(Maximiser.Maximum maximum) {
    double[][] scoreCovariance = regression.scoreCovariance(maximum.theta());
    Map<String, Fit.Estimate> estimates =
        estimates(maximum, c -> maximum.curvature().orElseThrow().variance(c, scoreCovariance));
    if (estimates.values().stream().anyMatch(estimate -> Double.isNaN(estimate.se()))) {
      notes.add("The lattice is too small for some of the sandwich standard errors.");
    }
    return estimates;
  }

  private Map<String, Fit.Estimate> estimates(
      Maximiser.Maximum maximum, ToDoubleFunction<double[]> variance) {
    Map<String, Fit.Estimate> estimates = new LinkedHashMap<>();
    for (int k = 0; k < names.size(); k++) {
      double[] combination = terms.reported(k);
      estimates.put(
          names.get(k),
          new Fit.Estimate(
              Vectors.dot(combination, maximum.theta()),
              Math.sqrt(variance.applyAsDouble(combination))));
    }
    return estimates;
  }

  /** The share of ones among the known sites of each row, and of each column. */
  private List<Fit.Share> margins(double[][] marginals) {
    double[][] tallies = new double[data.rows() + data.cols()][3];
    for (int i = 0, v = 0; i < data.rows(); i++) {
      for (int j = 0; j < data.cols(); j++) {
        if (data.inside()[i][j] && terms.state()[v++] >= 0) {
          double[] site = {1, terms.state()[v - 1], marginals[v - 1][1]};
          Vectors.add(tallies[i], 1, site);
          Vectors.add(tallies[data.rows() + j], 1, site);
        }
      }
    }
    List<Fit.Share> margins = new ArrayList<>();
    for (int k = 0; k < tallies.length; k++) {
      double[] tally = tallies[k];
      String name = k < data.rows() ? "row " + (k + 1) : "column " + (k - data.rows() + 1);
      if (tally[0] > 0) {
        margins.add(new Fit.Share(name, tally[1] / tally[0], tally[2] / tally[0]));
      }
    }
    return margins;
  }

  private void write(Path file, Map<String, Fit.Estimate> estimates, OptionalDouble pseudo) {
    ToDoubleFunction<String> value =
        name -> estimates.getOrDefault(name, new Fit.Estimate(0, 0)).estimate();
    double[][] alpha = new double[data.rows()][data.cols()];
    double[][] mask = new double[data.rows()][data.cols()];
    for (int i = 0; i < data.rows(); i++) {
      Arrays.fill(alpha[i], value.applyAsDouble("alpha"));
      for (Map.Entry<String, double[][]> covariate : data.covariates().entrySet()) {
        Vectors.add(alpha[i], value.applyAsDouble(covariate.getKey()), covariate.getValue()[i]);
      }
      for (int j = 0; j < data.cols(); j++) {
        mask[i][j] = data.inside()[i][j] ? 1 : 0;
        alpha[i][j] = data.inside()[i][j] ? alpha[i][j] : 0;
      }
    }
    Map<String, Object> form = new LinkedHashMap<>();
    form.put("family", "bernoulli");
    form.put("rows", data.rows());
    form.put("cols", data.cols());
    form.put("alpha", data.covariates().isEmpty() ? value.applyAsDouble("alpha") : alpha);
    form.put("beta1", value.applyAsDouble("beta1"));
    form.put("beta2", value.applyAsDouble("beta2"));
    form.put("boundary", data.boundary().name().toLowerCase(Locale.ROOT));
    if (terms.state().length < data.rows() * data.cols()) {
      form.put("mask", mask);
    }
    ShortForm.write(file, FitResult.heading(pseudo, List.of()), "lattice", form);
  }
}
