package dev.jointly.bench;

import com.sun.management.ThreadMXBean;
import dev.jointly.Jointly;
import dev.jointly.Model;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The suite of how reading and planning grow with a model. Memory is what they allocate. */
final class Scaling {
  private Scaling() {}

  static void suite(Bench bench) {
    long seed = bench.seed();
    row(
        bench,
        "a per-site lattice, 12×",
        500,
        n -> Path.of(Workload.perSite(12, n, Workload.WEAK, seed).arguments().getFirst()));
    row(
        bench,
        "a shuffled UAI lattice of 3 levels, 5×",
        500,
        n -> Shape.lattice("", 3, 5, n).write(Workload.WEAK, seed));
    row(bench, "a chain of formulas, of ", 1000, Scaling::chain);
  }

  private static void row(Bench bench, String name, int size, IntFunction<Path> write) {
    Path small = write.apply(size);
    Path large = write.apply(10 * size);
    Runnable few = () -> plan(bench, small);
    Runnable many = () -> plan(bench, large);
    bench
        .gaps()
        .add(
            new Job("reading and planning " + name + 10 * size, many)
                .command("plan", large)
                .within(12, "a tenth of it", () -> Timing.fastest(few, Gaps.TURN_SECONDS))
                .remark(Report.ratio(allocated(many) / allocated(few)) + " the memory"));
  }

  private static void plan(Bench bench, Path file) {
    try (Jointly fresh = Jointly.open(bench.jointly().settings())) {
      fresh.joint(Model.read(file)).plan();
    }
  }

  private static double allocated(Runnable work) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    Timing.fastest(work, 1);
    long before = threads.getCurrentThreadAllocatedBytes();
    work.run();
    return (double) (threads.getCurrentThreadAllocatedBytes() - before);
  }

  private static Path chain(int length) {
    StringBuilder text = new StringBuilder("variables:\n");
    IntStream.range(0, length).forEach(v -> text.append("  x%s: binary\n".formatted(v)));
    text.append("conditionals:\n");
    for (int v = 0; v < length; v++) {
      String before = v > 0 ? " + 0.4*x" + (v - 1) : "";
      String after = v < length - 1 ? " + 0.4*x" + (v + 1) : "";
      text.append(
          "  - {of: x%s, family: bernoulli, logit: \"%s%s%s\"}\n"
              .formatted(v, Math.cos(v), before, after));
    }
    return Workload.temporary(".yaml", text.toString());
  }
}
