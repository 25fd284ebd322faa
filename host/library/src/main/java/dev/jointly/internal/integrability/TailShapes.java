package dev.jointly.internal.integrability;

import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.internal.symbolic.expression.Rewrite;
import dev.jointly.variable.Range;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * The shapes that a variable's tail penalty may have, in increasing order of growth. They are
 * located and scaled by its conditional density at the reference point.
 */
record TailShapes(int variable, Range range, double centre, double width) {
  static final int COUNT = 15;

  private static final int[] POWERS = {2, 2, 2, 2, 4, 6, 8};

  /**
   * One shape.
   *
   * @param unit the coefficient that makes it of order 1 at one width from the centre
   */
  record Penalty(Expression shape, double unit) {
    Expression log(double strength) {
      return new Product(List.of(new Constant(-strength * unit), shape));
    }
  }

  /** From the terms that involve the variable, and a point with a coordinate for each of theirs. */
  static TailShapes of(int variable, Polynomial terms, double[] point, ProofScope scope) {
    Polynomial own =
        scope
            .algebra()
            .fix(terms, v -> v == variable ? Double.NaN : point[v])
            .only(term -> term.monomial().size() > 0);
    Range range = scope.range(variable);
    double[] c =
        UnivariatePolynomial.of(own, variable)
            .map(UnivariatePolynomial::coefficients)
            .orElse(new double[0]);
    double mode;
    double width;
    if (c.length == 3 && c[2] < 0) {
      mode = Math.clamp(-c[1] / (2 * c[2]), range.start(), range.high());
      width = Math.sqrt(-0.5 / c[2]);
    } else {
      double[] at = Arrays.copyOf(point, variable + 1);
      // The Jacobian of the log keeps the mode of a positive variable away from 0.
      ToDoubleFunction<double[]> energy =
          y -> -own.at(y) - (range.equals(Range.POSITIVE) ? Math.log(y[variable]) : 0);
      new WitnessMinimiser(scope)
          .coordinateDescent(energy, new int[] {variable}, at, 3, Double.NEGATIVE_INFINITY);
      mode = at[variable];
      width = width(energy, at, variable, range);
    }
    double step = Math.pow(10, Math.floor(Math.log10(width) + 1e-9));
    double rounded = rounded(Math.rint(mode / step) * step, 12, RoundingMode.HALF_UP);
    width = rounded(width, 1, RoundingMode.HALF_UP);
    return new TailShapes(
        variable, range, range.equals(Range.POSITIVE) && rounded <= 0 ? width : rounded, width);
  }

  /** About how far above its mode the log density has fallen by ½. */
  private static double width(
      ToDoubleFunction<double[]> energy, double[] mode, int variable, Range range) {
    double[] at = mode.clone();
    double least = energy.applyAsDouble(mode);
    for (double width = range.whole() ? 1 : 1e-9;
        width < 1e12 && !range.isBounded();
        width *= 1.25) {
      at[variable] = mode[variable] + width;
      if (energy.applyAsDouble(at) > least + 0.5) {
        return width;
      }
    }
    return range.isBounded() ? (range.high() - range.low()) / 4 : 1;
  }

  static double rounded(double value, int digits, RoundingMode mode) {
    return BigDecimal.valueOf(value).round(new MathContext(digits, mode)).doubleValue();
  }

  Penalty penalty(int index) {
    Expression y = new Value(variable, range);
    Expression offset = sum(y, new Constant(-centre));
    if (range.isBounded()) {
      double length = range.high() - range.low();
      Expression parabola =
          times(
              4 / (length * length),
              sum(y, new Constant(-range.low())),
              sum(new Constant(range.high()), y.negated()));
      Expression log = new Call(MathFunction.LOG, parabola);
      return new Penalty(
          index == 0
              ? log.negated()
              : index < 4 ? Rewrite.power(log, 2) : Rewrite.power(parabola, 3 - index),
          1);
    }
    boolean positive = range.equals(Range.POSITIVE);
    // Both ends of a positive variable can diverge, and y/a + a/y grows towards both.
    Expression spread =
        sum(times(1 / centre, y), times(centre, Rewrite.power(y, -1)), new Constant(-2));
    double relative = Math.min(1, width / centre);
    if (positive && index < POWERS.length) {
      return switch (index) {
        case 0 -> new Penalty(y, 1 / Math.max(width, centre));
        case 1 ->
            new Penalty(
                Rewrite.power(new Call(MathFunction.LOG, times(1 / centre, y)), 2),
                Math.pow(relative, -2));
        case 2 -> new Penalty(Rewrite.power(offset, 2), Math.pow(width, -2));
        default ->
            new Penalty(
                Rewrite.power(spread, POWERS[index] / 2.0), Math.pow(relative, -POWERS[index]));
      };
    }
    if (index < POWERS.length) {
      return new Penalty(Rewrite.power(offset, POWERS[index]), Math.pow(width, -POWERS[index]));
    }
    if (index == COUNT - 1) {
      return new Penalty(
          exp(
              times(
                  1 / (width * width),
                  positive ? times(centre * centre, spread, spread) : Rewrite.power(offset, 2))),
          1);
    }
    double rate = rounded(Math.pow(2, index - POWERS.length - 2) / width, 2, RoundingMode.HALF_UP);
    Expression rising = exp(times(rate, offset));
    Expression falling =
        positive
            ? exp(
                times(rate * centre * centre, sum(Rewrite.power(y, -1), new Constant(-1 / centre))))
            : exp(times(-rate, offset));
    return new Penalty(range.whole() ? rising : sum(rising, falling), 1);
  }

  /** The coordinate that many widths from the centre, or NaN if that is out of range. */
  double at(double widths) {
    double y =
        range.equals(Range.POSITIVE) && widths < 0
            ? centre / (1 - widths * width / centre)
            : centre + widths * width;
    boolean outside = widths != 0 && (y <= range.start() || y >= range.high());
    return outside ? Double.NaN : range.whole() ? Math.rint(y) : y;
  }

  private static Expression sum(Expression... terms) {
    List<Expression> kept =
        Arrays.stream(terms)
            .filter(term -> !(term instanceof Constant(double value) && value == 0))
            .toList();
    return kept.size() == 1 ? kept.getFirst() : new Sum(kept);
  }

  private static Expression times(double factor, Expression... factors) {
    List<Expression> all = new ArrayList<>(List.of(factors));
    if (factor != 1) {
      all.addFirst(new Constant(factor));
    }
    return all.size() == 1 ? all.getFirst() : new Product(all);
  }

  private static Expression exp(Expression x) {
    return new Call(MathFunction.EXP, x);
  }
}
