package dev.jointly.verification.cuda;

import static dev.jointly.verification.cuda.StandIn.OUT_OF_MEMORY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jointly.cuda.CudaBackend;
import dev.jointly.kernels.Backend;
import dev.jointly.kernels.BackendException;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.Workspace;
import dev.jointly.kernels.check.KernelCheck;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever goes wrong gives a plain reason, and leaves nothing behind on the card. */
@Tag(StandIn.TAG)
class FailuresTest {
  private static void assertObstacle(String settings, String reason) {
    StandIn.set(settings);
    try (Backend backend = new CudaBackend()) {
      assertThat(backend.obstacle().orElse("none")).contains(reason);
      assertThat(StandIn.count("live")).isZero();
      assertThatThrownBy(() -> backend.open(8, Long.MAX_VALUE))
          .isInstanceOf(BackendException.class)
          .hasMessageContaining(reason);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "driver=11080, 'too old: it supports CUDA 11.8'",
    "cards=0, found no card",
    "sm=52, 'it is sm_52, and sm_60 or later is needed'",
    "memory=100000, too little free memory",
    "fail=cuDevicePrimaryCtxRetain status=2, too little free memory",
    "fail=cuMemAllocHost status=2, too little free memory",
    "fail=cuModuleLoadData status=218, CUDA_ERROR_INVALID_PTX",
    "crash=sweep.sm60, CUDA_ERROR_LAUNCH_FAILED",
    "crash=contract_nn.sm90, CUDA_ERROR_LAUNCH_FAILED",
    "wrong=product_linear.sm60, the product kernel failed its self-check",
    "wrong=product_log.sm60, the log_product kernel failed its self-check",
    "wrong=sweep.sm60, the sweep kernel failed its self-check",
    "wrong=map_exp.sm60, the map kernel failed its self-check",
    "wrong=map_log.sm60, the map kernel failed its self-check",
    "wrong=map_affine.sm60, the map kernel failed its self-check",
    "wrong=gather.sm60, the map kernel failed its self-check",
    "wrong=small_steps.sm60, the product kernel failed its self-check",
    "sm=70 wrong=product_tiled.sm60, the contract kernel failed its self-check",
    "sm=70 wrong=contract_scaled.sm60, the contract kernel failed its self-check",
    "wrong=extent.sm60, the extent kernel failed its self-check",
    "sm=70 wrong=contract_nn.sm60, the contract kernel failed its self-check",
    "sm=70 wrong=contract_nt.sm60, the contract kernel failed its self-check",
    "sm=70 wrong=contract_tn.sm60, the contract kernel failed its self-check",
    "sm=70 wrong=contract_tt.sm60, the contract kernel failed its self-check"
  })
  void aCardThatCannotBeUsed(String settings, String reason) {
    assertObstacle(settings, reason);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "cuDriverGetVersion",
        "cuInit",
        "cuDeviceGetCount",
        "cuDeviceGet",
        "cuDeviceGetName",
        "cuDeviceGetAttribute",
        "cuDevicePrimaryCtxRetain",
        "cuCtxPushCurrent",
        "cuModuleLoadData",
        "cuModuleGetFunction",
        "cuMemGetInfo",
        "cuMemAllocHost",
        "cuStreamCreate",
        "cuMemAlloc",
        "cuMemcpyHtoDAsync",
        "cuLaunchKernel",
        "cuMemcpyDtoHAsync",
        "cuStreamSynchronize"
      })
  void noStatusIsIgnoredAtTheStart(String function) {
    assertObstacle("times=1 fail=" + function, "CUDA_ERROR_UNKNOWN");
  }

  @ParameterizedTest
  @CsvSource({
    "sm=90 wrong=contract_tn.sm90, '(wmma); a faster version failed the self-check'",
    "sm=80 wrong=contract_nn.sm80, 'no tensor cores; a faster version failed the self-check'",
    "fail=cuModuleLoadData after=5 times=1 status=218, '(wmma); a faster version did not load'",
    "fail=cuFuncSetAttribute, 'no tensor cores; a faster version did not load'"
  })
  void tensorCoresThatFailAreNotUsed(String settings, String description) {
    try (Backend backend = StandIn.started(settings)) {
      assertThat(backend.description()).endsWith(description);
      assertThat(KernelCheck.verify(backend, Kernel.CONTRACT, 10, 6).passed()).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWorkspaceThatDoesNotFitHarmsNothing(boolean jcudaThrows) {
    JCudaDriver.setExceptionsEnabled(jcudaThrows);
    try (Backend backend = StandIn.started("memory=" + (64 << 20))) {
      assertThatThrownBy(() -> backend.open(1 << 23, Long.MAX_VALUE))
          .isInstanceOf(OutOfMemoryError.class)
          .hasMessageContaining("65 MiB");
      assertThat(KernelCheck.verify(backend, Kernel.MAP, 0, 3).passed()).isTrue();
    } finally {
      JCudaDriver.setExceptionsEnabled(false);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "crash=small_steps.sm60",
        "fail=cuLaunchKernel status=" + OUT_OF_MEMORY,
        "fail=cuMemcpyHtoDAsync",
        "fail=cuCtxPopCurrent"
      })
  void aFailureInTheMiddleOfWork(String settings) {
    try (Backend backend = StandIn.started("");
        Workspace workspace = backend.open(8, Long.MAX_VALUE)) {
      StandIn.set(settings);
      double[] value = {1};
      assertThatThrownBy(
              () -> {
                workspace.write(0, value, 1);
                workspace.log(0, 1);
                workspace.read(0, value, 1);
              })
          .isInstanceOf(BackendException.class);
    }
    assertThat(StandIn.count("live")).isZero();
  }

  @Test
  void aFaultThatNothingReadIsReportedOnClosing() {
    try (Backend backend = StandIn.started("")) {
      Workspace workspace = backend.open(4096, Long.MAX_VALUE);
      StandIn.set("crash=map_log.sm60");
      workspace.log(0, 4096);
      assertThatThrownBy(workspace::close).hasMessageContaining("CUDA_ERROR_LAUNCH_FAILED");
    }
  }

  @Test
  void aFailureWhileClosingIsReportedAndTheRestIsStillFreed() {
    Backend backend = StandIn.started("");
    StandIn.set("fail=cuStreamSynchronize");
    assertThatThrownBy(backend::close).hasMessageContaining("cuStreamSynchronize");
    assertThat(StandIn.count("live")).isZero();
  }
}
