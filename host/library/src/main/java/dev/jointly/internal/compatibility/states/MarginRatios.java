package dev.jointly.internal.compatibility.states;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.text.Words;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Applies what partial conditionals say by ratios alone. A group fails if it reaches a cell of
 * probability 0, or a line with a cell that nothing can fill. Two cells of a line that one group
 * each reaches fix the ratio of those groups, which then become one.
 */
final class MarginRatios {
  private static final long MAX_STATES_READ = 1L << 30;

  /** The floating-point error of a sum over millions of states. */
  static final double SUM_NOISE = 1e-12;

  private final StateSpace space;
  private final CommunicatingClasses groups;
  private final double tolerance;
  private final Faults faults;

  MarginRatios(StateSpace space, CommunicatingClasses groups, double tolerance, Faults faults) {
    this.space = space;
    this.groups = groups;
    this.tolerance = tolerance;
    this.faults = faults;
  }

  /** Goes round the conditionals until none of them changes anything. */
  void settle(List<Lines> partial) {
    long read = 0;
    for (int j = 0, quiet = 0; quiet < partial.size(); j = (j + 1) % partial.size()) {
      read += space.size();
      if (read > MAX_STATES_READ) {
        throw new NoAnswerException(
            "the partial conditionals had not settled after reading " + read + " states");
      }
      ClassMargins margin = new ClassMargins(partial.get(j), groups);
      quiet = exclude(partial.get(j), margin) || link(partial.get(j), margin) ? 0 : quiet + 1;
    }
  }

  private boolean exclude(Lines lines, ClassMargins margin) {
    int[] unfilled = new int[lines.count()];
    Arrays.fill(unfilled, -1);
    for (int cell = 0; cell < margin.owners.length; cell++) {
      int state = lines.state(cell / lines.width(), cell % lines.width());
      if (margin.owners[cell] == CommunicatingClasses.NONE && lines.allows(state)) {
        unfilled[cell / lines.width()] = state;
      }
    }
    boolean changed = false;
    for (int state = 0; state < groups.of.length; state++) {
      if (groups.live(state) == CommunicatingClasses.NONE) {
        continue;
      }
      int culprit = lines.allows(state) ? unfilled[lines.lineOf(state)] : state;
      if (culprit >= 0) {
        groups.failed.set(groups.of[state]);
        faults.add(Double.POSITIVE_INFINITY, () -> clash(lines, culprit));
        changed = true;
      }
    }
    return changed;
  }

  private boolean link(Lines lines, ClassMargins margin) {
    WeightedUnionFind links = new WeightedUnionFind(groups.count);
    BitSet failed = new BitSet();
    boolean changed = false;
    for (int line = 0; line < lines.count(); line++) {
      int firstCell = -1;
      for (int cell = line * lines.width(); cell < (line + 1) * lines.width(); cell++) {
        if (margin.owners[cell] < 0) {
          continue;
        }
        if (firstCell < 0) {
          firstCell = cell;
          continue;
        }
        int first = lines.state(line, firstCell % lines.width());
        int second = lines.state(line, cell % lines.width());
        WeightedUnionFind.Anchor a = links.find(margin.owners[firstCell]);
        WeightedUnionFind.Anchor b = links.find(margin.owners[cell]);
        double logA = margin.logMasses[firstCell] + a.offset();
        double logB = margin.logMasses[cell] + b.offset();
        double stated = lines.log(second) - lines.log(first);
        double reach =
            (a.reach() + margin.reach[firstCell] + lines.reach(first, false))
                + (b.reach() + margin.reach[cell] + lines.reach(second, false));
        double miss = stated - (logB - logA);
        double noise =
            SUM_NOISE
                + groups.noise
                + 2 * lines.noise()
                + 16 * Math.ulp(Math.abs(logA) + Math.abs(logB));
        if (a.root() != b.root()) {
          links.join(a.root(), b.root(), miss, reach);
          changed = true;
        } else if (Math.abs(miss) > tolerance + noise) {
          failed.set(a.root());
          faults.add(Math.abs(miss), () -> misfit(lines, first, second, miss, reach));
          changed = true;
        }
      }
    }
    if (changed) {
      merge(links, failed);
    }
    return changed;
  }

  private void merge(WeightedUnionFind links, BitSet failed) {
    for (int state = 0; state < groups.of.length; state++) {
      if (groups.live(state) != CommunicatingClasses.NONE) {
        WeightedUnionFind.Anchor anchor = links.find(groups.of[state]);
        groups.of[state] = anchor.root();
        groups.logWeights[state] += anchor.offset();
        groups.reach[state] += (float) anchor.reach();
      }
    }
    failed.stream().forEach(group -> groups.failed.set(links.find(group).root()));
  }

  private Fault clash(Lines lines, int state) {
    return fault(
        lines,
        state,
        Double.POSITIVE_INFINITY,
        false,
        "At %s, %s has probability %s, but the other conditionals %s."
            .formatted(
                space.describe(state, lines.cellScope()),
                lines.name(),
                Words.number(Math.exp(lines.log(state))),
                lines.allows(state) ? "leave no state there" : "lead to a state there"));
  }

  private Fault misfit(Lines lines, int first, int second, double miss, double reach) {
    double stated = lines.log(second) - lines.log(first);
    return fault(
        lines,
        second,
        Math.abs(miss),
        reach > 0 && Math.abs(miss) <= reach + tolerance,
        "The odds of %s against %s are %s in %s, but the rest of the model makes them %s: a gap of %s."
            .formatted(
                space.describe(second, lines.cellScope()),
                space.describe(first, lines.cellScope()),
                Words.number(Math.exp(stated)),
                lines.name(),
                Words.number(Math.exp(stated - miss)),
                Words.number(Math.abs(miss))));
  }

  private Fault fault(Lines lines, int state, double gap, boolean withinRounding, String words) {
    int[] scope = Arrays.stream(lines.cellScope()).sorted().toArray();
    return new Fault(scope, scope, space.locate(state), gap, withinRounding, words);
  }
}
