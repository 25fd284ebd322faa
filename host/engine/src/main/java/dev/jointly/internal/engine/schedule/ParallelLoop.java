package dev.jointly.internal.engine.schedule;

import dev.jointly.error.TooCostlyException;
import dev.jointly.kernels.cpu.Workers;
import java.util.concurrent.CancellationException;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@link ExecutionContext#forEach}: its first failure, and which tasks that cancels.
 */
final class ParallelLoop implements Workers.Task {
  private static final ScopedValue<Iteration> RUNNING = ScopedValue.newInstance();

  /** The index of a failure that belongs to no one task, and so cancels them all. */
  private static final int BEFORE_ALL = -1;

  private record Iteration(ParallelLoop loop, int index) {
    boolean isCancelled() {
      return loop.failedIndex < index
          || loop.caller.isInterrupted()
          || (loop.enclosing != null && loop.enclosing.isCancelled());
    }
  }

  private final IntConsumer task;
  private final Runnable poll;
  private final Thread caller = Thread.currentThread();
  private final @Nullable Iteration enclosing = RUNNING.isBound() ? RUNNING.get() : null;
  private volatile int failedIndex = Integer.MAX_VALUE;
  private volatile @Nullable Throwable failure;

  /** {@code poll} comes before each task, and now and then while the caller waits; it may throw. */
  ParallelLoop(IntConsumer task, Runnable poll) {
    this.task = task;
    this.poll = poll;
  }

  /** Whether this thread is in a task that should stop. */
  static boolean isCancelled() {
    return RUNNING.isBound() && RUNNING.get().isCancelled();
  }

  void run(Workers workers, int threads, int count) {
    workers.run(count, threads, this);
    switch (failure) {
      case RuntimeException e -> throw e;
      case Error e -> throw e;
      case null, default -> {}
    }
  }

  @Override
  public void run(int worker, long item) {
    int index = (int) item;
    if (index > failedIndex) {
      return;
    }
    try {
      ScopedValue.where(RUNNING, new Iteration(this, index))
          .run(() -> {
            poll.run();
            task.accept(index);
          });
    } catch (RuntimeException | Error e) {
      fail(index, e);
    }
  }

  @Override
  public void whileWaiting() {
    try {
      poll.run();
    } catch (RuntimeException | Error e) {
      fail(BEFORE_ALL, e);
    }
  }

  private synchronized void fail(int index, Throwable thrown) {
    if (index < failedIndex) {
      failure = thrown;
      failedIndex =
          switch (thrown) {
            case CancellationException _, TooCostlyException _, Error _ -> BEFORE_ALL;
            default -> index;
          };
    }
  }
}
