package dev.jointly.internal.integrability;

import dev.jointly.internal.integrability.AsymptoticSeries.Part;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.expression.Bounds;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Interval;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * How fast a variable's own terms drive the density down. At each end their leading part is −H, and
 * other terms are measured in powers of H.
 *
 * @param depths H at each end, with the volume counted in
 */
record TailDecay(int variable, List<Endpoint> ends, List<Part> depths, ProofScope scope) {
  /**
   * A bound on a function: |g| ≤ bound · H^share, far enough out.
   *
   * @param excess −1 if that holds for every bound above 0, and 1 if it needs a share a little
   *     larger
   */
  record Size(double share, int excess, double bound) {
    static final Size NONE = new Size(Double.NEGATIVE_INFINITY, 0, 0);
    static final Size ANY = new Size(Double.POSITIVE_INFINITY, 0, Double.POSITIVE_INFINITY);

    Size max(Size other) {
      double gap = share == other.share ? 0 : AsymptoticSeries.add(share, -other.share);
      gap = gap != 0 ? gap : excess - other.excess;
      return (gap != 0 ? gap > 0 : bound >= other.bound) ? this : other;
    }
  }

  /** The sizes of a function where it is above 0, and where it is below. */
  record Sizes(Size positive, Size negative) {
    Size either() {
      return positive.max(negative);
    }
  }

  /** Empty unless the sum of these multiples of functions is integrable in the variable. */
  static Optional<TailDecay> of(
      int variable, Map<Monomial, Interval> own, Set<Double> breaks, ProofScope scope) {
    List<Endpoint> ends = Endpoint.of(variable, scope.range(variable), breaks);
    List<Part> depths = new ArrayList<>();
    for (Endpoint end : ends) {
      Asymptotics path = towards(end, scope);
      AsymptoticSeries sum = AsymptoticSeries.ZERO;
      for (Map.Entry<Monomial, Interval> term : own.entrySet()) {
        sum = sum.plus(path.of(term.getKey()).times(new Part(term.getValue(), GrowthRate.ONE)));
      }
      sum = end.withVolume(sum);
      if (!Endpoint.converges(sum)) {
        return Optional.empty();
      }
      Part lead = sum.plus(AsymptoticSeries.of(1, GrowthRate.LOG_LOG)).above().lead();
      depths.add(new Part(Interval.of(-lead.coefficient().high()), lead.scale()));
    }
    return Optional.of(new TailDecay(variable, ends, depths, scope));
  }

  /** The path to an end, on which the other variables may be anywhere. */
  static Asymptotics towards(Endpoint end, ProofScope scope) {
    AsymptoticSeries coordinate = end.coordinate(AsymptoticSeries.of(1, GrowthRate.T));
    return new Asymptotics(v ->
        v == end.variable() ? coordinate : AsymptoticSeries.of(scope.closed(v), GrowthRate.ONE));
  }

  Sizes measure(Monomial factor) {
    Interval all = bounds(factor.expression());
    Size positive = all.high() > 0 ? new Size(0, 0, all.high()) : Size.NONE;
    Size negative = all.low() < 0 ? new Size(0, 0, -all.low()) : Size.NONE;
    for (int e = 0; e < ends.size(); e++) {
      AsymptoticSeries g = towards(ends.get(e), scope).of(factor);
      Size size = !g.isKnown() ? Size.ANY : g.grows() ? size(g.lead(), depths.get(e)) : Size.NONE;
      positive = all.high() > 0 && g.sign() >= 0 ? positive.max(size) : positive;
      negative = all.low() < 0 && g.sign() <= 0 ? negative.max(size) : negative;
    }
    return new Sizes(positive, negative);
  }

  /** A count skips the numbers between 0 and 1, where log n! is negative. */
  private Interval bounds(Expression factor) {
    Function<Interval, Interval> over =
        own -> Bounds.of(factor, v -> v == variable ? own : scope.closed(v));
    Interval all =
        scope.range(variable).equals(Range.COUNT)
            ? over.apply(Interval.of(0)).hull(over.apply(new Interval(1, Double.POSITIVE_INFINITY)))
            : scope.bounds(factor);
    return all.isDefined() ? all : Interval.ALL;
  }

  private static Size size(Part g, Part depth) {
    AsymptoticSeries log = g.scale().log();
    AsymptoticSeries logDepth = depth.scale().log();
    if (!log.isKnown() || !logDepth.isKnown()) {
      return Size.ANY;
    }
    int order = log.lead().scale().versus(logDepth.lead().scale());
    if (order != 0) {
      return order > 0 ? Size.ANY : new Size(0, 1, Double.POSITIVE_INFINITY);
    }
    double share = log.lead().coefficient().high() / logDepth.lead().coefficient().high();
    double bound =
        MathFunction.ABS.over(g.coefficient()).high() / Math.pow(depth.coefficient().high(), share);
    return new Size(share, g.scale().versus(depth.scale().to(share)), bound);
  }

  /** The end on whose side of 0 a point lies. */
  Endpoint endAt(double[] point) {
    return ends.get(point[variable] < 0 && ends.size() > 1 ? 1 : 0);
  }

  /** H at a point, if it is a power of the variable. */
  double depthAt(double[] point) {
    Part depth = depths.get(ends.indexOf(endAt(point)));
    return depth.coefficient().high()
        * Monomial.power(Math.abs(point[variable]), depth.scale().power());
  }

  /** The distance towards an end at which H is about as large as a clock. */
  AsymptoticSeries distance(Endpoint end, AsymptoticSeries clock) {
    int e = ends.indexOf(end);
    if (e < 0) {
      return clock;
    }
    GrowthRate scale = depths.get(e).scale();
    AsymptoticSeries depth = clock.times(1 / depths.get(e).coefficient().high());
    if (scale.exponent().isZero()) {
      return scale.power() > 0 ? SeriesFunctions.power(depth, 1 / scale.power()) : clock;
    }
    Part rate = scale.exponent().lead();
    AsymptoticSeries log = SeriesFunctions.log(depth).times(1 / rate.coefficient().high());
    return rate.scale().power() > 0 ? SeriesFunctions.power(log, 1 / rate.scale().power()) : clock;
  }
}
