package dev.jointly.internal.engine.schedule;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.plan.Program;
import dev.jointly.kernels.Backend;
import dev.jointly.kernels.Rates;
import dev.jointly.kernels.Workspace;
import dev.jointly.kernels.simd.SimdBackend;
import dev.jointly.schedule.Cluster;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A cluster, as plans name and price it. It has no kernels of its own. */
record ClusterBackend(Cluster cluster) implements Backend {
  /**
   * The choice of this backend for some programs.
   *
   * @throws NoAnswerException if it cannot run
   */
  BackendChoice choose(List<Program> programs) {
    Optional<String> obstacle = obstacle();
    if (obstacle.isPresent()) {
      throw new NoAnswerException(Scheduler.cannotRun(name(), obstacle.get()));
    }
    double seconds = Program.work(programs).seconds(rates());
    for (Program program : programs) {
      // However many slots there are, one of them has to do a whole slice.
      double slice = program.work().seconds(rates()) * cluster.slots() / program.slices();
      seconds = Math.max(seconds, slice);
    }
    return new BackendChoice(this, Map.of(name(), seconds), Scheduler.BY_NAME);
  }

  @Override
  public String name() {
    return Cluster.BACKEND;
  }

  @Override
  public Optional<String> obstacle() {
    return cluster.obstacle();
  }

  @Override
  public String description() {
    return cluster.slots() + " tasks at once";
  }

  /** The typical rates of vector code, on all of the cluster's cores. */
  @Override
  public Rates rates() {
    try (Backend core = new SimdBackend(1)) {
      Rates one = core.rates();
      int slots = cluster.slots();
      return new Rates(
          one.perSecond(), slots * cluster.threadsPerTask(), one.stepSeconds() / slots, 0);
    }
  }

  @Override
  public Workspace open(long entries, long maxBytes) {
    throw new UnsupportedOperationException("a cluster runs whole slices");
  }

  @Override
  public void close() {}
}
