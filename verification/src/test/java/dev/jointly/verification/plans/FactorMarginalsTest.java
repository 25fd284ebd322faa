package dev.jointly.verification.plans;

import static dev.jointly.verification.plans.Graphs.ZERO;
import static dev.jointly.verification.plans.Graphs.strength;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.CompiledGraph;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.engine.schedule.Engine;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import dev.jointly.internal.engine.schedule.Plan;
import dev.jointly.internal.engine.schedule.Scheduler;
import dev.jointly.kernels.Workspace;
import dev.jointly.verification.Backends;
import dev.jointly.verification.Seeds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The gradient of log Z in a declared structure's log values, on every route and backend. */
class FactorMarginalsTest {
  @AutoClose private final Trials trials = new Trials();

  /** Factors that share an array are tied, and a 2 × 2 table that is symmetric is declared so. */
  private record Declared(GraphStructure structure, double[] logValues) {
    static Declared of(FactorGraph graph) {
      IdentityHashMap<double[], Integer> numbers = new IdentityHashMap<>();
      List<double[]> tables = new ArrayList<>();
      IntStream.Builder symmetric = IntStream.builder();
      for (Factor factor : graph.factors()) {
        double[] logs = factor.logValues();
        if (numbers.putIfAbsent(logs, tables.size()) == null) {
          int[] scope = factor.variables();
          if (logs.length == 4
              && scope.length == 2
              && graph.levels()[scope[0]] == 2
              && logs[1] == logs[2]) {
            symmetric.add(tables.size());
          }
          tables.add(logs);
        }
      }
      GraphStructure structure =
          new GraphStructure(
              graph.levels(),
              graph.factors().stream().map(Factor::variables).toArray(int[][]::new),
              graph.factors().stream()
                  .mapToInt(f -> numbers.getOrDefault(f.logValues(), -1))
                  .toArray());
      return new Declared(
          structure.withSymmetric(symmetric.build().toArray()),
          tables.stream().flatMapToDouble(Arrays::stream).toArray());
    }
  }

  /** An engine that notes its plans, and whether a run had to start again. */
  private static final class Watched implements ContractionEngine {
    final Engine engine;
    final List<Plan> plans = new ArrayList<>();
    final Set<Route> routes = EnumSet.noneOf(Route.class);
    private double done;

    Watched(Scheduler scheduler, long cap) {
      engine = new Engine(scheduler, cap, Trials.MAX_SECONDS);
    }

    @Override
    public Plan plan(FactorGraph graph, Goal goal) {
      plans.add(engine.plan(graph, goal));
      return plans.getLast();
    }

    @Override
    public Engine.Answer run(Plan plan) {
      routes.addAll(Route.of(plan));
      done = 0;
      return engine.run(
          plan,
          share -> {
            routes.addAll(share < done - 1e-12 ? Set.of(Route.FALLBACK) : Set.of());
            done = share;
          });
    }

    @Override
    public ExecutionContext context() {
      return ExecutionContext.sequential();
    }
  }

  private void check(Gradient truth) {
    check(truth, 1);
  }

  /** Checks a graph under a cap that leaves this share of the room that its tables would like. */
  private void check(Gradient truth, double share) {
    Declared declared = Declared.of(truth.graph);
    GraphStructure structure = declared.structure;
    double[] expected = new double[structure.entries()];
    for (int f = 0; f < truth.marginals.length; f++) {
      for (int i = 0; i < truth.marginals[f].length; i++) {
        expected[structure.offset(structure.tables()[f]) + i] += truth.marginals[f][i];
      }
    }
    long cap = Trials.ROOMY;
    if (share < 1) {
      long roomy =
          CompiledGraph.of(structure, new Watched(trials.schedulers.getFirst(), cap))
              .plan(true)
              .bytes();
      long tables = (long) Math.max(share * (double) (roomy - Workspace.SCRATCH_BYTES), 1024);
      cap = (Workspace.SCRATCH_BYTES + tables) * 8 / 7;
    }
    for (Scheduler scheduler : trials.schedulers) {
      Watched engine = new Watched(scheduler, cap);
      CompiledGraph compiled = CompiledGraph.of(structure, engine);
      CompiledGraph.Evaluation found = compiled.logZAndMarginals(declared.logValues);
      String what = engine.routes + " on " + found.backend();
      assertThat(compiled.plan(true).bytes()).as(what).isLessThanOrEqualTo(cap);
      assertThat(found.logZ()).as(what).isCloseTo(truth.logZ, within(10 * found.error()));
      // Only a three-group product may drop mass. Elsewhere the least marginal keeps its digits.
      double dropped = engine.routes.contains(Route.THREE_GROUPS) ? 3e-20 : 1e-290;
      double relative = truth.logZ == ZERO ? 0 : 2e-11 + 10 * found.error();
      for (int i = 0; i < expected.length; i++) {
        double tolerance = relative * expected[i] + (expected[i] == 0 ? 1e-290 : dropped);
        if (!(Math.abs(found.marginals()[i] - expected[i]) <= tolerance)) {
          assertThat(found.marginals()[i]).as("entry %d by %s", i, what).isEqualTo(expected[i]);
        }
      }
      engine.routes.addAll(truth.logZ == ZERO ? Set.of(Route.IMPOSSIBLE) : Set.of());
      trials.taken.add(engine.routes);
    }
  }

  private static Lattice.Edge tied(double... logs) {
    return (graph, a, b) -> graph.table(new int[] {a, b}, logs);
  }

  /** A tied coupling, which is now and then 0, nearly 0, or a hard-core zero. */
  private static Lattice.Edge coupling(SplittableRandom random, double strength) {
    double[] special = {0, 1e-7, ZERO};
    int kind = random.nextInt(9);
    double side = random.nextDouble(-1, 1);
    double log = kind < 3 ? special[kind] + 2 * side : random.nextDouble(-strength, strength);
    double[] logs = {0, side, side, log};
    return (graph, a, b) ->
        graph.table(random.nextBoolean() ? new int[] {a, b} : new int[] {b, a}, logs);
  }

  private static FactorGraph homogeneous(
      Lattice lattice, SplittableRandom random, double strength) {
    Lattice.Edge vertical = coupling(random, strength);
    Graphs graph = lattice.join(vertical, coupling(random, strength));
    if (lattice.rows() > 2 && random.nextBoolean()) {
      lattice.wrapColumns(graph, vertical);
    }
    double[] field = {0, random.nextDouble(-strength, strength)};
    IntStream.range(0, lattice.sites()).forEach(v -> graph.table(new int[] {v}, field));
    return graph.build();
  }

  @Test
  void sparseGraphsWithZerosSingleLevelsAndTiesAcrossPieces() {
    Seeds.random(
        40,
        random -> {
          Graphs graph = Graphs.upTo(random, 1 << random.nextInt(3, 14), 1, random.nextInt(2, 7));
          double zeros = random.nextBoolean() ? 0 : random.nextDouble(0.5);
          graph.scatter(random, strength(random), zeros, random.nextInt(2 * graph.count()), 4);
          int[] levels = graph.build().levels();
          double[][] fields = new double[7][];
          Arrays.setAll(fields, count -> random.doubles(count).toArray());
          IntStream.range(0, levels.length)
              .forEach(v -> graph.table(new int[] {v}, fields[levels[v]]));
          check(Gradient.enumerated(graph.build()));
        });
    Lattice.Edge edge = tied(0.1, 0.7, -0.4, 0.2);
    Graphs apart = new Lattice(1, 25).join(v -> v != 12, edge, edge);
    check(Gradient.banded(apart.build(), 1));
    trials.assertTook(Route.ELIMINATION);
    trials.assertTook(Route.IMPOSSIBLE);
    trials.assertTook(Route.PIECES);
  }

  @Test
  void tightCapsSliceAndRecompute() {
    Seeds.random(
        10,
        random -> {
          Graphs graph = Graphs.upTo(random, 1 << 14, 2, random.nextInt(2, 4));
          graph.scatter(random, strength(random), random.nextBoolean() ? 0 : 0.05, 20, 4);
          check(Gradient.enumerated(graph.build()), 1.0 / random.nextInt(2, 6));
        });
    trials.assertTook(Route.ELIMINATION, Route.SLICES, Route.CHECKPOINTS);
  }

  @Test
  void denseGraphs() {
    SplittableRandom random = new SplittableRandom(1);
    for (double strength : new double[] {0.5, 30, 200}) {
      Graphs graph = Graphs.upTo(random, 1 << 18, 2, 3);
      graph.clique(random, strength, 0.01, 0, graph.count()).scatter(random, strength, 0, 2, 3);
      Gradient truth = Gradient.enumerated(graph.build());
      check(truth);
      check(truth, 0.4);
    }
    Graphs fringed = Graphs.upTo(random, 1 << 21, 8, 8).clique(random, 2, 0, 0, 6);
    check(
        Gradient.enumerated(
            fringed.random(random, 2, 0.02, 6, 1).random(random, 2, 0, 4, 6).build()));
    trials.assertTook(Route.THREE_GROUPS, Route.SLICES);
    trials.assertTook(Route.THREE_GROUPS, Route.FALLBACK);
    trials.assertTook(Route.THREE_GROUPS, Route.PEELED_CORE);
  }

  @Test
  void homogeneousStripsAndCylinders() {
    Seeds.random(
        14,
        random -> {
          Lattice lattice = new Lattice(random.nextInt(2, 8), random.nextInt(9, 13));
          check(Gradient.banded(homogeneous(lattice, random, strength(random)), lattice.rows()));
        });
    trials.assertTook(Route.MIRRORED_SWEEP);
    trials.assertTook(Route.MIRRORED_SWEEP, Route.FALLBACK);
  }

  @Test
  void perSiteTablesWithHolesZerosAndDiagonals() {
    Seeds.random(
        10,
        random -> {
          Lattice lattice = new Lattice(random.nextInt(2, 8), random.nextInt(8, 12));
          double strength = strength(random);
          double holes = random.nextBoolean() ? 0 : 0.1;
          double[] draws = random.doubles(lattice.sites()).toArray();
          Lattice.Edge edge = (graph, a, b) -> graph.random(random, strength, 0, b, a);
          Graphs graph = lattice.join(v -> draws[v] >= holes, edge, edge);
          for (int extra = random.nextInt(4); extra > 0; extra--) {
            int site = random.nextInt(lattice.sites() - lattice.rows() - 1);
            int[] scope = Graphs.choose(random, lattice.rows() + 2, random.nextInt(1, 4));
            double[] logs = random.doubles(1 << scope.length, -2, 2).toArray();
            logs[random.nextInt(1, logs.length)] = ZERO;
            graph.table(Arrays.stream(scope).map(v -> site + v).toArray(), logs);
          }
          check(Gradient.banded(graph.build(), lattice.rows() + 1));
        });
    trials.assertTook(Route.SWEEP);
  }

  @Test
  @Tag(Backends.EVERY_WIDTH)
  void aWideCylinderIsReadThroughWindows() {
    SplittableRandom random = new SplittableRandom(2);
    Lattice lattice = new Lattice(10, 11);
    Lattice.Edge edge = (graph, a, b) -> graph.random(random, 1, 0, a, b);
    Graphs graph = lattice.field(lattice.join(edge, edge), -0.5);
    lattice.wrapColumns(graph, edge);
    graph.random(random, 1, 0, 51, 58).random(random, 1, 0, 72, 75, 77);
    check(Gradient.banded(graph.build(), 10));
    trials.assertTook(Route.SWEEP);
  }

  @Test
  void longSweepsRecomputeFromCheckpoints() {
    SplittableRandom random = new SplittableRandom(3);
    Lattice lattice = new Lattice(7, 50);
    Lattice.Edge varied = (graph, a, b) -> graph.random(random, 2, 0, a, b);
    for (Lattice.Edge edge : List.of(tied(0, -1, -1, 0.4), varied)) {
      check(Gradient.banded(lattice.join(edge, edge).build(), 7), 0.45);
    }
    trials.assertTook(Route.SWEEP, Route.CHECKPOINTS);
    trials.assertTook(Route.MIRRORED_SWEEP, Route.CHECKPOINTS);
  }

  /** The tables have some zeros and either variable first. Log Z is also found renumbered. */
  @ParameterizedTest
  @CsvSource({
    "hole, 3, PIECES",
    "cylinder, 1, CHECKPOINTS",
    "fewer levels, 2, SWEEP",
    "plain, 400, FALLBACK"
  })
  void latticesOfFourLevels(String kind, double strength, Route route) {
    SplittableRandom random = new SplittableRandom(kind.hashCode());
    Lattice lattice = new Lattice(6, 16);
    int[] levels = new int[lattice.sites()];
    Arrays.setAll(levels, v -> kind.equals("fewer levels") && v == 27 ? 3 : 4);
    Lattice.Edge edge =
        (graph, a, b) ->
            graph.random(
                random,
                strength,
                route == Route.SWEEP ? 0 : 0.05,
                a % 3 == 0 ? new int[] {b, a} : new int[] {a, b});
    Graphs graph =
        lattice.join(new Graphs(levels), v -> v != 26 || !kind.equals("hole"), edge, edge);
    if (kind.equals("cylinder")) {
      lattice.wrapColumns(graph, edge);
    }
    IntStream.range(0, levels.length).forEach(v -> graph.random(random, strength, 0, v));
    Gradient truth = Gradient.banded(graph.build(), lattice.rows());
    check(truth, route == Route.CHECKPOINTS ? 0.5 : 1);
    double[][] marginals =
        Arrays.copyOfRange(
            truth.marginals, truth.marginals.length - levels.length, truth.marginals.length);
    Case shuffled =
        new Case(truth.graph, truth.logZ, marginals, List.of(0), marginals[0]).shuffled(random);
    trials.check(shuffled, Goal.LOG_Z, Trials.ROOMY);
    trials.check(shuffled, Goal.MARGINALS, Trials.ROOMY);
    trials.assertTook(Route.TRANSFER, route);
  }

  /** Columns are numbered from both ends in turn, which keeps a ring's neighbours within a band. */
  @Test
  void aTorus() {
    int rows = 3;
    int columns = 20;
    Lattice.Edge edge = tied(0, -0.3, 0.2, 0.8);
    IntUnaryOperator start = c -> rows * Math.min(2 * c, 2 * (columns - c) - 1);
    Graphs graph = Graphs.binary(rows * columns);
    for (int c = 0; c < columns; c++) {
      for (int r = 0; r < rows; r++) {
        edge.add(graph, start.applyAsInt(c) + r, start.applyAsInt(c) + (r + 1) % rows);
        edge.add(graph, start.applyAsInt(c) + r, start.applyAsInt((c + 1) % columns) + r);
      }
    }
    check(Gradient.banded(graph.build(), 2 * rows));
    trials.assertTook(Route.SWEEP);
  }

  @Test
  void aLinkWithNoOddsRatioLeavesTheSweepButNotThePlan() {
    Lattice.Edge ordered = tied(0, 0.3, ZERO, 0.1);
    check(Gradient.banded(new Lattice(5, 12).join(ordered, ordered).build(), 5));
    assertThat(trials.taken).allMatch(routes -> routes.contains(Route.SWEEP));
  }

  @Test
  void eachGoalIsPlannedOnceWhateverTheValues() {
    Lattice.Edge edge = (graph, a, b) -> graph.table(new int[] {a, b}, 0, 1, 2, 4);
    GraphStructure structure = Declared.of(new Lattice(5, 12).join(edge, edge).build()).structure;
    Watched engine = new Watched(trials.schedulers.getLast(), Trials.ROOMY);
    CompiledGraph compiled = CompiledGraph.of(structure, engine);
    double[] values = new double[structure.entries()];
    assertThat(compiled.logZ(values).logZ()).isCloseTo(60 * Math.log(2), within(1e-12));
    assertThat(Arrays.stream(compiled.logZAndMarginals(values).marginals()))
        .allMatch(p -> Math.abs(p - 0.25) < 1e-14);
    Arrays.fill(values, ZERO);
    assertThat(compiled.logZ(values).logZ()).isEqualTo(ZERO);
    assertThat(compiled.logZAndMarginals(values).marginals()).containsOnly(0);
    assertThat(engine.plans).map(Plan::goal).containsExactly(Goal.LOG_Z, Goal.FACTOR_MARGINALS);
    assertThat(engine.routes).contains(Route.SWEEP).doesNotContain(Route.MIRRORED_SWEEP);
  }

  @Test
  void valuesThatBreakTheDeclarationAreRefused() {
    GraphStructure pair =
        GraphStructure.untied(new int[] {2, 2}, new int[][] {{0, 1}}).withSymmetric(0);
    assertThatThrownBy(() -> pair.declaring(new double[3])).hasMessageContaining("4 entries");
    assertThatThrownBy(() -> pair.declaring(new double[] {0, 0, 0, Double.NaN}))
        .hasMessageContaining("log value 3 is NaN");
    assertThatThrownBy(() -> pair.declaring(new double[] {0, 1, 2, 0}))
        .hasMessageContaining("declared symmetric");
    assertThatThrownBy(
            () -> new GraphStructure(new int[] {2, 3}, new int[][] {{0}, {1}}, new int[2]))
        .hasMessageContaining("factor 1 has the shape [3]");
  }
}
