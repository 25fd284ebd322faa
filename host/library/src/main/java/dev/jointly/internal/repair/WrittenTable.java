package dev.jointly.internal.repair;

import dev.jointly.internal.compatibility.states.ConditionalLayout;
import dev.jointly.internal.compatibility.states.NormalisedTable;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.io.ModelWriter;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.model.ModelBuilder;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A conditional as a table in a model file.
 *
 * @param probabilities in row-major order, with the given variables first
 */
record WrittenTable(Variables variables, Conditional source, int[] given, double[] probabilities) {
  private static final double NO_EFFECT = 1e-12;

  /** A table over a conditional's cells, less any new variable that has no effect on it. */
  static WrittenTable of(Variables variables, ConditionalLayout layout, double[] probabilities) {
    int[] levels = variables.levels();
    int[] origin = new int[levels.length];
    int[] own = NormalisedTable.scope(layout.conditional(), levels);
    // A model file has no subnormal numbers.
    double[] values =
        Arrays.stream(probabilities).map(p -> p < Double.MIN_NORMAL ? 0 : p).toArray();
    Factor table = new Factor(layout.cellScope(), values);
    for (int v : Tables.without(layout.conditions(), own)) {
      Factor fewer =
          Tables.restrict(table, Tables.without(table.variables(), new int[] {v}), origin, levels);
      double[] whole = table.logValues();
      double[] broadcast = Tables.restrict(fewer, table.variables(), origin, levels).logValues();
      if (IntStream.range(0, whole.length)
          .allMatch(i -> Math.abs(whole[i] - broadcast[i]) <= NO_EFFECT * whole[i])) {
        table = fewer;
      }
    }
    int[] given = Tables.without(table.variables(), layout.conditional().block());
    return new WrittenTable(variables, layout.conditional(), given, table.logValues());
  }

  List<String> of() {
    return List.copyOf(variables.names(source.block()));
  }

  /** The variables that it depends on, and its source did not. */
  List<String> gained() {
    int[] own = NormalisedTable.scope(source, variables.levels());
    return List.copyOf(variables.names(Tables.without(given, own)));
  }

  Map<String, Object> keys() {
    Map<String, Object> keys = new LinkedHashMap<>();
    keys.put("of", of().size() == 1 ? of().getFirst() : of());
    keys.put("given", variables.names(given));
    keys.put("marginal_over", variables.names(source.marginalOver()));
    keys.values().removeIf(List.of()::equals);
    int[] shape =
        IntStream.concat(Arrays.stream(given), Arrays.stream(source.block()))
            .map(v -> variables.levels()[v])
            .toArray();
    keys.put("table", new ModelWriter.Table(shape, probabilities));
    return keys;
  }

  void addTo(ModelBuilder<?> model) {
    model
        .of(names(source.block()))
        .given(names(given))
        .marginalOver(names(source.marginalOver()))
        .table(probabilities);
  }

  private String[] names(int[] scope) {
    return variables.names(scope).toArray(new String[0]);
  }
}
