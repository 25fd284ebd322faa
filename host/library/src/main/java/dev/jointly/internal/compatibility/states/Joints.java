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
  record None(List<Fault> worst, long count) implements Joints {}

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
    List<Lines> all = Lines.of(conditionals, space);
    List<Lines> partial = all.stream().filter(lines -> !lines.isFull()).toList();
    Faults faults = new Faults();
    CommunicatingClasses groups =
        RatioPropagation.groups(
            space, all.stream().filter(Lines::isFull).toList(), tolerance, faults);
    // A walk's faults read its weights when they are worded, and the next stages change those.
    faults.fix();
    new MarginRatios(space, groups, tolerance, faults).settle(partial);
    Clusters clusters = new Clusters(space, groups, partial);
    List<Integer> working = new ArrayList<>();
    for (int first : clusters.firstStates()) {
      if (clusters.weigh(first, tolerance, faults)) {
        return new Many(
            "the partial conditionals do not fix how probability is shared among the states",
            excluded(space, groups, faults));
      }
      if (groups.live(first) != CommunicatingClasses.NONE) {
        working.add(first);
      }
      if (working.size() == 2) {
        return new Many(
            "no conditional links the states around %s with those around %s, so their shares are free"
                .formatted(space.describe(working.getFirst()), space.describe(first)),
            excluded(space, groups, faults));
      }
    }
    if (working.isEmpty()) {
      return new None(faults.worstFirst(), faults.count());
    }
    String excluded = excluded(space, groups, faults);
    double[] logs = groups.logWeights;
    Arrays.setAll(
        logs,
        s -> groups.live(s) == CommunicatingClasses.NONE ? Double.NEGATIVE_INFINITY : logs[s]);
    return new One(new Factor(space.scope(), logs), excluded);
  }

  private static String excluded(StateSpace space, CommunicatingClasses groups, Faults faults) {
    int count = 0;
    int example = 0;
    for (int state = groups.of.length - 1; state >= 0; state--) {
      if (groups.of[state] != CommunicatingClasses.NONE
          && groups.live(state) == CommunicatingClasses.NONE) {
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
                faults.worstFirst().getFirst().description());
  }
}
