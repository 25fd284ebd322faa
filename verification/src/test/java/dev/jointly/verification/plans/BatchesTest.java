package dev.jointly.verification.plans;

import static dev.jointly.verification.plans.Graphs.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jointly.error.TooCostlyException;
import dev.jointly.internal.engine.batch.GraphBatch;
import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.graph.SufficientStatistics;
import dev.jointly.internal.engine.moments.StatisticCovariance;
import dev.jointly.internal.engine.schedule.CompiledGraph;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.engine.schedule.Deadline;
import dev.jointly.internal.engine.schedule.Scheduler;
import dev.jointly.kernels.Workspace;
import dev.jointly.verification.Seeds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Batches of parameter vectors and of evidence, on every backend, against enumeration. */
class BatchesTest {
  private static final double[] STRENGTHS = {1, 1, 30, 400};

  private static final Scheduler SHARED = new Scheduler(Scheduler.AUTO, 1, false);

  private final List<WatchedEngine> opened = new ArrayList<>();

  @AfterAll
  static void closeDevices() {
    SHARED.close();
  }

  @AfterEach
  void closeEngines() {
    opened.forEach(WatchedEngine::close);
  }

  private WatchedEngine engine(String backend, int threads, long cap) {
    opened.add(new WatchedEngine(SHARED, backend, threads, cap));
    return opened.getLast();
  }

  private List<WatchedEngine> engines(long cap) {
    return SHARED.backends().stream()
        .filter(backend -> backend.obstacle().isEmpty())
        .map(backend -> engine(backend.name(), 2, cap))
        .toList();
  }

  private static GraphBatch batch(GraphStructure structure, ContractionEngine engine) {
    return GraphBatch.of(CompiledGraph.of(structure, engine));
  }

  /** Mixed levels, tables of up to three variables or none, and ties. */
  private static GraphStructure randomStructure(SplittableRandom random) {
    int[] levels = random.ints(random.nextInt(1, 7), 1, 4).toArray();
    int[][] scopes = new int[random.nextInt(2 * levels.length + 1)][];
    int[] tables = new int[scopes.length];
    Map<List<Integer>, Integer> byShape = new HashMap<>();
    for (int f = 0, count = 0; f < scopes.length; f++) {
      scopes[f] = Graphs.choose(random, levels.length, Math.min(random.nextInt(4), levels.length));
      List<Integer> shape = Arrays.stream(scopes[f]).mapToObj(v -> levels[v]).toList();
      tables[f] = byShape.containsKey(shape) && random.nextBoolean() ? byShape.get(shape) : count++;
      byShape.put(shape, tables[f]);
    }
    return new GraphStructure(levels, scopes, tables);
  }

  /** Each variable has a table with each of the next {@code reach}. */
  private static GraphStructure banded(int count, int levels, int reach) {
    List<int[]> scopes = new ArrayList<>();
    for (int v = 0; v < count; v++) {
      for (int other = v + 1; other < Math.min(count, v + reach + 1); other++) {
        scopes.add(new int[] {other, v});
      }
    }
    return GraphStructure.untied(
        IntStream.generate(() -> levels).limit(count).toArray(), scopes.toArray(int[][]::new));
  }

  private static double[] logs(SplittableRandom random, int count, double strength, double zeros) {
    double[] logs = random.doubles(count, -strength, strength).toArray();
    Arrays.setAll(logs, i -> random.nextDouble() < zeros ? ZERO : logs[i]);
    return logs;
  }

  private static double[][] thetas(SplittableRandom random, int members, int count, double size) {
    return Stream.generate(() -> logs(random, count, size, 0))
        .limit(members)
        .toArray(double[][]::new);
  }

  private static int[][] rows(SplittableRandom random, int[] levels, int count, double missing) {
    int[][] rows = new int[count][levels.length];
    for (int[] row : rows) {
      Arrays.setAll(row, v -> random.nextDouble() < missing ? -1 : random.nextInt(levels[v]));
    }
    return rows;
  }

  private static SufficientStatistics statistics(SplittableRandom random, int entries) {
    SufficientStatistics.Builder x = SufficientStatistics.builder(entries, 4);
    for (int i = 0; i < Math.min(entries, 400); i++) {
      x.add(random.nextInt(entries), random.nextInt(4), random.nextDouble(-1, 1));
    }
    return x.build();
  }

  private static void assertClose(String what, double[] actual, double[] expected) {
    assertThat(actual.length).as(what).isEqualTo(expected.length);
    for (int i = 0; i < expected.length; i++) {
      double error = actual[i] == expected[i] ? 0 : Math.abs(actual[i] - expected[i]);
      if (!(error <= 1e-10 * Math.clamp(Math.abs(expected[i]), 1, 100))) {
        throw new AssertionError("%s[%d] is %s, not %s".formatted(what, i, actual[i], expected[i]));
      }
    }
  }

  private static void checkParameters(
      List<WatchedEngine> engines,
      GraphStructure structure,
      double[] offset,
      SufficientStatistics x,
      double[][] thetas) {
    int[] free = IntStream.of(structure.levels()).map(_ -> -1).toArray();
    List<Completions> truths = new ArrayList<>();
    for (double[] theta : thetas) {
      double[] logValues = offset.clone();
      x.addLogValues(theta, logValues);
      truths.add(new Completions(structure, logValues, free));
    }
    double[] logZ = truths.stream().mapToDouble(truth -> truth.logMass).toArray();
    for (WatchedEngine engine : engines) {
      GraphBatch batch = batch(structure, engine);
      double[][] gradients = new double[thetas.length][];
      assertClose("log Z alone", batch.logZ(offset, x, thetas, null), logZ);
      assertClose("log Z", batch.logZ(offset, x, thetas, gradients), logZ);
      for (int m = 0; m < thetas.length; m++) {
        assertClose("gradient " + m, gradients[m], x.means(truths.get(m).marginals));
      }
    }
  }

  /** Returns how many rows are impossible. */
  private static long checkEvidence(
      List<WatchedEngine> engines,
      GraphStructure structure,
      double[] logValues,
      int[][] rows,
      SplittableRandom random) {
    List<Completions> truths =
        Arrays.stream(rows).map(row -> new Completions(structure, logValues, row)).toList();
    double[] masses = truths.stream().mapToDouble(truth -> truth.logMass).toArray();
    double[] weights = random.doubles(rows.length, 0, 2).toArray();
    double[] counts = new double[structure.entries()];
    SufficientStatistics x = statistics(random, counts.length);
    double[][] information = new double[x.parameters()][x.parameters()];
    for (int m = 0; m < rows.length; m++) {
      truths.get(m).addCovariance(x, weights[m], information);
      for (int entry = 0; entry < counts.length; entry++) {
        counts[entry] += weights[m] * truths.get(m).marginals[entry];
      }
    }
    for (WatchedEngine engine : engines) {
      GraphBatch batch = batch(structure, engine);
      double[] expected = new double[counts.length];
      assertClose("masses alone", batch.logMasses(logValues, rows), masses);
      assertClose("masses", batch.logMasses(logValues, rows, weights, expected), masses);
      assertClose("expected counts", expected, counts);
      double[][] covariance =
          batch.conditionalCovariance(logValues, x, rows, weights, StatisticCovariance::of);
      for (int j = 0; j < information.length; j++) {
        assertClose("covariance " + j, covariance[j], information[j]);
      }
      double[][][] posteriors = batch.posteriors(logValues, rows);
      for (int m = 0; m < rows.length; m++) {
        for (int v = 0; v < rows[m].length; v++) {
          assertClose("posterior " + m, posteriors[m][v], truths.get(m).posteriors[v]);
        }
      }
    }
    return Arrays.stream(masses).filter(mass -> mass == ZERO).count();
  }

  private static void assertTookBothDomains(List<WatchedEngine> engines) {
    for (WatchedEngine engine : Seeds.single() ? List.<WatchedEngine>of() : engines) {
      assertThat(engine.linearProducts).hasPositiveValue();
      assertThat(engine.logProducts).hasPositiveValue();
    }
  }

  @Test
  void parameterVectorsOfMixedStrengthsWithZerosAndTies() {
    List<WatchedEngine> engines = engines(Trials.ROOMY);
    Seeds.random(
        24,
        random -> {
          GraphStructure structure = randomStructure(random);
          int entries = structure.entries();
          double strength = STRENGTHS[random.nextInt(STRENGTHS.length)];
          double zeros = random.nextBoolean() ? 0 : 0.25;
          boolean direct = random.nextBoolean();
          SufficientStatistics x =
              direct ? SufficientStatistics.identity(entries) : statistics(random, entries);
          double[][] thetas = new double[random.nextInt(20)][];
          Arrays.setAll(
              thetas,
              m -> logs(random, x.parameters(), m % 3 == 0 ? strength : 1, direct ? zeros : 0));
          double[] offset = direct ? new double[entries] : logs(random, entries, 1, zeros);
          checkParameters(engines, structure, offset, x, thetas);
        });
    assertTookBothDomains(engines);
  }

  @Test
  void rowsOfEvidenceWithZerosAndTies() {
    List<WatchedEngine> engines = engines(Trials.ROOMY);
    long[] impossible = {0};
    Seeds.random(
        24,
        random -> {
          GraphStructure structure = randomStructure(random);
          double strength = STRENGTHS[random.nextInt(STRENGTHS.length)];
          double[] logValues = logs(random, structure.entries(), strength, 0.1 * random.nextInt(3));
          int[][] rows = rows(random, structure.levels(), random.nextInt(60), random.nextDouble());
          impossible[0] += checkEvidence(engines, structure, logValues, rows, random);
        });
    assertTookBothDomains(engines);
    assertThat(impossible[0] > 0 || Seeds.single()).isTrue();
  }

  @Test
  void aGraphFarTooWideToSumCostsOnlyItsMissingCells() {
    List<WatchedEngine> engines = engines(Trials.ROOMY);
    Seeds.random(
        2,
        random -> {
          GraphStructure structure = banded(70, 2, random.nextBoolean() ? 70 : 30);
          double strength = STRENGTHS[random.nextInt(1, STRENGTHS.length)];
          double[] logValues = logs(random, structure.entries(), strength, 0.0003);
          checkEvidence(
              engines, structure, logValues, rows(random, structure.levels(), 12, 0.025), random);
        });
  }

  @Test
  void aComponentTooLargeToEnumerateTakesItsCovarianceFromTheEngine() {
    SplittableRandom random = new SplittableRandom(5);
    GraphStructure structure = banded(3, 23, 1);
    int[][] rows = {{-1, -1, 4}, {0, -1, 7}};
    checkEvidence(
        engines(Trials.ROOMY), structure, logs(random, structure.entries(), 3, 0.1), rows, random);
  }

  @Test
  void aTightCapNarrowsTheChunksAndThenSumsOneByOne() {
    SplittableRandom random = new SplittableRandom(1);
    GraphStructure structure = banded(3, 12, 2);
    int entries = structure.entries();
    for (long room : new long[] {800_000, 140_000}) {
      List<WatchedEngine> engines = engines(Workspace.SCRATCH_BYTES + room);
      checkParameters(
          engines,
          structure,
          new double[entries],
          SufficientStatistics.identity(entries),
          thetas(random, 10, entries, 30));
      for (WatchedEngine engine : engines) {
        assertThat(engine.singleSums == 0).isEqualTo(room > 140_000);
      }
    }
  }

  /** Z is near e⁴⁰⁰⁰, and the members' sums are hundreds of orders of magnitude apart. */
  @Test
  void aLongChainIsRescaledForEachMemberAndStaysOffLogs() {
    SplittableRandom random = new SplittableRandom(2);
    GraphStructure structure = banded(200, 2, 1);
    int entries = structure.entries();
    double[][] thetas = new double[9][];
    Arrays.setAll(thetas, m -> logs(random, entries, 0.1 + 4 * m, 0));
    CompiledGraph alone = CompiledGraph.of(structure, engine("scalar", 1, Trials.ROOMY));
    List<CompiledGraph.Evaluation> truths =
        Arrays.stream(thetas).map(alone::logZAndMarginals).toList();
    for (WatchedEngine engine : engines(Trials.ROOMY)) {
      double[][] gradients = new double[thetas.length][];
      double[] logZ =
          batch(structure, engine)
              .logZ(new double[entries], SufficientStatistics.identity(entries), thetas, gradients);
      assertClose("log Z", logZ, truths.stream().mapToDouble(truth -> truth.logZ()).toArray());
      for (int m = 0; m < thetas.length; m++) {
        assertClose("gradient " + m, gradients[m], truths.get(m).marginals());
      }
      assertThat(engine.linearProducts).hasPositiveValue();
      assertThat(engine.logProducts).hasValue(0);
      assertThat(engine.singleSums).isZero();
    }
  }

  @Test
  void bitsDoNotDependOnTheNumberOfThreads() {
    SplittableRandom random = new SplittableRandom(3);
    GraphStructure structure = banded(40, 2, 2);
    double[] logValues = logs(random, structure.entries(), 2, 0);
    SufficientStatistics x = statistics(random, structure.entries());
    double[][] thetas = thetas(random, 3000, x.parameters(), 1);
    int[][] rows = rows(random, structure.levels(), 3000, 0.4);
    double[] weights = random.doubles(rows.length).toArray();
    List<Object[]> results = new ArrayList<>();
    for (int threads : new int[] {1, 3}) {
      WatchedEngine engine = engine("auto", threads, Trials.ROOMY);
      GraphBatch batch = batch(structure, engine);
      double[][] gradients = new double[thetas.length][];
      double[] expected = new double[logValues.length];
      double[] logZ = batch.logZ(logValues, x, thetas, gradients);
      double[] masses = batch.logMasses(logValues, rows, weights, expected);
      results.add(new Object[] {logZ, gradients, masses, expected});
      assertThat(engine.mostWorkspaces).isEqualTo(threads);
    }
    assertThat(Arrays.deepEquals(results.getFirst(), results.getLast())).isTrue();
  }

  @Test
  void aBatchReportsProgressAndCanBeCancelledOrRefused() {
    SplittableRandom random = new SplittableRandom(4);
    GraphStructure structure = banded(8, 2, 1);
    double[] logValues = logs(random, structure.entries(), 1, 0.1);
    int[][] rows = rows(random, structure.levels(), 2000, 0.5);
    WatchedEngine engine = engine("auto", 1, Trials.ROOMY);
    batch(structure, engine).posteriors(logValues, rows);
    assertThat(engine.fractions).isSorted().hasSizeGreaterThan(4).endsWith(1.0);

    ContractionEngine hurried =
        engine.with(engine.context().withLimits(Trials.ROOMY, Deadline.of(1e-7)));
    assertThatThrownBy(() -> batch(structure, hurried).logMasses(logValues, rows))
        .isInstanceOf(TooCostlyException.class)
        .hasMessageContaining("a batch of");
    GraphStructure wide = banded(40, 2, 12);
    int[][] sparse = rows(random, wide.levels(), 5, 0.1);
    assertThatThrownBy(() -> batch(wide, hurried).logMasses(new double[wide.entries()], sparse))
        .isInstanceOf(TooCostlyException.class)
        .hasMessageContaining("the planning");

    engine.listener =
        fraction -> {
          if (fraction > 0) {
            throw new CancellationException();
          }
        };
    assertThatThrownBy(() -> batch(structure, engine).logMasses(logValues, rows))
        .isInstanceOf(CancellationException.class);
  }

  @Test
  void afterABackendFailsTheNextCountsEachRowOnce() {
    SplittableRandom random = new SplittableRandom(6);
    GraphStructure structure = banded(8, 2, 1);
    double[] logValues = logs(random, structure.entries(), 1, 0);
    int[][] rows = rows(random, structure.levels(), 2000, 0.7);
    double[] weights = random.doubles(rows.length).toArray();
    WatchedEngine engine = engine("auto", 1, Trials.ROOMY);
    double[][] expected = new double[2][logValues.length];
    batch(structure, engine).logMasses(logValues, rows, weights, expected[0]);
    engine.failingProduct = engine.linearProducts.get() * 7 / 4;
    batch(structure, engine).logMasses(logValues, rows, weights, expected[1]);
    assertThat(engine.linearProducts).hasValueGreaterThan(engine.failingProduct);
    assertClose("expected counts", expected[1], expected[0]);
  }

  @Test
  void aLevelOutOfRangeNamesItsRow() {
    GraphBatch batch = batch(banded(2, 2, 1), engine("scalar", 1, Trials.ROOMY));
    assertThatThrownBy(() -> batch.logMasses(new double[4], new int[][] {{0, 1}, {-1, 2}}))
        .hasMessage("row 1 gives variable 1 the level 2, and it has 2");
  }
}
