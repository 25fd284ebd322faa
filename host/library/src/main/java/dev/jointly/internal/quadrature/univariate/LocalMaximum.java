package dev.jointly.internal.quadrature.univariate;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A local maximum of a univariate log density, which may lie at an end of the range. */
public record LocalMaximum(double t, double logDensity) {
  /**
   * The local maxima, in ascending order of t. Their log densities are lowered by their rounding
   * error.
   */
  public static List<LocalMaximum> of(UnivariateDensity density) {
    Optional<double[]> powers = density.powers();
    return powers.isPresent() ? ofPolynomial(density, powers.get()) : new ModeScan(density).run();
  }

  /** The highest of them, or empty if the density is 0 everywhere. */
  public static Optional<LocalMaximum> highest(UnivariateDensity density) {
    LocalMaximum best = null;
    for (LocalMaximum peak : of(density)) {
      best = best == null || peak.logDensity > best.logDensity ? peak : best;
    }
    return Optional.ofNullable(best);
  }

  static LocalMaximum at(UnivariateDensity density, double t) {
    return new LocalMaximum(t, density.at(t) - density.roundingError());
  }

  /** About the distance over which the log density falls by 1, on the peak's gentler side. */
  public double width(UnivariateDensity density) {
    double least = density.axis().isCount() ? 1 : Math.max(Math.ulp(t), 1e-290);
    double width = 1;
    while (width < 1e290 && logDrop(density, width) < 0.4) {
      width *= 2;
    }
    while (width > least && logDrop(density, width) > 1.6) {
      width /= 2;
    }
    return width;
  }

  private double logDrop(UnivariateDensity density, double distance) {
    VariableTransform transform = density.axis().transform();
    double left =
        t - distance < transform.lower() ? Double.NEGATIVE_INFINITY : density.at(t - distance);
    double right =
        t + distance > transform.upper() ? Double.NEGATIVE_INFINITY : density.at(t + distance);
    return logDensity - Math.max(left, right);
  }

  private static List<LocalMaximum> ofPolynomial(UnivariateDensity density, double[] powers) {
    VariableTransform transform = density.axis().transform();
    List<LocalMaximum> criticalPoints = new ArrayList<>();
    if (Double.isFinite(transform.lower())) {
      criticalPoints.add(at(density, transform.lower()));
    }
    for (double root : PolynomialRoots.of(PolynomialRoots.derivative(powers))) {
      if (root > transform.lower() && root < transform.upper()) {
        criticalPoints.add(at(density, transform.nearest(root)));
      }
    }
    if (Double.isFinite(transform.upper())) {
      criticalPoints.add(at(density, transform.upper()));
    }
    List<LocalMaximum> peaks = new ArrayList<>(2);
    for (int i = 0; i < criticalPoints.size(); i++) {
      double logDensity = criticalPoints.get(i).logDensity;
      if ((i == 0 || criticalPoints.get(i - 1).logDensity < logDensity)
          && (i == criticalPoints.size() - 1
              || criticalPoints.get(i + 1).logDensity <= logDensity)) {
        peaks.add(criticalPoints.get(i));
      }
    }
    return peaks;
  }
}
