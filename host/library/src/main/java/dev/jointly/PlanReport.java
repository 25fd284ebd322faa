package dev.jointly;

import dev.jointly.internal.engine.plan.Program;
import dev.jointly.internal.engine.schedule.BackendChoice;
import dev.jointly.internal.engine.schedule.Plan;
import dev.jointly.internal.engine.strip.StripSum;
import dev.jointly.internal.text.ComputedList;
import dev.jointly.plan.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * How a sum would be done, and at what cost. A model falls into pieces that share no term, and they
 * are summed one after another.
 *
 * @param method how the costliest piece is summed
 * @param steps the steps of one slice of every piece
 * @param operations the kernels' operations over all pieces and slices
 * @param peakBytes the most that the tables and one thread's scratch take at any time
 * @param slices the most slices of any piece
 * @param order the order of elimination, without variables that have only one possible level
 * @param predictedSeconds the time on each backend that is not known to be unusable, by name
 * @param backend the backend that would run
 * @param reason why that one
 * @param withinTimeLimit whether the sum would be admitted under {@link Settings#maxTime}
 */
public record PlanReport(
    Method method,
    int pieces,
    long steps,
    double operations,
    long peakBytes,
    double slices,
    List<String> order,
    Map<String, Double> predictedSeconds,
    String backend,
    String reason,
    boolean withinTimeLimit) {

  static PlanReport of(StripSum sum, List<String> names, double maxSeconds) {
    BackendChoice choice = sum.choice();
    return new PlanReport(
        Method.LANCZOS,
        1,
        StripSum.TYPICAL_SWEEPS,
        sum.work().operations(),
        sum.bytes(),
        1,
        new ComputedList<>(names.size(), place -> names.get(sum.strip().site(place))),
        choice.seconds(),
        choice.backend().name(),
        choice.reason(),
        choice.predicted() <= maxSeconds);
  }

  static PlanReport of(Plan plan, List<String> names, double maxSeconds) {
    BackendChoice choice = plan.choice();
    Method method = Method.ELIMINATION;
    double highestCost = 0;
    long steps = 0;
    double slices = 1;
    List<String> order = new ArrayList<>();
    for (int p = 0; p < plan.programs().size(); p++) {
      Program program = plan.programs().get(p);
      if (program.work().cost() > highestCost) {
        highestCost = program.work().cost();
        method = program.method();
      }
      steps += program.steps().size();
      slices = Math.max(slices, program.slices());
      for (int local : program.order()) {
        order.add(names.get(plan.reduction().pieces().get(p).variables()[local]));
      }
    }
    return new PlanReport(
        method,
        plan.programs().size(),
        steps,
        plan.work().operations(),
        plan.bytes(),
        slices,
        List.copyOf(order),
        choice.seconds(),
        choice.backend().name(),
        choice.reason(),
        choice.predicted() <= maxSeconds);
  }
}
