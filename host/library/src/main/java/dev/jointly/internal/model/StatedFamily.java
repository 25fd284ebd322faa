package dev.jointly.internal.model;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.MathFunction;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A family with its log kernel, which is the sum of these formulas and is not multiplied out. */
public record StatedFamily(Family family, List<Expression> kernel) {
  public static final String NO_PREDICTOR =
      "standard errors belong to a normal's mean, a logit or a log_rate";

  /** A family whose arguments, given as key, formula and limit, are all that its rules concern. */
  static StatedFamily of(String name, List<Family.Rule> arguments, Expression... kernel) {
    Map<String, Expression> byKey = new LinkedHashMap<>();
    arguments.forEach(argument -> byKey.put(argument.subject(), argument.value()));
    return new StatedFamily(new Family(name, byKey, arguments), List.of(kernel));
  }

  /** What a change in the mean, the logit or the log rate adds to the kernel. */
  public Expression effectOf(Expression change) {
    if (Set.of("normal", "bernoulli", "binomial", "poisson").contains(family.name())
        && kernel.getFirst() instanceof Product(List<Expression> factors)
        && family.arguments().containsValue(factors.getLast())) {
      List<Expression> changed = new ArrayList<>(factors);
      changed.set(factors.size() - 1, change);
      return new Product(changed);
    }
    throw new BadInputException(NO_PREDICTOR);
  }

  static Family.Rule number(String key, Expression value) {
    return new Family.Rule(key, value, Family.Limit.NUMBER);
  }

  static Family.Rule positive(String key, Expression value) {
    return new Family.Rule(key, value, Family.Limit.POSITIVE);
  }

  public static Expression times(Expression... factors) {
    return new Product(List.of(factors));
  }

  static Expression plus(Expression... terms) {
    return new Sum(List.of(terms));
  }

  static Expression log(Expression argument) {
    return new Call(MathFunction.LOG, argument);
  }
}
