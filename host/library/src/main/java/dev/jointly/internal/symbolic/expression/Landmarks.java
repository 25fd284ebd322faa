package dev.jointly.internal.symbolic.expression;

import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Indicator;
import dev.jointly.internal.symbolic.expression.Expression.Power;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.variable.Range;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * The places along one variable that a formula singles out: the values that it compares with, and
 * the roots of its inner arguments, where hinges bend and bumps peak.
 */
public final class Landmarks {
  private static final int MAX_DEGREE = 32;

  /** The most inner arguments that are solved for one variable. */
  private static final int MAX_ARGUMENTS = 256;

  private final int variable;
  private final Range range;
  private final double[] point;
  private final NavigableSet<Double> found = new TreeSet<>();
  private final Set<Expression> solved = new HashSet<>();

  private Landmarks(int variable, Range range, double[] point) {
    this.variable = variable;
    this.range = range;
    this.point = point;
  }

  /** The landmarks inside a variable's range, in ascending order, with the others at a point. */
  public static double[] along(Expression formula, int variable, Range range, double[] point) {
    double start = point[variable];
    Landmarks landmarks = new Landmarks(variable, range, point);
    landmarks.solve(formula);
    landmarks.visit(formula);
    point[variable] = start;
    return landmarks.found.subSet(range.low(), true, range.high(), true).stream()
        .mapToDouble(Double::doubleValue)
        .toArray();
  }

  /**
   * Moves some variables of a point to seeded places at or beside a formula's landmarks. Finite
   * ones, and those that have no landmark, stay.
   */
  public static void approach(
      Expression formula,
      int[] scope,
      Variables variables,
      double[] point,
      SplittableRandom random) {
    int first = scope.length == 0 ? 0 : random.nextInt(scope.length);
    for (int i = 0; i < scope.length; i++) {
      int v = scope[(first + i) % scope.length];
      if (variables.get(v).domain() instanceof Range range && random.nextInt(8) > 0) {
        double[] places = along(formula, v, range, point);
        if (places.length > 0) {
          double near = beside(places, random);
          double y = range.whole() ? Math.rint(near) + 0.0 : near;
          point[v] =
              range.whole() ? Math.clamp(y, range.low(), range.high()) : inside(y, range, point[v]);
        }
      }
    }
  }

  private static double inside(double y, Range range, double otherwise) {
    return y > range.low() && y < range.high() ? y : otherwise;
  }

  private static double beside(double[] places, SplittableRandom random) {
    int index = random.nextInt(places.length);
    double place = places[index];
    double sign = random.nextBoolean() ? 1 : -1;
    return switch (random.nextInt(6)) {
      case 0, 1 -> place;
      case 2 -> place / 2 + places[Math.min(index + 1, places.length - 1)] / 2;
      case 3 -> place + sign * Math.scalb(1.0, random.nextInt(-6, 3));
      case 4 -> place + sign * Math.scalb(1.0, Math.getExponent(place) - random.nextInt(4));
      default -> place + sign * Math.scalb(1.0, Math.getExponent(place) - random.nextInt(30));
    };
  }

  private void visit(Expression formula) {
    switch (formula) {
      case Indicator(int v, double coordinate) when v == variable -> add(coordinate);
      case Sum sum -> sum.terms().forEach(this::visit);
      case Product product -> product.factors().forEach(this::visitInner);
      case Power power -> {
        visitInner(power.base());
        visitInner(power.exponent());
      }
      case Call call -> visitInner(call.argument());
      default -> {}
    }
  }

  private void visitInner(Expression argument) {
    if (!(argument instanceof Constant) && mentions(argument)) {
      // The roots of a product or a power are those of its parts.
      if (!(argument instanceof Product || argument instanceof Power)) {
        solve(argument);
      }
      visit(argument);
    }
  }

  private boolean mentions(Expression formula) {
    return Arrays.binarySearch(formula.variables(), variable) >= 0;
  }

  private void solve(Expression argument) {
    if (solved.size() == MAX_ARGUMENTS || argument.hasCode() || !solved.add(argument)) {
      return;
    }
    double[] coefficients = coefficients(argument);
    int degree = coefficients.length - 1;
    while (degree > 0 && coefficients[degree] == 0) {
      degree--;
    }
    // The mean of the roots is the centre of a power that was multiplied out.
    double mean = degree > 0 ? -coefficients[degree - 1] / (degree * coefficients[degree]) : 0;
    if (degree > 0) {
      add(mean);
    }
    if (degree < 0 || degree > 1) {
      scan(argument, mean);
    }
  }

  /** Bisects each change of sign between the powers of 4, and one more place. */
  private void scan(Expression argument, double extra) {
    double[] grid =
        DoubleStream.concat(
                DoubleStream.of(extra),
                IntStream.rangeClosed(-12, 30)
                    .mapToDouble(k -> Math.scalb(1.0, 2 * k))
                    .flatMap(y -> DoubleStream.of(y, -y)))
            .map(y -> Math.clamp(y, range.low(), range.high()))
            .filter(Double::isFinite)
            .sorted()
            .distinct()
            .toArray();
    double last = Double.NaN;
    double lastSign = 0;
    for (double y : grid) {
      double sign = sign(argument, y);
      if (sign * lastSign < 0) {
        add(bisect(argument, last, y, lastSign));
      }
      if (sign != 0) {
        last = y;
        lastSign = sign;
      }
    }
  }

  private double bisect(Expression argument, double from, double to, double lowSign) {
    double low = from;
    double high = to;
    for (int step = 0; step < 56; step++) {
      double middle = low / 2 + high / 2;
      if (sign(argument, middle) == lowSign) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return high;
  }

  private double sign(Expression argument, double y) {
    point[variable] = range.whole() ? Math.rint(y) : y;
    return Math.signum(argument.at(point));
  }

  private void add(double place) {
    if (Double.isFinite(place)) {
      found.add(place + 0.0);
    }
  }

  /** From the constant up; none unless the formula is a polynomial in the variable. */
  private double[] coefficients(Expression formula) {
    return switch (formula) {
      case Value(int v, Range _) when v == variable -> new double[] {0, 1};
      case Sum(List<Expression> terms) ->
          terms.stream().map(this::coefficients).reduce(new double[1], Landmarks::plus);
      case Product(List<Expression> factors) ->
          factors.stream().map(this::coefficients).reduce(new double[] {1}, Landmarks::times);
      case Power(Expression base, Constant(double k))
          when k >= 0 && k <= MAX_DEGREE && k == Math.rint(k) ->
          Collections.nCopies((int) k, coefficients(base)).stream()
              .reduce(new double[] {1}, Landmarks::times);
      default -> mentions(formula) ? new double[0] : new double[] {formula.at(point)};
    };
  }

  private static double[] plus(double[] a, double[] b) {
    double[] sum = new double[a.length == 0 || b.length == 0 ? 0 : Math.max(a.length, b.length)];
    Arrays.setAll(sum, k -> (k < a.length ? a[k] : 0) + (k < b.length ? b[k] : 0));
    return sum;
  }

  private static double[] times(double[] a, double[] b) {
    if (a.length == 0 || b.length == 0 || a.length + b.length - 2 > MAX_DEGREE) {
      return new double[0];
    }
    double[] product = new double[a.length + b.length - 1];
    for (int i = 0; i < a.length; i++) {
      for (int j = 0; j < b.length; j++) {
        product[i + j] += a[i] * b[j];
      }
    }
    return product;
  }
}
