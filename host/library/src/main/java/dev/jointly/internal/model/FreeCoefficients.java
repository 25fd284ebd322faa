package dev.jointly.internal.model;

import dev.jointly.internal.model.formula.Design;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** States a regression whose coefficients are new parameters. */
public record FreeCoefficients(ConditionalSetBuilder<?> model, int response, Design design) {
  private static final List<String> FAMILIES =
      List.of("normal", "bernoulli", "poisson", "categorical");

  public StatedFamily of(String family) {
    Variables variables = model.variables();
    String name = variables.get(response).name();
    return switch (family) {
      case "normal", "gaussian" ->
          new RangeFamilies(variables, response)
              .normal(predictor(name), "sd", model.parameter("sigma." + name, Range.POSITIVE));
      case "poisson" -> new RangeFamilies(variables, response).poisson(predictor(name));
      case "bernoulli", "binomial" -> new Families(variables, response).logit(predictor(name));
      case "categorical" -> {
        List<String> levels = variables.get(response).levelNames();
        Map<Integer, Expression> logits = new TreeMap<>();
        for (int level = 1; level < levels.size(); level++) {
          logits.put(level, predictor(name + levels.get(level)));
        }
        yield new Families(variables, response).categorical(logits);
      }
      default -> throw Words.unknown("family for a formula", family, FAMILIES);
    };
  }

  private Expression predictor(String owner) {
    List<Expression> terms = new ArrayList<>(design.offsets());
    for (Design.Column column : design.columns()) {
      terms.add(
          StatedFamily.times(
              model.parameter(owner + "~" + column.name(), Range.REAL), column.value()));
    }
    return new Sum(terms);
  }
}
