package dev.jointly.internal.integrability;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.ExpressionParser;
import dev.jointly.variable.Domain;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Log densities for tests. A name's first letter gives its type: x, y and z are real, p and q
 * positive, m and n counts, a and b in [0, 1], d and e binary, c a real covariate and k a positive
 * one.
 */
final class Kernels {
  private Kernels() {}

  static Variables variables(String formula) {
    return Variables.of(
        Pattern.compile("\\b[a-z]\\d*\\b")
            .matcher(formula)
            .results()
            .map(MatchResult::group)
            .distinct()
            .map(name ->
                new Variable(name, domain(name.charAt(0)), "ck".indexOf(name.charAt(0)) >= 0))
            .toList());
  }

  private static Domain domain(char letter) {
    return switch (letter) {
      case 'p', 'q', 'k' -> Range.POSITIVE;
      case 'm', 'n' -> Range.COUNT;
      case 'a', 'b' -> Range.interval(0, 1);
      case 'd', 'e' -> Levels.BINARY;
      default -> Range.REAL;
    };
  }

  static Propriety decide(String formula, Factor... tables) {
    Variables variables = variables(formula);
    return decide(ExpressionParser.parse(formula, variables), variables, tables);
  }

  static Propriety decide(Expression formula, Variables variables, Factor... tables) {
    Algebra algebra = new Algebra(variables);
    int[] modelled =
        IntStream.range(0, variables.size()).filter(v -> !variables.get(v).covariate()).toArray();
    return Propriety.of(algebra.expand(formula), List.of(tables), algebra, modelled);
  }
}
