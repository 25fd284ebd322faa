package dev.jointly.internal.compiled;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.graph.SufficientStatistics;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.model.FactorProduct;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.text.ComputedList;
import dev.jointly.variable.Variable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Compiles a product of tables, whose parameters are their log values. */
public final class FactorCompiler {
  private FactorCompiler() {}

  /** The sum over the states that agree with the given values. It is not renormalised. */
  public static LogLinearModel compile(
      FactorProduct product, Given given, ContractionEngine engine) {
    Variables variables = product.variables();
    List<Factor> factors = product.factors();
    int[][] scopes = factors.stream().map(Factor::variables).toArray(int[][]::new);
    // A given variable keeps one level, and each table keeps the entries at that level.
    int[] levels = variables.levels().clone();
    Arrays.stream(given.fixed()).forEach(v -> levels[v] = 1);
    GraphStructure whole = GraphStructure.untied(variables.levels(), scopes);
    GraphStructure kept = GraphStructure.untied(levels, scopes);
    return new LogLinearModel(
        names(variables, whole),
        GraphTables.logValues(factors),
        kept,
        new double[kept.entries()],
        kept.entries() == whole.entries()
            ? SufficientStatistics.identity(whole.entries())
            : selection(whole, kept, given.over(new int[levels.length], variables), given),
        engine);
  }

  private static SufficientStatistics selection(
      GraphStructure whole, GraphStructure kept, int[] state, Given given) {
    SufficientStatistics.Builder selection =
        SufficientStatistics.builder(kept.entries(), whole.entries());
    for (int f = 0; f < whole.tableCount(); f++) {
      int[] scope = whole.scopes()[f];
      Factor places =
          new Factor(scope, IntStream.range(0, whole.size(f)).asDoubleStream().toArray());
      double[] chosen =
          Tables.restrict(places, given.free(scope), state, whole.levels()).logValues();
      for (int entry = 0; entry < chosen.length; entry++) {
        selection.add(kept.offset(f) + entry, whole.offset(f) + (int) chosen[entry], 1);
      }
    }
    return selection.build();
  }

  /** The entry of the second table at which a is 0 and b is 1 is named {@code f2:a=0:b=1}. */
  private static List<String> names(Variables variables, GraphStructure structure) {
    int[] starts = IntStream.range(0, structure.tableCount()).map(structure::offset).toArray();
    return new ComputedList<>(
        structure.entries(),
        entry -> {
          int found = Arrays.binarySearch(starts, entry);
          int f = found < 0 ? -found - 2 : found;
          int[] scope = structure.scopes()[f];
          String name = "";
          for (int axis = scope.length - 1, rest = entry - starts[f]; axis >= 0; axis--) {
            Variable variable = variables.get(scope[axis]);
            List<String> levels = variable.levelNames();
            name = ":" + variable.name() + "=" + levels.get(rest % levels.size()) + name;
            rest /= levels.size();
          }
          return "f" + (f + 1) + name;
        });
  }
}
