package dev.jointly.internal.numerics;

import java.util.BitSet;

/** A symmetric matrix, with the factor of its latest free block. */
public final class DensePreconditioner implements Preconditioner {
  private final double[][] matrix;
  private BitSet factored;
  private Cholesky factor;

  DensePreconditioner(double[][] matrix, BitSet free) {
    this.matrix = matrix;
    factored = free;
    factor = factor(free);
  }

  public static DensePreconditioner of(double[][] matrix) {
    BitSet all = new BitSet();
    all.set(0, matrix.length);
    return new DensePreconditioner(matrix, all);
  }

  /** The other coordinates get rows of the identity, which keeps the numbering. */
  private Cholesky factor(BitSet free) {
    int n = matrix.length;
    int size = free.cardinality();
    int count = size * (size - 1) / 2 + n;
    int[] rows = new int[count];
    int[] columns = new int[count];
    double[] values = new double[count];
    for (int i = 0, next = 0; i < n; i++) {
      for (int j = 0; j <= i; j++) {
        boolean both = free.get(i) && free.get(j);
        if (both || i == j) {
          rows[next] = i;
          columns[next] = j;
          values[next++] = both ? matrix[i][j] : 1;
        }
      }
    }
    return Cholesky.of(n, rows, columns, values);
  }

  public Cholesky factor() {
    return factor;
  }

  @Override
  public double[] solve(double[] gradient, BitSet free) {
    if (!free.equals(factored)) {
      factor = factor(free);
      factored = free;
    }
    return factor.solve(Vectors.only(gradient, free));
  }

  /** The variance c′A⁻¹c of a combination c of the estimates, where A is their information. */
  public double variance(double[] combination) {
    return Vectors.dot(combination, factor.solve(combination));
  }

  /** The sandwich c′A⁻¹JA⁻¹c, where J is the covariance of the gradient. */
  public double variance(double[] combination, double[][] scatter) {
    double[] solved = factor.solve(combination);
    return Vectors.dot(solved, Vectors.times(scatter, solved));
  }
}
