package dev.jointly.internal.symbolic.algebra;

import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Indicator;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.internal.symbolic.expression.Rewrite;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.List;

/**
 * A function that the normal form does not take apart. Atoms are the same if {@link #compareTo}
 * says so; two that differ may still be spellings of one function.
 */
public sealed interface Atom extends Comparable<Atom> {
  /** Its variables in ascending order, of which there is at least one. */
  int[] variables();

  /** The function, unexpanded. */
  Expression expression();

  /** What tells it from other atoms with the same first variable. */
  String key();

  /** The first of its variables. */
  default int variable() {
    return variables()[0];
  }

  @Override
  default int compareTo(Atom other) {
    int order = Integer.compare(variable(), other.variable());
    return order != 0 ? order : key().compareTo(other.key());
  }

  /** A variable that ranges over numbers. Its exponent is whole unless it is never negative. */
  record Coordinate(int variable, Range range) implements Atom {
    @Override
    public int[] variables() {
      return new int[] {variable};
    }

    @Override
    public Expression expression() {
      return new Value(variable, range);
    }

    @Override
    public String key() {
      return "";
    }
  }

  /** The exponential of a variable that ranges over numbers, so that its exponent is a rate. */
  record Exponential(int variable, Range range) implements Atom {
    @Override
    public int[] variables() {
      return new int[] {variable};
    }

    @Override
    public Expression expression() {
      return new Call(MathFunction.EXP, new Value(variable, range));
    }

    @Override
    public String key() {
      return "E";
    }
  }

  /**
   * A function of one finite variable, not constant, whose largest finite value in size is 1. A
   * monomial has at most one for each variable, with the exponent 1.
   */
  record Table(int variable, double[] values, String key) implements Atom {
    @Override
    public int[] variables() {
      return new int[] {variable};
    }

    @Override
    public Expression expression() {
      List<Expression> terms = new ArrayList<>();
      for (int level = 0; level < values.length; level++) {
        if (values[level] != 0) {
          terms.add(
              Rewrite.product(
                  List.of(new Constant(values[level]), new Indicator(variable, level))));
        }
      }
      return Rewrite.sum(terms);
    }
  }

  /**
   * A sum under a negative or fractional power, or one that is too long to multiply out. Its first
   * coefficient in the order of monomials is 1 or −1.
   */
  record Base(Polynomial base, Expression expression, int[] variables, String key)
      implements Atom {}

  /**
   * A function of a sum. Under {@code log} and {@code abs} the sum is scaled as a {@link Base} is.
   */
  record Applied(
      MathFunction function,
      Polynomial argument,
      Expression expression,
      int[] variables,
      String key)
      implements Atom {}

  /** Java code, a power with a varying exponent, or a comparison of a number. */
  record Whole(Expression expression, int[] variables, String key) implements Atom {}
}
