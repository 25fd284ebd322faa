package dev.jointly.internal.repair;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.compatibility.Checker;
import dev.jointly.internal.compatibility.Expanded;
import dev.jointly.internal.compatibility.LogKernel;
import dev.jointly.internal.compatibility.states.ConditionalLayout;
import dev.jointly.internal.compatibility.states.StateSpace;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.io.ModelFile;
import dev.jointly.internal.io.ModelWriter;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.Family;
import dev.jointly.internal.model.LogKernelTable;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.Tabulator;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.text.Words;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.repair.Repair;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes the conditionals of a joint in place of a model's own, and says how each differs. One that
 * is unchanged keeps its form, and one that changed keeps its family if it still belongs to it.
 */
final class JointWriter {
  private static final long MAX_CELLS = 1 << 21;
  private static final int MAX_CELLS_DESCRIBED = 1 << 12;
  private static final double PROBABILITY_TOLERANCE = 1e-12;

  /**
   * A term of the joint in one modelled variable, which is written as it stands.
   *
   * @param note a sentence on why it is there
   */
  record ExtraTerm(int variable, Expression log, String note) {}

  private final Expanded model;
  private final Variables variables;
  private final ReadableTerms readable;
  private final FamilyKeys families;
  private final List<Map<String, Object>> written = new ArrayList<>();
  private final List<Repair.Change> changes = new ArrayList<>();
  private final List<String> kept = new ArrayList<>();
  private final Map<String, Map<String, Double>> cost = new LinkedHashMap<>();

  JointWriter(Expanded model) {
    this(model, new double[model.variables().size()]);
  }

  /** For a model in which real variables are measured from an origin; the file is not. */
  JointWriter(Expanded model, double[] origin) {
    this.model = model;
    variables = model.variables();
    readable = new ReadableTerms(variables, origin);
    families = new FamilyKeys(model.algebra(), readable);
  }

  /** Adds every conditional as it was stated. */
  JointWriter unchanged() {
    for (int c = 0; c < model.terms().size(); c++) {
      add(c, model.terms().get(c), tables(model.set().conditionals().get(c)), List.of());
    }
    return this;
  }

  /** Adds, for each of the model's blocks, its conditional under the kernel times the extras. */
  JointWriter conditionalsOf(LogKernel kernel, List<ExtraTerm> extras) {
    Map<Integer, List<Term>> terms =
        index(kernel.terms().terms(), term -> term.monomial().variables());
    Map<Integer, List<Factor>> tables = index(kernel.tables(), Factor::variables);
    Map<Integer, List<ExtraTerm>> more = index(extras, extra -> new int[] {extra.variable});
    for (int c = 0; c < model.terms().size(); c++) {
      int[] block = model.set().conditionals().get(c).block();
      Polynomial.Builder own = new Polynomial.Builder();
      involving(terms, block).forEach(own::add);
      add(c, own.build(), involving(tables, block), involving(more, block));
    }
    return this;
  }

  /** Records a number under a heading of the repair's cost. */
  void cost(String heading, String name, double value) {
    cost.computeIfAbsent(heading, _ -> new LinkedHashMap<>()).merge(name, value, Math::max);
  }

  /** The repair, once its text has been read back and has passed the check. */
  Repair finish(String comment, Map<String, String> assembledAt) {
    Given reference = model.set().reference();
    double[] point =
        IntStream.range(0, variables.size())
            .mapToDouble(v -> reference.point()[v] + readable.origin()[v])
            .toArray();
    String text =
        new ModelWriter(
                comment,
                variables.list(),
                List.of(),
                variables.values(reference.fixed(), point),
                written)
            .text();
    requireCompatible(text);
    return new Repair(text, changes, kept, cost, assembledAt);
  }

  /** Reads the text back as a model file, and fails unless it passes the check. */
  private static void requireCompatible(String text) {
    Compatibility result;
    try {
      Path draft = Files.createTempFile("repaired", ".yaml");
      try {
        Files.writeString(draft, text);
        result = Checker.check(ModelFile.read(draft), Compatibility.DEFAULT_TOLERANCE);
      } finally {
        Files.deleteIfExists(draft);
      }
    } catch (IOException | BadInputException e) {
      throw new NoAnswerException(
          "the repaired model could not be read back, so it was not written: " + e.getMessage());
    }
    if (result.verdict() != Compatibility.Verdict.COMPATIBLE) {
      throw new NoAnswerException(
          "the check cannot confirm the repaired model, so it was not written. " + result.reason());
    }
  }

  private static <T> Map<Integer, List<T>> index(List<T> items, Function<T, int[]> scope) {
    Map<Integer, List<T>> index = new HashMap<>();
    items.forEach(item ->
        Arrays.stream(scope.apply(item))
            .forEach(v -> index.computeIfAbsent(v, _ -> new ArrayList<>()).add(item)));
    return index;
  }

  private static <T> List<T> involving(Map<Integer, List<T>> index, int[] block) {
    return Arrays.stream(block)
        .boxed()
        .flatMap(v -> index.getOrDefault(v, List.of()).stream())
        .distinct()
        .toList();
  }

  private static List<Factor> tables(Conditional conditional) {
    return conditional.pieces().stream().map(LogKernelTable::table).toList();
  }

  private void add(int index, Polynomial terms, List<Factor> tables, List<ExtraTerm> extras) {
    Conditional stated = model.set().conditionals().get(index);
    Polynomial old = model.terms().get(index);
    Expression rest =
        new Sum(
            Stream.concat(Stream.of(terms.expression()), extras.stream().map(ExtraTerm::log))
                .toList());
    List<Factor> all = Stream.concat(tables.stream(), tables(stated).stream()).toList();
    boolean expandable = all.stream().allMatch(ReadableTerms::isExpandable);
    boolean tabulates =
        stated.pending().isEmpty()
            && (!expandable || stated.form() != Conditional.Form.FORMULA)
            && Arrays.stream(rest.variables()).allMatch(v -> variables.get(v).isFinite());
    if (!tabulates && !expandable) {
      throw new NoAnswerException(
          "%s would need both a formula and a table that has zeros or more than %s cells, which no model file can hold"
              .formatted(stated.origin(), ReadableTerms.MAX_CELLS));
    }
    boolean described =
        !tabulates
            || (expandable
                && all.stream().allMatch(table -> table.logValues().length <= MAX_CELLS_DESCRIBED));
    Polynomial before = described ? log(stated, old, tables(stated)) : Polynomial.ZERO;
    Polynomial after = described ? log(stated, terms, tables) : Polynomial.ZERO;
    List<String> notes = new ArrayList<>(extras.stream().map(ExtraTerm::note).toList());
    TermChanges change = TermChanges.of(before, after);
    boolean same =
        tabulates
            ? addTable(stated, rest, tables, notes)
            : addFormula(stated, after, change, extras, notes);
    List<String> of = List.copyOf(variables.names(stated.block()));
    if (same) {
      kept.add(String.join(", ", of));
    } else {
      changes.add(
          change.describe(
              of,
              extras.stream().map(extra -> readable.text(extra.log)).toList(),
              notes,
              !tabulates,
              readable));
    }
  }

  private Polynomial log(Conditional conditional, Polynomial terms, List<Factor> tables) {
    return readable
        .of(terms, tables)
        .only(term -> term.monomial().mentions(v -> Tables.indexOf(conditional.block(), v) >= 0));
  }

  /** Returns whether the conditional is unchanged. */
  private boolean addFormula(
      Conditional stated,
      Polynomial log,
      TermChanges change,
      List<ExtraTerm> extras,
      List<String> notes) {
    boolean same = change.difference().terms().isEmpty() && extras.isEmpty();
    List<Expression> parts = new ArrayList<>(extras.stream().map(ExtraTerm::log).toList());
    Polynomial more = log(stated, model.algebra().expand(new Sum(parts)), List.of());
    if (!log.terms().isEmpty() || parts.isEmpty()) {
      parts.add(readable.expression(log));
    }
    Optional<Map<String, Object>> family =
        same && stated.family().isPresent()
            ? stated.family().map(named -> families.of(named.name(), named.arguments()))
            : families.of(stated, log.plus(more), change.difference().plus(more));
    Expression density =
        same && stated.pieces().isEmpty() ? new Sum(stated.pending()) : new Sum(parts);
    List<String> of = List.copyOf(variables.names(stated.block()));
    Map<String, Object> keys =
        new LinkedHashMap<>(Map.of("of", of.size() == 1 ? of.getFirst() : of));
    if (stated.marginalOver().length > 0) {
      keys.put("marginal_over", variables.names(stated.marginalOver()));
    }
    keys.putAll(family.orElseGet(() -> Map.of("log_density", readable.text(density))));
    written.add(keys);
    if (!same) {
      cost("largest_coefficient_change", String.join(", ", of), change.largest());
      stated
          .family()
          .map(Family::name)
          .ifPresent(name ->
              notes.add(
                  (name.equals(keys.get("family")) ? "It is still " : "It is no longer ")
                      + name
                      + "."));
    }
    return same;
  }

  /** Returns whether the conditional is unchanged. */
  private boolean addTable(
      Conditional stated, Expression terms, List<Factor> tables, List<String> notes) {
    List<LogKernelTable> pieces =
        new ArrayList<>(tables.stream().map(table -> LogKernelTable.of(table, null, 0)).toList());
    if (terms.variables().length > 0) {
      pieces.add(new Tabulator(variables, Given.none(variables)).tabulate(terms, stated.origin()));
    }
    Conditional repaired =
        new Conditional(
            stated.block(),
            stated.marginalOver(),
            Conditional.Form.FORMULA,
            pieces,
            List.of(),
            stated.origin());
    StateSpace space = StateSpace.of(variables, List.of(stated, repaired));
    space.requireAtMost("repair --order", 1, MAX_CELLS, MAX_CELLS);
    ConditionalLayout layout = new ConditionalLayout(stated, space);
    double[] before = layout.probabilities();
    double[] after = new ConditionalLayout(repaired, space).probabilities();
    double largest =
        IntStream.range(0, before.length)
            .mapToDouble(i -> Math.abs(before[i] - after[i]))
            .max()
            .orElse(0);
    boolean same =
        IntStream.range(0, before.length)
            .allMatch(i -> Math.abs(before[i] - after[i]) <= PROBABILITY_TOLERANCE * before[i]);
    WrittenTable table =
        WrittenTable.of(
            variables,
            layout,
            Arrays.stream(same ? before : after)
                .map(p -> ReadableTerms.shortestDecimal(p, p))
                .toArray());
    written.add(table.keys());
    if (!same) {
      cost("largest_change", String.join(", ", table.of()), largest);
      notes.add(
          "The probabilities of %s move by at most %s."
              .formatted(Words.list(table.of()), Words.number(largest)));
      if (!table.gained().isEmpty()) {
        notes.add("They now depend on " + Words.list(table.gained()) + ".");
      }
    }
    return same;
  }
}
