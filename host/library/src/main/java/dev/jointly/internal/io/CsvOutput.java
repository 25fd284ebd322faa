package dev.jointly.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.univocity.parsers.csv.CsvWriter;
import com.univocity.parsers.csv.CsvWriterSettings;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Variable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleFunction;

/** Writes rows of cells that were encoded beforehand, since most cells come again and again. */
final class CsvOutput {
  static final byte[] MISSING = "NA".getBytes(UTF_8);

  private final OutputStream out;
  private final CsvWriter quoter;
  private byte[] buffer = new byte[1 << 16];
  private int filled;

  CsvOutput(OutputStream out) {
    this.out = out;
    CsvWriterSettings settings = new CsvWriterSettings();
    settings.setQuoteEscapingEnabled(true);
    settings.setQuotationTriggers(';', '\t', '\r', '#', ' ');
    quoter = new CsvWriter(settings);
  }

  /** A cell that stays text in a spreadsheet, unless it is a number. */
  byte[] text(String text) {
    return Words.trimmed(text).isEmpty()
        ? new byte[0]
        : quoter.writeRowToString(List.of(Cells.guarded(text))).getBytes(UTF_8);
  }

  /** Encodes a variable's values, from their coordinates. */
  DoubleFunction<byte[]> encoder(Variable variable) {
    if (!variable.isFinite()) {
      return value -> variable.domain().text(value).getBytes(UTF_8);
    }
    byte[][] levels = variable.levelNames().stream().map(this::text).toArray(byte[][]::new);
    return level -> levels[(int) level];
  }

  void cell(byte[] cell) {
    if (filled + cell.length >= buffer.length) {
      buffer = Arrays.copyOf(buffer, 2 * (filled + cell.length));
    }
    for (byte b : cell) {
      buffer[filled++] = b;
    }
    buffer[filled++] = ',';
  }

  /** Ends a row of one cell or more. */
  void endRow() throws IOException {
    buffer[filled - 1] = '\n';
    if (filled > buffer.length / 2) {
      flush();
    }
  }

  void flush() throws IOException {
    out.write(buffer, 0, filled);
    filled = 0;
  }
}
