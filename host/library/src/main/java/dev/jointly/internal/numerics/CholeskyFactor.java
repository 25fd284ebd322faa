package dev.jointly.internal.numerics;

import java.util.Arrays;
import java.util.Optional;

/**
 * The dense Cholesky factor L of a symmetric matrix A = LL′. Threads may share one, as long as none
 * calls {@link #refactor}.
 *
 * <p>The solves need only {@link #hasPositivePivots}, which costs nothing. The stricter {@link
 * #isPositiveDefinite} also looks for a zero eigenvalue, which takes a few solves.
 */
public final class CholeskyFactor extends Cholesky {
  private final int n;

  /** Row i has A before the diagonal and L′ from there on, so inner loops run along rows. */
  private final double[][] rows;

  private final double[] diagonal;
  private int positivePivots;

  /** Storage for the factors of n × n matrices. */
  public CholeskyFactor(int n) {
    this.n = n;
    diagonal = new double[n];
    rows = new double[n][];
    for (int i = 0; i < n; i++) {
      rows[i] = new double[n];
    }
  }

  /** Factors a matrix, of which only the lower triangle is read. */
  public static CholeskyFactor of(double[][] matrix) {
    CholeskyFactor factor = new CholeskyFactor(matrix.length);
    for (int i = 0; i < matrix.length; i++) {
      for (int j = 0; j <= i; j++) {
        factor.set(i, j, matrix[i][j]);
      }
    }
    factor.decompose();
    return factor;
  }

  /** Factors an n × n matrix in row-major order, of which only the upper triangle is read. */
  public static CholeskyFactor of(int n, double[] matrix) {
    CholeskyFactor factor = new CholeskyFactor(n);
    factor.refactor(matrix);
    return factor;
  }

  /** Factors another such matrix without allocating, and returns {@link #hasPositivePivots}. */
  public boolean refactor(double[] matrix) {
    for (int i = 0; i < n; i++) {
      for (int j = i; j < n; j++) {
        set(j, i, matrix[i * n + j]);
      }
    }

    decompose();
    return hasPositivePivots();
  }

  private void set(int row, int column, double value) {
    rows[row][column] = value;
    rows[column][row] = value;
  }

  private void decompose() {
    for (int i = 0; i < n; i++) {
      double[] row = rows[i];
      diagonal[i] = row[i];
      eliminate(i);
      if (!(row[i] > 0 && row[i] < Double.POSITIVE_INFINITY)) {
        positivePivots = i;
        return;
      }
      row[i] = Math.sqrt(row[i]);
      double reciprocal = 1 / row[i];
      for (int j = i + 1; j < n; j++) {
        row[j] *= reciprocal;
      }
    }
    positivePivots = n;
  }

  /** Subtracts the earlier rows' multiples, four to a pass, in loops that the JIT vectorises. */
  private void eliminate(int i) {
    double[] row = rows[i];
    int k = 0;
    for (; k + 4 <= i; k += 4) {
      double[] a = rows[k];
      double[] b = rows[k + 1];
      double[] c = rows[k + 2];
      double[] d = rows[k + 3];
      double ai = a[i];
      double bi = b[i];
      double ci = c[i];
      double di = d[i];
      for (int j = i; j < n; j++) {
        row[j] = row[j] - ai * a[j] - bi * b[j] - ci * c[j] - di * d[j];
      }
    }
    for (; k < i; k++) {
      subtract(row, rows[k][i], rows[k], i);
    }
  }

  private void subtract(double[] x, double multiple, double[] row, int from) {
    for (int j = from; j < n; j++) {
      x[j] -= multiple * row[j];
    }
  }

  /** The number of rows. */
  public int size() {
    return n;
  }

  /** Whether every pivot was positive and finite, so that there is a factor. */
  public boolean hasPositivePivots() {
    return positivePivots == n;
  }

  /** An entry of L. */
  public double lower(int row, int column) {
    return column > row ? 0 : rows[column][row];
  }

  /** A column of L. */
  public double[] column(int column) {
    double[] entries = new double[n];
    System.arraycopy(rows[column], column, entries, column, n - column);
    return entries;
  }

  /** Forward substitution: replaces x by L⁻¹x, and returns it. */
  public double[] solveLower(double[] x) {
    requireFactor();
    for (int i = 0; i < n; i++) {
      x[i] /= rows[i][i];
      if (x[i] != 0) {
        subtract(x, x[i], rows[i], i + 1);
      }
    }
    return x;
  }

  /** Back substitution: replaces x by L′⁻¹x, and returns it. */
  public double[] solveUpper(double[] x) {
    requireFactor();
    backSubstitute(x, n, n);
    return x;
  }

  private void backSubstitute(double[] x, int unknowns, int length) {
    for (int i = unknowns - 1; i >= 0; i--) {
      double[] row = rows[i];
      double sum = x[i];
      for (int j = i + 1; j < length; j++) {
        sum -= row[j] * x[j];
      }
      x[i] = sum / row[i];
    }
  }

  /** Replaces x by L′x, which whitens a vector of covariance A⁻¹, and returns it. */
  public double[] multiplyUpper(double[] x) {
    requireFactor();
    for (int i = 0; i < n; i++) {
      double[] row = rows[i];
      double sum = 0;
      for (int j = i; j < n; j++) {
        sum += row[j] * x[j];
      }
      x[i] = sum;
    }
    return x;
  }

  /** The quadratic form x′A⁻¹x. */
  public double inverseQuadraticForm(double[] x) {
    double[] whitened = solveLower(x.clone());
    return Vectors.dot(whitened, whitened);
  }

  @Override
  public double[] solve(double[] b) {
    return solveUpper(solveLower(b.clone()));
  }

  @Override
  public double[] colour(double[] z) {
    return solveUpper(z.clone());
  }

  @Override
  public double logDeterminant() {
    requireFactor();
    double sum = 0;
    for (int i = 0; i < n; i++) {
      sum += Math.log(rows[i][i]);
    }
    return 2 * sum;
  }

  @Override
  public double[] inverseDiagonal() {
    double[] variances = new double[n];
    Arrays.setAll(variances, i -> inverseQuadraticForm(Vectors.unit(n, i)));
    return variances;
  }

  @Override
  Optional<double[]> failure() {
    return hasPositivePivots() ? nullVector() : Optional.of(atFailedPivot());
  }

  /** For the failed pivot k, the x with (L′x)_j = 0 for j &lt; k and x_j = 0 for j &gt; k. */
  private double[] atFailedPivot() {
    double[] x = new double[n];
    x[positivePivots] = equilibration(diagonal[positivePivots]);
    backSubstitute(x, positivePivots, positivePivots + 1);
    return x;
  }

  private Optional<double[]> nullVector() {
    double[] scales = Arrays.stream(diagonal).map(Cholesky::equilibration).toArray();
    Optional<double[]> found =
        nullVector(
            n,
            x -> {
              Arrays.setAll(x, i -> x[i] / scales[i]);
              solveUpper(solveLower(x));
              Arrays.setAll(x, i -> x[i] / scales[i]);
            },
            visitor -> {
              for (int i = 0; i < n; i++) {
                for (int j = 0; j <= i; j++) {
                  visitor.visit(i, j, (j < i ? rows[i][j] : diagonal[i]) * scales[i] * scales[j]);
                }
              }
            });
    found.ifPresent(x -> Arrays.setAll(x, i -> x[i] * scales[i]));
    return found;
  }

  private void requireFactor() {
    if (positivePivots < n) {
      throw new IllegalStateException("the matrix is not positive definite");
    }
  }
}
