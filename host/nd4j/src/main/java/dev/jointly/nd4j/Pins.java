package dev.jointly.nd4j;

import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Keeps buffers from being closed. Only a garbage collection then frees them, and as they lie
 * outside the heap they would never bring one about, however many a loop had dropped.
 */
final class Pins {
  private static final long MIN_BYTES_PER_COLLECTION = 128L << 20;

  private static long bytesSinceCollection;

  private Pins() {}

  /** ND4J does not close a constant buffer, so no other thread can free it under a read either. */
  static synchronized void pin(DataBuffer buffer) {
    if (buffer.isConstant()) {
      return;
    }
    buffer.setConstant(true);
    // A collection costs in proportion to the heap in use, so it comes that much more seldom.
    Runtime runtime = Runtime.getRuntime();
    long used = runtime.totalMemory() - runtime.freeMemory();
    if (bytesSinceCollection > Math.max(used, MIN_BYTES_PER_COLLECTION)) {
      bytesSinceCollection = 0;
      Nd4j.getMemoryManager().invokeGc();
    }
    bytesSinceCollection += buffer.length() * buffer.getElementSize();
  }
}
