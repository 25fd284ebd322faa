package dev.jointly.bench;

import static dev.jointly.internal.engine.schedule.Amounts.time;

import dev.jointly.Jointly;
import dev.jointly.Model;
import dev.jointly.Settings;
import dev.jointly.nd4j.FromNd4j;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Times Jointly beside the same sums in ND4J's own operations, and prints the ratios. */
@Command(name = "bench/run nd4j", mixinStandardHelpOptions = true)
public final class BesideNd4j implements Runnable {
  private static final int TURNS = 3;
  private static final double TURN_SECONDS = 0.5;

  @Option(names = "--threads", description = "For Jointly and ND4J alike.")
  private int threads = Runtime.getRuntime().availableProcessors();

  @Option(names = "--small", description = "Toy sizes, to see that the answers agree.")
  private boolean small;

  private BesideNd4j() {}

  /** Prints the table. */
  public static void main(String[] args) {
    System.exit(new CommandLine(new BesideNd4j()).execute(args));
  }

  @Override
  public void run() {
    Nd4j.create(1);
    Nd4j.getEnvironment().setMaxThreads(threads);
    Nd4j.getEnvironment().setMaxMasterThreads(threads);
    Nd4j.factory().blas().setMaxThreads(threads);
    Report.table(
        "Beside ND4J (threads: %s, OpenBLAS kernel: %s)"
            .formatted(
                threads, System.getenv().getOrDefault("OPENBLAS_CORETYPE", "its own choice")),
        "Work",
        "Jointly",
        "ND4J",
        "Speed-up");
    Settings settings = Settings.defaults().withThreads(threads).withBackend("simd");
    try (Jointly jointly = Jointly.open(settings)) {
      for (int nodes : small ? List.of(13) : List.of(28, 32, 36)) {
        dense(jointly, nodes);
      }
      lattice(jointly, small ? 8 : 20, 100);
      lattice(jointly, small ? 7 : 14, 179);
    }
  }

  /** Both sides start from the same arrays. */
  private static void dense(Jointly jointly, int nodes) {
    Workload workload = Workload.dense(nodes);
    INDArray intercepts = Nd4j.createFromArray((double[]) field(workload, "intercepts"));
    INDArray slopes = Nd4j.createFromArray((double[][]) field(workload, "coefficients"));
    int largest = (nodes - 1) / 3;
    row(
        jointly,
        workload.name(),
        () -> FromNd4j.network(intercepts, slopes).build(),
        IntStream.rangeClosed(largest - 1, largest)
            .<DoubleSupplier>mapToObj(size -> new Nd4jDense(intercepts, slopes, size))
            .toList());
  }

  private static void lattice(Jointly jointly, int rows, int cols) {
    Workload workload = Workload.lattice(rows, cols);
    Nd4jLattice.Shape shape =
        new Nd4jLattice.Shape(
            rows,
            cols,
            (double) field(workload, "alpha"),
            (double) field(workload, "beta1"),
            (double) field(workload, "beta2"));
    row(
        jointly,
        workload.name(),
        workload.model(),
        IntStream.rangeClosed(Math.ceilDiv(rows, 7), Math.ceilDiv(rows, 3))
            .<DoubleSupplier>mapToObj(passes -> new Nd4jLattice(shape, passes))
            .toList());
  }

  /** Times the fastest of the peer's variants, each of which must agree with Jointly. */
  private static void row(
      Jointly jointly, String name, Supplier<Model> model, List<DoubleSupplier> variants) {
    DoubleSupplier sum = () -> jointly.joint(model.get()).logZ().value();
    double logZ = sum.getAsDouble();
    Runnable own = agreeing(name, sum, logZ);
    Runnable peer =
        variants.stream()
            .map(variant -> agreeing(name + " in ND4J", variant, logZ))
            .map(variant -> Map.entry(variant, Timing.fastest(variant, 1.5)))
            .min(Comparator.comparing(Map.Entry::getValue))
            .orElseThrow()
            .getKey();
    double ownSeconds = Timing.warm(own);
    double peerSeconds = Timing.warm(peer);
    for (int turn = 0; turn < TURNS; turn++) {
      ownSeconds = Math.min(ownSeconds, Timing.fastest(own, TURN_SECONDS));
      peerSeconds = Math.min(peerSeconds, Timing.fastest(peer, TURN_SECONDS));
    }
    Report.row(name, time(ownSeconds), time(peerSeconds), Report.ratio(peerSeconds / ownSeconds));
  }

  /** A ratio means nothing unless both sides computed the same thing. */
  private static Runnable agreeing(String name, DoubleSupplier sum, double logZ) {
    return () -> {
      double found = sum.getAsDouble();
      if (!(Math.abs(found - logZ) < 1e-9)) {
        throw new IllegalStateException(name + " gave " + found + ", not " + logZ);
      }
    };
  }

  private static Object field(Workload workload, String key) {
    return Objects.requireNonNull(workload.request().get(key));
  }
}
