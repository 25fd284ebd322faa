package dev.jointly.internal.fit;

import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.run.Sums;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.engine.schedule.ContractionEngine;

/** The engine, with one time limit over all the sums of a fit. */
final class Budget {
  private final ContractionEngine engine;
  private final String advice;

  /** The advice says what else to try, past a limit. */
  Budget(ContractionEngine engine, String advice) {
    this.engine = engine.timed();
    this.advice = advice;
  }

  /** Refuses a fit that needs about this many sums like this one, if they would take too long. */
  void admit(FactorGraph graph, Goal goal, double count) {
    double seconds;
    try {
      seconds = count * engine.plan(graph, goal).choice().predicted();
    } catch (NoAnswerException e) {
      // The engine's own advice is about conditioning, which is no help to a fit.
      throw new NoAnswerException(
          String.valueOf(e.getMessage()).replaceFirst("; fix some variables.*", "; " + advice));
    }
    if (seconds > engine.maxSeconds()) {
      throw new NoAnswerException(
          engine
              .context()
              .deadline()
              .exceeded("the exact fit would take about " + Amounts.time(seconds))
              .append(", or %s", advice));
    }
  }

  Sums sum(FactorGraph graph, Goal goal) {
    check();
    return engine.run(engine.plan(graph, goal)).sums();
  }

  /** Stops a fit that is out of time, or whose thread is interrupted. */
  void check() {
    engine.context().checkLimits("the fit", Message.of(", or %s", advice));
  }
}
