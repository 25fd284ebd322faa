package dev.jointly.bench;

import static dev.jointly.internal.engine.schedule.Amounts.time;

import dev.jointly.Jointly;
import dev.jointly.PlanReport;
import dev.jointly.Settings;
import dev.jointly.error.NoAnswerException;
import java.util.ArrayList;
import java.util.List;

/** The table of what {@code auto} costs over the best named backend, in a warm library call. */
final class Choices {
  /**
   * A backend that is predicted to take longer than this, and is not the chosen one, is left out.
   */
  private static final double PATIENCE = 2;

  private Choices() {}

  static void table(Settings settings, List<Workload> files, boolean small) {
    List<Workload> workloads = new ArrayList<>();
    for (int nodes = 4; nodes <= (small ? 8 : 36); nodes += 4) {
      workloads.add(Workload.dense(nodes));
    }
    workloads.add(Workload.lattice(5, 20));
    if (!small) {
      workloads.addAll(List.of(Workload.lattice(14, 179), Workload.lattice(20, 100)));
    }
    workloads.addAll(files);
    Report.table("The scheduler, warm", "Work", "Chosen", "Time", "Best named", "Time", "Ratio");
    try (Jointly auto = Jointly.open(settings.withBackend("auto"))) {
      workloads.forEach(workload -> row(auto, workload));
    }
  }

  private static void row(Jointly auto, Workload workload) {
    String best = "";
    double least = Double.POSITIVE_INFINITY;
    // These sums may repay a device's start, which changes the plan.
    double own = seconds(auto, workload);
    PlanReport plan = auto.joint(workload.model().get()).plan();
    for (var price : plan.predictedSeconds().entrySet()) {
      if (price.getValue() < PATIENCE || price.getKey().equals(plan.backend())) {
        try (Jointly named = Jointly.open(auto.settings().withBackend(price.getKey()))) {
          double seconds = seconds(named, workload);
          best = seconds < least ? price.getKey() : best;
          least = Math.min(least, seconds);
        } catch (NoAnswerException e) {
          // A backend that was too dear to be asked may turn out unable to run.
        }
      }
    }
    own = Math.min(own, seconds(auto, workload));
    Report.row(
        workload.name(), plan.backend(), time(own), best, time(least), Report.ratio(own / least));
  }

  private static double seconds(Jointly jointly, Workload workload) {
    return Timing.fastest(() -> jointly.joint(workload.model().get()).logZ(), 0.6);
  }
}
