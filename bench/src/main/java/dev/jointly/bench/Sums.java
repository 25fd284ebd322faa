package dev.jointly.bench;

import static dev.jointly.bench.Workload.STRONG;
import static dev.jointly.bench.Workload.WEAK;

import dev.jointly.Joint;
import dev.jointly.Jointly;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** The suites of dense models and of lattices. */
final class Sums {
  private Sums() {}

  static void dense(Bench bench) {
    int threads = bench.jointly().settings().threads();
    network(bench, 10, 1, 0);
    network(bench, 28, 2, 0);
    double weak = network(bench, 32, 2, 0.75);
    // Such couplings take the plain product, which is twice the work.
    bench.strong(Workload.dense(32, STRONG, bench.seed()), 2 * weak);
    bench.gaps().add(bench.marginals(Workload.dense(32, WEAK, bench.seed()), 3, weak));
    weak = network(bench, 36, 2, 0.8);
    bench.strong(Workload.dense(36, STRONG, bench.seed()), 2 * weak);
    scores(bench, "16 ordinal scores of 4 levels", 16, new double[] {0, 1, 2, 3});
    scores(bench, "8 variables on 16 symmetric nodes", 8, chebyshevNodes(16));
    Shape five = Shape.complete("dense, 16 variables of 5 levels", Shape.equal(16, 5));
    Random random = new Random(bench.seed());
    int[] mixed = IntStream.generate(() -> random.nextInt(3, 8)).limit(14).toArray();
    for (Shape shape :
        List.of(
            five,
            Shape.complete("dense, 14 variables of 3 to 7 levels", mixed),
            Shape.complete("dense, 33 nodes and 30 three-way terms", Shape.equal(33, 2))
                .plus(30, 3, bench.seed()))) {
      Job job = bench.logZ(shape.workload(WEAK, bench.seed())).operations(shape.states(), threads);
      weak = bench.gaps().add(job.share(shape.equals(five) ? 0.8 : 0.75));
      bench.strong(shape.workload(STRONG, bench.seed()), weak);
    }
    try (Jointly alone = Jointly.open(bench.jointly().settings().withThreads(1))) {
      oneThread(bench, alone, Workload.dense(36, WEAK, bench.seed()), 0x1p35);
      oneThread(bench, alone, five.workload(WEAK, bench.seed()), five.states());
    }
    if (bench.thorough()) {
      double free = network(bench, 40, 2, 0.8);
      Workload large = Workload.dense(40, WEAK, bench.seed());
      try (Jointly capped = Jointly.open(bench.jointly().settings().withMaxMemory("256m"))) {
        bench
            .gaps()
            .add(
                new Job(
                        large.name() + ", in 256 MB",
                        () -> capped.joint(large.model().get()).logZ())
                    .within(1 / 0.9, "no cap", () -> free));
      }
    }
  }

  /** Times a binary network beside NumPy, unless no speed-up is asked. */
  private static double network(Bench bench, int nodes, double speedUp, double share) {
    Workload workload = Workload.dense(nodes, WEAK, bench.seed());
    Job job = bench.logZ(workload).share(share);
    job.operations(Math.scalb(1.0, nodes < 24 ? nodes : nodes - 1), job.threads);
    if (speedUp > 0 && bench.gaps().wants(job.name)) {
      job.faster(speedUp, "NumPy", bench.peer(), agreed(bench, workload));
    }
    return bench.gaps().add(job);
  }

  /** Bilinear terms in some scores, with 2³² states, beside NumPy's product for as many. */
  private static void scores(Bench bench, String name, int count, double[] scores) {
    int levels = scores.length;
    double top = scores[levels - 1];
    Random random = new Random(bench.seed());
    StringBuilder scopes = new StringBuilder();
    StringBuilder tables = new StringBuilder();
    for (int v = 0; v < count; v++) {
      for (int u = 0; u <= v; u++) {
        double slope = random.nextDouble(-WEAK, WEAK) / (top * top);
        int cells = u == v ? levels : levels * levels;
        scopes.append(u == v ? "\n1 " + v : "\n2 " + u + " " + v);
        tables.append('\n').append(cells);
        for (int i = 0; i < cells; i++) {
          double log =
              u == v ? random.nextDouble(-1, 1) : slope * scores[i / levels] * scores[i % levels];
          tables.append(' ').append(Math.exp(log));
        }
      }
    }
    String text =
        "MARKOV\n%s\n%s\n%s%s%s"
            .formatted(
                count, (levels + " ").repeat(count), count * (count + 1) / 2, scopes, tables);
    Job job = bench.logZ(Workload.file("dense, " + name, Workload.temporary(".uai", text)));
    if (bench.gaps().wants(job.name)) {
      JsonNode peer = agreed(bench, Workload.dense(32, WEAK, bench.seed()));
      job.faster(2, "NumPy on 32 nodes", bench.peer(), peer);
    }
    bench.gaps().add(job);
  }

  private static double[] chebyshevNodes(int count) {
    return IntStream.range(0, count)
        .mapToDouble(i -> -Math.cos(Math.PI * (i + 0.5) / count))
        .toArray();
  }

  private static void oneThread(Bench bench, Jointly alone, Workload workload, double states) {
    bench
        .gaps()
        .add(
            new Job(
                    workload.name() + ", one thread",
                    () -> alone.joint(workload.model().get()).logZ())
                .operations(states, 1)
                .share(0.8));
  }

  private static JsonNode agreed(Bench bench, Workload workload) {
    JsonNode prepared = bench.peer().ask(workload.request());
    Peer.requireAgreement(workload.name(), prepared, bench.joint(workload).logZ().value());
    return prepared;
  }

  /** The peer always runs the homogeneous lattice. */
  static void lattices(Bench bench) {
    for (int[] size : new int[][] {{20, 100}, {16, 100}, {24, 100}}) {
      Workload plain = Workload.lattice(size[0], size[1]);
      JsonNode numba = agreed(bench, plain);
      double seconds = bench.gaps().add(bench.logZ(plain).faster(10, "numba", bench.peer(), numba));
      bench
          .gaps()
          .add(
              bench
                  .logZ(Workload.lattice(size[0], 10_000))
                  .within(2, "100 columns", () -> seconds));
      Workload perSite = Workload.perSite(size[0], size[1], WEAK, bench.seed());
      double weak = bench.gaps().add(bench.logZ(perSite).faster(2, "numba", bench.peer(), numba));
      if (size[0] == 20) {
        Shape shape = Shape.lattice(plain.name() + ", shuffled UAI file", 2, size);
        bench
            .gaps()
            .add(
                bench
                    .logZ(shape.workload(WEAK, bench.seed()))
                    .faster(1.5, "numba", bench.peer(), numba));
        bench.strong(Workload.perSite(size[0], size[1], STRONG, bench.seed()), weak);
        bench.gaps().add(bench.marginals(perSite, 4, weak));
      }
      if (size[0] == 24) {
        Joint joint = bench.joint(perSite);
        bench
            .gaps()
            .add(
                new Job("one draw, " + perSite.name(), () -> joint.sample(1, 1))
                    .within(4, "log Z", () -> weak));
      }
    }
  }
}
