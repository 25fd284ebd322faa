package dev.jointly.internal.compatibility.states;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.graph.LogSumExp;
import dev.jointly.internal.engine.graph.UnionFind;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The feasible classes, in clusters that partial conditionals tie together by more than ratios.
 * Clusters do not constrain one another, so each is a linear program of its own.
 */
final class Clusters {
  /** The limit on equations × unknowns for one program. */
  private static final long MAX_ENTRIES = 1 << 22;

  /** The limit, for all programs together, on equations × unknowns × the smaller of the two. */
  private static final long MAX_WORK = 1L << 31;

  /** Below this, a probability or its ratio to another is lost to the range of a double. */
  private static final double MIN_PROBABILITY = 1e-300;

  private record Key(int conditional, int condition) {}

  private final StateSpace space;
  private final CommunicatingClasses classes;
  private final List<ConditionalLayout> partial;
  private final List<ClassMarginals> margins;
  private final List<BitSet> needsProgram = new ArrayList<>();
  private final double[] logTotals;
  private final int[] next;
  private final int[] firsts;
  private final ExactSimplex exact = new ExactSimplex();
  private double work;

  Clusters(StateSpace space, CommunicatingClasses classes, List<ConditionalLayout> partial) {
    this.space = space;
    this.classes = classes;
    this.partial = partial;
    margins = partial.stream().map(layout -> new ClassMarginals(layout, classes)).toList();
    logTotals = LogSumExp.byGroup(classes.logWeights, classes::feasibleClass, classes.count);
    UnionFind links = new UnionFind(classes.count);
    for (int j = 0; j < partial.size(); j++) {
      needsProgram.add(link(partial.get(j), margins.get(j), links));
    }
    next = new int[space.size()];
    int[] heads = new int[classes.count];
    Arrays.fill(heads, -1);
    for (int state = next.length - 1; state >= 0; state--) {
      if (classes.feasibleClass(state) != CommunicatingClasses.NONE) {
        int root = links.root(classes.of[state]);
        next[state] = heads[root];
        heads[root] = state;
      }
    }
    firsts = Arrays.stream(heads).filter(state -> state >= 0).sorted().toArray();
  }

  private BitSet link(ConditionalLayout layout, ClassMarginals margin, UnionFind links) {
    BitSet flagged = new BitSet();
    int[] firstClass = new int[layout.conditionCount()];
    for (int condition = 0; condition < firstClass.length; condition++) {
      flagged.set(condition, margin.hasSharedCell(condition));
      firstClass[condition] = CommunicatingClasses.NONE;
    }
    for (int state = 0; !flagged.isEmpty() && state < classes.of.length; state++) {
      int condition = layout.conditionOf(state);
      int classIndex = classes.feasibleClass(state);
      if (classIndex != CommunicatingClasses.NONE && flagged.get(condition)) {
        firstClass[condition] =
            firstClass[condition] == CommunicatingClasses.NONE ? classIndex : firstClass[condition];
        links.join(firstClass[condition], classIndex);
      }
    }
    return flagged;
  }

  /** The first state of each cluster, which names it. */
  int[] firstStates() {
    return firsts;
  }

  /**
   * Solves for the weights of a cluster's classes, and returns whether there are several solutions.
   * If there is none, the classes fail.
   */
  boolean solveWeights(int first, double tolerance, WorstViolations violations) {
    Map<Integer, Integer> unknowns = new HashMap<>();
    Map<Key, MixtureWeights.Condition> conditions = new LinkedHashMap<>();
    long rows = 0;
    for (int state = first; state >= 0; state = next[state]) {
      for (int j = 0; j < partial.size(); j++) {
        ConditionalLayout layout = partial.get(j);
        Key key = new Key(j, layout.conditionOf(state));
        if (needsProgram.get(j).get(key.condition())) {
          unknowns.putIfAbsent(classes.of[state], unknowns.size());
          rows +=
              conditions.putIfAbsent(key, new MixtureWeights.Condition(layout, new ArrayList<>()))
                      == null
                  ? layout.blockSize()
                  : 0;
          requireSmall(rows, unknowns.size());
        }
      }
    }
    if (conditions.isEmpty()) {
      return false;
    }
    work += cost(rows, unknowns.size());
    fill(first, conditions, unknowns);
    MixtureWeights mixture = new MixtureWeights(List.copyOf(conditions.values()), unknowns.size());
    double allowed = tolerance + classes.floatingPointError + MarginalRatios.SUMMATION_ERROR;
    MixtureWeights.Solution solution = mixture.solve(allowed, exact);
    MixtureWeights.Fit fit = solution.fit();
    if (fit.gap() > allowed) {
      unknowns.keySet().forEach(classes.failed::set);
      // The test of rounding has two rows for each cell, and cannot compress them.
      boolean small = cost(2 * rows, 2 * rows) <= MAX_WORK;
      violations.add(
          fit.gap(), () -> violation(fit, small && mixture.fitsWithinRounding(tolerance)));
      return false;
    }
    for (int state = first; state >= 0; state = next[state]) {
      double weight = fit.weights()[unknowns.getOrDefault(classes.of[state], -1)];
      classes.logWeights[state] += Math.log(weight) - logTotals[classes.of[state]];
    }
    return solution.many();
  }

  private static double cost(long rows, long unknowns) {
    return (double) rows * (double) unknowns * (double) Math.min(rows, unknowns);
  }

  private void requireSmall(long rows, int unknowns) {
    if (rows * unknowns > MAX_ENTRIES || work + cost(rows, unknowns) > MAX_WORK) {
      throw new NoAnswerException(
          ("the partial conditionals need a linear program of at least %s equations in %s"
                  + " unknowns, which is past the limit")
              .formatted(rows, unknowns));
    }
  }

  private void fill(
      int first, Map<Key, MixtureWeights.Condition> conditions, Map<Integer, Integer> unknowns) {
    Map<Key, double[]> byCell = new HashMap<>();
    conditions.forEach((key, condition) -> {
      for (int position = 0; position < condition.layout().blockSize(); position++) {
        int state = condition.layout().state(key.condition(), position);
        int cell = condition.layout().cellOf(state);
        if (condition.layout().allows(state)) {
          double[] masses = new double[unknowns.size()];
          double roundingBound =
              2 * margins.get(key.conditional()).roundingBound[cell]
                  + condition.layout().roundingBound(state, false);
          double probability = representable(Math.exp(condition.layout().logProbability(state)));
          condition.cells().add(new MixtureWeights.Cell(state, probability, roundingBound, masses));
          byCell.put(new Key(key.conditional(), cell), masses);
        }
      }
    });
    for (int state = first; state >= 0; state = next[state]) {
      int classIndex = classes.of[state];
      for (int j = 0; j < partial.size(); j++) {
        double[] masses = byCell.get(new Key(j, partial.get(j).cellOf(state)));
        if (masses != null) {
          masses[unknowns.getOrDefault(classIndex, -1)] +=
              Math.max(
                  Double.MIN_VALUE, Math.exp(classes.logWeights[state] - logTotals[classIndex]));
        }
      }
    }
    byCell.values().stream()
        .flatMapToDouble(Arrays::stream)
        .filter(mass -> mass > 0)
        .forEach(Clusters::representable);
  }

  private static double representable(double probability) {
    if (probability < MIN_PROBABILITY) {
      throw new NoAnswerException(
          "the partial conditionals need a linear program with probabilities below %s, which is past the limit"
              .formatted(Words.number(MIN_PROBABILITY)));
    }
    return probability;
  }

  private Violation violation(MixtureWeights.Fit fit, boolean withinRounding) {
    ConditionalLayout layout = fit.worst().layout();
    int state = fit.worst().cells().getFirst().state();
    return new Violation(
        Arrays.stream(layout.cellScope()).sorted().toArray(),
        layout.conditions(),
        space.locate(state),
        fit.gap(),
        withinRounding,
        "No mixture of the states that the other conditionals allow has %s%s. The nearest found %s."
            .formatted(
                layout.name(),
                layout.conditions().length == 0
                    ? ""
                    : " at " + space.describe(state, layout.conditions()),
                Double.isFinite(fit.gap())
                    ? "misses a log odds by " + Words.number(fit.gap())
                    : "leaves a cell empty"));
  }
}
