package dev.jointly.internal.model;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.model.State;
import dev.jointly.variable.Variable;

/** A point, of which a lambda may read the variables in its scope. */
final class LambdaArguments extends State {
  private final Variables variables;
  private final int[] scope;
  private final double[] point;

  LambdaArguments(Variables variables, int[] scope, double[] point) {
    this.variables = variables;
    this.scope = scope;
    this.point = point;
  }

  @Override
  public double number(String name) {
    int v = declared(name);
    Variable variable = variables.get(v);
    if (variable.isFinite() && !variable.levels().isNumeric()) {
      throw new BadInputException("the levels of " + name + " are not numbers");
    }
    return new Expression.Value(v, variable.domain()).at(point);
  }

  @Override
  public int index(String name) {
    return (int) point[declared(name)];
  }

  @Override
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
