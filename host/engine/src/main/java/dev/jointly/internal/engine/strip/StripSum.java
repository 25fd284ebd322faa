package dev.jointly.internal.engine.strip;

import dev.jointly.internal.engine.checkpoint.CheckpointStore;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.plan.Work;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.engine.schedule.BackendChoice;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.engine.schedule.Deadline;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.Workspace;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.DoubleConsumer;

/**
 * The plan for a long strip. Wherever it has no answer, the caller sums the strip's factor graph as
 * any other.
 *
 * @param work that of a typical run; one that has to sweep to the middle does more
 */
public record StripSum(Strip strip, Work work, BackendChoice choice, ContractionEngine engine) {
  /** About so many sweeps come before the bound is reached. */
  public static final int TYPICAL_SWEEPS = 14;

  /** A shorter strip is swept to its middle about as soon. */
  public static final int MIN_LENGTH = 48;

  private static final int MIN_WIDTH = 3;
  private static final int MAX_WIDTH = 40;

  /** A run has no safe points. Past this cost the factor graph is swept, which can be saved. */
  private static final double MAX_UNSAVED_SECONDS = 30;

  /** The vector operations of a typical run, in products for each state of a column. */
  private static final double TYPICAL_PRODUCTS = 16;

  /**
   * The share of a strip's half within which a stationary part has to begin to repay finding it.
   */
  private static final double MAX_TRANSIENT = 0.7;

  /**
   * Log Z.
   *
   * @param error a bound on its absolute error, from both truncation and rounding
   * @param columns how many columns were swept from each end
   * @param steps the Lanczos steps that stand for the other columns; 0 if none was left
   */
  public record Value(double logZ, double error, String backend, int columns, int steps) {}

  /** Log Z, and its derivative by each of the strip's coefficients. */
  public record Means(
      double logZ,
      double error,
      String backend,
      double[] fields,
      double across,
      double along,
      double ends) {}

  /**
   * Plans a strip, unless it is short, its weights are too far apart, or its vectors do not fit. A
   * cluster sums its factor graph, and so does a run whose checkpoint began with that.
   */
  public static Optional<StripSum> plan(Strip strip, ContractionEngine engine) {
    return engine.checkpoints().filter(store -> store.awaitsOtherThan(strip.name())).isPresent()
        ? Optional.empty()
        : planAhead(strip, engine);
  }

  /**
   * The same for a strip that may not be the run's first sum. A checkpoint only tells how its run
   * began, so it has no say.
   */
  public static Optional<StripSum> planAhead(Strip strip, ContractionEngine engine) {
    int width = strip.width();
    if (engine.hasCluster()
        || strip.length() < MIN_LENGTH
        || width < MIN_WIDTH
        || width > MAX_WIDTH
        || !(strip.logRange() <= TransferMatrix.MAX_LOG_RANGE)
        || bytes(width) > engine.maxBytes()) {
      return Optional.empty();
    }
    Work work =
        column(width)
            .times(TYPICAL_SWEEPS)
            .plus(Work.of(Kernel.PRODUCT, Math.scalb(TYPICAL_PRODUCTS, width), TYPICAL_PRODUCTS));
    return Optional.of(engine.chooseKernels(work))
        .filter(
            choice -> !choice.backend().isDevice() || bytes(width) <= choice.backend().capacity())
        .map(choice -> new StripSum(strip, work, choice, engine));
  }

  private static Work column(int width) {
    return Work.of(Kernel.SWEEP, Math.scalb(width + 3.0, width), 3 + width / 2.0);
  }

  private static long bytes(int width) {
    return Workspace.leastBytes(TransferMatrix.entries(width));
  }

  /** The least memory cap under which this runs. */
  public long bytes() {
    return bytes(strip.width());
  }

  /** Log Z, unless the run reaches neither a bound nor the middle of the strip in its time. */
  public Optional<Value> logZ(DoubleConsumer progress) {
    Optional<CheckpointStore> store = engine.checkpoints();
    Optional<Value> saved =
        store
            .flatMap(own -> begun(own).recall(strip.name()))
            .map(at -> new Value(at[0], at[1], choice.backend().name(), (int) at[2], (int) at[3]));
    if (saved.isPresent()) {
      return saved;
    }
    Optional<Value> value = run(StripRun::logZ, progress);
    if (value.isPresent() && store.isPresent()) {
      Value at = value.get();
      double[] numbers = {at.logZ, at.error, at.columns, at.steps};
      store.get().keep(strip.name(), work.cost(), numbers);
    }
    return value;
  }

  private CheckpointStore begun(CheckpointStore store) {
    store.begin(strip.name(), Goal.LOG_Z);
    return store;
  }

  /**
   * Log Z and its gradient, if the strip is proved to have a long stationary part. A Gauss rule
   * would not do: it leaves the vectors with half of the digits of Z, and a rare state with none.
   */
  public Optional<Means> means(DoubleConsumer progress) {
    engine.checkpoints().ifPresent(this::begun);
    double transientColumns = MAX_TRANSIENT * strip.length() / 2;
    return run((run, allowed) -> run.stationary(Math.min(allowed, transientColumns)), progress)
        .map(stationary -> new FoldedStrip(strip, stationary).means(engine));
  }

  /** Runs a job that is told the most columns which it may sweep. */
  private <T> Optional<T> run(
      BiFunction<StripRun, Double, Optional<T>> job, DoubleConsumer progress) {
    AtomicReference<Optional<T>> result = new AtomicReference<>(Optional.empty());
    Work column = column(strip.width());
    engine.runKernels(
        work,
        chosen -> {
          Deadline.of(engine.maxSeconds())
              .admit(
                  "a sum of " + Amounts.count(work.operations()) + " operations",
                  chosen.predicted());
          double allowed =
              Math.min(
                  engine.maxSeconds() / column.seconds(chosen.backend().rates()),
                  Math.max(MAX_UNSAVED_SECONDS / column.cost(), 4 * TYPICAL_SWEEPS));
          int[] sweeps = {0};
          Runnable report = () -> progress.accept(++sweeps[0] / (sweeps[0] + TYPICAL_SWEEPS / 4.0));
          progress.accept(0);
          try (Workspace workspace =
              chosen.open(TransferMatrix.entries(strip.width()), engine.maxBytes())) {
            TransferMatrix matrix = new TransferMatrix(strip, workspace, report);
            result.set(job.apply(new StripRun(strip, matrix, chosen.backend().name()), allowed));
          }
          result.get().ifPresent(_ -> progress.accept(1));
        });
    return result.get();
  }
}
