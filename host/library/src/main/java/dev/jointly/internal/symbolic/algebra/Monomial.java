package dev.jointly.internal.symbolic.algebra;

import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.internal.symbolic.expression.Rewrite;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A product of distinct atoms in ascending order, each with an exponent other than 0. */
public final class Monomial implements Comparable<Monomial> {
  /** The empty product. */
  public static final Monomial ONE = new Monomial(new Atom[0], new double[0]);

  private final Atom[] atoms;
  private final double[] exponents;
  private final int hash;

  Monomial(Atom[] atoms, double[] exponents) {
    this.atoms = atoms;
    this.exponents = exponents;
    int mixed = 0;
    for (int i = 0; i < atoms.length; i++) {
      mixed = 0x9E3779B1 * mixed + atoms[i].variable();
      mixed = 0x9E3779B1 * mixed + atoms[i].key().hashCode() + Float.hashCode((float) exponents[i]);
    }
    hash = mixed;
  }

  /** One atom to a power. */
  public static Monomial of(Atom atom, double exponent) {
    return new Monomial(new Atom[] {atom}, new double[] {exponent});
  }

  /** How many atoms it has. */
  public int size() {
    return atoms.length;
  }

  /** An atom, counting from 0. */
  public Atom atom(int index) {
    return atoms[index];
  }

  /** The exponent of an atom. */
  public double exponent(int index) {
    return exponents[index];
  }

  /** The exponent of an atom, which is 0 if the product lacks it. */
  public double exponentOf(Atom atom) {
    for (int i = 0; i < atoms.length; i++) {
      if (atoms[i].compareTo(atom) == 0) {
        return exponents[i];
      }
    }
    return 0;
  }

  /** The product of the atoms that pass a test. */
  public Monomial only(Predicate<Atom> test) {
    int count = 0;
    for (Atom atom : atoms) {
      count += test.test(atom) ? 1 : 0;
    }
    if (count == 0 || count == atoms.length) {
      return count == 0 ? ONE : this;
    }
    Atom[] kept = new Atom[count];
    double[] powers = new double[count];
    for (int i = 0, filled = 0; filled < count; i++) {
      if (test.test(atoms[i])) {
        kept[filled] = atoms[i];
        powers[filled++] = exponents[i];
      }
    }
    return new Monomial(kept, powers);
  }

  /** Whether any of its variables passes a test. */
  public boolean mentions(IntPredicate test) {
    for (Atom atom : atoms) {
      for (int variable : atom.variables()) {
        if (test.test(variable)) {
          return true;
        }
      }
    }
    return false;
  }

  /** Its variables, in ascending order. */
  public int[] variables() {
    int[] all = {};
    for (Atom atom : atoms) {
      for (int variable : atom.variables()) {
        int place = -1 - Arrays.binarySearch(all, variable);
        if (place >= 0) {
          all = Arrays.copyOf(all, all.length + 1);
          System.arraycopy(all, place, all, place + 1, all.length - 1 - place);
          all[place] = variable;
        }
      }
    }
    return all;
  }

  /** The value at a point. A table that is 0 there makes it 0, whatever the other atoms are. */
  public double at(double[] point) {
    double product = 1;
    for (int i = 0; i < atoms.length; i++) {
      double value = at(atoms[i], exponents[i], point);
      if (value == 0 && atoms[i] instanceof Atom.Table) {
        return 0;
      }
      product *= value;
    }
    return product;
  }

  /** The value of one atom to a power. */
  public static double at(Atom atom, double exponent, double[] point) {
    if (atom instanceof Atom.Table table) {
      return table.values()[(int) point[table.variable()]];
    }
    if (atom instanceof Atom.Exponential) {
      return Math.exp(exponent * point[atom.variable()]);
    }
    return power(
        atom instanceof Atom.Coordinate ? point[atom.variable()] : atom.expression().at(point),
        exponent);
  }

  /** As {@link Math#pow}, but quick for the commonest exponents. */
  public static double power(double x, double exponent) {
    return exponent == 1
        ? x
        : exponent == 2
            ? x * x
            : exponent == 3 ? x * x * x : exponent == 4 ? x * x * (x * x) : Math.pow(x, exponent);
  }

  /** The product as a formula. */
  public Expression expression() {
    List<Expression> factors = new ArrayList<>();
    for (int i = 0; i < atoms.length; i++) {
      factors.add(
          atoms[i] instanceof Atom.Exponential(int v, Range range)
              ? new Call(
                  MathFunction.EXP,
                  Rewrite.product(List.of(new Constant(exponents[i]), new Value(v, range))))
              : Rewrite.power(atoms[i].expression(), exponents[i]));
    }
    return Rewrite.product(factors);
  }

  @Override
  public int compareTo(Monomial other) {
    for (int i = 0; i < Math.min(atoms.length, other.atoms.length); i++) {
      int order = atoms[i].compareTo(other.atoms[i]);
      order = order != 0 ? order : Long.compare(rounded(exponents[i]), rounded(other.exponents[i]));
      if (order != 0) {
        return order;
      }
    }
    return Integer.compare(atoms.length, other.atoms.length);
  }

  /** A number without the last bits, which depend on how it was computed. */
  static long rounded(double value) {
    return (Double.doubleToLongBits(value + 0.0) + 32) >> 6;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Monomial that && hash == that.hash && compareTo(that) == 0;
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    StringBuilder key = new StringBuilder();
    for (int i = 0; i < atoms.length; i++) {
      key.append('[').append(atoms[i].variable()).append(atoms[i].key()).append('^');
      key.append(Long.toHexString(rounded(exponents[i]))).append(']');
    }
    return key.toString();
  }

  /** Whether some atom calls Java code. */
  public boolean hasCode() {
    return Arrays.stream(atoms)
        .anyMatch(atom ->
            (atom instanceof Atom.Whole
                    || atom instanceof Atom.Applied
                    || atom instanceof Atom.Base)
                && atom.expression().hasCode());
  }
}
