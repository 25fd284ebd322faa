package dev.jointly.formats;

import dev.jointly.error.BadInputException;
import dev.jointly.error.JointlyException;
import dev.jointly.text.Numbers;
import dev.jointly.text.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads fitted regressions from a table with a row for each coefficient. */
public final class RegressionTable {
  private static final List<String> NEEDED = List.of("response", "family", "term", "estimate");
  private static final List<String> ERROR_NAMES =
      List.of("std.error", "std_error", "std error", "std. error", "std.err.", "std.err", "se");
  private static final List<String> OPTIONAL = List.of("sigma", "link");

  /** The families, each with its canonical link. */
  public enum Kind {
    GAUSSIAN("identity"),
    BINOMIAL("logit"),
    POISSON("log");

    private final String link;

    Kind(String link) {
      this.link = link;
    }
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

  /** One regression. Only a gaussian one has a {@code sigma}. */
  public record Fit(String response, Kind kind, OptionalDouble sigma, List<Row> rows) {
    /** Runs a step whose failures are this regression's fault. */
    public <T> T within(Supplier<T> step) {
      return Places.within(rows.getFirst().place(), step);
    }
  }

  private final Path file;
  private final CsvFile csv;
  private final Header header;
  private final Optional<String> errorName;
  private final Map<String, Fit> fits = new LinkedHashMap<>();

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
    for (Fit fit : fits.values()) {
      if (fit.kind() == Kind.GAUSSIAN && fit.sigma().isEmpty()) {
        throw Places.bad(
            fit.rows().getFirst().place(),
            "the regression of %s has no sigma; give its residual standard deviation in a column named sigma, from sigma(fit) in R or fit.scale ** 0.5 in statsmodels"
                .formatted(fit.response()));
      }
    }
    return List.copyOf(fits.values());
  }

  private void add(String[] row) {
    String response = text(row, "response");
    Kind kind = kind(text(row, "family"));
    String link = cell(row, "link");
    if (!Cells.isMissing(link) && !link.equalsIgnoreCase(kind.link)) {
      throw new BadInputException(
          "the link of %s is %s, but only the canonical link, %s, can be imported"
              .formatted(response, Words.quote(link), kind.link));
    }
    OptionalDouble sigma = kind == Kind.GAUSSIAN ? positive(row, "sigma") : OptionalDouble.empty();
    Fit fit =
        fits.computeIfAbsent(response, _ -> new Fit(response, kind, sigma, new ArrayList<>()));
    if (fit.kind() != kind
        || (sigma.isPresent() && fit.sigma().isPresent() && !sigma.equals(fit.sigma()))) {
      throw new BadInputException(
          "this row gives %s another %s than %s does; each response has one regression"
              .formatted(
                  response,
                  fit.kind() == kind ? "sigma" : "family",
                  fit.rows().getFirst().place()));
    }
    if (fit.sigma().isEmpty() && sigma.isPresent()) {
      fits.put(response, new Fit(response, kind, sigma, fit.rows()));
    }
    OptionalDouble estimate = number(row, "estimate");
    OptionalDouble error =
        errorName.isPresent() ? positive(row, errorName.get()) : OptionalDouble.empty();
    if (estimate.isEmpty() && error.isPresent()) {
      throw new BadInputException("the estimate is missing");
    }
    fit.rows().add(new Row(text(row, "term"), estimate, error, file + ":" + csv.line()));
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
