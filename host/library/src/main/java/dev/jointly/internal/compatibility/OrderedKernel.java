package dev.jointly.internal.compatibility;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.LogKernelTable;
import dev.jointly.internal.model.Tables;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Theorem 1's kernel for conditionals in order of trust. Each contributes log g(y_new | c) − log
 * g(y⁰_new | c), where y_new is the part of its block that no earlier one covered, and c has the
 * covered variables at y⁰ and the others at y.
 */
record OrderedKernel(int[] levels, int[] reference) {
  /** The contributions of the conditionals from index {@code from} on, one factor per scope. */
  List<Factor> factors(List<Conditional> ordered, int from) {
    boolean[] covered = new boolean[levels.length];
    Map<int[], Factor> byScope = new TreeMap<>(Arrays::compare);
    for (int k = 0; k < ordered.size(); k++) {
      Conditional conditional = ordered.get(k);
      for (LogKernelTable piece : k < from ? List.<LogKernelTable>of() : conditional.pieces()) {
        int[] scope = Arrays.stream(piece.scope()).filter(v -> !covered[v]).toArray();
        int[] rest = Tables.without(scope, conditional.block());
        if (rest.length < scope.length) {
          byScope.merge(scope, ratio(piece, scope, rest, conditional), this::sum);
        }
      }
      for (int v : conditional.block()) {
        covered[v] = true;
      }
    }
    return new ArrayList<>(byScope.values());
  }

  private Factor ratio(LogKernelTable piece, int[] scope, int[] rest, Conditional conditional) {
    Factor ratio = Tables.restrict(piece.table(), scope, reference, levels);
    Tables.add(
        ratio, -1, Tables.restrict(ratio, rest, reference, levels), scope, reference, levels);
    double[] values = ratio.logValues();
    for (int cell = 0; piece.hasZero() && cell < values.length; cell++) {
      if (Double.isNaN(values[cell])) {
        // 0/0: the conditional rules this state out, whatever it says of y⁰.
        values[cell] = Double.NEGATIVE_INFINITY;
      } else if (values[cell] == Double.POSITIVE_INFINITY) {
        throw new NoAnswerException(
            conditional.origin()
                + " is zero at the reference level under some condition, so its odds ratios are"
                + " not defined; choose a 'reference' that is possible under every condition");
      }
    }
    return ratio;
  }

  private Factor sum(Factor total, Factor more) {
    Tables.add(total, 1, more, total.variables(), reference, levels);
    return total;
  }
}
