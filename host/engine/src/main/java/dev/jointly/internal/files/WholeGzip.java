package dev.jointly.internal.files;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** Unpacks a file, but fails where the JDK would drop whatever follows its last sound member. */
final class WholeGzip extends GZIPInputStream {
  private final Path file;

  WholeGzip(Path file, InputStream packed) throws IOException {
    super(packed, 1 << 16);
    this.file = file;
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    int count = super.read(bytes, offset, length);
    if (count < 0 && Files.isRegularFile(file) && lastField() != (int) inf.getBytesWritten()) {
      throw new ZipException("other bytes follow the last member");
    }
    return count;
  }

  /** A member ends with its unpacked size, modulo 2³². */
  private int lastField() throws IOException {
    try (DataInputStream end = new DataInputStream(Files.newInputStream(file))) {
      end.skipNBytes(Files.size(file) - Integer.BYTES);
      return Integer.reverseBytes(end.readInt());
    }
  }
}
