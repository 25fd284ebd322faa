package dev.jointly.verification.plans;

import static dev.jointly.verification.plans.Graphs.strength;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.run.Sums;
import dev.jointly.internal.engine.schedule.Engine;
import dev.jointly.internal.engine.schedule.Plan;
import dev.jointly.internal.engine.schedule.Scheduler;
import dev.jointly.verification.Backends;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** An answer's bits depend on the graph, the backend and the cap, and on nothing else. */
class RepeatabilityTest {
  private static final List<Goal> GOALS =
      List.of(Goal.LOG_Z, Goal.MARGINALS, Goal.FACTOR_MARGINALS, Goal.margin(List.of(9, 2)));

  /** A graph for each method, large enough for threads. The seed changes only the entries. */
  private static List<FactorGraph> graphs(long seed, double strength) {
    SplittableRandom random = new SplittableRandom(seed);
    double log = random.nextDouble(strength);
    Lattice.Edge same = (graph, a, b) -> graph.coupling(a, b, log);
    Lattice.Edge varied = (graph, a, b) -> graph.random(random, strength, 0, a, b);
    Graphs tangle = Graphs.upTo(random, 200_000, 3, 3);
    for (int v = 0; v < 11; v++) {
      tangle.random(random, strength, 0, v, (v + 1) % 11, (v + 3) % 11, (v + 7) % 11, (v + 9) % 11);
    }
    return List.of(
        tangle.build(),
        Graphs.binary(22).clique(random, strength, 0, 0, 22).build(),
        new Lattice(15, 16).join(same, same).build(),
        new Lattice(15, 16).join(varied, varied).build());
  }

  private static Engine engine(Scheduler scheduler) {
    return new Engine(scheduler, Trials.ROOMY, Trials.MAX_SECONDS);
  }

  /** Every number in the answers. Boxed doubles are equal only if their bits are. */
  private static List<Double> answers(Engine engine, List<FactorGraph> graphs) {
    List<Double> numbers = new ArrayList<>();
    for (FactorGraph graph : graphs) {
      for (Goal goal : GOALS) {
        Sums sums = engine.run(engine.plan(graph, goal), _ -> {}).sums();
        numbers.add(sums.logZ());
        Arrays.stream(sums.marginals()).flatMapToDouble(Arrays::stream).forEach(numbers::add);
        Arrays.stream(sums.margin()).forEach(numbers::add);
        Arrays.stream(sums.gradient()).forEach(numbers::add);
      }
    }
    return numbers;
  }

  @ParameterizedTest
  @MethodSource(Backends.USABLE)
  void threadsRememberedPlansAndOtherCallersChangeNoBit(String backend) {
    List<FactorGraph> graphs = graphs(1, 1);
    try (Scheduler one = new Scheduler(backend, 1, false);
        Scheduler two = new Scheduler(backend, 2, false);
        ExecutorService callers = Executors.newFixedThreadPool(3)) {
      List<Double> expected = answers(engine(one), graphs);
      Engine used = engine(two);
      List<Plan> earlier = graphs(2, 50).stream().map(g -> used.plan(g, Goal.MARGINALS)).toList();

      assertThat(earlier)
          .flatMap(Route::of)
          .contains(Route.ELIMINATION, Route.THREE_GROUPS, Route.SWEEP, Route.MIRRORED_SWEEP);
      assertThat(used.plan(graphs.getLast(), Goal.MARGINALS).programs().getFirst())
          .isSameAs(earlier.getLast().programs().getFirst());
      assertThat(answers(used, graphs)).isEqualTo(expected);

      Engine shared = engine(two);
      List<CompletableFuture<List<Double>>> calls =
          IntStream.range(0, 3)
              .mapToObj(_ -> CompletableFuture.supplyAsync(() -> answers(shared, graphs), callers))
              .toList();
      assertThat(calls).map(CompletableFuture::join).containsOnly(expected);
    }
  }

  @ParameterizedTest
  @MethodSource(Backends.USABLE)
  void aCancelledRunLeavesNoTrace(String backend) {
    List<FactorGraph> graphs = graphs(3, 1).subList(0, 2);
    try (Scheduler scheduler = new Scheduler(backend, 2, false)) {
      Engine engine = engine(scheduler);
      List<Double> expected = answers(engine, graphs);
      Plan plan = engine.plan(graphs.getLast(), Goal.MARGINALS);

      assertThatThrownBy(() -> engine.run(plan, RepeatabilityTest::cancelHalfWay))
          .isInstanceOf(CancellationException.class);
      assertThat(answers(engine, graphs)).isEqualTo(expected);
    }
  }

  private static void cancelHalfWay(double share) {
    if (share > 0.5) {
      throw new CancellationException();
    }
  }
}
