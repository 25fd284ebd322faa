package dev.jointly.internal.compatibility;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.TreeMap;

/**
 * Finds the first state, in lexicographic order, at which no table is zero. It backtracks, and
 * maintains generalised arc consistency after each choice.
 */
final class PossibleStates {
  private static final long MAX_CELLS_READ = 1L << 28;

  /** A variable's remaining levels, and the tables that constrain it. */
  private static final class Node {
    final List<Factor> tables = new ArrayList<>();
    BitSet domain = new BitSet();
  }

  private record Change(Node node, BitSet before) {}

  private record Choice(int place, int level, int changesBefore) {}

  private final int[] levels;
  private final int[] state;
  private final Map<Integer, Node> nodes = new TreeMap<>();
  private final Deque<Change> trail = new ArrayDeque<>();
  private final SequencedSet<Factor> worklist = new LinkedHashSet<>();
  private long cellsRead;

  private PossibleStates(int[] levels) {
    this.levels = levels;
    state = new int[levels.length];
  }

  /** The state, or empty if there is none; no answer if the search runs past its limit. */
  static Optional<int[]> first(List<Factor> tables, Variables variables, Given fixed) {
    int[] levels = variables.levels();
    int[] start = fixed.over(new int[levels.length], variables);
    if (tables.stream().allMatch(t -> t.logValueAt(start, levels) > Double.NEGATIVE_INFINITY)) {
      return Optional.of(start);
    }
    if (tables.size() == 1) {
      return scan(tables.getFirst(), levels, fixed, start);
    }
    PossibleStates search = new PossibleStates(levels);
    for (Factor table : tables) {
      if (Tables.hasZero(table)) {
        search.worklist.add(table);
        for (int v : table.variables()) {
          search.node(v).tables.add(table);
          search.node(v).domain.set(start[v], fixed.fixes(v) ? start[v] + 1 : levels[v]);
        }
      }
    }
    if (!search.solve()) {
      return Optional.empty();
    }
    search.nodes.forEach((v, node) -> start[v] = node.domain.nextSetBit(0));
    return Optional.of(start);
  }

  /** One table needs no search, only a pass over the cells that the fixed values leave. */
  private static Optional<int[]> scan(Factor table, int[] levels, Given fixed, int[] state) {
    int[] free = Tables.varying(fixed.free(table.variables()), levels);
    double[] logs = Tables.restrict(table, free, state, levels).logValues();
    for (int cell = 0; cell < logs.length; cell++) {
      if (logs[cell] > Double.NEGATIVE_INFINITY) {
        Tables.locate(cell, free, levels, state);
        return Optional.of(state);
      }
    }
    return Optional.empty();
  }

  private Node node(int variable) {
    return nodes.computeIfAbsent(variable, _ -> new Node());
  }

  private boolean solve() {
    List<Node> order = new ArrayList<>(nodes.values());
    Deque<Choice> choices = new ArrayDeque<>();
    int place = 0;
    while (true) {
      BitSet kept = new BitSet();
      if (propagate()) {
        if (place == order.size()) {
          return true;
        }
        int level = order.get(place).domain.nextSetBit(0);
        choices.push(new Choice(place, level, trail.size()));
        kept.set(level);
        restrict(order.get(place++), kept);
        continue;
      }
      while (kept.isEmpty()) {
        if (choices.isEmpty()) {
          return false;
        }
        Choice failed = choices.pop();
        while (trail.size() > failed.changesBefore()) {
          Change change = trail.pop();
          change.node().domain = change.before();
        }
        place = failed.place();
        kept.or(order.get(place).domain);
        kept.clear(failed.level());
      }
      restrict(order.get(place), kept);
    }
  }

  private void restrict(Node node, BitSet kept) {
    if (!kept.equals(node.domain)) {
      trail.push(new Change(node, node.domain));
      node.domain = kept;
      worklist.addAll(node.tables);
    }
  }

  private boolean propagate() {
    while (!worklist.isEmpty()) {
      if (!revise(worklist.removeFirst())) {
        worklist.clear();
        return false;
      }
    }
    return true;
  }

  private boolean revise(Factor table) {
    int[] scope = table.variables();
    cellsRead += table.logValues().length + 64;
    if (cellsRead > MAX_CELLS_READ) {
      throw new NoAnswerException(
          "the search for a state with probability above 0 ran past its limit");
    }
    BitSet[] domain = new BitSet[scope.length];
    BitSet[] supported = new BitSet[scope.length];
    for (int axis = 0; axis < scope.length; axis++) {
      domain[axis] = node(scope[axis]).domain;
      supported[axis] = new BitSet();
    }
    boolean any = false;
    for (int cell = 0; cell < table.logValues().length; cell++) {
      boolean possible = table.logValues()[cell] > Double.NEGATIVE_INFINITY;
      Tables.locate(cell, scope, levels, state);
      for (int axis = 0; possible && axis < scope.length; axis++) {
        possible = domain[axis].get(state[scope[axis]]);
      }
      for (int axis = 0; possible && axis < scope.length; axis++) {
        supported[axis].set(state[scope[axis]]);
      }
      any |= possible;
    }
    for (int axis = 0; any && axis < scope.length; axis++) {
      restrict(node(scope[axis]), supported[axis]);
    }
    return any;
  }
}
