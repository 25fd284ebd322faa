package dev.jointly.internal.compatibility;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.Incidence;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.LogKernelTable;
import dev.jointly.internal.model.Tables;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A safe symbol for each variable: a level that never makes a possible state impossible, as an
 * empty site on a hard-core lattice. Every possible state is linked through possible states to the
 * base state of safe levels. So Theorem 1 holds for the terms that can occur, provided that the
 * conditionals agree on which those are. Not thread-safe.
 */
final class SafeLevels {
  /**
   * A conditional that leads to a state that another rules out.
   *
   * @param scope the variables that are away from the base state in that state
   */
  record SupportMismatch(int[] scope, int[] state, Conditional by, Conditional against) {}

  private record TableWithZeros(Factor table, int conditional) {}

  private final List<Conditional> conditionals;
  private final int[] levels;
  private final int[] base;
  private final List<TableWithZeros> zeros;
  private final int[][] zerosOf;
  private final int[] state;

  private SafeLevels(
      List<Conditional> conditionals, int[] levels, int[] base, List<TableWithZeros> zeros) {
    this.conditionals = conditionals;
    this.levels = levels;
    this.base = base;
    this.zeros = zeros;
    int[][] scopes = zeros.stream().map(z -> z.table().variables()).toArray(int[][]::new);
    zerosOf = Incidence.invert(levels.length, scopes);
    state = base.clone();
  }

  /** The safe levels of full conditionals, if each variable has one; the preferred where it can. */
  static Optional<SafeLevels> of(List<Conditional> conditionals, int[] levels, int[] preferred) {
    List<TableWithZeros> zeros = new ArrayList<>();
    BitSet[] unsafe = new BitSet[levels.length];
    for (int j = 0; j < conditionals.size(); j++) {
      for (LogKernelTable piece : conditionals.get(j).pieces()) {
        if (piece.hasZero()) {
          zeros.add(new TableWithZeros(piece.table(), j));
          if (!markUnsafe(piece.table(), levels, unsafe)) {
            return Optional.empty();
          }
        }
      }
    }
    int[] base = preferred.clone();
    for (int v = 0; v < base.length; v++) {
      if (unsafe[v] != null && unsafe[v].get(base[v])) {
        base[v] = unsafe[v].nextClearBit(0);
      }
    }
    return zeros.stream().allMatch(z -> Double.isFinite(z.table().logValueAt(base, levels)))
        ? Optional.of(new SafeLevels(conditionals, levels, base, zeros))
        : Optional.empty();
  }

  /** Marks each level that is zero where another is not; false once a variable has none left. */
  private static boolean markUnsafe(Factor table, int[] levels, BitSet[] unsafe) {
    double[] logs = table.logValues();
    int stride = logs.length;
    for (int v : table.variables()) {
      unsafe[v] = unsafe[v] == null ? new BitSet() : unsafe[v];
      stride /= levels[v];
      for (int fibre = 0; fibre < logs.length / levels[v]; fibre++) {
        int start = fibre / stride * stride * levels[v] + fibre % stride;
        int positive = 0;
        for (int level = 0; level < levels[v]; level++) {
          positive += logs[start + level * stride] > Double.NEGATIVE_INFINITY ? 1 : 0;
        }
        for (int level = 0; positive % levels[v] > 0 && level < levels[v]; level++) {
          if (logs[start + level * stride] == Double.NEGATIVE_INFINITY) {
            unsafe[v].set(level);
          }
        }
      }
      if (unsafe[v].cardinality() == levels[v]) {
        return false;
      }
    }
    return true;
  }

  int[] base() {
    return base;
  }

  /** Whether the base state stays possible when it is moved to one cell of a table over a scope. */
  boolean allows(int[] scope, int cell) {
    if (zeros.isEmpty()) {
      return true;
    }
    Tables.locate(cell, scope, levels, state);
    boolean allowed = true;
    for (int i = 0; allowed && i < scope.length; i++) {
      for (int z : zerosOf[scope[i]]) {
        allowed = allowed && Double.isFinite(zeros.get(z).table().logValueAt(state, levels));
      }
    }
    reset(scope);
    return allowed;
  }

  /** Whether a variable can leave the base state. */
  boolean canMove(int variable) {
    return IntStream.range(0, levels[variable])
        .anyMatch(level -> level != base[variable] && allows(new int[] {variable}, level));
  }

  /** Looks for a minimal forbidden pattern that a conditional of one of its variables allows. */
  Optional<SupportMismatch> supportMismatch() {
    int[][] blocks = conditionals.stream().map(Conditional::block).toArray(int[][]::new);
    int[][] owners = zeros.isEmpty() ? new int[0][] : Incidence.invert(levels.length, blocks);
    for (TableWithZeros source : zeros) {
      int[] scope = source.table().variables();
      double[] logs = source.table().logValues();
      for (int cell = 0; cell < logs.length; cell++) {
        if (logs[cell] == Double.NEGATIVE_INFINITY) {
          Tables.locate(cell, scope, levels, state);
          Optional<SupportMismatch> mismatch =
              isMinimalZero(source.table()) ? supportMismatch(source, owners) : Optional.empty();
          reset(scope);
          if (mismatch.isPresent()) {
            return mismatch;
          }
        }
      }
    }
    return Optional.empty();
  }

  private Optional<SupportMismatch> supportMismatch(TableWithZeros source, int[][] owners) {
    int[] moved =
        IntStream.of(source.table().variables()).filter(v -> state[v] != base[v]).toArray();
    int[] forbidding = zerosAt(moved).distinct().toArray();
    if (!IntStream.of(forbidding).allMatch(z -> isMinimalZero(zeros.get(z).table(), moved))) {
      return Optional.empty();
    }
    int[] agreeing = IntStream.of(forbidding).map(z -> zeros.get(z).conditional()).toArray();
    Conditional against = conditionals.get(source.conditional());
    return IntStream.of(moved)
        .flatMap(v -> Arrays.stream(owners[v]))
        .filter(j -> Tables.indexOf(agreeing, j) < 0)
        .mapToObj(j -> new SupportMismatch(moved, state.clone(), conditionals.get(j), against))
        .findFirst();
  }

  private boolean isMinimalZero(Factor table) {
    return isMinimalZero(table, table.variables());
  }

  /** Whether the table is positive once any one of some variables returns to the base state. */
  private boolean isMinimalZero(Factor table, int[] variables) {
    for (int v : variables) {
      int level = state[v];
      state[v] = base[v];
      boolean zero =
          level != base[v] && table.logValueAt(state, levels) == Double.NEGATIVE_INFINITY;
      state[v] = level;
      if (zero) {
        return false;
      }
    }
    return true;
  }

  private IntStream zerosAt(int[] scope) {
    return IntStream.of(scope)
        .flatMap(v -> Arrays.stream(zerosOf[v]))
        .filter(z -> zeros.get(z).table().logValueAt(state, levels) == Double.NEGATIVE_INFINITY);
  }

  private void reset(int[] scope) {
    for (int v : scope) {
      state[v] = base[v];
    }
  }
}
