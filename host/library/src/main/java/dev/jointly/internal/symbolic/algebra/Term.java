package dev.jointly.internal.symbolic.algebra;

import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Rewrite;
import dev.jointly.internal.symbolic.expression.Underflow;
import java.util.Arrays;
import java.util.List;

/**
 * A monomial with its coefficient, which may be 0 if it was written so or has cancelled.
 *
 * @param size the coefficient's size before any cancellation
 * @param least the size of the smallest summand of the coefficient, which rounding may have lost
 */
public record Term(Monomial monomial, double coefficient, double size, double least) {
  /** What cancels to within this share of its size is rounding. */
  private static final double ROUNDING = 0x1p-48;

  /** A term whose summands are not known. */
  public Term(Monomial monomial, double coefficient, double size) {
    this(monomial, coefficient, size, size);
  }

  /** A number. */
  public static Term of(double value) {
    return of(Monomial.ONE, value);
  }

  /** A term in which nothing has cancelled. */
  public static Term of(Monomial monomial, double coefficient) {
    return new Term(monomial, coefficient, Math.abs(coefficient));
  }

  /** A function of one finite variable, from its value at each level. */
  public static Term table(int variable, double[] values) {
    double scale = 0;
    boolean constant = true;
    for (double value : values) {
      scale = Double.isFinite(value) && Math.abs(value) > Math.abs(scale) ? value : scale;
      constant &= value == values[0];
    }
    if (constant) {
      return of(values[0]);
    }
    scale = scale == 0 ? 1 : scale;
    double[] scaled = new double[values.length];
    StringBuilder key = new StringBuilder("T");
    for (int level = 0; level < values.length; level++) {
      scaled[level] = values[level] == 0 ? 0 : Underflow.nonZero(values[level] / scale);
      key.append(Long.toHexString(Monomial.rounded(scaled[level]))).append(',');
    }
    return of(Monomial.of(new Atom.Table(variable, scaled, key.toString()), 1), scale);
  }

  /** 1 where a finite variable with this many levels takes one of them, and otherwise 0. */
  public static Term indicator(int variable, int level, int levels) {
    double[] values = new double[levels];
    values[level] = 1;
    return table(variable, values);
  }

  /** Whether the coefficient is more than what rounding leaves of a zero. */
  public boolean isSignificant() {
    return !Double.isFinite(coefficient) || Math.abs(coefficient) > ROUNDING * size;
  }

  /**
   * Whether some summand of the coefficient is so small beside the others that rounding blurs it.
   */
  public boolean hasLostSummand() {
    return least > 0 && least < 1e-12 * size;
  }

  /** The same coefficient on another monomial. */
  public Term with(Monomial other) {
    return new Term(other, coefficient, size, least);
  }

  /** The sum of this and a term of the same monomial. */
  Term plus(Term other) {
    double smallest =
        least == 0 || other.least == 0 ? least + other.least : Math.min(least, other.least);
    return new Term(monomial, coefficient + other.coefficient, size + other.size, smallest);
  }

  /** This times a number. */
  public Term times(double factor) {
    return new Term(
        monomial,
        Underflow.product(coefficient, factor),
        Underflow.product(size, Math.abs(factor)),
        least * Math.abs(factor));
  }

  /** The product of two terms. It is the number 0 if their tables exclude each other. */
  public Term times(Term other) {
    Monomial left = monomial;
    Monomial right = other.monomial;
    if (left.size() == 0 || right.size() == 0) {
      return product(other, left.size() == 0 ? right : left);
    }
    Atom[] atoms = new Atom[left.size() + right.size()];
    double[] exponents = new double[atoms.length];
    double scale = 1;
    int count = 0;
    for (int i = 0, j = 0; i < left.size() || j < right.size(); ) {
      int order =
          i == left.size() ? 1 : j == right.size() ? -1 : order(left.atom(i), right.atom(j));
      Atom atom = order <= 0 ? left.atom(i) : right.atom(j);
      double first = order <= 0 ? left.exponent(i++) : 0;
      double exponent = first + (order >= 0 ? right.exponent(j++) : 0);
      if (order == 0 && atom instanceof Atom.Table table) {
        Term merged = multiply(table, (Atom.Table) right.atom(j - 1));
        if (merged.coefficient == 0) {
          return merged;
        }
        scale *= merged.coefficient;
        exponent = merged.monomial.size();
        atom = exponent == 0 ? atom : merged.monomial.atom(0);
      }
      if (Math.abs(exponent) > ROUNDING * Math.abs(first)) {
        atoms[count] = atom;
        exponents[count++] = exponent;
      }
    }
    Term product =
        product(other, new Monomial(Arrays.copyOf(atoms, count), Arrays.copyOf(exponents, count)));
    return scale == 1 ? product : product.times(scale);
  }

  private Term product(Term other, Monomial both) {
    return new Term(
        both,
        Underflow.product(coefficient, other.coefficient),
        Underflow.product(size, other.size),
        least * other.least);
  }

  private static int order(Atom a, Atom b) {
    boolean tables = a instanceof Atom.Table && b instanceof Atom.Table;
    return tables ? Integer.compare(a.variable(), b.variable()) : a.compareTo(b);
  }

  private static Term multiply(Atom.Table a, Atom.Table b) {
    double[] values = new double[a.values().length];
    Arrays.setAll(
        values,
        l ->
            a.values()[l] == 0 || b.values()[l] == 0
                ? 0
                : Underflow.product(a.values()[l], b.values()[l]));
    return table(a.variable(), values);
  }

  /** The value at a point. */
  public double at(double[] point) {
    double value = monomial.at(point);
    return value == 0 || coefficient == 0 ? 0 : coefficient * value;
  }

  /** The term as a formula. */
  public Expression expression() {
    return Rewrite.product(List.of(new Constant(coefficient), monomial.expression()));
  }
}
