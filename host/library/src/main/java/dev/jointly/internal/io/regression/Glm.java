package dev.jointly.internal.io.regression;

import dev.jointly.internal.io.RegressionTable.Kind;
import dev.jointly.internal.numerics.GramSchmidt;
import dev.jointly.internal.numerics.Maximiser;
import dev.jointly.internal.numerics.Objective;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.kernels.scalar.ScalarBackend;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A generalised linear model on some rows, at given coefficients.
 *
 * @param x the design, by column
 * @param weights with mean 1 over the rows that count, and 0 in the others
 * @param dispersion σ² for a gaussian model, and otherwise 1
 * @param eta the linear predictor at {@code beta}, with any offset
 */
record Glm(
    Link link,
    double[] y,
    double[][] x,
    double[] weights,
    double dispersion,
    double[] beta,
    double[] eta) {
  private static final int MAX_ITERATIONS = 25;

  /** A squared Newton decrement, which is about the fall in the deviance that is left. */
  private static final double TOLERANCE = 1e-9;

  /** R's bounds: how near a mean may be to its limit, and how much of a column must be new. */
  private static final double EPSILON = 0x1p-52;

  private static final double ALIASING_TOLERANCE = 1e-9;

  /**
   * The maximum-likelihood fit.
   *
   * @param variances of the coefficients; NaN for one that the earlier columns determine
   * @param precisions one over each standard error given the later coefficients, or 0 if aliased
   */
  record Maximum(Glm model, double[] variances, double[] precisions) {
    int rank() {
      return (int) DoubleStream.of(precisions).filter(p -> p > 0).count();
    }
  }

  /** The same model at other coefficients. */
  Glm at(double[] other) {
    double[] moved = eta.clone();
    for (int j = 0; j < x.length; j++) {
      Vectors.add(moved, other[j] - beta[j], x[j]);
    }
    return new Glm(link, y, x, weights, dispersion, other, moved);
  }

  Glm with(Link other) {
    return new Glm(other, y, x, weights, dispersion, beta, eta);
  }

  /** With more of an offset. A row in which that has no value is left out. */
  Glm offsetBy(double[] offset) {
    double[] moved = eta.clone();
    double[] kept = weights.clone();
    for (int i = 0; i < y.length; i++) {
      moved[i] += Double.isFinite(offset[i]) ? offset[i] : 0;
      kept[i] = Double.isFinite(offset[i]) ? kept[i] : 0;
    }
    return new Glm(link, y, x, kept, dispersion, beta, moved);
  }

  /** With each row's weight times a factor. A gaussian model takes its residuals' own variance. */
  Glm weightedBy(double[] factors) {
    double[] product = new double[y.length];
    Arrays.setAll(product, i -> factors[i] > 0 ? weights[i] * factors[i] : 0);
    double mean = DoubleStream.of(product).filter(w -> w > 0).average().orElse(1);
    Glm weighted =
        new Glm(link, y, x, Vectors.add(new double[y.length], 1 / mean, product), 1, beta, eta);
    return link.kind() == Kind.GAUSSIAN
        ? new Glm(link, y, x, weighted.weights, weighted.pearson(x.length), beta, eta)
        : weighted;
  }

  int rows() {
    return (int) DoubleStream.of(weights).filter(w -> w > 0).count();
  }

  /** Whether each column is other than 0 in some row that counts. */
  boolean usesEveryColumn() {
    return Stream.of(x)
        .allMatch(
            column -> IntStream.range(0, y.length).anyMatch(i -> weights[i] * column[i] != 0));
  }

  /** Whether it predicts every response all but surely, as it then would under any link. */
  boolean isSeparated() {
    return link.kind() != Kind.GAUSSIAN && deviance() < 0.01;
  }

  /**
   * False if the means that the coefficients act on are at their limits, or have overflowed, so
   * that no score is left.
   */
  boolean isInformative() {
    double[] slopes = working(eta)[0];
    double least = link.kind() == Kind.GAUSSIAN ? 0 : 1e-4;
    return Double.isFinite(deviance())
        && Stream.of(x)
            .anyMatch(column ->
                IntStream.range(0, y.length)
                    .anyMatch(i -> column[i] != 0 && slopes[i] * slopes[i] > least));
  }

  /** The deviance over the dispersion: −2 log-likelihood, up to a constant. */
  double deviance() {
    double sum = 0;
    for (int i = 0; i < y.length; i++) {
      if (weights[i] > 0) {
        double mean = mean(eta[i]);
        sum +=
            weights[i]
                * switch (link.kind()) {
                  case GAUSSIAN -> (y[i] - mean) * (y[i] - mean);
                  case BINOMIAL -> -2 * Math.log(y[i] > 0 ? mean : 1 - mean);
                  case POISSON -> 2 * (mean - y[i] + (y[i] > 0 ? y[i] * Math.log(y[i] / mean) : 0));
                };
      }
    }
    return Double.isNaN(sum) ? Double.POSITIVE_INFINITY : sum / dispersion;
  }

  /** Pearson's estimate of the dispersion, or NaN if no degree of freedom is left. */
  double pearson(int rank) {
    double sum = 0;
    for (int i = 0; i < y.length; i++) {
      double mean = mean(eta[i]);
      sum += weights[i] > 0 ? weights[i] * Math.pow(y[i] - mean, 2) / variance(mean) : 0;
    }
    return rows() > rank ? sum / (rows() - rank) : Double.NaN;
  }

  /** Whether each coefficient's score is within this many of its standard deviations of 0. */
  boolean hasScoresWithin(double bound) {
    return DoubleStream.of(scores()).allMatch(score -> Math.abs(score) <= bound);
  }

  /** Each coefficient's score over its standard deviation, or NaN where either overflows. */
  private double[] scores() {
    double[][] working = working(eta);
    DoubleStream.Builder scores = DoubleStream.builder();
    for (double[] column : x) {
      double score = 0;
      double information = 0;
      for (int i = 0; i < y.length; i++) {
        double scaled = working[0][i] * column[i];
        score += scaled * working[1][i];
        information += scaled * scaled;
      }
      scores.add(
          !Double.isFinite(score + information)
              ? Double.NaN
              : score == 0 ? 0 : score / Math.sqrt(information));
    }
    return scores.build().toArray();
  }

  /**
   * Whether some multiple of a column, as an offset, makes every score 0 to many digits. The
   * Gauss–Newton method finds it. One coefficient alone has such a multiple by chance.
   */
  boolean isStationaryWithMultipleOf(double[] offset) {
    double size = DoubleStream.of(offset).filter(Double::isFinite).map(Math::abs).max().orElse(0);
    DoubleFunction<Glm> moved =
        times -> offsetBy(DoubleStream.of(offset).map(cell -> times * cell / size).toArray());
    double times = 0;
    double left = Double.POSITIVE_INFINITY;
    for (int k = 0; k < MAX_ITERATIONS && x.length > 1 && size > 0; k++) {
      double[] scores = moved.apply(times).scores();
      if (Vectors.largest(scores) < 1e-6) {
        return k > 0 && moved.apply(times).isInformative();
      }
      if (!(Vectors.dot(scores, scores) < 0.9 * left)) {
        break;
      }
      left = Vectors.dot(scores, scores);
      double[] change = Vectors.add(moved.apply(times + 1e-5).scores(), -1, scores);
      times -= 1e-5 * Vectors.dot(change, scores) / Vectors.dot(change, change);
    }
    return false;
  }

  /**
   * By iteratively reweighted least squares. It starts from the responses, as R does, if that is
   * better, since the coefficients of a wrong interpretation can be far from any maximum.
   */
  Maximum maximise() {
    Maximum first = step(DoubleStream.of(y).map(link::start).toArray());
    Maximum best =
        first.model.deviance() < deviance()
            ? first
            : new Maximum(this, first.variances, first.precisions);
    if (link == Link.GAUSSIAN_IDENTITY) {
      return best;
    }
    Glm start = best.model;
    Glm end =
        start.at(
            Maximiser.newton(start.objective(), start.beta, TOLERANCE, MAX_ITERATIONS).theta());
    Maximum last = end.step(end.eta);
    return last.model.deviance() <= end.deviance()
        ? last
        : new Maximum(end, last.variances, last.precisions);
  }

  /** The log-likelihood, whose Newton step is that of Fisher scoring. */
  private Objective objective() {
    return new Objective() {
      @Override
      public ValueAndGradient at(double[] coefficients) {
        Glm model = Glm.this.at(coefficients);
        double[][] working = working(model.eta);
        double[] weighted = new double[y.length];
        Arrays.setAll(weighted, i -> working[0][i] * working[1][i]);
        return new ValueAndGradient(-model.deviance() / 2, Vectors.times(x, weighted));
      }

      @Override
      public Optional<double[][]> information(double[] coefficients) {
        // It is never formed, since the QR factorisation keeps more digits and finds aliased terms.
        return Optional.empty();
      }

      @Override
      public Optional<double[]> newtonStep(double[] coefficients, double[] gradient) {
        Glm model = Glm.this.at(coefficients);
        return Optional.of(Vectors.add(model.step(model.eta).model.beta, -1, coefficients));
      }
    };
  }

  /** One step of Fisher scoring from a linear predictor. An aliased coefficient stays as it is. */
  private Maximum step(double[] from) {
    double[][] working = working(from);
    GramSchmidt qr =
        new GramSchmidt(ScalarBackend.HOST_KERNELS.dense(), y.length, ALIASING_TOLERANCE);
    List<double[]> inverse = new ArrayList<>();
    double[] precisions = new double[x.length];
    for (int j = 0; j < x.length; j++) {
      double[] column = x[j].clone();
      Arrays.setAll(column, i -> column[i] * working[0][i]);
      double[] r = qr.add(column);
      int k = inverse.size();
      if (r.length > k) {
        // The new column of R⁻¹, with an entry for every coefficient.
        double[] solved = Vectors.unit(x.length, j);
        for (int l = 0; l < k; l++) {
          Vectors.add(solved, -r[l], inverse.get(l));
        }
        inverse.add(Vectors.add(new double[x.length], 1 / r[k], solved));
        precisions[j] = r[k];
      }
    }
    double[] target = working[1];
    Arrays.setAll(target, i -> target[i] + working[0][i] * (from[i] - eta[i]));
    double[] along = qr.remove(target);
    double[] next = beta.clone();
    double[] variances = new double[x.length];
    Arrays.setAll(variances, j -> precisions[j] > 0 ? 0 : Double.NaN);
    for (int k = 0; k < along.length; k++) {
      double[] column = inverse.get(k);
      Vectors.add(next, along[k], column);
      Arrays.setAll(variances, j -> variances[j] + column[j] * column[j]);
    }
    return new Maximum(at(next), variances, precisions);
  }

  /** For each row, the mean's slope and the residual, both over the response's deviation. */
  private double[][] working(double[] predictor) {
    double[][] working = new double[2][y.length];
    for (int i = 0; i < y.length; i++) {
      if (weights[i] > 0) {
        double mean = mean(predictor[i]);
        double scale = Math.sqrt(weights[i] / (dispersion * variance(mean)));
        double slope = link.slope(predictor[i], mean);
        working[0][i] = scale * (link.kind() == Kind.GAUSSIAN ? slope : Math.max(slope, EPSILON));
        working[1][i] = scale * (y[i] - mean);
      }
    }
    return working;
  }

  private double mean(double predictor) {
    double mean = link.mean(predictor);
    return switch (link.kind()) {
      case GAUSSIAN -> mean;
      case BINOMIAL -> mean < 0 || mean > 1 ? Double.NaN : Math.clamp(mean, EPSILON, 1 - EPSILON);
      case POISSON -> mean < 0 ? Double.NaN : Math.max(mean, EPSILON);
    };
  }

  private double variance(double mean) {
    return switch (link.kind()) {
      case GAUSSIAN -> 1;
      case BINOMIAL -> mean * (1 - mean);
      case POISSON -> mean;
    };
  }
}
