package dev.jointly.cli;

import dev.jointly.Joint;
import dev.jointly.Jointly;
import dev.jointly.PlanReport;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.text.Words;
import java.io.PrintWriter;

/** Answers {@code plan}. */
final class PlanCommand {
  private PlanCommand() {}

  static Reply run(Arguments arguments, Jointly jointly) {
    Joint joint = arguments.joint(jointly);
    PlanReport plan = arguments.has(Option.MARGINALS) ? joint.planMarginals() : joint.plan();
    return new Reply(Status.DONE, out -> print(plan, out), json -> fields(plan, json));
  }

  private static void print(PlanReport plan, PrintWriter out) {
    out.println("method       " + plan.method().label());
    out.println("order        " + Words.list(plan.order()));
    out.println("steps        " + plan.steps() + " in " + Words.count(plan.pieces(), "piece"));
    out.println("slices       " + Amounts.count(plan.slices()));
    out.println("operations   " + Amounts.count(plan.operations()));
    out.println("peak memory  " + Amounts.bytes((double) plan.peakBytes()));
    plan.predictedSeconds()
        .forEach((name, seconds) -> out.printf("on %-10sabout %s%n", name, Amounts.time(seconds)));
    out.println("backend      " + plan.backend() + ", since " + plan.reason());
    if (!plan.withinTimeLimit()) {
      out.println("This is past the time limit; raise --max-time to run it.");
    }
  }

  private static void fields(PlanReport plan, Json json) {
    json.put("method", plan.method())
        .put("pieces", plan.pieces())
        .put("steps", plan.steps())
        .put("operations", plan.operations())
        .put("peak_bytes", plan.peakBytes())
        .put("slices", plan.slices())
        .put("order", plan.order())
        .put("predicted_seconds", plan.predictedSeconds())
        .put("backend", plan.backend())
        .put("reason", plan.reason())
        .put("within_time_limit", plan.withinTimeLimit());
  }
}
