package dev.jointly.internal.integrability;

import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Bounds;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Interval;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;

/**
 * Bounds a sum more tightly than term by term. Terms over the same few finite variables are added
 * state by state, and terms in one bounded variable are added on subintervals of its range.
 */
final class CoefficientBounds {
  private static final int MAX_STATES = 256;
  private static final int SUBINTERVALS = 64;

  private CoefficientBounds() {}

  static Interval range(Polynomial sum, ProofScope scope) {
    OptionalDouble constant = sum.constant();
    if (constant.isPresent()) {
      return Interval.of(constant.getAsDouble());
    }
    if (sum.terms().size() == 1) {
      return scope.bounds(sum.expression());
    }
    int[] all = sum.variables();
    if (cells(all, scope) <= MAX_STATES) {
      return over(sum.expression(), all, scope);
    }
    Map<List<Integer>, List<Expression>> groups = new LinkedHashMap<>();
    for (Term term : sum.terms()) {
      List<Integer> key = Arrays.stream(term.monomial().variables()).boxed().toList();
      groups.computeIfAbsent(key, _ -> new ArrayList<>()).add(term.expression());
    }
    Interval total = Interval.of(0);
    for (List<Expression> terms : groups.values()) {
      Expression group = new Sum(terms);
      int[] own = group.variables();
      boolean few = terms.size() > 1 && cells(own, scope) <= MAX_STATES;
      total = total.plus(few ? over(group, own, scope) : scope.bounds(group));
    }
    return total;
  }

  private static double cells(int[] variables, ProofScope scope) {
    return Arrays.stream(variables).mapToDouble(v -> cells(v, scope)).reduce(1, (a, b) -> a * b);
  }

  private static int cells(int variable, ProofScope scope) {
    return scope.isFinite(variable)
        ? scope.variables().levels()[variable]
        : scope.range(variable).isBounded() ? SUBINTERVALS : 1;
  }

  private static Interval over(Expression formula, int[] variables, ProofScope scope) {
    Interval[] box = new Interval[variables.length];
    Interval hull = new Interval(Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY);
    for (int cell = (int) cells(variables, scope) - 1; cell >= 0; cell--) {
      for (int i = 0, rest = cell; i < variables.length; i++) {
        int count = cells(variables[i], scope);
        box[i] = subinterval(variables[i], rest % count, count, scope);
        rest /= count;
      }
      hull = hull.hull(Bounds.of(formula, v -> box[Arrays.binarySearch(variables, v)]));
    }
    return hull;
  }

  private static Interval subinterval(int variable, int index, int count, ProofScope scope) {
    if (scope.isFinite(variable)) {
      return Interval.of(index);
    }
    Interval all = scope.closed(variable);
    double step = (all.high() - all.low()) / count;
    return new Interval(
        index == 0 ? all.low() : all.low() + index * step,
        index == count - 1 ? all.high() : all.low() + (index + 1) * step);
  }
}
