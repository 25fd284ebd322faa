package dev.jointly.internal.io.regression;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.io.RegressionTable.Kind;
import dev.jointly.internal.model.formula.TermNames;
import dev.jointly.internal.model.formula.TermNames.Bare;
import dev.jointly.internal.model.formula.TermNames.Computed;
import dev.jointly.internal.model.formula.TermNames.Contrast;
import dev.jointly.internal.model.formula.TermNames.Level;
import dev.jointly.internal.model.formula.TermNames.Part;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.ExpressionParser;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Domain;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Works out each variable's type from its regression, the terms that use it, and the data. */
final class Declarations {
  /** The name of a first level that no term names, where there are no data. */
  private static final String BASELINE = "baseline";

  private static final class Use {
    final Set<String> named = new LinkedHashSet<>();

    /** The levels that every regression which uses it has an answer for, if any says. */
    Optional<List<String>> known = Optional.empty();

    Optional<Interpretation> own = Optional.empty();
    boolean factor;
    boolean contrasted;
    boolean bare;
    boolean computed;
    boolean positive;
  }

  private final Optional<DesignColumns> data;
  private final Set<Level> later;
  private final Map<String, Use> uses = new LinkedHashMap<>();
  private final Set<String> formulas = new HashSet<>();
  private final List<String> notes;

  /** For regressions of different responses, whose terms show some levels not to be the first. */
  Declarations(
      List<Interpretation> interpretations,
      Set<Level> later,
      Optional<DesignColumns> data,
      List<String> notes) {
    this.data = data;
    this.later = later;
    this.notes = notes;
    interpretations.forEach(
        interpretation -> use(interpretation.response()).own = Optional.of(interpretation));
    for (Interpretation interpretation : interpretations) {
      for (int r = 0; r < interpretation.terms().size(); r++) {
        List<Part> term = interpretation.terms().get(r);
        interpretation.fit().rows().get(r).within(() -> add(term));
      }
      interpretation.fit().within(() -> add(interpretation.offset().stream().toList()));
      interpretation
          .levels()
          .forEach((name, levels) -> {
            Use use = use(name);
            use.known =
                Optional.of(use.known.orElse(levels).stream().filter(levels::contains).toList());
          });
    }
  }

  private List<Part> add(List<Part> term) {
    term.forEach(this::add);
    return term;
  }

  private void add(Part part) {
    switch (part) {
      case Bare(String name) -> use(name).bare = true;
      case Level(String name, String level) -> {
        use(name).factor = true;
        use(name).named.add(level);
      }
      case Contrast(String name, _, _) -> {
        use(name).factor = true;
        use(name).contrasted = true;
      }
      case Computed(String formula, List<String> names) -> {
        names.forEach(name -> use(name).computed = true);
        if (formulas.add(formula) && !formula.contains("==")) {
          findPositives(formula, names);
        }
      }
    }
  }

  /** The responses, and then the covariates as they first appear. */
  Variables variables() {
    List<Variable> all = new ArrayList<>();
    uses.forEach((name, use) ->
        all.add(
            use.own.isPresent()
                ? use.own.get().fit().within(() -> new Variable(name, response(name, use), false))
                : new Variable(name, covariate(name, use), true)));
    return Variables.of(all);
  }

  /** The data's mean for each response that ranges over numbers. */
  Map<String, Double> reference(Variables variables) {
    Map<String, Double> means = new LinkedHashMap<>();
    for (Variable variable : variables.list()) {
      if (data.isPresent() && variable.isIntegrated() && variable.domain() instanceof Range range) {
        double mean = data.get().summary(variable.name()).getAverage();
        means.put(variable.name(), range.whole() ? Math.rint(mean) : mean);
      }
    }
    return means;
  }

  private Use use(String name) {
    return uses.computeIfAbsent(name, _ -> new Use());
  }

  /** Marks the variables at whose zero or negative values a formula has no value. */
  private void findPositives(String formula, List<String> names) {
    Variables own =
        Variables.of(names.stream().map(name -> new Variable(name, Range.REAL, true)).toList());
    Expression expression = ExpressionParser.parse(formula, own);
    for (int v = 0; v < names.size(); v++) {
      double[] point = new double[names.size()];
      Arrays.fill(point, 1.5);
      boolean defined = Double.isFinite(expression.at(point));
      point[v] = 0;
      boolean atZero = Double.isFinite(expression.at(point));
      point[v] = -1e6;
      use(names.get(v)).positive |= defined && (!atZero || Double.isNaN(expression.at(point)));
    }
  }

  private Domain response(String name, Use use) {
    Interpretation own = use.own.orElseThrow();
    List<String> written = TermNames.namesWithin(own.fit().response(), name);
    if (data.isEmpty() && written.stream().anyMatch(uses::containsKey)) {
      throw TermNames.transformed(own.fit().response());
    }
    if (own.fit().kind() == Kind.BINOMIAL) {
      return twoLevels(name, use, own);
    }
    if (use.factor) {
      notes.add(
          "%s is a factor in some terms, which are 0 at any value that they do not name."
              .formatted(name));
    }
    return own.fit().kind() == Kind.POISSON ? Range.COUNT : numbers(name, use);
  }

  /**
   * The level whose probability is modelled goes second, unless a change of sign serves as well.
   */
  private Levels twoLevels(String name, Use use, Interpretation own) {
    List<String> values =
        new ArrayList<>(
            Optional.ofNullable(own.levels().get(name))
                .or(() -> data.map(columns -> columns.values(name)))
                .orElseGet(() -> guessed(name, use, own)));
    if (!values.containsAll(use.named) || use.known.filter(known -> known.size() < 2).isPresent()) {
      throw new BadInputException(
          "%s has the values %s here, but not in every regression that uses it"
              .formatted(name, Words.list(values)));
    }
    boolean signed =
        own.link().isSymmetric()
            && (own.fit().response().endsWith("]") || values.equals(Levels.BINARY.names()));
    if (!signed && own.event().equals(Optional.of(values.getFirst()))) {
      Collections.reverse(values);
    }
    if (!values.equals(Levels.BINARY.names())) {
      notes.add("%s: %s counts as 1, and %s as 0.".formatted(name, values.get(1), values.get(0)));
    }
    return Levels.of(values);
  }

  /** A binomial response's values, from the table's names alone. */
  private List<String> guessed(String name, Use use, Interpretation own) {
    Set<String> levels = new LinkedHashSet<>(own.event().stream().toList());
    levels.addAll(use.named);
    boolean numeric = use.bare || use.computed;
    if (!numeric && levels.isEmpty()) {
      requireNoPastedLevel(name);
    }
    String written = own.fit().response();
    boolean ordered = own.event().isPresent() || TermNames.keepsOrder(written);
    // R takes any other two numbers for a binomial response only as a factor.
    boolean recoded = numeric && written.matches("(as\\.factor|factor|C)\\(.*");
    boolean second =
        levels.size() == 1 && later.contains(new Level(name, levels.iterator().next()));
    if (ordered && !recoded && !second && Levels.BINARY.names().containsAll(levels)) {
      return Levels.BINARY.names();
    }
    if (!ordered || numeric || levels.size() > 2 || (own.event().isEmpty() && !second)) {
      throw new BadInputException(
          "the table does not say what the two values of %s are, and which one its regression gives the chance of; %s"
              .formatted(name, TermNames.ADVICE));
    }
    return levels.size() == 2 ? List.copyOf(levels) : withBaseline(name, levels);
  }

  private void requireNoPastedLevel(String name) {
    uses.forEach((other, use) -> {
      if (use.own.isEmpty() && use.bare && other.startsWith(name)) {
        throw new BadInputException(
            "the term %s may be a level of %s or a covariate; %s"
                .formatted(Words.quote(other), name, TermNames.ADVICE));
      }
    });
  }

  private List<String> withBaseline(String name, Set<String> named) {
    List<String> levels = new ArrayList<>(named);
    levels.addFirst(levels.contains(BASELINE) ? "no " + BASELINE : BASELINE);
    notes.add(
        "The first level of %s is called %s; --data would give its name."
            .formatted(name, levels.getFirst()));
    return levels;
  }

  private Domain covariate(String name, Use use) {
    if (data.isEmpty() && use.known.isEmpty()) {
      return !use.factor || use.bare || use.computed
          ? numbers(name, use)
          : Levels.of(withBaseline(name, use.named));
    }
    List<String> seen = data.map(columns -> columns.values(name)).orElse(List.of());
    if (!use.factor && data.orElseThrow().isNumeric(name)) {
      return seen.equals(Levels.BINARY.names()) ? Levels.BINARY : numbers(name, use);
    }
    List<String> values = new ArrayList<>(use.known.orElse(seen));
    List<String> unknown =
        Stream.concat(seen.stream(), use.named.stream())
            .distinct()
            .filter(level -> !values.contains(level))
            .toList();
    if (!unknown.isEmpty()) {
      notes.add(
          "%s is declared without %s, which some regression was fitted without."
              .formatted(name, Words.list(unknown)));
    }
    // The level that no term names is the baseline, and goes first.
    values.sort(Comparator.comparing(use.named::contains));
    List<String> unnamed = values.stream().filter(level -> !use.named.contains(level)).toList();
    if (unnamed.size() > 1 && !use.named.isEmpty() && !use.contrasted) {
      notes.add(
          "No term names the levels %s of %s, so they act alike."
              .formatted(Words.list(unnamed), name));
    }
    return Levels.of(values);
  }

  private Range numbers(String name, Use use) {
    boolean negative = data.filter(columns -> columns.summary(name).getMin() < 0).isPresent();
    if (!use.positive || negative) {
      return Range.REAL;
    }
    notes.add(
        name
            + " is declared positive, since a term has no value otherwise"
            + (use.own.isPresent() ? ", so its normal distribution is cut off at 0." : "."));
    return Range.POSITIVE;
  }
}
