package dev.jointly.internal.model.formula;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Indicator;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.internal.symbolic.expression.ExpressionParser;
import dev.jointly.internal.symbolic.expression.Rewrite;
import dev.jointly.internal.text.Names;
import dev.jointly.internal.text.Numbers;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The columns of a formula's design matrix, with treatment contrasts.
 *
 * @param offsets the terms whose coefficient is 1
 */
public record Design(List<Column> columns, List<Expression> offsets) {
  private static final int MAX_COLUMNS = 100_000;
  private static final int MAX_CELLS = 1000;
  private static final int HIGHEST_DEGREE = 20;
  private static final int HIGHEST_ORDER = 64;

  /**
   * A function that gets a free coefficient, named as R would. The intercept is named 1, and a
   * comparison's column for TRUE has no suffix.
   */
  public record Column(String name, Expression value) {}

  /** What one factor of a term contributes. Contrasts leave out the first of a factor's levels. */
  private record Coding(List<Column> columns, boolean hasLevels) {}

  /** The design of a formula over these variables. */
  public static Design of(ModelFormula formula, Variables variables) {
    List<Column> columns = new ArrayList<>();
    List<Expression> offsets = new ArrayList<>();
    if (formula.intercept()) {
      columns.add(new Column("1", new Constant(1)));
    }
    boolean needsIntercept = !formula.intercept();
    Map<String, Coding> codings = new HashMap<>();
    Set<List<String>> margins = new HashSet<>();
    for (List<String> term : formula.terms()) {
      Optional<Spelling.Call> offset =
          Spelling.Call.of(term.getFirst()).filter(call -> call.function().equals("offset"));
      if (term.size() == 1 && offset.isPresent()) {
        offsets.add(expression(offset.get().arguments().getFirst(), variables));
        continue;
      }
      List<Column> product = List.of(new Column("", new Constant(1)));
      if (term.size() > HIGHEST_ORDER) {
        throw new NoAnswerException("a term may have at most " + HIGHEST_ORDER + " factors");
      }
      for (String label : term) {
        Coding coding = codings.computeIfAbsent(label, _ -> coding(label, variables));
        boolean contrasts =
            hasMargin(term, label, margins) && coding.hasLevels() && !needsIntercept;
        needsIntercept &= !coding.hasLevels();
        product =
            times(
                product,
                coding.columns().subList(contrasts ? 1 : 0, coding.columns().size()),
                columns.size());
      }
      columns.addAll(product);
      margins.add(term);
    }
    return new Design(columns, offsets);
  }

  /**
   * R's rule: contrasts suffice if the term without this factor lies within an earlier term. Terms
   * come in order of size, so such a term has just the rest, or one factor more.
   *
   * @param margins the earlier terms, and each of them without one factor; it gains this rest
   */
  private static boolean hasMargin(List<String> term, String label, Set<List<String>> margins) {
    List<String> rest = new ArrayList<>(term);
    rest.remove(label);
    return rest.isEmpty() || !margins.add(rest);
  }

  private static List<Column> times(List<Column> left, List<Column> right, int before) {
    if (before + (long) left.size() * right.size() > MAX_COLUMNS) {
      throw new NoAnswerException("a formula may have at most " + MAX_COLUMNS + " coefficients");
    }
    List<Column> product = new ArrayList<>();
    for (Column second : right) {
      for (Column first : left) {
        String name = first.name().isEmpty() ? second.name() : first.name() + ":" + second.name();
        product.add(new Column(name, Rewrite.product(List.of(first.value(), second.value()))));
      }
    }
    return product;
  }

  private static Coding coding(String label, Variables variables) {
    Optional<Spelling.Call> found = Spelling.Call.of(label);
    if (found.isEmpty()) {
      int v = variables.indexOf(Names.unquoted(label));
      Variable variable = variables.get(v);
      return variable.isFinite() && !variable.levels().isNumeric()
          ? levels(v, variable)
          : new Coding(
              List.of(new Column(variable.name(), new Value(v, variable.domain()))), false);
    }
    Spelling.Call call = found.get();
    String first = call.arguments().getFirst();
    boolean factor = Spelling.FACTORS.contains(call.function());
    if ((factor || call.function().equals("I"))
        && call.arguments().size() == 1
        && Spelling.isLogical(Spelling.formula(first, UnaryOperator.identity()))) {
      return logical(label.replace("`", ""), expression(first, variables), variables);
    }
    if (factor) {
      int v = variables.indexOf(Names.unquoted(first));
      return levels(v, variables.get(v));
    }
    if (call.function().equals("poly") && call.arguments().size() > 1) {
      // With free coefficients, orthogonal polynomials span what the powers do.
      String degree = call.arguments().get(1).replaceFirst("^degree\\s*=\\s*", "");
      Expression base = expression(first, variables);
      return new Coding(
          IntStream.rangeClosed(1, Numbers.whole(degree, "the degree of poly()", 1, HIGHEST_DEGREE))
              .mapToObj(k -> new Column("poly(" + first + ")" + k, Rewrite.power(base, k)))
              .toList(),
          false);
    }
    return new Coding(
        List.of(new Column(label.replace("`", ""), expression(label, variables))), false);
  }

  /** R takes a logical value for a factor whose levels are FALSE and TRUE. */
  private static Coding logical(String name, Expression truth, Variables variables) {
    Column falsity = new Column(name + "FALSE", complement(truth, variables));
    return new Coding(List.of(falsity, new Column(name, truth)), true);
  }

  /**
   * Where a comparison fails, by the other levels if there are few. As 1 − truth, the two columns
   * would share a term, which vanishes when their coefficients are equal.
   */
  private static Expression complement(Expression truth, Variables variables) {
    int[] scope = truth.variables();
    double cells =
        IntStream.of(scope)
            .mapToObj(variables::get)
            .mapToDouble(v -> v.isFinite() ? v.levelNames().size() : Double.POSITIVE_INFINITY)
            .reduce(1, (a, b) -> a * b);
    if (cells > MAX_CELLS) {
      return Rewrite.sum(List.of(new Constant(1), truth.negated()));
    }
    List<Expression> others = new ArrayList<>();
    double[] point = new double[variables.size()];
    for (int cell = 0; cell < cells; cell++) {
      List<Expression> indicators = new ArrayList<>();
      int rest = cell;
      for (int v : scope) {
        int levels = variables.get(v).levelNames().size();
        point[v] = rest % levels;
        rest /= levels;
        indicators.add(new Indicator(v, point[v]));
      }
      if (truth.at(point) == 0) {
        others.add(Rewrite.product(indicators));
      }
    }
    return Rewrite.sum(others);
  }

  private static Coding levels(int v, Variable variable) {
    List<String> names = variable.levelNames();
    return new Coding(
        IntStream.range(0, names.size())
            .mapToObj(l -> new Column(variable.name() + names.get(l), new Indicator(v, l)))
            .toList(),
        true);
  }

  private static Expression expression(String text, Variables variables) {
    return ExpressionParser.parse(Spelling.formula(text, UnaryOperator.identity()), variables);
  }
}
