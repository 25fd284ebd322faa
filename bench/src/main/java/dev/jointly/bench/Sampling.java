package dev.jointly.bench;

import dev.jointly.Draws;
import dev.jointly.Estimation;
import dev.jointly.Joint;
import dev.jointly.Jointly;
import dev.jointly.LogZ;
import dev.jointly.internal.text.Words;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** The suite of draws beside writing them, and of estimates beside NumPy. */
final class Sampling {
  private static final int DRAWS = 100_000;
  private static final int SEEDS = 100;
  private static final double ERROR = 0.003;

  private Sampling() {}

  static void suite(Bench bench) {
    draws(bench, Workload.dense(24, Workload.WEAK, bench.seed()), DRAWS);
    draws(bench, Workload.lattice(12, 100), DRAWS / 10);
    estimates(bench, Workload.dense(36, Workload.WEAK, bench.seed()));
  }

  private static void draws(Bench bench, Workload workload, int count) {
    Joint joint = bench.joint(workload);
    Draws draws = joint.sample(count, 1);
    Path file = Workload.temporary(".csv", "");
    bench
        .gaps()
        .add(
            new Job(
                    Words.count(count, "draw") + ", " + workload.name(),
                    () -> joint.sample(count, 1))
                .command(workload.command("sample", "-n", count, "--seed=1", "-o", file))
                .within(
                    10,
                    "writing them",
                    () -> Timing.fastest(() -> draws.write(file), Gaps.TURN_SECONDS)));
  }

  private static LogZ estimate(Jointly jointly, Joint joint, int seed) {
    return joint.estimated(Estimation.of(seed, jointly.settings()).withError(ERROR)).logZ();
  }

  /** Variance falls as 1/time, so the peer's time is scaled to Jointly's standard error. */
  private static void estimates(Bench bench, Workload workload) {
    Jointly jointly = bench.jointly();
    Joint joint = jointly.joint(workload.model().get());
    double exact = joint.logZ().value();

    long covered =
        IntStream.range(0, SEEDS)
            .mapToObj(seed -> estimate(jointly, joint, seed))
            .filter(logZ -> Math.abs(logZ.value() - exact) < 2 * logZ.error())
            .count();
    Map<String, Object> request = new HashMap<>(workload.request());
    request.put("op", "annealing");
    request.put("exact", exact);
    // The peer's one number is its standard error here.
    JsonNode prepared = bench.peer().ask(request);
    Job job =
        new Job("estimate to " + ERROR + ", " + workload.name(), () -> estimate(jointly, joint, 0))
            .remark(covered + " of " + SEEDS + " within two standard errors");
    if (!prepared.has("error")) {
      double ratio = prepared.path("log_z").asDouble() / estimate(jointly, joint, 0).error();
      job.within(1 / 5.0, "NumPy", () -> bench.peer().fastest(Gaps.TURN_SECONDS) * ratio * ratio);
    }
    bench.gaps().add(job);
  }
}
