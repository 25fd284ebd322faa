package dev.jointly.internal.io.regression;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.io.DataTable;
import dev.jointly.internal.io.ModelWriter;
import dev.jointly.internal.io.RegressionTable;
import dev.jointly.internal.io.RegressionTable.Fit;
import dev.jointly.internal.io.RegressionTable.Kind;
import dev.jointly.internal.io.RegressionTable.Row;
import dev.jointly.internal.model.formula.TermNames;
import dev.jointly.internal.model.formula.TermNames.Bare;
import dev.jointly.internal.model.formula.TermNames.Computed;
import dev.jointly.internal.model.formula.TermNames.Contrast;
import dev.jointly.internal.model.formula.TermNames.Level;
import dev.jointly.internal.model.formula.TermNames.Part;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Indicator;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.internal.symbolic.expression.ExpressionParser;
import dev.jointly.internal.symbolic.expression.ExpressionWriter;
import dev.jointly.internal.symbolic.expression.Rewrite;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes fitted regressions as conditionals. */
public final class Importer {
  private final List<String> notes = new ArrayList<>();
  private final Map<Part, String> formulas = new HashMap<>();
  private final Variables variables;
  private final ModelWriter file;

  /** Reads a table of regressions, and perhaps data to test its interpretation against. */
  public Importer(Path table, Optional<Path> dataFile) {
    List<Fit> fits = RegressionTable.read(table);
    Map<String, Part> responses = new LinkedHashMap<>();
    fits.forEach(fit -> fit.within(() -> addResponse(fit, responses)));
    List<String> names = List.copyOf(responses.keySet());
    Optional<DesignColumns> data =
        dataFile.map(path -> new DesignColumns(DataTable.read(path, names)));
    TermNames reader =
        new TermNames(responses.keySet(), data.map(DesignColumns::values).orElse(Map.of()));
    List<Part> written = List.copyOf(responses.values());
    List<Interpretations> open =
        IntStream.range(0, fits.size())
            .mapToObj(i -> new Interpretations(fits.get(i), written.get(i), reader))
            .toList();
    Set<Level> later =
        open.stream().flatMap(Interpretations::laterLevels).collect(Collectors.toSet());
    Stream<List<Interpretation>> candidates =
        open.stream().map(o -> o.all(data, responses.keySet(), later));
    List<Interpretation> interpretations =
        data.isPresent()
            ? tested(
                candidates,
                data.get(),
                open.stream().flatMap(Interpretations::variables).distinct().toList())
            : candidates.map(List::getFirst).toList();
    if (data.isEmpty()) {
      noteAssumptions(interpretations);
    }
    Declarations declarations = new Declarations(interpretations, later, data, notes);
    variables = declarations.variables();
    List<Map<String, Object>> conditionals =
        interpretations.stream().map(this::conditional).toList();
    List<String> numeric =
        variables.list().stream()
            .filter(v -> v.covariate() && !v.isFinite())
            .map(Variable::name)
            .toList();
    if (data.isEmpty() && !numeric.isEmpty() && fits.stream().anyMatch(f -> f.levels().isEmpty())) {
      notes.add(
          "Without --data, %s may take any value; if one is a factor's level, pass --data."
              .formatted(Words.list(numeric)));
    }
    String comment = "Fitted regressions, as conditionals.\n" + String.join("\n", notes);
    file =
        new ModelWriter(
            comment, variables.list(), List.of(), declarations.reference(variables), conditionals);
  }

  /** The model file. */
  public ModelWriter file() {
    return file;
  }

  /** What was assumed, in sentences. */
  public List<String> notes() {
    return List.copyOf(notes);
  }

  private static Part addResponse(Fit fit, Map<String, Part> responses) {
    Part response = TermNames.response(fit.response(), fit.kind() == Kind.BINOMIAL);
    String name = response.variables().getFirst();
    if (responses.put(name, response) != null) {
      throw new BadInputException(name + " is the response of two regressions");
    }
    return response;
  }

  private List<Interpretation> tested(
      Stream<List<Interpretation>> candidates, DesignColumns data, List<String> used) {
    DataCheck check = new DataCheck(data, used, notes);
    List<DataCheck.Passed> passed =
        candidates.map(all -> all.getFirst().fit().within(() -> check.choose(all))).toList();
    for (DataCheck.Passed one : passed) {
      if (!one.interpretation().choices().isEmpty()) {
        notes.add(
            "The data show that the regression of %s has %s."
                .formatted(
                    one.interpretation().response(), Words.list(one.interpretation().choices())));
      }
    }
    List<Interpretation> near =
        passed.stream()
            .filter(one -> !one.reproduced())
            .map(DataCheck.Passed::interpretation)
            .toList();
    note(
        "The data do not reproduce the estimates for %s, but agree with them as they would with a"
            + " pooled fit, another sample or coarse rounding.",
        near.stream());
    noteAssumptions(near);
    return passed.stream().map(DataCheck.Passed::interpretation).toList();
  }

  private void noteAssumptions(List<Interpretation> interpretations) {
    for (Link link : Link.values()) {
      note(
          "The table gives no link for %s, so the "
              + link.word()
              + " link is assumed; if the fit had another, name it in a column named link.",
          interpretations.stream().filter(r -> r.fit().link().isEmpty() && r.link() == link));
    }
    note(
        "The table has no column named offset, so none is assumed for %s.",
        interpretations.stream().filter(interpretation -> interpretation.fit().offset().isEmpty()));
  }

  private void note(String sentence, Stream<Interpretation> interpretations) {
    List<String> names = interpretations.map(Interpretation::response).toList();
    if (!names.isEmpty()) {
      notes.add(sentence.formatted(Words.list(names)));
    }
  }

  private Map<String, Object> conditional(Interpretation interpretation) {
    Variable variable = variables.get(variables.indexOf(interpretation.response()));
    double sign = sign(interpretation, variable);
    StringBuilder predictor = new StringBuilder();
    Map<String, Double> errors = new LinkedHashMap<>();
    Map<Map<Part, Integer>, Row> seen = new HashMap<>();
    for (int r = 0; r < interpretation.terms().size(); r++) {
      Row row = interpretation.fit().rows().get(r);
      List<Part> parts = interpretation.terms().get(r);
      row.within(() -> requireNew(row, parts, variable.name(), seen));
      if (row.estimate().isEmpty()) {
        notes.add(
            "The term %s of %s has no estimate, and is left out."
                .formatted(row.term(), variable.name()));
      } else if (parts.stream().allMatch(this::isDeclared)) {
        String term = row.within(() -> product(parts));
        append(predictor, sign * row.estimate().getAsDouble(), term);
        row.error().ifPresent(error -> errors.put(term.isEmpty() ? "1" : term, error));
      }
    }
    interpretation
        .offset()
        .map(offset -> interpretation.fit().within(() -> product(List.of(offset))))
        .ifPresent(offset -> predictor.append(sign < 0 ? " - " : " + ").append(offset));
    Map<String, Object> keys = new LinkedHashMap<>();
    keys.put("of", variable.name());
    keys.put(
        "family",
        switch (interpretation.fit().kind()) {
          case GAUSSIAN -> "normal";
          case BINOMIAL -> "bernoulli";
          case POISSON -> "poisson";
        });
    Link link = interpretation.link();
    keys.put(link.key(), link.formula(predictor.isEmpty() ? "0" : predictor.toString().strip()));
    interpretation.sigma().ifPresent(sigma -> keys.put("sd", sigma));
    // Under another link, a coefficient of the predictor is none of the log density.
    if (!errors.isEmpty() && link.isCanonical()) {
      keys.put("standard_errors", errors);
    }
    return keys;
  }

  private static void append(StringBuilder sum, double coefficient, String term) {
    sum.append(coefficient < 0 ? (sum.isEmpty() ? "-" : " - ") : sum.isEmpty() ? "" : " + ")
        .append(Range.REAL.text(Math.abs(coefficient)))
        .append(term.isEmpty() ? "" : "*" + term);
  }

  /** −1 if the regression is of the first level's probability, as statsmodels makes it for text. */
  private double sign(Interpretation interpretation, Variable variable) {
    if (interpretation.event().filter(level -> variable.levels().indexOf(level) == 0).isEmpty()) {
      return 1;
    }
    notes.add(
        "The regression of %s is of the level %s, so its signs are changed."
            .formatted(variable.name(), interpretation.event().orElseThrow()));
    return -1;
  }

  private static Row requireNew(
      Row row, List<Part> parts, String response, Map<Map<Part, Integer>, Row> seen) {
    Map<Part, Integer> powers = new HashMap<>();
    parts.forEach(part -> powers.merge(part, 1, Integer::sum));
    Row earlier = seen.put(powers, row);
    if (earlier != null) {
      throw new BadInputException(
          "the regression of %s has it already, at %s".formatted(response, earlier.place()));
    }
    return row;
  }

  /** False for a level that another regression lacks, so that the variable is without it. */
  private boolean isDeclared(Part part) {
    return !(part instanceof Level(String name, String level))
        || !(variables.get(variables.indexOf(name)).domain() instanceof Levels levels)
        || levels.indexOf(level) >= 0;
  }

  private String product(List<Part> parts) {
    return parts.stream()
        .map(part -> formulas.computeIfAbsent(part, this::formula))
        .collect(Collectors.joining("*"));
  }

  private String formula(Part part) {
    Expression expression =
        switch (part) {
          case Computed(String formula, _) -> ExpressionParser.parse(formula, variables);
          case Level level -> indicator(level);
          case Contrast(String name, _, Map<String, Double> values) -> {
            List<Expression> terms = new ArrayList<>();
            values.forEach((level, value) -> {
              if (value != 0 && isDeclared(new Level(name, level))) {
                terms.add(
                    Rewrite.product(
                        List.of(new Constant(value), indicator(new Level(name, level)))));
              }
            });
            yield Rewrite.sum(terms);
          }
          case Bare(String name) -> value(variables.indexOf(name));
        };
    String text = ExpressionWriter.write(expression, variables);
    return expression instanceof Sum || text.startsWith("-") ? "(" + text + ")" : text;
  }

  private Expression indicator(Level level) {
    int v = variables.indexOf(level.variable());
    return new Indicator(v, variables.get(v).coordinate(level.level()));
  }

  private Expression value(int v) {
    Variable variable = variables.get(v);
    if (variable.domain() instanceof Levels levels && !levels.isNumeric()) {
      throw new BadInputException("the values of " + variable.name() + " are not numbers");
    }
    return new Value(v, variable.domain());
  }
}
