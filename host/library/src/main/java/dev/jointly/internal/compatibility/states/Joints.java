package dev.jointly.internal.compatibility.states;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.model.Conditional;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The joints that some conditionals allow, found by listing every state. */
public sealed interface Joints {
  /** The most states that are listed. */
  long MAX_STATES = 1 << 24;

  /** The limit on states times conditionals. */
  long MAX_VISITS = 1 << 29;

  /**
   * No joint exists.
   *
   * @param worst the largest gaps first; empty if no state is possible at all
   */
  record None(List<Violation> worst, long count) implements Joints {}

  /**
   * Exactly one joint exists.
   *
   * @param kernel its log weights
   * @param excluded a sentence on possible states that it must leave out; empty if there are none
   */
  record One(Factor kernel, String excluded) implements Joints {}

  /**
   * Many joints exist.
   *
   * @param free a phrase that says what the conditionals leave open
   * @param excluded a sentence on possible states that they must leave out; empty if none was found
   */
  record Many(String free, String excluded) implements Joints {}

  /**
   * Decides, or refuses with no answer if the work is past a limit.
   *
   * @param conditionals with their covariates set
   * @param tolerance the gap in a log odds that still counts as agreement
   */
  static Joints of(StateSpace space, List<Conditional> conditionals, double tolerance) {
    space.requireAtMost("the check", conditionals.size(), MAX_STATES, MAX_VISITS);
    List<ConditionalLayout> all = ConditionalLayout.of(conditionals, space);
    List<ConditionalLayout> partial = all.stream().filter(layout -> !layout.isFull()).toList();
    WorstViolations violations = new WorstViolations();
    CommunicatingClasses classes =
        RatioPropagation.classes(
            space, all.stream().filter(ConditionalLayout::isFull).toList(), tolerance, violations);
    // Violations read the weights when they are described, and the next stages change those.
    violations.materialise();
    new MarginalRatios(space, classes, tolerance, violations).propagate(partial);
    Clusters clusters = new Clusters(space, classes, partial);
    List<Integer> feasible = new ArrayList<>();
    for (int first : clusters.firstStates()) {
      if (clusters.solveWeights(first, tolerance, violations)) {
        return new Many(
            "the partial conditionals do not fix how probability is shared among the states",
            excluded(space, classes, violations));
      }
      if (classes.feasibleClass(first) != CommunicatingClasses.NONE) {
        feasible.add(first);
      }
      if (feasible.size() == 2) {
        return new Many(
            "no conditional links the states around %s with those around %s, so their shares are free"
                .formatted(space.describe(feasible.getFirst()), space.describe(first)),
            excluded(space, classes, violations));
      }
    }
    if (feasible.isEmpty()) {
      return new None(violations.worstFirst(), violations.count());
    }
    String excluded = excluded(space, classes, violations);
    double[] logs = classes.logWeights;
    Arrays.setAll(
        logs,
        s ->
            classes.feasibleClass(s) == CommunicatingClasses.NONE
                ? Double.NEGATIVE_INFINITY
                : logs[s]);
    return new One(new Factor(space.scope(), logs), excluded);
  }

  private static String excluded(
      StateSpace space, CommunicatingClasses classes, WorstViolations violations) {
    int count = 0;
    int example = 0;
    for (int state = classes.of.length - 1; state >= 0; state--) {
      if (classes.of[state] != CommunicatingClasses.NONE
          && classes.feasibleClass(state) == CommunicatingClasses.NONE) {
        count++;
        example = state;
      }
    }
    return count == 0
        ? ""
        : "%s excluded, with probability 0, since the conditionals conflict there. %s"
            .formatted(
                count == 1
                    ? "The state " + space.describe(example) + " is"
                    : count + " states, such as " + space.describe(example) + ", are",
                violations.worstFirst().getFirst().description());
  }
}
