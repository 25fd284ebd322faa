package dev.jointly.verification.plans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.run.Sums;
import dev.jointly.internal.engine.schedule.Engine;
import dev.jointly.internal.engine.schedule.Plan;
import dev.jointly.internal.engine.schedule.Scheduler;
import dev.jointly.kernels.Workspace;
import dev.jointly.verification.Backends;
import dev.jointly.verification.Seeds;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Runs cases on every backend, holds the answers to the truth, and notes the routes taken. */
final class Trials implements AutoCloseable {
  static final long ROOMY = 1 << 30;

  /** A limit on predicted time, so that a bad plan fails where it would hang. */
  static final double MAX_SECONDS = 60;

  /** The engine may drop mass that is e⁻⁴⁵ of Z. */
  private static final double NEGLIGIBLE = 3e-20;

  final List<Scheduler> schedulers =
      Backends.usable().stream().map(name -> new Scheduler(name, 2, false)).toList();
  final Set<Set<Route>> taken = new HashSet<>();

  static List<Goal> goals(Case truth) {
    return List.of(Goal.LOG_Z, Goal.MARGINALS, Goal.margin(truth.kept()));
  }

  /** Checks log Z, the marginals and the joint margin, with memory to spare. */
  void check(Case truth) {
    goals(truth).forEach(goal -> check(truth, goal, ROOMY));
  }

  /** Checks one goal under a cap that leaves this share of the room that its tables would like. */
  void checkCramped(Case truth, Goal goal, double share) {
    Plan roomy = new Engine(schedulers.getFirst(), ROOMY, MAX_SECONDS).plan(truth.graph(), goal);
    double tables = Math.max(share * (double) (roomy.bytes() - Workspace.SCRATCH_BYTES), 1024);
    // The engine sets aside three copies of the margin, and then an eighth of the cap.
    long margin = goal.kept().isEmpty() ? 0 : 3L * Double.BYTES * truth.margin().length;
    check(truth, goal, margin + (Workspace.SCRATCH_BYTES + (long) tables) * 8 / 7);
  }

  void check(Case truth, Goal goal, long cap) {
    Plan plan = new Engine(schedulers.getFirst(), cap, MAX_SECONDS).plan(truth.graph(), goal);
    assertThat(plan.bytes()).as("the plan's bytes").isLessThanOrEqualTo(cap);
    for (Scheduler scheduler : schedulers) {
      Set<Route> routes = Route.of(plan);
      double[] done = {0};
      Engine.Answer answer =
          new Engine(scheduler, cap, MAX_SECONDS)
              .run(
                  plan,
                  share -> {
                    routes.addAll(share < done[0] - 1e-12 ? Set.of(Route.FALLBACK) : Set.of());
                    done[0] = share;
                  });
      String what = goal + " by " + routes + " on " + answer.backend();
      if (truth.logZ() == Graphs.ZERO) {
        assertThat(answer.sums().logZ()).as(what).isEqualTo(Graphs.ZERO);
        routes.add(Route.IMPOSSIBLE);
      } else {
        compare(truth, goal, answer, what);
      }
      taken.add(routes);
    }
  }

  /** The tolerance is the engine's own error estimate, which in turn must be small. */
  private static void compare(Case truth, Goal goal, Engine.Answer answer, String what) {
    Sums sums = answer.sums();
    double error = answer.error();
    assertThat(error).as("the error of %s", what).isBetween(0.0, mostError(truth.graph()));
    assertThat(sums.logZ()).as("log Z of %s", what).isCloseTo(truth.logZ(), within(error));
    for (int v = 0; goal.marginals() && v < truth.marginals().length; v++) {
      compare(truth.marginals()[v], sums.marginals()[v], error, what);
    }
    if (!goal.kept().isEmpty()) {
      compare(truth.margin(), sums.margin(), error, what);
    }
  }

  /** A probability is a ratio of two sums, so its relative error is twice that of Z. */
  private static void compare(double[] expected, double[] actual, double error, String what) {
    assertThat(actual).as(what).hasSameSizeAs(expected);
    for (int i = 0; i < expected.length; i++) {
      double tolerance =
          expected[i] == 0 ? Double.MIN_NORMAL : 2 * error * expected[i] + NEGLIGIBLE;
      assertThat(actual[i]).as(what).isCloseTo(expected[i], within(tolerance));
    }
  }

  /** Twelve digits of each level and each factor's largest log. */
  private static double mostError(FactorGraph graph) {
    double size = Arrays.stream(graph.levels()).sum();
    for (Factor factor : graph.factors()) {
      size +=
          1
              + Arrays.stream(factor.logValues())
                  .filter(Double::isFinite)
                  .map(Math::abs)
                  .max()
                  .orElse(0);
    }
    return 1e-12 * size;
  }

  /** Asserts that some one run so far took all these routes together. */
  void assertTook(Route first, Route... others) {
    Set<Route> wanted = EnumSet.of(first, others);
    assertThat(Seeds.single() || taken.stream().anyMatch(routes -> routes.containsAll(wanted)))
        .as("some run took %s, among %s", wanted, taken)
        .isTrue();
  }

  @Override
  public void close() {
    schedulers.forEach(Scheduler::close);
  }
}
