package dev.jointly.bench;

import dev.jointly.Data;
import dev.jointly.Model;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** The rows of {@code fit joint}: two mixed families, and a long file with few patterns. */
final class FamilyFits {
  private static final double WARM_SECONDS = 0.05;
  private static final double PROCESS_SECONDS = 1.5;

  /** Files for a family in which each variable is regressed on all the others. */
  private record Files(Path model, Path data) {
    Job fit(Bench bench, String name) {
      return new Job(name, () -> bench.jointly().fitJoint(Model.read(model), Data.read(data)));
    }
  }

  private FamilyFits() {}

  static void suite(Bench bench) {
    Random random = new Random(bench.seed());
    mixed(bench, "fit joint, 3 mixed with empty cells", simulate(2, 1, 200, 0.3, random));
    mixed(bench, "fit joint, 12 mixed", simulate(8, 4, 400, 0, random));
    String name = "fit joint, a million rows";
    if (bench.gaps().wants(name)) {
      Files files = simulate(0, 3, 1_000_000, 0, random);
      bench
          .gaps()
          .add(
              files
                  .fit(bench, name)
                  .within(1.5, "reading the file", () -> Timing.warm(() -> Data.read(files.data))));
    }
  }

  private static void mixed(Bench bench, String name, Files files) {
    bench.gaps().add(files.fit(bench, name).within(1, "the target", () -> WARM_SECONDS));
    bench
        .gaps()
        .add(
            files
                .fit(bench, name + ", as a process")
                .command("fit", "joint", files.model, files.data)
                .wholeProcess()
                .within(1, "the target", () -> PROCESS_SECONDS));
  }

  /** The columns share one latent factor, and the binary ones are cut at 0. */
  private static Files simulate(int normal, int binary, int count, double empty, Random random) {
    List<String> names = IntStream.range(0, normal + binary).mapToObj(v -> "v" + v).toList();
    StringBuilder variables = new StringBuilder("variables:\n");
    StringBuilder conditionals = new StringBuilder("conditionals:\n");
    for (int v = 0; v < names.size(); v++) {
      variables.append("  %s: %s\n".formatted(names.get(v), v < normal ? "real" : "binary"));
      conditionals.append(
          "  - {formula: '%s ~ .', family: %s}\n"
              .formatted(names.get(v), v < normal ? "normal" : "bernoulli"));
    }
    double[][] rows = new double[count][names.size()];
    for (double[] row : rows) {
      double factor = random.nextGaussian();
      Arrays.setAll(
          row,
          v -> {
            double value = 0.7 * factor + random.nextGaussian();
            return random.nextDouble() < empty
                ? Double.NaN
                : v < normal ? value : value > 0 ? 1 : 0;
          });
    }
    return new Files(
        Workload.temporary(".yaml", variables.append(conditionals).toString()),
        Workload.csv(String.join(",", names), rows));
  }
}
