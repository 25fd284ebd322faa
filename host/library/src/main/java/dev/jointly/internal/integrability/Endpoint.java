package dev.jointly.internal.integrability;

import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * A point at which a variable's integral can diverge: an end of its range, or one side of a
 * singularity. At the distance t, the variable is ±t, or {@code at} ± 1/t.
 *
 * @param side the sign in front of t or 1/t
 */
record Endpoint(int variable, double at, int side) {
  /** The ends of a range, and both sides of each singular point inside it. */
  static List<Endpoint> of(int variable, Range range, Collection<Double> singularPoints) {
    List<Endpoint> ends = new ArrayList<>();
    if (!range.whole() || Double.isInfinite(range.high())) {
      ends.add(new Endpoint(variable, range.high(), Double.isInfinite(range.high()) ? 1 : -1));
    }
    if (!range.whole() || Double.isInfinite(range.low())) {
      ends.add(new Endpoint(variable, range.start(), Double.isInfinite(range.low()) ? -1 : 1));
    }
    for (double at : singularPoints) {
      ends.add(new Endpoint(variable, at, 1));
      ends.add(new Endpoint(variable, at, -1));
    }
    return ends;
  }

  boolean isInfinite() {
    return Double.isInfinite(at);
  }

  AsymptoticSeries coordinate(AsymptoticSeries distance) {
    return isInfinite()
        ? distance.times(side)
        : AsymptoticSeries.of(at).plus(SeriesFunctions.power(distance, -1).times(side));
  }

  double coordinate(double distance) {
    return isInfinite() ? side * distance : at + side / distance;
  }

  /** A log density in the variable, as one in log t. */
  AsymptoticSeries withJacobian(AsymptoticSeries logDensity) {
    return logDensity.plus(AsymptoticSeries.of(isInfinite() ? 1 : -1, GrowthRate.LOG));
  }

  /** Whether ∫ exp(g) d(log t) is sure to be finite. The border is at g = −log log t. */
  static boolean converges(AsymptoticSeries g) {
    AsymptoticSeries above = g.plus(AsymptoticSeries.of(1, GrowthRate.LOG_LOG)).upperBound();
    return above.sign() < 0 && above.leading().rate().compare(GrowthRate.LOG_LOG) >= 0;
  }

  /** Whether ∫ exp(g) d(log t) is sure to be infinite. */
  static boolean diverges(AsymptoticSeries g) {
    return g.plus(AsymptoticSeries.of(1, GrowthRate.LOG_LOG)).isBoundedBelow();
  }

  String describe(Variables variables) {
    String name = variables.get(variable).name();
    return isInfinite()
        ? name + (side > 0 ? " goes to +infinity" : " goes to -infinity")
        : name + (side > 0 ? " falls to " : " rises to ") + Words.number(at);
  }
}
