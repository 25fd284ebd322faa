package dev.jointly.kernels.cpu;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Hands out blocks of native memory, and keeps the last one for the next caller, since fresh pages
 * cost more to touch than most plans cost to run. Thread-safe.
 */
public final class MemoryPool implements AutoCloseable {
  private static final long PAGE = 4096;

  /** A page-aligned block, and the arena that frees it. */
  public record Block(Arena arena, MemorySegment segment) {}

  private @Nullable Block idle;
  private boolean closed;

  /** A block of at least {@code bytes} and at most {@code maxBytes}, with undefined contents. */
  @SuppressWarnings("MustBeClosedChecker") // The block owns its arena, and comes back to give.
  public Block take(long bytes, long maxBytes) {
    Block kept = swap(null);
    if (kept != null) {
      long size = kept.segment().byteSize();
      if (bytes <= size && size <= maxBytes) {
        return kept;
      }
      kept.arena().close();
    }
    Arena arena = Arena.ofShared();
    return new Block(arena, arena.allocate(bytes, PAGE));
  }

  /** Takes a block back. */
  public void release(Block block) {
    free(swap(block));
  }

  @Override
  public synchronized void close() {
    free(swap(null));
    closed = true;
  }

  /** Stores a block, and returns the one for which there is no room. */
  private synchronized @Nullable Block swap(@Nullable Block block) {
    if (closed) {
      return block;
    }
    Block displaced = idle;
    idle = block;
    return displaced;
  }

  private static void free(@Nullable Block block) {
    if (block != null) {
      block.arena().close();
    }
  }
}
