package dev.jointly.bench;

import dev.jointly.Data;
import dev.jointly.Model;
import dev.jointly.PeerInputs;
import dev.jointly.Sites;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.graph.Incidence;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** The suite of exact fits, beside one log Z of the same size and beside NumPy. */
final class Fits {
  private static final int ROWS = 3000;
  private static final int SWEEPS = 30;

  private Fits() {}

  static void suite(Bench bench) {
    network(bench, 24);
    if (bench.thorough()) {
      network(bench, 32);
    }
    Workload lattice = Workload.lattice(14, 179);
    double[] field = draws(lattice.model().get(), 1)[0];
    // A covariate of zeros has the lattice swept to its middle, as the fit sweeps it.
    Supplier<Model> swept =
        () ->
            Model.lattice(14, 179)
                .alpha(-0.3)
                .beta1(0.4)
                .beta2(0.6)
                .covariate("none", new double[14][179], 0)
                .build();
    double[][] grid = new double[14][];
    Arrays.setAll(grid, i -> Arrays.copyOfRange(field, 179 * i, 179 * (i + 1)));
    bench
        .gaps()
        .add(
            new Job("fit " + lattice.name(), () -> bench.jointly().fitLattice(Sites.of(grid)))
                .command("fit", "lattice", Workload.csv("", grid))
                .within(
                    25,
                    "a swept log Z",
                    () -> Timing.warm(() -> bench.jointly().joint(swept.get()).logZ())));
  }

  private static void network(Bench bench, int nodes) {
    Workload workload = Workload.dense(nodes, Workload.WEAK, bench.seed());
    double[][] rows = draws(workload.model().get(), ROWS);
    List<String> names = IntStream.range(0, nodes).mapToObj(v -> "x" + v).toList();
    Data data = Data.of(names, rows);
    Job job =
        new Job("fit network, " + nodes + " items", () -> bench.jointly().fitNetwork(data))
            .command("fit", "network", Workload.csv(String.join(",", names), rows));
    if (nodes > 24) {
      job.within(80, "log Z", () -> Timing.warm(() -> bench.joint(workload).logZ()));
    } else {
      // The peer's one number is its log-likelihood here.
      JsonNode prepared = bench.peer().ask(Map.of("op", "fit", "rows", rows));
      Peer.requireAgreement(
          job.name,
          prepared,
          bench.jointly().fitNetwork(data).likelihood().orElseThrow().logLikelihood());
      job.faster(10, "NumPy", bench.peer(), prepared);
    }
    bench.gaps().add(job);
  }

  /** Seeded data from Gibbs sweeps, which need only resemble the model. */
  private static double[][] draws(Model model, int count) {
    FactorGraph graph = PeerInputs.assemble(model).graph();
    int[] state = new int[graph.levels().length];
    int[][] factors =
        Incidence.invert(
            state.length, graph.factors().stream().map(Factor::variables).toArray(int[][]::new));
    Random random = new Random(count);
    double[][] draws = new double[count][];
    for (int d = 0; d < count; d++) {
      for (int step = 0; step < SWEEPS * state.length; step++) {
        int v = step % state.length;
        double logit = 0;
        for (int level = 0; level < 2; level++) {
          state[v] = level;
          for (int f : factors[v]) {
            logit += (2 * level - 1) * graph.factors().get(f).logValueAt(state, graph.levels());
          }
        }
        state[v] = random.nextDouble() < 1 / (1 + Math.exp(-logit)) ? 1 : 0;
      }
      draws[d] = IntStream.of(state).asDoubleStream().toArray();
    }
    return draws;
  }
}
