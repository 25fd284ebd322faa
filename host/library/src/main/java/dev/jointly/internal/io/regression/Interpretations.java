package dev.jointly.internal.io.regression;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.io.RegressionTable.Fit;
import dev.jointly.internal.io.RegressionTable.Kind;
import dev.jointly.internal.io.RegressionTable.Row;
import dev.jointly.internal.model.formula.TermNames;
import dev.jointly.internal.model.formula.TermNames.Bare;
import dev.jointly.internal.model.formula.TermNames.Contrast;
import dev.jointly.internal.model.formula.TermNames.Level;
import dev.jointly.internal.model.formula.TermNames.Part;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Levels;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lists the ways to understand one regression, which are all that its names leave open. */
final class Interpretations {
  /** With more combinations than this, only the likelier ones are listed. */
  private static final int MAX_COUNT = 64;

  private static final String TREATMENT = "treatment";
  private static final String COLUMNS = "columns";

  /**
   * An answer to one open question about a variable.
   *
   * @param coding how the names that start with it are read: a kind of contrasts, or as columns
   * @param one the level that counts as 1, where it is the response or stands alone in a term
   * @param words empty for the usual answer
   */
  private record Answer(String variable, String coding, Optional<String> one, String words) {}

  private final Fit fit;
  private final Part response;
  private final String name;
  private final TermNames names;
  private final Optional<Part> offset;
  private final List<List<List<Part>>> meanings = new ArrayList<>();

  /** The factor that a name belongs to, unless it is read as a column. */
  private final Map<List<Part>, String> owners = new HashMap<>();

  /** For each such factor, its names. */
  private final Map<String, Set<List<Part>>> owned = new LinkedHashMap<>();

  Interpretations(Fit fit, Part response, TermNames table) {
    this.fit = fit;
    this.response = response;
    name = response.variables().getFirst();
    names =
        fit.within(() -> fit.levels().map(l -> table.stating(l, fit.contrasts())).orElse(table));
    if (fit.levels().isEmpty() && !fit.contrasts().isEmpty()) {
      throw bad("contrasts need a column named levels");
    }
    offset = fit.offset().filter(text -> Numbers.orNaN(text) != 0).map(this::offset);
    for (Row row : fit.rows()) {
      meanings.add(
          row.within(() -> names.meanings(row.term()).stream().map(this::others).toList()));
    }
    findOwners();
  }

  private Part offset(String text) {
    Row first = fit.rows().getFirst();
    return new Row(text, first.estimate(), first.error(), first.place())
        .within(() -> others(List.of(names.computed(text))).getFirst());
  }

  /** The meanings that do not involve the response. */
  private List<Part> others(List<Part> all) {
    List<Part> others = all.stream().filter(part -> !part.variables().contains(name)).toList();
    if (others.isEmpty()) {
      throw new BadInputException(name + " cannot be a predictor of itself");
    }
    return others;
  }

  /** A name with several meanings belongs to a factor only if all that factor's names are here. */
  private void findOwners() {
    Map<String, Set<List<Part>>> possible = new HashMap<>();
    for (List<Part> one : distinctNames()) {
      factors(one).forEach(v -> possible.computeIfAbsent(v, _ -> new HashSet<>()).add(one));
    }
    for (List<Part> one : distinctNames()) {
      List<String> factors = factors(one);
      if (factors.size() > 1 || one.getFirst() instanceof Bare) {
        factors =
            factors.stream()
                .filter(
                    v -> possible.getOrDefault(v, Set.of()).size() >= names.levels(v).size() - 1)
                .toList();
      }
      if (factors.size() > 1
          || (factors.isEmpty() && factors(one).size() > 1 && !(one.getFirst() instanceof Bare))) {
        throw bad(
            "a term could be a level of %s; rename one of them"
                .formatted(String.join(" or ", factors(one))));
      }
      for (String owner : factors) {
        owners.put(one, owner);
        owned.computeIfAbsent(owner, _ -> new LinkedHashSet<>()).add(one);
      }
    }
  }

  private List<List<Part>> distinctNames() {
    return meanings.stream().flatMap(List::stream).distinct().toList();
  }

  private static List<String> factors(List<Part> one) {
    return one.stream()
        .filter(part -> part instanceof Level || part instanceof Contrast)
        .map(part -> part.variables().getFirst())
        .distinct()
        .toList();
  }

  /** The levels that terms name as R does by default, which leaves out each factor's first. */
  Stream<Level> laterLevels() {
    return IntStream.range(0, meanings.size())
        .filter(r -> TermNames.keepsOrder(fit.rows().get(r).term()))
        .boxed()
        .flatMap(r -> meanings.get(r).stream())
        .filter(one -> one.size() == 1)
        .flatMap(List::stream)
        .filter(Level.class::isInstance)
        .map(Level.class::cast);
  }

  /** The variables that it may involve. */
  Stream<String> variables() {
    return Stream.concat(
        Stream.of(name),
        distinctNames().stream()
            .flatMap(one ->
                owners.containsKey(one)
                    ? Stream.of(owners.get(one))
                    : one.getFirst().variables().stream()));
  }

  /**
   * The interpretations, with the usual one first if there is one. Without data there is just one.
   *
   * @param responses those of the whole table
   * @param later the levels that the table shows not to be their factor's first
   */
  List<Interpretation> all(Optional<DesignColumns> data, Set<String> responses, Set<Level> later) {
    List<List<Answer>> questions = new ArrayList<>();
    if (fit.kind() == Kind.BINOMIAL) {
      questions.add(events(data, later));
    }
    owned.keySet().forEach(factor -> questions.add(codings(factor, responses.contains(factor))));
    for (List<Part> one : distinctNames()) {
      if (data.isPresent()
          && !owners.containsKey(one)
          && one.getFirst() instanceof Bare(String v)) {
        questions.add(recodings(v, data.get(), responses.contains(v)));
      }
    }
    questions.removeIf(List::isEmpty);
    return combinations(questions).stream().map(this::interpretation).toList();
  }

  /** Which of the response's values the regression gives the probability of. */
  private List<Answer> events(Optional<DesignColumns> data, Set<Level> later) {
    boolean stated = fit.levels().isPresent() && !names.levels(name).isEmpty();
    if (!stated && data.isEmpty()) {
      return response instanceof Level(_, String level) ? List.of(one(name, level, "")) : List.of();
    }
    List<String> values = stated ? names.levels(name) : data.orElseThrow().values(name);
    if (values.size() != 2) {
      throw bad(
          "%s is a binomial response, so it needs two values, but has %s"
              .formatted(name, values.isEmpty() ? "too many or none" : Words.list(values)));
    }
    if (response instanceof Level(_, String level)) {
      String event =
          TermNames.match(values, level)
              .orElseThrow(() -> bad(Words.quote(level) + " is not a level of " + name));
      return List.of(one(name, event, ""));
    }
    if (stated) {
      return List.of(one(name, values.getLast(), ""));
    }
    boolean reversed =
        later.contains(new Level(name, values.getFirst()))
            && !later.contains(new Level(name, values.getLast()));
    return eitherLevel(
        name, reversed ? values.reversed() : values, TermNames.keepsOrder(fit.response()));
  }

  /** A column with two values that stands alone may have been made 0 and 1 before the fit. */
  private List<Answer> recodings(String variable, DesignColumns data, boolean modelled) {
    List<String> values = data.values(variable);
    if (values.size() != 2 || values.equals(Levels.BINARY.names()) || fit.levels().isPresent()) {
      return List.of();
    }
    if (!data.isNumeric(variable)) {
      return eitherLevel(variable, values, true);
    }
    Answer asItStands = new Answer(variable, "", Optional.empty(), "");
    return modelled
        ? List.of(asItStands, eitherLevel(variable, values, false).getFirst())
        : List.of();
  }

  private static List<Answer> eitherLevel(String variable, List<String> values, boolean usual) {
    return List.of(
        one(variable, values.getLast(), usual ? "" : variable + " = " + values.getLast() + " as 1"),
        one(variable, values.getFirst(), variable + " = " + values.getFirst() + " as 1"));
  }

  private static Answer one(String variable, String level, String words) {
    return new Answer(variable, "", Optional.of(level), words);
  }

  /** How a factor's names can be read together. */
  private List<Answer> codings(String factor, boolean modelled) {
    Set<List<Part>> own = owned.getOrDefault(factor, Set.of());
    List<String> levels = names.levels(factor);
    List<String> codings = new ArrayList<>();
    if (own.stream().allMatch(one -> meaning(one, factor, TREATMENT).isPresent())) {
      codings.add(TREATMENT);
    }
    for (String coding : List.of("stated", "sum", "helmert", "poly")) {
      long count = own.stream().flatMap(one -> meaning(one, factor, coding).stream()).count();
      if (count > 0
          && (count >= levels.size() - 1 || fit.levels().isPresent())
          && own.stream().allMatch(one -> coded(one, factor, coding).isPresent())) {
        codings.add(coding);
      }
    }
    if (codings.isEmpty()) {
      throw bad(
          "the terms of %s are neither its levels nor all the columns of known contrasts; give the table the columns levels and contrasts"
              .formatted(factor));
    }
    if (fit.levels().isPresent()) {
      requireBaseline(factor, codings.getLast());
      return List.of(new Answer(factor, codings.getLast(), Optional.empty(), ""));
    }
    if (own.stream().allMatch(one -> one.getFirst() instanceof Bare)) {
      // Where the columns are the factor's own indicators, the first of equal interpretations is
      // taken.
      codings.add(modelled ? codings.size() : 0, COLUMNS);
    }
    // Other contrasts also number their columns from 1, so a level 1 needs an earlier baseline.
    boolean usual =
        codings.getFirst().equals(TREATMENT)
            && !codings.contains(COLUMNS)
            && (codings.size() == 1
                || own.stream()
                    .noneMatch(one -> one.contains(new Level(factor, levels.getFirst()))));
    return codings.stream()
        .map(coding ->
            new Answer(
                factor,
                coding,
                Optional.empty(),
                coding.equals(COLUMNS)
                    ? "columns whose names start with " + factor
                    : usual && coding.equals(TREATMENT) ? "" : coding + " contrasts for " + factor))
        .toList();
  }

  /** No fit has an estimate for every level beside an intercept, so one such name is a column. */
  private void requireBaseline(String factor, String coding) {
    List<List<List<Part>>> estimated =
        IntStream.range(0, meanings.size())
            .filter(r -> fit.rows().get(r).estimate().isPresent())
            .mapToObj(meanings::get)
            .toList();
    long alone =
        estimated.stream()
            .filter(term -> term.size() == 1 && factor.equals(owners.get(term.getFirst())))
            .count();
    if (estimated.contains(List.of()) && alone >= names.levels(factor).size()) {
      throw bad(
          "a covariate is named like a level of %s, or of its %s contrasts; rename it"
              .formatted(factor, coding));
    }
  }

  private static Optional<Part> meaning(List<Part> one, String factor, String coding) {
    return one.stream()
        .filter(part ->
            switch (part) {
              case Level level -> coding.equals(TREATMENT) && level.variable().equals(factor);
              case Contrast c -> c.coding().equals(coding) && c.variable().equals(factor);
              default -> coding.equals(COLUMNS);
            })
        .findFirst();
  }

  /** Under any contrasts, a term whose margin is absent has a column for each level. */
  private static Optional<Part> coded(List<Part> one, String factor, String coding) {
    return meaning(one, factor, coding).or(() -> meaning(one, factor, TREATMENT));
  }

  /** Every combination, or else those that differ from the first in one answer or in all alike. */
  private static List<List<Answer>> combinations(List<List<Answer>> questions) {
    List<Answer> first = questions.stream().map(List::getFirst).toList();
    boolean every =
        questions.stream().mapToDouble(List::size).reduce(1, (a, b) -> a * b) <= MAX_COUNT;
    Set<List<Answer>> found = new LinkedHashSet<>(List.of(first));
    for (int q = 0; q < questions.size(); q++) {
      for (List<Answer> from : every ? List.copyOf(found) : List.of(first)) {
        for (Answer answer : questions.get(q)) {
          List<Answer> changed = new ArrayList<>(from);
          changed.set(q, answer);
          found.add(changed);
        }
      }
    }
    for (String coding : List.of(TREATMENT, "sum", "helmert")) {
      Comparator<Answer> alike = Comparator.comparing(answer -> !answer.coding.equals(coding));
      found.add(questions.stream().map(q -> q.stream().min(alike).orElseThrow()).toList());
    }
    return List.copyOf(found);
  }

  private Interpretation interpretation(List<Answer> answers) {
    Map<String, String> codings = new HashMap<>();
    Map<String, String> ones = new HashMap<>();
    for (Answer answer : answers) {
      answer.one.ifPresent(level -> ones.put(answer.variable, level));
      if (!answer.coding.isEmpty()) {
        codings.put(answer.variable, answer.coding);
      }
    }
    Set<List<Object>> byLevel = new HashSet<>();
    for (List<List<Part>> term : meanings) {
      for (List<Part> one : term) {
        String factor = owners.get(one);
        if (factor != null && meaning(one, factor, codings.getOrDefault(factor, "")).isEmpty()) {
          byLevel.add(place(term, factor));
        }
      }
    }
    List<List<Part>> terms =
        meanings.stream()
            .map(term -> term.stream().map(one -> part(term, one, codings, ones, byLevel)).toList())
            .toList();
    Map<String, List<String>> levels = new HashMap<>();
    if (fit.levels().isPresent()) {
      Stream.concat(Stream.of(name), owned.keySet().stream())
          .filter(v -> !names.levels(v).isEmpty())
          .forEach(v -> levels.put(v, names.levels(v)));
    }
    return new Interpretation(
        fit,
        name,
        fit.within(() ->
            fit.link()
                .map(word -> Link.named(fit.kind(), word))
                .orElse(Link.of(fit.kind()).getFirst())),
        Optional.ofNullable(ones.get(name)),
        terms,
        offset,
        fit.sigma(),
        levels,
        answers.stream().map(Answer::words).filter(words -> !words.isEmpty()).toList());
  }

  private Part part(
      List<List<Part>> term,
      List<Part> one,
      Map<String, String> codings,
      Map<String, String> ones,
      Set<List<Object>> byLevel) {
    String factor = owners.get(one);
    if (factor == null) {
      return one.getFirst() instanceof Bare(String v) && ones.containsKey(v)
          ? new Level(v, ones.get(v))
          : one.getFirst();
    }
    String coding = codings.getOrDefault(factor, TREATMENT);
    return meaning(one, factor, byLevel.contains(place(term, factor)) ? TREATMENT : coding)
        .or(() -> coded(one, factor, coding))
        .orElseThrow();
  }

  /** A factor within a term of the formula, whose rows differ only in their factors' suffixes. */
  private List<Object> place(List<List<Part>> term, String factor) {
    return List.of(
        factor,
        term.stream().<Object>map(one -> owners.containsKey(one) ? owners.get(one) : one).toList());
  }

  private BadInputException bad(String cause) {
    return new BadInputException(fit.rows().getFirst().place() + ": " + cause);
  }
}
