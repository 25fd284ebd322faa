package dev.jointly.internal.engine.plan;

import dev.jointly.internal.engine.plan.ScaledLayout.Group;
import dev.jointly.plan.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Sorts a graph's factors into the weights and the cross tables of a {@link ScaledLayout}. */
final class ScaledGroups {
  /** An odd number of slow states repeats its middle one, which wastes little from here on. */
  private static final int MIN_ODD_SLOW = 40;

  /** The host holds vectors over a group's states, and its levels. */
  private static final double MAX_HOST_ENTRIES = 1 << 22;

  private final Structure structure;

  /** The variables of A, B and C, and then the sliced ones. */
  private final int[][] members;

  private final int[] groupOf;
  private final List<List<Integer>> links = lists(3);
  private final List<List<Integer>> fixed = lists(3);
  private final List<List<Integer>> varying = lists(3);
  private final List<List<Integer>> single;
  private final List<Node> constants = new ArrayList<>();
  private boolean reversible = true;

  ScaledGroups(Structure structure, int[][] members) {
    this.structure = structure;
    this.members = members;
    groupOf = new int[structure.levels.length];
    single = lists(groupOf.length);
    for (int g = 0; g < members.length; g++) {
      for (int variable : members[g]) {
        groupOf[variable] = g;
      }
    }
  }

  private static List<List<Integer>> lists(int count) {
    List<List<Integer>> lists = new ArrayList<>();
    while (lists.size() < count) {
      lists.add(new ArrayList<>());
    }
    return lists;
  }

  /** The forest, unless a group is empty or a factor between groups is not pairwise. */
  Optional<ContractionForest> forest(Goal goal, PlanLimits limits) {
    for (int f = 0; f < structure.scopes.length; f++) {
      if (!place(f)) {
        return Optional.empty();
      }
    }
    int parities = limits.allowsSplit() && reversible ? 2 : 1;
    int rotations = goal.factors() ? 3 : goal.marginals() ? 2 : 0;
    Group[] groups = new Group[3];
    double levels = 1;
    double states = 1;
    for (int g = 0; g < groups.length; g++) {
      if (members[g].length == 0) {
        return Optional.empty();
      }
      groups[g] = group(g, parities);
      levels = Math.max(levels, rotations == 0 ? 1 : groups[g].levels());
      states = Math.max(states, structure.states(members[g]));
    }
    if (levels * states > MAX_HOST_ENTRIES) {
      return Optional.empty();
    }
    int[][] between = {array(links.get(0)), array(links.get(1)), array(links.get(2))};
    ScaledLayout layout = new ScaledLayout(groups, between, parities, rotations, limits.device());
    List<Node> roots = new ArrayList<>();
    if (!constants.isEmpty()) {
      roots.add(new PairwiseContraction(structure, new int[0]).multiply(constants, new int[0]));
    }
    roots.add(new Node(new Node.ScaledProduct(layout), new int[0], 1));
    Method method = parities == 2 ? Method.EVEN_ODD : Method.THREE_GROUPS;
    return Optional.of(new ContractionForest(method, ThreeGroups.join(members), roots, members[3]));
  }

  private boolean place(int factor) {
    int[] scope = structure.scopes[factor];
    int reached = 0;
    int free = 0;
    int last = 0;
    for (int variable : scope) {
      if (groupOf[variable] < 3) {
        reached |= 1 << groupOf[variable];
        free++;
        last = variable;
      }
    }
    if (free == 0) {
      constants.add(new Node(new Node.Leaf(new int[] {factor}), new int[0], 1));
    } else if (free == 1) {
      single.get(last).add(factor);
    } else if (Integer.bitCount(reached) == 1) {
      (free == scope.length ? fixed : varying).get(groupOf[last]).add(factor);
    } else if (scope.length == 2) {
      links.get(reached == 0b011 ? 0 : reached == 0b110 ? 1 : 2).add(factor);
      reversible &= structure.isReversible(factor);
    } else {
      return false;
    }
    return true;
  }

  private Group group(int g, int parities) {
    int[] variables = members[g];
    int states = (int) structure.states(variables);
    int axes = 0;
    int slow = 1;
    // Some variable stays fast, or the host would have to fill whole tables.
    while (axes == 0
        || (axes + 1 < variables.length
            && ((long) slow * slow < states
                || (parities == 2 && slow % 2 == 1 && slow < MIN_ODD_SLOW)))) {
      slow *= structure.levels[variables[axes++]];
    }
    int levels = 0;
    int[][] own = new int[variables.length][];
    for (int i = 0; i < own.length; i++) {
      own[i] = array(single.get(variables[i]));
      levels += structure.levels[variables[i]];
    }
    return new Group(
        variables,
        axes,
        Math.ceilDiv(slow, parities),
        states / slow,
        levels,
        own,
        array(fixed.get(g)),
        array(varying.get(g)));
  }

  private static int[] array(List<Integer> list) {
    int[] array = new int[list.size()];
    for (int i = 0; i < array.length; i++) {
      array[i] = list.get(i);
    }
    return array;
  }
}
