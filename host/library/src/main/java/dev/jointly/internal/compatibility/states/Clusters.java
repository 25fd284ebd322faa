package dev.jointly.internal.compatibility.states;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.graph.LogSumExp;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The live groups, in clusters that the open lines of partial conditionals tie together. Clusters
 * do not constrain one another, so each is a linear program of its own.
 */
final class Clusters {
  /** The limit on equations × unknowns for one program. */
  private static final long MAX_ENTRIES = 1 << 22;

  /** The limit, for all programs together, on equations × unknowns × the smaller of the two. */
  private static final long MAX_WORK = 1L << 31;

  /** Below this, a probability or its ratio to another is lost to the range of a double. */
  private static final double MIN_PROBABILITY = 1e-300;

  private record Key(int conditional, int line) {}

  private final StateSpace space;
  private final CommunicatingClasses groups;
  private final List<Lines> partial;
  private final List<ClassMargins> margins;
  private final List<BitSet> open = new ArrayList<>();
  private final double[] logTotals;
  private final int[] next;
  private final int[] firsts;
  private final ExactSimplex exact = new ExactSimplex();
  private double work;

  Clusters(StateSpace space, CommunicatingClasses groups, List<Lines> partial) {
    this.space = space;
    this.groups = groups;
    this.partial = partial;
    margins = partial.stream().map(lines -> new ClassMargins(lines, groups)).toList();
    logTotals = LogSumExp.byGroup(groups.logWeights, groups::live, groups.count);
    WeightedUnionFind links = new WeightedUnionFind(groups.count);
    for (int j = 0; j < partial.size(); j++) {
      open.add(tie(partial.get(j), margins.get(j), links));
    }
    next = new int[space.size()];
    int[] heads = new int[groups.count];
    Arrays.fill(heads, -1);
    for (int state = next.length - 1; state >= 0; state--) {
      if (groups.live(state) != CommunicatingClasses.NONE) {
        int root = links.find(groups.of[state]).root();
        next[state] = heads[root];
        heads[root] = state;
      }
    }
    firsts = Arrays.stream(heads).filter(state -> state >= 0).sorted().toArray();
  }

  private BitSet tie(Lines lines, ClassMargins margin, WeightedUnionFind links) {
    BitSet opened = new BitSet();
    int[] firstGroup = new int[lines.count()];
    for (int line = 0; line < firstGroup.length; line++) {
      opened.set(line, margin.isOpen(line));
      firstGroup[line] = CommunicatingClasses.NONE;
    }
    for (int state = 0; !opened.isEmpty() && state < groups.of.length; state++) {
      int line = lines.lineOf(state);
      int group = groups.live(state);
      if (group != CommunicatingClasses.NONE && opened.get(line)) {
        firstGroup[line] = firstGroup[line] == CommunicatingClasses.NONE ? group : firstGroup[line];
        links.join(links.find(firstGroup[line]).root(), links.find(group).root(), 0, 0);
      }
    }
    return opened;
  }

  /** The first state of each cluster, which names it. */
  int[] firstStates() {
    return firsts;
  }

  /**
   * Weighs the groups of a cluster, and returns whether that can be done in several ways. If it
   * cannot be done at all, they fail.
   */
  boolean weigh(int first, double tolerance, Faults faults) {
    Map<Integer, Integer> columns = new HashMap<>();
    Map<Key, MixtureWeights.Line> lines = new LinkedHashMap<>();
    long rows = 0;
    for (int state = first; state >= 0; state = next[state]) {
      for (int j = 0; j < partial.size(); j++) {
        Lines of = partial.get(j);
        Key key = new Key(j, of.lineOf(state));
        if (open.get(j).get(key.line())) {
          columns.putIfAbsent(groups.of[state], columns.size());
          rows +=
              lines.putIfAbsent(key, new MixtureWeights.Line(of, new ArrayList<>())) == null
                  ? of.width()
                  : 0;
          requireSmall(rows, columns.size());
        }
      }
    }
    if (lines.isEmpty()) {
      return false;
    }
    work += cost(rows, columns.size());
    fill(first, lines, columns);
    MixtureWeights mixture = new MixtureWeights(List.copyOf(lines.values()), columns.size());
    double allowed = tolerance + groups.noise + MarginRatios.SUM_NOISE;
    MixtureWeights.Solution solution = mixture.solve(allowed, exact);
    MixtureWeights.Fit fit = solution.fit();
    if (fit.gap() > allowed) {
      columns.keySet().forEach(groups.failed::set);
      // The test of rounding has two rows for each cell, and cannot compress them.
      boolean small = cost(2 * rows, 2 * rows) <= MAX_WORK;
      faults.add(fit.gap(), () -> misfit(fit, small && mixture.fitsWithinRounding(tolerance)));
      return false;
    }
    for (int state = first; state >= 0; state = next[state]) {
      double weight = fit.weights()[columns.getOrDefault(groups.of[state], -1)];
      groups.logWeights[state] += Math.log(weight) - logTotals[groups.of[state]];
    }
    return solution.many();
  }

  private static double cost(long rows, long columns) {
    return (double) rows * (double) columns * (double) Math.min(rows, columns);
  }

  private void requireSmall(long rows, int columns) {
    if (rows * columns > MAX_ENTRIES || work + cost(rows, columns) > MAX_WORK) {
      throw new NoAnswerException(
          ("the partial conditionals need a linear program of at least %s equations in %s"
                  + " unknowns, which is past the limit")
              .formatted(rows, columns));
    }
  }

  private void fill(int first, Map<Key, MixtureWeights.Line> lines, Map<Integer, Integer> columns) {
    Map<Key, double[]> byCell = new HashMap<>();
    lines.forEach((key, line) -> {
      for (int place = 0; place < line.of().width(); place++) {
        int state = line.of().state(key.line(), place);
        int cell = line.of().cellOf(state);
        if (line.of().allows(state)) {
          double[] masses = new double[columns.size()];
          double reach =
              2 * margins.get(key.conditional()).reach[cell] + line.of().reach(state, false);
          double chance = representable(Math.exp(line.of().log(state)));
          line.cells().add(new MixtureWeights.Cell(state, chance, reach, masses));
          byCell.put(new Key(key.conditional(), cell), masses);
        }
      }
    });
    for (int state = first; state >= 0; state = next[state]) {
      int group = groups.of[state];
      for (int j = 0; j < partial.size(); j++) {
        double[] masses = byCell.get(new Key(j, partial.get(j).cellOf(state)));
        if (masses != null) {
          masses[columns.getOrDefault(group, -1)] +=
              Math.max(Double.MIN_VALUE, Math.exp(groups.logWeights[state] - logTotals[group]));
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

  private Fault misfit(MixtureWeights.Fit fit, boolean withinRounding) {
    Lines of = fit.worst().of();
    int state = fit.worst().cells().getFirst().state();
    return new Fault(
        Arrays.stream(of.cellScope()).sorted().toArray(),
        of.conditions(),
        space.locate(state),
        fit.gap(),
        withinRounding,
        "No mixture of the states that the other conditionals allow has %s%s. The nearest found %s."
            .formatted(
                of.name(),
                of.conditions().length == 0 ? "" : " at " + space.describe(state, of.conditions()),
                Double.isFinite(fit.gap())
                    ? "misses a log odds by " + Words.number(fit.gap())
                    : "leaves a cell empty"));
  }
}
