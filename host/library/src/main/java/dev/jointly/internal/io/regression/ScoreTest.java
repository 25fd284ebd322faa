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

/** How far one reading's estimates are from those that the data give under that reading. */
final class ScoreTest {
  /** How often a right reading of a fit to other rows may be rejected. */
  private static final double SIZE = 1e-4;

  /** How likely it may be that a wrong reading gives the table's digits by chance. */
  private static final double COINCIDENCE = 1e-3;

  /** R stops when the deviance changes by less than this share of itself. */
  private static final double CONVERGED = 1e-8;

  private final Interpretation reading;
  private final List<Row> rows;
  private final Glm model;
  private Glm.@Nullable Maximum maximum;
  private double misfit = Double.NaN;

  private ScoreTest(Interpretation reading, List<Row> rows, Glm model) {
    this.reading = reading;
    this.rows = rows;
    this.model = model;
  }

  /** On the rows in which the response and every term have a value. */
  static ScoreTest of(Interpretation reading, DesignColumns data) {
    List<Row> rows = new ArrayList<>();
    List<double[]> columns = new ArrayList<>();
    for (int r = 0; r < reading.terms().size(); r++) {
      Row row = reading.fit().rows().get(r);
      var term = reading.terms().get(r);
      if (row.estimate().isPresent()) {
        rows.add(row);
        columns.add(row.within(() -> data.of(term)));
      }
    }
    double[] y =
        reading.event().isPresent()
            ? data.of(List.of(new Level(reading.response(), reading.event().get())))
            : data.numbers(reading.response()).clone();
    double[] eta =
        reading.offset().map(part -> data.of(List.of(part))).orElse(new double[y.length]);
    double[] beta = rows.stream().mapToDouble(row -> row.estimate().orElseThrow()).toArray();
    for (int j = 0; j < beta.length; j++) {
      Vectors.add(eta, beta[j], columns.get(j));
    }
    reading
        .levels()
        .forEach((factor, levels) ->
            Vectors.add(
                eta, 1, data.byValue(factor, value -> levels.contains(value) ? 0 : Double.NaN)));
    double[] weights = new double[y.length];
    Arrays.setAll(weights, i -> Double.isFinite(y[i] + eta[i]) ? 1 : 0);
    List<double[]> all = new ArrayList<>(columns);
    all.addAll(List.of(y, eta));
    all.forEach(cells -> Arrays.setAll(cells, i -> weights[i] > 0 ? cells[i] : 0));
    double dispersion = Math.pow(reading.sigma().orElse(1), 2);
    return new ScoreTest(
        reading,
        rows,
        new Glm(
            reading.link(), y, columns.toArray(double[][]::new), weights, dispersion, beta, eta));
  }

  Interpretation reading() {
    return reading;
  }

  Glm model() {
    return model;
  }

  ScoreTest with(Link link) {
    return new ScoreTest(reading.with(link), rows, model.with(link));
  }

  ScoreTest with(Glm other) {
    return new ScoreTest(reading, rows, other);
  }

  /** With the model's own dispersion in place of the table's sigma, if it has one. */
  ScoreTest withOwnSigma() {
    OptionalDouble sigma =
        reading.sigma().isPresent()
            ? OptionalDouble.of(Math.sqrt(model.dispersion()))
            : reading.sigma();
    return new ScoreTest(reading.with(sigma, reading.levels()), rows, model);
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
        && model.hasScoresWithin(0.02 + Math.sqrt(CONVERGED * rows))
        && ((model.hasScoresWithin(1e-6) && model.usesEveryColumn()) || isReproduced())
        && model.isInformative();
  }

  /** Whether the data's estimates round to the table's, in too many digits for chance. */
  boolean isReproduced() {
    double left = ratio();
    double[] units = units();
    double chance = 1;
    for (int j = 0; j < units.length; j++) {
      double precision = maximum().precisions()[j];
      chance *= Math.min(1, Math.max(units[j] * precision, Math.sqrt(left)));
    }
    return maximum().rank() == units.length
        && model.isInformative()
        && left < 1e-5 + CONVERGED * maximum().model().deviance()
        && chance < COINCIDENCE;
  }

  /**
   * Whether the table's sigma is the data's own to many digits, though its estimates are not. Then
   * the fit is to these rows, and the reading is wrong.
   */
  boolean isMisread() {
    double variance = maximum().model().pearson(maximum().rank());
    return reading.sigma().isPresent()
        && Math.abs(variance / model.dispersion() - 1) < 1e-9
        && ratio() > 1e-3;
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
  double share() {
    return (double) model.rows() / model.y().length;
  }

  /** The likelihood ratio statistic of the table's estimates, over any overdispersion. */
  double misfit() {
    if (Double.isNaN(misfit)) {
      double pearson = maximum().model().pearson(maximum().rank());
      misfit = ratio() / (reading.link().kind() == Kind.POISSON && pearson > 1 ? pearson : 1);
      misfit = Double.isNaN(misfit) ? Double.POSITIVE_INFINITY : misfit;
    }
    return misfit;
  }

  /**
   * The most misfit that sampling explains, if that is {@code scale} times a χ². Where rows are
   * incomplete, a pooled fit also corrects a bias of the complete ones, whose square may be as
   * large a share of a row's variance.
   */
  double allowed(double scale) {
    int rank = Math.max(1, maximum().rank());
    return scale * ChiSquaredDistribution.of(rank).inverseSurvivalProbability(SIZE)
        + (1 - share()) * model.rows();
  }

  /** Twice the log-likelihood that the estimates lose, once their rounding is allowed for. */
  private double ratio() {
    double[] units = units();
    double[] best = maximum().model().beta();
    double[] nearest = new double[best.length];
    Arrays.setAll(
        nearest,
        j -> model.beta()[j] + Math.clamp(best[j] - model.beta()[j], -units[j] / 2, units[j] / 2));
    double least = Math.min(model.deviance(), model.at(nearest).deviance());
    Glm top = maximum().model();
    // Where no maximum was found, nothing shows that the estimates are near one.
    return top.hasScoresWithin(0.1)
        ? Math.max(0, least - top.deviance())
        : Double.POSITIVE_INFINITY;
  }

  /** The last place of each estimate, whether decimals or significant digits were kept. */
  private double[] units() {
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
