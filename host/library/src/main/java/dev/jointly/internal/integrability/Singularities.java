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
   * @param branchCut whether a negative value makes it NaN
   */
  record Singularity(Expression argument, boolean pole, boolean branchCut) {}

  private Singularities() {}

  /**
   * The possible singularities of a formula, the innermost first. Java code is one that can never
   * be ruled out.
   */
  static List<Singularity> in(Expression formula) {
    List<Singularity> singularities = new ArrayList<>();
    collect(formula, singularities);
    return singularities;
  }

  private static void collect(Expression formula, List<Singularity> singularities) {
    switch (formula) {
      case Constant _, Value _, Indicator _ -> {}
      case Opaque _ -> singularities.add(new Singularity(formula, true, false));
      case Sum sum -> sum.terms().forEach(term -> collect(term, singularities));
      case Product product -> product.factors().forEach(factor -> collect(factor, singularities));
      case Call(MathFunction function, Expression argument) -> {
        collect(argument, singularities);
        if (function == MathFunction.LOG
            || function == MathFunction.LGAMMA
            || function == MathFunction.SQRT) {
          singularities.add(new Singularity(argument, function != MathFunction.SQRT, true));
        }
      }
      case Power(Expression base, Expression exponent) -> {
        collect(base, singularities);
        collect(exponent, singularities);
        double p = exponent.variables().length == 0 ? exponent.at(new double[0]) : -0.5;
        boolean whole = p == Math.rint(p);
        if (!whole || p < 0) {
          singularities.add(new Singularity(base, p < 0, !whole));
        }
      }
    }
  }

  /**
   * The points inside a variable's range away from which a formula is finite, whatever the other
   * variables are; empty if they cannot be listed.
   */
  static Optional<Set<Double>> singularPoints(Expression formula, int variable, ProofScope scope) {
    Set<Double> singularPoints = new TreeSet<>();
    Signs signs = new Signs(scope, v -> v == variable || !scope.isNumeric(v));
    for (Singularity singularity : in(formula)) {
      if (singularity.pole() && !zeros(singularity.argument(), variable, signs, singularPoints)) {
        return Optional.empty();
      }
    }
    Range range = scope.range(variable);
    if (range.whole()) {
      singularPoints.removeIf(at -> at < range.low() || Math.abs(at - Math.rint(at)) > 1e-9);
      return singularPoints.isEmpty() ? Optional.of(singularPoints) : Optional.empty();
    }
    singularPoints.removeIf(at ->
        AsymptoticSeries.add(at, -range.start()) <= 0
            || AsymptoticSeries.add(at, -range.high()) >= 0);
    return Optional.of(singularPoints);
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
