package dev.jointly.verification.plans;

import static dev.jointly.verification.plans.Graphs.strength;

import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.verification.Seeds;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Caps so tight that plans must slice or keep checkpoints. */
class MemoryCapTest {
  @AutoClose private final Trials trials = new Trials();

  private void checkCramped(Graphs graph, SplittableRandom random) {
    Case truth = Enumeration.of(graph.build(), random);
    for (Goal goal : Trials.goals(truth)) {
      trials.checkCramped(truth, goal, 1.0 / random.nextInt(2, 9));
    }
  }

  @Test
  void higherOrderGraphsAreSliced() {
    Seeds.random(
        30,
        random -> {
          Graphs graph = Graphs.upTo(random, 1 << 15, 2, random.nextInt(2, 5));
          double zeros = random.nextBoolean() ? 0 : 0.05;
          checkCramped(graph.scatter(random, strength(random), zeros, 25, 4), random);
        });
    trials.assertTook(Route.ELIMINATION, Route.SLICES, Route.CHECKPOINTS);
    trials.assertTook(Route.ELIMINATION, Route.SLICES, Route.KEPT_SLICES);
  }

  @Test
  void denseGraphsAreSliced() {
    Seeds.random(
        16,
        random -> {
          Graphs graph = Graphs.upTo(random, 1 << 19, 2, random.nextInt(2, 5));
          checkCramped(graph.clique(random, strength(random), 0.01, 0, graph.count()), random);
        });
    trials.assertTook(Route.THREE_GROUPS, Route.SLICES);
  }

  /** Each bond of the tail multiplies Z by 1 + e^bond, and shrinks a lean by tanh(−bond/2). */
  @Test
  void aLongTailOnADenseCoreKeepsCheckpoints() {
    int core = 19;
    int tail = 2000;
    double bond = -6;
    Graphs graph = Graphs.binary(core + tail).clique(new SplittableRandom(0), 1, 0, 0, core);
    Case head =
        Enumeration.of(
            Graphs.binary(core).clique(new SplittableRandom(0), 1, 0, 0, core).build(), List.of(0));
    double[][] marginals = Arrays.copyOf(head.marginals(), core + tail);
    for (int v = core; v < core + tail; v++) {
      graph.bond(v - 1, v, bond);
      double lean = (marginals[core - 1][1] - 0.5) * Math.pow(Math.tanh(-bond / 2), v - core + 1);
      marginals[v] = new double[] {0.5 - lean, 0.5 + lean};
    }
    double logZ = head.logZ() + tail * Math.log1p(Math.exp(bond));

    trials.checkCramped(
        new Case(graph.build(), logZ, marginals, head.kept(), head.margin()), Goal.MARGINALS, 0.6);

    trials.assertTook(Route.THREE_GROUPS, Route.PEELED_CORE, Route.CHECKPOINTS);
  }

  @Test
  void longSweepsKeepCheckpoints() {
    Seeds.random(
        8,
        random -> {
          Lattice lattice = new Lattice(7, random.nextInt(60, 80));
          double strength = random.nextBoolean() ? 1 : 20;
          Lattice.Edge edge =
              random.nextBoolean()
                  ? (graph, a, b) -> graph.coupling(a, b, strength)
                  : (graph, a, b) -> graph.random(random, strength, 0, a, b);
          Case truth =
              Transfer.of(lattice.field(lattice.join(edge, edge), -2 * strength).build(), 0);
          trials.checkCramped(truth, Goal.MARGINALS, 0.6);
          trials.checkCramped(truth, Goal.MARGINALS, 0.36);
        });
    trials.assertTook(Route.SWEEP, Route.CHECKPOINTS);
    trials.assertTook(Route.MIRRORED_SWEEP, Route.CHECKPOINTS);
  }
}
