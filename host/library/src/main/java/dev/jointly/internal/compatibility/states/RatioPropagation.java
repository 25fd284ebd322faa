package dev.jointly.internal.compatibility.states;

import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/**
 * Carries the ratios of the full conditionals over the graph of possible states, breadth first. A
 * connected group fails if a loop does not close, or if a conditional leads out of it to a state
 * that another rules out. Each line is read once, so the work is linear in the cells.
 */
final class RatioPropagation {
  private static final int MAX_STEPS_SHOWN = 12;

  /** One conditional's move between two states on a line. */
  private record Step(int from, int to, Lines by) {}

  private final StateSpace space;
  private final List<Lines> full;
  private final double tolerance;
  private final Faults faults;
  private final CommunicatingClasses groups;
  private final BitSet ruledOut = new BitSet();
  private final BitSet[] read;
  private final int[] parent;
  private final int[] via;
  private final int[] queue;
  private int queued;
  private double noise;

  private RatioPropagation(StateSpace space, List<Lines> full, double tolerance, Faults faults) {
    this.space = space;
    this.full = full;
    this.tolerance = tolerance;
    this.faults = faults;
    groups = new CommunicatingClasses(space.size());
    read = full.stream().map(_ -> new BitSet()).toArray(BitSet[]::new);
    parent = new int[space.size()];
    via = new int[parent.length];
    queue = new int[parent.length];
  }

  static CommunicatingClasses groups(
      StateSpace space, List<Lines> full, double tolerance, Faults faults) {
    RatioPropagation walk = new RatioPropagation(space, full, tolerance, faults);
    for (Lines lines : full) {
      int end = lines.conditional().hasZero() ? space.size() : 0;
      for (int state = 0; state < end; state++) {
        if (!lines.allows(state)) {
          walk.ruledOut.set(state);
        }
      }
    }
    for (int state = 0; state < walk.parent.length; state++) {
      if (!walk.ruledOut.get(state) && walk.groups.of[state] == CommunicatingClasses.NONE) {
        walk.spread(state);
      }
    }
    return walk.groups;
  }

  private void spread(int root) {
    groups.of[root] = groups.count++;
    parent[root] = root;
    queue[0] = root;
    queued = 1;
    noise = 0;
    double worstStep = 0;
    for (int next = 0, layerEnd = 1; next < queued; next++) {
      if (next == layerEnd) {
        layerEnd = queued;
        noise += 2 * worstStep;
      }
      int state = queue[next];
      for (int j = 0; j < read.length; j++) {
        int line = full.get(j).lineOf(state);
        if (!read[j].get(line)) {
          read[j].set(line);
          worstStep = Math.max(worstStep, follow(state, j, line));
        }
      }
    }
    groups.noise = Math.max(groups.noise, noise + 2 * worstStep);
  }

  /** Reads one line, and returns the largest floating-point error of a step along it. */
  private double follow(int from, int j, int line) {
    Lines lines = full.get(j);
    double logFrom = lines.log(from);
    double worst = 0;
    for (int place = 0; place < lines.width(); place++) {
      int to = lines.state(line, place);
      double logTo = lines.log(to);
      if (to == from || logTo == Double.NEGATIVE_INFINITY) {
        continue;
      }
      double implied = groups.logWeights[from] + (logTo - logFrom);
      double error = 2 * lines.noise() + 4 * Math.ulp(1 + Math.abs(implied) - logTo - logFrom);
      worst = Math.max(worst, error);
      if (ruledOut.get(to)) {
        groups.failed.set(groups.of[from]);
        faults.add(Double.POSITIVE_INFINITY, () -> leak(new Step(from, to, lines)));
      } else if (groups.of[to] == CommunicatingClasses.NONE) {
        groups.of[to] = groups.of[from];
        groups.logWeights[to] = implied;
        groups.reach[to] =
            (float) (groups.reach[from] + lines.reach(from, false) + lines.reach(to, false));
        parent[to] = from;
        via[to] = j;
        queue[queued++] = to;
      } else {
        double gap = Math.abs(implied - groups.logWeights[to]);
        if (gap > tolerance + noise + 4 * error) {
          groups.failed.set(groups.of[from]);
          faults.add(gap, () -> loop(new Step(from, to, lines)));
        }
      }
    }
    return worst;
  }

  /** The steps that a closing step and the tree make into a loop. */
  private List<Step> around(Step closing) {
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

  /** Two moves along one line are one move, since the entry between them cancels. */
  private static void append(List<Step> steps, Step step) {
    boolean sameLine = !steps.isEmpty() && steps.getLast().by().equals(step.by());
    steps.add(sameLine ? new Step(steps.removeLast().from(), step.to(), step.by()) : step);
  }

  private List<Step> toRoot(int start) {
    List<Step> steps = new ArrayList<>();
    for (int state = start; parent[state] != state; state = parent[state]) {
      steps.add(new Step(state, parent[state], full.get(via[state])));
    }
    return steps;
  }

  private Fault loop(Step closing) {
    List<Step> steps = around(closing);
    double log = steps.stream().mapToDouble(s -> s.by().log(s.to()) - s.by().log(s.from())).sum();
    double reach = 0;
    BitSet moved = new BitSet();
    int[] start = space.locate(steps.getFirst().from());
    StringJoiner path = new StringJoiner(" -> ");
    path.add(space.describe(steps.getFirst().from()));
    for (int i = 0; i < steps.size(); i++) {
      Step step = steps.get(i);
      reach += step.by().reach(step.to(), log < 0) + step.by().reach(step.from(), log > 0);
      int[] state = space.locate(step.to());
      IntStream.of(space.scope()).filter(v -> state[v] != start[v]).forEach(moved::set);
      if (i < MAX_STEPS_SHOWN) {
        path.add(space.describe(step.to()));
      } else if (i == MAX_STEPS_SHOWN) {
        path.add("... (" + steps.size() + " steps in all)");
      }
    }
    return new Fault(
        moved.stream().toArray(),
        space.scope(),
        space.locate(closing.to()),
        Math.abs(log),
        reach > 0 && Math.abs(log) <= reach + tolerance,
        "Around the loop %s the conditionals' ratios multiply to %s, not 1: a gap of %s."
            .formatted(path, Words.number(Math.exp(log)), Words.number(Math.abs(log))));
  }

  private Fault leak(Step step) {
    List<Lines> against = full.stream().filter(lines -> !lines.allows(step.to())).toList();
    Lines first = against.getFirst();
    return new Fault(
        space.scope(),
        space.scope(),
        space.locate(step.to()),
        Double.POSITIVE_INFINITY,
        against.stream().allMatch(lines -> couldRoundToZero(lines, step)),
        "From %s, %s moves to %s with probability %s, but %s %s."
            .formatted(
                space.describe(step.from()),
                step.by().name(),
                space.describe(step.to()),
                Words.number(Math.exp(step.by().log(step.to()))),
                first.name(),
                first.occurs(first.lineOf(step.to()))
                    ? "gives that state probability 0"
                    : "says that its condition never occurs"));
  }

  /** Whether the probability that the other tables imply for a zero is below its half unit. */
  private boolean couldRoundToZero(Lines zero, Step step) {
    int line = zero.lineOf(step.to());
    double least = Double.NEGATIVE_INFINITY;
    double weight =
        groups.logWeights[step.from()] + step.by().log(step.to()) - step.by().log(step.from());
    double reach =
        groups.reach[step.from()]
            + step.by().reach(step.from(), true)
            + step.by().reach(step.to(), false);
    for (int place = 0; place < zero.width(); place++) {
      int other = zero.state(line, place);
      if (groups.of[other] == groups.of[step.from()]) {
        double implied = zero.log(other) + weight - groups.logWeights[other];
        least = Math.max(least, implied - reach - groups.reach[other] - zero.reach(other, false));
      }
    }
    return zero.occurs(line) && Math.log(zero.rounding(step.to())) > least;
  }
}
