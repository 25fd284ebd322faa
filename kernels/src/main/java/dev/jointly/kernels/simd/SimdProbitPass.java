package dev.jointly.kernels.simd;

import static dev.jointly.kernels.scalar.ScalarProbitPass.DENSITY_AT_ZERO;
import static dev.jointly.kernels.scalar.ScalarProbitPass.PIVOT;
import static dev.jointly.kernels.simd.Lanes.COUNT;
import static dev.jointly.kernels.simd.Lanes.SPECIES;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.VectorOperators.GT;

import dev.jointly.kernels.DensePass;
import dev.jointly.kernels.ProbitPass;
import dev.jointly.kernels.scalar.ScalarProbitPass;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorMask;

/** The probit pass with a row in each lane. Rows after the last whole vector go one by one. */
final class SimdProbitPass implements ProbitPass {
  private static final double[] C = ScalarProbitPass.series();

  /** A product of four factors is far above this, unless some |η| is over 1e30. */
  private static final double SMALL = 1e-150;

  private final DensePass dense = new SimdDensePass();

  @Override
  public double add(
      double[][] columns, double[] signs, double[] theta, Rows rows, double[] gradient) {
    int whole = signs.length & -COUNT;
    dense.times(columns, signs.length, theta, rows.eta());
    scaledTails(rows.eta(), whole, rows.scratch(), rows.slopes());
    dense.exp(rows.slopes(), whole, -0.5, rows.slopes());
    double[] squares = new double[COUNT];
    slopes(rows.eta(), signs, whole, rows.scratch(), rows.slopes(), squares);
    double sum = logProduct(rows.scratch(), whole) + ScalarProbitPass.terms(signs, whole, rows);
    for (double square : squares) {
      sum -= square / 2;
    }
    dense.addDots(columns, signs.length, rows.slopes(), gradient);
    return sum;
  }

  /** Writes Φ(−a)·exp(a²/2) and a², for a = |η|. */
  private static void scaledTails(double[] eta, int rows, double[] tails, double[] squares) {
    for (int r = 0; r < rows; r += COUNT) {
      DoubleVector a = fromArray(SPECIES, eta, r).abs();
      a.mul(a).intoArray(squares, r);
      DoubleVector t = broadcast(SPECIES, 1.0).div(a.add(PIVOT));
      DoubleVector x = t.fma(-2 * PIVOT, 1);
      DoubleVector x2 = x.mul(x);
      x.fma(C[21], C[20])
          .fma(x2, x.fma(C[19], C[18]))
          .fma(x2, x.fma(C[17], C[16]))
          .fma(x2, x.fma(C[15], C[14]))
          .fma(x2, x.fma(C[13], C[12]))
          .fma(x2, x.fma(C[11], C[10]))
          .fma(x2, x.fma(C[9], C[8]))
          .fma(x2, x.fma(C[7], C[6]))
          .fma(x2, x.fma(C[5], C[4]))
          .fma(x2, x.fma(C[3], C[2]))
          .fma(x2, x.fma(C[1], C[0]))
          .mul(t)
          .intoArray(tails, r);
    }
  }

  /**
   * Turns each exp(−a²/2) into a slope, and each scaled tail into a factor of the likelihood. Where
   * sη is negative the factor lacks exp(−a²/2), so each lane sums those a².
   */
  private static void slopes(
      double[] eta, double[] signs, int rows, double[] factors, double[] slopes, double[] squares) {
    DoubleVector sum = broadcast(SPECIES, 0.0);
    for (int r = 0; r < rows; r += COUNT) {
      DoubleVector sign = fromArray(SPECIES, signs, r);
      DoubleVector z = fromArray(SPECIES, eta, r).mul(sign);
      VectorMask<Double> negative = z.lt(0);
      DoubleVector gaussian =
          fromArray(SPECIES, slopes, r).blend(0, z.compare(GT, MAX_SIGNED_PREDICTOR));
      DoubleVector tail = fromArray(SPECIES, factors, r);
      DoubleVector factor = gaussian.mul(tail).neg().add(1).blend(tail, negative);
      factor.intoArray(factors, r);
      gaussian.blend(1, negative).mul(sign).mul(DENSITY_AT_ZERO).div(factor).intoArray(slopes, r);
      sum = broadcast(SPECIES, 0.0).blend(z, negative).fma(z, sum);
    }
    sum.intoArray(squares, 0);
  }

  /** The sum of the logs of factors up to 1, with a log only where the product grows small. */
  private static double logProduct(double[] factors, int rows) {
    double sum = 0;
    double product = 1;
    int r = 0;
    for (; r + 4 <= rows; r += 4) {
      product *= (factors[r] * factors[r + 1]) * (factors[r + 2] * factors[r + 3]);
      if (product < SMALL) {
        sum += Math.log(product);
        product = 1;
      }
    }
    for (; r < rows; r++) {
      product *= factors[r];
    }
    return sum + Math.log(product);
  }
}
