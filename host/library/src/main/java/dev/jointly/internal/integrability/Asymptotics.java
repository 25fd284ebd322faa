package dev.jointly.internal.integrability;

import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Bounds;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Indicator;
import dev.jointly.internal.symbolic.expression.Expression.Opaque;
import dev.jointly.internal.symbolic.expression.Expression.Power;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.internal.symbolic.expression.Interval;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.variable.Range;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Expands formulas asymptotically along a path, on which each variable's coordinate is an {@link
 * AsymptoticSeries}. For a variable that is held fixed, that is one interval.
 */
record Asymptotics(IntFunction<AsymptoticSeries> path) {
  /**
   * Positive and negative summands are added separately, and then to each other. A partial sum that
   * cancelled to 0 would lose its small terms, and leave the sign to those that come later.
   */
  AsymptoticSeries of(Polynomial sum) {
    AsymptoticSeries positive = AsymptoticSeries.ZERO;
    AsymptoticSeries negative = AsymptoticSeries.ZERO;
    for (Term term : sum.terms()) {
      for (AsymptoticSeries.Summand part :
          of(term.monomial()).times(term.coefficient()).summands()) {
        if (part.coefficient().high() <= 0) {
          negative = negative.plus(AsymptoticSeries.of(part));
        } else {
          positive = positive.plus(AsymptoticSeries.of(part));
        }
      }
    }
    return positive.plus(negative);
  }

  AsymptoticSeries of(Monomial monomial) {
    AsymptoticSeries product = AsymptoticSeries.of(1);
    for (int i = 0; i < monomial.size(); i++) {
      Atom atom = monomial.atom(i);
      double exponent = monomial.exponent(i);
      AsymptoticSeries factor =
          switch (atom) {
            case Atom.Coordinate _ -> SeriesFunctions.power(path.apply(atom.variable()), exponent);
            case Atom.Exponential _ ->
                SeriesFunctions.exp(path.apply(atom.variable()).times(exponent));
            default -> SeriesFunctions.power(of(atom.expression()), exponent);
          };
      product = i == 0 ? factor : product.times(factor);
    }
    return product;
  }

  AsymptoticSeries of(Expression expression) {
    return switch (expression) {
      case Constant(double value) -> AsymptoticSeries.of(value);
      case Value(int v, Range _) -> path.apply(v);
      case Indicator(int v, double at) when varies(v) ->
          path.apply(v).plus(AsymptoticSeries.of(-at)).sign() == 0
              ? AsymptoticSeries.of(new Interval(0, 1), GrowthRate.ONE)
              : AsymptoticSeries.ZERO;
      case Value _, Indicator _ ->
          AsymptoticSeries.of(Bounds.of(expression, this::limit), GrowthRate.ONE);
      case Sum(List<Expression> terms) ->
          terms.stream().map(this::of).reduce(AsymptoticSeries.ZERO, AsymptoticSeries::plus);
      case Product(List<Expression> factors) ->
          factors.stream().map(this::of).reduce(AsymptoticSeries.of(1), AsymptoticSeries::times);
      case Power(Expression base, Constant(double p)) -> SeriesFunctions.power(of(base), p);
      case Power(Expression base, Expression exponent) ->
          exponent.variables().length == 0
              ? SeriesFunctions.power(of(base), exponent.at(new double[0]))
              : SeriesFunctions.exp(SeriesFunctions.log(of(base)).times(of(exponent)));
      case Call(MathFunction function, Expression x) -> SeriesFunctions.apply(function, of(x));
      case Opaque opaque -> code(opaque);
    };
  }

  /** Java code is taken to be bounded close to a point where it is finite. */
  private AsymptoticSeries code(Opaque opaque) {
    double[] point = new double[Arrays.stream(opaque.variables()).max().orElse(0) + 1];
    for (int v : opaque.variables()) {
      Interval limit = limit(v);
      if (varies(v)
          || limit.high() - limit.low()
              > 2 * WitnessMinimiser.NEAR * Math.max(1, Math.abs(limit.low()))) {
        return AsymptoticSeries.unknown();
      }
      point[v] = limit.low();
    }
    return Double.isFinite(opaque.at(point))
        ? AsymptoticSeries.of(Interval.ALL, GrowthRate.ONE)
        : AsymptoticSeries.unknown();
  }

  private boolean varies(int variable) {
    return path.apply(variable).summands().stream()
        .anyMatch(part -> part.rate().compare(GrowthRate.ONE) != 0);
  }

  private Interval limit(int variable) {
    AsymptoticSeries series = path.apply(variable);
    return series.isZero() ? Interval.of(0) : series.leading().coefficient();
  }
}
