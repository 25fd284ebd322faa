package dev.jointly.nd4j;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.jointly.error.BadInputException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Objects;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.concurrency.AffinityManager.Location;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.workspace.ND4JWorkspaceException;
import org.nd4j.linalg.workspace.WorkspaceUtils;

/** The memory of an array of doubles. This is the only class that touches raw addresses. */
final class Doubles {
  private final INDArray array;
  private final DataBuffer buffer;
  private final long[] shape;
  private final long[] strides;
  private final MemorySegment memory;

  @SuppressWarnings({"restricted", "ReachabilityFenceUsage"})
  private Doubles(INDArray array) {
    Nd4j.getAffinityManager().ensureLocation(array, Location.HOST);
    DataBuffer data = array.data();
    this.array = array;
    buffer = data;
    shape = array.shape().clone();
    strides = array.stride().clone();
    long span = 1;
    for (int axis = 0; axis < shape.length; axis++) {
      span += (shape[axis] - 1) * strides[axis];
    }
    // A view's address includes its offset. ND4J frees a buffer that nothing refers to, so the
    // segment's clean-up refers to it.
    memory =
        MemorySegment.ofAddress(data.addressPointer().address())
            .reinterpret(
                span * Double.BYTES, Arena.ofAuto(), _ -> Reference.reachabilityFence(data));
  }

  /** The array's own memory if it holds doubles, in any layout, and otherwise a widened copy. */
  static Doubles of(INDArray array) {
    requireReadable(array);
    return array.dataType() == DataType.DOUBLE && !array.isCompressed()
        ? new Doubles(array)
        : copyOf(array);
  }

  /** A copy in row-major order, outside any workspace. */
  static Doubles copyOf(INDArray array) {
    requireReadable(array);
    return new Doubles(blank(array.shape()).assign(array));
  }

  /** A new array in row-major order, outside any workspace, to be filled and then published. */
  static Doubles create(long... shape) {
    return new Doubles(blank(shape));
  }

  private static INDArray blank(long[] shape) {
    return Nd4j.createUninitializedDetached(DataType.DOUBLE, 'c', shape);
  }

  private static void requireReadable(INDArray array) {
    requireOpen(array);
    if (array.isEmpty() || array.length() == 0) {
      throw new BadInputException("the array is empty");
    }
    if (!array.dataType().isNumerical() && array.dataType() != DataType.BOOL) {
      throw new BadInputException("the array holds " + array.dataType() + ", not numbers");
    }
  }

  private static void requireOpen(INDArray array) {
    if (array.wasClosed()) {
      throw new BadInputException("the array has been closed");
    }
    try {
      WorkspaceUtils.assertValidArray(array, null);
    } catch (ND4JWorkspaceException e) {
      throw new BadInputException(
          "the array belongs to a workspace whose scope has ended; detach() it inside that scope");
    }
  }

  /** Fails if the memory has gone since it was looked up. */
  void requireHeld() {
    requireOpen(array);
    if (!isHeld()) {
      throw new BadInputException("the array's memory has been freed");
    }
  }

  boolean isHeld() {
    return !buffer.wasClosed() && buffer.addressPointer().address() == memory.address();
  }

  /** Whether the memory holds just the entries, in row-major order, and no workspace reuses it. */
  boolean canBeLent() {
    long stride = 1;
    for (int axis = shape.length - 1; axis >= 0; axis--) {
      if (shape[axis] > 1 && strides[axis] != stride) {
        return false;
      }
      stride *= shape[axis];
    }
    return !array.isAttached();
  }

  /** Whether no entry of a contiguous array is smaller, or NaN. */
  boolean allAtLeast(double least) {
    for (long i = 0; i < memory.byteSize() / Double.BYTES; i++) {
      if (!(memory.getAtIndex(JAVA_DOUBLE, i) >= least)) {
        return false;
      }
    }
    return true;
  }

  /** Keeps the memory until nothing refers to it. */
  void pin() {
    Pins.pin(Objects.requireNonNullElse(buffer.originalDataBuffer(), buffer));
  }

  MemorySegment memory() {
    return memory;
  }

  int[] shape() {
    if (Arrays.stream(shape).anyMatch(length -> length > Integer.MAX_VALUE)) {
      throw new BadInputException(
          "the array has shape %s, but an axis may have %s entries"
              .formatted(Arrays.toString(shape), Integer.MAX_VALUE));
    }
    return Arrays.stream(shape).mapToInt(Math::toIntExact).toArray();
  }

  /** The entries along an axis, from the entry that lies {@code steps} along the first axis. */
  double[] line(int axis, int steps) {
    requireHeld();
    double[] line = new double[(int) shape[axis]];
    long start = steps * strides[0];
    for (int i = 0; i < line.length; i++) {
      line[i] = memory.getAtIndex(JAVA_DOUBLE, start + i * strides[axis]);
    }
    return line;
  }

  /** Hands over an array that has been filled through its memory. */
  INDArray publish() {
    Nd4j.getAffinityManager().tagLocation(array, Location.HOST);
    return array;
  }

  /** The entries of a {@linkplain #copyOf copy}, which is freed at once. */
  double[] take() {
    try (INDArray _ = array) {
      return memory.toArray(JAVA_DOUBLE);
    }
  }
}
