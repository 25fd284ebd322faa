package dev.jointly.internal.model;

import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * Gives a network's intercepts and slopes to another family: auto-Poisson, or conditional
 * autoregression.
 */
public final class AutoModels {
  private AutoModels() {}

  public static ConditionalSet poisson(AutoLogistic network) {
    return of(network, Range.COUNT, RangeFamilies::poisson);
  }

  public static ConditionalSet normal(AutoLogistic network, double[] variances) {
    return of(
        network,
        Range.REAL,
        (family, mean) ->
            family.normal(mean, "variance", new Constant(variances[family.response()])));
  }

  /** Both ends of an edge get a slope, even one of 0, so that a conflict is always numerical. */
  private static ConditionalSet of(
      AutoLogistic network,
      Range range,
      BiFunction<RangeFamilies, Expression, StatedFamily> family) {
    List<Variable> declared = new ArrayList<>();
    List<List<Expression>> predictors = new ArrayList<>();
    for (int v = 0; v < network.intercepts().length; v++) {
      declared.add(new Variable(network.variables().get(v).name(), range, false));
      predictors.add(new ArrayList<>(List.of(new Constant(network.intercepts()[v]))));
    }
    for (int e = 0; e < network.first().length; e++) {
      int i = network.first()[e];
      int j = network.second()[e];
      predictors
          .get(i)
          .add(StatedFamily.times(new Constant(network.slopeInFirst()[e]), new Value(j, range)));
      predictors
          .get(j)
          .add(StatedFamily.times(new Constant(network.slopeInSecond()[e]), new Value(i, range)));
    }
    Variables variables = Variables.of(declared);
    List<Conditional> conditionals = new ArrayList<>();
    for (int v = 0; v < declared.size(); v++) {
      StatedFamily stated =
          family.apply(new RangeFamilies(variables, v), new Sum(predictors.get(v)));
      conditionals.add(
          new Conditional(
              new int[] {v},
              new int[0],
              Conditional.Form.FORMULA,
              List.of(),
              stated.kernel(),
              Optional.of(stated.family()),
              "the conditional of " + declared.get(v).name()));
    }
    return new ConditionalSet(variables, conditionals, Given.none(variables));
  }
}
