package dev.jointly.design;

import dev.jointly.error.BadInputException;
import dev.jointly.text.Names;
import dev.jointly.text.Numbers;
import dev.jointly.text.Words;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads the names that R and statsmodels give to coefficients. */
public final class TermNames {
  private static final int LONGEST = 1000;
  private static final Set<String> INTERCEPTS = Set.of("(intercept)", "intercept", "const", "1");
  private static final String OTHER_CONTRASTS =
      "only treatment contrasts can be rebuilt; refit with an unordered factor, as in factor(x,"
          + " ordered = FALSE)";

  /** One factor of a term. */
  public sealed interface Part {}

  /** A variable as it stands. */
  public record Bare(String variable) implements Part {}

  /** The indicator of a variable's level. */
  public record Level(String variable, String level) implements Part {}

  /** A formula of a model file, in these variables. */
  public record Computed(String formula, List<String> variables) implements Part {}

  private final Set<String> responses;
  private final Map<String, List<String>> columns;
  private final Map<String, Optional<Part>> known = new HashMap<>();

  /**
   * A reader for one table.
   *
   * @param columns the distinct values in each column of the data; empty if there are no data
   */
  public TermNames(Set<String> responses, Map<String, List<String>> columns) {
    this.responses = responses;
    this.columns = columns;
  }

  /** A response: a variable, or the level of one whose chance was modelled. */
  public static Part response(String text) {
    Optional<Spelling.Call> call = Spelling.Call.of(text);
    if (call.isPresent()
        && !(Spelling.FACTORS.contains(call.get().function()) && call.get().rest().isEmpty())) {
      throw new BadInputException(
          "the response %s is not a variable; make it a column of the data, and use that name in every regression"
              .formatted(Words.quote(text)));
    }
    String name = Names.unquoted(call.map(factor -> factor.arguments().getFirst()).orElse(text));
    int open = name.indexOf('[');
    return open > 0 && name.endsWith("]")
        ? new Level(name.substring(0, open), name.substring(open + 1, name.length() - 1))
        : new Bare(name);
  }

  /** The factors of a term. The intercept has none. */
  public List<Part> parts(String written) {
    if (written.length() > LONGEST) {
      throw new BadInputException("a term's name may have at most " + LONGEST + " characters");
    }
    String term =
        written.contains("::") ? written.replaceAll("[\\w.]+::(?=[\\w.]+\\()", "") : written;
    if (INTERCEPTS.contains(term.toLowerCase(Locale.ROOT)) && variable(term).isEmpty()) {
      return List.of();
    }
    // A level may hold colons, quotes and brackets of its own, so known names are tried first.
    List<Part> parts = new ArrayList<>();
    for (int start = 0, end; start <= term.length(); start = end + 1) {
      Optional<Part> part = Optional.empty();
      for (end = start; end < term.length() && part.isEmpty(); ) {
        int colon = term.indexOf(':', end + 1);
        end = colon < 0 ? term.length() : colon;
        part = known.computeIfAbsent(term.substring(start, end).strip(), this::named);
      }
      if (part.isEmpty()) {
        for (end = start; end < term.length() && term.charAt(end) != ':'; ) {
          end = Brackets.skip(term, end);
        }
        part = Optional.of(spelled(term.substring(start, end).strip()));
      }
      parts.add(part.get());
    }
    return parts;
  }

  /** A known variable, or one with a level pasted on as R does. */
  private Optional<Part> named(String text) {
    Optional<String> variable = variable(Names.unquoted(text));
    if (variable.isPresent()) {
      return Optional.of(new Bare(variable.get()));
    }
    List<Level> readings = new ArrayList<>();
    for (int cut = 1; cut < text.length() && !columns.isEmpty(); cut++) {
      String level = text.substring(cut);
      variable(Names.unquoted(text.substring(0, cut)))
          .flatMap(name -> listed(name, level))
          .ifPresent(readings::add);
    }
    if (readings.size() > 1) {
      throw new BadInputException(
          "it could be a level of %s; rename one of them"
              .formatted(String.join(" or ", readings.stream().map(Level::variable).toList())));
    }
    return readings.stream().map(Part.class::cast).findFirst();
  }

  private Part spelled(String text) {
    Optional<Spelling.Call> call = Spelling.Call.of(text);
    if (call.isPresent()) {
      String rest = call.get().rest();
      List<String> arguments = call.get().arguments();
      if (Spelling.FACTORS.contains(call.get().function())
          || (call.get().function().equals("Q") && !rest.isEmpty())) {
        if (arguments.size() > 1
            && arguments
                .get(1)
                .matches("(Sum|Poly|Helmert|Diff|contr\\.(?!treatment)|sum|poly|helmert).*")) {
          throw new BadInputException(OTHER_CONTRASTS);
        }
        String inner =
            Spelling.Call.of(arguments.getFirst())
                .filter(c -> c.function().equals("Q") || Spelling.FACTORS.contains(c.function()))
                .map(c -> c.arguments().getFirst())
                .orElse(arguments.getFirst());
        return level(require(Names.unquoted(inner)), rest);
      }
      if (call.get().function().equals("Q")) {
        return new Bare(require(Names.unquoted(arguments.getFirst())));
      }
      Set<String> used = new LinkedHashSet<>();
      String formula =
          Spelling.formula(
              text.substring(0, text.length() - rest.length()),
              name -> {
                String variable = require(name);
                used.add(variable);
                return variable;
              });
      if (!Set.of("", "TRUE", "[T.True]").contains(rest)
          || formula.replaceAll("'[^']*'|\"[^\"]*\"|`[^`]*`", "").matches(".*[<>!&|%$\\[].*")) {
        throw new BadInputException(
            "it cannot be rebuilt; make it a column of the data, and refit");
      }
      return new Computed(formula, List.copyOf(used));
    }
    int end = Brackets.endOfName(text, 0);
    String name = Names.unquoted(text.substring(0, end));
    if (end > 0 && text.startsWith("[", end) && text.endsWith("]")) {
      return level(require(name), text.substring(end));
    }
    if (text.matches(".+(\\.[LQC]|\\^\\d+)")) {
      throw new BadInputException(
          "it looks like a contrast of an ordered factor, and " + OTHER_CONTRASTS);
    }
    if (end == 0 || end < text.length()) {
      throw new BadInputException(
          columns.isEmpty()
              ? "it looks like a factor's level; pass --data, so that the levels are known"
              : "it is neither a column of the data nor a column's name followed by one of its"
                  + " values");
    }
    return new Bare(require(name));
  }

  /** A level as R pastes it on, or as statsmodels puts it in square brackets. */
  private Level level(String variable, String suffix) {
    boolean bracketed = suffix.startsWith("[") && suffix.endsWith("]");
    String level =
        bracketed
            ? suffix.substring(suffix.startsWith("[T.") ? 3 : 1, suffix.length() - 1)
            : suffix;
    Optional<Level> listed = listed(variable, level);
    if (listed.isPresent()) {
      return listed.get();
    }
    if (level.isEmpty()
        || suffix.matches("\\[[SHD]\\..*|\\.([LQC]|Linear|Quadratic|Cubic)|\\^\\d+")) {
      throw new BadInputException(OTHER_CONTRASTS);
    }
    if (!columns.isEmpty()) {
      throw Words.unknown("level of " + variable, level, columns.getOrDefault(variable, List.of()));
    }
    return new Level(variable, plain(level));
  }

  /** A number in one spelling, and other text as it is. */
  private static String plain(String level) {
    return Double.isNaN(Numbers.orNaN(level)) ? level : Range.REAL.text(Numbers.parse(level));
  }

  private Optional<Level> listed(String variable, String level) {
    String number = plain(level);
    String truth = level.matches("(?i)true|false") ? level : "";
    List<String> values = columns.getOrDefault(variable, List.of());
    return (values.contains(level)
            ? Stream.of(level)
            : values.stream()
                .filter(value -> value.equals(number) || value.equalsIgnoreCase(truth)))
        .findFirst()
        .map(value -> new Level(variable, value));
  }

  private Optional<String> variable(String name) {
    if (responses.contains(name) || columns.containsKey(name)) {
      return Optional.of(name);
    }
    List<String> alike = columns.keySet().stream().filter(name::equalsIgnoreCase).toList();
    return alike.size() == 1 ? Optional.of(alike.getFirst()) : Optional.empty();
  }

  private String require(String name) {
    return columns.isEmpty()
        ? name
        : variable(name)
            .orElseThrow(
                () -> Words.unknown("column of the data", name, List.copyOf(columns.keySet())));
  }
}
