package dev.jointly.internal.fit;

import dev.jointly.internal.compiled.family.SmoothFunction;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.Family;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.Map;
import java.util.Optional;

/**
 * A conditional of the normal family.
 *
 * @param power that of the standard deviation which the spread is: 1, or 2 for a variance
 * @param loneSpread the parameter that is the whole spread, or −1
 */
record NormalConditional(
    int response, SmoothFunction mean, SmoothFunction spread, double power, int loneSpread) {
  static Optional<NormalConditional> of(Conditional conditional, Variables variables) {
    Map<String, Expression> keys = conditional.family().map(Family::arguments).orElse(Map.of());
    Expression mean = keys.get("mean");
    Expression spread = keys.getOrDefault("sd", keys.get("variance"));
    if (mean == null || spread == null) {
      return Optional.empty();
    }
    return Optional.of(
        new NormalConditional(
            conditional.block()[0],
            new SmoothFunction(mean, variables),
            new SmoothFunction(spread, variables),
            keys.containsKey("sd") ? 1 : 2,
            spread instanceof Value(int v, Range _)
                    && variables.get(v).role() == Variable.Role.PARAMETER
                ? v
                : -1));
  }
}
