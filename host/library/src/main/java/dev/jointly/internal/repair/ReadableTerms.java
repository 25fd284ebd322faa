package dev.jointly.internal.repair;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Indicator;
import dev.jointly.internal.symbolic.expression.Expression.Power;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.internal.symbolic.expression.ExpressionWriter;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.internal.symbolic.expression.Rewrite;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Variable;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes functions of finite variables in one canonical basis, so that sums can be compared and
 * read. The basis for a variable is 1 and the indicators of its later levels; if its levels are
 * numbers, the variable itself stands in for the indicator of the second.
 *
 * @param origin what has been subtracted from each variable, which the text puts back
 */
record ReadableTerms(Variables variables, double[] origin) {
  /** The most cells of a table that is turned into terms. */
  static final int MAX_CELLS = 1 << 16;

  /** A coefficient below this share of its size before cancellation is rounding. */
  private static final double ROUNDING = 1e-13;

  private static final MathContext SHORT_DECIMAL = new MathContext(11);

  static boolean isExpandable(Factor table) {
    return table.logValues().length <= MAX_CELLS && !table.hasZero();
  }

  static Polynomial significant(Polynomial sum) {
    return sum.only(term ->
        !Double.isFinite(term.coefficient())
            || Math.abs(term.coefficient()) > ROUNDING * term.size());
  }

  /** A sum and some tables that {@link #isExpandable fit}, as one sum in the basis. */
  Polynomial of(Polynomial sum, List<Factor> tables) {
    Polynomial.Builder all = new Polynomial.Builder();
    for (Term term : sum.terms()) {
      Monomial monomial = term.monomial();
      Polynomial product =
          Polynomial.of(
              new Term(
                  monomial.only(atom -> !isExpandable(atom)), term.coefficient(), term.size()));
      for (int i = 0; i < monomial.size(); i++) {
        if (monomial.atom(i) instanceof Atom.Table table && isExpandable(table)) {
          product = product.times(of(new Factor(table.variables(), table.values())));
        }
      }
      all.add(product, 1);
    }
    tables.forEach(table -> all.add(of(table), 1));
    return significant(all.build());
  }

  private static boolean isExpandable(Atom atom) {
    return atom instanceof Atom.Table table
        && Arrays.stream(table.values()).allMatch(Double::isFinite);
  }

  private Polynomial of(Factor table) {
    int[] scope = table.variables();
    double[] values = table.logValues().clone();
    double[] sizes = Arrays.stream(values).map(Math::abs).toArray();
    for (int axis = scope.length - 1, stride = 1;
        axis >= 0;
        stride *= variables.levels()[scope[axis--]]) {
      int span = stride * variables.levels()[scope[axis]];
      for (int start = 0; start < values.length && span > stride; start += span) {
        for (int first = start; first < start + stride; first++) {
          toBasis(variables.get(scope[axis]).levels(), values, sizes, first, stride);
        }
      }
    }
    Polynomial.Builder sum = new Polynomial.Builder();
    for (int cell = 0; cell < values.length; cell++) {
      if (Math.abs(values[cell]) > ROUNDING * sizes[cell]) {
        Term term = new Term(Monomial.ONE, values[cell], sizes[cell]);
        for (int axis = scope.length - 1, rest = cell;
            axis >= 0;
            rest /= variables.levels()[scope[axis--]]) {
          term = term.times(basis(scope[axis], rest % variables.levels()[scope[axis]]));
        }
        sum.add(term);
      }
    }
    return sum.build();
  }

  /** Turns the values along one line of a table into coefficients, in place. */
  private static void toBasis(
      Levels levels, double[] values, double[] sizes, int first, int stride) {
    if (levels.isNumeric()) {
      double step = levels.number(1) - levels.number(0);
      values[first + stride] = (values[first + stride] - values[first]) / step;
      sizes[first + stride] = (sizes[first + stride] + sizes[first]) / Math.abs(step);
      values[first] -= values[first + stride] * levels.number(0);
      sizes[first] += sizes[first + stride] * Math.abs(levels.number(0));
    }
    for (int level = levels.isNumeric() ? 2 : 1; level < levels.names().size(); level++) {
      double number = levels.isNumeric() ? levels.number(level) : 0;
      values[first + level * stride] -= values[first] + number * values[first + stride];
      sizes[first + level * stride] += sizes[first] + Math.abs(number) * sizes[first + stride];
    }
  }

  private Term basis(int variable, int index) {
    Levels levels = variables.get(variable).levels();
    if (index == 1 && levels.isNumeric()) {
      return Term.table(
          variable,
          IntStream.range(0, levels.names().size()).mapToDouble(levels::number).toArray());
    }
    return index == 0 ? Term.of(1) : Term.indicator(variable, index, levels.names().size());
  }

  /** A sum in the basis as a formula, with the terms in fewest variables first. */
  Expression expression(Polynomial sum) {
    return Rewrite.sum(
        sum.terms().stream()
            .sorted(
                Comparator.comparingInt((Term term) -> term.monomial().size())
                    .thenComparing(Term::monomial))
            .map(this::expression)
            .toList());
  }

  Expression expression(Term term) {
    List<Expression> factors = new ArrayList<>();
    double scale = 1;
    for (int i = 0; i < term.monomial().size(); i++) {
      Atom atom = term.monomial().atom(i);
      Monomial factor = Monomial.of(atom, term.monomial().exponent(i));
      Variable variable = variables.get(atom.variable());
      if (atom instanceof Atom.Table
          && variable.levels().isNumeric()
          && basis(atom.variable(), 1).monomial().equals(factor)) {
        scale *= basis(atom.variable(), 1).coefficient();
        factors.add(new Value(atom.variable(), variable.domain()));
      } else {
        factors.add(factor.expression());
      }
    }
    factors.addFirst(
        new Constant(shortestDecimal(term.coefficient() / scale, term.size() / Math.abs(scale))));
    return Rewrite.product(factors);
  }

  /** The short decimal that a number is, if they differ only by rounding. */
  static double shortestDecimal(double value, double size) {
    double rounded =
        Double.isFinite(value) ? new BigDecimal(value, SHORT_DECIMAL).doubleValue() : value;
    return Math.abs(rounded - value) <= 4 * Math.ulp(size) ? rounded : value;
  }

  String text(Expression formula) {
    return ExpressionWriter.write(simplified(formula), variables);
  }

  /** Without needless brackets and zeros, but with nothing multiplied out. */
  private Expression simplified(Expression x) {
    return switch (x) {
      case Value value when origin[value.variable()] != 0 ->
          new Sum(List.of(value, new Constant(-origin[value.variable()])));
      case Indicator(int v, double at) -> new Indicator(v, at + origin[v]);
      case Sum(List<Expression> terms) -> {
        List<Expression> kept =
            terms.stream()
                .map(this::simplified)
                .filter(term -> !term.equals(new Constant(0)))
                .toList();
        yield kept.size() == 1 ? kept.getFirst() : new Sum(kept);
      }
      case Product(List<Expression> factors) ->
          new Product(
              factors.stream()
                  .map(this::simplified)
                  .flatMap(
                      f -> f instanceof Product inner ? inner.factors().stream() : Stream.of(f))
                  .toList());
      case Power(Expression base, Expression exponent) ->
          new Power(simplified(base), simplified(exponent));
      case Call(MathFunction function, Expression argument) ->
          new Call(function, simplified(argument));
      default -> x;
    };
  }
}
