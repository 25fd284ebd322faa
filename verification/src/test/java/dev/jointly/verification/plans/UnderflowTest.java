package dev.jointly.verification.plans;

import static dev.jointly.verification.plans.Graphs.ZERO;
import static dev.jointly.verification.plans.Graphs.strength;
import static org.assertj.core.api.Assertions.assertThat;

import dev.jointly.internal.engine.graph.BalancedGraph;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.verification.Seeds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Graphs built to lose their mass. The depths straddle each limit in the engine: the windows of a
 * three-group product, the range of a double, and twice that range.
 */
class UnderflowTest {
  @AutoClose private final Trials trials = new Trials();

  private static final double[] DEPTHS = {
    100, 210, 230, 330, 350, 630, 680, 690, 705, 750, 1390, 1410, 2000
  };

  /** Every pair wants to differ and three cannot, so each state is tiny in one table or another. */
  @Test
  void frustratedTrianglesInADenseGraph() {
    for (double depth : DEPTHS) {
      SplittableRandom random = new SplittableRandom((long) depth);
      Graphs graph = Graphs.binary(18).clique(random, 0.3, 0, 0, 18);
      for (int a = 0; a < 7; a++) {
        for (int b = 0; b < a; b++) {
          graph.bond(2 * a, 2 * b, depth / 3);
        }
      }
      trials.check(Enumeration.of(graph.build(), random));
    }
    trials.assertTook(Route.THREE_GROUPS, Route.FALLBACK);
  }

  /** Each table has its own peak, and the state that dominates Z is far below all three peaks. */
  @ParameterizedTest
  @ValueSource(ints = {4, 64})
  void theDominantStateIsTinyInEveryTable(int levels) {
    for (double depth : DEPTHS) {
      SplittableRandom random = new SplittableRandom((long) depth);
      Graphs graph = new Graphs(levels, levels, levels);
      for (int v = 0; v < 3; v++) {
        double[] logs =
            random.doubles((long) levels * levels, -4 * depth - 1, -4 * depth).toArray();
        logs[0] = -depth;
        logs[levels + 2] = 0;
        graph.table(new int[] {v, (v + 1) % 3}, logs);
      }
      trials.check(Enumeration.of(graph.build(), List.of(2, 0)));
    }
    trials.assertTook(levels == 4 ? Route.ELIMINATION : Route.THREE_GROUPS);
  }

  /**
   * Stiff bonds hold all sites alike. The first half's fields sink the state of all ones, a little
   * at each site, and the second half's bring it back to dominate.
   */
  private void checkLateReversal(Lattice lattice, double bond, boolean mirrored) {
    for (double depth : DEPTHS) {
      Lattice.Edge stiff = (graph, a, b) -> graph.bond(a, b, bond);
      Graphs graph = lattice.join(stiff, stiff);
      int quarter = lattice.sites() / 4;
      for (int v = 0; v < lattice.sites(); v++) {
        boolean sinks = mirrored ? v < quarter || v >= 3 * quarter : v < 2 * quarter;
        graph.field(v, (sinks ? -depth : depth + 2) / (mirrored ? quarter : 2 * quarter));
      }
      trials.check(Transfer.of(graph.build(), lattice.sites() - 1));
    }
  }

  @Test
  void anEntrySinksAndReturnsInElimination() {
    checkLateReversal(new Lattice(1, 40), ZERO, false);
    trials.assertTook(Route.ELIMINATION);
  }

  @Test
  void anEntrySinksAndReturnsInASweep() {
    checkLateReversal(new Lattice(6, 16), -40, false);
    checkLateReversal(new Lattice(6, 16), -300, false);
    trials.assertTook(Route.SWEEP, Route.FALLBACK);
  }

  @Test
  void anEntrySinksAndReturnsInAMirroredSweep() {
    checkLateReversal(new Lattice(6, 16), -40, true);
    checkLateReversal(new Lattice(6, 16), -300, true);
    trials.assertTook(Route.MIRRORED_SWEEP, Route.FALLBACK);
  }

  /** Two eliminated variables pull two of the core apart, and a bond in the core overrules them. */
  @Test
  void anEntrySinksInTheFringeAndReturnsInADenseCore() {
    for (double depth : DEPTHS) {
      SplittableRandom random = new SplittableRandom((long) depth);
      Graphs graph = Graphs.binary(20).clique(random, 0.3, 0, 0, 18);
      graph.bond(0, 18, ZERO).field(18, -depth).bond(10, 19, ZERO).field(19, depth + 1);
      trials.check(Enumeration.of(graph.bond(0, 10, -3 * depth).build(), List.of(18, 5)));
    }
    trials.assertTook(Route.THREE_GROUPS, Route.PEELED_CORE, Route.FALLBACK);
  }

  /** Every factor hides strong terms in one variable, which cancel across the three tables. */
  @Test
  void factorsThatPullApartAreBalanced() {
    Seeds.random(
        3,
        random -> {
          FactorGraph weak = Graphs.binary(20).clique(random, 0.3, 0, 0, 20).build();
          List<Factor> factors = new ArrayList<>();
          double[] undone = new double[20];
          for (Factor factor : weak.factors()) {
            double pull = random.nextDouble(-200, 200);
            double[] logs = factor.logValues().clone();
            for (int i = logs.length / 2; i < logs.length; i++) {
              logs[i] += pull;
            }
            undone[factor.variables()[0]] -= pull;
            factors.add(new Factor(factor.variables(), logs));
          }
          for (int v = 0; v < undone.length; v++) {
            factors.add(new Factor(new int[] {v}, new double[] {0, undone[v]}));
          }
          FactorGraph graph = new FactorGraph(weak.levels(), factors, 0);
          trials.check(Enumeration.of(graph, List.of(11, 4)));
          FactorGraph balanced = BalancedGraph.of(graph).graph();
          assertThat(balanced.factors())
              .allSatisfy(factor -> {
                var logs = Arrays.stream(factor.logValues()).summaryStatistics();
                assertThat(logs.getMax() - logs.getMin()).isLessThan(3);
              });
        });
    trials.assertTook(Route.THREE_GROUPS, Route.FALLBACK);
  }

  @Test
  void slicesFarApartAddUpInAnyOrder() {
    Seeds.random(
        4,
        random -> {
          Graphs graph = Graphs.binary(21).clique(random, 0.3, 0, 0, 21);
          List<Integer> kept = List.of(11, 4);
          kept.forEach(v -> graph.field(v, (random.nextBoolean() ? 1 : -1) * strength(random)));
          trials.check(Enumeration.of(graph.build(), kept));
        });
    trials.assertTook(Route.EVEN_ODD, Route.KEPT_SLICES);
  }
}
