package dev.jointly.internal.compatibility.states;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.text.Words;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Applies the constraints of partial conditionals that are ratios. A class fails if it reaches a
 * cell of probability 0, or a condition with a cell that nothing can fill. Two cells of a condition
 * that one class each reaches fix the ratio of those classes, which are then merged.
 */
final class MarginalRatios {
  private static final long MAX_STATES_READ = 1L << 30;

  /** The floating-point error of a sum over millions of states. */
  static final double SUMMATION_ERROR = 1e-12;

  private final StateSpace space;
  private final CommunicatingClasses classes;
  private final double tolerance;
  private final WorstViolations violations;

  MarginalRatios(
      StateSpace space,
      CommunicatingClasses classes,
      double tolerance,
      WorstViolations violations) {
    this.space = space;
    this.classes = classes;
    this.tolerance = tolerance;
    this.violations = violations;
  }

  /** Goes round the conditionals until none of them changes anything. */
  void propagate(List<ConditionalLayout> partial) {
    long read = 0;
    for (int j = 0, unchanged = 0; unchanged < partial.size(); j = (j + 1) % partial.size()) {
      read += space.size();
      if (read > MAX_STATES_READ) {
        throw new NoAnswerException(
            "the partial conditionals had not settled after reading " + read + " states");
      }
      ClassMarginals marginals = new ClassMarginals(partial.get(j), classes);
      unchanged =
          exclude(partial.get(j), marginals) || link(partial.get(j), marginals) ? 0 : unchanged + 1;
    }
  }

  private boolean exclude(ConditionalLayout layout, ClassMarginals marginals) {
    int[] unfilled = new int[layout.conditionCount()];
    Arrays.fill(unfilled, -1);
    for (int cell = 0; cell < marginals.owners.length; cell++) {
      int state = layout.state(cell / layout.blockSize(), cell % layout.blockSize());
      if (marginals.owners[cell] == CommunicatingClasses.NONE && layout.allows(state)) {
        unfilled[cell / layout.blockSize()] = state;
      }
    }
    boolean changed = false;
    for (int state = 0; state < classes.of.length; state++) {
      if (classes.feasibleClass(state) == CommunicatingClasses.NONE) {
        continue;
      }
      int witness = layout.allows(state) ? unfilled[layout.conditionOf(state)] : state;
      if (witness >= 0) {
        classes.failed.set(classes.of[state]);
        violations.add(Double.POSITIVE_INFINITY, () -> supportViolation(layout, witness));
        changed = true;
      }
    }
    return changed;
  }

  private boolean link(ConditionalLayout layout, ClassMarginals marginals) {
    WeightedUnionFind unionFind = new WeightedUnionFind(classes.count);
    BitSet failed = new BitSet();
    boolean changed = false;
    for (int condition = 0; condition < layout.conditionCount(); condition++) {
      int firstCell = -1;
      for (int cell = condition * layout.blockSize();
          cell < (condition + 1) * layout.blockSize();
          cell++) {
        if (marginals.owners[cell] < 0) {
          continue;
        }
        if (firstCell < 0) {
          firstCell = cell;
          continue;
        }
        int first = layout.state(condition, firstCell % layout.blockSize());
        int second = layout.state(condition, cell % layout.blockSize());
        WeightedUnionFind.RootOffset a = unionFind.find(marginals.owners[firstCell]);
        WeightedUnionFind.RootOffset b = unionFind.find(marginals.owners[cell]);
        double logA = marginals.logMasses[firstCell] + a.offset();
        double logB = marginals.logMasses[cell] + b.offset();
        double stated = layout.logProbability(second) - layout.logProbability(first);
        double roundingBound =
            (a.roundingBound()
                    + marginals.roundingBound[firstCell]
                    + layout.roundingBound(first, false))
                + (b.roundingBound()
                    + marginals.roundingBound[cell]
                    + layout.roundingBound(second, false));
        double gap = stated - (logB - logA);
        double floatingPointError =
            SUMMATION_ERROR
                + classes.floatingPointError
                + 2 * layout.floatingPointError()
                + 16 * Math.ulp(Math.abs(logA) + Math.abs(logB));
        if (a.root() != b.root()) {
          unionFind.join(a.root(), b.root(), gap, roundingBound);
          changed = true;
        } else if (Math.abs(gap) > tolerance + floatingPointError) {
          failed.set(a.root());
          violations.add(
              Math.abs(gap), () -> oddsViolation(layout, first, second, gap, roundingBound));
          changed = true;
        }
      }
    }
    if (changed) {
      merge(unionFind, failed);
    }
    return changed;
  }

  private void merge(WeightedUnionFind unionFind, BitSet failed) {
    for (int state = 0; state < classes.of.length; state++) {
      if (classes.feasibleClass(state) != CommunicatingClasses.NONE) {
        WeightedUnionFind.RootOffset found = unionFind.find(classes.of[state]);
        classes.of[state] = found.root();
        classes.logWeights[state] += found.offset();
        classes.roundingBound[state] += (float) found.roundingBound();
      }
    }
    failed.stream().forEach(classIndex -> classes.failed.set(unionFind.find(classIndex).root()));
  }

  private Violation supportViolation(ConditionalLayout layout, int state) {
    return violation(
        layout,
        state,
        Double.POSITIVE_INFINITY,
        false,
        "At %s, %s has probability %s, but the other conditionals %s."
            .formatted(
                space.describe(state, layout.cellScope()),
                layout.name(),
                Words.number(Math.exp(layout.logProbability(state))),
                layout.allows(state) ? "leave no state there" : "lead to a state there"));
  }

  private Violation oddsViolation(
      ConditionalLayout layout, int first, int second, double gap, double roundingBound) {
    double stated = layout.logProbability(second) - layout.logProbability(first);
    return violation(
        layout,
        second,
        Math.abs(gap),
        roundingBound > 0 && Math.abs(gap) <= roundingBound + tolerance,
        "The odds of %s against %s are %s in %s, but the rest of the model makes them %s: a gap of %s."
            .formatted(
                space.describe(second, layout.cellScope()),
                space.describe(first, layout.cellScope()),
                Words.number(Math.exp(stated)),
                layout.name(),
                Words.number(Math.exp(stated - gap)),
                Words.number(Math.abs(gap))));
  }

  private Violation violation(
      ConditionalLayout layout, int state, double gap, boolean withinRounding, String words) {
    int[] scope = Arrays.stream(layout.cellScope()).sorted().toArray();
    return new Violation(scope, scope, space.locate(state), gap, withinRounding, words);
  }
}
