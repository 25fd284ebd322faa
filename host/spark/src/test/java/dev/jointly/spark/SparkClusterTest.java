package dev.jointly.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.CompiledModel;
import dev.jointly.Data;
import dev.jointly.Joint;
import dev.jointly.Jointly;
import dev.jointly.LogZ;
import dev.jointly.Marginals;
import dev.jointly.Model;
import dev.jointly.ParameterGrid;
import dev.jointly.PlanReport;
import dev.jointly.ProgressListener;
import dev.jointly.Settings;
import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.schedule.ClusterBatch;
import dev.jointly.model.NetworkBuilder;
import dev.jointly.schedule.Cluster;
import dev.jointly.verification.docs.Page;
import dev.jointly.verification.docs.Snippets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(300)
class SparkClusterTest {
  /** Two tasks at once, and three attempts at each. */
  @AutoClose
  private static final JavaSparkContext CONTEXT =
      new JavaSparkContext(Local.conf("local[2,3]").set("spark.plugins", Faults.class.getName()));

  private static final Settings SETTINGS = Settings.defaults().withMaxMemory("16m");
  private static final Model DENSE = Local.dense(32, 0.3);

  @AutoClose private final Jointly spark = SparkCluster.open(CONTEXT, SETTINGS);
  @AutoClose private final Jointly here = Jointly.open(SETTINGS);

  /** The same cluster, which claims another size and shows its batches. */
  private record Watched(int slots, Consumer<ClusterBatch> watcher) implements Cluster {
    @Override
    public Optional<String> obstacle() {
      return Optional.empty();
    }

    @Override
    public int threadsPerTask() {
      return 1;
    }

    @Override
    public Running start(Batch batch) {
      watcher.accept((ClusterBatch) batch);
      return new SparkCluster(CONTEXT).start(batch);
    }
  }

  @BeforeEach
  void forgetEarlierJobs() {
    CONTEXT.setLocalProperty(Faults.ATTEMPTS, "0");
    Faults.STARTED.set(0);
    Faults.FAILED.set(0);
    Faults.STAGES.clear();
  }

  @Test
  void sumsADenseNetworkInSeveralTasks() {
    LogZ logZ = spark.joint(DENSE).logZ();
    assertThat(logZ.value()).isCloseTo(here.joint(DENSE).logZ().value(), within(1e-12));
    assertThat(logZ.backend()).isEqualTo("spark");
    assertThat(Faults.STARTED).hasValueGreaterThan(2);
  }

  @Test
  void givesTheMarginalsOfEveryMethod() {
    Model lattice = Model.lattice(10, 30).alpha(-1).beta1(0.5).beta2(0.8).build();
    Model commute = Model.read(Path.of("../../examples/commute.yaml"));
    for (Model model : List.of(Local.dense(30, 0.3), Local.dense(21, 900), lattice, commute)) {
      Marginals marginals = spark.joint(model).marginals();
      Marginals expected = here.joint(model).marginals();
      assertThat(marginals.logZ().value()).isCloseTo(expected.logZ().value(), within(1e-10));
      expected
          .byName()
          .forEach((name, marginal) ->
              assertThat(marginals.of(name).probabilities())
                  .containsExactly(marginal.probabilities(), within(1e-11)));
    }
  }

  @Test
  void givesTheGradientOfEveryMethod() {
    Model lattice = Model.lattice(10, 30).alpha(-1).beta1(0.5).beta2(0.8).build();
    for (Model model : List.of(Local.dense(29, 0.3), Local.dense(8, 0.3), lattice)) {
      CompiledModel local = here.compile(model);
      double[] theta = local.parameters();
      assertThat(spark.compile(model).logZAndGradient(theta).gradient())
          .containsExactly(local.logZAndGradient(theta).gradient(), within(1e-10));
    }
  }

  @Test
  void givesAMargin() {
    List<String> over = List.of("x9", "x2");
    assertThat(spark.joint(DENSE).grid(over).probabilities())
        .containsExactly(here.joint(DENSE).grid(over).probabilities(), within(1e-13));
  }

  @Test
  void fitsAndIntegrates() {
    Data data = Data.read(Path.of("../../examples/items.csv"));
    assertThat(spark.fitNetwork(data).likelihood().orElseThrow().logLikelihood())
        .isCloseTo(here.fitNetwork(data).likelihood().orElseThrow().logLikelihood(), within(1e-8));
    assertThat(Faults.STAGES).hasSizeGreaterThan(1);
    Model quartic = Model.builder().real("y").of("y").logDensity("-y^4").build();
    // ∫ exp(−y⁴) dy = 2Γ(5/4)
    assertThat(spark.joint(quartic).logZ().value())
        .isCloseTo(Math.log(2 * 0.906402477055477), within(1e-9));
  }

  @Test
  void aGridOfParametersIsOneJob() {
    ParameterGrid grid = ParameterGrid.over("alpha", -2, -1, 0).and("beta", 0.1, 0.5, 0.9, 1.3);
    Function<Map<String, Double>, Joint> jointAt =
        point ->
            spark.joint(
                Model.lattice(8, 20)
                    .alpha(Objects.requireNonNull(point.get("alpha")))
                    .beta1(Objects.requireNonNull(point.get("beta")))
                    .beta2(0.4)
                    .build());
    List<LogZ> surface = grid.logZ(jointAt, ProgressListener.NONE);
    assertThat(Faults.STAGES).hasSize(1);
    for (int point : new int[] {0, 6, 11}) {
      assertThat(surface.get(point).value())
          .isEqualTo(jointAt.apply(grid.point(point)).logZ().value());
    }
  }

  @Test
  void aRetriedTaskLeavesTheBitsAsTheyWere() {
    Model model = Local.dense(31, 0.3);
    Marginals clean = spark.joint(model).marginals();
    CONTEXT.setLocalProperty(Faults.ATTEMPTS, "2");
    Marginals retried = spark.joint(model).marginals();
    assertThat(Faults.FAILED).hasValue(2);
    assertSameBits(retried, clean);
  }

  @Test
  void aTaskThatKeepsFailingEndsTheSumWithItsCause() {
    CONTEXT.setLocalProperty(Faults.ATTEMPTS, "3");
    assertThatThrownBy(() -> spark.joint(Local.dense(8, 0.3)).logZ())
        .isInstanceOf(NoAnswerException.class)
        .hasMessageContainingAll("Spark job failed", "a planted fault");
  }

  @Test
  void theSizeOfTheClusterChangesTheTasksAndNotTheBits() {
    List<ClusterBatch> batches = new ArrayList<>();
    List<Marginals> answers = new ArrayList<>();
    for (int slots : new int[] {1, 500}) {
      try (Jointly sized = Jointly.open(spark.settings(), new Watched(slots, batches::add))) {
        answers.add(sized.joint(Local.dense(33, 0.3)).marginals());
      }
    }
    assertThat(batches.getFirst().tasks().size()).isLessThan(batches.getLast().tasks().size());
    assertSameBits(answers.getFirst(), answers.getLast());
    assertThat(new Parcel(batches.getLast()).size()).isLessThan(200_000);
  }

  @Test
  void cancellingEndsTheJob() {
    ProgressListener stopping =
        (_, _) -> {
          if (Faults.STARTED.get() > 0) {
            throw new CancellationException();
          }
        };
    try (Jointly patient = SparkCluster.open(CONTEXT, SETTINGS.withMaxTime("30d"))) {
      assertThatThrownBy(() -> patient.joint(Local.dense(50, 0.3)).withProgress(stopping).logZ())
          .isInstanceOf(CancellationException.class);
    }
    // Jobs run in turn, so this one would wait for hours behind a job that had gone on.
    assertThat(spark.joint(Local.dense(8, 0.3)).logZ().value()).isFinite();
  }

  @Test
  void resumesFromACheckpointWithTheSameBits(@TempDir Path folder) {
    Settings saving = SETTINGS.withCheckpoint(folder.resolve("run"));
    Model model = Local.dense(33, 0.3);
    ProgressListener stopping =
        (fraction, _) -> {
          if (fraction > 0) {
            throw new CancellationException();
          }
        };
    try (Jointly first = SparkCluster.open(CONTEXT, saving)) {
      assertThatThrownBy(() -> first.joint(model).withProgress(stopping).marginals())
          .isInstanceOf(CancellationException.class);
    }
    DoubleSummaryStatistics seen = new DoubleSummaryStatistics();
    try (Jointly second = SparkCluster.open(CONTEXT, saving)) {
      assertSameBits(
          second.joint(model).withProgress((fraction, _) -> seen.accept(fraction)).marginals(),
          spark.joint(model).marginals());
    }
    assertThat(seen.getMin()).isPositive();
  }

  @Test
  void slicesAnEliminationThatWouldFitInMemory() {
    SplittableRandom random = new SplittableRandom(3);
    NetworkBuilder<Model> sparse = Model.network(new double[110]);
    for (int i = 0; i < 110; i++) {
      for (int j = 0; j < i; j++) {
        if (random.nextDouble() < 0.05) {
          sparse.slope(i, j, 0.2).slope(j, i, 0.2);
        }
      }
    }
    try (Jointly roomy = SparkCluster.open(CONTEXT, SETTINGS.withMaxMemory("1t"))) {
      PlanReport plan = roomy.joint(sparse.build()).plan();
      assertThat(plan.operations()).isGreaterThan(1e10);
      assertThat(plan.operations() / plan.slices()).isLessThan(1e10);
    }
  }

  @Test
  void runsOnlyWhenNamedAndMakesNoDraws() {
    Model small = Local.dense(8, 0.3);
    try (Jointly auto = Jointly.open(SETTINGS, new SparkCluster(CONTEXT))) {
      assertThat(auto.joint(small).logZ().backend()).isNotEqualTo("spark");
    }
    assertThatThrownBy(() -> spark.joint(small).sample(1, 1)).hasMessageContaining("no draws");
  }

  private static void assertSameBits(Marginals actual, Marginals expected) {
    assertThat(actual.logZ().value()).isEqualTo(expected.logZ().value());
    assertThat(actual.byName()).usingRecursiveComparison().isEqualTo(expected.byName());
  }

  @Test
  void runsTheSnippetsOfItsPage(@TempDir Path folder) throws Exception {
    Page page = Page.named("spark");
    Snippets.compile(List.of(page), folder).run(page);
  }
}
