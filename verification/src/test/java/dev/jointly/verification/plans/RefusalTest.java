package dev.jointly.verification.plans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.Engine;
import dev.jointly.internal.engine.schedule.Scheduler;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Graphs that are too large are refused, with their cost, before a step runs. */
class RefusalTest {
  @AutoClose private final Scheduler scheduler = new Scheduler(Scheduler.AUTO, 2, false);

  private void assertRefused(Graphs graph, Goal goal, String cost) {
    FactorGraph built = graph.build();
    Engine engine = new Engine(scheduler, 64L << 30, 3600);
    long before = nativeBytes();

    assertThatThrownBy(() -> engine.run(engine.plan(built, goal), _ -> fail("a step ran")))
        .isInstanceOf(NoAnswerException.class)
        .hasMessageFindingMatch(cost);
    // A backend keeps its last block, so a workspace that had been opened would still count.
    assertThat(nativeBytes() - before).isLessThan(1 << 20);
  }

  private static long nativeBytes() {
    return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
        .mapToLong(BufferPoolMXBean::getMemoryUsed)
        .sum();
  }

  private static Graphs dense(int count) {
    return Graphs.binary(count).clique(new SplittableRandom(count), 0.3, 0, 0, count);
  }

  @Test
  void sixtyDenseNodes() {
    assertRefused(dense(60), Goal.LOG_Z, "6\\.\\d+e17 operations.*Settings.maxTime");
    assertRefused(dense(60), Goal.MARGINALS, "e18 operations.*Settings.maxTime");
  }

  @Test
  void aThousandDenseNodes() {
    assertRefused(dense(1000), Goal.LOG_Z, "2\\^100\\d operations");
  }

  @Test
  void aLatticeOfAHundredByAHundred() {
    Lattice.Edge edge = (graph, a, b) -> graph.coupling(a, b, 0.4);
    assertRefused(new Lattice(100, 100).join(edge, edge), Goal.MARGINALS, "2\\^1\\d\\d operations");
  }

  @Test
  void aMarginWithMoreCellsThanALongCanCount() {
    Goal all = Goal.margin(IntStream.range(0, 70).boxed().toList());
    assertRefused(Graphs.binary(70), all, "1\\.18e21 cells");
  }
}
