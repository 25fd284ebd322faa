package dev.jointly.internal.model;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.text.Words;
import dev.jointly.model.NetworkBuilder;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Builds Besag's auto-logistic, auto-Poisson or auto-normal model from sparse slopes. */
public final class AutoModelBuilder<M> extends NetworkBuilder<M> {
  private final Function<Specification, M> finish;
  private final double[] intercepts;
  private final Slopes slopes = new Slopes();
  private Variables variables;
  private Function<AutoLogistic, Specification> family = network -> network;

  /** Starts a network with one variable for each intercept. */
  public AutoModelBuilder(double[] intercepts, Function<Specification, M> finish) {
    if (intercepts.length == 0) {
      throw new BadInputException("a network needs at least one variable");
    }
    this.finish = finish;
    this.intercepts = intercepts.clone();
    this.variables = Variables.binary(intercepts.length, v -> "x" + (v + 1));
    for (int v = 0; v < intercepts.length; v++) {
      if (!Slopes.isUsable(intercepts[v])) {
        throw Slopes.unusable("intercept " + (v + 1), intercepts[v]);
      }
    }
  }

  @Override
  public AutoModelBuilder<M> poisson() {
    family = network -> new AutoModel(network, new double[0]).conditionals();
    return this;
  }

  @Override
  public AutoModelBuilder<M> normal(double... variances) {
    if (variances.length != 1) {
      requireOnePerVariable(variances.length, "variance");
    }
    double[] each = new double[intercepts.length];
    for (int v = 0; v < each.length; v++) {
      each[v] = variances[variances.length == 1 ? 0 : v];
      if (each[v] <= 0 || !Slopes.isUsable(each[v])) {
        throw new BadInputException(
            "the variance of %s is %s, but must be above 0"
                .formatted(variables.get(v).name(), Words.number(each[v])));
      }
    }
    family = network -> new AutoModel(network, each).conditionals();
    return this;
  }

  @Override
  public AutoModelBuilder<M> names(List<String> names) {
    requireOnePerVariable(names.size(), "name");
    List<Variable> named = new ArrayList<>();
    for (String name : names) {
      named.add(new Variable(name, Levels.BINARY, false));
    }
    variables = Variables.of(named);
    return this;
  }

  @Override
  public AutoModelBuilder<M> coefficients(List<double[]> rows) {
    requireOnePerVariable(rows.size(), "row");
    for (int j = 0; j < rows.size(); j++) {
      double[] row = rows.get(j);
      requireOnePerVariable(row.length, "column");
      for (int k = 0; k < row.length; k++) {
        if (row[k] != 0) {
          slope(j, k, row[k]);
        }
      }
    }
    return this;
  }

  @Override
  public AutoModelBuilder<M> slope(int response, int predictor, double value) {
    if (Math.min(response, predictor) < 0 || Math.max(response, predictor) >= intercepts.length) {
      throw new BadInputException(
          "a slope links %s and %s, but the variables are 0 to %s"
              .formatted(response, predictor, intercepts.length - 1));
    }
    if (!Slopes.isUsable(value)) {
      throw Slopes.unusable(describe(response, predictor), value);
    }
    if (response == predictor && value != 0) {
      throw new BadInputException(
          "%s is %s, but the diagonal must be 0: a variable is not its own predictor"
              .formatted(describe(response, predictor), Words.number(value)));
    }
    if (response != predictor) {
      slopes.add(response, predictor, value);
    }
    return this;
  }

  @Override
  public M build() {
    return finish.apply(family.apply(slopes.toModel(variables, intercepts, Optional.empty())));
  }

  private String describe(int response, int predictor) {
    return "the slope of %s on %s"
        .formatted(variables.get(response).name(), variables.get(predictor).name());
  }

  private void requireOnePerVariable(int count, String noun) {
    if (count != intercepts.length) {
      throw new BadInputException(
          "found %s for %s"
              .formatted(Words.count(count, noun), Words.count(intercepts.length, "variable")));
    }
  }
}
