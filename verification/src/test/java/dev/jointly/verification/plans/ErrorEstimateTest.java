package dev.jointly.verification.plans;

import static dev.jointly.verification.plans.Graphs.ZERO;

import dev.jointly.internal.engine.plan.Goal;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Graphs whose roundings all fall the same way, which the reported error must still cover. */
class ErrorEstimateTest {
  @AutoClose private final Trials trials = new Trials();

  /** The state that wins in the end spends the whole chain as a log near −2000. */
  @Test
  void aLongRunInTheLogDomain() {
    Graphs graph = Graphs.binary(2000).field(0, -2000).field(1999, 2000);
    for (int v = 1; v < 2000; v++) {
      graph.table(new int[] {v - 1, v}, 0, ZERO, ZERO, 0.1);
    }
    trials.check(Transfer.of(graph.build(), 0, 1));
  }

  @Test
  void aVariableWithAMillionLevels() {
    double[] logs = new double[1_000_000];
    Arrays.fill(logs, 1, logs.length, 0.1);
    Case truth =
        Enumeration.of(new Graphs(logs.length, 2).table(new int[] {0}, logs).build(), List.of(1));
    trials.check(truth, Goal.LOG_Z, Trials.ROOMY);
  }
}
