package dev.jointly.internal.io;

import com.univocity.parsers.common.TextParsingException;
import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import com.univocity.parsers.csv.UnescapedQuoteHandling;
import dev.jointly.error.BadInputException;
import dev.jointly.error.JointlyException;
import dev.jointly.internal.files.Places;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Variable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The rows of a delimited file, one at a time. The file is never held whole. */
final class CsvFile {
  static final long MAX_BYTES = 4L << 30;
  static final int MAX_COLUMNS = 1 << 17;
  static final int MAX_CELL_LENGTH = 1 << 16;
  private static final int HEAD = 1 << 18;

  /** A row that follows the file's own. A quote that is left open swallows it. */
  private static final String END = "\uFFFF";

  private final Path file;
  private final CsvParser parser;
  private final CsvLayout layout;
  private final DecimalMarks marks;
  private final long size;
  private long line = 1;
  private long rows;
  private long emptyRow;
  private long emptyRows;
  private boolean ended;

  private CsvFile(Path file, TextFile text, List<String> names) {
    this.file = file;
    size = text.size();
    StringBuilder head = new StringBuilder();
    Supplier<String> parts = new BackslashQuotes(text);
    for (String part = parts.get();
        !part.isEmpty();
        part = head.length() < HEAD ? parts.get() : "") {
      head.append(part);
    }
    layout = Places.within(file, () -> CsvLayout.of(head.toString(), names));
    marks = new DecimalMarks(layout.separator());
    CsvParserSettings settings = new CsvParserSettings();
    settings.getFormat().setDelimiter(layout.separator());
    settings.getFormat().setLineSeparator("\n");
    settings.setMaxColumns((int) Math.min(size + 2, MAX_COLUMNS));
    settings.setMaxCharsPerColumn((int) Math.min(size + 4, MAX_CELL_LENGTH));
    settings.setEmptyValue("");
    settings.trimQuotedValues(true);
    settings.setUnescapedQuoteHandling(UnescapedQuoteHandling.RAISE_ERROR);
    settings.setCommentProcessingEnabled(false);
    settings.setReadInputOnSeparateThread(false);
    settings.setInputBufferSize(1 << 14);
    parser = new CsvParser(settings);
    long skipped = head.chars().limit(layout.start()).filter(c -> c == '\n').count();
    parser.beginParsing(
        TextFile.reader(
            "\n".repeat((int) skipped) + head.substring(layout.start()), parts, "\n" + END + "\n"));
  }

  /** Runs a reader over a file, and puts the line of the latest row before any failure. */
  static <T> T read(Path file, Function<CsvFile, T> reader) {
    return read(file, List.of(), reader);
  }

  /**
   * The same, for a file whose header is the first line with all these names in any letter case.
   */
  static <T> T read(Path file, List<String> names, Function<CsvFile, T> reader) {
    try (TextFile text = new TextFile(file, MAX_BYTES)) {
      CsvFile csv = new CsvFile(file, text, names);
      try {
        return reader.apply(csv);
      } catch (JointlyException e) {
        throw Places.at(csv.ended ? file : file + ":" + csv.line, e);
      }
    }
  }

  /** The next row, even one of empty cells. After the last, failures name no line. */
  Optional<String[]> nextWithEmpty() {
    while (!ended) {
      String[] row = parse();
      if (row.length == 1 && END.equals(row[0])) {
        ended = true;
        marks.requireNoDoubt(file);
      } else if (row.length > 1 || (row.length == 1 && row[0] != null)) {
        line = parser.getContext().currentLine();
        return Optional.of(tidied(row));
      }
    }
    return Optional.empty();
  }

  private String[] parse() {
    try {
      String[] row = parser.parseNext();
      if (row == null || (row.length > 0 && ("" + row[row.length - 1]).endsWith("\n" + END))) {
        throw badRow("a quote is never closed");
      }
      return row;
    } catch (TextParsingException e) {
      if (e.getCause() instanceof JointlyException failure) {
        throw failure;
      }
      throw badRow(
          String.valueOf(e.getMessage()).contains("Unescaped quote character")
              ? "a quoted cell goes on after its closing quote; double any quote inside it"
              : "a quote is never closed, a cell has over %s characters, or a row has over %s cells"
                  .formatted(MAX_CELL_LENGTH, MAX_COLUMNS));
    }
  }

  private BadInputException badRow(String cause) {
    return Places.bad(file + ":" + (rows == 0 ? line : line + 1), cause);
  }

  /** The parser gives null for nothing between two separators. */
  private String[] tidied(String[] row) {
    int length = 0;
    for (String cell : row) {
      if (cell != null || layout.separator() != ' ') {
        row[length++] = cell == null ? "" : Words.trimmed(cell);
      }
    }
    return length == row.length ? row : Arrays.copyOf(row, length);
  }

  /** The next row that has any value. A header with no corner gets an empty one. */
  Optional<String[]> next() {
    long passed = 0;
    for (Optional<String[]> row = nextWithEmpty(); row.isPresent(); row = nextWithEmpty()) {
      if (Cells.filledLength(row.get()) > 0) {
        emptyRow = emptyRow == 0 && rows > 0 ? passed : emptyRow;
        return rows++ == 0 && layout.cornerLeftOut()
            ? Optional.of(Stream.concat(Stream.of(""), Stream.of(row.get())).toArray(String[]::new))
            : row;
      }
      emptyRows += rows > 0 && row.get().length > 0 ? 1 : 0;
      passed = row.get().length > 1 ? line : passed;
    }
    return Optional.empty();
  }

  /** The next row, with {@code width} cells. Empty cells beyond them are dropped. */
  Optional<String[]> next(int width) {
    return next().map(row -> fitted(row, width));
  }

  /** The first row. */
  String[] first() {
    return next()
        .orElseThrow(() ->
            new BadInputException(
                Files.isRegularFile(file)
                    ? "the file is empty"
                    : "the pipe is empty, or has to be read twice; save it as a file"));
  }

  /** The first row, as a header in which these names may have any letter case. */
  Header header(List<String> wanted) {
    return Header.of(first(), wanted);
  }

  /** Visits the remaining rows, each with a cell for every column of the header. */
  void forEach(Header header, Consumer<String[]> visitor) {
    for (Optional<String[]> row = next(); row.isPresent(); row = next()) {
      visitor.accept(header.fitted(row.get()));
    }
  }

  static String[] fitted(String[] row, int width) {
    if (row.length < width || Cells.filledLength(row) > width) {
      throw new BadInputException(
          "this row has %s, but those above it have %s; %s"
              .formatted(
                  Words.count(row.length, "cell"),
                  width,
                  row.length < width
                      ? "write NA for a missing value, and remove any notes from the table"
                      : "look for a title, a column with no name, or decimal commas"));
    }
    return row.length == width ? row : Arrays.copyOf(row, width);
  }

  CsvLayout layout() {
    return layout;
  }

  /** The file's size, which bounds how many rows it can have. */
  long size() {
    return size;
  }

  /** The line of the latest row. */
  long line() {
    return line;
  }

  /**
   * The latest row's index among those below the header. As in R and pandas, a row of empty cells
   * counts, and a blank line does not.
   */
  long index() {
    return rows + emptyRows - 2;
  }

  /**
   * Fails if a row of empty cells was passed over between two others, for readers to which a row's
   * position matters.
   */
  void requireNoEmptyRow(String advice) {
    if (emptyRow > 0) {
      throw Places.bad(file + ":" + emptyRow, "every cell of this row is empty; " + advice);
    }
  }

  /** A cell with its decimal comma as a point, where the comma is not the separator. */
  String withPoint(String cell) {
    return marks.withPoint(cell, line);
  }

  /** The same, for a cell of data, whose column has one format throughout. */
  String withPoint(String[] row, int column) {
    marks.inColumn(column, row[column], line);
    return withPoint(row[column]);
  }

  /** Whether a cell gives a variable no value. A level may be named NA. */
  static boolean isMissing(String cell, Variable variable) {
    return Cells.isMissing(cell) && !(variable.isFinite() && variable.levels().indexOf(cell) >= 0);
  }

  /** The coordinate of the value that a cell gives a variable. */
  double coordinate(String cell, Variable variable) {
    if (isMissing(cell, variable)) {
      throw new BadInputException("the value of " + variable.name() + " is missing");
    }
    String value = Cells.unguarded(cell);
    if (variable.isFinite() && !variable.levels().isNumeric()) {
      for (String spelling : List.of(value, cell)) {
        if (variable.levels().indexOf(spelling) >= 0) {
          return variable.coordinate(spelling);
        }
      }
    }
    return variable.coordinate(withPoint(value));
  }
}
