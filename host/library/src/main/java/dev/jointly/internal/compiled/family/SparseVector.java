package dev.jointly.internal.compiled.family;

/** The entries of a gradient that are not 0. The arrays must not change. */
public record SparseVector(int[] indices, double[] values) {
  static final SparseVector ZERO = new SparseVector(new int[0], new double[0]);

  /** Takes the entries of a dense vector, and leaves it at 0. */
  static SparseVector drain(double[] dense) {
    int count = 0;
    for (double value : dense) {
      count += value == 0 ? 0 : 1;
    }
    SparseVector sparse = new SparseVector(new int[count], new double[count]);
    for (int k = 0, next = 0; next < count; k++) {
      if (dense[k] != 0) {
        sparse.indices[next] = k;
        sparse.values[next++] = dense[k];
        dense[k] = 0;
      }
    }
    return sparse;
  }

  /** Its inner product with a dense vector. */
  public double dot(double[] dense) {
    double sum = 0;
    for (int i = 0; i < indices.length; i++) {
      sum += values[i] * dense[indices[i]];
    }
    return sum;
  }

  /** Adds a multiple of it to a dense vector. */
  void addTo(double[] dense, double weight) {
    for (int i = 0; i < indices.length; i++) {
      dense[indices[i]] += weight * values[i];
    }
  }

  /** Adds weight·this·other′ to a matrix. */
  void addOuter(double[][] matrix, double weight, SparseVector other) {
    for (int i = 0; i < indices.length; i++) {
      other.addTo(matrix[indices[i]], weight * values[i]);
    }
  }
}
