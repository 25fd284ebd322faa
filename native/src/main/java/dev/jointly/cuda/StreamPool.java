package dev.jointly.cuda;

import org.jspecify.annotations.Nullable;

/**
 * Lends streams, and keeps the last one for the next caller, since making one costs more than most
 * plans take to run. It owns the context, which goes when it is closed and every stream is back.
 * Thread-safe.
 */
final class StreamPool implements AutoCloseable {
  /** A larger block goes back to the driver at once, since other programs may want the card. */
  private static final long MAX_KEPT_BYTES = 256L << 20;

  private final Context context;
  private @Nullable Stream idle;
  private int inUse;
  private boolean closed;

  StreamPool(Context context) {
    this.context = context;
  }

  /** A stream with room for this many entries of tables. */
  synchronized Stream take(long entries, long maxBytes) {
    Stream stream = idle == null ? new Stream(context) : idle;
    idle = null;
    try (Cleanup undo = new Cleanup()) {
      undo.add(stream::close);
      stream.reserve(entries, maxBytes);
      undo.cancel();
    }
    inUse++;
    return stream;
  }

  /** Waits for the stream's work first, so that a fault is reported to the caller who caused it. */
  void release(Stream stream) {
    try {
      if (!context.hasFailed()) {
        stream.synchronize();
        stream.freeAbove(MAX_KEPT_BYTES);
      }
    } finally {
      keepOrClose(stream);
    }
  }

  private synchronized void keepOrClose(Stream stream) {
    inUse--;
    try (Cleanup cleanup = new Cleanup()) {
      if (idle == null && !closed && !context.hasFailed()) {
        idle = stream;
      } else {
        cleanup.add(stream::close);
      }
      cleanup.add(this::closeContextIfUnused);
    }
  }

  private synchronized void closeContextIfUnused() {
    if (closed && inUse == 0) {
      context.close();
    }
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    try (Cleanup cleanup = new Cleanup()) {
      if (idle != null) {
        cleanup.add(idle::close);
        idle = null;
      }
      cleanup.add(this::closeContextIfUnused);
    }
  }
}
