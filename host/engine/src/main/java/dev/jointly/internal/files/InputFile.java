package dev.jointly.internal.files;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** The bytes of a file that is read, unpacked if its name ends in {@code .gz}. */
public final class InputFile extends InputStream {
  /** The most that DEFLATE can shrink anything. */
  private static final int MAX_COMPRESSION_RATIO = 1032;

  private final Path file;
  private final long maxBytes;
  private final long size;
  private final InputStream in;
  private long position;

  /** Opens a file that may have so many bytes, once unpacked. */
  public InputFile(Path file, long maxBytes) throws IOException {
    this.file = file;
    this.maxBytes = maxBytes;
    OverwriteGuard.reading(file);
    long stored = Files.isRegularFile(file) ? requireSize(Files.size(file)) : maxBytes;
    size = isGzip(file) ? Math.min(maxBytes, stored * MAX_COMPRESSION_RATIO) : stored;
    InputStream raw = Files.newInputStream(file);
    try {
      in = isGzip(file) ? new WholeGzip(file, raw) : raw;
    } catch (IOException e) {
      raw.close();
      throw e;
    }
  }

  public static boolean isGzip(Path file) {
    return file.toString().toLowerCase(Locale.ROOT).endsWith(".gz");
  }

  /** The extension that names a file's format, in lower case: {@code csv} for {@code a.CSV.gz}. */
  public static String extension(Path file) {
    String name =
        String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT).replaceFirst("\\.gz$", "");
    return name.contains(".") ? name.substring(name.lastIndexOf('.') + 1) : "";
  }

  /** An upper bound on the number of bytes, which is exact for a plain file. */
  public long size() {
    return size;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    int count = in.read(bytes, offset, length);
    // A pipe or a packed file has no size to refuse beforehand.
    position = requireSize(position + Math.max(count, 0));
    return count;
  }

  private long requireSize(long bytes) {
    if (bytes > maxBytes) {
      throw Places.bad(
          file,
          "a file of this kind may have at most %s MiB%s"
              .formatted(maxBytes >> 20, isGzip(file) ? ", once unpacked" : ""));
    }
    return bytes;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
