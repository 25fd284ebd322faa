package dev.jointly.internal.montecarlo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.schedule.Deadline;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class FiniteTargetTest {
  private static final FactorGraph PAIR =
      new FactorGraph(
          new int[] {2, 2}, List.of(new Factor(new int[] {0, 1}, new double[] {0, 0, 0, 1})), 0);

  @Test
  void theSetUpStopsByTheClock() {
    long start = System.nanoTime() - Duration.ofMinutes(1).toNanos();
    ExecutionContext late =
        ExecutionContext.sequential().withLimits(1 << 20, new Deadline(30, OptionalLong.of(start)));

    assertThatThrownBy(() -> FiniteTarget.of(PAIR, late))
        .hasMessageStartingWith("the estimate has not finished within the limit of 30 s");
  }

  @Test
  void theBackendChoosesTheHeatBath() {
    assertThat(FiniteTarget.of(PAIR, ExecutionContext.sequential("scalar", false)).onVectors())
        .isFalse();
    assertThat(FiniteTarget.of(PAIR, ExecutionContext.sequential("auto", true)).onVectors())
        .isTrue();
  }
}
