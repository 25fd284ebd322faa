package dev.jointly.internal.compatibility;

import dev.jointly.internal.model.Tabulator;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.internal.symbolic.expression.ExpressionWriter;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.internal.symbolic.expression.Rewrite;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.ToDoubleFunction;

/**
 * Reference (corner) coding of terms at y⁰. In its results a finite variable appears only as the
 * indicator of a level other than y⁰, and a function f of one modelled numeric variable stands for
 * f − f(y⁰). A term that does not separate, or that would give too many others, stands for itself.
 */
public final class ReferenceCoding {
  private static final int MAX_CENTRED_FACTORS = 10;
  private static final int MAX_TERMS = 1 << 16;

  private final Variables variables;
  private final double[] reference;
  private final Map<String, Polynomial> tables = new HashMap<>();

  /** A numeric variable whose coordinate in {@code reference} is NaN is not centred. */
  public ReferenceCoding(Variables variables, double[] reference) {
    this.variables = variables;
    this.reference = reference;
  }

  /** A sum, in reference-coded terms. */
  public Polynomial of(Polynomial sum) {
    Polynomial.Builder coded = new Polynomial.Builder();
    for (Term term : sum.terms()) {
      List<Monomial> factors = factors(term.monomial());
      boolean centres = separates(term.monomial()) && countCentred(factors) <= MAX_CENTRED_FACTORS;
      Function<Monomial, List<Term>> parts =
          factor ->
              factor.atom(0) instanceof Atom.Table table
                  ? indicators(table).terms()
                  : plus(factor, centres ? referenceValue(factor) : 0);
      multiply(term, factors, parts).forEach(coded::add);
    }
    return coded.build();
  }

  /** A sum with an offset added to each one-variable factor of the terms that separate. */
  public static Polynomial shifted(Polynomial sum, ToDoubleFunction<Monomial> offset) {
    Polynomial.Builder shifted = new Polynomial.Builder();
    for (Term term : sum.terms()) {
      List<Monomial> factors = factors(term.monomial());
      boolean shifts = separates(term.monomial()) && factors.size() <= MAX_CENTRED_FACTORS;
      multiply(term, factors, factor -> plus(factor, shifts ? offset.applyAsDouble(factor) : 0))
          .forEach(shifted::add);
    }
    return shifted.build();
  }

  private static List<Term> plus(Monomial factor, double offset) {
    return offset == 0 ? List.of(Term.of(factor, 1)) : List.of(Term.of(factor, 1), Term.of(offset));
  }

  /** A term with each factor replaced by a sum, unless that would give too many terms. */
  private static List<Term> multiply(
      Term term, List<Monomial> factors, Function<Monomial, List<Term>> sums) {
    List<Term> product = List.of(term.with(Monomial.ONE));
    for (Monomial factor : factors) {
      List<Term> parts = sums.apply(factor);
      if ((long) product.size() * parts.size() > MAX_TERMS) {
        return List.of(term);
      }
      List<Term> next = new ArrayList<>(product.size() * parts.size());
      for (Term left : product) {
        for (Term right : parts) {
          next.add(left.times(right));
        }
      }
      product = next;
    }
    return product;
  }

  /**
   * Whether a term of a result is a product of one-variable functions that are measured from y⁰.
   */
  boolean isReferenceCoded(Monomial term) {
    for (int i = 0; i < term.size(); i++) {
      if (term.atom(i) instanceof Atom.Table table && level(table) < 0) {
        return false;
      }
    }
    return separates(term) && countCentred(factors(term)) <= MAX_CENTRED_FACTORS;
  }

  /**
   * Whether a term of a result is made of indicators, powers, exponentials and logs of single
   * variables. Distinct terms of that kind are linearly independent.
   */
  boolean isElementary(Monomial term) {
    return term.only(atom -> isElementary(atom)).size() == term.size() && isReferenceCoded(term);
  }

  static boolean isElementary(Atom atom) {
    return switch (atom) {
      case Atom.Table _ -> true;
      case Atom.Coordinate(int _, Range range) -> !range.whole() || !range.isBounded();
      case Atom.Exponential(int _, Range range) -> !range.whole() || !range.isBounded();
      case Atom.Applied log
          when log.function() == MathFunction.LOG && log.argument().terms().size() == 1 -> {
        Monomial inner = log.argument().terms().getFirst().monomial();
        yield inner.size() == 1
            && inner.exponent(0) == 1
            && inner.atom(0) instanceof Atom.Coordinate
            && isElementary(inner.atom(0));
      }
      case Atom.Base _, Atom.Applied _, Atom.Whole _ -> false;
    };
  }

  /** The function that a term of a result stands for. */
  Expression function(Monomial term) {
    if (!isReferenceCoded(term)) {
      return term.expression();
    }
    return Rewrite.product(
        factors(term).stream()
            .map(f -> Rewrite.sum(List.of(new Constant(-referenceValue(f)), f.expression())))
            .toList());
  }

  /**
   * The same, with each f(y⁰) as a formula, so that it is rounded as the function is.
   *
   * @param uncentred the variables whose f(y⁰) is left out
   */
  Expression unfolded(Monomial term, IntPredicate uncentred) {
    if (!isReferenceCoded(term)) {
      return term.expression();
    }
    List<Expression> parts = new ArrayList<>();
    for (Monomial factor : factors(term)) {
      Expression f = factor.expression();
      parts.add(
          referenceValue(factor) == 0 || factor.mentions(uncentred)
              ? f
              : new Sum(List.of(f, Rewrite.substitute(f, v -> reference[v]).negated())));
    }
    return new Product(parts);
  }

  /** A term as a person would write it, without the subtracted f(y⁰). */
  String text(Monomial term) {
    List<Expression> parts = new ArrayList<>();
    for (Monomial factor : factors(term)) {
      int v = factor.atom(0).variable();
      boolean isOne =
          factor.atom(0) instanceof Atom.Table table
              && level(table) >= 0
              && variables.get(v).domain() instanceof Levels levels
              && levels.isNumeric()
              && levels.names().size() == 2
              && levels.number(level(table)) == 1
              && levels.number(1 - level(table)) == 0;
      parts.add(isOne ? new Value(v, variables.get(v).domain()) : factor.expression());
    }
    return ExpressionWriter.write(Rewrite.product(parts), variables);
  }

  /** The level other than y⁰ that a table indicates, or -1 if it is no such indicator. */
  public int level(Atom.Table table) {
    int found = -1;
    for (int level = 0; level < table.values().length; level++) {
      if (table.values()[level] != 0) {
        if (found >= 0 || table.values()[level] != 1) {
          return -1;
        }
        found = level;
      }
    }
    return found == referenceLevel(table.variable()) ? -1 : found;
  }

  private int referenceLevel(int variable) {
    return Double.isNaN(reference[variable]) ? 0 : (int) reference[variable];
  }

  private Polynomial indicators(Atom.Table table) {
    return tables.computeIfAbsent(
        table.variable() + table.key(),
        _ -> {
          double[] values = table.values();
          double base = values[referenceLevel(table.variable())];
          Polynomial.Builder sum = new Polynomial.Builder().add(Term.of(base));
          for (int level = 0; level < values.length; level++) {
            if (values[level] != base) {
              Monomial indicator =
                  Term.indicator(table.variable(), level, values.length).monomial();
              sum.add(
                  new Term(
                      indicator, values[level] - base, Math.abs(values[level]) + Math.abs(base)));
            }
          }
          return sum.build().significant();
        });
  }

  /** A factor's value at y⁰; 0 if it has none there, which is as good for a comparison. */
  private double referenceValue(Monomial factor) {
    Atom first = factor.atom(0);
    if (first instanceof Atom.Table
        || Double.isNaN(reference[first.variable()])
        || variables.get(first.variable()).covariate()) {
      return 0;
    }
    double value = factor.at(reference);
    return Math.abs(value) <= Tabulator.LARGEST ? value : 0;
  }

  private int countCentred(List<Monomial> factors) {
    if (factors.size() <= MAX_CENTRED_FACTORS) {
      return 0;
    }
    return (int) factors.stream().filter(factor -> referenceValue(factor) != 0).count();
  }

  private static boolean separates(Monomial term) {
    for (int i = 0; i < term.size(); i++) {
      if (term.atom(i).variables().length > 1) {
        return false;
      }
    }
    return true;
  }

  /** The atoms, grouped by their first variable, except that a table stands alone. */
  public static List<Monomial> factors(Monomial term) {
    List<Monomial> factors = new ArrayList<>(term.size());
    for (int i = 0; i < term.size(); i++) {
      Monomial factor = Monomial.of(term.atom(i), term.exponent(i));
      if (i > 0
          && term.atom(i - 1).variable() == term.atom(i).variable()
          && !(term.atom(i - 1) instanceof Atom.Table || term.atom(i) instanceof Atom.Table)) {
        factor = Term.of(factors.removeLast(), 1).times(Term.of(factor, 1)).monomial();
      }
      factors.add(factor);
    }
    return factors;
  }
}
