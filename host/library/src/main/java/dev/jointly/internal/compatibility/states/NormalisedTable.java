package dev.jointly.internal.compatibility.states;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.LogSumExp;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.LogKernelTable;
import dev.jointly.internal.model.Tables;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Turns a conditional of any form into one table of log probabilities. */
public final class NormalisedTable {
  private NormalisedTable() {}

  /** The variables of that table, in ascending order. */
  public static int[] scope(Conditional conditional, int[] levels) {
    IntStream read = conditional.pieces().stream().flatMapToInt(p -> Arrays.stream(p.scope()));
    return Tables.varying(
        IntStream.concat(Arrays.stream(conditional.block()), read).distinct().toArray(), levels);
  }

  /** The table. A condition under which every weight is 0 stays 0 throughout. */
  public static LogKernelTable of(Conditional conditional, int[] levels) {
    int[] scope = scope(conditional, levels);
    if (conditional.isTable() && Arrays.equals(conditional.pieces().getFirst().scope(), scope)) {
      return conditional.pieces().getFirst();
    }
    Factor table = Tables.zeros(scope, levels);
    double error = 0;
    int[] origin = new int[levels.length];
    for (LogKernelTable piece : conditional.pieces()) {
      Tables.add(table, 1, piece.table(), scope, origin, levels);
      double[] errors = piece.errors();
      error += errors == null ? piece.commonError() : Arrays.stream(errors).max().orElse(0);
    }
    double[] logs = table.logValues();
    int[] rest = Tables.without(scope, conditional.block());
    IndexProjection condition = new IndexProjection(scope, rest, levels);
    double[] totals = LogSumExp.byGroup(logs, condition::at, (int) Tables.cells(rest, levels));
    for (int cell = 0; cell < logs.length; cell++) {
      if (logs[cell] > Double.NEGATIVE_INFINITY) {
        logs[cell] -= totals[condition.at(cell)];
      }
    }
    return LogKernelTable.of(table, null, error);
  }

  /** Whether every condition has a distribution. */
  public static boolean coversEveryCondition(LogKernelTable table, int[] block, int[] levels) {
    if (!table.hasZero()) {
      return true;
    }
    int[] rest = Tables.without(table.scope(), block);
    IndexProjection condition = new IndexProjection(table.scope(), rest, levels);
    return Arrays.stream(
            LogSumExp.byGroup(
                table.table().logValues(), condition::at, (int) Tables.cells(rest, levels)))
        .allMatch(Double::isFinite);
  }
}
