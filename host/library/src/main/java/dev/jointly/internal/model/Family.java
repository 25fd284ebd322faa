package dev.jointly.internal.model;

import dev.jointly.internal.symbolic.expression.Expression;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * The named distribution that a conditional was stated as.
 *
 * @param name as in a model file
 * @param arguments the formulas by their keys in a model file, with an index for a list's entries
 *     as in {@code covariance[1,2]}, and for a level as in {@code logits[high]}
 * @param rules what must hold everywhere for this to be a distribution
 */
public record Family(String name, Map<String, Expression> arguments, List<Rule> rules) {
  /** What a value may be. */
  public enum Limit {
    /** Above 0. */
    POSITIVE,
    /** From 0 to 1. */
    PROBABILITY,
    /** Any number. */
    NUMBER
  }

  /** A limit on a value, which a message calls {@code subject}. */
  public record Rule(String subject, Expression value, Limit limit) {}

  /** The same family with each formula rewritten. */
  public Family map(UnaryOperator<Expression> rewrite) {
    Map<String, Expression> rewritten = new LinkedHashMap<>();
    arguments.forEach((key, value) -> rewritten.put(key, rewrite.apply(value)));
    return new Family(
        name,
        rewritten,
        rules.stream().map(r -> new Rule(r.subject, rewrite.apply(r.value), r.limit)).toList());
  }
}
