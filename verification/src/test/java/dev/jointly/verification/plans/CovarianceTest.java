package dev.jointly.verification.plans;

import static dev.jointly.internal.engine.moments.StatisticCovariance.Method.CONDITIONING;
import static dev.jointly.internal.engine.moments.StatisticCovariance.Method.FOURTH_MOMENTS;
import static dev.jointly.internal.engine.moments.StatisticCovariance.Method.SIZE_BIASING;
import static dev.jointly.internal.engine.moments.StatisticCovariance.Method.TILTING;
import static dev.jointly.internal.engine.moments.StatisticCovariance.Method.TRANSFER_CHAIN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.graph.SufficientStatistics;
import dev.jointly.internal.engine.moments.StatisticCovariance;
import dev.jointly.internal.engine.moments.StatisticCovariance.Method;
import dev.jointly.internal.engine.schedule.CompiledGraph;
import dev.jointly.internal.engine.schedule.Scheduler;
import dev.jointly.kernels.Workspace;
import dev.jointly.verification.Backends;
import dev.jointly.verification.Engines;
import dev.jointly.verification.Seeds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIf;

/** Each method for the Hessian of log Z, on every backend, against enumeration. */
class CovarianceTest {
  /** The stand-in driver is slow, so its JVM runs it alone and on fewer examples. */
  private static final boolean ON_DEVICE = Backends.usable().contains("cuda");

  private static final List<Scheduler> SCHEDULERS =
      (ON_DEVICE ? List.of("cuda") : Backends.usable())
          .stream().map(name -> new Scheduler(name, 2, false)).toList();

  static boolean isOnDevice() {
    return ON_DEVICE;
  }

  @AfterAll
  static void close() {
    SCHEDULERS.forEach(Scheduler::close);
  }

  private static void examples(int count, Consumer<SplittableRandom> check) {
    Seeds.random(ON_DEVICE ? Math.ceilDiv(count, 5) : count, check);
  }

  /** A model, with each statistic as a value for each entry. */
  private record Example(GraphStructure structure, double[] logValues, double[][] statistics) {
    StatisticCovariance on(Scheduler scheduler, long cap) {
      SufficientStatistics.Builder x =
          SufficientStatistics.builder(logValues.length, statistics.length);
      for (int k = 0; k < statistics.length; k++) {
        for (int entry = 0; entry < logValues.length; entry++) {
          x.add(entry, k, statistics[k][entry]);
        }
      }
      return new StatisticCovariance(
          CompiledGraph.of(structure, Engines.of(scheduler, cap)), logValues, x.build());
    }

    /** Two passes over the states, the second about the means. */
    double[][] enumerate() {
      int[] levels = structure.levels();
      int states = Arrays.stream(levels).reduce(1, Math::multiplyExact);
      double[] logWeights = new double[states];
      double[][] totals = new double[states][statistics.length];
      int[] state = new int[levels.length];
      for (int s = 0; s < states; s++) {
        for (int v = 0, rest = s; v < levels.length; rest /= levels[v++]) {
          state[v] = rest % levels[v];
        }
        for (int f = 0; f < structure.scopes().length; f++) {
          int entry = 0;
          for (int v : structure.scopes()[f]) {
            entry = entry * levels[v] + state[v];
          }
          entry += structure.offset(structure.tables()[f]);
          logWeights[s] += logValues[entry];
          for (int k = 0; k < statistics.length; k++) {
            totals[s][k] += statistics[k][entry];
          }
        }
      }
      double top = Arrays.stream(logWeights).max().orElseThrow();
      double[] weights =
          Arrays.stream(logWeights).map(w -> w == Graphs.ZERO ? 0 : Math.exp(w - top)).toArray();
      double total = Math.max(Arrays.stream(weights).sum(), 1);
      double[] means = new double[statistics.length];
      Arrays.setAll(
          means,
          k ->
              IntStream.range(0, states).mapToDouble(s -> weights[s] * totals[s][k]).sum() / total);
      double[][] covariance = new double[means.length][means.length];
      for (int s = 0; s < states; s++) {
        for (int k = 0; k < means.length; k++) {
          for (int l = 0; l < means.length; l++) {
            covariance[k][l] +=
                weights[s] / total * (totals[s][k] - means[k]) * (totals[s][l] - means[l]);
          }
        }
      }
      return covariance;
    }
  }

  private static void assertClose(double[][] expected, double[][] actual, String what) {
    double scale = 1 + IntStream.range(0, expected.length).mapToDouble(k -> expected[k][k]).sum();
    for (int k = 0; k < expected.length; k++) {
      assertArrayEquals(expected[k], actual[k], 1e-10 * scale, what);
    }
  }

  private static void check(Example example, long cap, Method... methods) {
    double[][] expected = example.enumerate();
    for (Scheduler scheduler : SCHEDULERS) {
      StatisticCovariance covariance = example.on(scheduler, cap);
      for (Method method : methods) {
        assertClose(expected, covariance.compute(method).orElseThrow(), method.name());
      }
    }
  }

  private static double[][] signed(SplittableRandom random, int count, int entries, double share) {
    double[][] statistics = new double[count][entries];
    for (double[] statistic : statistics) {
      Arrays.setAll(statistic, _ -> random.nextDouble() < share ? random.nextDouble(-2, 2) : 0);
    }
    return statistics;
  }

  /** Any levels and scopes, with true zeros, and with about half of the tables read twice. */
  private static Example scattered(SplittableRandom random, int factors, int count, double share) {
    int[] levels = random.ints(random.nextInt(3, 7), 1, 4).toArray();
    List<int[]> scopes = new ArrayList<>();
    List<Integer> tables = new ArrayList<>();
    for (int table = 0; scopes.size() < factors; table++) {
      int[] scope = Graphs.choose(random, levels.length, random.nextInt(4));
      int[] other = Graphs.choose(random, levels.length, scope.length);
      scopes.add(scope);
      tables.add(table);
      boolean alike =
          IntStream.range(0, scope.length).allMatch(i -> levels[scope[i]] == levels[other[i]]);
      if (random.nextBoolean()) {
        scopes.add(alike ? other : scope);
        tables.add(table);
      }
    }
    GraphStructure structure =
        new GraphStructure(
            levels, scopes.toArray(int[][]::new), tables.stream().mapToInt(t -> t).toArray());
    double strength = new double[] {0.3, 2, 100}[random.nextInt(3)];
    double[] logValues = random.doubles(structure.entries(), -strength, strength).toArray();
    Arrays.setAll(logValues, e -> random.nextInt(3 * factors) == 0 ? Graphs.ZERO : logValues[e]);
    return new Example(structure, logValues, signed(random, count, logValues.length, share));
  }

  /** A table for each variable, and one for each pair that a test accepts, in either order. */
  private static Example binary(
      SplittableRandom random, int variables, Pairs pairs, double strength, int count) {
    List<int[]> scopes = new ArrayList<>();
    for (int a = 0; a < variables; a++) {
      scopes.add(new int[] {a});
      for (int b = 0; b < a; b++) {
        if (pairs.joins(a, b)) {
          scopes.add(random.nextBoolean() ? new int[] {a, b} : new int[] {b, a});
        }
      }
    }
    // A last variable with one level stands for a constant.
    scopes.add(new int[] {variables, 0});
    int[] levels = IntStream.rangeClosed(0, variables).map(v -> v < variables ? 2 : 1).toArray();
    GraphStructure structure = GraphStructure.untied(levels, scopes.toArray(int[][]::new));
    double[] logValues = new double[structure.entries()];
    Arrays.setAll(logValues, _ -> strength * random.nextDouble(-1, 1));
    return new Example(structure, logValues, signed(random, count, logValues.length, 0.8));
  }

  private interface Pairs {
    boolean joins(int later, int earlier);
  }

  private static Pairs grid(int rows) {
    return (a, b) -> a - b == rows || (a - b == 1 && a % rows > 0);
  }

  @Test
  void tiltingServesAnyGraph() {
    examples(
        25,
        random -> check(scattered(random, 5, random.nextInt(1, 12), 0.4), Trials.ROOMY, TILTING));
  }

  @Test
  void sizeBiasingServesStatisticsThatAreSpreadOverAnyGraph() {
    int[] served = {0};
    examples(
        5,
        random -> {
          Example example = scattered(random, 120, 2, 0.9);
          for (Scheduler scheduler : SCHEDULERS) {
            example
                .on(scheduler, Trials.ROOMY)
                .compute(SIZE_BIASING)
                .ifPresent(found -> {
                  assertClose(example.enumerate(), found, "size biasing");
                  served[0]++;
                });
          }
        });
    assertThat(Seeds.single() || served[0] >= SCHEDULERS.size()).isTrue();
  }

  @Test
  void theChainServesLatticesWithCouplingsOfAnySignDownToNone() {
    examples(
        10,
        random -> {
          int rows = random.nextInt(1, 5);
          Pairs pairs =
              (a, b) -> grid(rows).joins(a, b) ? random.nextInt(8) > 0 : random.nextInt(40) == 0;
          double strength = new double[] {0, 1e-9, 1, 1, 8}[random.nextInt(5)];
          check(binary(random, 12, pairs, strength, 3), Trials.ROOMY, TRANSFER_CHAIN);
        });
  }

  @Test
  void theChainReflectsAHomogeneousLatticeOfEitherParity() {
    examples(
        6,
        random -> {
          int rows = 3;
          int sites = rows * random.nextInt(4, 6);
          int[][] scopes = binary(random, sites, grid(rows), 0, 0).structure.scopes();
          scopes = Arrays.copyOf(scopes, scopes.length - 1);
          int[] tables =
              Arrays.stream(scopes)
                  .mapToInt(s -> Math.min(Math.abs(s[0] - s[s.length - 1]), 2))
                  .toArray();
          int[] levels = IntStream.range(0, sites).map(_ -> 2).toArray();
          GraphStructure structure = new GraphStructure(levels, scopes, tables);
          double[][] statistics = new double[3][structure.entries()];
          double[] logValues = new double[structure.entries()];
          for (int k = 0; k < 3; k++) {
            statistics[k][structure.offset(k + 1) - 1] = 1;
            logValues[structure.offset(k + 1) - 1] = random.nextDouble(-1, 2);
          }
          check(new Example(structure, logValues, statistics), Trials.ROOMY, TRANSFER_CHAIN);
        });
  }

  @Test
  void denseNetworksHaveTwoMethods() {
    for (int variables : ON_DEVICE ? new int[] {5} : new int[] {5, 11}) {
      Example small = binary(new SplittableRandom(1), variables, (_, _) -> true, 1, 6);
      check(small, Trials.ROOMY, FOURTH_MOMENTS, CONDITIONING);
    }
    Example large = binary(new SplittableRandom(0), 15, (_, _) -> true, 0.7, 3);
    check(large, Trials.ROOMY, FOURTH_MOMENTS);
    if (!ON_DEVICE) {
      check(large, 9 * Workspace.SCRATCH_BYTES / 8 + (1 << 14), FOURTH_MOMENTS);
    }
  }

  @Test
  void weightsTooFarApartFallToAMethodOnLogs() {
    Example lattice = binary(new SplittableRandom(0), 12, grid(3), 500, 2);
    StatisticCovariance covariance = lattice.on(SCHEDULERS.getFirst(), Trials.ROOMY);
    assertThat(covariance.compute(TRANSFER_CHAIN)).isEmpty();
    assertThat(covariance.compute(FOURTH_MOMENTS)).isEmpty();
    assertClose(lattice.enumerate(), covariance.compute().matrix(), "the cheapest method left");
  }

  @Test
  @DisabledIf("isOnDevice")
  void aLongLatticeTakesTheChainAndGivesTheSameBitsWithFewerCheckpoints() {
    Example lattice = binary(new SplittableRandom(0), 8 * 40, grid(8), 0.5, 2);
    double[][] expected =
        lattice.on(SCHEDULERS.getFirst(), Trials.ROOMY).compute(SIZE_BIASING).orElseThrow();
    for (Scheduler scheduler : SCHEDULERS) {
      StatisticCovariance.Result roomy = lattice.on(scheduler, Trials.ROOMY).compute();
      assertThat(roomy.method()).isEqualTo(TRANSFER_CHAIN);
      assertClose(expected, roomy.matrix(), "the chain against size biasing");
      long cap = Workspace.SCRATCH_BYTES + 56 * 256 * Double.BYTES;
      assertThat(lattice.on(scheduler, cap).compute(TRANSFER_CHAIN).orElseThrow())
          .isDeepEqualTo(roomy.matrix());
    }
  }

  @Test
  void anAlmostCertainEventKeepsItsDigits() {
    Example example = binary(new SplittableRandom(0), 5, (_, _) -> true, 1, 1);
    double[][] statistics = new double[2][example.logValues.length];
    example.logValues[1] = 40;
    statistics[0][1] = 1;
    statistics[1][3] = 1;
    // The event's complement is rare, so enumeration loses none of its digits.
    double[][] complement = {new double[example.logValues.length], statistics[1]};
    complement[0][0] = -1;
    double[][] expected = new Example(example.structure, example.logValues, complement).enumerate();
    for (double[] statistic : statistics) {
      // A constant in every table gives the dense methods enough tilts to be offered.
      IntStream.range(4, statistic.length).forEach(entry -> statistic[entry] = 1);
    }
    StatisticCovariance covariance =
        new Example(example.structure, example.logValues, statistics)
            .on(SCHEDULERS.getFirst(), Trials.ROOMY);
    for (Method method : List.of(FOURTH_MOMENTS, CONDITIONING, SIZE_BIASING, TILTING)) {
      assertThat(covariance.compute(method).orElseThrow()[0][0])
          .as(method.name())
          .isCloseTo(expected[0][0], withinPercentage(1e-7));
    }
  }

  @Test
  void aRareEventKeepsItsDigits() {
    GraphStructure pair = GraphStructure.untied(new int[] {2, 2}, new int[][] {{0}, {0, 1}});
    double[][] statistics = {{0, 1, 0, 0, 0, 0}, {0, 0, 0, 1, 0, 1}};
    Example example = new Example(pair, new double[] {0, -25, 0, 0, 0, 1}, statistics);
    double[][] found = example.on(SCHEDULERS.getFirst(), Trials.ROOMY).compute().matrix();
    assertThat(found[0][0]).isCloseTo(example.enumerate()[0][0], withinPercentage(1e-10));
    assertThat(found[1][1]).isCloseTo(0.25, within(1e-12));
  }
}
