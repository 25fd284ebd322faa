package dev.jointly.internal.bayes.antedependence;

import static dev.jointly.internal.bayes.antedependence.Panel.MEAN;
import static dev.jointly.internal.bayes.antedependence.Panel.PARTS;
import static dev.jointly.internal.bayes.antedependence.Panel.PHI;
import static dev.jointly.internal.bayes.antedependence.Panel.VARIANCE;

import dev.jointly.internal.numerics.Vectors;
import org.ejml.data.DMatrixRMaj;

/**
 * Minus the Hessian of the log posterior in (β, γ, λ), in closed form.
 *
 * <p>With A = T·∂μ/∂β and weights 1/σ², the likelihood's part is the Gram matrix of [A, vZ, V],
 * with the γγ block halved, plus the sum of v/σ² times the second derivatives of v.
 */
final class ObservedInformation {
  private ObservedInformation() {}

  static double[][] of(AntedependenceState state) {
    int n = state.likelihood.panel().offset(PARTS);
    double[] matrix = new double[n * n];
    state.logPosterior();
    addLikelihood(state, n, matrix);
    double[][] rows = DMatrixRMaj.wrap(n, n, matrix).get2DData();
    for (int part = 0, at = 0; part < PARTS; at += state.size(part++)) {
      int size = state.size(part);
      for (int k = 0; k < size * size; k++) {
        double[] row = rows[at + k / size];
        row[at + k % size] *= part == VARIANCE ? 0.5 : 1;
        row[at + k % size] += state.priors[part].precision()[k];
      }
    }
    return rows;
  }

  private static void addLikelihood(AntedependenceState state, int n, double[] matrix) {
    AntedependenceLikelihood likelihood = state.likelihood;
    int p = state.size(MEAN);
    int q = state.size(VARIANCE);
    int r = state.size(PHI);

    double[] secondDerivatives = new double[p * p];
    double[][] mixed = new double[r][p + 1];
    double[][] columns = new double[n][];
    double[] u = new double[state.scratch().rows().length];
    double[][] scaledZ = new double[q][u.length];
    for (int b = 0; b < likelihood.blocks().length; b++) {
      Block block = likelihood.blocks()[b];
      double[] v = state.innovations(b)[0];
      multiply(v, state.weights(b), u);
      for (int k = 0; k < q; k++) {
        multiply(v, block.z()[k], scaledZ[k]);
      }
      System.arraycopy(state.meanJacobian(b, state.a()), 1, columns, 0, p);
      System.arraycopy(scaledZ, 0, columns, p, q);
      System.arraycopy(state.innovations(b), 1, columns, p + q, r);
      likelihood.pass().addGram(columns, v.length, state.weights(b), matrix);
      block.addSecondDerivatives(
          state.values(MEAN), state.a(), u, secondDerivatives, state.scratch());
      // ∂²v/∂β∂λ_l = W_l·∂μ/∂β.
      for (int l = 0; l < r; l++) {
        likelihood
            .pass()
            .addDots(state.meanJacobian(b, Vectors.unit(r + 1, l + 1)), v.length, u, mixed[l]);
      }
    }
    for (int c = 0; c < p; c++) {
      for (int d = 0; d < p; d++) {
        matrix[c * n + d] += secondDerivatives[c * p + d];
      }
      for (int l = 0; l < r; l++) {
        matrix[c * n + p + q + l] += mixed[l][c + 1];
        matrix[(p + q + l) * n + c] += mixed[l][c + 1];
      }
    }
  }

  private static void multiply(double[] a, double[] b, double[] out) {
    for (int r = 0; r < a.length; r++) {
      out[r] = a[r] * b[r];
    }
  }
}
