package dev.jointly.kernels.cpu;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.jointly.kernels.Workspace;
import java.lang.foreign.MemorySegment;

/** A workspace whose tables start at the beginning of one native segment. */
public abstract class NativeWorkspace implements Workspace {
  /** The tables, followed by any scratch. */
  protected final MemorySegment memory;

  private final MemoryPool source;
  private final MemoryPool.Block block;
  private boolean closed;

  /** Takes a block of at least {@code bytes} from the source. */
  protected NativeWorkspace(MemoryPool source, long bytes, long maxBytes) {
    this.source = source;
    this.block = source.take(bytes, maxBytes);
    this.memory = block.segment();
  }

  @Override
  public final void write(long at, double[] values, int count) {
    MemorySegment.copy(values, 0, memory, JAVA_DOUBLE, at * Double.BYTES, count);
  }

  @Override
  public final void read(long at, double[] values, int count) {
    MemorySegment.copy(memory, JAVA_DOUBLE, at * Double.BYTES, values, 0, count);
  }

  @Override
  public final void gather(long[] starts, int count, long[] offsets, double[] values) {
    int length = offsets.length;
    for (int i = 0; i < count; i++) {
      for (int j = 0; j < length; j++) {
        values[i * length + j] = memory.getAtIndex(JAVA_DOUBLE, starts[i] + offsets[j]);
      }
    }
  }

  @Override
  public final void close() {
    if (!closed) {
      closed = true;
      source.release(block);
    }
  }
}
