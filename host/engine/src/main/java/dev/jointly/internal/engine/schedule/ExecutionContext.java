package dev.jointly.internal.engine.schedule;

import dev.jointly.error.Message;
import dev.jointly.error.TooCostlyException;
import dev.jointly.kernels.HostKernels;
import dev.jointly.kernels.cpu.Workers;
import dev.jointly.kernels.scalar.ScalarBackend;
import dev.jointly.kernels.simd.SimdBackend;
import java.util.concurrent.CancellationException;
import java.util.function.DoubleConsumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/**
 * What a call runs with: the thread pool, the memory cap, the deadline, the progress listener and
 * the choice between scalar and vector kernels. Thread-safe; each {@code with} method gives a view
 * on the same pool, which is also the one that the simd backend uses.
 *
 * <p>A call is cancelled by interrupting its thread, or by a listener that throws.
 */
public final class ExecutionContext {
  private static final ScopedValue<ExecutionContext> CURRENT = ScopedValue.newInstance();

  private final Workers workers;
  private final int threads;
  private final String backend;
  private final boolean oneOff;
  private final long maxBytes;
  private final Deadline deadline;
  private final Progress progress;

  /** The latest fraction that any thread has reported, for a listener on the caller's thread. */
  private static final class Progress {

    final Thread caller = Thread.currentThread();
    final DoubleConsumer listener;
    volatile double fraction = -1;

    Progress(DoubleConsumer listener) {
      this.listener = listener;
    }
  }

  /**
   * A context with no listener, whose clock has not started.
   *
   * @param workers the pool, which the caller closes
   * @param backend a backend's name, or {@link Scheduler#AUTO}
   * @param oneOff whether the process ends after one call, so that compiling vector code counts
   */
  public ExecutionContext(
      Workers workers, String backend, boolean oneOff, long maxBytes, double maxSeconds) {
    this(
        workers,
        workers.threads(),
        backend,
        oneOff,
        maxBytes,
        Deadline.of(maxSeconds),
        new Progress(_ -> {}));
  }

  private ExecutionContext(
      Workers workers,
      int threads,
      String backend,
      boolean oneOff,
      long maxBytes,
      Deadline deadline,
      Progress progress) {
    this.workers = workers;
    this.threads = threads;
    this.backend = backend;
    this.oneOff = oneOff;
    this.maxBytes = maxBytes;
    this.deadline = deadline;
    this.progress = progress;
  }

  /** One thread, the automatic choice of kernels, and no limits. It needs no closing. */
  public static ExecutionContext sequential() {
    return sequential(Scheduler.AUTO, false);
  }

  /** The same, with the kernels that some settings would choose. */
  public static ExecutionContext sequential(String backend, boolean oneOff) {
    return new ExecutionContext(
        new Workers(1), backend, oneOff, Long.MAX_VALUE, Double.POSITIVE_INFINITY);
  }

  /** The context of the enclosing {@link #call}, or else {@link #sequential}. */
  public static ExecutionContext current() {
    return CURRENT.isBound() ? CURRENT.get() : sequential();
  }

  /** Runs work with this as its {@link #current} context, for code too deep to be handed one. */
  public <T> T call(Supplier<T> work) {
    return ScopedValue.where(CURRENT, this).call(work::get);
  }

  /** Starts the clock, unless it is running, so that nested work shares one deadline. */
  public ExecutionContext started() {
    return withLimits(maxBytes, deadline.started());
  }

  /** The same with other limits. */
  public ExecutionContext withLimits(long bytes, Deadline time) {
    return new ExecutionContext(workers, threads, backend, oneOff, bytes, time, progress);
  }

  /** The same on at most this many threads. */
  public ExecutionContext withThreads(int limit) {
    return new ExecutionContext(
        workers, Math.clamp(limit, 1, threads), backend, oneOff, maxBytes, deadline, progress);
  }

  /** The same, held to the scalar reference for {@link #hostKernels}. */
  public ExecutionContext withScalarKernels() {
    return new ExecutionContext(
        workers, threads, ScalarBackend.NAME, oneOff, maxBytes, deadline, progress);
  }

  /** The same with a listener, which is called only on this thread and may throw to cancel. */
  public ExecutionContext withProgress(DoubleConsumer listener) {
    return new ExecutionContext(
        workers, threads, backend, oneOff, maxBytes, deadline, new Progress(listener));
  }

  /** The most threads that {@link #forEach} uses. No result may depend on it. */
  public int threads() {
    return threads;
  }

  /** The memory cap, in bytes. */
  public long maxBytes() {
    return maxBytes;
  }

  /** The cap for data on the Java heap, which may also take no more than half of that. */
  public long maxHeapBytes() {
    return Math.min(maxBytes, Runtime.getRuntime().maxMemory() / 2);
  }

  /** The time limit and its clock. */
  public Deadline deadline() {
    return deadline;
  }

  /**
   * The kernels for data that stay in the host's memory: the reference under {@code scalar}, and
   * otherwise the vector forms where this JVM can run them.
   *
   * @param repaysWarmUp whether the work is long enough to repay compiling vector code, which
   *     counts in a one-off process unless {@code simd} was asked for by name
   */
  public HostKernels hostKernels(boolean repaysWarmUp) {
    boolean vectors =
        backend.equals(SimdBackend.NAME)
            || (!backend.equals(ScalarBackend.NAME) && (repaysWarmUp || !oneOff));
    return vectors ? SimdBackend.bestHostKernels() : ScalarBackend.HOST_KERNELS;
  }

  /**
   * Runs tasks 0 to {@code count} − 1, on this thread and the pool's, and returns when all have
   * ended. If the pool is busy, as in a nested call, this thread runs them all. A task that fails
   * cancels the later ones, so the failure that is thrown is the one that a plain loop would throw.
   */
  public void forEach(int count, IntConsumer task) {
    new ParallelLoop(task, this::poll).run(workers, threads, count);
  }

  /** Reports the fraction done, from any thread, and then does as {@link #poll}. */
  public void progress(double fraction) {
    progress.fraction = fraction;
    poll();
  }

  /** Whether any fraction has been reported since {@link #withProgress}. */
  public boolean hasProgressed() {
    return progress.fraction >= 0;
  }

  /** As {@link #checkCancelled}, and on the listener's thread gives it its chance to cancel. */
  public void poll() {
    checkCancelled();
    if (hasProgressed() && Thread.currentThread().equals(progress.caller)) {
      progress.listener.accept(progress.fraction);
    }
  }

  /**
   * As {@link #poll}, and throws {@link TooCostlyException} past the deadline.
   *
   * @param work a noun phrase, such as "the fit"
   */
  public void checkLimits(String work) {
    checkLimits(work, Message.EMPTY);
  }

  /** The same, with other remedies to follow that of raising the limit, as in ", or …". */
  public void checkLimits(String work, Message alternatives) {
    poll();
    if (deadline.remainingSeconds() < 0) {
      throw new TooCostlyException(deadline.unfinished(work).append("%s", alternatives));
    }
  }

  /**
   * Throws {@link CancellationException} if this thread is interrupted, or runs a task of a {@link
   * #forEach} that has been cancelled. The thread stays interrupted.
   */
  public static void checkCancelled() {
    if (Thread.currentThread().isInterrupted() || ParallelLoop.isCancelled()) {
      throw cancellation();
    }
  }

  /** What to throw when a wait is interrupted. It marks the thread as interrupted again. */
  public static CancellationException cancelledBy(InterruptedException cause) {
    Thread.currentThread().interrupt();
    CancellationException cancellation = cancellation();
    cancellation.initCause(cause);
    return cancellation;
  }

  private static CancellationException cancellation() {
    return new CancellationException("the thread was interrupted");
  }
}
