package dev.jointly.internal.integrability;

import dev.jointly.internal.integrability.AsymptoticSeries.Summand;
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
 * The rate at which a variable's univariate terms make the density decay. At each endpoint their
 * leading order is −H, and other terms are bounded by powers of H.
 *
 * @param leadingTerms H at each endpoint, with the log Jacobian included
 */
record TailDecay(
    int variable, List<Endpoint> endpoints, List<Summand> leadingTerms, ProofScope scope) {
  /**
   * A bound on a function: |g| ≤ bound · H^exponent, far enough out.
   *
   * @param excess −1 if that holds for every bound above 0, and 1 if it needs a slightly larger
   *     exponent
   */
  record GrowthBound(double exponent, int excess, double bound) {
    static final GrowthBound NONE = new GrowthBound(Double.NEGATIVE_INFINITY, 0, 0);
    static final GrowthBound ANY =
        new GrowthBound(Double.POSITIVE_INFINITY, 0, Double.POSITIVE_INFINITY);

    GrowthBound max(GrowthBound other) {
      double gap = exponent == other.exponent ? 0 : AsymptoticSeries.add(exponent, -other.exponent);
      gap = gap != 0 ? gap : excess - other.excess;
      return (gap != 0 ? gap > 0 : bound >= other.bound) ? this : other;
    }
  }

  /** The bounds on a function's positive part and on its negative part. */
  record SignedBounds(GrowthBound positive, GrowthBound negative) {
    GrowthBound either() {
      return positive.max(negative);
    }
  }

  /** Empty unless the sum of these multiples of functions is integrable in the variable. */
  static Optional<TailDecay> of(
      int variable, Map<Monomial, Interval> own, Set<Double> singularPoints, ProofScope scope) {
    List<Endpoint> endpoints = Endpoint.of(variable, scope.range(variable), singularPoints);
    List<Summand> leadingTerms = new ArrayList<>();
    for (Endpoint end : endpoints) {
      Asymptotics path = towards(end, scope);
      AsymptoticSeries sum = AsymptoticSeries.ZERO;
      for (Map.Entry<Monomial, Interval> term : own.entrySet()) {
        sum = sum.plus(path.of(term.getKey()).times(new Summand(term.getValue(), GrowthRate.ONE)));
      }
      sum = end.withJacobian(sum);
      if (!Endpoint.converges(sum)) {
        return Optional.empty();
      }
      Summand lead = sum.plus(AsymptoticSeries.of(1, GrowthRate.LOG_LOG)).upperBound().leading();
      leadingTerms.add(new Summand(Interval.of(-lead.coefficient().high()), lead.rate()));
    }
    return Optional.of(new TailDecay(variable, endpoints, leadingTerms, scope));
  }

  /** The path to an end, on which the other variables may be anywhere. */
  static Asymptotics towards(Endpoint end, ProofScope scope) {
    AsymptoticSeries coordinate = end.coordinate(AsymptoticSeries.of(1, GrowthRate.T));
    return new Asymptotics(v ->
        v == end.variable() ? coordinate : AsymptoticSeries.of(scope.closed(v), GrowthRate.ONE));
  }

  SignedBounds bound(Monomial factor) {
    Interval all = bounds(factor.expression());
    GrowthBound positive = all.high() > 0 ? new GrowthBound(0, 0, all.high()) : GrowthBound.NONE;
    GrowthBound negative = all.low() < 0 ? new GrowthBound(0, 0, -all.low()) : GrowthBound.NONE;
    for (int e = 0; e < endpoints.size(); e++) {
      AsymptoticSeries g = towards(endpoints.get(e), scope).of(factor);
      GrowthBound growth =
          !g.isKnown()
              ? GrowthBound.ANY
              : g.grows() ? growth(g.leading(), leadingTerms.get(e)) : GrowthBound.NONE;
      positive = all.high() > 0 && g.sign() >= 0 ? positive.max(growth) : positive;
      negative = all.low() < 0 && g.sign() <= 0 ? negative.max(growth) : negative;
    }
    return new SignedBounds(positive, negative);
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

  private static GrowthBound growth(Summand g, Summand leading) {
    AsymptoticSeries log = g.rate().log();
    AsymptoticSeries logLeading = leading.rate().log();
    if (!log.isKnown() || !logLeading.isKnown()) {
      return GrowthBound.ANY;
    }
    int order = log.leading().rate().compare(logLeading.leading().rate());
    if (order != 0) {
      return order > 0 ? GrowthBound.ANY : new GrowthBound(0, 1, Double.POSITIVE_INFINITY);
    }
    double exponent =
        log.leading().coefficient().high() / logLeading.leading().coefficient().high();
    double bound =
        MathFunction.ABS.over(g.coefficient()).high()
            / Math.pow(leading.coefficient().high(), exponent);
    return new GrowthBound(exponent, g.rate().compare(leading.rate().pow(exponent)), bound);
  }

  /** The end on whose side of 0 a point lies. */
  Endpoint endAt(double[] point) {
    return endpoints.get(point[variable] < 0 && endpoints.size() > 1 ? 1 : 0);
  }

  /** H at a point, if it is a power of the variable. */
  double valueAt(double[] point) {
    Summand leading = leadingTerms.get(endpoints.indexOf(endAt(point)));
    return leading.coefficient().high()
        * Monomial.power(Math.abs(point[variable]), leading.rate().power());
  }

  /** The distance towards an endpoint at which H is about as large as a given level. */
  AsymptoticSeries distance(Endpoint end, AsymptoticSeries level) {
    int e = endpoints.indexOf(end);
    if (e < 0) {
      return level;
    }
    GrowthRate scale = leadingTerms.get(e).rate();
    AsymptoticSeries leading = level.times(1 / leadingTerms.get(e).coefficient().high());
    if (scale.exponent().isZero()) {
      return scale.power() > 0 ? SeriesFunctions.power(leading, 1 / scale.power()) : level;
    }
    Summand rate = scale.exponent().leading();
    AsymptoticSeries log = SeriesFunctions.log(leading).times(1 / rate.coefficient().high());
    return rate.rate().power() > 0 ? SeriesFunctions.power(log, 1 / rate.rate().power()) : level;
  }
}
