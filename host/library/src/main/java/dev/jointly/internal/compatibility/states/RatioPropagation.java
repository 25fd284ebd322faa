package dev.jointly.internal.compatibility.states;

import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/**
 * Propagates the ratios of the full conditionals over the graph of possible states, breadth first.
 * A class fails if the ratios round a cycle do not multiply to 1 (Kolmogorov's criterion), or if a
 * conditional leads out of it to a state that another rules out. Each condition is read once, so
 * the work is linear in the cells.
 */
final class RatioPropagation {
  private static final int MAX_STEPS_SHOWN = 12;

  /** One conditional's move between two states that meet one condition. */
  private record Step(int from, int to, ConditionalLayout by) {}

  private final StateSpace space;
  private final List<ConditionalLayout> full;
  private final double tolerance;
  private final WorstViolations violations;
  private final CommunicatingClasses classes;
  private final BitSet ruledOut = new BitSet();
  private final BitSet[] visited;
  private final int[] parent;
  private final int[] parentConditional;
  private final int[] queue;
  private int queued;
  private double floatingPointError;

  private RatioPropagation(
      StateSpace space,
      List<ConditionalLayout> full,
      double tolerance,
      WorstViolations violations) {
    this.space = space;
    this.full = full;
    this.tolerance = tolerance;
    this.violations = violations;
    classes = new CommunicatingClasses(space.size());
    visited = full.stream().map(_ -> new BitSet()).toArray(BitSet[]::new);
    parent = new int[space.size()];
    parentConditional = new int[parent.length];
    queue = new int[parent.length];
  }

  static CommunicatingClasses classes(
      StateSpace space,
      List<ConditionalLayout> full,
      double tolerance,
      WorstViolations violations) {
    RatioPropagation propagation = new RatioPropagation(space, full, tolerance, violations);
    for (ConditionalLayout layout : full) {
      int end = layout.conditional().hasZero() ? space.size() : 0;
      for (int state = 0; state < end; state++) {
        if (!layout.allows(state)) {
          propagation.ruledOut.set(state);
        }
      }
    }
    for (int state = 0; state < propagation.parent.length; state++) {
      if (!propagation.ruledOut.get(state)
          && propagation.classes.of[state] == CommunicatingClasses.NONE) {
        propagation.searchFrom(state);
      }
    }
    return propagation.classes;
  }

  private void searchFrom(int root) {
    classes.of[root] = classes.count++;
    parent[root] = root;
    queue[0] = root;
    queued = 1;
    floatingPointError = 0;
    double maxStepError = 0;
    for (int next = 0, layerEnd = 1; next < queued; next++) {
      if (next == layerEnd) {
        layerEnd = queued;
        floatingPointError += 2 * maxStepError;
      }
      int state = queue[next];
      for (int j = 0; j < visited.length; j++) {
        int condition = full.get(j).conditionOf(state);
        if (!visited[j].get(condition)) {
          visited[j].set(condition);
          maxStepError = Math.max(maxStepError, propagateCondition(state, j, condition));
        }
      }
    }
    classes.floatingPointError =
        Math.max(classes.floatingPointError, floatingPointError + 2 * maxStepError);
  }

  /** Reads one condition, and returns the largest floating-point error of a step within it. */
  private double propagateCondition(int from, int j, int condition) {
    ConditionalLayout layout = full.get(j);
    double logFrom = layout.logProbability(from);
    double worst = 0;
    for (int position = 0; position < layout.blockSize(); position++) {
      int to = layout.state(condition, position);
      double logTo = layout.logProbability(to);
      if (to == from || logTo == Double.NEGATIVE_INFINITY) {
        continue;
      }
      double implied = classes.logWeights[from] + (logTo - logFrom);
      double error =
          2 * layout.floatingPointError() + 4 * Math.ulp(1 + Math.abs(implied) - logTo - logFrom);
      worst = Math.max(worst, error);
      if (ruledOut.get(to)) {
        classes.failed.set(classes.of[from]);
        violations.add(
            Double.POSITIVE_INFINITY, () -> supportViolation(new Step(from, to, layout)));
      } else if (classes.of[to] == CommunicatingClasses.NONE) {
        classes.of[to] = classes.of[from];
        classes.logWeights[to] = implied;
        classes.roundingBound[to] =
            (float)
                (classes.roundingBound[from]
                    + layout.roundingBound(from, false)
                    + layout.roundingBound(to, false));
        parent[to] = from;
        parentConditional[to] = j;
        queue[queued++] = to;
      } else {
        double gap = Math.abs(implied - classes.logWeights[to]);
        if (gap > tolerance + floatingPointError + 4 * error) {
          classes.failed.set(classes.of[from]);
          violations.add(gap, () -> cycleViolation(new Step(from, to, layout)));
        }
      }
    }
    return worst;
  }

  /** The steps that a closing step and the tree make into a cycle. */
  private List<Step> cycle(Step closing) {
    List<Step> down = toRoot(closing.from());
    List<Step> up = toRoot(closing.to());
    while (!down.isEmpty() && !up.isEmpty() && down.getLast().equals(up.getLast())) {
      down.removeLast();
      up.removeLast();
    }
    List<Step> steps = new ArrayList<>();
    down.reversed().forEach(step -> append(steps, new Step(step.to(), step.from(), step.by())));
    append(steps, closing);
    up.forEach(step -> append(steps, step));
    if (steps.size() > 2 && steps.getFirst().by().equals(steps.getLast().by())) {
      Step last = steps.removeLast();
      steps.set(0, new Step(last.from(), steps.getFirst().to(), last.by()));
    }
    return steps;
  }

  /** Two moves under one condition are one move, since the entry between them cancels. */
  private static void append(List<Step> steps, Step step) {
    boolean sameLine = !steps.isEmpty() && steps.getLast().by().equals(step.by());
    steps.add(sameLine ? new Step(steps.removeLast().from(), step.to(), step.by()) : step);
  }

  private List<Step> toRoot(int start) {
    List<Step> steps = new ArrayList<>();
    for (int state = start; parent[state] != state; state = parent[state]) {
      steps.add(new Step(state, parent[state], full.get(parentConditional[state])));
    }
    return steps;
  }

  private Violation cycleViolation(Step closing) {
    List<Step> steps = cycle(closing);
    double log =
        steps.stream()
            .mapToDouble(s -> s.by().logProbability(s.to()) - s.by().logProbability(s.from()))
            .sum();
    double roundingBound = 0;
    BitSet moved = new BitSet();
    int[] start = space.locate(steps.getFirst().from());
    StringJoiner path = new StringJoiner(" -> ");
    path.add(space.describe(steps.getFirst().from()));
    for (int i = 0; i < steps.size(); i++) {
      Step step = steps.get(i);
      roundingBound +=
          step.by().roundingBound(step.to(), log < 0)
              + step.by().roundingBound(step.from(), log > 0);
      int[] state = space.locate(step.to());
      IntStream.of(space.scope()).filter(v -> state[v] != start[v]).forEach(moved::set);
      if (i < MAX_STEPS_SHOWN) {
        path.add(space.describe(step.to()));
      } else if (i == MAX_STEPS_SHOWN) {
        path.add("... (" + steps.size() + " steps in all)");
      }
    }
    return new Violation(
        moved.stream().toArray(),
        space.scope(),
        space.locate(closing.to()),
        Math.abs(log),
        roundingBound > 0 && Math.abs(log) <= roundingBound + tolerance,
        "Around the loop %s the conditionals' ratios multiply to %s, not 1: a gap of %s."
            .formatted(path, Words.number(Math.exp(log)), Words.number(Math.abs(log))));
  }

  private Violation supportViolation(Step step) {
    List<ConditionalLayout> forbidding =
        full.stream().filter(layout -> !layout.allows(step.to())).toList();
    ConditionalLayout first = forbidding.getFirst();
    return new Violation(
        space.scope(),
        space.scope(),
        space.locate(step.to()),
        Double.POSITIVE_INFINITY,
        forbidding.stream().allMatch(layout -> couldRoundToZero(layout, step)),
        "From %s, %s moves to %s with probability %s, but %s %s."
            .formatted(
                space.describe(step.from()),
                step.by().name(),
                space.describe(step.to()),
                Words.number(Math.exp(step.by().logProbability(step.to()))),
                first.name(),
                first.occurs(first.conditionOf(step.to()))
                    ? "gives that state probability 0"
                    : "says that its condition never occurs"));
  }

  /** Whether the probability that the other tables imply for a zero is below its half unit. */
  private boolean couldRoundToZero(ConditionalLayout zero, Step step) {
    int condition = zero.conditionOf(step.to());
    double lowerBound = Double.NEGATIVE_INFINITY;
    double weight =
        classes.logWeights[step.from()]
            + step.by().logProbability(step.to())
            - step.by().logProbability(step.from());
    double roundingBound =
        classes.roundingBound[step.from()]
            + step.by().roundingBound(step.from(), true)
            + step.by().roundingBound(step.to(), false);
    for (int position = 0; position < zero.blockSize(); position++) {
      int other = zero.state(condition, position);
      if (classes.of[other] == classes.of[step.from()]) {
        double implied = zero.logProbability(other) + weight - classes.logWeights[other];
        lowerBound =
            Math.max(
                lowerBound,
                implied
                    - roundingBound
                    - classes.roundingBound[other]
                    - zero.roundingBound(other, false));
      }
    }
    return zero.occurs(condition) && Math.log(zero.roundingError(step.to())) > lowerBound;
  }
}
