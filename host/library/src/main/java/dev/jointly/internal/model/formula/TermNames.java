package dev.jointly.internal.model.formula;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.text.Names;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reads the names that R and statsmodels give to coefficients. A name can have several meanings.
 */
public final class TermNames {
  private static final int LONGEST = 1000;
  private static final Set<String> INTERCEPTS = Set.of("(intercept)", "intercept", "const", "1");

  /** How to make a factor's levels known. */
  public static final String ADVICE = "pass --data, or give the table a column named levels";

  private static final String OTHER_CONTRASTS =
      "the name does not say what this contrast is; give the table the columns levels and"
          + " contrasts";

  /** One factor of a term. */
  public sealed interface Part {
    /** The variables that it reads. */
    default List<String> variables() {
      return switch (this) {
        case Bare(String name) -> List.of(name);
        case Level(String name, _) -> List.of(name);
        case Contrast(String name, _, _) -> List.of(name);
        case Computed(_, List<String> names) -> names;
      };
    }
  }

  /** A variable as it stands. */
  public record Bare(String variable) implements Part {}

  /** The indicator of a variable's level. */
  public record Level(String variable, String level) implements Part {}

  /** One column of a factor's coding, such as {@code sum}, with its value at each level. */
  public record Contrast(String variable, String coding, Map<String, Double> values)
      implements Part {}

  /** A formula of a model file, in these variables. */
  public record Computed(String formula, List<String> variables) implements Part {}

  private final Set<String> responses;
  private final Map<String, List<String>> columns;
  private final Map<String, List<String>> factors;
  private final Optional<Map<String, Map<String, List<Double>>>> contrasts;
  private final Map<String, List<Part>> known = new HashMap<>();

  /**
   * A reader for which any column of the data may be a factor, with any common contrasts.
   *
   * @param columns the distinct values in each column of the data; empty if there are no data
   */
  public TermNames(Set<String> responses, Map<String, List<String>> columns) {
    this(responses, columns, columns, Optional.empty());
  }

  private TermNames(
      Set<String> responses,
      Map<String, List<String>> columns,
      Map<String, List<String>> factors,
      Optional<Map<String, Map<String, List<Double>>>> contrasts) {
    this.responses = responses;
    this.columns = columns;
    this.factors = factors;
    this.contrasts = contrasts;
  }

  /** A reader for a regression whose factors, and their contrasts, are stated by their labels. */
  public TermNames stating(
      Map<String, List<String>> levels, Map<String, Map<String, List<Double>>> codings) {
    Map<String, List<String>> stated = new LinkedHashMap<>();
    Map<String, Map<String, List<Double>>> coded = new HashMap<>();
    levels.forEach((label, written) -> {
      String name = unwrapped(label);
      name = variable(name).orElse(name);
      stated.put(name, asInData(name, written));
      Map<String, List<Double>> coding = codings.getOrDefault(label, Map.of());
      if (coding.values().stream().anyMatch(column -> column.size() != written.size())) {
        throw new BadInputException(
            "each contrast of %s needs a value for each of its levels".formatted(label));
      }
      coded.put(name, coding);
    });
    codings.keySet().forEach(label -> Words.lookUp("factor in levels", label, levels));
    return new TermNames(responses, columns, stated, Optional.of(coded));
  }

  private List<String> asInData(String variable, List<String> levels) {
    List<String> values = columns.getOrDefault(variable, List.of());
    if (!values.isEmpty() && levels.stream().allMatch(level -> match(values, level).isEmpty())) {
      throw new BadInputException(
          "the levels of %s are %s, but the data have %s"
              .formatted(variable, Words.list(levels), Words.list(values)));
    }
    boolean numeric = levels.stream().allMatch(Numbers::isDecimal);
    return levels.stream()
        .map(level -> match(values, level).orElse(numeric ? plain(level) : level))
        .toList();
  }

  /** The values that a variable has if it is a factor; none if they are not known. */
  public List<String> levels(String variable) {
    return factors.getOrDefault(variable, List.of());
  }

  /**
   * A response: a variable, or the level of one whose probability was modelled.
   *
   * @param binary whether it can name a level, as in {@code sick[no]}
   */
  public static Part response(String text, boolean binary) {
    int open =
        text.indexOf(
            '[', Spelling.Call.of(text).map(c -> text.length() - c.rest().length()).orElse(0));
    boolean level = binary && open > 0 && text.endsWith("]");
    String label = level ? text.substring(0, open) : text;
    if (Spelling.Call.of(label).filter(call -> Spelling.isFunction(call.function())).isPresent()) {
      throw transformed(text);
    }
    return level
        ? new Level(unwrapped(label), plain(text.substring(open + 1, text.length() - 1)))
        : new Bare(unwrapped(label));
  }

  /** The failure for a response that is a function of variables. */
  public static BadInputException transformed(String response) {
    return new BadInputException(
        "the response %s is not a variable; make it a column of the data, and use that name in every regression"
            .formatted(Words.quote(response)));
  }

  /** The names in a response that is not quoted, and so may be a formula of them. */
  public static List<String> namesWithin(String response, String variable) {
    return response.contains("`")
            || response.contains("Q(")
            || Names.end(variable, 0) == variable.length()
        ? List.of()
        : List.of(variable.split("[^\\p{L}\\p{N}_.]+"));
  }

  /** Whether a term or a response is sure to take each factor's levels in their own order. */
  public static boolean keepsOrder(String text) {
    return Stream.of("relevel(", "[", ",").noneMatch(text::contains);
  }

  /** The variable inside any quotes, and any calls that make it a factor. */
  private static String unwrapped(String label) {
    return Spelling.Call.of(label)
        .filter(call -> call.rest().isEmpty())
        .map(call ->
            call.function().equals("Q")
                ? Names.unquoted(call.arguments().getFirst())
                : Spelling.FACTORS.contains(call.function())
                    ? unwrapped(requireOwnNumbers(call).arguments().getFirst())
                    : label)
        .orElseGet(() -> Names.unquoted(label));
  }

  /** Numbers as a factor's labels would pass for the values that they replace. */
  private static Spelling.Call requireOwnNumbers(Spelling.Call call) {
    List<String> arguments = call.arguments();
    for (int a = 1; a < arguments.size() && call.function().equals("factor"); a++) {
      String labels = arguments.get(a).strip().replaceFirst("^labels\\s*=", "");
      boolean given = a == 2 || !labels.equals(arguments.get(a).strip());
      if (given && labels.replaceAll("c\\(|(?<=\\d)L", "").matches("\\P{L}*")) {
        throw new BadInputException(
            "the labels of %s replace its values; make that factor a column of the data, and refit"
                .formatted(arguments.getFirst()));
      }
    }
    return call;
  }

  /** What each factor of a term can stand for. The intercept has no factors. */
  public List<List<Part>> meanings(String written) {
    String term = unqualified(written);
    if (INTERCEPTS.contains(term.toLowerCase(Locale.ROOT)) && variable(term).isEmpty()) {
      return List.of();
    }
    // A level may hold colons, quotes and brackets of its own, so known names are tried first.
    List<List<Part>> parts = new ArrayList<>();
    for (int start = 0, end; start <= term.length(); start = end + 1) {
      List<Part> meanings = List.of();
      for (end = start; end < term.length() && meanings.isEmpty(); ) {
        int colon = term.indexOf(':', end + 1);
        end = colon < 0 ? term.length() : colon;
        meanings = known.computeIfAbsent(term.substring(start, end).strip(), this::named);
      }
      if (meanings.isEmpty()) {
        for (end = start; end < term.length() && term.charAt(end) != ':'; ) {
          end = Brackets.skip(term, end);
        }
        meanings = spelled(term.substring(start, end).strip());
      }
      parts.add(meanings);
    }
    return parts;
  }

  /** Arithmetic in variables, such as an offset. */
  public Computed computed(String text) {
    Set<String> used = new LinkedHashSet<>();
    String formula =
        Spelling.formula(
            unqualified(text),
            name -> {
              String variable = require(name);
              used.add(variable);
              return variable;
            });
    if (formula.replaceAll("'[^']*'|\"[^\"]*\"|`[^`]*`", "").matches(".*[<>!&|%$\\[].*")) {
      throw notRebuilt();
    }
    return new Computed(formula, List.copyOf(used));
  }

  private static BadInputException notRebuilt() {
    return new BadInputException("it cannot be rebuilt; make it a column of the data, and refit");
  }

  /** Without the packages of R's functions. */
  private static String unqualified(String text) {
    if (text.length() > LONGEST) {
      throw new BadInputException("a term's name may have at most " + LONGEST + " characters");
    }
    return text.contains("::") ? text.replaceAll("[\\w.]+::(?=[\\w.]+\\()", "") : text;
  }

  /** A known variable, or one with a level or a contrast pasted on as R does. */
  private List<Part> named(String text) {
    List<Part> meanings = new ArrayList<>();
    written(text).map(Bare::new).ifPresent(meanings::add);
    for (int cut = 1; cut < text.length() && !factors.isEmpty(); cut++) {
      String suffix = text.substring(cut);
      written(text.substring(0, cut)).ifPresent(name -> meanings.addAll(coded(name, suffix)));
    }
    return meanings;
  }

  /** The variable that a term spells so. A stated factor's label may be a call, which is none. */
  private Optional<String> written(String text) {
    return variable(Names.unquoted(text))
        .filter(name ->
            columns.containsKey(name)
                || responses.contains(name)
                || Names.end(text, 0) == text.length()
                || text.startsWith("`"));
  }

  private List<Part> spelled(String text) {
    Optional<Spelling.Call> call = Spelling.Call.of(text);
    if (call.isPresent()) {
      String rest = call.get().rest();
      String label = text.substring(0, text.length() - rest.length());
      boolean quoted = call.get().function().equals("Q");
      if (quoted && rest.isEmpty()) {
        return List.of(new Bare(require(unwrapped(label))));
      }
      if (quoted || Spelling.FACTORS.contains(call.get().function())) {
        String name = unwrapped(label);
        if (written(name).isEmpty() && !namesWithin(label, name).isEmpty()) {
          throw notRebuilt();
        }
        return factor(require(name), rest, call.get().arguments());
      }
      Computed computed = computed(label);
      if (Set.of("FALSE", "[False]").contains(rest)) {
        return List.of(new Computed("1 - " + computed.formula, computed.variables));
      }
      if (!Set.of("", "TRUE", "[True]", "[T.True]").contains(rest)) {
        throw notRebuilt();
      }
      return List.of(computed);
    }
    int end = Brackets.endOfName(text, 0);
    String name = Names.unquoted(text.substring(0, end));
    if (end > 0 && text.startsWith("[", end) && text.endsWith("]")) {
      return factor(require(name), text.substring(end), List.of());
    }
    if (text.matches(".+(\\.[LQC]|\\^\\d+)") && contrasts.isEmpty()) {
      throw new BadInputException(
          "it looks like a contrast of an ordered factor, and " + OTHER_CONTRASTS);
    }
    if (end == 0 || end < text.length()) {
      throw new BadInputException(
          columns.isEmpty()
              ? "it looks like a factor's level; " + ADVICE
              : "it is neither a column of the data nor a column's name followed by one of its"
                  + " values");
    }
    return List.of(new Bare(require(name)));
  }

  /** The meanings of a suffix on what is sure to be a factor, made so by a call's arguments. */
  private List<Part> factor(String variable, String suffix, List<String> arguments) {
    String coding =
        arguments.size() < 2 || contrasts.isPresent()
            ? ""
            : arguments
                .get(1)
                .toLowerCase(Locale.ROOT)
                .replaceAll("^(contr\\s*=\\s*)?(contr\\.)?", "");
    boolean other = coding.matches("(sum|poly|helmert|diff).*");
    List<Part> meanings = coded(variable, suffix);
    List<Part> chosen =
        meanings.stream()
            .filter(p -> p instanceof Contrast c && coding.startsWith(c.coding))
            .toList();
    if (!meanings.isEmpty()) {
      return chosen.isEmpty() ? meanings : chosen;
    }
    String level = level(suffix);
    if (other
        || level.isEmpty()
        || suffix.matches(
            "\\[[SHD]\\..*|\\[custom\\d+]|\\.([LQC]|Linear|Quadratic|Cubic)|\\^\\d+")) {
      throw new BadInputException(OTHER_CONTRASTS);
    }
    if (!columns.isEmpty() || contrasts.isPresent()) {
      throw Words.unknown("level of " + variable, level, levels(variable));
    }
    if (suffix.equals("1")) {
      throw new BadInputException(
          "the 1 may be a level, or the number of a contrast such as contr.sum's; " + ADVICE);
    }
    return List.of(new Level(variable, plain(level)));
  }

  /** The level and the contrasts of a variable that a suffix can name. */
  private List<Part> coded(String variable, String suffix) {
    List<Part> meanings = new ArrayList<>();
    List<String> levels = levels(variable);
    match(levels, suffix)
        .or(() -> match(levels, level(suffix)))
        .ifPresent(level -> meanings.add(new Level(variable, level)));
    if (contrasts.isPresent()) {
      List<Double> values = contrasts.get().getOrDefault(variable, Map.of()).get(suffix);
      if (values != null) {
        meanings.add(Contrasts.column(variable, "stated", levels, values::get));
      }
    } else {
      meanings.addAll(Contrasts.named(variable, levels, suffix));
    }
    return meanings;
  }

  /** A level as R pastes it on, or as statsmodels puts it in square brackets. */
  private static String level(String suffix) {
    return suffix.startsWith("[") && suffix.endsWith("]")
        ? suffix.substring(suffix.startsWith("[T.") ? 3 : 1, suffix.length() - 1)
        : suffix;
  }

  /** A number in one spelling, and other text as it is. */
  private static String plain(String level) {
    return Double.isNaN(Numbers.orNaN(level)) ? level : Range.REAL.text(Numbers.parse(level));
  }

  /** The one of some values that a level is, however a number or a truth value is spelled. */
  public static Optional<String> match(List<String> values, String level) {
    String number = plain(level);
    String truth = level.matches("(?i)true|false") ? level : "";
    return values.contains(level)
        ? Optional.of(level)
        : values.stream()
            .filter(value -> value.equals(number) || value.equalsIgnoreCase(truth))
            .findFirst();
  }

  private Optional<String> variable(String name) {
    if (responses.contains(name) || columns.containsKey(name) || factors.containsKey(name)) {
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
