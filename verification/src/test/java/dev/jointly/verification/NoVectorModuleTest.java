package dev.jointly.verification;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.Engine;
import dev.jointly.internal.engine.schedule.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Logger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs in a JVM of its own, which is started without the vector module. */
@Tag("no-vector-module")
class NoVectorModuleTest {
  private static final String REMEDY = "--add-modules jdk.incubator.vector";

  /** One variable with the weights 1 and 3. */
  private static Engine.Answer run(String backend) {
    Factor factor = new Factor(new int[] {0}, new double[] {0, Math.log(3)});
    try (Scheduler scheduler = new Scheduler(backend, 2, false)) {
      Engine engine = new Engine(scheduler, 1 << 30, 60);
      return engine.run(
          engine.plan(new FactorGraph(new int[] {2}, List.of(factor), 0), Goal.LOG_Z), _ -> {});
    }
  }

  @Test
  void autoRunsScalarAndSaysWhyOnce() {
    assertThat(ModuleLayer.boot().findModule("jdk.incubator.vector")).isEmpty();
    List<String> messages = new ArrayList<>();
    Logger logger = Logger.getLogger("dev.jointly");
    logger.setFilter(entry -> !messages.add(entry.getMessage()));

    for (int call = 0; call < 3; call++) {
      Engine.Answer answer = run(Scheduler.AUTO);
      assertThat(answer.backend()).isEqualTo("scalar");
      assertThat(answer.sums().logZ()).isCloseTo(Math.log(4), within(1e-15));
    }

    logger.setFilter(null);
    assertThat(messages).filteredOn(message -> message.contains(REMEDY)).hasSize(1);
  }

  @Test
  void simdByNameFailsWithTheRemedy() {
    assertThatThrownBy(() -> run("simd"))
        .isInstanceOf(NoAnswerException.class)
        .hasMessageContainingAll("the simd backend cannot run", REMEDY);
  }
}
