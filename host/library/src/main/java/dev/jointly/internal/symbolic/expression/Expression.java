package dev.jointly.internal.symbolic.expression;

import dev.jointly.internal.engine.graph.LogSumExp;
import dev.jointly.variable.Domain;
import dev.jointly.variable.Levels;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** A real function of a model's variables, evaluated at a point: one coordinate per variable. */
public sealed interface Expression {
  /** The value at a point. */
  double at(double[] point);

  /** The size of the value before any cancellation, to which its rounding error is proportional. */
  default double magnitude(double[] point) {
    return Math.abs(at(point));
  }

  /** A subnormal number is rounded as coarsely as the least normal one. */
  private static double resolved(double size) {
    return Math.max(size, Double.MIN_NORMAL);
  }

  /** The magnitude of a power of 0. A base that was rounded to that may be one ulp of its terms. */
  private static double powerOfZero(Expression base, double power, double[] point) {
    return Underflow.isRounded(base, point) || Underflow.log(base, point).isPresent()
        ? Math.pow(Math.ulp(base.magnitude(point)), power) / Math.ulp(1.0)
        : 0;
  }

  /** The variables that it mentions, in ascending order. */
  default int[] variables() {
    // A bit for each of the model's variables would make a long model quadratic.
    IntStream.Builder found = IntStream.builder();
    collect(this, found);
    int[] all = found.build().toArray();
    Arrays.sort(all);
    int count = 0;
    for (int variable : all) {
      if (count == 0 || variable != all[count - 1]) {
        all[count++] = variable;
      }
    }
    return Arrays.copyOf(all, count);
  }

  private static void collect(Expression expression, IntStream.Builder found) {
    switch (expression) {
      case Constant _ -> {}
      case Value value -> found.add(value.variable());
      case Indicator indicator -> found.add(indicator.variable());
      case Sum sum -> sum.terms().forEach(term -> collect(term, found));
      case Product product -> product.factors().forEach(factor -> collect(factor, found));
      case Call call -> collect(call.argument(), found);
      case Power power -> {
        collect(power.base(), found);
        collect(power.exponent(), found);
      }
      case Opaque opaque -> Arrays.stream(opaque.variables()).forEach(found);
    }
  }

  /** Whether some part of it is Java code. */
  default boolean hasCode() {
    return hasCode(_ -> true);
  }

  /** Whether it has Java code that passes a test. */
  default boolean hasCode(Predicate<Opaque> test) {
    return switch (this) {
      case Constant _, Value _, Indicator _ -> false;
      case Sum sum -> sum.terms().stream().anyMatch(term -> term.hasCode(test));
      case Product product -> product.factors().stream().anyMatch(factor -> factor.hasCode(test));
      case Power power -> power.base().hasCode(test) || power.exponent().hasCode(test);
      case Call call -> call.argument().hasCode(test);
      case Opaque opaque -> test.test(opaque);
    };
  }

  /** This with its sign changed. */
  default Expression negated() {
    return new Product(List.of(new Constant(-1), this));
  }

  /** A number. */
  record Constant(double value) implements Expression {
    @Override
    public double at(double[] point) {
      return value;
    }
  }

  /** A variable with numeric levels, or a covariate that ranges over numbers. */
  record Value(int variable, Domain domain) implements Expression {
    @Override
    public double at(double[] point) {
      return domain instanceof Levels levels
          ? levels.number((int) point[variable])
          : point[variable];
    }
  }

  /** 1 where a variable has one coordinate, and otherwise 0. */
  record Indicator(int variable, double coordinate) implements Expression {
    @Override
    public double at(double[] point) {
      return point[variable] == coordinate ? 1 : 0;
    }
  }

  /** A sum. */
  record Sum(List<Expression> terms) implements Expression {
    @Override
    public double at(double[] point) {
      double sum = 0;
      for (Expression term : terms) {
        sum += term.at(point);
      }
      return sum;
    }

    @Override
    public double magnitude(double[] point) {
      double sum = 0;
      for (Expression term : terms) {
        sum += term.magnitude(point);
      }
      return sum;
    }
  }

  /** A product. An indicator that is off makes it 0, whatever the other factors are. */
  record Product(List<Expression> factors) implements Expression {
    @Override
    public double at(double[] point) {
      double product = 1;
      for (Expression factor : factors) {
        double value = factor.at(point);
        if (value == 0 && factor instanceof Indicator) {
          return 0;
        }
        product *= value;
      }
      return product;
    }

    @Override
    public double magnitude(double[] point) {
      // To first order, each factor's error is scaled by the values of the others.
      double value = 1;
      double inherited = 0;
      for (Expression factor : factors) {
        double size = factor.magnitude(point);
        if (size == 0) {
          return 0;
        }
        boolean exact =
            factor instanceof Constant || factor instanceof Value || factor instanceof Indicator;
        double own = exact ? size : Math.abs(factor.at(point));
        inherited = inherited * own + value * (size - own);
        value *= own;
      }
      return value + inherited;
    }
  }

  /** A power. Division is multiplication by a power of -1. */
  record Power(Expression base, Expression exponent) implements Expression {
    @Override
    public double at(double[] point) {
      return Math.pow(base.at(point), exponent.at(point));
    }

    @Override
    public double magnitude(double[] point) {
      double x = base.at(point);
      double power = exponent.at(point);
      if (x == 0 && power > 0) {
        return powerOfZero(base, power, point);
      }
      double value = Math.abs(Math.pow(x, power));
      double inherited = value * Math.abs(power) * (base.magnitude(point) / Math.abs(x) - 1);
      return resolved(value) + (Double.isFinite(inherited) ? inherited : 0);
    }
  }

  /** A function of one argument. */
  record Call(MathFunction function, Expression argument) implements Expression {
    @Override
    public double at(double[] point) {
      double x = argument.at(point);
      boolean lost = function == MathFunction.LOG && (Math.abs(x) < 1e-290 || Double.isInfinite(x));
      double log = lost ? logOf(argument, point) : Double.NaN;
      return Double.isNaN(log) ? function.apply(x) : log;
    }

    /** Keeps the log of a mixture of exponentials in range; NaN if some part is negative. */
    private static double logOf(Expression argument, double[] point) {
      return switch (argument) {
        case Call(MathFunction inner, Expression x) when inner == MathFunction.EXP -> x.at(point);
        case Power(Expression base, Expression exponent) -> logOf(base, point) * exponent.at(point);
        case Product(List<Expression> factors) ->
            factors.stream().mapToDouble(factor -> logOf(factor, point)).sum();
        case Sum(List<Expression> terms) -> {
          double log =
              LogSumExp.of(terms.stream().mapToDouble(term -> logOf(term, point)).toArray());
          yield Double.isNaN(log) && argument.at(point) >= Double.MIN_NORMAL
              ? Math.log(argument.at(point))
              : log;
        }
        default -> Math.log(argument.at(point));
      };
    }

    @Override
    public double magnitude(double[] point) {
      double x = argument.at(point);
      double value = at(point);
      if (x == 0 && function == MathFunction.SQRT) {
        return powerOfZero(argument, 0.5, point);
      }
      double size = argument.magnitude(point);
      // A log that was taken of a subnormal number is as coarse, though its slope overflows.
      double inherited =
          function == MathFunction.LOG
                  && x < Double.MIN_NORMAL
                  && Double.isNaN(logOf(argument, point))
              ? size / Math.abs(x)
              : Math.abs(function.slope(x, value)) * size;
      return (function == MathFunction.EXP ? resolved(value) : Math.abs(value))
          + (Double.isFinite(inherited) ? inherited : 0);
    }
  }

  /** Java code that reads only these variables, which are in ascending order. */
  record Opaque(int[] variables, ToDoubleFunction<double[]> code) implements Expression {
    @Override
    public double at(double[] point) {
      return code.applyAsDouble(point);
    }

    /** The code may cancel quantities unseen, so they are taken to be of order 1 at least. */
    @Override
    public double magnitude(double[] point) {
      return 1 + Math.abs(at(point));
    }
  }
}
