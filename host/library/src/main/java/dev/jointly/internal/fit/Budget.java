package dev.jointly.internal.fit;

import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.Remedy;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.run.Sums;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.engine.schedule.BackendChoice;
import dev.jointly.internal.engine.schedule.CompiledGraph;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.numerics.Maximiser;
import java.util.function.DoubleSupplier;

/** The engine, with one time limit and one measure of progress over all the sums of a fit. */
final class Budget {
  /** The first gradient counts as much as a step that divides the decrement by this. */
  private static final double FIRST_STEP = 10;

  private final ContractionEngine engine;
  private final Message advice;

  /** The share of the time that goes on the iterations, and not on the final information. */
  private double iterationShare = 0.9;

  private double greatestDecrement;
  private double share;

  /** The advice says what else to try, past a limit. */
  Budget(ContractionEngine engine, Message advice) {
    this.engine = engine.timed();
    this.advice = advice;
  }

  /** With advice that names no remedy. */
  Budget(ContractionEngine engine, String advice) {
    this(engine, Message.plain(advice));
  }

  /** The engine, whose clock has started. */
  ContractionEngine engine() {
    return engine;
  }

  /**
   * Refuses a fit that would take too long, and learns how its time is divided.
   *
   * @param information what the information costs, in gradients
   * @return that cost
   */
  double admit(CompiledGraph graph, double gradients, DoubleSupplier information) {
    double seconds;
    double cost;
    try {
      BackendChoice choice = graph.plan(true).choice();
      cost = information.getAsDouble();
      seconds = choice.start() + (gradients + cost) * choice.repeated();
    } catch (NoAnswerException e) {
      // The engine's own advice is about conditioning, which is no help to a fit.
      if (!e.remedies().contains(Remedy.FIX_VARIABLES)) {
        throw e;
      }
      String cause = e.message().toString().split("; fix some variables", 2)[0];
      throw new NoAnswerException(Message.of("%s; %s", cause, advice));
    }
    if (seconds > engine.maxSeconds()) {
      throw new NoAnswerException(
          engine
              .context()
              .deadline()
              .exceeded("the exact fit would take about " + Amounts.time(seconds))
              .append(", or %s", advice));
    }
    iterationShare = gradients / (gradients + cost);
    return cost;
  }

  /**
   * Reports the share done, given the squared Newton decrement at the latest iterate. Convergence
   * is at least linear, so the log of the decrement falls about evenly with the work.
   */
  void progress(double decrement) {
    greatestDecrement = Math.max(greatestDecrement, decrement);
    double done =
        decrement < Maximiser.TOLERANCE
            ? 1
            : Math.log(FIRST_STEP * greatestDecrement / decrement)
                / Math.log(FIRST_STEP * greatestDecrement / Maximiser.TOLERANCE);
    share = done * iterationShare > share ? done * iterationShare : share;
    engine.context().progress(share);
  }

  Sums marginals(FactorGraph graph) {
    check();
    return engine.run(engine.plan(graph, Goal.MARGINALS)).sums();
  }

  /** Stops a fit that is out of time, or whose thread is interrupted. */
  void check() {
    engine.context().checkLimits("the fit", Message.of(", or %s", advice));
  }
}
