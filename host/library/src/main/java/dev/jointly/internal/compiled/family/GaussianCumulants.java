package dev.jointly.internal.compiled.family;

import dev.jointly.error.NoJointException;
import dev.jointly.internal.engine.graph.LogSumExp;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.numerics.Cholesky;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Range;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The cumulant function of a conditional Gaussian distribution, in closed form. In each state s of
 * the finite variables the log kernel is gₛ + hₛ′z − ½·z′Rₛz, whose integral over z has the log gₛ
 * + ½·hₛ′Rₛ⁻¹hₛ − ½·log det Rₛ + (n/2)·log 2π. The states are enumerated.
 *
 * <p>With a last coordinate zₙ = 1 added, each statistic is F(s)·zᵢ·zⱼ, and Isserlis' theorem gives
 * every covariance within a state.
 */
final class GaussianCumulants implements CumulantFunction {
  private static final int MAX_STATES = 1 << 14;

  /** The most numbers in the table of statistics by states, or in all the covariance matrices. */
  private static final int MAX_ENTRIES = 1 << 23;

  /**
   * What a precision matrix R determines.
   *
   * @param key its entries
   * @param covariance R⁻¹, with a row and column of zeros for the constant coordinate
   */
  private record Precision(double[] key, double[][] covariance, double logVolume, double error) {}

  private final FamilyKernel kernel;
  private final int[] normal;
  private final int n;

  /** For each statistic, i ≤ j. */
  private final int[] first;

  private final int[] second;

  /** F, by state and then by statistic. */
  private final double[][] levels;

  /** The statistics that are entries of R. */
  private final int[] quadratic;

  /** Rows and states mostly share R, so the latest is kept. */
  private volatile @Nullable Precision latest;

  private GaussianCumulants(
      FamilyKernel kernel, int[] finite, int[] normal, List<Monomial> statistics) {
    this.kernel = kernel;
    this.normal = normal;
    n = normal.length;
    first = new int[statistics.size()];
    second = new int[first.length];
    int[] counts = kernel.variables().levels();
    levels = new double[(int) Tables.cells(finite, counts)][first.length];
    Monomial[] ofStates = new Monomial[first.length];
    for (int m = 0; m < first.length; m++) {
      ofStates[m] = statistics.get(m).only(atom -> place(atom.variable()) < 0);
      Monomial own = statistics.get(m).only(atom -> place(atom.variable()) >= 0);
      first[m] = own.size() == 0 ? n : place(own.atom(0).variable());
      second[m] = degree(own, normal) < 2 ? n : place(own.atom(own.size() - 1).variable());
    }
    quadratic = IntStream.range(0, first.length).filter(m -> second[m] < n).toArray();
    int[] state = new int[counts.length];
    double[] point = new double[counts.length];
    for (int s = 0; s < levels.length; s++) {
      Tables.locate(s, finite, counts, state);
      for (int v : finite) {
        point[v] = state[v];
      }
      for (int m = 0; m < first.length; m++) {
        levels[s][m] = ofStates[m].at(point);
      }
    }
  }

  /** The closed form, if these statistics have it, and the states are few enough to enumerate. */
  static Optional<CumulantFunction> of(
      FamilyKernel kernel, int[] integrated, List<Monomial> statistics) {
    Variables variables = kernel.variables();
    int[] finite = IntStream.of(integrated).filter(v -> variables.get(v).isFinite()).toArray();
    int[] normal = Tables.without(integrated, finite);
    double states = Tables.cells(finite, variables.levels());
    boolean varies = false;
    for (Monomial statistic : statistics) {
      double degree = degree(statistic, normal);
      if (degree > 2) {
        return Optional.empty();
      }
      varies |= degree == 2 && statistic.mentions(v -> variables.get(v).isFinite());
    }
    boolean fits =
        states <= MAX_STATES
            && states * statistics.size() <= MAX_ENTRIES
            && (varies ? states : 1) * normal.length * normal.length <= MAX_ENTRIES
            && IntStream.of(normal).allMatch(v -> variables.get(v).domain().equals(Range.REAL));
    return fits
        ? Optional.of(new GaussianCumulants(kernel, finite, normal, statistics))
        : Optional.empty();
  }

  /** A product's degree in some variables, which is infinite unless it is a polynomial in them. */
  private static double degree(Monomial product, int[] variables) {
    double degree = 0;
    for (int i = 0; i < product.size(); i++) {
      double power = product.exponent(i);
      for (int v : product.atom(i).variables()) {
        if (Arrays.binarySearch(variables, v) >= 0) {
          boolean plain = product.atom(i) instanceof Atom.Coordinate && (power == 1 || power == 2);
          degree += plain ? power : Double.POSITIVE_INFINITY;
        }
      }
    }
    return degree;
  }

  private int place(int variable) {
    return Arrays.binarySearch(normal, variable);
  }

  @Override
  public Moments at(double[] c, Tape tape, double weight, @Nullable Scores scores) {
    int states = levels.length;
    double[] logs = new double[states];
    double[][] means = new double[states][n + 1];
    double[][][] covariances = new double[states][][];
    double[] errors = new double[states];
    double[] h = new double[n + 1];
    Precision precision = latest;
    for (int s = 0; s < states; s++) {
      Arrays.fill(h, 0);
      for (int m = 0; m < c.length; m++) {
        if (second[m] == n && levels[s][m] != 0) {
          h[first[m]] += c[m] * levels[s][m];
        }
      }
      precision = precision(c, s, precision, tape.point());
      covariances[s] = precision.covariance;
      double square = 0;
      for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
          means[s][i] += covariances[s][i][j] * h[j];
        }
        square += h[i] * means[s][i];
      }
      means[s][n] = 1;
      logs[s] = h[n] + square / 2 + precision.logVolume;
      errors[s] = precision.error + 0x1p-50 * (Math.abs(h[n]) + square);
    }
    double logMass = LogSumExp.of(logs);
    double[] probabilities = new double[states];
    double[] expected = new double[tape.order() == Tape.Order.VALUE ? 0 : c.length];
    double error = 0;
    for (int s = 0; s < states; s++) {
      probabilities[s] = Math.exp(logs[s] - logMass);
      if (probabilities[s] > 0) {
        error += probabilities[s] * errors[s];
        for (int m = 0; m < expected.length; m++) {
          expected[m] += probabilities[s] * mean(m, s, means[s], covariances[s]);
        }
      }
    }
    if (scores != null) {
      addCovariance(scores, weight, probabilities, expected, means, covariances);
    }
    return new Moments(logMass, expected, error);
  }

  /** E[Tₘ | s]. */
  private double mean(int m, int s, double[] mu, double[][] sigma) {
    return levels[s][m] * (sigma[first[m]][second[m]] + mu[first[m]] * mu[second[m]]);
  }

  /** Cov(T) = Cov(E[T | s]) + E[Cov(T | s)], a row at a time. */
  private void addCovariance(
      Scores scores,
      double weight,
      double[] probabilities,
      double[] expected,
      double[][] means,
      double[][][] covariances) {
    double[][] deviations = new double[levels.length][expected.length];
    for (int s = 0; s < levels.length; s++) {
      for (int m = 0; m < expected.length; m++) {
        deviations[s][m] = mean(m, s, means[s], covariances[s]) - expected[m];
      }
    }
    double[] row = new double[expected.length];
    scores.add(
        weight,
        a -> {
          Arrays.fill(row, 0, a + 1, 0);
          for (int s = 0; s < levels.length; s++) {
            double between = probabilities[s] * deviations[s][a];
            for (int b = 0; b <= a; b++) {
              row[b] += between * deviations[s][b];
            }
            if (first[a] < n && levels[s][a] != 0) {
              addWithin(row, a, probabilities[s], levels[s], means[s], covariances[s]);
            }
          }
          return row;
        });
  }

  private void addWithin(
      double[] row, int a, double probability, double[] f, double[] mu, double[][] sigma) {
    double[] si = sigma[first[a]];
    double[] sj = sigma[second[a]];
    double mi = mu[first[a]];
    double mj = mu[second[a]];
    double scale = probability * f[a];
    for (int b = 0; b <= a; b++) {
      int k = first[b];
      int l = second[b];
      row[b] +=
          scale
              * f[b]
              * (si[k] * sj[l]
                  + si[l] * sj[k]
                  + mu[k] * (mi * sj[l] + mj * si[l])
                  + mu[l] * (mi * sj[k] + mj * si[k]));
    }
  }

  @Override
  public void requireFinite(double[] c, double[] point) {
    for (int s = 0; s < levels.length; s++) {
      precision(c, s, latest, point);
    }
  }

  private Precision precision(double[] c, int state, @Nullable Precision known, double[] point) {
    double[] entries = new double[quadratic.length];
    for (int e = 0; e < entries.length; e++) {
      int m = quadratic[e];
      entries[e] = (first[m] == second[m] ? -2 : -1) * c[m] * levels[state][m];
    }
    if (known != null && Arrays.equals(known.key, entries)) {
      return known;
    }
    int[] rows = new int[entries.length];
    int[] columns = new int[entries.length];
    double[] diagonal = new double[n];
    for (int e = 0; e < entries.length; e++) {
      rows[e] = first[quadratic[e]];
      columns[e] = second[quadratic[e]];
      diagonal[rows[e]] += rows[e] == columns[e] ? entries[e] : 0;
    }
    Cholesky factor = Cholesky.of(n, rows, columns, entries);
    if (!factor.isPositiveDefinite()) {
      throw indefinite(factor.failingDirection(), point);
    }
    double[][] covariance = new double[n + 1][];
    covariance[n] = new double[n + 1];
    // The variance inflation factors RᵢᵢΣᵢᵢ measure what R's conditioning costs in digits.
    double inflation = 0;
    for (int i = 0; i < n; i++) {
      covariance[i] = Arrays.copyOf(factor.solve(Vectors.unit(n, i)), n + 1);
      inflation += diagonal[i] * covariance[i][i];
    }
    double logDeterminant = factor.logDeterminant();
    Precision found =
        new Precision(
            entries,
            covariance,
            (n * Math.log(2 * Math.PI) - logDeterminant) / 2,
            0x1p-50 * (inflation + Math.abs(logDeterminant)));
    latest = found;
    return found;
  }

  private NoJointException indefinite(double[] direction, double[] point) {
    int[] involved =
        IntStream.range(0, n).filter(i -> direction[i] != 0).map(i -> normal[i]).toArray();
    return new NoJointException(
        "No joint exists%s: the precision matrix of %s is not positive definite."
            .formatted(
                kernel.at(point, term -> degree(term, involved) == 2),
                Words.list(kernel.variables().names(involved))));
  }
}
