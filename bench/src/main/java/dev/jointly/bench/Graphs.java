package dev.jointly.bench;

import dev.jointly.Joint;
import dev.jointly.Jointly;
import dev.jointly.PeerInputs;
import dev.jointly.internal.compatibility.Assembly;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** The suites of general graphs, beside searched trees under JAX and beside opt_einsum. */
final class Graphs {
  private Graphs() {}

  static void seeded(Bench bench) {
    for (Shape shape :
        List.of(
            new Shape("random graph, 150 nodes and 255 edges", Shape.equal(150, 2), List.of())
                .plus(255, 2, bench.seed()),
            Shape.lattice("lattice 4×5×17", 2, 4, 5, 17),
            Shape.lattice("lattice 11×23 of 3 levels", 3, 11, 23),
            Shape.lattice("lattice 7×21 of 6 levels", 6, 7, 21))) {
      Workload workload = shape.workload(Workload.WEAK, bench.seed());
      double weak = bench.gaps().add(beside(bench, bench.logZ(workload), workload, "jax", 2));
      bench.strong(shape.workload(Workload.STRONG, bench.seed()), weak);
    }
  }

  /** Each file need only be as fast as JAX; the aim of three times is for their geometric mean. */
  static void files(Bench bench, List<Workload> files) {
    for (Workload file : files) {
      double seconds = bench.gaps().add(beside(bench, bench.logZ(file), file, "jax", 1));
      Job first =
          new Job(
              file.name() + ", first call",
              () -> {
                try (Jointly fresh = Jointly.open(bench.jointly().settings())) {
                  fresh.joint(file.model().get()).logZ();
                }
              });
      bench.gaps().add(beside(bench, first, file, "opt_einsum", 2));
      bench.gaps().add(bench.marginals(file, 3, seconds).command());
    }
  }

  private static Job beside(
      Bench bench, Job job, Workload workload, String engine, double speedUp) {
    if (!bench.gaps().wants(job.name)) {
      return job;
    }
    Joint joint = bench.joint(workload);
    JsonNode prepared = bench.peer().ask(request(workload, joint, engine));
    if (!prepared.has("error")
        && !(Math.abs(prepared.path("log_z").asDouble(Double.NaN) - joint.logZ().value()) < 1e-7)) {
      return job.remark(engine + " leaves the range of a double");
    }
    return job.faster(speedUp, engine.equals("jax") ? "JAX" : engine, bench.peer(), prepared);
  }

  /** The peer may start from Jointly's order, and gets the variables that the zeros settle. */
  private static Map<String, Object> request(Workload workload, Joint joint, String engine) {
    List<String> order = joint.plan().order();
    Assembly assembly = PeerInputs.assemble(workload.model().get());
    Map<String, String> settled = new HashMap<>(assembly.givenValues());
    joint
        .marginals()
        .byName()
        .forEach((name, marginal) -> {
          for (String level : marginal.levels()) {
            if (marginal.probability(level) == 1 && !order.contains(name)) {
              settled.put(name, level);
            }
          }
        });
    StringBuilder evidence = new StringBuilder().append(settled.size());
    settled.forEach((name, level) -> evidence.append(' ').append(name).append(' ').append(level));
    Map<String, Object> request = new HashMap<>(workload.request());
    request.put("evidence", Workload.temporary(".evid", evidence.toString()).toString());
    request.put("order", order.stream().map(Integer::valueOf).toList());
    request.put("engine", engine);
    return request;
  }
}
