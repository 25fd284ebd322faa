package dev.jointly.internal.fit;

import dev.jointly.internal.compiled.family.SmoothFunction;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Rewrite;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleFunction;
import java.util.stream.Collectors;

/**
 * A conditional's log kernel in one variable y of its block, as Σ cⱼ(θ, row)·Tⱼ(y, θ, row). The
 * coefficients are evaluated once for a row, however many values y runs over.
 */
final class ConditionalKernel {
  /** A value, with its derivatives in the arguments of the {@link #function}. */
  record Node(double log, double[] partials) {}

  private final Conditional conditional;
  private final int variable;
  private final int[] levels;
  private final SmoothFunction function;
  private final List<SmoothFunction> coefficients = new ArrayList<>();
  private final List<SmoothFunction> statistics = new ArrayList<>();

  ConditionalKernel(Conditional conditional, int variable, Variables variables) {
    this.conditional = conditional;
    this.variable = variable;
    levels = variables.levels();
    function = new SmoothFunction(new Sum(conditional.pending()), variables);
    for (Expression term : conditional.pending()) {
      Map<Boolean, List<Expression>> factors =
          (term instanceof Product product ? product.factors() : List.of(term))
              .stream()
                  .collect(
                      Collectors.partitioningBy(f -> Tables.indexOf(f.variables(), variable) >= 0));
      coefficients.add(
          new SmoothFunction(Rewrite.product(factors.getOrDefault(false, List.of())), variables));
      statistics.add(
          new SmoothFunction(Rewrite.product(factors.getOrDefault(true, List.of())), variables));
    }
  }

  int variable() {
    return variable;
  }

  /** Its formulas as one function of the parameters. */
  SmoothFunction function() {
    return function;
  }

  /** Those of some columns, other than y, that it may read. */
  int[] neighbours(int[] columns) {
    int[] read =
        conditional.pieces().isEmpty()
            ? Tables.shared(new Sum(conditional.pending()).variables(), columns)
            : columns;
    return Tables.without(read, new int[] {variable});
  }

  /** The kernel as a function of y, for the row and the parameters of a point. */
  DoubleFunction<Node> at(double[] point) {
    List<Node> fixed = coefficients.stream().map(c -> node(c, point)).toList();
    return y -> {
      double own = point[variable];
      point[variable] = y;
      double log = tables(point);
      double[] partials = new double[function.arguments().length];
      for (int j = 0; j < fixed.size(); j++) {
        Node c = fixed.get(j);
        Node t = node(statistics.get(j), point);
        if (t.log != 0) {
          log += c.log * t.log;
          Vectors.add(partials, t.log, c.partials);
        }
        if (statistics.get(j).arguments().length > 0) {
          Vectors.add(partials, c.log, t.partials);
        }
      }
      point[variable] = own;
      return new Node(log, partials);
    };
  }

  private Node node(SmoothFunction factor, double[] point) {
    double value = factor.at(point);
    double[] partials = new double[function.arguments().length];
    double[] own = Double.isFinite(value) ? factor.gradient(point) : new double[0];
    for (int i = 0; i < own.length; i++) {
      partials[Arrays.binarySearch(function.arguments(), factor.arguments()[i])] = own[i];
    }
    return new Node(value, partials);
  }

  private double tables(double[] point) {
    if (conditional.pieces().isEmpty()) {
      return 0;
    }
    int[] state = new int[levels.length];
    Arrays.setAll(state, v -> (int) point[v]);
    return conditional.logKernel(state, levels);
  }
}
