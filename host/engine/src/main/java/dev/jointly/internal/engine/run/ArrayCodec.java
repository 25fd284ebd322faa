package dev.jointly.internal.engine.run;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Arrays as checkpoints hold them: a length, and then the entries, big-endian. */
public final class ArrayCodec {
  /** Doubles are turned into bytes this many at a time. */
  static final int RUN = 1 << 14;

  private ArrayCodec() {}

  /** Writes doubles. */
  public static void write(DataOutput out, double... values) throws IOException {
    out.writeInt(values.length);
    ByteBuffer bytes = ByteBuffer.allocate(Math.min(values.length, RUN) * Double.BYTES);
    for (int at = 0; at < values.length; at += RUN) {
      int count = Math.min(values.length - at, RUN);
      bytes.asDoubleBuffer().put(values, at, count);
      out.write(bytes.array(), 0, count * Double.BYTES);
    }
  }

  /** Writes ints. */
  public static void write(DataOutput out, int[] values) throws IOException {
    out.writeInt(values.length);
    for (int value : values) {
      out.writeInt(value);
    }
  }

  /** Reads doubles. */
  public static double[] doubles(DataInput in) throws IOException {
    double[] values = new double[in.readInt()];
    ByteBuffer bytes = ByteBuffer.allocate(Math.min(values.length, RUN) * Double.BYTES);
    for (int at = 0; at < values.length; at += RUN) {
      int count = Math.min(values.length - at, RUN);
      in.readFully(bytes.array(), 0, count * Double.BYTES);
      bytes.asDoubleBuffer().get(values, at, count);
    }
    return values;
  }

  /** Reads ints. */
  public static int[] ints(DataInput in) throws IOException {
    int[] values = new int[in.readInt()];
    for (int i = 0; i < values.length; i++) {
      values[i] = in.readInt();
    }
    return values;
  }
}
