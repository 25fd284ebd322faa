package dev.jointly.internal.integrability;

import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.expression.Bounds;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.ExpressionWriter;
import dev.jointly.internal.symbolic.expression.Interval;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntPredicate;

/**
 * What a proof may assume about the variables.
 *
 * @param integrated which are summed or integrated; each of the others has some fixed value
 */
record ProofScope(Algebra algebra, IntPredicate integrated) {
  static ProofScope of(Algebra algebra, int[] integrated) {
    BitSet set = new BitSet();
    Arrays.stream(integrated).forEach(set::set);
    return new ProofScope(algebra, set::get);
  }

  Variables variables() {
    return algebra.variables();
  }

  boolean isFinite(int variable) {
    return variables().get(variable).isFinite();
  }

  /** Whether it is integrated and ranges over numbers. */
  boolean isNumeric(int variable) {
    return integrated.test(variable) && !isFinite(variable);
  }

  /** Whether it is numeric and its range has an infinite end. */
  boolean isUnbounded(int variable) {
    return isNumeric(variable) && !range(variable).isBounded();
  }

  boolean isParameter(int variable) {
    return variables().get(variable).role() == Variable.Role.PARAMETER;
  }

  boolean isContinuous(int variable) {
    return variables().get(variable).domain() instanceof Range range && !range.whole();
  }

  Range range(int variable) {
    return (Range) variables().get(variable).domain();
  }

  /** All of a variable's coordinates, with their limits. */
  Interval closed(int variable) {
    return isFinite(variable)
        ? Interval.of(variables().get(variable).domain())
        : new Interval(range(variable).start(), range(variable).high());
  }

  Interval bounds(Expression expression) {
    return Bounds.of(expression, this::closed);
  }

  int[] numeric(int[] scope) {
    int[] numeric = new int[scope.length];
    int count = 0;
    for (int v : scope) {
      if (isNumeric(v)) {
        numeric[count++] = v;
      }
    }
    return count == scope.length ? scope : Arrays.copyOf(numeric, count);
  }

  String names(int... scope) {
    return Words.list(variables().names(scope));
  }

  /** Some variables' values at a point, to six digits. */
  String describe(int[] scope, double[] point) {
    return Words.list(
        Arrays.stream(scope)
            .mapToObj(v ->
                names(v)
                    + "="
                    + (isFinite(v)
                        ? variables().get(v).domain().text(point[v])
                        : Words.number(point[v])))
            .toList());
  }

  String write(Expression expression) {
    return ExpressionWriter.write(expression, variables());
  }
}
