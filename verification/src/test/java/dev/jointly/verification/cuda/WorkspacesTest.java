package dev.jointly.verification.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jointly.cuda.CudaBackend;
import dev.jointly.kernels.Backend;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.Workspace;
import dev.jointly.kernels.check.KernelCheck;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** How the backend holds memory, and when it waits for the card. */
@Tag(StandIn.TAG)
class WorkspacesTest {
  @Test
  void creatingTheBackendStartsNothing() {
    try (Backend backend = new CudaBackend()) {
      assertThat(backend.isDevice()).isTrue();
      assertThat(backend.rates().perSecond()).containsOnlyKeys(Kernel.values());
    }
    assertThat(StandIn.count("cuDriverGetVersion")).isZero();
  }

  @Test
  void smallStepsShareLaunchesAndDoNotWait() {
    try (Backend backend = StandIn.started("");
        Workspace workspace = backend.open(8 * 300, Long.MAX_VALUE)) {
      double[] reused = new double[1];
      for (int step = 0; step < 300; step++) {
        reused[0] = step;
        workspace.write(8L * step, reused, 1);
        workspace.affine(8L * step, 1, 2, 1);
      }
      assertThat(StandIn.count("cuStreamSynchronize")).isZero();
      for (int step = 0; step < 300; step++) {
        workspace.read(8L * step, reused, 1);
        assertThat(reused[0]).isEqualTo(2 * step + 1);
      }
      assertThat(StandIn.count("cuLaunchKernel")).isEqualTo(3);
      assertThat(StandIn.count("cuMemcpyHtoDAsync")).isLessThanOrEqualTo(4);
    }
  }

  @Test
  void uploadsGoRoundTheStagingAreaUnharmed() {
    double[] values = new SplittableRandom(1).doubles(900_001).toArray();
    try (Backend backend = StandIn.started("");
        Workspace workspace = backend.open(values.length, Long.MAX_VALUE)) {
      for (int at = 0; at < values.length; at += 70_001) {
        double[] run = Arrays.copyOfRange(values, at, Math.min(at + 70_001, values.length));
        workspace.write(at, run, run.length);
      }
      double[] back = new double[values.length];
      workspace.read(0, back, back.length);
      assertThat(Arrays.equals(back, values)).isTrue();
    }
  }

  @Test
  void aWorkspaceStaysUnderItsCapAndReusesTheLastBlock() {
    try (Backend backend = StandIn.started("")) {
      backend.open(1 << 20, Long.MAX_VALUE).close();
      backend.open(1 << 19, Long.MAX_VALUE).close();
      assertThat(StandIn.count("cuMemAlloc")).isEqualTo(1);
      backend.open(1000, Workspace.leastBytes(1000)).close();
      assertThat(StandIn.count("device_bytes")).isBetween(8000L, Workspace.leastBytes(1000));
    }
  }

  @Test
  void theWholeCapacityCanBeHadAndIsGivenBack() {
    try (Backend backend = StandIn.started("")) {
      long capacity = backend.capacity();
      assertThat(capacity).isBetween(3L << 29, 2L << 30);
      backend.open((capacity - Workspace.SCRATCH_BYTES) / Double.BYTES, capacity).close();
      assertThat(StandIn.count("device_bytes")).isZero();
    }
  }

  @Test
  void closingWaitsForOpenWorkspaces() {
    Backend backend = StandIn.started("");
    Workspace workspace = backend.open(8, Long.MAX_VALUE);
    backend.close();
    double[] value = {4};
    workspace.write(0, value, 1);
    workspace.affine(0, 1, 2, 1);
    workspace.read(0, value, 1);
    assertThat(value).containsExactly(9);
    workspace.close();
    workspace.close();
    assertThat(StandIn.count("live")).isZero();
    assertThatThrownBy(() -> workspace.log(0, 1)).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void aTableOutsideTheWorkspaceNeverReachesTheCard() {
    try (Backend backend = StandIn.started("");
        Workspace workspace = backend.open(16, Long.MAX_VALUE)) {
      assertThatThrownBy(() -> workspace.log(8, 9)).isInstanceOf(IndexOutOfBoundsException.class);
      assertThat(StandIn.count("cuLaunchKernel")).isZero();
    }
  }

  @Test
  void callersOnManyThreadsShareOneBackend() throws Exception {
    try (Backend backend = new CudaBackend();
        ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      List<Callable<KernelCheck.Outcome>> callers =
          Arrays.stream(Kernel.values())
              .<Callable<KernelCheck.Outcome>>map(
                  kernel -> () -> KernelCheck.verify(backend, kernel, 0, 8))
              .toList();
      for (Future<KernelCheck.Outcome> outcome : threads.invokeAll(callers)) {
        assertThat(outcome.get().passed()).as(outcome.get().worstCase()).isTrue();
      }
      assertThat(StandIn.count("cuDevicePrimaryCtxRetain")).isEqualTo(1);
    }
  }
}
