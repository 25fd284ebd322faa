package dev.jointly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.engine.schedule.Plan;
import dev.jointly.kernels.Workspace;
import dev.jointly.plan.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Draws through a sweep, against every factor's exact marginal. */
class SweepDrawsTest {
  private static final int ROWS = 13;
  private static final int COLUMNS = 16;
  private static final Settings SETTINGS = Settings.defaults().withBackend("scalar");

  /** A lattice of random tables, of which a share forbid two ones; then it also has a diagonal. */
  private static FactorGraph lattice(int rows, double strength, double share) {
    SplittableRandom random = new SplittableRandom(rows);
    List<Factor> factors = new ArrayList<>();
    for (int v = 0; v < rows * COLUMNS; v++) {
      for (int other : new int[] {v % rows > 0 ? v - 1 : -1, v - rows}) {
        double[] logs = random.doubles(4, -strength, strength).toArray();
        logs[3] = random.nextDouble() < share ? Double.NEGATIVE_INFINITY : logs[3];
        if (other >= 0) {
          factors.add(new Factor(new int[] {other, v}, logs));
        }
      }
    }
    if (share > 0) {
      factors.add(new Factor(new int[] {5 * rows + 3, 6 * rows + 4}, new double[] {0, 1, -1, 1}));
    }
    int[] levels = new int[rows * COLUMNS];
    Arrays.fill(levels, 2);
    return new FactorGraph(levels, factors, 0);
  }

  private static int[][] draw(Settings settings, FactorGraph graph, int count, long seed) {
    try (Jointly jointly = Jointly.open(settings)) {
      ContractionEngine engine = jointly.callEngine();
      Plan plan = engine.plan(graph, Goal.DRAWS);
      assertThat(plan.programs().getFirst().method()).isEqualTo(Method.SWEEP);
      assertThat(plan.bytes()).isLessThanOrEqualTo(settings.maxMemory());
      return engine.run(plan.drawing(count, seed)).draws();
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 0.02, 1000", "25, 0, 200", "1, 0, 4"})
  void pairsHaveTheirExactMarginals(double strength, double share, int count) {
    FactorGraph graph = lattice(ROWS, strength, share);
    int calls = count < 100 ? 15 : 1;
    int[] hits = new int[4 * graph.factors().size()];
    for (int call = 0; call < calls; call++) {
      int[][] draws = draw(SETTINGS, graph, count, call);
      for (int f = 0; f < graph.factors().size(); f++) {
        int[] scope = graph.factors().get(f).variables();
        for (int i = 0; i < count; i++) {
          hits[4 * f + 2 * draws[scope[0]][i] + draws[scope[1]][i]]++;
        }
      }
    }
    try (Jointly jointly = Jointly.open(SETTINGS)) {
      ContractionEngine engine = jointly.callEngine();
      double[] exact = engine.run(engine.plan(graph, Goal.FACTOR_MARGINALS)).sums().gradient();
      for (int entry = 0; entry < hits.length; entry++) {
        double mean = exact[entry] * count * calls;
        double spread = 4.5 * Math.sqrt(mean * Math.abs(1 - exact[entry])) + (mean == 0 ? 0 : 2);
        assertThat((double) hits[entry]).isCloseTo(mean, within(spread));
      }
    }
  }

  @Test
  void aSeedGivesTheSameDrawsWithAnyNumberOfTablesHeld() {
    FactorGraph graph = lattice(ROWS + 1, 1, 0);
    int[][] roomy = draw(SETTINGS, graph, 3, 7);
    for (int tables : new int[] {2, 3, 5}) {
      long bytes = Workspace.leastBytes((tables << (ROWS + 1)) + 2048L);
      Settings tight = SETTINGS.withMaxMemory(Math.max(bytes + bytes / 7, 1 << 20));
      assertThat(draw(tight, graph, 3, 7)).isDeepEqualTo(roomy);
    }
  }

  @Test
  void aSeedGivesTheSameDrawsOnAnyNumberOfThreads() {
    FactorGraph graph = lattice(16, 1, 0);
    int[][] one = draw(Settings.defaults().withThreads(1), graph, 20, 1);
    assertThat(draw(Settings.defaults().withThreads(3), graph, 20, 1)).isDeepEqualTo(one);
  }
}
