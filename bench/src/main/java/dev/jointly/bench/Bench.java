package dev.jointly.bench;

import dev.jointly.Joint;
import dev.jointly.Jointly;

/**
 * What the suites share.
 *
 * @param seed from which every model is drawn
 * @param thorough whether to include the jobs that take half a minute or more
 */
record Bench(Jointly jointly, Peer peer, Gaps gaps, long seed, boolean thorough) {
  Joint joint(Workload workload) {
    return jointly.joint(workload.model().get());
  }

  /** The job of a workload's log Z, whose limit is the operations of its plan. */
  Job logZ(Workload workload) {
    return new Job(workload.name(), () -> joint(workload).logZ())
        .command(workload.command("logz"))
        .operations(joint(workload).plan().operations(), jointly.settings().threads());
  }

  /** The job of all marginals, beside a log Z that took so long. */
  Job marginals(Workload workload, double factor, double logZSeconds) {
    return new Job(workload.name() + ", marginals", () -> joint(workload).marginals())
        .command(workload.command("marginals"))
        .within(factor, "log Z", () -> logZSeconds);
  }

  /** Times a strongly coupled model beside its weakly coupled twin. */
  void strong(Workload workload, double weakSeconds) {
    gaps.add(logZ(workload).within(3, "weak couplings", () -> weakSeconds));
  }
}
