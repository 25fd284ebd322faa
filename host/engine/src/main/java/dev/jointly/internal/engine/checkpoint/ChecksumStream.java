package dev.jointly.internal.engine.checkpoint;

import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/** The CRC-32C of a file that is being written, and its length so far. */
final class ChecksumStream implements Checksum {
  private final CRC32C crc = new CRC32C();
  long bytes;

  /** The checksum that went into the file, which does not cover itself. */
  int recorded;

  @Override
  public void update(int b) {
    crc.update(b);
    bytes++;
  }

  @Override
  public void update(byte[] b, int offset, int length) {
    crc.update(b, offset, length);
    bytes += length;
  }

  @Override
  public long getValue() {
    return crc.getValue();
  }

  @Override
  public void reset() {
    crc.reset();
    bytes = 0;
  }
}
