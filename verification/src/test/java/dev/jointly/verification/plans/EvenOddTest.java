package dev.jointly.verification.plans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.plan.Planner;
import dev.jointly.internal.engine.plan.Program;
import dev.jointly.internal.engine.plan.Structure;
import dev.jointly.internal.engine.schedule.Engine;
import dev.jointly.internal.engine.schedule.Plan;
import dev.jointly.internal.engine.schedule.Scheduler;
import dev.jointly.plan.Method;
import dev.jointly.verification.Backends;
import dev.jointly.verification.Seeds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Three-group products that keep their cross tables, split into even and odd parts or not. The
 * planner takes them only for graphs too large to enumerate, so most tests ask for them by name.
 */
class EvenOddTest {
  @AutoClose private final Trials trials = new Trials();

  /**
   * An answer, with the route to it.
   *
   * @param fellBack whether the program's last step was not the last of the run
   */
  private record Run(Method method, boolean fellBack, Engine.Answer answer) {}

  /** Bilinear terms in equally spaced scores, with any main effects, some of them far apart. */
  private static Graphs scores(SplittableRandom random, double strength, int... levels) {
    Graphs graph = new Graphs(levels);
    for (int a = 0; a < levels.length; a++) {
      graph.random(random, a % 5 == 0 ? 20 : 1, 0, a);
      for (int b = 0; b < a; b++) {
        int[] scope = random.nextBoolean() ? new int[] {a, b} : new int[] {b, a};
        int width = levels[scope[1]];
        double slope = random.nextDouble(-strength, strength) / (levels[a] - 1) / (levels[b] - 1);
        double[] logs = new double[levels[a] * levels[b]];
        Arrays.setAll(logs, i -> slope * Math.floorDiv(i, width) * (i % width));
        graph.table(scope, logs);
      }
    }
    return graph;
  }

  private static int[] equal(int count, int levels) {
    int[] all = new int[count];
    Arrays.fill(all, levels);
    return all;
  }

  private static int[] levels(long seed) {
    return switch ((int) (seed % 5)) {
      case 0 -> equal(16, 2);
      case 1 -> equal(7, 5);
      case 2 -> equal(11, 3);
      case 3 -> new int[] {2, 3, 4, 5, 6, 7, 3, 5};
      default -> new int[] {12, 11, 9, 11, 11};
    };
  }

  private static Engine engine(Scheduler scheduler) {
    return new Engine(scheduler, Trials.ROOMY, Trials.MAX_SECONDS);
  }

  /** Runs the product, with so many states in a slice, on each backend. */
  private List<Run> run(FactorGraph graph, Goal goal, double states) {
    List<Run> runs = new ArrayList<>();
    for (Scheduler scheduler : trials.schedulers) {
      Plan usual = engine(scheduler).plan(graph, goal);
      Structure structure = new Structure(usual.reduction().pieces().getFirst().graph());
      Program program =
          Planner.scaledProduct(structure, goal, usual.limits(), states).orElseThrow();
      Plan plan =
          new Plan(
              usual.graph(),
              goal,
              usual.reduction(),
              usual.goals(),
              List.of(program),
              usual.limits(),
              usual.choice(),
              0,
              0);
      int[] steps = {0};
      Engine.Answer answer = engine(scheduler).run(plan, _ -> steps[0]++);
      boolean fellBack = steps[0] != program.slices() * program.steps().size();
      runs.add(new Run(program.method(), fellBack, answer));
    }
    return runs;
  }

  /** Holds every goal to its own error, with no allowance for small probabilities. */
  private List<Run> check(FactorGraph graph, double states) {
    Case truth = Enumeration.of(graph, List.of(1));
    List<Run> all = new ArrayList<>();
    for (Goal goal : List.of(Goal.LOG_Z, Goal.MARGINALS, Goal.margin(truth.kept()))) {
      for (Run run : run(graph, goal, states)) {
        all.add(run);
        assertThat(run.answer.error()).isLessThan(2e-10);
        assertThat(run.answer.sums().logZ()).isCloseTo(truth.logZ(), within(run.answer.error()));
        if (goal.marginals()) {
          compare(flat(truth.marginals()), flat(run.answer.sums().marginals()), run);
        } else if (!goal.kept().isEmpty()) {
          compare(truth.margin(), run.answer.sums().margin(), run);
        }
      }
    }
    double[] gradient = flat(Gradient.enumerated(graph).marginals);
    for (Run run : run(graph, Goal.FACTOR_MARGINALS, states)) {
      all.add(run);
      compare(gradient, run.answer.sums().gradient(), run);
    }
    return all;
  }

  private static double[] flat(double[][] rows) {
    return Arrays.stream(rows).flatMapToDouble(Arrays::stream).toArray();
  }

  /** The enumeration's own sums are good to about 1e-12. */
  private static void compare(double[] expected, double[] actual, Run run) {
    assertThat(actual).hasSameSizeAs(expected);
    for (int i = 0; i < expected.length; i++) {
      double tolerance = (2e-12 + 2 * run.answer.error()) * expected[i];
      if (!(Math.abs(actual[i] - expected[i]) <= tolerance)) {
        assertThat(actual[i]).as("entry %d", i).isEqualTo(expected[i]);
      }
    }
  }

  @Test
  @Tag(Backends.EVERY_WIDTH)
  void equallySpacedScoresAreSplit() {
    Seeds.each(
        6,
        seed -> {
          FactorGraph graph = scores(new SplittableRandom(seed), 1, levels(seed)).build();
          assertThat(check(graph, seed % 2 == 0 ? 1e6 : 1.5e4))
              .allMatch(run -> run.method == Method.EVEN_ODD && !run.fellBack);
        });
  }

  @Test
  void slicedVariablesAndSingleGroupsMayHaveAnyTables() {
    SplittableRandom random = new SplittableRandom(1);
    Graphs graph = scores(random, 1, equal(17, 2)).table(new int[] {9}, 0, -200);
    graph.random(random, 1, 0.2, 0, 1, 2).random(random, 1, 0.2, 0, 3, 4, 5);
    assertThat(check(graph.build(), 1 << 15))
        .allMatch(run -> run.method == Method.EVEN_ODD && !run.fellBack);
  }

  /** A declared table is planned as if it were reversible, so the gradient has to start again. */
  @Test
  void otherTablesAreKeptWhole() {
    Seeds.random(
        2,
        random -> {
          Graphs graph = new Graphs(equal(7, 5)).clique(random, 1, 0.02, 0, 7);
          assertThat(check(graph.build(), 2e4))
              .allMatch(run -> run.fellBack == (run.answer.sums().gradient().length > 0))
              .allMatch(run -> run.fellBack == (run.method == Method.EVEN_ODD));
        });
  }

  /** Every triangle is frustrated, which the even parts cannot see. */
  private List<Run> antiferromagnet(double strength) {
    Graphs graph = Graphs.binary(16);
    for (int a = 0; a < graph.count(); a++) {
      graph.field(a, 0.02 * a);
      for (int b = 0; b < a; b++) {
        graph.bond(a, b, strength);
      }
    }
    return check(graph.build(), 1 << 15);
  }

  @Test
  void cancellationCountsInTheErrorUntilThePlainProductTakesOver() {
    Run weak = antiferromagnet(0.01).getFirst();
    Run middling = antiferromagnet(0.6).getFirst();
    assertThat(middling.fellBack).isFalse();
    assertThat(middling.answer.error()).isGreaterThan(5 * weak.answer.error());
    assertThat(antiferromagnet(3)).allMatch(run -> run.method == Method.EVEN_ODD && run.fellBack);
  }

  /** Three variables that nearly always agree: any two that differ are a tiny difference. */
  @Test
  void aSmallMarginalThatWouldCancelTakesThePlainRoute() {
    Graphs graph = scores(new SplittableRandom(2), 0.1, equal(16, 2));
    graph.bond(0, 1, -40).bond(1, 2, -40).bond(0, 2, -40);
    assertThat(check(graph.build(), 1 << 16))
        .allMatch(run -> run.fellBack == (run.answer.sums().gradient().length > 0));
  }

  @Test
  void weightsBeyondTheRangeAreDroppedFromLogZAlone() {
    FactorGraph graph = scores(new SplittableRandom(3), 1, equal(16, 2)).field(4, -600).build();
    List<Run> runs = check(graph, 1 << 16);
    assertThat(runs.getFirst().fellBack).isFalse();
    assertThat(runs.getLast().fellBack).isTrue();
  }

  @Test
  void aCallerMayRuleCancellationOut() {
    Engine engine = engine(trials.schedulers.getFirst());
    Plan plan = engine.plan(scores(new SplittableRandom(5), 1, equal(26, 2)).build(), Goal.LOG_Z);
    assertThat(Route.of(plan)).contains(Route.EVEN_ODD);
    Engine.Answer split = engine.run(plan, _ -> {});
    Engine.Answer plain = engine.run(plan.withoutCancellation(), _ -> {});
    assertThat(plain.error()).isLessThan(split.error());
    assertThat(plain.sums().logZ()).isCloseTo(split.sums().logZ(), within(split.error()));
  }

  @Test
  void thePlannerSplitsWhatIsReversibleAndKeepsTheRest() {
    Engine engine = engine(trials.schedulers.getFirst());
    SplittableRandom random = new SplittableRandom(4);
    for (int[] levels : List.of(equal(32, 2), equal(14, 5), equal(6, 39))) {
      FactorGraph graph = scores(random, 0.3, levels).build();
      for (Goal goal : List.of(Goal.LOG_Z, Goal.MARGINALS, Goal.FACTOR_MARGINALS)) {
        assertThat(Route.of(engine.plan(graph, goal))).contains(Route.EVEN_ODD);
      }
    }
    FactorGraph any = new Graphs(equal(14, 5)).clique(random, 0.3, 0, 0, 14).build();
    assertThat(Route.of(engine.plan(any, Goal.LOG_Z)))
        .contains(Route.THREE_GROUPS, Route.KEPT_TABLES);
    FactorGraph strong = scores(random, 30, equal(32, 2)).build();
    assertThat(Route.of(engine.plan(strong, Goal.LOG_Z))).doesNotContain(Route.KEPT_TABLES);
  }
}
