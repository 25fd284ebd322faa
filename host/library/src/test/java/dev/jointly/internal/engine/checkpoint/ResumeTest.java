package dev.jointly.internal.engine.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.run.Sums;
import dev.jointly.internal.engine.schedule.Engine;
import dev.jointly.internal.engine.schedule.Scheduler;
import dev.jointly.internal.files.OutputFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.DoubleConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A copy of the file in the middle of a run is what a kill at that moment would leave. */
class ResumeTest {
  private static final long TIGHT = 2 << 20;
  private static final long ROOMY = 1 << 28;
  private static final long HOUR = Duration.ofHours(1).toNanos();

  private final Path file;
  private final Path copy;

  /** It moves only when a test wants a save. */
  private final AtomicLong clock = new AtomicLong();

  private double previous;

  ResumeTest(@TempDir Path folder) {
    file = folder.resolve("run");
    copy = folder.resolve("copy");
  }

  static List<Arguments> sums() {
    FactorGraph dense = Graphs.dense(0.3, Graphs.levels(28, 2));
    FactorGraph smaller = Graphs.dense(0.3, Graphs.levels(17, 3));
    FactorGraph levels = Graphs.lattice(7, 100, 4);
    return List.of(
        Arguments.of("sliced", dense, Goal.LOG_Z, TIGHT),
        Arguments.of("marginals", dense, Goal.MARGINALS, TIGHT),
        Arguments.of("sliced gradient", dense, Goal.FACTOR_MARGINALS, TIGHT),
        Arguments.of(
            "sweep gradient", Graphs.lattice(18, 100, 2), Goal.FACTOR_MARGINALS, ROOMY / 4),
        Arguments.of("grid", smaller, Goal.margin(List.of(9, 2)), TIGHT),
        Arguments.of("pieces", Graphs.both(smaller, dense), Goal.MARGINALS, TIGHT),
        Arguments.of("on logs", Graphs.dense(900, Graphs.levels(23, 2)), Goal.LOG_Z, TIGHT),
        Arguments.of("sweep", Graphs.lattice(20, 121, 2), Goal.LOG_Z, ROOMY),
        Arguments.of("sweep and back", Graphs.lattice(18, 150, 2), Goal.MARGINALS, ROOMY / 4),
        Arguments.of(
            "sliced sweep", Graphs.lattice(17, 41, 2), Goal.margin(List.of(3, 300, 600)), ROOMY),
        Arguments.of("site by site", levels, Goal.FACTOR_MARGINALS, ROOMY / 2),
        Arguments.of(
            "elimination",
            Graphs.withTriple(Graphs.lattice(10, 100, 3)),
            Goal.MARGINALS,
            ROOMY / 2));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("sums")
  void resumesWithTheSameBitsOnOtherThreads(String name, FactorGraph graph, Goal goal, long cap) {
    DoubleSummaryStatistics all = new DoubleSummaryStatistics();
    Engine.Answer whole = sum(graph, goal, cap, 2, Optional.empty(), all);
    Engine.Answer saving = sum(graph, goal, cap, 2, journal(file), this::copyLate);
    DoubleSummaryStatistics seen = new DoubleSummaryStatistics();
    Engine.Answer resumed = sum(graph, goal, cap, 1, journal(copy), seen);

    assertThat(bits(saving)).isEqualTo(bits(whole));
    assertThat(bits(resumed)).isEqualTo(bits(whole));
    assertThat(seen.getCount())
        .as("the steps left of %s", name)
        .isBetween(1L, all.getCount() * 3 / 4);
  }

  static List<Goal> goals() {
    return List.of(Goal.LOG_Z, Goal.MARGINALS, Goal.margin(List.of(15, 1)));
  }

  /** Another cap under the same heading stands for a later release's planner. */
  @ParameterizedTest
  @MethodSource("goals")
  void carriesOnFromTheSlicesOfAnotherPlan(Goal goal) {
    FactorGraph graph = Graphs.dense(0.3, 2, 3, 4, 3, 2, 3, 5, 3, 2, 3, 4, 3, 2, 3, 3, 3, 2, 5);
    Sums whole = sum(graph, goal, TIGHT / 2, 1, journal(file), this::copyLate).sums();
    DoubleSummaryStatistics seen = new DoubleSummaryStatistics();
    Sums resumed = sum(graph, goal, ROOMY, 1, journal(copy), seen).sums();

    assertThat(seen.getMin()).isBetween(0.3, 0.99);
    assertThat(resumed.logZ()).isCloseTo(whole.logZ(), within(1e-12));
    assertThat(resumed.margin()).containsExactly(whole.margin(), within(1e-13));
    for (int v = 0; v < whole.marginals().length; v++) {
      assertThat(resumed.marginals()[v]).containsExactly(whole.marginals()[v], within(1e-13));
    }
  }

  @Test
  void startsAGradientAgainIfItsSlicesAreOfAnotherPlan() {
    FactorGraph graph = Graphs.dense(0.3, Graphs.levels(26, 2));
    Sums whole =
        sum(graph, Goal.FACTOR_MARGINALS, TIGHT / 2, 1, journal(file), this::copyLate).sums();
    Sums resumed = sum(graph, Goal.FACTOR_MARGINALS, ROOMY, 1, journal(copy), _ -> {}).sums();

    assertThat(resumed.gradient()).hasSize(1300).containsExactly(whole.gradient(), within(1e-13));
  }

  @Test
  void startsASliceAgainIfItsTablesAreOfAnotherPlan() {
    FactorGraph graph = Graphs.lattice(18, 120, 2);
    Sums whole = sum(graph, Goal.MARGINALS, ROOMY / 2, 2, journal(file), this::copyLate).sums();
    Sums resumed = sum(graph, Goal.MARGINALS, ROOMY / 8, 2, journal(copy), _ -> {}).sums();
    assertThat(resumed.logZ()).isCloseTo(whole.logZ(), within(1e-10));
    assertThat(resumed.marginals()[7]).containsExactly(whole.marginals()[7], within(1e-12));
  }

  @Test
  void replaysFinishedSumsWithoutAStep() {
    List<FactorGraph> graphs =
        List.of(Graphs.dense(0.3, Graphs.levels(27, 2)), Graphs.dense(0.4, Graphs.levels(27, 2)));
    Optional<CheckpointStore> first = journal(file);
    List<Engine.Answer> saved =
        graphs.stream().map(graph -> sum(graph, Goal.MARGINALS, TIGHT, 1, first, _ -> {})).toList();
    Optional<CheckpointStore> second = journal(file);
    DoubleSummaryStatistics seen = new DoubleSummaryStatistics();
    for (int i = 0; i < graphs.size(); i++) {
      assertThat(bits(sum(graphs.get(i), Goal.MARGINALS, TIGHT, 1, second, seen)))
          .isEqualTo(bits(saved.get(i)));
    }
    assertThat(seen.getCount()).isZero();
    assertThat(saved.getFirst().sums().logZ()).isNotEqualTo(saved.getLast().sums().logZ());
  }

  @Test
  void predictsOnlyTheWorkThatIsLeft() {
    FactorGraph graph = Graphs.dense(0.3, Graphs.levels(26, 2));
    sum(graph, Goal.LOG_Z, TIGHT / 2, 1, journal(file), this::copyLate);
    try (Scheduler scheduler = new Scheduler("scalar", 1, false)) {
      double whole =
          new Engine(scheduler, TIGHT / 2, 1).plan(graph, Goal.LOG_Z).choice().predicted();
      Engine limited = new Engine(scheduler, TIGHT / 2, whole / 2);
      assertThatThrownBy(() -> limited.run(limited.plan(graph, Goal.LOG_Z), _ -> {}))
          .hasMessageContaining("Settings.maxTime");
      Engine resuming =
          new Engine(scheduler, TIGHT / 2, whole / 2, Optional.empty(), journal(copy));
      assertThat(resuming.run(resuming.plan(graph, Goal.LOG_Z), _ -> {}).sums().logZ()).isFinite();
    }
  }

  @Test
  void cancellingSavesTheFinishedSlicesAtOnce() {
    FactorGraph graph = Graphs.dense(0.3, Graphs.levels(28, 2));
    DoubleConsumer cancelling =
        fraction -> {
          if (fraction > 0.6) {
            throw new CancellationException();
          }
        };
    assertThatThrownBy(() -> sum(graph, Goal.LOG_Z, TIGHT, 1, journal(file), cancelling))
        .isInstanceOf(CancellationException.class);
    DoubleSummaryStatistics seen = new DoubleSummaryStatistics();
    sum(graph, Goal.LOG_Z, TIGHT, 1, journal(file), seen);
    assertThat(seen.getMin()).isBetween(0.5, 0.7);
  }

  @Test
  void leavesAFileThatSomethingElseHasReplaced() {
    FactorGraph graph = Graphs.dense(0.3, Graphs.levels(26, 2));
    DoubleConsumer meddling =
        fraction -> {
          clock.addAndGet(fraction > 0.5 ? HOUR : 0);
          if (fraction > 0.5 && !Files.exists(copy)) {
            OutputFile.write(file, "notes");
            OutputFile.write(copy, "");
          }
        };
    assertThat(sum(graph, Goal.LOG_Z, TIGHT, 1, journal(file), meddling).sums().logZ()).isFinite();
    assertThat(file).hasContent("notes");
  }

  /** Makes a save due after the middle of a sum, and takes a copy just before its end. */
  private void copyLate(double fraction) {
    if (previous < 0.55 && fraction >= 0.55) {
      clock.addAndGet(HOUR);
    }
    if (previous < 0.97 && fraction >= 0.97) {
      try {
        Files.copy(file, copy, StandardCopyOption.REPLACE_EXISTING);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    previous = fraction;
  }

  private static Object[] bits(Engine.Answer answer) {
    Sums sums = answer.sums();
    return new Object[] {
      sums.logZ(), answer.error(), sums.marginals(), sums.margin(), sums.gradient()
    };
  }

  private Optional<CheckpointStore> journal(Path path) {
    return Optional.of(
        new CheckpointStore(path, CheckpointHeader.of("simd", TIGHT, "", List.of()), clock::get));
  }

  private static Engine.Answer sum(
      FactorGraph graph,
      Goal goal,
      long cap,
      int threads,
      Optional<CheckpointStore> journal,
      DoubleConsumer progress) {
    try (Scheduler scheduler = new Scheduler("simd", threads, false)) {
      Engine engine = new Engine(scheduler, cap, 600, Optional.empty(), journal);
      return engine.run(engine.plan(graph, goal), progress);
    }
  }
}
