package dev.jointly.internal.symbolic.algebra;

import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Rewrite;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Predicate;

/** A sum of terms with distinct monomials, in the order in which they first arose. Immutable. */
public final class Polynomial {
  /** The empty sum. */
  public static final Polynomial ZERO = new Polynomial(List.of());

  private final List<Term> terms;

  private Polynomial(List<Term> terms) {
    this.terms = terms;
  }

  /** Adds terms up. */
  public static final class Builder {
    private final List<Term> terms = new ArrayList<>();
    private final Map<Monomial, Integer> places = new HashMap<>();

    /** Adds a term. */
    public Builder add(Term term) {
      Integer place = places.putIfAbsent(term.monomial(), terms.size());
      if (place == null) {
        terms.add(term);
      } else {
        terms.set(place, terms.get(place).plus(term));
      }
      return this;
    }

    /** Adds a multiple of a sum. */
    public Builder add(Polynomial sum, double factor) {
      for (Term term : sum.terms) {
        add(factor == 1 ? term : term.times(factor));
      }
      return this;
    }

    /** The sum so far. */
    public Polynomial build() {
      return new Polynomial(List.copyOf(terms));
    }
  }

  /** One term. */
  public static Polynomial of(Term term) {
    return new Polynomial(List.of(term));
  }

  /** A number. */
  public static Polynomial of(double value) {
    return of(Term.of(value));
  }

  /** Its terms. */
  public List<Term> terms() {
    return terms;
  }

  /** The terms that pass a test. */
  public Polynomial only(Predicate<Term> test) {
    List<Term> kept = new ArrayList<>(terms.size());
    for (Term term : terms) {
      if (test.test(term)) {
        kept.add(term);
      }
    }
    return kept.size() == terms.size() ? this : new Polynomial(Collections.unmodifiableList(kept));
  }

  /** Without the terms that are 0, or 0 but for rounding. */
  public Polynomial significant() {
    return only(Term::isSignificant);
  }

  /** Its value if that is the same everywhere, and otherwise empty. */
  public OptionalDouble constant() {
    double value = 0;
    for (Term term : terms) {
      if (term.monomial().size() == 0) {
        value = term.coefficient();
      } else if (term.isSignificant()) {
        return OptionalDouble.empty();
      }
    }
    return OptionalDouble.of(value);
  }

  /** The sum of two. */
  public Polynomial plus(Polynomial other) {
    return new Builder().add(this, 1).add(other, 1).build();
  }

  /** This times a number. */
  public Polynomial times(double factor) {
    List<Term> scaled = new ArrayList<>(terms);
    scaled.replaceAll(term -> term.times(factor));
    return new Polynomial(Collections.unmodifiableList(scaled));
  }

  /** The product of two, multiplied out whatever its length. */
  public Polynomial times(Polynomial other) {
    Builder product = new Builder();
    for (Term left : terms) {
      for (Term right : other.terms) {
        product.add(left.times(right));
      }
    }
    return product.build();
  }

  /** The value at a point. */
  public double at(double[] point) {
    double sum = 0;
    for (Term term : terms) {
      sum += term.at(point);
    }
    return sum;
  }

  /** Its variables, in ascending order. */
  public int[] variables() {
    return terms.stream()
        .flatMapToInt(term -> Arrays.stream(term.monomial().variables()))
        .distinct()
        .sorted()
        .toArray();
  }

  /** The sum as a formula. */
  public Expression expression() {
    return Rewrite.sum(terms.stream().map(Term::expression).toList());
  }

  /** The same text for the same sum, whatever the order of its terms. */
  @Override
  public String toString() {
    List<Term> sorted = new ArrayList<>(terms);
    sorted.sort(Comparator.comparing(Term::monomial));
    StringBuilder key = new StringBuilder("(");
    for (Term term : sorted) {
      key.append(Long.toHexString(Monomial.rounded(term.coefficient())));
      key.append(term.monomial()).append('+');
    }
    return key.append(')').toString();
  }
}
