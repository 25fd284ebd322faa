package dev.jointly.verification.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.graph.SufficientStatistics;
import dev.jointly.internal.engine.moments.StatisticCovariance;
import dev.jointly.internal.engine.moments.StatisticCovariance.Method;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.CompiledGraph;
import dev.jointly.internal.engine.schedule.Engine;
import dev.jointly.internal.engine.schedule.Plan;
import dev.jointly.internal.engine.schedule.RateCache;
import dev.jointly.internal.engine.schedule.Scheduler;
import dev.jointly.kernels.scalar.ScalarBackend;
import dev.jointly.verification.Engines;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What whole sums ask of the driver: launches, waits and bytes. With no card to time, these counts
 * stand for speed.
 */
@Tag(StandIn.TAG)
class TrafficTest {
  private static final long CAP = 16L << 30;
  private static final String CARD = "memory=" + (80L << 30);

  @TempDir Path rates;
  private Scheduler scheduler;
  private Engine engine;

  @BeforeEach
  void start() {
    scheduler =
        new Scheduler(
            List.of(new ScalarBackend(), StandIn.started(CARD)),
            new RateCache(rates),
            "cuda",
            true);
    engine = new Engine(scheduler, CAP, Double.POSITIVE_INFINITY);
  }

  @AfterEach
  void close() {
    scheduler.close();
  }

  private static void assertAtMost(long launches, long waits, long kilobytesIn, long kilobytesOut) {
    long[] counts = {
      StandIn.count("cuLaunchKernel"),
      StandIn.count("cuStreamSynchronize"),
      StandIn.count("bytes_in") >> 10,
      StandIn.count("bytes_out") >> 10
    };
    long[] most = {launches, waits, kilobytesIn, kilobytesOut};
    for (int i = 0; i < counts.length; i++) {
      assertThat(counts[i])
          .as("launches, waits, KiB in and KiB out: %s", Arrays.toString(counts))
          .isBetween(i < 2 ? 1L : 0L, most[i]);
    }
  }

  @Test
  void logZOfADenseNetwork() {
    engine.run(engine.plan(PlansTest.network(24, 0.3), Goal.LOG_Z), _ -> {});
    assertAtMost(28, 4, 60, 12);
  }

  /** No block runs, so only the counts mean anything. */
  @Test
  void aSliceOfFortyFourNodesMovesOnlyItsWeightsAndRowSums() {
    Plan plan = engine.plan(PlansTest.network(44, 0.3), Goal.LOG_Z);
    assertThat(plan.programs().getFirst().method()).isEqualTo(dev.jointly.plan.Method.EVEN_ODD);
    assertThat(plan.programs().getFirst().slices()).isEqualTo(8);
    StandIn.set(CARD + " ends=0");
    engine.run(plan, _ -> {});
    assertThat(StandIn.count("contract_scaled.sm90")).isEqualTo(4 * 8);
    assertAtMost(150, 30, 4200, 4200);
  }

  @Test
  void aGradient() {
    Network network = Network.of(24);
    network.compile(scheduler).logZAndMarginals(network.logValues);
    assertAtMost(55, 80, 40, 40);
  }

  /** So few draws read too little of any large table for it to be copied whole. */
  @Test
  void drawsAreGatheredAndRepeat() {
    FactorGraph graph = PlansTest.network(23, 0.3);
    Plan plan = engine.plan(graph, Goal.DRAWS).drawing(100, 7);
    int[][] draws = engine.run(plan, _ -> {}).draws();
    assertThat(StandIn.count("gather.sm60")).isPositive();
    assertAtMost(25, 10, 40, 1000);
    assertThat(engine.run(plan, _ -> {}).draws()).isDeepEqualTo(draws);
  }

  @Test
  void theHessianWaitsOnceForEachGroup() {
    Network network = Network.of(22);
    StatisticCovariance.Result result = network.covariance(scheduler).compute();
    assertThat(result.method()).isEqualTo(Method.FOURTH_MOMENTS);
    assertAtMost(85, 6, 800, 160);
    try (Scheduler processor = new Scheduler("scalar", 1, false)) {
      double[][] expected = network.covariance(processor).compute().matrix();
      for (int k = 0; k < expected.length; k++) {
        assertThat(result.matrix()[k]).containsExactly(expected[k], within(1e-12));
      }
    }
  }

  @Test
  void fortyItemsArePricedByTheCardAndItsStartIsCountedOnce() {
    Network network = Network.of(40);
    Plan gradient = network.compile(scheduler).plan(true);
    assertThat(gradient.choice().start()).isPositive();
    assertThat(gradient.choice().repeated())
        .isCloseTo(gradient.work().seconds(gradient.choice().backend().rates()), within(1e-12))
        .isLessThan(0.5);
    assertThat(network.covariance(scheduler).passes()).isLessThan(8);
  }

  /** A dense binary network, whose statistics are its variables and their products in pairs. */
  private record Network(GraphStructure structure, double[] logValues, SufficientStatistics x) {
    static Network of(int nodes) {
      List<int[]> scopes = new ArrayList<>();
      for (int i = 0; i < nodes; i++) {
        for (int j = 0; j <= i; j++) {
          scopes.add(j < i ? new int[] {j, i} : new int[] {i});
        }
      }
      int[] levels = new int[nodes];
      Arrays.fill(levels, 2);
      GraphStructure structure = GraphStructure.untied(levels, scopes.toArray(int[][]::new));
      double[] logValues = new double[structure.entries()];
      SufficientStatistics.Builder x =
          SufficientStatistics.builder(logValues.length, scopes.size());
      SplittableRandom random = new SplittableRandom(nodes);
      for (int f = 0; f < scopes.size(); f++) {
        int ones = structure.offset(f) + structure.size(f) - 1;
        logValues[ones] = random.nextDouble(-0.3, 0.3);
        x.add(ones, f, 1);
      }
      return new Network(structure, logValues, x.build());
    }

    CompiledGraph compile(Scheduler scheduler) {
      return CompiledGraph.of(structure, Engines.of(scheduler, CAP));
    }

    StatisticCovariance covariance(Scheduler scheduler) {
      return new StatisticCovariance(compile(scheduler), logValues, x);
    }
  }
}
