package dev.jointly.cuda;

import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_CLOCK_RATE;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO;
import static jcuda.driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;

import dev.jointly.kernels.BackendException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntSupplier;
import jcuda.CudaException;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUresult;
import jcuda.driver.JCudaDriver;

/**
 * The first card's primary context, and the one road to the driver: every call is made here, with
 * the context current on the caller's thread, and has its status checked. Calls are thread-safe.
 */
final class Context implements AutoCloseable {
  /** A kernel that is ready to launch, and the shared memory that each of its blocks needs. */
  record KernelFunction(String name, CUfunction function, int sharedBytes) {}

  /** CUDA 12.0, whose PTX the jar carries. */
  private static final int MIN_DRIVER_VERSION = 12_000;

  /** The architecture for which every kernel has PTX. */
  static final int MIN_COMPUTE_CAPABILITY = 60;

  /** A kernel that wants more shared memory than this has to say so first. */
  private static final int DEFAULT_SHARED_BYTES = 48 << 10;

  final String name;

  /** The compute capability, as in {@code sm_90}. */
  final int architecture;

  final int maxSharedBytes;
  final LaunchBudget budget;

  private final CUdevice device = new CUdevice();
  private final CUcontext handle = new CUcontext();
  private final Map<String, CUmodule> modules = new HashMap<>();
  private volatile boolean failed;

  /** Starts the driver, or throws {@link BackendException} with the reason why not. */
  Context() {
    int[] version = new int[1];
    check("cuDriverGetVersion", status(() -> JCudaDriver.cuDriverGetVersion(version)));
    if (version[0] < MIN_DRIVER_VERSION) {
      throw new BackendException(
          "the NVIDIA driver is too old: it supports CUDA %s.%s, and 12.0 (driver 525) is needed"
              .formatted(version[0] / 1000, version[0] % 1000 / 10));
    }
    int started = status(() -> JCudaDriver.cuInit(0));
    int[] count = new int[1];
    if (started != CUresult.CUDA_ERROR_NO_DEVICE) {
      check("cuInit", started);
      check("cuDeviceGetCount", status(() -> JCudaDriver.cuDeviceGetCount(count)));
    }
    if (count[0] == 0) {
      throw new BackendException("the NVIDIA driver found no card");
    }
    check("cuDeviceGet", status(() -> JCudaDriver.cuDeviceGet(device, 0)));
    byte[] text = new byte[256];
    check("cuDeviceGetName", status(() -> JCudaDriver.cuDeviceGetName(text, text.length, device)));
    name = new String(text, StandardCharsets.UTF_8).split("\0", 2)[0];
    architecture =
        10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
            + attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    if (architecture < MIN_COMPUTE_CAPABILITY) {
      throw new BackendException(
          "the %s is too old: it is sm_%s, and sm_%s or later is needed"
              .formatted(name, architecture, MIN_COMPUTE_CAPABILITY));
    }
    maxSharedBytes = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    budget =
        new LaunchBudget(
            attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
            attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
            attribute(CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO) <= 4,
            attribute(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0);
    check(
        "cuDevicePrimaryCtxRetain",
        status(() -> JCudaDriver.cuDevicePrimaryCtxRetain(handle, device)));
  }

  private int attribute(int which) {
    int[] value = new int[1];
    check(
        "cuDeviceGetAttribute",
        status(() -> JCudaDriver.cuDeviceGetAttribute(value, which, device)));
    return value[0];
  }

  /** Other code in the process may have switched JCuda from statuses to exceptions. */
  private static int status(IntSupplier call) {
    try {
      return call.getAsInt();
    } catch (CudaException e) {
      boolean memory = CUresult.stringFor(CUresult.CUDA_ERROR_OUT_OF_MEMORY).equals(e.getMessage());
      return memory ? CUresult.CUDA_ERROR_OUT_OF_MEMORY : CUresult.CUDA_ERROR_UNKNOWN;
    }
  }

  private void check(String what, int status) {
    if (status != CUresult.CUDA_SUCCESS) {
      failed = true;
      String detail = what + " failed with " + CUresult.stringFor(status);
      throw new BackendException(
          status == CUresult.CUDA_ERROR_OUT_OF_MEMORY
              ? "the card has too little free memory (" + detail + ")"
              : detail);
    }
  }

  /** Pushing and popping leaves the thread as it was found, for other users of CUDA. */
  private int statusInContext(IntSupplier call) {
    int pushed = status(() -> JCudaDriver.cuCtxPushCurrent(handle));
    if (pushed != CUresult.CUDA_SUCCESS) {
      return pushed;
    }
    int result;
    int popped;
    try {
      result = status(call);
    } finally {
      popped = status(() -> JCudaDriver.cuCtxPopCurrent(new CUcontext()));
    }
    return result == CUresult.CUDA_SUCCESS ? popped : result;
  }

  /** Makes a driver call, and throws {@link BackendException} if it fails. */
  void call(String what, IntSupplier call) {
    check(what, statusInContext(call));
  }

  /** As {@link #call}, but a lack of memory is an {@link OutOfMemoryError} and harms nothing. */
  void allocate(String what, long bytes, IntSupplier call) {
    int status = statusInContext(call);
    if (status == CUresult.CUDA_ERROR_OUT_OF_MEMORY) {
      throw new OutOfMemoryError(
          "the driver cannot supply %s MiB of %s".formatted(Math.ceilDiv(bytes, 1 << 20), what));
    }
    check("allocating " + what, status);
  }

  /**
   * Makes a call that gives something back. After a fault the driver repeats its status to every
   * call and frees everything with the context, so a failure is reported only if it is the first.
   */
  void release(String what, IntSupplier call) {
    checkFirst(what, statusInContext(call));
  }

  private void checkFirst(String what, int status) {
    if (!failed) {
      check(what, status);
    }
  }

  boolean hasFailed() {
    return failed;
  }

  /** Carries on after a failure that was worked round. A lasting fault will show again. */
  void clearFailure() {
    failed = false;
  }

  long freeBytes() {
    long[] free = new long[1];
    call("cuMemGetInfo", () -> JCudaDriver.cuMemGetInfo(free, new long[1]));
    return free[0];
  }

  /** Finds a kernel in the PTX made from a source for an architecture. For start-up only. */
  KernelFunction function(String source, int target, String kernel, int sharedBytes) {
    CUmodule module = modules.computeIfAbsent(source + ".sm" + target + ".ptx", this::load);
    CUfunction function = new CUfunction();
    call("finding " + kernel, () -> JCudaDriver.cuModuleGetFunction(function, module, kernel));
    if (sharedBytes > DEFAULT_SHARED_BYTES) {
      call(
          "reserving shared memory for " + kernel,
          () ->
              JCudaDriver.cuFuncSetAttribute(
                  function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, sharedBytes));
    }
    return new KernelFunction(kernel, function, sharedBytes);
  }

  private CUmodule load(String file) {
    try (InputStream in = Context.class.getResourceAsStream(file)) {
      if (in == null) {
        throw new BackendException("the jar lacks " + file);
      }
      byte[] text = in.readAllBytes();
      byte[] terminated = Arrays.copyOf(text, text.length + 1);
      CUmodule module = new CUmodule();
      call("loading " + file, () -> JCudaDriver.cuModuleLoadData(module, terminated));
      return module;
    } catch (IOException e) {
      throw new BackendException(file + " could not be read: " + e.getMessage());
    }
  }

  @Override
  public void close() {
    try (Cleanup cleanup = new Cleanup()) {
      for (CUmodule module : modules.values()) {
        cleanup.add(() -> release("cuModuleUnload", () -> JCudaDriver.cuModuleUnload(module)));
      }
      cleanup.add(() ->
          checkFirst(
              "cuDevicePrimaryCtxRelease",
              status(() -> JCudaDriver.cuDevicePrimaryCtxRelease(device))));
    }
  }
}
