package dev.jointly.model;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.variable.Variable;

/** The values that a lambda is evaluated at. It is valid only during that call. */
public final class State {
  private final Variables variables;
  private final int[] scope;
  private final double[] point;

  State(Variables variables, int[] scope, double[] point) {
    this.variables = variables;
    this.scope = scope;
    this.point = point;
  }

  /** The value of a variable with numeric levels, or of a covariate that ranges over numbers. */
  public double number(String name) {
    int v = declared(name);
    Variable variable = variables.get(v);
    if (variable.isFinite() && !variable.levels().isNumeric()) {
      throw new BadInputException("the levels of " + name + " are not numbers");
    }
    return new Expression.Value(v, variable.domain()).at(point);
  }

  /** The index of a finite variable's level, counting from 0. */
  public int index(String name) {
    return (int) point[declared(name)];
  }

  /** Whether a variable has this level. */
  public boolean is(String name, String level) {
    int v = declared(name);
    return point[v] == variables.get(v).coordinate(level);
  }

  private int declared(String name) {
    int v = variables.indexOf(name);
    if (Tables.indexOf(scope, v) < 0) {
      throw new BadInputException("a lambda reads " + name + ", which is not listed as given");
    }
    return v;
  }
}
