package dev.jointly.cuda;

import dev.jointly.cuda.Context.KernelFunction;
import dev.jointly.cuda.LaunchBudget.BlockCost;
import dev.jointly.kernels.Workspace;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;
import jcuda.driver.CUstream_flags;
import jcuda.driver.JCudaDriver;

/**
 * A CUDA stream with one block of the card's memory, for one caller at a time. Uploads and launches
 * are queued in order and return at once; only reading waits, and launching under a watchdog.
 */
final class Stream implements AutoCloseable {
  /** The threads in a block of every kernel, or the most for a product. */
  static final int THREADS = 256;

  /** The entries of scratch. It is the same under every cap, so that the bits are too. */
  static final int SCRATCH = 1 << 16;

  /**
   * Copies go through page-locked memory of this many entries. An upload's part of it must stay
   * untouched until the card has fetched it, so uploads take turns and wait only when it is full.
   */
  private static final int STAGING = 1 << 18;

  private final Context context;
  private final CUstream handle = new CUstream();
  private final Pointer pinned = new Pointer();
  private final DoubleBuffer staging;
  private final Arguments arguments = new Arguments();
  private final CUdeviceptr memory = new CUdeviceptr();
  private int staged;

  /** A bound on the time of the launches since the last wait. */
  private double queuedSeconds;

  /** The size of the block, which is the tables and then the scratch; zero if there is none. */
  private long bytes;

  Stream(Context context) {
    this.context = context;
    long size = (long) STAGING * Double.BYTES;
    try (Cleanup undo = new Cleanup()) {
      context.allocate("page-locked memory", size, () -> JCudaDriver.cuMemAllocHost(pinned, size));
      undo.add(this::freeStaging);
      context.call(
          "cuStreamCreate",
          () -> JCudaDriver.cuStreamCreate(handle, CUstream_flags.CU_STREAM_NON_BLOCKING));
      undo.cancel();
    }
    staging = pinned.getByteBuffer(0, size).order(ByteOrder.nativeOrder()).asDoubleBuffer();
  }

  /** Makes sure of a block for this many entries of tables, keeping the last one if it suits. */
  void reserve(long entries, long maxBytes) {
    long wanted = (Workspace.padded(entries) + Workspace.ALIGNMENT + SCRATCH) * Double.BYTES;
    if (bytes < wanted || bytes > maxBytes) {
      freeAbove(0);
      context.allocate("the card's memory", wanted, () -> JCudaDriver.cuMemAlloc(memory, wanted));
      bytes = wanted;
      write(ones(), new double[] {1, 0}, 2);
    }
  }

  /** Frees the block if it is larger than this. Nothing may be queued. */
  void freeAbove(long maxBytes) {
    if (bytes > maxBytes) {
      bytes = 0;
      context.release("cuMemFree", () -> JCudaDriver.cuMemFree(memory));
    }
  }

  /** Where the scratch starts. */
  long scratch() {
    return bytes / Double.BYTES - SCRATCH;
  }

  /** Where a weight of one is kept: as it is, and then as a log. */
  long ones() {
    return scratch() - Workspace.ALIGNMENT;
  }

  void write(long at, double[] values, int count) {
    for (int done = 0, length; done < count; done += length) {
      length = Math.min(count - done, STAGING);
      if (staged + length > STAGING) {
        synchronize();
      }
      staging.put(staged, values, done, length);
      Pointer from = pinned.withByteOffset((long) staged * Double.BYTES);
      CUdeviceptr to = memory.withByteOffset((at + done) * Double.BYTES);
      long size = (long) length * Double.BYTES;
      context.call(
          "copying to the card", () -> JCudaDriver.cuMemcpyHtoDAsync(to, from, size, handle));
      staged += length;
    }
  }

  /** The uploads ahead of a download in the stream have left the staging area before it lands. */
  void read(long at, double[] values, int first, int count) {
    for (int done = 0, length; done < count; done += length) {
      length = Math.min(count - done, STAGING);
      CUdeviceptr from = memory.withByteOffset((at + done) * Double.BYTES);
      long size = (long) length * Double.BYTES;
      context.call(
          "copying from the card", () -> JCudaDriver.cuMemcpyDtoHAsync(pinned, from, size, handle));
      synchronize();
      staging.get(0, values, first + done, length);
    }
  }

  /** Starts on the arguments of the next launch. */
  Arguments arguments() {
    return arguments.clear();
  }

  /**
   * Queues a kernel on a grid of {@code blocks} by {@code layers}, in as many pieces as the card's
   * {@link LaunchBudget} calls for.
   */
  void launch(KernelFunction function, long blocks, int layers, int threads, BlockCost cost) {
    int whole = Math.toIntExact(blocks);
    long most = context.budget.maxBlocks(cost);
    long width = Math.min(whole, most);
    int height = Math.clamp(most / width, 1, layers);
    for (int layer = 0; layer < layers; layer += height) {
      for (long block = 0; block < whole; block += width) {
        int across = (int) Math.min(width, whole - block);
        int down = Math.min(height, layers - layer);
        synchronizeBeforeWatchdog(context.budget.seconds(cost, (long) across * down));
        arguments.piece(block, layer);
        launchPiece(function, across, down, threads);
      }
    }
  }

  /** Windows hands the card several queued launches as one, and its watchdog times them as one. */
  private void synchronizeBeforeWatchdog(double seconds) {
    if (context.budget.watchdog() && queuedSeconds + seconds > LaunchBudget.SECONDS) {
      synchronize();
    }
    queuedSeconds += seconds;
  }

  private void launchPiece(KernelFunction function, int width, int layers, int threads) {
    Pointer parameters = Pointer.to(Pointer.to(memory), arguments.pointer);
    context.call(
        "launching " + function.name(),
        () ->
            JCudaDriver.cuLaunchKernel(
                function.function(),
                width,
                layers,
                1,
                threads,
                1,
                1,
                function.sharedBytes(),
                handle,
                parameters,
                null));
  }

  /** Waits for everything queued, which is when a fault in a kernel comes to light. */
  void synchronize() {
    context.call("running the kernels", () -> JCudaDriver.cuStreamSynchronize(handle));
    staged = 0;
    queuedSeconds = 0;
  }

  private void freeStaging() {
    context.release("cuMemFreeHost", () -> JCudaDriver.cuMemFreeHost(pinned));
  }

  @Override
  public void close() {
    try (Cleanup cleanup = new Cleanup()) {
      cleanup.add(() ->
          context.release("cuStreamSynchronize", () -> JCudaDriver.cuStreamSynchronize(handle)));
      cleanup.add(() -> freeAbove(0));
      cleanup.add(this::freeStaging);
      cleanup.add(
          () -> context.release("cuStreamDestroy", () -> JCudaDriver.cuStreamDestroy(handle)));
    }
  }
}
