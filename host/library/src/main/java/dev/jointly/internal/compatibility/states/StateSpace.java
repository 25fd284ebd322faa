package dev.jointly.internal.compatibility.states;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.text.Words;
import java.util.Arrays;
import java.util.List;

/** The states of some variables, numbered in lexicographic order. */
public record StateSpace(Variables variables, int[] scope) {
  /** The states of the variables that can vary and that some conditional is of or depends on. */
  public static StateSpace of(Variables variables, List<Conditional> conditionals) {
    return new StateSpace(
        variables,
        conditionals.stream()
            .flatMapToInt(c -> Arrays.stream(NormalisedTable.scope(c, variables.levels())))
            .distinct()
            .sorted()
            .toArray());
  }

  /**
   * Refuses work that lists too many states.
   *
   * @param work what needs the list, for the message
   * @param mostVisits the limit on states times conditionals
   */
  public void requireAtMost(String work, int conditionals, long mostStates, long mostVisits) {
    double states = Tables.cells(scope, levels());
    if (states > mostStates || states * conditionals > mostVisits) {
      throw new NoAnswerException(
          "%s lists every state, and there are %s%s; the limits are %s states, and %s for all conditionals together"
              .formatted(
                  work,
                  Double.isFinite(states) ? Words.number(states) : "over 1e308",
                  states > mostStates
                      ? ""
                      : " for each of " + Words.count(conditionals, "conditional"),
                  mostStates,
                  mostVisits));
    }
  }

  /** How many states there are. */
  public int size() {
    return (int) Tables.cells(scope, levels());
  }

  /** The count of levels of each of the model's variables. */
  public int[] levels() {
    return variables.levels();
  }

  /** From a state to its cell in a table over other variables. */
  public IndexProjection onto(int[] other) {
    return new IndexProjection(scope, other, levels());
  }

  /** A state as a level for each of the model's variables. */
  public int[] locate(int state) {
    int[] located = new int[variables.size()];
    Tables.locate(state, scope, levels(), located);
    return located;
  }

  /** A state, as "(a=1, b=low)". */
  public String describe(int state) {
    return describe(state, scope);
  }

  /** Some variables' values in a state. */
  public String describe(int state, int[] some) {
    return "(" + variables.describe(some, Variables.point(locate(state))) + ")";
  }
}
