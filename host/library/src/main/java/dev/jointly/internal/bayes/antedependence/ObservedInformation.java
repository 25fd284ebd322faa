package dev.jointly.internal.bayes.antedependence;

import static dev.jointly.internal.bayes.antedependence.Panel.MEAN;
import static dev.jointly.internal.bayes.antedependence.Panel.PARTS;
import static dev.jointly.internal.bayes.antedependence.Panel.PHI;
import static dev.jointly.internal.bayes.antedependence.Panel.VARIANCE;

import dev.jointly.internal.numerics.Vectors;

/**
 * The gradient of a state's height in (β, γ, λ), and the observed information, row by row.
 *
 * <p>With A = T·∂μ/∂β and weights 1/σ², the likelihood's share is the Gram matrix of [A, vZ, V],
 * with the γγ block halved, plus the sum of v/σ² times the second derivatives of v.
 */
record ObservedInformation(double[] gradient, double[] information) {
  static ObservedInformation of(AntedependenceState state) {
    int n = state.likelihood.panel().offset(PARTS);
    ObservedInformation curvature = new ObservedInformation(new double[n], new double[n * n]);
    state.height();
    curvature.addLikelihood(state);
    for (int part = 0, at = 0; part < PARTS; at += state.size(part++)) {
      int size = state.size(part);
      double[] score = new double[size];
      state.equations(part, score, new double[size * size]);
      System.arraycopy(score, 0, curvature.gradient, at, size);
      for (int k = 0; k < size * size; k++) {
        int entry = (at + k / size) * n + at + k % size;
        curvature.information[entry] *= part == VARIANCE ? 0.5 : 1;
        curvature.information[entry] += state.beliefs[part].precision()[k];
      }
    }
    return curvature;
  }

  private void addLikelihood(AntedependenceState state) {
    AntedependenceLikelihood likelihood = state.likelihood;
    int p = state.size(MEAN);
    int q = state.size(VARIANCE);
    int r = state.size(PHI);
    int n = gradient.length;
    double[] bend = new double[p * p];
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
      System.arraycopy(state.slopes(b, state.a()), 1, columns, 0, p);
      System.arraycopy(scaledZ, 0, columns, p, q);
      System.arraycopy(state.innovations(b), 1, columns, p + q, r);
      likelihood.pass().addGram(columns, v.length, state.weights(b), information);
      block.addBend(state.values(MEAN), state.a(), u, bend, state.scratch());
      // ∂²v/∂β∂λ_l = W_l·∂μ/∂β.
      for (int l = 0; l < r; l++) {
        likelihood
            .pass()
            .addDots(state.slopes(b, Vectors.unit(r + 1, l + 1)), v.length, u, mixed[l]);
      }
    }
    for (int c = 0; c < p; c++) {
      for (int d = 0; d < p; d++) {
        information[c * n + d] += bend[c * p + d];
      }
      for (int l = 0; l < r; l++) {
        information[c * n + p + q + l] += mixed[l][c + 1];
        information[(p + q + l) * n + c] += mixed[l][c + 1];
      }
    }
  }

  private static void multiply(double[] a, double[] b, double[] out) {
    for (int r = 0; r < a.length; r++) {
      out[r] = a[r] * b[r];
    }
  }
}
