package dev.jointly.internal.quadrature.univariate;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A local maximum of a curve, which may lie at an end of the range. */
public record Peak(double t, double height) {
  /** The peaks of a curve, in ascending order of t. Their heights are lowered by their rounding. */
  public static List<Peak> of(Curve curve) {
    Optional<double[]> powers = curve.powers();
    return powers.isPresent() ? ofPolynomial(curve, powers.get()) : new PeakScan(curve).run();
  }

  /** The highest of them, or empty if the curve is nowhere above zero density. */
  public static Optional<Peak> highest(Curve curve) {
    Peak best = null;
    for (Peak peak : of(curve)) {
      best = best == null || peak.height > best.height ? peak : best;
    }
    return Optional.ofNullable(best);
  }

  static Peak at(Curve curve, double t) {
    return new Peak(t, curve.at(t) - curve.noise());
  }

  /** About the distance over which the log density falls by 1, on the peak's gentler side. */
  public double width(Curve curve) {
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

  private double fall(Curve curve, double distance) {
    Scale scale = curve.axis().scale();
    double left = t - distance < scale.first() ? Double.NEGATIVE_INFINITY : curve.at(t - distance);
    double right = t + distance > scale.last() ? Double.NEGATIVE_INFINITY : curve.at(t + distance);
    return height - Math.max(left, right);
  }

  private static List<Peak> ofPolynomial(Curve curve, double[] powers) {
    Scale scale = curve.axis().scale();
    List<Peak> turns = new ArrayList<>();
    if (Double.isFinite(scale.first())) {
      turns.add(at(curve, scale.first()));
    }
    for (double root : Roots.of(Roots.derivative(powers))) {
      if (root > scale.first() && root < scale.last()) {
        turns.add(at(curve, scale.nearest(root)));
      }
    }
    if (Double.isFinite(scale.last())) {
      turns.add(at(curve, scale.last()));
    }
    List<Peak> peaks = new ArrayList<>(2);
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
