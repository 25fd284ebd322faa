package dev.jointly.internal.numerics;

import java.util.Arrays;
import java.util.BitSet;

/** What is taken from a log-likelihood: Σ ridge·θ²/2 + lasso·|θ|, with weights by parameter. */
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
  double[] smooth(double[] theta, double[] gradient) {
    double[] smooth = new double[theta.length];
    Arrays.setAll(smooth, k -> gradient[k] - ridge[k] * theta[k]);
    return smooth;
  }

  /** Its steepest ascent, which is 0 where the lasso holds a parameter at 0. */
  double[] ascent(double[] theta, double[] gradient) {
    double[] ascent = smooth(theta, gradient);
    for (int k = 0; k < theta.length; k++) {
      ascent[k] -=
          theta[k] == 0
              ? Math.clamp(ascent[k], -lasso[k], lasso[k])
              : Math.copySign(lasso[k], theta[k]);
    }
    return ascent;
  }

  /** The parameters that the lasso does not hold at 0. */
  BitSet free(double[] theta, double[] ascent) {
    BitSet free = new BitSet(theta.length);
    for (int k = 0; k < theta.length; k++) {
      free.set(k, lasso[k] == 0 || theta[k] != 0 || ascent[k] != 0);
    }
    return free;
  }

  /** A step that stops at 0 wherever it would cross a kink of the lasso. */
  double[] moved(double[] theta, double[] ascent, double length, double[] direction) {
    double[] moved = Vectors.add(theta.clone(), length, direction);
    for (int k = 0; k < theta.length; k++) {
      if (lasso[k] > 0 && moved[k] * (theta[k] == 0 ? ascent[k] : theta[k]) <= 0) {
        moved[k] = 0;
      }
    }
    return moved;
  }

  /** Adds the ridge's curvature to an information matrix, and returns that matrix. */
  public double[][] stiffen(double[][] information) {
    for (int k = 0; k < ridge.length; k++) {
      information[k][k] += ridge[k];
    }
    return information;
  }
}
