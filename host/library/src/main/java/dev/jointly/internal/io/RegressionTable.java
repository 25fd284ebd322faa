package dev.jointly.internal.io;

import dev.jointly.error.BadInputException;
import dev.jointly.error.JointlyException;
import dev.jointly.internal.files.Places;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads fitted regressions from a table with a row for each coefficient. */
public final class RegressionTable {
  private static final List<String> NEEDED = List.of("response", "family", "term", "estimate");
  private static final List<String> ERROR_NAMES =
      List.of("std.error", "std_error", "std error", "std. error", "std.err.", "std.err", "se");
  private static final List<String> OPTIONAL =
      List.of("sigma", "link", "offset", "levels", "contrasts");

  /** The families. */
  public enum Kind {
    GAUSSIAN,
    BINOMIAL,
    POISSON
  }

  /** One coefficient. Its estimate is empty if the fit dropped the term as aliased. */
  public record Row(String term, OptionalDouble estimate, OptionalDouble error, String place) {
    /** Runs a step whose failures are this term's fault. */
    public <T> T within(Supplier<T> step) {
      try {
        return step.get();
      } catch (JointlyException e) {
        throw Places.at(place + ": the term " + Words.quote(term), e);
      }
    }
  }

  /**
   * One regression. What the table does not state is empty.
   *
   * @param sigma present for a gaussian one only
   * @param offset as R or Python spell it, and 0 if there is stated to be none
   * @param levels those of every factor, in the fit's order, by its name in the formula
   * @param contrasts for a factor, each column's suffix and its value at each of those levels
   */
  public record Fit(
      String response,
      Kind kind,
      OptionalDouble sigma,
      Optional<String> link,
      Optional<String> offset,
      Optional<Map<String, List<String>>> levels,
      Map<String, Map<String, List<Double>>> contrasts,
      List<Row> rows) {
    /** Runs a step whose failures are this regression's fault. */
    public <T> T within(Supplier<T> step) {
      return Places.within(rows.getFirst().place(), step);
    }
  }

  /** A regression's rows so far, and by column what any of them says of the whole regression. */
  private record Gathered(Kind kind, Map<String, String> stated, List<Row> rows) {}

  private final Path file;
  private final CsvFile csv;
  private final Header header;
  private final Optional<String> errorName;
  private final Map<String, Gathered> fits = new LinkedHashMap<>();

  private RegressionTable(Path file, CsvFile csv) {
    this.file = file;
    this.csv = csv;
    header = csv.header(Stream.of(NEEDED, ERROR_NAMES, OPTIONAL).flatMap(List::stream).toList());
    NEEDED.forEach(header::column);
    errorName = ERROR_NAMES.stream().filter(name -> header.find(name) >= 0).findFirst();
  }

  /** The regressions, in the order of their first rows. */
  public static List<Fit> read(Path file) {
    return CsvFile.read(
        file, List.of("term", "estimate"), csv -> new RegressionTable(file, csv).fits());
  }

  private List<Fit> fits() {
    csv.forEach(header, this::add);
    if (fits.isEmpty()) {
      throw new BadInputException("the table has no rows");
    }
    List<Fit> all = new ArrayList<>();
    fits.forEach((response, fit) ->
        all.add(Places.within(fit.rows.getFirst().place(), () -> fit(response, fit))));
    return all;
  }

  private Fit fit(String response, Gathered fit) {
    Map<String, String> stated = fit.stated;
    boolean gaussian = fit.kind == Kind.GAUSSIAN;
    if (gaussian && !stated.containsKey("sigma")) {
      throw new BadInputException(
          "the regression of %s has no sigma; give its residual standard deviation in a column named sigma, from sigma(fit) in R or fit.scale ** 0.5 in statsmodels"
              .formatted(response));
    }
    return new Fit(
        response,
        fit.kind,
        gaussian
            ? OptionalDouble.of(Double.parseDouble(stated.getOrDefault("sigma", "")))
            : OptionalDouble.empty(),
        Optional.ofNullable(stated.get("link")),
        Optional.of(stated.getOrDefault("offset", "0")).filter(_ -> header.find("offset") >= 0),
        object(stated, "levels", "{\"g\": [\"a\", \"b\"]}", Node::names),
        object(
                stated,
                "contrasts",
                "{\"g\": {\"1\": [1, -1]}}",
                columns -> entries(columns, c -> c.list().stream().map(Node::number).toList()))
            .orElse(Map.of()),
        fit.rows);
  }

  /** A cell that holds a JSON object. */
  private <T> Optional<Map<String, T>> object(
      Map<String, String> stated, String column, String example, Function<Node, T> value) {
    try {
      return Optional.ofNullable(stated.get(column))
          .flatMap(text -> YamlFile.parse(file, text))
          .map(node -> entries(node, value));
    } catch (BadInputException e) {
      // The parser's own message has a place within the cell, which would pass for the file's.
      throw new BadInputException(
          "%s must be a JSON object such as %s, but is %s"
              .formatted(column, example, Words.quote(stated.getOrDefault(column, ""))));
    }
  }

  private static <T> Map<String, T> entries(Node node, Function<Node, T> value) {
    Map<String, T> entries = new LinkedHashMap<>();
    node.mapping().entries().forEach((key, entry) -> entries.put(key, value.apply(entry.value())));
    return entries;
  }

  private void add(String[] row) {
    String response = text(row, "response");
    Kind kind = kind(text(row, "family"));
    Gathered fit =
        fits.computeIfAbsent(response, _ -> new Gathered(kind, new HashMap<>(), new ArrayList<>()));
    if (fit.kind != kind) {
      throw disagreement(response, "family", fit);
    }
    for (String column : OPTIONAL) {
      String cell = Cells.unguarded(cell(row, column));
      if (Cells.isMissing(cell) || (column.equals("sigma") && kind != Kind.GAUSSIAN)) {
        continue;
      }
      String value =
          switch (column) {
            case "sigma" -> Double.toString(positive(row, column).orElseThrow());
            case "link" -> cell.toLowerCase(Locale.ROOT);
            default -> cell;
          };
      if (!fit.stated.computeIfAbsent(column, _ -> value).equals(value)) {
        throw disagreement(response, column, fit);
      }
    }
    OptionalDouble estimate = number(row, "estimate");
    OptionalDouble error =
        errorName.isPresent() ? positive(row, errorName.get()) : OptionalDouble.empty();
    if (estimate.isEmpty() && error.isPresent()) {
      throw new BadInputException("the estimate is missing");
    }
    fit.rows.add(new Row(text(row, "term"), estimate, error, file + ":" + csv.line()));
  }

  private static BadInputException disagreement(String response, String column, Gathered fit) {
    return new BadInputException(
        "this row gives %s another %s than its rows from %s do; each response has one regression"
            .formatted(
                response,
                column.replaceFirst("^(.*s)$", "set of $1"),
                fit.rows.getFirst().place()));
  }

  private static Kind kind(String family) {
    return switch (family.toLowerCase(Locale.ROOT)) {
      case "gaussian", "normal" -> Kind.GAUSSIAN;
      case "binomial", "bernoulli" -> Kind.BINOMIAL;
      case "poisson" -> Kind.POISSON;
      default -> throw Words.unknown("family", family, List.of("gaussian", "binomial", "poisson"));
    };
  }

  private String cell(String[] row, String column) {
    return header.find(column) < 0 ? "" : row[header.find(column)];
  }

  private String text(String[] row, String column) {
    if (Cells.isMissing(cell(row, column))) {
      throw new BadInputException("the " + column + " is missing");
    }
    return Cells.unguarded(cell(row, column));
  }

  private OptionalDouble number(String[] row, String column) {
    String cell = cell(row, column);
    try {
      return Cells.isMissing(cell)
          ? OptionalDouble.empty()
          : OptionalDouble.of(Numbers.parse(csv.withPoint(cell)));
    } catch (BadInputException e) {
      throw new BadInputException(column + ": " + e.getMessage());
    }
  }

  private OptionalDouble positive(String[] row, String column) {
    OptionalDouble value = number(row, column);
    if (value.orElse(1) <= 0) {
      throw new BadInputException(column + " is " + cell(row, column) + ", but must be above 0");
    }
    return value;
  }
}
