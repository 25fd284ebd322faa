package dev.jointly.internal.integrability;

import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Indicator;
import dev.jointly.internal.symbolic.expression.Expression.Opaque;
import dev.jointly.internal.symbolic.expression.Expression.Power;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Finds where a formula can be infinite or undefined. */
final class Singularities {
  /**
   * A part of a formula whose value matters to the function around it.
   *
   * @param pole whether 0 makes the function infinite
   * @param signed whether a negative value makes it NaN
   */
  record Risk(Expression argument, boolean pole, boolean signed) {}

  private Singularities() {}

  /** The risks in a formula, the innermost first. Java code is one that can never be cleared. */
  static List<Risk> in(Expression formula) {
    List<Risk> risks = new ArrayList<>();
    collect(formula, risks);
    return risks;
  }

  private static void collect(Expression formula, List<Risk> risks) {
    switch (formula) {
      case Constant _, Value _, Indicator _ -> {}
      case Opaque _ -> risks.add(new Risk(formula, true, false));
      case Sum sum -> sum.terms().forEach(term -> collect(term, risks));
      case Product product -> product.factors().forEach(factor -> collect(factor, risks));
      case Call(MathFunction function, Expression argument) -> {
        collect(argument, risks);
        if (function == MathFunction.LOG
            || function == MathFunction.LGAMMA
            || function == MathFunction.SQRT) {
          risks.add(new Risk(argument, function != MathFunction.SQRT, true));
        }
      }
      case Power(Expression base, Expression exponent) -> {
        collect(base, risks);
        collect(exponent, risks);
        double p = exponent.variables().length == 0 ? exponent.at(new double[0]) : -0.5;
        boolean whole = p == Math.rint(p);
        if (!whole || p < 0) {
          risks.add(new Risk(base, p < 0, !whole));
        }
      }
    }
  }

  /**
   * The points inside a variable's range away from which a formula is finite, whatever the other
   * variables are; empty if they cannot be listed.
   */
  static Optional<Set<Double>> breaks(Expression formula, int variable, ProofScope scope) {
    Set<Double> breaks = new TreeSet<>();
    Signs signs = new Signs(scope, v -> v == variable || !scope.isLive(v));
    for (Risk risk : in(formula)) {
      if (risk.pole() && !zeros(risk.argument(), variable, signs, breaks)) {
        return Optional.empty();
      }
    }
    Range range = scope.range(variable);
    if (range.whole()) {
      breaks.removeIf(at -> at < range.low() || Math.abs(at - Math.rint(at)) > 1e-9);
      return breaks.isEmpty() ? Optional.of(breaks) : Optional.empty();
    }
    breaks.removeIf(at ->
        AsymptoticSeries.add(at, -range.start()) <= 0
            || AsymptoticSeries.add(at, -range.high()) >= 0);
    return Optional.of(breaks);
  }

  private static boolean zeros(Expression x, int variable, Signs signs, Set<Double> found) {
    if (signs.isPositive(x)) {
      return true;
    }
    return switch (x) {
      case Product product ->
          product.factors().stream().allMatch(f -> zeros(f, variable, signs, found));
      case Power power -> zeros(power.base(), variable, signs, found);
      case Call(MathFunction function, Expression argument)
          when function == MathFunction.ABS
              || function == MathFunction.SQRT
              || function == MathFunction.TANH ->
          zeros(argument, variable, signs, found);
      case Call(MathFunction function, Expression argument) when function == MathFunction.LOG ->
          zeros(new Sum(List.of(argument, new Constant(-1))), variable, signs, found);
      default -> {
        Optional<List<Double>> roots =
            UnivariatePolynomial.of(signs.scope().algebra().expand(x), variable)
                .flatMap(UnivariatePolynomial::roots);
        roots.ifPresent(list -> list.forEach(root -> found.add(root + 0.0)));
        yield roots.isPresent() || signs.isPositive(x.negated());
      }
    };
  }
}
