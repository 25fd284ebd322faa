package dev.jointly.verification.plans;

import static dev.jointly.verification.plans.Graphs.ZERO;
import static dev.jointly.verification.plans.Graphs.strength;
import static org.assertj.core.api.Assertions.assertThat;

import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.plan.Outcome;
import dev.jointly.internal.engine.plan.PlanLimits;
import dev.jointly.internal.engine.plan.Planner;
import dev.jointly.internal.engine.plan.Structure;
import dev.jointly.plan.Method;
import dev.jointly.verification.Backends;
import dev.jointly.verification.Seeds;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Lattices and other banded graphs, against the transfer recursion or enumeration. */
class LatticesTest {
  @AutoClose private final Trials trials = new Trials();

  private static Lattice strip(SplittableRandom random) {
    return new Lattice(random.nextInt(1, 8), random.nextInt(8, 16));
  }

  /** The same coupling on every edge, which is now and then a hard-core zero. */
  private static Lattice.Edge uniform(SplittableRandom random, double strength) {
    double log = random.nextInt(6) == 0 ? ZERO : random.nextDouble(-strength, strength);
    return (graph, a, b) -> graph.coupling(a, b, log);
  }

  private static Graphs homogeneous(Lattice lattice, SplittableRandom random) {
    double strength = strength(random);
    Lattice.Edge vertical = uniform(random, strength);
    Graphs graph = lattice.join(vertical, uniform(random, strength));
    if (lattice.rows() > 2 && random.nextBoolean()) {
      lattice.wrapColumns(graph, vertical);
    }
    return lattice.field(graph, random.nextDouble(-strength, strength));
  }

  private void check(Graphs graph, SplittableRandom random) {
    int[] kept = Graphs.choose(random, graph.count(), random.nextInt(1, 3));
    Case truth = Transfer.of(graph.build(), kept);
    trials.check(truth);
    trials.check(truth.shuffled(random));
  }

  @ParameterizedTest
  @ValueSource(ints = {11, 12})
  @Tag(Backends.EVERY_WIDTH)
  void homogeneousStripsAndCylindersOfOddAndEvenLength(int columns) {
    Seeds.random(
        16,
        random -> check(homogeneous(new Lattice(random.nextInt(2, 9), columns), random), random));
    trials.assertTook(Route.MIRRORED_SWEEP);
    trials.assertTook(Route.MIRRORED_SWEEP, Route.FALLBACK);
  }

  @Test
  void aSquareTorusIsEliminatedSinceItsSweepHasADoubledFront() {
    Lattice lattice = new Lattice(12, 12);
    SplittableRandom random = new SplittableRandom(1);
    Lattice.Edge edge = (graph, a, b) -> graph.coupling(a, b, random.nextDouble(-1, 1));
    Graphs torus = lattice.join(edge, edge);
    lattice.wrapColumns(torus, edge);
    lattice.wrapRows(torus, edge);
    PlanLimits limits = new PlanLimits(1L << 32, false, 0, false);
    assertThat(Planner.plan(new Structure(torus.build()), Goal.LOG_Z, limits))
        .isInstanceOfSatisfying(
            Outcome.Planned.class,
            planned -> assertThat(planned.program().method()).isEqualTo(Method.ELIMINATION));
  }

  @Test
  void oneOddTableBreaksTheMirror() {
    Seeds.random(
        40,
        random -> {
          Lattice lattice = strip(random);
          Graphs graph = homogeneous(lattice, random);
          int site = random.nextInt(lattice.rows(), lattice.sites());
          int[][] scopes = {{site}, {site, site - 1}, {site - lattice.rows(), site}};
          check(graph.random(random, 1, 0, scopes[random.nextInt(3)]), random);
        });
    trials.assertTook(Route.SWEEP);
  }

  @Test
  void equalTablesThatHaveADirectionDoNotPassForSymmetric() {
    Seeds.random(
        20,
        random -> {
          double[] logs = random.doubles(4, -1, 1).toArray();
          Lattice.Edge arrow = (graph, a, b) -> graph.table(new int[] {a, b}, logs);
          Lattice.Edge either =
              (graph, a, b) ->
                  graph.table(random.nextBoolean() ? new int[] {a, b} : new int[] {b, a}, logs);
          Lattice.Edge[] edges = {arrow, either, uniform(random, 1)};
          check(strip(random).join(edges[random.nextInt(3)], edges[random.nextInt(3)]), random);
        });
    trials.assertTook(Route.SWEEP);
  }

  @Test
  void perSiteTablesUnderAMask() {
    Seeds.random(
        40,
        random -> {
          Lattice lattice = strip(random);
          double strength = strength(random);
          double holes = random.nextBoolean() ? 0 : 0.15;
          double[] draws = random.doubles(lattice.sites()).toArray();
          Lattice.Edge edge = (graph, a, b) -> graph.random(random, strength, 0, a, b);
          Graphs graph = lattice.join(v -> draws[v] >= holes, edge, edge);
          check(graph.scatter(random, strength, 0, lattice.sites(), 1), random);
        });
    trials.assertTook(Route.SWEEP, Route.KEPT_SLICES);
    trials.assertTook(Route.SWEEP, Route.FALLBACK);
  }

  @Test
  void higherOrderTablesAndDiagonalsWithZeros() {
    Seeds.random(
        30,
        random -> {
          Lattice lattice = new Lattice(random.nextInt(3, 7), random.nextInt(8, 14));
          Graphs graph = homogeneous(lattice, random);
          for (int extra = random.nextInt(1, 12); extra > 0; extra--) {
            int site = random.nextInt(lattice.sites() - lattice.rows() - 1);
            int[] scope = Graphs.choose(random, lattice.rows() + 2, random.nextInt(2, 5));
            double[] logs = random.doubles(1 << scope.length, -2, 2).toArray();
            // The first entry stays, so that some state is possible.
            logs[random.nextInt(1, logs.length)] = ZERO;
            graph.table(Arrays.stream(scope).map(v -> site + v).toArray(), logs);
          }
          check(graph, random);
        });
    trials.assertTook(Route.SWEEP);
  }

  @Test
  void tori() {
    Seeds.random(
        12,
        random -> {
          Lattice lattice = new Lattice(3, random.nextInt(3, 7));
          Lattice.Edge edge = uniform(random, strength(random));
          Graphs graph = lattice.field(lattice.join(edge, edge), random.nextDouble(-1, 1));
          lattice.wrapColumns(graph, edge);
          lattice.wrapRows(graph, edge);
          trials.check(Enumeration.of(graph.build(), random));
        });
  }

  @Test
  void hardSquaresAreCounted() {
    // Independent sets of the 8 by 8 grid: OEIS A006506.
    Lattice.Edge apart = (graph, a, b) -> graph.coupling(a, b, ZERO);
    Case truth = Transfer.of(new Lattice(8, 8).join(apart, apart).build(), 0, 63);

    assertThat(Math.round(Math.exp(truth.logZ()))).isEqualTo(660_647_962_955L);
    trials.check(truth);
  }
}
