package dev.jointly.internal.bayes.antedependence;

import dev.jointly.kernels.DensePass;

/**
 * A block for the identity link. With U = [y − X·origin, X] and b = (1, origin − β), the
 * innovations are Σ a_l·b_c·W_l·U_c. The columns W_l·U_c are constant, so a pass costs the same for
 * a row however many came before it.
 *
 * @param byLag those columns by l and then by c
 * @param byTerm the same arrays by c and then by l
 */
record LinearBlock(
    DensePass pass,
    int rows,
    double[][] z,
    double[] origin,
    double[][][] byLag,
    double[][][] byTerm)
    implements Block {
  /** From the columns W_l·U_c, with c running fastest. */
  static LinearBlock of(DensePass pass, double[][] z, double[][] products, double[] origin) {
    int terms = origin.length + 1;
    double[][][] byLag = new double[products.length / terms][terms][];
    double[][][] byTerm = new double[terms][byLag.length][];
    for (int k = 0; k < products.length; k++) {
      byLag[k / terms][k % terms] = products[k];
      byTerm[k % terms][k / terms] = products[k];
    }
    return new LinearBlock(pass, z[0].length, z, origin, byLag, byTerm);
  }

  @Override
  public void laggedResiduals(double[] beta, double[][] out, Scratch scratch) {
    double[] b = scratch.b();
    b[0] = 1;
    for (int c = 0; c < beta.length; c++) {
      b[c + 1] = origin[c] - beta[c];
    }
    for (int l = 0; l < byLag.length; l++) {
      pass.times(byLag[l], rows, b, out[l]);
    }
  }

  @Override
  public void meanJacobian(double[] beta, double[] a, double[][] out, Scratch scratch) {
    for (int c = 1; c < byTerm.length; c++) {
      pass.times(byTerm[c], rows, a, out[c]);
    }
  }
}
