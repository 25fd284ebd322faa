package dev.jointly.kernels.cpu;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Shares the items of one step among threads, the caller's included.
 *
 * <p>A step of a plan often lasts less time than waking a parked thread does, so helpers spin
 * briefly between steps. That is why this is not a fork-join pool. Thread-safe: a caller who finds
 * the helpers busy, as a nested call does, works alone until they are free.
 */
public final class Workers implements AutoCloseable {
  private static final long SPIN_NANOS = 300_000;
  private static final long WAIT_MILLIS = 50;

  /** Independent items of work. */
  @FunctionalInterface
  public interface Task {
    /** Does one item. Items that run at the same time have different worker numbers. */
    void run(int worker, long item);

    /** Called now and then on the caller's thread while it waits for others. It must not throw. */
    default void whileWaiting() {}
  }

  private final int threads;
  private final AtomicBoolean busy = new AtomicBoolean();
  private final List<Thread> helpers = new CopyOnWriteArrayList<>();
  private volatile @Nullable Job job;
  private volatile boolean closed;

  /** Allows this many threads. None starts until a step needs it. */
  public Workers(int threads) {
    this.threads = threads;
  }

  /** The most threads that share a step. */
  public int threads() {
    return threads;
  }

  /** Runs every item, on workers numbered below {@code limit}, and returns when all are done. */
  public void run(long items, int limit, Task task) {
    for (long item = 0; item < items; item++) {
      int width = (int) Math.min(items - item, Math.min(limit, threads));
      if (width > 1 && !busy.get() && busy.compareAndSet(false, true)) {
        share(item, items, width, task);
        return;
      }
      task.run(0, item);
    }
  }

  private void share(long first, long end, int width, Task task) {
    try {
      while (helpers.size() < width - 1 && !closed) {
        int worker = helpers.size() + 1;
        helpers.add(
            Thread.ofPlatform().daemon().name("jointly-" + worker).start(() -> help(worker)));
      }
      Job started = new Job(first, end - first, width, task);
      job = started;
      for (int i = 0; i < Math.min(width - 1, helpers.size()); i++) {
        LockSupport.unpark(helpers.get(i));
      }
      started.work(0);
      started.await();
    } finally {
      job = null;
      busy.set(false);
    }
  }

  /** After the first moments, offers the core to whoever else wants it, such as the compiler. */
  @SuppressWarnings("ThreadPriorityCheck") // Only a hint: nothing depends on who runs next.
  private static void pause(long since) {
    if (System.nanoTime() - since < SPIN_NANOS / 30) {
      Thread.onSpinWait();
    } else {
      Thread.yield();
    }
  }

  private void help(int worker) {
    long idleSince = System.nanoTime();
    while (!closed) {
      Job current = job;
      if (current != null && current.work(worker)) {
        idleSince = System.nanoTime();
      } else if (System.nanoTime() - idleSince < SPIN_NANOS) {
        pause(idleSince);
      } else {
        LockSupport.park(this);
        idleSince = System.nanoTime();
      }
    }
  }

  /** The helpers end once they are idle; work that is under way or comes later still finishes. */
  @Override
  public void close() {
    closed = true;
    helpers.forEach(LockSupport::unpark);
  }

  /**
   * Each worker starts on a run of its own, so that it meets the same part of a table in step after
   * step, and then takes what is left of the others'.
   */
  private static final class Job {
    private final long first;
    private final long items;
    private final Task task;
    private final AtomicLong[] next;
    private final AtomicLong unclaimed;
    private final AtomicLong unfinished;
    private final CountDownLatch finished = new CountDownLatch(1);
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

    Job(long first, long items, int width, Task task) {
      this.first = first;
      this.items = items;
      this.task = task;
      this.next = new AtomicLong[width];
      for (int run = 0; run < width; run++) {
        next[run] = new AtomicLong(start(run));
      }
      this.unclaimed = new AtomicLong(items);
      this.unfinished = new AtomicLong(items);
    }

    private long start(int run) {
      return first + items * run / next.length;
    }

    /** Returns whether any item was left to do. */
    boolean work(int worker) {
      if (worker >= next.length || unclaimed.get() == 0) {
        return false;
      }
      long done = 0;
      for (int i = 0; i < next.length; i++) {
        int run = (worker + i) % next.length;
        long end = start(run + 1);
        for (long item; (item = next[run].getAndIncrement()) < end; done++) {
          try {
            task.run(worker, item);
          } catch (RuntimeException | Error e) {
            failure.compareAndSet(null, e);
          }
        }
      }
      unclaimed.set(0);
      if (done > 0 && unfinished.addAndGet(-done) == 0) {
        finished.countDown();
      }
      return done > 0;
    }

    /** Waits through interrupts, since helpers are still writing to the caller's memory. */
    void await() {
      long since = System.nanoTime();

      while (finished.getCount() > 0) {
        if (System.nanoTime() - since < SPIN_NANOS) {
          pause(since);
        } else {
          try {
            if (!finished.await(WAIT_MILLIS, TimeUnit.MILLISECONDS)) {
              task.whileWaiting();
            }
          } catch (InterruptedException e) {
            // Marked again at once, since the items may watch the caller to know when to stop.
            Thread.currentThread().interrupt();
            pause(since);
          }
        }
      }

      switch (failure.get()) {
        case RuntimeException e -> throw e;
        case Error e -> throw e;
        case null, default -> {}
      }
    }
  }
}
