package dev.jointly.internal.fit;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.engine.schedule.Deadline;
import dev.jointly.internal.engine.schedule.Engine;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import dev.jointly.internal.engine.schedule.Plan;
import dev.jointly.internal.engine.schedule.Scheduler;
import dev.jointly.internal.numerics.Objective;
import dev.jointly.internal.numerics.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The objectives' values against enumeration, and their derivatives against differences. */
class DerivativesTest {
  private static final double[] TWO = {0, 1};

  private final Scheduler scheduler = new Scheduler("scalar", 1, false);
  private final Budget budget =
      new Budget(contractionEngine(new Engine(scheduler, 1 << 26, 600)), "");
  private final Random random = new Random(1);

  @AfterEach
  void close() {
    scheduler.close();
  }

  private static ContractionEngine contractionEngine(Engine engine) {
    return new ContractionEngine() {
      @Override
      public Plan plan(FactorGraph graph, Goal goal) {
        return engine.plan(graph, goal);
      }

      @Override
      public Engine.Answer run(Plan plan) {
        return engine.run(plan, _ -> {});
      }

      @Override
      public ExecutionContext context() {
        return ExecutionContext.sequential().withLimits(1 << 26, Deadline.of(600));
      }
    };
  }

  /** Complete and sparse graphs, of two-valued and of mixed variables. */
  private static List<Pairwise> models() {
    double[][] binary = {TWO, TWO, TWO, TWO, TWO, TWO, TWO};
    double[][] mixed = {TWO, {0, 0.2, 1}, TWO, {0, 0.5, 0.6, 1}, TWO};
    return List.of(model(binary, 9), model(binary, 2), model(mixed, 9), model(mixed, 1));
  }

  private static Pairwise model(double[][] scores, int reach) {
    int n = scores.length;
    int[] pairs =
        IntStream.range(0, n * n).filter(p -> p % n > p / n && p % n - p / n <= reach).toArray();
    return Pairwise.of(
        scores,
        IntStream.of(pairs).map(p -> p / n).toArray(),
        IntStream.of(pairs).map(p -> p % n).toArray());
  }

  private static List<int[]> completions(Pairwise model, int[] state) {
    for (int v = 0; v < state.length; v++) {
      if (state[v] < 0) {
        List<int[]> all = new ArrayList<>();
        for (int level = 0; level < model.levels(v); level++) {
          int[] filled = state.clone();
          filled[v] = level;
          all.addAll(completions(model, filled));
        }
        return all;
      }
    }
    return List.of(state);
  }

  private static double mass(Pairwise model, double[] theta, int[] state) {
    return completions(model, state).stream()
        .mapToDouble(full -> Math.exp(Vectors.dot(theta, model.terms(full))))
        .sum();
  }

  private static int[] unknown(Pairwise model) {
    return IntStream.range(0, model.variables()).map(_ -> Pairwise.MISSING).toArray();
  }

  private Patterns rows(Pairwise model, double missing) {
    int[][] rows = new int[12][model.variables()];
    for (int[] row : rows) {
      Arrays.setAll(row, v -> random.nextDouble() < missing ? -1 : random.nextInt(model.levels(v)));
    }
    rows[1] = rows[0];
    return Patterns.of(rows);
  }

  private static void assertDerivatives(Objective objective, double[] theta) {
    double h = 1e-5;
    double[] gradient = objective.at(theta).gradient();
    double[][] information = objective.information(theta).orElseThrow();
    for (int k = 0; k < theta.length; k++) {
      Objective.ValueAndGradient up =
          objective.at(Vectors.add(theta.clone(), h, Vectors.unit(theta.length, k)));
      Objective.ValueAndGradient down =
          objective.at(Vectors.add(theta.clone(), -h, Vectors.unit(theta.length, k)));
      assertEquals((up.value() - down.value()) / (2 * h), gradient[k], 1e-6);
      for (int l = 0; l < theta.length; l++) {
        assertEquals((down.gradient()[l] - up.gradient()[l]) / (2 * h), information[k][l], 1e-6);
      }
    }
  }

  @Test
  void theLikelihoodSumsMissingCellsOut() {
    for (Pairwise model : models()) {
      double[] theta = random.doubles(model.size(), -1, 1).toArray();
      Patterns rows = rows(model, 0.3);
      double total = mass(model, theta, unknown(model));
      Objective likelihood =
          new ExactLikelihood(budget, model.compile(List.of(), budget.engine()), rows);
      assertEquals(
          rows.list().stream()
              .mapToDouble(row -> row.count() * Math.log(mass(model, theta, row.state()) / total))
              .sum(),
          likelihood.at(theta).value(),
          1e-11);
      assertDerivatives(likelihood, theta);
    }
  }

  @Test
  void thePseudoLikelihoodIsTheProductOfTheConditionals() {
    for (Pairwise model : models()) {
      double[] theta = random.doubles(model.size(), -1, 1).toArray();
      Patterns rows = rows(model, 0);
      double expected = 0;
      for (Patterns.Pattern row : rows.list()) {
        for (int v = 0; v < model.variables(); v++) {
          int[] rest = row.state().clone();
          rest[v] = Pairwise.MISSING;
          expected +=
              row.count() * Math.log(mass(model, theta, row.state()) / mass(model, theta, rest));
        }
      }
      Objective objective = new NetworkPseudoLikelihood(budget, model, rows);
      assertEquals(expected, objective.at(theta).value(), 1e-11);
      assertDerivatives(objective, theta);
    }
  }

  @Test
  void twoShortLatticesPredictALongOnesLikelihoodEitherWayRound() {
    for (double[][] grid : List.of(new double[4][41], new double[40][4])) {
      Stream.of(grid).forEach(row -> Arrays.setAll(row, _ -> random.nextInt(2)));
      SiteData data = SiteData.of(grid, List.of());
      LatticeTerms terms = new LatticeTerms(data);
      ExactLikelihood exact =
          new ExactLikelihood(
              budget,
              terms.compile(List.of(), budget.engine()),
              Patterns.of(new int[][] {terms.state()}));
      double[] theta = {-0.4, 0.5, -0.7};
      Objective.ValueAndGradient near =
          new ExtrapolatedLikelihood(budget, data, exact.totals()).at(theta);
      assertEquals(exact.at(theta).value(), near.value(), 1e-5);
      assertArrayEquals(exact.at(theta).gradient(), near.gradient(), 1e-4);
    }
  }

  @Test
  void aLatticesRegressionHasTheRightDerivatives() {
    double[][] grid = new double[5][6];
    Stream.of(grid).forEach(row -> Arrays.setAll(row, _ -> random.nextInt(2)));
    grid[2][2] = Double.NaN;
    LatticePseudoLikelihood objective =
        new LatticePseudoLikelihood(new LatticeTerms(SiteData.of(grid, List.of())));
    assertEquals(25, objective.sites());
    assertDerivatives(objective, new double[] {-0.4, 0.3, 0.7});
  }
}
