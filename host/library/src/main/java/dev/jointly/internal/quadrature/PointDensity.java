package dev.jointly.internal.quadrature;

import dev.jointly.internal.quadrature.univariate.UnivariateDensity;
import dev.jointly.variable.Range;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** Evaluates a log density at single points, in whichever form keeps its digits. Thread-safe. */
final class PointDensity {
  /** A log density, with an estimate of its rounding error. */
  record Value(double log, double rounding) {}

  /** The distance to an end, as a share of that to the origin, below which digits are lost. */
  private static final double ENDPOINT_RATIO = 1e-3;

  private final CheckedJoint joint;
  private final double accuracy;

  /** By origin, the density with its powers completed. */
  private final Map<double[], Density> completed = new ConcurrentSkipListMap<>(Arrays::compare);

  private volatile @Nullable Density fromZero;

  PointDensity(CheckedJoint joint, double accuracy) {
    this.joint = joint;
    this.accuracy = accuracy;
  }

  /** The joint's density, as it has been centred, at a point in the model's own units. */
  Value at(Density density, double[] point) {
    double[] inner = point.clone();
    double lost = 0;
    for (int v : density.free()) {
      if (density.variables().get(v).domain() instanceof Range range && !range.whole()) {
        double measured = point[v] - density.origin()[v];
        double distanceToEnd = Math.min(measured - range.start(), range.high() - measured);
        if (density.origin()[v] != 0 && distanceToEnd < ENDPOINT_RATIO * Math.abs(measured)) {
          inner[v] = density.origin()[v];
          lost = Math.max(lost, Math.ulp(measured) / Math.max(distanceToEnd, 0));
        }
      }
    }
    Value direct = inBestForm(density, point);
    if (lost == 0) {
      return direct;
    }
    // Measured from the origin, the distance to that end has lost its digits.
    Density uncentred = uncentred();
    Value start = inBestForm(density, inner);
    Value from = inBestForm(uncentred, inner);
    Value to = inBestForm(uncentred, point);
    double rounding = start.rounding + from.rounding + to.rounding;
    double directRounding = direct.rounding + lost * (1 + density.largestCoefficient());
    return directRounding < rounding && Double.isFinite(direct.log)
        ? new Value(direct.log, directRounding)
        : new Value(start.log + (to.log - from.log), rounding);
  }

  private Density uncentred() {
    Density known = fromZero;
    if (known == null) {
      known = joint.uncentred();
      fromZero = known;
    }
    return known;
  }

  private Value inBestForm(Density plain, double[] point) {
    Value value = evaluate(plain, point);
    if (value.rounding <= accuracy / 10) {
      return value;
    }
    Value other =
        evaluate(
            completed.computeIfAbsent(plain.origin(), _ -> plain.withCompletedPowers()), point);
    return other.rounding < value.rounding ? other : value;
  }

  private static Value evaluate(Density density, double[] point) {
    double magnitude = density.magnitude(Density.relativeTo(point, density.origin()));
    return new Value(
        density.at(point), UnivariateDensity.ROUNDING * magnitude + density.tangentRounding(point));
  }
}
