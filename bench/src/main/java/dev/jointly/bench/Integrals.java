package dev.jointly.bench;

import static dev.jointly.internal.engine.schedule.Amounts.count;

import dev.jointly.JointOptions;
import dev.jointly.Model;
import dev.jointly.internal.numerics.Cholesky;
import dev.jointly.model.NetworkBuilder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** The suite of continuous and mixed models, each beside its yardstick. */
final class Integrals {
  private static final int SIDE = 100;

  private Integrals() {}

  static void suite(Bench bench) {
    Peer peer = bench.peer();
    double[][] six = couplings(6, 0.4, 6);
    JsonNode sobol = peer.ask(Map.of("op", "sobol", "couplings", six));
    double exact = bench.jointly().joint(Model.read(quartic(six))).logZ().value();
    String name =
        "Sobol on the six, off by "
            + count(Math.abs(sobol.path("log_z").asDouble(Double.NaN) - exact))
            + ",";
    Gaps gaps = bench.gaps();
    gaps.add(
        job(bench, "6 quartic variables, all coupled", quartic(six), 1e-9)
            .faster(4, name, peer, sobol));
    gaps.add(
        job(bench, "8 quartic variables, to 1e-7", quartic(couplings(8, 0.4, 8)), 1e-7)
            .faster(1, "that Sobol rule", peer, sobol));
    gaps.add(
        job(bench, "a chain of 1,000 quartic variables", quartic(couplings(1000, 0.4, 1)), 1e-9)
            .faster(1, "that Sobol rule", peer, sobol));
    gaps.add(
        job(
                bench,
                "199 normal variables and a quartic one",
                repaired(couplings(200, 0.02, 200)),
                1e-9)
            .faster(1, "that Sobol rule", peer, sobol));
    double[][] mixed = couplings(50, 0.05, 50);
    Model dense = Workload.dense(20).model().get();
    Runnable parts =
        () -> {
          bench.jointly().joint(dense).logZ();
          factorise(mixed);
        };
    Path file = model(mixed, v -> v < 20, v -> v < 20 ? "0" : "-y" + v + "^2/2");
    gaps.add(
        job(bench, "20 binary and 30 normal variables", file, 1e-9)
            .within(5, "a 20-node network and one Cholesky factor", () -> Timing.warm(parts)));
    JsonNode field = peer.ask(Map.of("op", "autoregression", "side", SIDE, "beta", 0.24));
    Model model = autoregression();
    Peer.requireAgreement("the autoregression", field, bench.jointly().joint(model).logZ().value());
    gaps.add(
        new Job("autoregression on a 100×100 grid", () -> bench.jointly().joint(model).logZ())
            .faster(1 / 3.0, "SciPy's sparse LU", peer, field));
  }

  /** The call starts from a checked model, and the command from its file. */
  private static Job job(Bench bench, String name, Path file, double accuracy) {
    JointOptions options = JointOptions.defaults().withAccuracy(accuracy);
    Model model = Model.read(file);
    return new Job(name, () -> bench.jointly().joint(model, options).logZ())
        .command("logz", file, "--accuracy", accuracy);
  }

  /** A symmetric band matrix, with each variable's own slope on the diagonal. */
  private static double[][] couplings(int size, double spread, int band) {
    Random random = new Random(size);
    double[][] matrix = new double[size][size];
    for (int i = 0; i < size; i++) {
      matrix[i][i] = Math.rint(7e3 * random.nextGaussian()) / 1e4;
      for (int j = Math.max(0, i - band); j < i; j++) {
        matrix[i][j] = Math.rint(1e4 * spread * random.nextGaussian()) / 1e4;
        matrix[j][i] = matrix[i][j];
      }
    }
    return matrix;
  }

  private static Path quartic(double[][] couplings) {
    return model(couplings, _ -> false, v -> "-y" + v + "^4/4");
  }

  /** One normal mean has a square in it, and the squared variable has a quartic tail. */
  private static Path repaired(double[][] couplings) {
    return model(
        couplings,
        _ -> false,
        v -> (v == 1 ? "-y1^4/2" : "-y" + v + "^2/2") + (v < 2 ? " + 0.4*y0*y1^2" : ""));
  }

  private static Path model(double[][] couplings, IntPredicate binary, IntFunction<String> own) {
    StringBuilder text = new StringBuilder("variables:\n");
    for (int v = 0; v < couplings.length; v++) {
      text.append("  y%s: %s\n".formatted(v, binary.test(v) ? "binary" : "real"));
    }
    text.append("conditionals:\n");
    for (int v = 0; v < couplings.length; v++) {
      StringJoiner slope = new StringJoiner(" + ", own.apply(v) + " + y" + v + "*(", ")");
      for (int u = 0; u < couplings.length; u++) {
        if (couplings[v][u] != 0) {
          slope.add(couplings[v][u] + (u == v ? "" : "*y" + u));
        }
      }
      text.append("  - {of: y%s, log_density: \"%s\"}\n".formatted(v, slope));
    }
    return Workload.temporary(".yaml", text.toString());
  }

  private static void factorise(double[][] couplings) {
    int[] rows = IntStream.range(0, 900).filter(i -> i % 30 <= i / 30).map(i -> i / 30).toArray();
    int[] columns =
        IntStream.range(0, 900).filter(i -> i % 30 <= i / 30).map(i -> i % 30).toArray();
    double[] values = new double[rows.length];
    Arrays.setAll(
        values, i -> rows[i] == columns[i] ? 1 : -couplings[20 + rows[i]][20 + columns[i]]);
    if (!Cholesky.of(30, rows, columns, values).isPositiveDefinite()) {
      throw new IllegalStateException("the normal block must be proper");
    }
  }

  private static Model autoregression() {
    NetworkBuilder<Model> network = Model.network(new double[SIDE * SIDE]).normal(1);
    for (int v = 0; v < SIDE * SIDE; v++) {
      if (v % SIDE > 0) {
        network.slope(v, v - 1, 0.24).slope(v - 1, v, 0.24);
      }
      if (v >= SIDE) {
        network.slope(v, v - SIDE, 0.24).slope(v - SIDE, v, 0.24);
      }
    }
    return network.build();
  }
}
