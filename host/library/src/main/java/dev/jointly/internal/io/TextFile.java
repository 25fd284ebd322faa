package dev.jointly.internal.io;

import dev.jointly.internal.files.InputFile;
import dev.jointly.internal.files.Places;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/**
 * A text file: UTF-8, or the Unicode form that its byte-order mark names. Every line ends in a line
 * feed, whatever the file has.
 */
final class TextFile implements AutoCloseable {
  /** The limit on a file that is held whole. */
  static final long MAX_BYTES = 256L << 20;

  private static final Set<String> UNREAD =
      Set.of(
          "xls", "xlsx", "xlsm", "xlsb", "ods", "zip", "tar", "tgz", "bz2", "xz", "zst", "npz",
          "rds", "rdata", "parquet", "sav", "dta");

  private final Path file;
  private final Reader reader;
  private final long size;
  private final char[] buffer = new char[1 << 14];
  private boolean afterReturn;

  TextFile(Path file, long mostBytes) {
    this.file = file;
    if (UNREAD.contains(InputFile.extension(file))) {
      throw Places.bad(file, "this kind of file is not read; unpack it, or save it as CSV or .npy");
    }
    try {
      InputFile bytes = new InputFile(file, mostBytes);
      size = bytes.size();
      reader = new YamlUnicodeReader(bytes);
    } catch (IOException e) {
      throw Places.unusable(file, e);
    }
  }

  static String read(Path file) {
    try (TextFile text = new TextFile(file, MAX_BYTES)) {
      List<String> parts = new ArrayList<>();
      for (String part = text.next(); !part.isEmpty(); part = text.next()) {
        parts.add(part);
      }
      return String.join("", parts);
    }
  }

  /** At least as many as the file has characters. */
  long size() {
    return size;
  }

  /** The next few thousand characters; none at the end. */
  String next() {
    try {
      for (int count = reader.read(buffer); count >= 0; count = reader.read(buffer)) {
        int start = afterReturn && buffer[0] == '\n' ? 1 : 0;
        afterReturn = buffer[count - 1] == '\r';
        String part = new String(buffer, start, count - start);
        if (part.indexOf('\0') >= 0) {
          throw Places.bad(
              file, "this is not UTF-8 text, since it has NUL bytes; save it as UTF-8");
        }
        if (!part.isEmpty()) {
          return part.indexOf('\r') < 0 ? part : part.replace("\r\n", "\n").replace('\r', '\n');
        }
      }
      return "";
    } catch (IOException e) {
      throw Places.unusable(file, e);
    }
  }

  /** The parts of a text, up to the first empty one, between two other texts. */
  static Reader reader(String before, Supplier<String> parts, String after) {
    return new Reader() {
      private String part = before;
      private String last = after;
      private int at;

      @Override
      public int read(char[] target, int offset, int length) {
        if (at == part.length()) {
          part = parts.get();
          at = 0;
          if (part.isEmpty()) {
            part = last;
            last = "";
          }
        }
        int count = Math.min(length, part.length() - at);
        part.getChars(at, at + count, target, offset);
        at += count;
        return part.isEmpty() ? -1 : count;
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void close() {
    try {
      reader.close();
    } catch (IOException e) {
      throw Places.unusable(file, e);
    }
  }
}
