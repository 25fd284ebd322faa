package dev.jointly;

import dev.jointly.internal.engine.checkpoint.CheckpointHeader;
import dev.jointly.internal.engine.checkpoint.CheckpointStore;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.plan.Work;
import dev.jointly.internal.engine.schedule.BackendChoice;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.engine.schedule.Engine;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import dev.jointly.internal.engine.schedule.Plan;
import dev.jointly.internal.engine.schedule.Scheduler;
import dev.jointly.kernels.cpu.Workers;
import dev.jointly.schedule.Cluster;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.Function;

/** The engine behind a {@link Jointly} and its joints, kept open while any call is using it. */
final class Runner {
  /** An exact fit takes about this many gradients, counting its information matrix. */
  private static final int FIT_SUMS = 25;

  private final Scheduler scheduler;
  private final Optional<Cluster> cluster;
  private final Optional<CheckpointStore> store;
  private final Engine engine;
  private final ExecutionContext context;
  private final Settings settings;
  private int calls;
  private boolean closed;

  Runner(Settings settings, Optional<Cluster> cluster) {
    this.settings = settings;
    this.cluster = settings.backend().equals(Cluster.BACKEND) ? cluster : Optional.empty();
    store = settings.checkpoint().map(checkpoint -> store(checkpoint, settings));
    Workers workers = new Workers(settings.threads());
    double maxSeconds = Units.seconds(settings.maxTime());
    scheduler = new Scheduler(settings.backend(), workers, settings.oneOff());
    context =
        new ExecutionContext(
            workers, settings.backend(), settings.oneOff(), settings.maxMemory(), maxSeconds);
    engine = new Engine(scheduler, settings.maxMemory(), maxSeconds, this.cluster, store);
  }

  private static CheckpointStore store(Checkpoint checkpoint, Settings settings) {
    CheckpointHeader header =
        CheckpointHeader.of(
            settings.backend(), settings.maxMemory(), checkpoint.question(), checkpoint.inputs());
    return new CheckpointStore(checkpoint.file(), header, System::nanoTime);
  }

  Settings settings() {
    return settings;
  }

  /** The pool, the limits and the choice of kernels, with no listener and the clock at rest. */
  ExecutionContext context() {
    return context;
  }

  /** The context of a call that begins now on this thread, and reports its own progress. */
  ExecutionContext startCall(ProgressListener listener) {
    return context.started().withProgress(watcher(0, listener));
  }

  /** The engine, which reports each sum to a listener. */
  ContractionEngine contractionEngine(ProgressListener listener) {
    return contractionEngine(scheduler, engine, listener);
  }

  /** The same for a fit, whose sums share the cost of compiling the kernels. */
  ContractionEngine fitEngine(ProgressListener listener) {
    if (!settings.oneOff()) {
      return contractionEngine(listener);
    }
    Scheduler repeating = scheduler.repeating(FIT_SUMS);
    Engine own =
        new Engine(repeating, context.maxBytes(), context.deadline().maxSeconds(), cluster, store);
    return contractionEngine(repeating, own, listener);
  }

  private ContractionEngine contractionEngine(
      Scheduler scheduler, Engine engine, ProgressListener listener) {
    // A cluster that starts on demand does so now, and not within the seconds of a sum.
    cluster.ifPresent(Cluster::obstacle);
    return new ContractionEngine() {
      @Override
      public Plan plan(FactorGraph graph, Goal goal) {
        ExecutionContext.checkCancelled();
        return withScheduler(_ -> engine.plan(graph, goal));
      }

      @Override
      public Engine.Answer run(Plan plan) {
        return withScheduler(_ -> engine.run(plan, watcher(plan.choice().predicted(), listener)));
      }

      @Override
      public void runKernels(Work work, Consumer<BackendChoice> job) {
        enter();
        try {
          scheduler.runKernels(work, job);
        } finally {
          leave();
        }
      }

      @Override
      public BackendChoice chooseKernels(Work work) {
        return withScheduler(own -> own.chooseKernels(work));
      }

      @Override
      public DoubleConsumer progress(double seconds) {
        return watcher(seconds, listener);
      }

      @Override
      public boolean hasCluster() {
        return cluster.isPresent();
      }

      @Override
      public Optional<CheckpointStore> checkpoints() {
        return store;
      }

      @Override
      public ExecutionContext context() {
        return context;
      }
    };
  }

  /** Runs plans for log Z together; the time limit has to allow for so many repeats of them. */
  List<Engine.Answer> run(List<Plan> plans, double repeats, DoubleConsumer progress) {
    return withScheduler(_ -> engine.run(plans, repeats, progress));
  }

  <T> T withScheduler(Function<Scheduler, T> work) {
    enter();
    try {
      return work.apply(scheduler);
    } finally {
      leave();
    }
  }

  synchronized void requireOpen() {
    if (closed) {
      throw new IllegalStateException("this Jointly is closed; open another with Jointly.open");
    }
  }

  synchronized void close() {
    if (!closed && calls == 0) {
      release();
    }
    closed = true;
  }

  /** A step can last under a microsecond, so the clock is read only for a real listener. */
  static DoubleConsumer watcher(double seconds, ProgressListener listener) {
    DoubleConsumer interruption = _ -> ExecutionContext.checkCancelled();
    return listener.equals(ProgressListener.NONE)
        ? interruption
        : interruption.andThen(new Pace(listener, seconds, System::nanoTime));
  }

  private synchronized void enter() {
    requireOpen();
    calls++;
  }

  private synchronized void leave() {
    calls--;
    if (closed && calls == 0) {
      release();
    }
  }

  private void release() {
    try (scheduler) {
      store.ifPresent(CheckpointStore::flush);
    }
  }
}
