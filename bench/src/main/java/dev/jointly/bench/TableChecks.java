package dev.jointly.bench;

import dev.jointly.Jointly;
import dev.jointly.Model;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.io.GridFile;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.oddsratio.Compatibility;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** The suite of the check: on dense tables beside NumPy, and on tables with zeros. */
final class TableChecks {
  /** Not the default, so that the model does not answer from memory. */
  private static final double TOLERANCE = Math.nextUp(Compatibility.DEFAULT_TOLERANCE);

  private record Written(Path model, List<String> arrays) {}

  private TableChecks() {}

  static void suite(Bench bench) {
    Jointly jointly = bench.jointly();
    Written files = write(6, 16, 0);
    Model dense = Model.read(files.model());
    JsonNode prepared = bench.peer().ask(Map.of("op", "tables", "paths", files.arrays()));
    // The peer's one number is its largest gap here.
    if (prepared.path("log_z").asDouble(0) > TOLERANCE) {
      throw new IllegalStateException("the peer finds a conflict: " + prepared);
    }
    bench
        .gaps()
        .add(
            new Job("check, six tables of 16⁶ cells", () -> check(jointly, dense))
                .command("check", files.model())
                .bytes(6 * 0x1p24 * Double.BYTES)
                .faster(5, "NumPy", bench.peer(), prepared));
    Model few = Model.read(write(3, 46, 0.3).model());
    Path file = write(3, 99, 0.3).model();
    Model many = Model.read(file);
    bench
        .gaps()
        .add(
            new Job("check, three tables of 10⁶ cells with zeros", () -> check(jointly, many))
                .command("check", file)
                .within(
                    12,
                    "a tenth of it",
                    () -> Timing.fastest(() -> check(jointly, few), Gaps.TURN_SECONDS)));
  }

  private static void check(Jointly jointly, Model model) {
    if (jointly.check(model, TOLERANCE).verdict() != Compatibility.Verdict.COMPATIBLE) {
      throw new IllegalStateException("the conditionals of a joint must be compatible");
    }
  }

  /** The full conditionals of a seeded joint, in which about this share of the cells is 0. */
  private static Written write(int count, int size, double zeros) {
    int[] levels = new int[count];
    Arrays.fill(levels, size);
    Variables variables = Variables.numbered(levels, v -> "v" + v);
    int[] all = IntStream.range(0, count).toArray();
    double[] weights =
        new Random(size)
            .doubles((long) Tables.cells(all, levels))
            .map(u -> u < zeros ? 0 : 0.1 + u)
            .toArray();
    StringBuilder text = new StringBuilder("variables:\n");
    variables.list().forEach(v -> text.append("  %s: %s\n".formatted(v.name(), v.levelNames())));
    text.append("conditionals:\n");
    List<String> arrays = new ArrayList<>();
    for (int v : all) {
      int[] given = Tables.without(all, new int[] {v});
      int[] axes = IntStream.concat(IntStream.of(given), IntStream.of(v)).toArray();
      double[] table =
          Tables.restrict(new Factor(all, weights), axes, new int[count], levels).logValues();
      for (int start = 0; start < table.length; start += size) {
        double sum = Math.max(Double.MIN_NORMAL, Arrays.stream(table, start, start + size).sum());
        for (int cell = start; cell < start + size; cell++) {
          table[cell] /= sum;
        }
      }
      Path file = Workload.temporary(".npy", "");
      GridFile.write(file, variables.list(), table);
      arrays.add(file.toString());
      text.append(
          "  - {of: v%s, given: %s, table: {file: %s}}\n"
              .formatted(v, variables.names(given), file.getFileName()));
    }
    return new Written(Workload.temporary(".yaml", text.toString()), arrays);
  }
}
