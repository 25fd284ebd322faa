package dev.jointly.internal.compatibility;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.LogKernelTable;
import dev.jointly.internal.model.Tables;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Theorem 1, term by term, for conditionals that are positive or have {@link SafeLevels}.
 *
 * <p>A log kernel is, in exactly one way, a sum of terms u_S(y_S) that vanish whenever a variable
 * of S is at y⁰. A conditional fixes every term that meets its block, and no other. So the odds
 * ratios agree exactly when each term has one value among the conditionals that fix it. A term is
 * zero unless S lies inside some piece, so the work is done over each maximal scope of a piece, a
 * <em>clique</em>, and never over the whole state space.
 */
final class TermComparison {
  /** A conditional, with its pieces listed under each of their variables. */
  private record Indexed(Conditional conditional, Map<Integer, List<LogKernelTable>> pieces) {
    List<LogKernelTable> with(int variable) {
      return pieces.getOrDefault(variable, List.of());
    }
  }

  /** Says which terms can occur, each given as a cell of a table over a scope. */
  @FunctionalInterface
  interface Support {
    boolean allows(int[] scope, int cell);
  }

  private final Support support;
  private final int[] levels;
  private final int[] reference;
  private final double tolerance;
  private final List<Indexed> conditionals = new ArrayList<>();
  private final Map<Integer, List<Integer>> owners = new HashMap<>();
  private final Map<Integer, List<int[]>> cliquesDone = new HashMap<>();
  private final WorstConflicts worstConflicts = new WorstConflicts();

  private TermComparison(int[] levels, int[] reference, double tolerance, Support support) {
    this.support = support;
    this.levels = levels;
    this.reference = reference;
    this.tolerance = tolerance;
  }

  static WorstConflicts compare(
      List<Conditional> conditionals,
      int[] levels,
      int[] reference,
      double tolerance,
      Support support) {
    if (MappedScreen.provesAgreement(conditionals, levels, tolerance)
        || DenseScreen.provesAgreement(conditionals, levels, tolerance)) {
      return new WorstConflicts();
    }
    return new TermComparison(levels, reference, tolerance, support).run(conditionals);
  }

  private WorstConflicts run(List<Conditional> all) {
    Comparator<int[]> widestFirst = Comparator.comparingInt(scope -> -scope.length);
    Set<int[]> scopes = new TreeSet<>(widestFirst.thenComparing(Arrays::compare));
    for (Conditional conditional : all) {
      for (int v : conditional.block()) {
        owners.computeIfAbsent(v, _ -> new ArrayList<>()).add(conditionals.size());
      }
      Map<Integer, List<LogKernelTable>> pieces = new HashMap<>();
      for (LogKernelTable piece : conditional.pieces()) {
        scopes.add(piece.scope());
        for (int v : piece.scope()) {
          pieces.computeIfAbsent(v, _ -> new ArrayList<>()).add(piece);
        }
      }
      conditionals.add(new Indexed(conditional, pieces));
    }
    // Main effects are shared only by overlapping blocks. Wider cliques leave them to this loop.
    for (int v = 0; v < levels.length; v++) {
      compareWithin(new int[] {v});
    }
    for (int[] scope : scopes) {
      if (scope.length > 1 && !isInsideEarlierClique(scope)) {
        compareWithin(scope);
        for (int v : scope) {
          cliquesDone.computeIfAbsent(v, _ -> new ArrayList<>()).add(scope);
        }
      }
    }
    return worstConflicts;
  }

  private boolean isInsideEarlierClique(int[] scope) {
    List<int[]> fewest = earlierCliques(scope[0]);
    for (int v : scope) {
      fewest = earlierCliques(v).size() < fewest.size() ? earlierCliques(v) : fewest;
    }
    for (int[] clique : fewest) {
      if (clique.length <= scope.length) {
        break;
      }
      if (Tables.without(scope, clique).length == 0) {
        return true;
      }
    }
    return false;
  }

  private List<int[]> earlierCliques(int variable) {
    return cliquesDone.getOrDefault(variable, List.of());
  }

  private void compareWithin(int[] clique) {
    Set<Integer> involved = new TreeSet<>();
    for (int v : clique) {
      involved.addAll(owners.getOrDefault(v, List.of()));
    }
    if (involved.size() < 2) {
      return;
    }
    CoefficientRanges ranges = new CoefficientRanges(clique);
    for (int index : involved) {
      ranges.include(conditionals.get(index));
    }
    ranges.report();
  }

  /** The range of each term's coefficients within one clique. A cell stands for one term. */
  private final class CoefficientRanges {
    final int[] clique;

    /** For each cell, a bit for each variable that is away from y⁰: the set S of its term. */
    final int[] termMasks;

    final double[] lowest;
    final double[] highest;
    final boolean[] lacking;
    double @Nullable [] allowed;
    int blocksOfTables;

    CoefficientRanges(int[] clique) {
      this.clique = clique;
      int cells = (int) Tables.cells(clique, levels);
      termMasks = new int[cells];
      int filled = 1;
      for (int axis = clique.length - 1; axis >= 0; axis--) {
        for (int level = levels[clique[axis]] - 1; level >= 0; level--) {
          int bit = level == reference[clique[axis]] ? 0 : 1 << axis;
          for (int i = 0; i < filled; i++) {
            termMasks[level * filled + i] = termMasks[i] | bit;
          }
        }
        filled *= levels[clique[axis]];
      }
      lowest = new double[cells];
      highest = new double[cells];
      lacking = new boolean[cells];
      Arrays.fill(lowest, Double.POSITIVE_INFINITY);
      Arrays.fill(highest, Double.NEGATIVE_INFINITY);
    }

    void include(Indexed indexed) {
      int block = bits(indexed.conditional().block());
      List<LogKernelTable> pieces = relevantPieces(indexed);
      double[] coefficients;
      if (indexed.conditional().isTable()) {
        blocksOfTables |= block;
        coefficients = ofTable(pieces);
      } else {
        coefficients =
            ofFormula(pieces, block, indexed.conditional().form() == Conditional.Form.FORMULA);
      }
      for (int cell = 0; cell < termMasks.length; cell++) {
        if ((termMasks[cell] & block) != 0) {
          lowest[cell] = Math.min(lowest[cell], coefficients[cell]);
          highest[cell] = Math.max(highest[cell], coefficients[cell]);
        }
      }
    }

    double[] ofTable(List<LogKernelTable> pieces) {
      Factor table =
          pieces.isEmpty()
              ? Tables.zeros(clique, levels)
              : Tables.restrict(pieces.getFirst().table(), clique, reference, levels);
      return mobiusTransform(table, -1).logValues();
    }

    /** Sums the pieces' coefficients, and notes the tolerance and the presence of each term. */
    double[] ofFormula(List<LogKernelTable> pieces, int block, boolean written) {
      Factor sum = Tables.zeros(clique, levels);
      Factor size = Tables.zeros(clique, levels);
      Factor noise = Tables.zeros(clique, levels);
      for (LogKernelTable piece : pieces) {
        int[] scope = Tables.shared(clique, piece.scope());
        LogKernelTable part = piece.restrict(scope, reference, levels);
        Factor terms = mobiusTransform(part.table(), -1);
        Tables.add(sum, 1, terms, scope, reference, levels);
        double[] values = terms.logValues();
        // A term written with the coefficient 0 is still part of the formula.
        double minSize = Tables.isNeutral(piece.table()) ? Double.MIN_VALUE : 0;
        Arrays.setAll(values, i -> Math.max(minSize, Math.abs(values[i])));
        Tables.add(size, 1, terms, scope, reference, levels);
        double[] errors = part.errors();
        if (errors != null) {
          Tables.add(
              noise, 1, mobiusTransform(new Factor(scope, errors), 1), scope, reference, levels);
        }
      }
      double[] allowances = allowed == null ? new double[termMasks.length] : allowed;
      allowed = allowances;
      for (int cell = 0; cell < termMasks.length; cell++) {
        if ((termMasks[cell] & block) != 0) {
          double scale = size.logValues()[cell];
          double value = sum.logValues()[cell];
          double error = noise.logValues()[cell];
          allowances[cell] =
              Math.max(
                  allowances[cell], CancellationCheck.allowance(tolerance, value, scale) + error);
          if (written
              && Integer.bitCount(termMasks[cell]) > 1
              && CancellationCheck.isTooCoarse(error, value)) {
            worstConflicts.noteCoarseRounding();
          }
          lacking[cell] |= scale == 0;
        }
      }
      return sum.logValues();
    }

    /**
     * The pieces that hold a term of this clique. Such a piece has two of its variables, so the
     * longest list, usually that of the conditional's own variable, need not be read.
     */
    List<LogKernelTable> relevantPieces(Indexed indexed) {
      if (clique.length == 1) {
        return indexed.with(clique[0]);
      }
      int longest = clique[0];
      for (int v : clique) {
        longest = indexed.with(v).size() > indexed.with(longest).size() ? v : longest;
      }
      List<LogKernelTable> pieces = new ArrayList<>();
      for (int v : Tables.without(clique, new int[] {longest})) {
        for (LogKernelTable piece : indexed.with(v)) {
          int[] shared = Tables.shared(clique, piece.scope());
          if (shared.length > 1 && shared[shared[0] == longest ? 1 : 0] == v) {
            pieces.add(piece);
          }
        }
      }
      return pieces;
    }

    void report() {
      int[] overlaps = null;
      for (int cell = 0; cell < termMasks.length; cell++) {
        double gap = highest[cell] - lowest[cell];
        if (gap <= (allowed == null ? 0 : allowed[cell])
            || ((termMasks[cell] & blocksOfTables) != 0 && gap <= tolerance)
            || (clique.length > 1 && Integer.bitCount(termMasks[cell]) == 1)
            || !support.allows(clique, cell)) {
          continue;
        }
        overlaps = overlaps == null ? earlierOverlaps() : overlaps;
        if (!isSubsetOfAny(termMasks[cell], overlaps) && worstConflicts.count(gap, lacking[cell])) {
          keep(cell, gap);
        }
      }
    }

    void keep(int cell, double gap) {
      int size = Integer.bitCount(termMasks[cell]);
      int[] scope = new int[size];
      int[] at = new int[size];
      for (int axis = clique.length - 1, rest = cell; axis >= 0; axis--) {
        if ((termMasks[cell] >> axis & 1) != 0) {
          scope[--size] = clique[axis];
          at[size] = rest % levels[clique[axis]];
        }
        rest /= levels[clique[axis]];
      }
      worstConflicts.keep(scope, at, gap, lacking[cell]);
    }

    /** The parts of this clique whose terms an earlier clique has reported. */
    int[] earlierOverlaps() {
      return Arrays.stream(clique)
          .mapToObj(TermComparison.this::earlierCliques)
          .flatMap(List::stream)
          .mapToInt(this::bits)
          .filter(bits -> Integer.bitCount(bits) > 1)
          .distinct()
          .toArray();
    }

    int bits(int[] variables) {
      int bits = 0;
      for (int v : variables) {
        int axis = Tables.indexOf(clique, v);
        bits |= axis < 0 ? 0 : 1 << axis;
      }
      return bits;
    }
  }

  private static boolean isSubsetOfAny(int bits, int[] sets) {
    for (int set : sets) {
      if ((bits & ~set) == 0) {
        return true;
      }
    }
    return false;
  }

  /**
   * Along each axis in turn, adds {@code sign} times the slice at y⁰ to every other slice, in
   * place. With -1 this is the Möbius inversion from values to coefficients; with +1 it carries
   * error bounds through that inversion.
   */
  private Factor mobiusTransform(Factor table, double sign) {
    double[] values = table.logValues();
    int stride = values.length;
    for (int v : table.variables()) {
      int span = stride;
      stride /= levels[v];
      for (int start = 0; start < values.length; start += span) {
        int base = start + reference[v] * stride;
        for (int slice = start; slice < start + span; slice += stride) {
          if (slice != base) {
            for (int i = 0; i < stride; i++) {
              values[slice + i] += sign * values[base + i];
            }
          }
        }
      }
    }
    return table;
  }
}
