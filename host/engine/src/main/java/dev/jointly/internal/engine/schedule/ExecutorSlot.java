package dev.jointly.internal.engine.schedule;

import dev.jointly.internal.engine.plan.Program;
import dev.jointly.internal.engine.plan.Work;
import dev.jointly.internal.engine.run.Job;
import dev.jointly.internal.engine.run.ProgramRun;
import dev.jointly.internal.engine.run.Subtotal;
import dev.jointly.kernels.Backend;
import dev.jointly.kernels.Workspace;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Where one task of a cluster works: backends, with their threads and memory. A process keeps its
 * slots between tasks, and all of them together stay within the cap, so tasks may have to wait.
 */
final class ExecutorSlot implements AutoCloseable {
  private static final long KEPT_SECONDS = 20;
  private static final long POLL_MILLIS = 50;

  /** The slots that are free, latest last. This is also the lock on what they all hold. */
  private static final Deque<ExecutorSlot> FREE = new ArrayDeque<>();

  private static long held;

  private final Scheduler scheduler;
  private final Engine engine;
  private final int threads;
  private final long bytes;
  private final long maxBytes;
  private long uses;

  private ExecutorSlot(int threads, long bytes, long maxBytes) {
    this.threads = threads;
    this.bytes = bytes;
    this.maxBytes = maxBytes;
    scheduler = new Scheduler(Scheduler.AUTO, threads, false);
    engine = new Engine(scheduler, maxBytes, Double.POSITIVE_INFINITY);
  }

  /** A slot for programs of up to this many bytes; {@code poll} may throw to stop the wait. */
  static ExecutorSlot take(int threads, long programBytes, long maxBytes, Runnable poll) {
    long bytes = Math.min(programBytes + (threads - 1) * Workspace.SCRATCH_BYTES, maxBytes);
    synchronized (FREE) {
      while (true) {
        ExecutorSlot slot = FREE.pollLast();
        if (slot != null) {
          if (slot.threads == threads && slot.bytes >= bytes && slot.maxBytes == maxBytes) {
            slot.uses++;
            return slot;
          }
          slot.discard();
        } else if (held + bytes <= maxBytes) {
          held += bytes;
          return new ExecutorSlot(threads, bytes, maxBytes);
        } else {
          await(poll);
        }
      }
    }
  }

  @SuppressWarnings("WaitNotInLoop") // The loop is the caller's.
  private static void await(Runnable poll) {
    try {
      FREE.wait(POLL_MILLIS);
    } catch (InterruptedException e) {
      throw ExecutionContext.cancelledBy(e);
    }
    poll.run();
  }

  /**
   * The subtotal of a range of slices. A device sums them by a plan of its own, but for factor
   * marginals, whose plans cannot drop the other slices' states.
   */
  Subtotal sum(Job job, long from, long to, Runnable poll) {
    Program program = job.program();
    Work work = program.work().times((double) (to - from) / program.slices());
    BackendChoice choice = scheduler.choose(work);
    Backend backend = choice.backend();
    Subtotal subtotal = new Subtotal(job);
    if (backend.isDevice() && !job.goal().factors()) {
      engine.addByOwnPlans(job, program.sliced(), from, to, subtotal, _ -> poll.run());
      return subtotal;
    }
    try (Workspace workspace = Dispatch.open(backend, program, bytes)) {
      new ProgramRun(job, workspace, from, subtotal).sumTo(to, _ -> poll.run(), () -> {});
    }
    choice.noteRun();
    return subtotal;
  }

  /** Leaves the slot to the next task, and frees it if none comes. */
  @Override
  public void close() {
    synchronized (FREE) {
      FREE.add(this);
      FREE.notifyAll();
      long use = uses;
      CompletableFuture.delayedExecutor(KEPT_SECONDS, TimeUnit.SECONDS)
          .execute(() -> discardIfIdle(use));
    }
  }

  private void discardIfIdle(long use) {
    synchronized (FREE) {
      if (uses == use && FREE.remove(this)) {
        discard();
      }
    }
  }

  private void discard() {
    held -= bytes;
    scheduler.close();
  }
}
