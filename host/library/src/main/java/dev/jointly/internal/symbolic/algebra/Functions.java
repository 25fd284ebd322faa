package dev.jointly.internal.symbolic.algebra;

import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Bounds;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.internal.symbolic.expression.Underflow;
import dev.jointly.variable.Range;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Supplier;

/**
 * Powers and functions of sums, simplified where that is right over the whole domain. Each takes
 * the formula that the sum came from, which an atom keeps for evaluation.
 */
record Functions(Variables variables) {
  /** An exponential with a larger constant stays whole, since its factors could overflow apart. */
  private static final double LARGEST_CONSTANT = 100;

  Polynomial coordinate(int variable) {
    return single(new Atom.Coordinate(variable, (Range) variables.get(variable).domain()), 1);
  }

  Polynomial power(Polynomial base, Supplier<Expression> source, double exponent) {
    if (exponent == 0 || exponent == 1) {
      return exponent == 0 ? Polynomial.of(1) : base;
    }
    Polynomial sum = simplified(base);
    if (sum.terms().size() == 1
        && (exponent == Math.rint(exponent) || isPositive(sum.terms().getFirst()))) {
      Term term = sum.terms().getFirst();
      double rounded = Math.pow(term.coefficient(), exponent);
      double value = term.coefficient() == 0 ? rounded : Underflow.nonZero(rounded);
      double growth = term.coefficient() == 0 ? 1 : term.size() / Math.abs(term.coefficient());
      Term power = new Term(Monomial.ONE, value, Math.abs(value) * growth);
      for (int i = 0; i < term.monomial().size(); i++) {
        Atom atom = term.monomial().atom(i);
        power =
            power.times(
                atom instanceof Atom.Table table
                    ? map(table, x -> Math.pow(x, exponent))
                    : Term.of(Monomial.of(atom, exponent * term.monomial().exponent(i)), 1));
      }
      return Polynomial.of(power);
    }
    return base(Products.open(sum, _ -> true), source, exponent);
  }

  /** A sum to a power, as one term. */
  static Polynomial base(Polynomial opened, Supplier<Expression> source, double exponent) {
    OptionalDouble constant = opened.constant();
    if (constant.isPresent()) {
      return Polynomial.of(Math.pow(constant.getAsDouble(), exponent));
    }
    Polynomial sum = opened.significant();
    double scale = scale(sum);
    Polynomial unit = sum.times(1 / scale);
    Atom atom =
        new Atom.Base(unit, formula(unit, scaled(source, 1 / scale)), unit.variables(), "B" + unit);
    return single(atom, exponent).times(Math.pow(scale, exponent));
  }

  Polynomial apply(MathFunction function, Polynomial argument, Supplier<Expression> source) {
    Polynomial sum = simplified(argument);
    OptionalDouble constant = sum.constant();
    if (constant.isPresent()) {
      return Polynomial.of(function.apply(constant.getAsDouble()));
    }
    boolean positive = sum.terms().size() == 1 && isPositive(sum.terms().getFirst());
    if (function == MathFunction.SQRT) {
      return power(sum, source, 0.5);
    }
    if (function == MathFunction.LOG && positive) {
      return log(sum.terms().getFirst());
    }
    if (function == MathFunction.ABS && positive) {
      return sum;
    }
    sum = Products.open(sum, _ -> true).significant();
    if (sum.constant().isPresent()) {
      return apply(function, sum, source);
    }
    if (function == MathFunction.EXP && sum.terms().stream().allMatch(Functions::isLinear)) {
      return exponential(sum);
    }
    boolean scales = function == MathFunction.LOG || function == MathFunction.ABS;
    double scale = scales ? scale(sum) : 1;
    Polynomial atom = applied(function, sum.times(1 / scale), scaled(source, 1 / scale));
    return function == MathFunction.LOG && scale != 1
        ? atom.plus(Polynomial.of(Math.log(scale)))
        : atom.times(scale);
  }

  private Polynomial log(Term term) {
    Polynomial.Builder sum = new Polynomial.Builder().add(Term.of(Math.log(term.coefficient())));
    for (int i = 0; i < term.monomial().size(); i++) {
      Atom atom = term.monomial().atom(i);
      sum.add(
          switch (atom) {
            case Atom.Table table -> Polynomial.of(map(table, Math::log));
            case Atom.Exponential _ -> coordinate(atom.variable());
            case Atom.Applied inner when inner.function() == MathFunction.EXP -> inner.argument();
            case Atom.Base base -> applied(MathFunction.LOG, base.base(), base.expression());
            default -> applied(MathFunction.LOG, single(atom, 1), atom.expression());
          },
          term.monomial().exponent(i));
    }
    return sum.build();
  }

  private static Polynomial exponential(Polynomial linear) {
    Term product = Term.of(1);
    for (Term term : linear.terms()) {
      product =
          term.monomial().size() > 0
                  && term.monomial().atom(0) instanceof Atom.Coordinate(int v, Range range)
              ? product.times(
                  Term.of(Monomial.of(new Atom.Exponential(v, range), term.coefficient()), 1))
              : product.times(Math.exp(term.coefficient()));
    }
    return Polynomial.of(product);
  }

  private static boolean isLinear(Term term) {
    Monomial monomial = term.monomial();
    return monomial.size() == 0
        ? Math.abs(term.coefficient()) <= LARGEST_CONSTANT
        : monomial.size() == 1
            && monomial.atom(0) instanceof Atom.Coordinate
            && monomial.exponent(0) == 1;
  }

  private boolean isPositive(Term term) {
    boolean positive = term.coefficient() > 0;
    for (int i = 0; positive && i < term.monomial().size(); i++) {
      double exponent = term.monomial().exponent(i);
      positive =
          exponent != Math.rint(exponent)
              || Bounds.of(term.monomial().atom(i).expression(), variables).low() >= 0;
    }
    return positive;
  }

  private static Polynomial simplified(Polynomial sum) {
    return sum.terms().size() == 1 ? sum : sum.significant();
  }

  private static double scale(Polynomial sum) {
    double first = Collections.min(sum.terms(), Comparator.comparing(Term::monomial)).coefficient();
    // Dividing by a number that is further from 1 could overflow.
    return Math.abs(Math.log10(Math.abs(first))) < 100 ? Math.abs(first) : 1;
  }

  private static Expression scaled(Supplier<Expression> source, double factor) {
    return factor == 1 ? source.get() : new Product(List.of(new Constant(factor), source.get()));
  }

  /** An atom is evaluated with only its own variables set, and 0·log(p) is NaN at an unset p. */
  private static Expression formula(Polynomial sum, Expression source) {
    return source.variables().length > sum.variables().length ? sum.expression() : source;
  }

  private static Polynomial applied(MathFunction function, Polynomial argument, Expression source) {
    Expression call = new Call(function, formula(argument, source));
    String key = "F" + function + argument;
    return single(new Atom.Applied(function, argument, call, argument.variables(), key), 1);
  }

  private static Term map(Atom.Table table, DoubleUnaryOperator function) {
    return Term.table(table.variable(), Arrays.stream(table.values()).map(function).toArray());
  }

  private static Polynomial single(Atom atom, double exponent) {
    return Polynomial.of(Term.of(Monomial.of(atom, exponent), 1));
  }
}
