package dev.jointly.internal.numerics;

import java.util.Arrays;
import java.util.BitSet;

/** A symmetric matrix, with the factor of its latest free block. */
public final class DensePreconditioner implements Preconditioner {
  private final double[][] matrix;
  private BitSet factored;
  private CholeskyFactor factor;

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
  private CholeskyFactor factor(BitSet free) {
    if (free.cardinality() == matrix.length) {
      return CholeskyFactor.of(matrix);
    }
    double[][] block = new double[matrix.length][];
    Arrays.setAll(
        block,
        i -> free.get(i) ? Vectors.restricted(matrix[i], free) : Vectors.unit(matrix.length, i));
    return CholeskyFactor.of(block);
  }

  public CholeskyFactor factor() {
    return factor;
  }

  @Override
  public double[] solve(double[] gradient, BitSet free) {
    if (!free.equals(factored)) {
      factor = factor(free);
      factored = free;
    }
    return factor.solve(Vectors.restricted(gradient, free));
  }

  /** The variance c′A⁻¹c of a combination c of the estimates, where A is their information. */
  public double variance(double[] combination) {
    return factor.inverseQuadraticForm(combination);
  }

  /** The sandwich c′A⁻¹JA⁻¹c, where J is the covariance of the gradient. */
  public double variance(double[] combination, double[][] scatter) {
    double[] solved = factor.solve(combination);
    return Vectors.dot(solved, Vectors.times(scatter, solved));
  }
}
