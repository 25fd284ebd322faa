package dev.jointly.internal.quadrature.univariate;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A local maximum of a curve, which may lie at an end of the range. */
public record LocalMaximum(double t, double height) {
  /** The peaks of a curve, in ascending order of t. Their heights are lowered by their rounding. */
  public static List<LocalMaximum> of(UnivariateDensity curve) {
    Optional<double[]> powers = curve.powers();
    return powers.isPresent() ? ofPolynomial(curve, powers.get()) : new ModeScan(curve).run();
  }

  /** The highest of them, or empty if the curve is nowhere above zero density. */
  public static Optional<LocalMaximum> highest(UnivariateDensity curve) {
    LocalMaximum best = null;
    for (LocalMaximum peak : of(curve)) {
      best = best == null || peak.height > best.height ? peak : best;
    }
    return Optional.ofNullable(best);
  }

  static LocalMaximum at(UnivariateDensity curve, double t) {
    return new LocalMaximum(t, curve.at(t) - curve.noise());
  }

  /** About the distance over which the log density falls by 1, on the peak's gentler side. */
  public double width(UnivariateDensity curve) {
    double least = curve.axis().isCount() ? 1 : Math.max(Math.ulp(t), 1e-290);
    double width = 1;
    while (width < 1e290 && fall(curve, width) < 0.4) {
      width *= 2;
    }
    while (width > least && fall(curve, width) > 1.6) {
      width /= 2;
    }
    return width;
  }

  private double fall(UnivariateDensity curve, double distance) {
    VariableTransform scale = curve.axis().scale();
    double left = t - distance < scale.first() ? Double.NEGATIVE_INFINITY : curve.at(t - distance);
    double right = t + distance > scale.last() ? Double.NEGATIVE_INFINITY : curve.at(t + distance);
    return height - Math.max(left, right);
  }

  private static List<LocalMaximum> ofPolynomial(UnivariateDensity curve, double[] powers) {
    VariableTransform scale = curve.axis().scale();
    List<LocalMaximum> turns = new ArrayList<>();
    if (Double.isFinite(scale.first())) {
      turns.add(at(curve, scale.first()));
    }
    for (double root : PolynomialRoots.of(PolynomialRoots.derivative(powers))) {
      if (root > scale.first() && root < scale.last()) {
        turns.add(at(curve, scale.nearest(root)));
      }
    }
    if (Double.isFinite(scale.last())) {
      turns.add(at(curve, scale.last()));
    }
    List<LocalMaximum> peaks = new ArrayList<>(2);
    for (int i = 0; i < turns.size(); i++) {
      double height = turns.get(i).height;
      if ((i == 0 || turns.get(i - 1).height < height)
          && (i == turns.size() - 1 || turns.get(i + 1).height <= height)) {
        peaks.add(turns.get(i));
      }
    }
    return peaks;
  }
}
