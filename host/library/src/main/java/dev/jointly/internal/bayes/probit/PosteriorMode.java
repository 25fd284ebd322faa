package dev.jointly.internal.bayes.probit;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.numerics.CholeskyFactor;
import dev.jointly.internal.numerics.Vectors;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Takes the continuous outcomes' regression to the highest mode of its posterior.
 *
 * <p>Where priors and data conflict there can be several, which no chain would cross between: a
 * column's fit is kept against the prior, or else given up and counted as error. So EM maximises
 * the marginal posterior of the covariance S from starts that give up ever more columns.
 */
final class PosteriorMode {
  private static final int MAX_EM_ITERATIONS = 200;
  private static final double EM_TOLERANCE = 0.01;

  /** A density lower by this much, on the log scale, has no weight and is not passed through. */
  private static final double NEGLIGIBLE_LOG_RATIO = 10;

  /** The log density at S, with the coefficients integrated out, and EM's next S. */
  private record Point(DMatrixRMaj covariance, double logDensity, DMatrixRMaj next) {}

  private final ProbitState state;
  private final int[] subset;
  private final Runnable checkCancelled;
  private final DMatrixRMaj products;

  /** By column of the basis, and outcome. */
  private final double[][] fits;

  private PosteriorMode(ProbitState state, Runnable checkCancelled) {
    this.state = state;
    this.checkCancelled = checkCancelled;
    subset = state.from(state.binary);
    products = Matrices.part(state.crossProducts, subset);
    fits =
        Matrices.columns(
            new DMatrixRMaj(
                IntStream.of(subset).mapToObj(k -> state.fits[k]).toArray(double[][]::new)));
  }

  static void initialise(ProbitState state, RandomGenerator random, Runnable checkCancelled) {
    if (state.outcomes() > state.binary) {
      PosteriorMode start = new PosteriorMode(state, checkCancelled);
      state.setCovariance(start.subset, start.highestMode().covariance);
      CoefficientConditionals.draw(state, state.binary, random);
    }
  }

  private Point highestMode() {
    List<Integer> order =
        IntStream.range(0, fits.length)
            .boxed()
            .sorted(Comparator.comparingDouble(j -> -priorDataConflict(j)))
            .toList();
    DMatrixRMaj sum = products.copy();
    List<Point> modes = new ArrayList<>(List.of(runEm(sum)));
    for (int count = 1; count <= order.size(); count++) {
      Matrices.addOuter(sum, 1, fits[order.get(count - 1)]);
      if (Integer.bitCount(count) == 1 || count == order.size()) {
        modes.add(runEm(sum));
      }
    }
    Point best = modes.stream().max(Comparator.comparingDouble(Point::logDensity)).orElseThrow();
    for (Point mode : modes) {
      if (mode.logDensity > best.logDensity - NEGLIGIBLE_LOG_RATIO && areSeparated(best, mode)) {
        throw new NoAnswerException(
            "the priors conflict with the data, so that the posterior has two distant modes which"
                + " no chain would cross between; centre and rescale the columns, and leave out any"
                + " covariate that is nearly collinear with others");
      }
    }
    return best;
  }

  private double priorDataConflict(int column) {
    return Vectors.dot(fits[column], fits[column]) / state.basis.priorVariances()[column];
  }

  private Point runEm(DMatrixRMaj sum) {
    DMatrixRMaj first = sum.copy();
    CommonOps_DDRM.divide(first, state.rows);
    Point point = at(first);
    for (int iteration = 0; iteration < MAX_EM_ITERATIONS; iteration++) {
      checkCancelled.run();
      Point next = at(point.next);
      if (!(next.logDensity > point.logDensity + EM_TOLERANCE)) {
        break;
      }
      point = next;
    }
    return point;
  }

  /** Whether there is a deep valley on the line between two modes, which may be near either end. */
  private boolean areSeparated(Point best, Point other) {
    for (double share = 0.5; share > 1e-3; share /= 4) {
      for (double weight : new double[] {share, 1 - share}) {
        DMatrixRMaj between =
            CommonOps_DDRM.add(weight, best.covariance, 1 - weight, other.covariance, null);
        if (at(between).logDensity < other.logDensity - NEGLIGIBLE_LOG_RATIO) {
          return true;
        }
      }
    }
    return false;
  }

  /** A column's fits are normal(0, S + λI), and its deviation has the mean −S(S + λI)⁻¹·fits. */
  private Point at(DMatrixRMaj covariance) {
    CholeskyFactor cholesky = Matrices.factor(covariance);
    DMatrixRMaj inverse = Matrices.inverse(cholesky);
    double twiceLogDensity =
        -(state.rows - fits.length) * cholesky.logDeterminant()
            - Vectors.dot(inverse.data, products.data);
    DMatrixRMaj sum = products.copy();
    DMatrixRMaj identity = CommonOps_DDRM.identity(subset.length);
    for (int j = 0; j < fits.length; j++) {
      double variance = state.basis.priorVariances()[j];
      CholeskyFactor marginal =
          Matrices.factor(CommonOps_DDRM.add(covariance, variance, identity, null));
      double[] solved = marginal.solve(fits[j]);
      twiceLogDensity -= marginal.logDeterminant() + Vectors.dot(solved, fits[j]);
      Matrices.addOuter(sum, 1, Matrices.times(covariance, solved));
      CommonOps_DDRM.addEquals(
          sum,
          Matrices.inverse(
              Matrices.factor(CommonOps_DDRM.add(inverse, 1 / variance, identity, null))));
    }
    CommonOps_DDRM.divide(sum, state.rows);
    return new Point(covariance, twiceLogDensity / 2, sum);
  }
}
