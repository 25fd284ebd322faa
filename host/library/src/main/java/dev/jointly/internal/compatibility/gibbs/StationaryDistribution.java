package dev.jointly.internal.compatibility.gibbs;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.numerics.LeastSquares;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/**
 * The stationary distribution of an irreducible chain.
 *
 * @param error 0 after elimination; after iteration, the total variation between two solutions
 */
public record StationaryDistribution(double[] masses, double error) {
  private static final int MAX_GTH_STATES = 2048;
  private static final int ALWAYS_GTH_STATES = 512;
  private static final long MAX_WORK_FOR_MATRIX = 1L << 32;
  private static final int GMRES_RESTART = 24;
  private static final double ACCURACY = 1e-10;
  private static final double ROUNDING = 4 * Math.ulp(1.0);

  public static StationaryDistribution of(SweepChain chain) {
    int size = chain.size();
    boolean canEliminate =
        size <= MAX_GTH_STATES && size * chain.sweepCost() <= MAX_WORK_FOR_MATRIX;
    if (canEliminate && size <= ALWAYS_GTH_STATES) {
      return new StationaryDistribution(gth(chain), 0);
    }
    // A chain that seldom crosses between two regions looks converged wherever it starts, so a
    // small
    // residual proves little. Two starts that end together do.
    double[] uniform = new double[size];
    Arrays.fill(uniform, 1);
    double[] first = gmres(chain, uniform);
    double[] second = gmres(chain, new Random(1).doubles(size).map(u -> Math.pow(u, 32)).toArray());
    double error = totalVariation(first, second);
    if (error <= ACCURACY) {
      return new StationaryDistribution(first, Math.max(error, ROUNDING));
    }
    if (canEliminate) {
      return new StationaryDistribution(gth(chain), 0);
    }
    throw new NoAnswerException(
        "the sampler mixes too slowly to find its limit: solutions from two starts differ by "
            + Words.number(error));
  }

  /** The total variation distance. */
  public static double totalVariation(double[] first, double[] second) {
    double sum = 0;
    for (int i = 0; i < first.length; i++) {
      sum += Math.abs(first[i] - second[i]);
    }
    return sum / 2;
  }

  /** The elimination of Grassmann, Taksar and Heyman. It never subtracts, so mixing may be slow. */
  private static double[] gth(SweepChain chain) {
    double[][] transitions = new double[chain.size()][];
    for (int from = 0; from < transitions.length; from++) {
      double[] start = new double[transitions.length];
      start[from] = 1;
      transitions[from] = chain.step(start);
    }
    for (int last = transitions.length - 1; last > 0; last--) {
      double[] row = transitions[last];
      double leaving = Arrays.stream(row, 0, last).sum();
      for (int from = 0; from < last; from++) {
        transitions[from][last] /= leaving;
        addMultiple(transitions[from], transitions[from][last], row, last);
      }
    }
    double[] masses = new double[transitions.length];
    masses[0] = 1;
    for (int to = 1; to < masses.length; to++) {
      for (int from = 0; from < to; from++) {
        masses[to] += masses[from] * transitions[from][to];
      }
      masses = normalised(masses);
    }
    if (!Arrays.stream(masses).allMatch(Double::isFinite)) {
      throw new NoAnswerException(
          "where the sampler settles turns on moves whose probability is below 1e-308");
    }
    return masses;
  }

  /** Restarted GMRES on x − step(x) = 0, until the residual is rounding or stops falling. */
  private static double[] gmres(SweepChain chain, double[] start) {
    double[] masses = normalised(start);
    for (double previousNorm = Double.POSITIVE_INFINITY; ; ) {
      double[] residual = chain.step(masses);
      Vectors.add(residual, -1, masses);
      double norm = Vectors.norm(residual);
      double tolerance = ROUNDING * Vectors.norm(masses);
      if (norm <= tolerance || norm > 0.999 * previousNorm) {
        return normalised(Arrays.stream(masses).map(p -> Math.max(0, p)).toArray());
      }
      previousNorm = norm;
      gmresCycle(chain, masses, residual, tolerance / 2);
      masses = normalised(masses);
    }
  }

  private static void gmresCycle(
      SweepChain chain, double[] masses, double[] residual, double tolerance) {
    double norm = Vectors.norm(residual);
    List<double[]> basis = new ArrayList<>(List.<double[]>of(Vectors.scaled(residual, 1 / norm)));
    double[][] hessenberg = new double[GMRES_RESTART + 1][GMRES_RESTART];
    double[] coefficients = {};
    for (int k = 0; k < GMRES_RESTART; k++) {
      double[] next = Vectors.scaled(chain.step(basis.get(k)), -1);
      Vectors.add(next, 1, basis.get(k));
      for (int i = 0; i <= k; i++) {
        hessenberg[i][k] = Vectors.dot(next, basis.get(i));
        Vectors.add(next, -hessenberg[i][k], basis.get(i));
      }
      hessenberg[k + 1][k] = Vectors.norm(next);
      int columns = k + 1;
      double[][] rows =
          Arrays.stream(hessenberg, 0, k + 2)
              .map(r -> Arrays.copyOf(r, columns))
              .toArray(double[][]::new);
      double[] targets = new double[k + 2];
      targets[0] = norm;
      double[] solved = LeastSquares.solve(rows, targets);
      if (!Arrays.stream(solved).allMatch(Double::isFinite)) {
        break;
      }
      coefficients = solved;
      Arrays.setAll(targets, i -> targets[i] - Vectors.dot(rows[i], solved));
      if (Vectors.norm(targets) <= tolerance || hessenberg[k + 1][k] <= ROUNDING) {
        break;
      }
      basis.add(Vectors.scaled(next, 1 / hessenberg[k + 1][k]));
    }
    for (int i = 0; i < coefficients.length; i++) {
      Vectors.add(masses, coefficients[i], basis.get(i));
    }
  }

  private static void addMultiple(double[] target, double factor, double[] source, int count) {
    for (int i = 0; i < count; i++) {
      target[i] += factor * source[i];
    }
  }

  private static double[] normalised(double[] masses) {
    return Vectors.scaled(masses, 1 / Arrays.stream(masses).sum());
  }
}
