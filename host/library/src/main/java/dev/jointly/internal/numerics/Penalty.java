package dev.jointly.internal.numerics;

import java.util.Arrays;
import java.util.BitSet;

/**
 * The elastic-net penalty Σ ridge·θ²/2 + lasso·|θ|, with weights by parameter. The lasso is handled
 * orthant-wise, as in OWL-QN.
 */
public record Penalty(double[] ridge, double[] lasso) {
  public static Penalty none(int size) {
    return new Penalty(new double[size], new double[size]);
  }

  double at(double[] theta) {
    double sum = 0;
    for (int k = 0; k < theta.length; k++) {
      sum += ridge[k] * theta[k] * theta[k] / 2 + lasso[k] * Math.abs(theta[k]);
    }
    return sum;
  }

  /** The gradient of the smooth part of the penalised likelihood. */
  double[] smoothGradient(double[] theta, double[] gradient) {
    double[] smoothGradient = new double[theta.length];
    Arrays.setAll(smoothGradient, k -> gradient[k] - ridge[k] * theta[k]);
    return smoothGradient;
  }

  /** The subgradient of least norm, which is 0 where the lasso holds a parameter at 0. */
  double[] pseudoGradient(double[] theta, double[] gradient) {
    double[] pseudoGradient = smoothGradient(theta, gradient);
    for (int k = 0; k < theta.length; k++) {
      pseudoGradient[k] -=
          theta[k] == 0
              ? Math.clamp(pseudoGradient[k], -lasso[k], lasso[k])
              : Math.copySign(lasso[k], theta[k]);
    }
    return pseudoGradient;
  }

  /** The parameters that the lasso does not hold at 0. */
  BitSet free(double[] theta, double[] pseudoGradient) {
    BitSet free = new BitSet(theta.length);
    for (int k = 0; k < theta.length; k++) {
      free.set(k, lasso[k] == 0 || theta[k] != 0 || pseudoGradient[k] != 0);
    }
    return free;
  }

  /** A step that is projected onto the current orthant, so it stops at the lasso's kinks. */
  double[] projectedStep(
      double[] theta, double[] pseudoGradient, double length, double[] direction) {
    double[] projectedStep = Vectors.add(theta.clone(), length, direction);
    for (int k = 0; k < theta.length; k++) {
      if (lasso[k] > 0 && projectedStep[k] * (theta[k] == 0 ? pseudoGradient[k] : theta[k]) <= 0) {
        projectedStep[k] = 0;
      }
    }
    return projectedStep;
  }

  /** Adds the ridge's curvature to an information matrix, and returns that matrix. */
  public double[][] addRidge(double[][] information) {
    for (int k = 0; k < ridge.length; k++) {
      information[k][k] += ridge[k];
    }
    return information;
  }
}
