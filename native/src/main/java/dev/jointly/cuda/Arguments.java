package dev.jointly.cuda;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import jcuda.Pointer;

/**
 * A kernel's struct of arguments, filled field by field in the order of its C++ declaration. Every
 * field has 8 bytes, so there is no padding. The driver copies it during the launch.
 */
final class Arguments {
  /** The most that the driver takes, and so the most that it can read. */
  private static final int BYTES = 4096;

  private final ByteBuffer fields = ByteBuffer.allocateDirect(BYTES).order(ByteOrder.nativeOrder());
  final Pointer pointer = Pointer.to(fields);

  /** Starts again, after the room for the struct's first member, which is its {@link #piece}. */
  Arguments clear() {
    fields.clear().position(2 * Long.BYTES);
    return this;
  }

  /** Says where in the whole grid the next launch starts. */
  void piece(long firstBlock, long firstLayer) {
    fields.putLong(0, firstBlock).putLong(Long.BYTES, firstLayer);
  }

  Arguments integers(long... values) {
    for (long value : values) {
      fields.putLong(value);
    }
    return this;
  }

  Arguments reals(double... values) {
    for (double value : values) {
      fields.putDouble(value);
    }
    return this;
  }
}
