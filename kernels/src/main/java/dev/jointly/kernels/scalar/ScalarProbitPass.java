package dev.jointly.kernels.scalar;

import dev.jointly.kernels.DensePass;
import dev.jointly.kernels.ProbitPass;

/** The reference for {@link ProbitPass}. */
public final class ScalarProbitPass implements ProbitPass {
  /** The normal density at 0. */
  public static final double DENSITY_AT_ZERO = 0.3989422804014327;

  /** The value of a that the polynomial's variable, (a − 5)/(a + 5), takes to 0. */
  public static final double PIVOT = 5;

  /** Interpolates (a + 5)·Φ(−a)·exp(a²/2) at 22 Chebyshev nodes; lowest power first. */
  private static final double[] SERIES = {
    0.7691930497500625, -0.665382502890057, 0.4953056159700742, -0.3135331566712685,
    0.16502036616646917, -0.06911863870764244, 0.02079506686107183, -0.0029933767497392827,
    -0.0007978698884942293, 0.0005448988931801902, -5.9373446030001774e-05, -4.976197383820404e-05,
    1.6674640405053948e-05, 3.978326243548211e-06, -2.757305876450245e-06, -3.3160315902947177e-07,
    4.196236622315215e-07, 3.624029028917439e-08, -5.711796434984854e-08, -5.202503225026804e-09,
    4.947336669721597e-09, 5.392100173719364e-10
  };

  private final DensePass dense = new ScalarDensePass();

  /** The polynomial's coefficients, for other implementations. */
  public static double[] series() {
    return SERIES.clone();
  }

  @Override
  public double add(
      double[][] columns, double[] signs, double[] theta, Rows rows, double[] gradient) {
    dense.times(columns, signs.length, theta, rows.eta());
    double sum = terms(signs, 0, rows);
    dense.addDots(columns, signs.length, rows.slopes(), gradient);
    return sum;
  }

  /** Sums the terms of the rows from one on, whose η is known, and writes their slopes. */
  public static double terms(double[] signs, int from, Rows rows) {
    double sum = 0;
    for (int r = from; r < signs.length; r++) {
      double z = signs[r] * rows.eta()[r];
      double scaled = scaledTail(Math.abs(z));
      if (z < 0) {
        sum += Math.log(scaled) - z * z / 2;
        rows.slopes()[r] = signs[r] * DENSITY_AT_ZERO / scaled;
      } else {
        double gaussian = z > MAX_SIGNED_PREDICTOR ? 0 : Math.exp(-z * z / 2);
        double probability = 1 - gaussian * scaled;
        sum += Math.log(probability);
        rows.slopes()[r] = signs[r] * DENSITY_AT_ZERO * gaussian / probability;
      }
    }
    return sum;
  }

  /** Φ(−a)·exp(a²/2), for a ≥ 0. */
  private static double scaledTail(double a) {
    double t = 1 / (a + PIVOT);
    double x = 1 - 2 * PIVOT * t;
    double even = 0;
    double odd = 0;
    for (int power = SERIES.length - 2; power >= 0; power -= 2) {
      even = even * (x * x) + SERIES[power];
      odd = odd * (x * x) + SERIES[power + 1];
    }
    return (even + x * odd) * t;
  }
}
