package dev.jointly.internal.integrability;

import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * A place where a variable's integral can diverge: an end of its range, or one side of a point
 * where a term is singular. At the distance t, the variable is ±t, or {@code at} ± 1/t.
 *
 * @param side the sign in front of t or 1/t
 */
record End(int variable, double at, int side) {
  /** The ends of a range, and both sides of each break inside it. */
  static List<End> of(int variable, Range range, Collection<Double> breaks) {
    List<End> ends = new ArrayList<>();
    if (!range.whole() || Double.isInfinite(range.high())) {
      ends.add(new End(variable, range.high(), Double.isInfinite(range.high()) ? 1 : -1));
    }
    if (!range.whole() || Double.isInfinite(range.low())) {
      ends.add(new End(variable, range.start(), Double.isInfinite(range.low()) ? -1 : 1));
    }
    for (double at : breaks) {
      ends.add(new End(variable, at, 1));
      ends.add(new End(variable, at, -1));
    }
    return ends;
  }

  boolean isInfinite() {
    return Double.isInfinite(at);
  }

  Series coordinate(Series distance) {
    return isInfinite()
        ? distance.times(side)
        : Series.of(at).plus(SeriesFunctions.power(distance, -1).times(side));
  }

  double coordinate(double distance) {
    return isInfinite() ? side * distance : at + side / distance;
  }

  /** A log density in the variable, as one in log t. */
  Series withVolume(Series logDensity) {
    return logDensity.plus(Series.of(isInfinite() ? 1 : -1, Scale.LOG));
  }

  /** Whether ∫ exp(g) d(log t) is sure to be finite. The border is at g = −log log t. */
  static boolean converges(Series g) {
    Series above = g.plus(Series.of(1, Scale.LOG_LOG)).above();
    return above.sign() < 0 && above.lead().scale().versus(Scale.LOG_LOG) >= 0;
  }

  /** Whether ∫ exp(g) d(log t) is sure to be infinite. */
  static boolean diverges(Series g) {
    return g.plus(Series.of(1, Scale.LOG_LOG)).isBoundedBelow();
  }

  String describe(Variables variables) {
    String name = variables.get(variable).name();
    return isInfinite()
        ? name + (side > 0 ? " goes to +infinity" : " goes to -infinity")
        : name + (side > 0 ? " falls to " : " rises to ") + Words.number(at);
  }
}
