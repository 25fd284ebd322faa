package dev.jointly.internal.model.formula;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jointly.Fuzz;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class FormulaFuzzTest {
  private static final List<String> NAMES = List.of("a", "b", "c", "d");
  private static final Variables VARIABLES =
      Variables.of(
          List.of(
              new Variable("a", Levels.of(List.of("p", "q")), false),
              new Variable("b", Levels.of(List.of("r", "s", "t")), false),
              new Variable("c", Range.REAL, false),
              new Variable("d", Levels.BINARY, false)));

  /** Text, and its terms: each is a mask over the names. */
  private record Written(String text, Set<Integer> terms) {}

  private static Set<Integer> crossed(Set<Integer> left, Set<Integer> right) {
    return left.stream().flatMap(a -> right.stream().map(b -> a | b)).collect(Collectors.toSet());
  }

  private static Written any(RandomGenerator random, int depth) {
    if (depth == 0 || random.nextInt(4) == 0) {
      int v = random.nextInt(NAMES.size());
      return new Written(NAMES.get(v), Set.of(1 << v));
    }
    Written left = any(random, depth - 1);
    Written right = any(random, depth - 1);
    String sign = Fuzz.pick(random, "+", "+", "-", ":", "*", "/", " %in% ", "^");
    Set<Integer> terms = new HashSet<>(left.terms);
    switch (sign) {
      case "+" -> terms.addAll(right.terms);
      case "-" -> terms.removeAll(right.terms);
      case ":" -> terms = crossed(left.terms, right.terms);
      case "*" -> {
        terms.addAll(right.terms);
        terms.addAll(crossed(left.terms, right.terms));
      }
      case "/" -> terms.addAll(crossed(Set.of(whole(left)), right.terms));
      case "^" -> terms = crossed(left.terms, left.terms);
      default -> terms = crossed(left.terms, Set.of(whole(right)));
    }
    return new Written("(" + left.text + sign + (sign.equals("^") ? "2" : right.text) + ")", terms);
  }

  private static int whole(Written written) {
    return written.terms.stream().reduce(0, (a, b) -> a | b);
  }

  @Test
  void formulasExpandByTheRulesOfSets() {
    Fuzz.trials(
        3000,
        random -> {
          Written written = any(random, 4);
          ModelFormula formula = ModelFormula.parse("y ~ " + written.text, NAMES);
          assertThat(
                  formula.terms().stream()
                      .map(t -> t.stream().mapToInt(n -> 1 << NAMES.indexOf(n)).sum()))
              .as(written.text)
              .containsExactlyInAnyOrderElementsOf(written.terms);
        });
  }

  @Test
  void damagedFormulasAreRefusedOrHaveColumnsThatCanBeValued() {
    String clean =
        "y ~ (a + b + .)^2 - a:d + I(c^2)/factor(d) + poly(c, 2) + offset(log1p(`c`)) - 1";
    Fuzz.trials(
        3000,
        random -> {
          String text = Fuzz.damaged(clean, "()[]+-*/:^~,.'\"`%012 ac", random);
          Fuzz.unlessRefused(() -> Design.of(ModelFormula.parse(text, NAMES), VARIABLES))
              .ifPresent(design ->
                  assertThat(design.columns())
                      .as(text)
                      .allSatisfy(column -> {
                        assertThat(column.name()).isNotEmpty();
                        assertThat(column.value().at(new double[] {1, 2, 1.5, 1})).isNotNaN();
                      }));
        });
  }

  @Test
  void aComparisonIsAFactorAsInR() {
    // R's model.matrix gives x:I(a == "p") a column for FALSE too, unless x is a term of its own.
    double[] point = {1, 0, 1.5, 0};
    List<Design.Column> alone =
        Design.of(ModelFormula.parse("d ~ c:I(a == 'p')", NAMES), VARIABLES).columns();
    assertThat(alone)
        .extracting(Design.Column::name)
        .containsExactly("1", "c:I(a=='p')FALSE", "c:I(a=='p')");
    assertThat(alone).extracting(column -> column.value().at(point)).containsExactly(1.0, 1.5, 0.0);
    for (String text :
        List.of("d ~ c + c:I(a == 'p')", "d ~ c + c:I(1*(a == 'p'))", "d ~ 0 + c + I(a == 'p')")) {
      assertThat(Design.of(ModelFormula.parse(text, NAMES), VARIABLES).columns())
          .as(text)
          .hasSize(3);
    }
  }

  @Test
  void termNamesGiveBackTheLevelsThatTheyWereMadeFrom() {
    Fuzz.trials(
        2000,
        random -> {
          List<String> levels = Fuzz.names(random, 4);
          TermNames reader =
              new TermNames(
                  Set.of(),
                  Map.of(
                      "group",
                      levels.subList(0, 2),
                      "my site",
                      levels.subList(2, 4),
                      "z",
                      List.of()));
          String term = "group%s:z:`my site`%s".formatted(levels.get(1), levels.get(3));
          // A level that is another with a colon after it may be ambiguous, but is never misread.
          Optional<List<TermNames.Part>> parts =
              Fuzz.unlessRefused(() -> reader.meanings(term).stream().map(List::getFirst).toList());
          if (parts.isPresent() || levels.stream().noneMatch(level -> level.contains(":"))) {
            assertThat(parts)
                .as(term)
                .contains(
                    List.of(
                        new TermNames.Level("group", levels.get(1)),
                        new TermNames.Bare("z"),
                        new TermNames.Level("my site", levels.get(3))));
          }
        });
  }

  @Test
  void damagedTermNamesAreRefusedOrNameColumns() {
    Map<String, List<String>> columns = Map.of("g", List.of("u", "v"), "x", List.of());
    String clean = "C(g, Treatment('u'))[T.v]:np.power(x, 2):I(x > 1)TRUE:Q(\"x\"):gv:base::log(x)";
    Fuzz.trials(
        3000,
        random -> {
          String term =
              Fuzz.damaged(
                  Fuzz.pick(random, clean, clean.replace("I(x > 1)TRUE:", "")),
                  "()[]:,.'\"`TQ9 gx",
                  random);
          Fuzz.unlessRefused(() -> TermNames.response(term, true));
          Fuzz.unlessRefused(() -> new TermNames(Set.of("x"), Map.of()).meanings(term));
          for (TermNames.Part part :
              Fuzz.unlessRefused(() -> new TermNames(Set.of(), columns).meanings(term))
                  .orElse(List.of())
                  .stream()
                  .flatMap(List::stream)
                  .toList()) {
            switch (part) {
              case TermNames.Bare(String name) -> assertThat(columns).containsKey(name);
              case TermNames.Level(String name, String level) ->
                  assertThat(columns.get(name)).contains(level);
              case TermNames.Contrast(String name, _, Map<String, Double> values) ->
                  assertThat(values).containsOnlyKeys(columns.get(name));
              case TermNames.Computed(_, List<String> names) ->
                  assertThat(names).isSubsetOf(columns.keySet());
            }
          }
        });
  }
}
