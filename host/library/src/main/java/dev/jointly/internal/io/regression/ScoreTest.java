package dev.jointly.internal.io.regression;

import dev.jointly.internal.io.RegressionTable.Kind;
import dev.jointly.internal.io.RegressionTable.Row;
import dev.jointly.internal.model.formula.TermNames.Level;
import dev.jointly.internal.numerics.Vectors;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.commons.statistics.distribution.ChiSquaredDistribution;
import org.jspecify.annotations.Nullable;

/**
 * How far one interpretation's estimates are from those that the data give under that
 * interpretation.
 */
final class ScoreTest {
  /** How often a right interpretation of a fit to other rows may be rejected. */
  private static final double SIGNIFICANCE_LEVEL = 1e-4;

  /** How likely it may be that a wrong interpretation gives the table's digits by chance. */
  private static final double MAX_COINCIDENCE = 1e-3;

  /** R stops when the deviance changes by less than this share of itself. */
  private static final double DEVIANCE_TOLERANCE = 1e-8;

  private final Interpretation interpretation;
  private final List<Row> rows;
  private final Glm model;
  private Glm.@Nullable Maximum maximum;
  private double lackOfFit = Double.NaN;

  private ScoreTest(Interpretation interpretation, List<Row> rows, Glm model) {
    this.interpretation = interpretation;
    this.rows = rows;
    this.model = model;
  }

  /** On the rows in which the response and every term have a value. */
  static ScoreTest of(Interpretation interpretation, DesignColumns data) {
    List<Row> rows = new ArrayList<>();
    List<double[]> columns = new ArrayList<>();
    for (int r = 0; r < interpretation.terms().size(); r++) {
      Row row = interpretation.fit().rows().get(r);
      var term = interpretation.terms().get(r);
      if (row.estimate().isPresent()) {
        rows.add(row);
        columns.add(row.within(() -> data.of(term)));
      }
    }
    double[] y =
        interpretation.event().isPresent()
            ? data.of(List.of(new Level(interpretation.response(), interpretation.event().get())))
            : data.numbers(interpretation.response()).clone();
    double[] eta =
        interpretation.offset().map(part -> data.of(List.of(part))).orElse(new double[y.length]);
    double[] beta = rows.stream().mapToDouble(row -> row.estimate().orElseThrow()).toArray();
    for (int j = 0; j < beta.length; j++) {
      Vectors.add(eta, beta[j], columns.get(j));
    }
    interpretation
        .levels()
        .forEach((factor, levels) ->
            Vectors.add(
                eta, 1, data.byValue(factor, value -> levels.contains(value) ? 0 : Double.NaN)));
    double[] weights = new double[y.length];
    Arrays.setAll(weights, i -> Double.isFinite(y[i] + eta[i]) ? 1 : 0);
    List<double[]> all = new ArrayList<>(columns);
    all.addAll(List.of(y, eta));
    all.forEach(cells -> Arrays.setAll(cells, i -> weights[i] > 0 ? cells[i] : 0));
    double dispersion = Math.pow(interpretation.sigma().orElse(1), 2);
    return new ScoreTest(
        interpretation,
        rows,
        new Glm(
            interpretation.link(),
            y,
            columns.toArray(double[][]::new),
            weights,
            dispersion,
            beta,
            eta));
  }

  Interpretation interpretation() {
    return interpretation;
  }

  Glm model() {
    return model;
  }

  ScoreTest with(Link link) {
    return new ScoreTest(interpretation.with(link), rows, model.with(link));
  }

  ScoreTest with(Glm other) {
    return new ScoreTest(interpretation, rows, other);
  }

  /** With the model's own dispersion in place of the table's sigma, if it has one. */
  ScoreTest withOwnSigma() {
    OptionalDouble sigma =
        interpretation.sigma().isPresent()
            ? OptionalDouble.of(Math.sqrt(model.dispersion()))
            : interpretation.sigma();
    return new ScoreTest(interpretation.with(sigma, interpretation.levels()), rows, model);
  }

  Glm.Maximum maximum() {
    if (maximum == null) {
      maximum = model.maximise();
    }
    return maximum;
  }

  /** Whether the estimates, taken in full, make the score 0. A failure costs no fit. */
  boolean isStationary() {
    int rows = model.rows();
    return rows > model.x().length
        && model.hasScoresWithin(0.02 + Math.sqrt(DEVIANCE_TOLERANCE * rows))
        && ((model.hasScoresWithin(1e-6) && model.usesEveryColumn()) || isReproduced())
        && model.isInformative();
  }

  /** Whether the data's estimates round to the table's, in too many digits for chance. */
  boolean isReproduced() {
    double left = likelihoodRatio();
    double[] lastPlaces = lastPlaces();
    double coincidence = 1;
    for (int j = 0; j < lastPlaces.length; j++) {
      double precision = maximum().precisions()[j];
      coincidence *= Math.min(1, Math.max(lastPlaces[j] * precision, Math.sqrt(left)));
    }
    return maximum().rank() == lastPlaces.length
        && model.isInformative()
        && left < 1e-5 + DEVIANCE_TOLERANCE * maximum().model().deviance()
        && coincidence < MAX_COINCIDENCE;
  }

  /**
   * Whether the table's sigma is the data's own to many digits, though its estimates are not. Then
   * the fit is to these rows, and the interpretation is wrong.
   */
  boolean matchesSigmaOnly() {
    double variance = maximum().model().pearson(maximum().rank());
    return interpretation.sigma().isPresent()
        && Math.abs(variance / model.dispersion() - 1) < 1e-9
        && likelihoodRatio() > 1e-3;
  }

  /** The median of the table's variances over the data's: how many times fewer rows it had. */
  double varianceRatio() {
    double[] ratios =
        IntStream.range(0, rows.size())
            .mapToDouble(
                j -> Math.pow(rows.get(j).error().orElse(Double.NaN), 2) / maximum().variances()[j])
            .filter(Double::isFinite)
            .sorted()
            .toArray();
    return ratios.length == 0 ? 1 : ratios[ratios.length / 2];
  }

  /** The share of the data's rows that it uses. */
  double completeFraction() {
    return (double) model.rows() / model.y().length;
  }

  /** The likelihood ratio statistic of the table's estimates, over any overdispersion. */
  double lackOfFit() {
    if (Double.isNaN(lackOfFit)) {
      double pearson = maximum().model().pearson(maximum().rank());
      lackOfFit =
          likelihoodRatio()
              / (interpretation.link().kind() == Kind.POISSON && pearson > 1 ? pearson : 1);
      lackOfFit = Double.isNaN(lackOfFit) ? Double.POSITIVE_INFINITY : lackOfFit;
    }
    return lackOfFit;
  }

  /**
   * The critical value of a statistic that is {@code scale} times a χ². Where rows are incomplete,
   * a pooled fit also corrects a bias of the complete ones, whose square may be as large a share of
   * a row's variance.
   */
  double criticalValue(double scale) {
    int rank = Math.max(1, maximum().rank());
    return scale * ChiSquaredDistribution.of(rank).inverseSurvivalProbability(SIGNIFICANCE_LEVEL)
        + (1 - completeFraction()) * model.rows();
  }

  /** Twice the log-likelihood that the estimates lose, once their rounding is allowed for. */
  private double likelihoodRatio() {
    double[] lastPlaces = lastPlaces();
    double[] best = maximum().model().beta();
    double[] nearest = new double[best.length];
    Arrays.setAll(
        nearest,
        j ->
            model.beta()[j]
                + Math.clamp(best[j] - model.beta()[j], -lastPlaces[j] / 2, lastPlaces[j] / 2));
    double least = Math.min(model.deviance(), model.at(nearest).deviance());
    Glm mle = maximum().model();
    // Where no maximum was found, nothing shows that the estimates are near one.
    return mle.hasScoresWithin(0.1)
        ? Math.max(0, least - mle.deviance())
        : Double.POSITIVE_INFINITY;
  }

  /** The last place of each estimate, whether decimals or significant digits were kept. */
  private double[] lastPlaces() {
    List<BigDecimal> written =
        DoubleStream.of(model.beta())
            .mapToObj(b -> BigDecimal.valueOf(b).stripTrailingZeros())
            .toList();
    int decimals = written.stream().mapToInt(BigDecimal::scale).reduce(0, Math::max);
    int digits = written.stream().mapToInt(BigDecimal::precision).reduce(1, Math::max);
    return written.stream()
        .mapToInt(b ->
            b.signum() == 0 ? decimals : Math.min(decimals, b.scale() + digits - b.precision()))
        .mapToDouble(place -> Math.pow(10, -place))
        .toArray();
  }
}
