package dev.jointly.bench;

import dev.jointly.Model;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import tools.jackson.databind.JsonNode;

/** Lattices of four levels with a table on every edge, beside NumPy and numba. */
final class PottsLattices {
  private static final double[] ALPHA = {0, 0.2, -0.1, 0.3};

  private PottsLattices() {}

  /** A column takes the same time at any length, so only a long run has all 100. */
  static void suite(Bench bench) {
    Workload workload = workload(12, bench.thorough() ? 100 : 32, bench.seed());
    if (bench.gaps().wants(workload.name())) {
      JsonNode peer = bench.peer().ask(workload.request());
      Peer.requireAgreement(workload.name(), peer, bench.joint(workload).logZ().value());
      bench.gaps().add(bench.logZ(workload).faster(2, "NumPy or numba", bench.peer(), peer));
    }
  }

  static Workload workload(int rows, int cols, long seed) {
    Random random = new Random(seed + rows);
    double[][][] betas = new double[2][rows][];
    for (double[][] beta : betas) {
      Arrays.setAll(beta, _ -> random.doubles(cols, 0.5, 1.1).toArray());
    }
    String text =
        "lattice: {family: categorical, levels: 4, rows: %s, cols: %s, alpha: %s, beta1: {file: %s}, beta2: {file: %s}}"
            .formatted(
                rows,
                cols,
                Arrays.toString(ALPHA),
                Workload.csv("", betas[0]),
                Workload.csv("", betas[1]));
    return new Workload(
        "Potts, 4 levels, " + rows + "×" + cols + ", per-site values",
        () -> Model.lattice(rows, cols).categorical(ALPHA).beta1(betas[0]).beta2(betas[1]).build(),
        Map.of("op", "potts", "alpha", ALPHA, "beta1", betas[0], "beta2", betas[1]),
        List.of(Workload.temporary(".yaml", text).toString()));
  }
}
