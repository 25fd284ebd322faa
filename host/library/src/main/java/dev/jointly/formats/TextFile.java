package dev.jointly.formats;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/**
 * A text file: UTF-8, or the Unicode form that its byte-order mark names. Every line ends in a line
 * feed, whatever the file has.
 */
final class TextFile implements AutoCloseable {
  /** The limit on a file that is held whole. */
  static final long MOST_BYTES = 256L << 20;

  private final Path file;
  private final Reader reader;
  private final long mostBytes;
  private final long size;
  private final char[] buffer = new char[1 << 14];
  private long characters;
  private boolean afterReturn;

  TextFile(Path file, long mostBytes) {
    this.file = file;
    this.mostBytes = mostBytes;
    if (file.toString().matches("(?is).*\\.(xls[xmb]?|ods|zip|gz|npz|rds|rdata|parquet|sav|dta)")) {
      throw Places.bad(file, "this kind of file is not read; unpack it, or save it as CSV or .npy");
    }
    try {
      size = Files.isRegularFile(file) ? requireSize(Files.size(file)) : mostBytes;
      reader = new YamlUnicodeReader(Files.newInputStream(file));
    } catch (IOException e) {
      throw Places.unusable(file, e);
    }
  }

  static String read(Path file) {
    try (TextFile text = new TextFile(file, MOST_BYTES)) {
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
        // A pipe has no size to refuse beforehand.
        characters = requireSize(characters + count);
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

  /** The rest of the file, between two other texts. */
  Reader reader(String before, String after) {
    return new Reader() {
      private String part = before;
      private String last = after;
      private int at;

      @Override
      public int read(char[] target, int offset, int length) {
        if (at == part.length()) {
          part = next();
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

  private long requireSize(long bytes) {
    if (bytes > mostBytes) {
      throw Places.bad(file, "a file of this kind may have at most " + (mostBytes >> 20) + " MiB");
    }
    return bytes;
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
