package dev.jointly.internal.bayes;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.schedule.Amounts;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.DoubleConsumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** The threads, limits and listener of one call. The thread that makes it must be the caller's. */
public final class Crew implements AutoCloseable {
  private static final long WAIT_MILLIS = 50;

  /** The time limit has passed, and there is nothing to show. */
  static final class Late extends NoAnswerException {
    private static final long serialVersionUID = 1;

    Late(double limit) {
      super(
          "the work has not finished within the limit of %s; raise --max-time"
              .formatted(Amounts.time(limit)));
    }
  }

  private final int threads;
  private final double maxSeconds;
  private final long maxBytes;
  private final DoubleConsumer progress;
  private final Thread caller = Thread.currentThread();
  private final long start = System.nanoTime();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private @Nullable ExecutorService pool;
  private volatile double done = -1;

  /** The listener hears the share that is done, on the caller's thread, and throws to cancel. */
  public Crew(int threads, double maxSeconds, long maxBytes, DoubleConsumer progress) {
    this.threads = threads;
    this.maxSeconds = maxSeconds;
    this.maxBytes = Math.min(maxBytes, Runtime.getRuntime().maxMemory() / 2);
    this.progress = progress;
  }

  int threads() {
    return threads;
  }

  double maxSeconds() {
    return maxSeconds;
  }

  long maxBytes() {
    return maxBytes;
  }

  /** The time since it was made. */
  public double seconds() {
    return (double) (System.nanoTime() - start) * 1e-9;
  }

  /** Sets the share that is done. */
  void reached(double share) {
    done = share;
    pulse();
  }

  /** Throws if the work has been cancelled or has failed elsewhere. Any thread may call it. */
  public void pulse() {
    if (caller.isInterrupted() || failure.get() != null) {
      throw new CancellationException("the thread was interrupted");
    }
    if (done >= 0 && Thread.currentThread().equals(caller)) {
      progress.accept(done);
    }
  }

  /** As {@link #pulse}, and throws past the time limit too. */
  public void timedPulse() {
    pulse();
    if (seconds() > maxSeconds) {
      throw new Late(maxSeconds);
    }
  }

  /** A timed pulse until the chains have begun, which keep the time limit themselves. */
  public void pulseWithinLimit() {
    if (done < 0) {
      timedPulse();
    } else {
      pulse();
    }
  }

  /** Runs jobs numbered from 0. The first failure stops the rest, and is thrown here. */
  void each(int count, IntConsumer job) {
    int workers = Math.min(threads, count);
    if (workers <= 1) {
      for (int i = 0; i < count; i++) {
        job.accept(i);
      }
      return;
    }
    if (pool == null) {
      pool = Executors.newCachedThreadPool(Thread.ofPlatform().daemon().factory());
    }
    AtomicInteger next = new AtomicInteger();
    CountDownLatch working = new CountDownLatch(workers);
    for (int worker = 0; worker < workers; worker++) {
      pool.execute(() -> {
        try {
          for (int i = next.getAndIncrement(); i < count; i = next.getAndIncrement()) {
            pulse();
            job.accept(i);
          }
        } catch (RuntimeException | Error e) {
          failure.compareAndSet(null, e);
        } finally {
          working.countDown();
        }
      });
    }
    await(working);
  }

  private void await(CountDownLatch working) {
    try {
      while (!working.await(WAIT_MILLIS, TimeUnit.MILLISECONDS) && failure.get() == null) {
        pulse();
      }
    } catch (InterruptedException e) {
      caller.interrupt();
      failure.compareAndSet(null, new CancellationException("the thread was interrupted"));
    } catch (RuntimeException e) {
      failure.compareAndSet(null, e);
    }
    Throwable thrown = failure.get();
    if (thrown instanceof Error error) {
      throw error;
    }
    if (thrown instanceof RuntimeException exception) {
      throw exception;
    }
  }

  /** Stops the threads, and waits for them. */
  @Override
  public void close() {
    failure.compareAndSet(null, new CancellationException("the work has ended"));
    if (pool != null) {
      pool.close();
    }
  }
}
