package dev.jointly.internal.engine.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.jointly.error.Remedy;
import dev.jointly.error.TooCostlyException;
import dev.jointly.kernels.HostKernels;
import dev.jointly.kernels.cpu.Workers;
import dev.jointly.kernels.scalar.ScalarBackend;
import dev.jointly.kernels.simd.SimdBackend;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class ExecutionContextTest {
  @AutoClose private final Workers workers = new Workers(3);
  private final ExecutionContext context =
      new ExecutionContext(workers, Scheduler.AUTO, false, 1 << 20, 600);

  private static void waitUntilCancelled() {
    while (true) {
      ExecutionContext.checkCancelled();
      LockSupport.parkNanos(100_000);
    }
  }

  private int[] nestedVisits() {
    int[] visits = new int[40 * 7];
    context.forEach(40, i -> context.forEach(7, j -> visits[7 * i + j]++));
    return visits;
  }

  @Test
  void nestedAndConcurrentLoopsRunEachTaskOnce() {
    CompletableFuture<int[]> rival = CompletableFuture.supplyAsync(this::nestedVisits);
    assertThat(nestedVisits()).containsOnly(1);
    assertThat(rival.join()).containsOnly(1);
  }

  @Test
  void theEarliestFailureIsThrownAndStopsLaterTasks() {
    for (int threads = 1; threads <= 3; threads++) {
      ExecutionContext own = context.withThreads(threads);
      assertThatThrownBy(() ->
              own.forEach(
                  90,
                  i -> {
                    if (i == 29 || i == 30) {
                      throw new IllegalStateException("task " + i);
                    } else if (i > 30) {
                      waitUntilCancelled();
                    }
                  }))
          .hasMessage("task 29");
    }
  }

  @Test
  void interruptingTheCallerStopsEveryThreadAndLeavesThePoolSound() {
    Thread caller = Thread.currentThread();
    assertThatThrownBy(() ->
            context.forEach(
                3,
                _ -> {
                  if (!Thread.currentThread().equals(caller)) {
                    caller.interrupt();
                  }
                  waitUntilCancelled();
                }))
        .isInstanceOf(CancellationException.class);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(nestedVisits()).containsOnly(1);
  }

  @Test
  void aWaitingCallerHearsOtherThreadsProgressAndCanCancel() {
    Thread caller = Thread.currentThread();
    AtomicBoolean callerIsIdle = new AtomicBoolean();
    ExecutionContext watched =
        context.withProgress(fraction -> {
          assertThat(Thread.currentThread()).isEqualTo(caller);
          if (callerIsIdle.get()) {
            throw new CancellationException("at " + fraction);
          }
        });
    assertThatThrownBy(() ->
            watched.forEach(
                2,
                _ -> {
                  if (!Thread.currentThread().equals(caller)) {
                    watched.progress(0.5);
                    waitUntilCancelled();
                  }
                  while (!watched.hasProgressed()) {
                    LockSupport.parkNanos(100_000);
                  }
                  callerIsIdle.set(true);
                }))
        .hasMessage("at 0.5");
  }

  @Test
  void theClockRunsOnlyOnceStartedAndIsThenShared() {
    ExecutionContext hurried = context.withLimits(1 << 20, Deadline.of(1e-9));
    hurried.checkLimits("the work");
    ExecutionContext running = hurried.started();
    assertThat(running.started().deadline()).isEqualTo(running.deadline());

    TooCostlyException failure =
        catchThrowableOfType(
            TooCostlyException.class,
            () -> IntStream.range(0, 1 << 20).forEach(_ -> running.checkLimits("the work")));
    assertThat(failure).hasMessageStartingWith("the work has not finished within the limit of");
    assertThat(failure.remedies()).containsExactly(Remedy.RAISE_TIME_LIMIT);
  }

  @ParameterizedTest
  @CsvSource({
    "scalar, false, true, false",
    "simd, true, false, true",
    "auto, true, false, false",
    "auto, true, true, true",
    "auto, false, false, true",
    "cuda, false, false, true",
    "spark, true, true, true"
  })
  void hostKernelsFollowTheBackend(String backend, boolean oneOff, boolean large, boolean vectors) {
    ExecutionContext own = ExecutionContext.sequential(backend, oneOff);
    HostKernels chosen = own.call(() -> ExecutionContext.current().hostKernels(large));

    assertThat(chosen)
        .isEqualTo(vectors ? SimdBackend.bestHostKernels() : ScalarBackend.HOST_KERNELS);
    assertThat(own.withScalarKernels().hostKernels(large).backend()).isEqualTo("scalar");
  }
}
