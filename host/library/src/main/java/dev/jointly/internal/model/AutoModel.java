package dev.jointly.internal.model;

import dev.jointly.error.BadInputException;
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
import java.util.function.IntFunction;

/**
 * A network's intercepts and slopes in another family: Besag's auto-Poisson model, or a conditional
 * autoregression.
 *
 * @param variances of the normal conditionals; empty for Poisson ones
 */
public record AutoModel(AutoLogistic network, double[] variances) {
  /** The conditionals, with the network's numbers as their coefficients. */
  public ConditionalSet conditionals() {
    ConditionalSet set =
        conditionals(
            List.of(),
            v -> new Constant(network.intercepts()[v]),
            e -> new Constant(network.slopeInFirst()[e]),
            e -> new Constant(network.slopeInSecond()[e]));
    return new ConditionalSet(
        set.variables(), set.conditionals(), set.reference(), Optional.of(this));
  }

  /**
   * The family whose parameters, with these names, are the intercepts and then each edge's slope in
   * the conditional of its first variable. Compatibility fixes the other slope: bⱼᵢ/σⱼ² = bᵢⱼ/σᵢ².
   */
  public ConditionalSet family(List<String> names) {
    int n = network.intercepts().length;
    IntFunction<Expression> slope = e -> new Value(2 * n + e, Range.REAL);
    return conditionals(
        names,
        v -> new Value(n + v, Range.REAL),
        slope,
        e ->
            variances.length == 0
                ? slope.apply(e)
                : StatedFamily.times(
                    new Constant(variances[network.second()[e]] / variances[network.first()[e]]),
                    slope.apply(e)));
  }

  /** Fails if an edge is named from its later end, and that end has another slope. */
  public void requireOneSlope(String written, int[] pair) {
    String name = network.edgeName(pair);
    if (!written.equals(name) && variances.length > 0 && variances[pair[0]] != variances[pair[1]]) {
      throw new BadInputException(
          "the variances differ, so the edge %s has two slopes; set %s, the slope in the conditional of %s"
              .formatted(written, name, network.variables().get(pair[0]).name()));
    }
  }

  /** Both ends of an edge get a slope, even one of 0, so that a conflict is always numerical. */
  private ConditionalSet conditionals(
      List<String> parameters,
      IntFunction<Expression> intercept,
      IntFunction<Expression> inFirst,
      IntFunction<Expression> inSecond) {
    Range range = variances.length == 0 ? Range.COUNT : Range.REAL;
    List<Variable> declared = new ArrayList<>();
    List<List<Expression>> predictors = new ArrayList<>();
    for (int v = 0; v < network.intercepts().length; v++) {
      declared.add(new Variable(network.variables().get(v).name(), range, false));
      predictors.add(new ArrayList<>(List.of(intercept.apply(v))));
    }
    parameters.forEach(
        name -> declared.add(new Variable(name, Range.REAL, Variable.Role.PARAMETER)));
    for (int e = 0; e < network.first().length; e++) {
      int i = network.first()[e];
      int j = network.second()[e];
      predictors.get(i).add(StatedFamily.times(inFirst.apply(e), new Value(j, range)));
      predictors.get(j).add(StatedFamily.times(inSecond.apply(e), new Value(i, range)));
    }
    Variables variables = Variables.of(declared);
    List<Conditional> conditionals = new ArrayList<>();
    for (int v = 0; v < predictors.size(); v++) {
      RangeFamilies families = new RangeFamilies(variables, v);
      Expression predictor = new Sum(predictors.get(v));
      StatedFamily stated =
          variances.length == 0
              ? families.poisson(predictor)
              : families.normal(predictor, "variance", new Constant(variances[v]));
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
