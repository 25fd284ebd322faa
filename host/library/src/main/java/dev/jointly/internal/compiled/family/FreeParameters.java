package dev.jointly.internal.compiled.family;

import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.internal.compatibility.AssemblyConditions;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.constraint.Substitutions;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.ExpressionParser;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The parameters that a family's constraints leave free, and the others as functions of them. */
public final class FreeParameters {
  /** A message gives the values of at most so many parameters. */
  private static final int MAX_NAMED = 12;

  private final Variables variables;
  private final int[] all;
  private final int[] free;
  private final List<ParameterMap.Definition> determined = new ArrayList<>();

  /**
   * Solves the constraints of a family's verdict.
   *
   * @throws NoJointException if no member has a joint
   * @throws NoAnswerException if that is undecided, or a constraint cannot be solved
   */
  public FreeParameters(Variables variables, Compatibility verdict) {
    switch (verdict.verdict()) {
      case INCOMPATIBLE, IMPROPER ->
          throw new NoJointException(verdict.reason() + " Run check for the details.");
      case UNDECIDED ->
          throw new NoAnswerException(AssemblyConditions.withRemedies(verdict.reason()));
      case COMPATIBLE -> {}
    }
    this.variables = variables;
    Algebra algebra = new Algebra(variables);
    List<Polynomial> equations = new ArrayList<>();
    for (String constraint : verdict.constraints()) {
      equations.add(algebra.expand(ExpressionParser.parse(difference(constraint), variables)));
    }
    Map<Integer, Expression> solutions =
        new Substitutions(algebra, equations, List.of(), Compatibility.DEFAULT_TOLERANCE)
            .solutions()
            .orElseThrow(() ->
                new NoAnswerException(
                    "the constraints cannot be solved for single parameters; write the family so"
                        + " that each has a parameter that only one of its terms uses"));
    solutions.forEach((v, formula) -> determined.add(new ParameterMap.Definition(v, formula)));
    all = among(IntStream.range(0, variables.size()).toArray(), variables);
    free = IntStream.of(all).filter(v -> !solutions.containsKey(v)).toArray();
  }

  /** The left side less the right. A name in backquotes may have an equals sign of its own. */
  private static String difference(String equation) {
    int at = 0;
    for (boolean quoted = false; quoted || !equation.startsWith(" = ", at); at++) {
      quoted ^= equation.charAt(at) == '`';
    }
    return "(" + equation.substring(0, at) + ") - (" + equation.substring(at + 3) + ")";
  }

  /** The parameters among some variables. */
  static int[] among(int[] scope, Variables variables) {
    int[] found = new int[scope.length];
    int count = 0;
    for (int v : scope) {
      if (variables.get(v).role() == Variable.Role.PARAMETER) {
        found[count++] = v;
      }
    }
    return Arrays.copyOf(found, count);
  }

  /** Whether a model has any parameter. */
  public static boolean exist(Variables variables) {
    return variables.list().stream().anyMatch(v -> v.role() == Variable.Role.PARAMETER);
  }

  /** Every parameter's index among the variables, ascending. */
  public int[] all() {
    return all;
  }

  /** Those of the free ones. */
  public int[] free() {
    return free;
  }

  /** The others, in the order of evaluation. */
  public List<ParameterMap.Definition> determined() {
    return determined;
  }

  /** The free parameters on which some variables depend. */
  int[] sources(int... scope) {
    BitSet reached = new BitSet();
    IntStream.of(scope).forEach(reached::set);
    for (ParameterMap.Definition definition : determined.reversed()) {
      if (reached.get(definition.slot())) {
        IntStream.of(definition.function().arguments()).forEach(reached::set);
      }
    }
    return IntStream.of(free).filter(reached::get).toArray();
  }

  /** The values of the {@link #sources}, as " at a=1, b=2", or nothing if there are none. */
  String at(double[] point, int... scope) {
    int[] sources = sources(scope);
    int named = Math.min(sources.length, MAX_NAMED);
    return sources.length == 0
        ? ""
        : " at "
            + variables.describe(Arrays.copyOf(sources, named), point)
            + (named < sources.length ? " and %s more".formatted(sources.length - named) : "");
  }
}
