package dev.jointly.internal.compiled.family;

import dev.jointly.internal.numerics.Vectors;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A(c) = log ∫ exp(Σ cₘ·Tₘ(y)) dy, for fixed statistics T of the variables that are integrated. Its
 * gradient is E[T] and its Hessian Cov(T). Thread-safe.
 */
sealed interface CumulantFunction
    permits FiniteCumulants,
        GammaBetaCumulants,
        GaussianCumulants,
        PoissonCumulants,
        QuadratureCumulants {
  /**
   * A value of it.
   *
   * @param means E[T], where derivatives are wanted
   */
  record Moments(double logMass, double[] means, double error) {}

  /**
   * Where the covariance of the score D′T goes.
   *
   * @param jacobian the rows of D, which are the gradients of c in the tape's inputs
   */
  record Scores(SparseVector[] jacobian, double[][] covariance) {
    /** Adds weight·D′CD. Row a of the symmetric C is read up to its diagonal, and may be reused. */
    void add(double weight, IntFunction<double[]> rows) {
      double[] dense = new double[covariance.length];
      for (int a = 0; a < jacobian.length; a++) {
        if (jacobian[a].indices().length > 0) {
          double[] row = rows.apply(a);
          for (int b = 0; b <= a; b++) {
            jacobian[b].addTo(dense, b == a ? row[b] / 2 : row[b]);
          }
          SparseVector product = SparseVector.drain(dense);
          jacobian[a].addOuter(covariance, weight, product);
          product.addOuter(covariance, weight, jacobian[a]);
        }
      }
    }

    /** Adds a multiple of a covariance matrix of the score itself. */
    void add(double weight, double[][] ofScore) {
      for (int k = 0; k < covariance.length; k++) {
        Vectors.add(covariance[k], weight, ofScore[k]);
      }
    }
  }

  /**
   * Evaluates it at the tape's point.
   *
   * @param weight the multiple of A that the tape is summing
   * @param scores present if the Hessian is wanted
   * @throws dev.jointly.error.JointlyException naming the parameters, if the integral diverges
   */
  Moments at(double[] c, Tape tape, double weight, @Nullable Scores scores);

  /** Fails as {@link #at} does if the integral diverges, but integrates nothing. */
  void requireFinite(double[] c, double[] point);
}
