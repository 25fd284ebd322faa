package dev.jointly.internal.io;

import dev.jointly.internal.files.Places;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Reads decimal commas in a file that has another separator, and refuses a mark that the rest of
 * the file leaves in doubt: 1,234 and 1.234 may each be over a thousand.
 */
final class DecimalMarks {
  private static final Pattern THOUSANDS = Pattern.compile("[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}");

  private record Doubt(String cell, long line) {}

  private final char separator;
  private final BitSet whole = new BitSet();
  private final BitSet fractional = new BitSet();
  private final Map<Integer, Doubt> padded = new TreeMap<>();
  private boolean sureOfPoint;
  private boolean sureOfComma;
  private Optional<Doubt> doubtfulPoint = Optional.empty();
  private Optional<Doubt> doubtfulComma = Optional.empty();

  DecimalMarks(char separator) {
    this.separator = separator;
  }

  String withPoint(String cell, long line) {
    if (separator == ',') {
      return cell;
    }
    if (cell.indexOf(',') >= 0) {
      String pointed = cell.replace(',', '.');
      if (!Numbers.isDecimal(pointed)) {
        return cell;
      }
      sureOfComma = sureOfComma || !THOUSANDS.matcher(cell).matches();
      if (!sureOfComma && doubtfulComma.isEmpty()) {
        doubtfulComma = Optional.of(new Doubt(cell, line));
      }
      return pointed;
    }
    if (!sureOfPoint && cell.indexOf('.') >= 0 && Numbers.isDecimal(cell)) {
      sureOfPoint = !THOUSANDS.matcher(cell).matches();
      if (!sureOfPoint && doubtfulPoint.isEmpty()) {
        doubtfulPoint = Optional.of(new Doubt(cell, line));
      }
    }
    return cell;
  }

  /**
   * Notes a cell of a column of data. One format does not write both 1.200 and 3, unless its point
   * groups thousands.
   */
  void inColumn(int column, String cell, long line) {
    if (separator != ';' || cell.isEmpty() || !Numbers.isDecimal(cell)) {
      return;
    }
    if (cell.indexOf('.') < 0) {
      whole.set(column, whole.get(column) || !cell.equals("0"));
    } else if (!fractional.get(column)) {
      fractional.set(column, !THOUSANDS.matcher(cell).matches());
      if (cell.endsWith("0")) {
        padded.putIfAbsent(column, new Doubt(cell, line));
      }
    }
  }

  /** Fails, once every cell has been seen, if a mark may have grouped thousands. */
  void requireNoDoubt(Path file) {
    // Semicolons are chosen to leave the comma free for decimals; tabs and spaces say nothing.
    Optional<Doubt> doubt =
        doubtfulPoint
            .filter(_ -> !sureOfPoint && (sureOfComma || separator == ';'))
            .or(() -> doubtfulComma.filter(_ -> !sureOfComma && (sureOfPoint || separator != ';')))
            .or(() ->
                padded.keySet().stream()
                    .filter(c -> whole.get(c) && !fractional.get(c))
                    .map(padded::get)
                    .findFirst());
    if (doubt.isPresent()) {
      throw Places.bad(
          file + ":" + doubt.get().line(),
          Words.quote(doubt.get().cell())
              + " may have a decimal mark or a thousands separator; save the file with commas"
              + " between the cells, decimal points, and no thousands separators");
    }
  }
}
