package dev.jointly.internal.symbolic.algebra;

import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.MathFunction;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Arithmetic on rational functions of atoms in factored form. Each is one {@link Term}, whose
 * {@link Atom.Base} atoms are monic polynomials. Those are factored by trial division among
 * themselves.
 */
final class Fractions {
  /** Numbers that differ by this share of their size are taken to be one. */
  static final double ROUNDING = 0x1p-44;

  /** The number e, whose powers keep a coefficient from overflowing. */
  static final Atom E =
      new Atom.Whole(new Call(MathFunction.EXP, new Constant(1)), new int[] {0}, "e");

  private static final double STRIDE = 256;
  private static final int MAX_DIVISORS = 48;
  private static final int MAX_POWER = 64;

  /** The most products of two terms. */
  private static final int MAX_WORK = 200_000;

  private final NavigableSet<Double> numbers = new TreeSet<>();
  private final Map<String, Atom> atoms = new HashMap<>();
  private final List<Atom.Base> divisors = new ArrayList<>();
  private int work;

  /** How many factors have been met. More of them may factor a sum further. */
  int divisorCount() {
    return divisors.size();
  }

  /** The atom of this description, which is made from a fresh key if it is new. */
  Atom intern(String description, Function<String, Atom> make) {
    String key = "R" + atoms.size();
    return atoms.computeIfAbsent(description, _ -> make.apply(key));
  }

  /** The first number met that equals this one but for rounding. */
  double canonical(double x) {
    double slack = ROUNDING * Math.abs(x);
    if (Math.abs(x - Math.rint(x)) <= slack) {
      return Math.rint(x);
    }
    Double near = numbers.ceiling(x - slack);
    if (near != null && near <= x + slack) {
      return near;
    }
    numbers.add(x);
    return x;
  }

  static Term single(Atom atom, double exponent) {
    return exponent == 0 ? Term.of(1) : Term.of(Monomial.of(atom, exponent), 1);
  }

  Term times(Term a, Term b) {
    if (++work > MAX_WORK) {
      throw new Unreduced();
    }
    Term product = a.times(b);
    if (product.coefficient() == 0) {
      return Term.of(0);
    }
    double log = Math.log(Math.abs(product.coefficient()));
    if (!Double.isFinite(log) || Math.abs(product.coefficient()) < Double.MIN_NORMAL) {
      throw new Unreduced();
    }
    double power = product.monomial().exponentOf(E);
    double kept = STRIDE * Math.rint((log + power) / STRIDE);
    Monomial rest = product.monomial().only(atom -> atom.compareTo(E) != 0);
    Term simplified =
        product.with(Monomial.ONE).times(Math.exp(power - kept)).times(single(E, kept));
    for (int i = 0; i < rest.size(); i++) {
      simplified = simplified.times(single(rest.atom(i), canonical(rest.exponent(i))));
    }
    return simplified;
  }

  /** A whole power. */
  Term power(Term base, double exponent) {
    double log = exponent * Math.log(Math.abs(base.coefficient()));
    Term power =
        Math.abs(log) < STRIDE || base.coefficient() == 0
            ? Term.of(Math.pow(base.coefficient(), exponent))
            : single(E, log).times(Math.pow(Math.signum(base.coefficient()), exponent));
    for (int i = 0; i < base.monomial().size(); i++) {
      power = power.times(single(base.monomial().atom(i), exponent * base.monomial().exponent(i)));
    }
    return times(power, Term.of(1));
  }

  Term sum(List<Term> terms) {
    List<Term> parts = terms.stream().filter(term -> term.coefficient() != 0).toList();
    if (parts.size() <= 1) {
      return parts.isEmpty() ? Term.of(0) : parts.getFirst();
    }
    Term common = content(parts);
    return times(factored(over(parts, common, ROUNDING)), common);
  }

  /** Whether a sum cancels to within a share of the size of its terms. */
  boolean cancels(List<Term> terms, double tolerance) {
    List<Term> parts = terms.stream().filter(term -> term.coefficient() != 0).toList();
    return over(parts, content(parts), tolerance + ROUNDING).terms().isEmpty();
  }

  /** A sum over a common factor, multiplied out. */
  private Polynomial over(List<Term> parts, Term common, double tolerance) {
    Term inverse = power(common, -1);
    Polynomial.Builder sum = new Polynomial.Builder();
    for (Term part : parts) {
      sum.add(opened(times(Term.of(part.monomial(), part.coefficient()), inverse)), 1);
    }
    return beyond(sum, tolerance);
  }

  private static Polynomial beyond(Polynomial.Builder sum, double tolerance) {
    return sum.build().only(term -> Math.abs(term.coefficient()) > tolerance * term.size());
  }

  /** A term with the whole part of each positive power of a sum multiplied out. */
  Polynomial opened(Term term) {
    for (int i = 0; i < term.monomial().size(); i++) {
      double whole = Math.floor(term.monomial().exponent(i));
      if (term.monomial().atom(i) instanceof Atom.Base base && whole >= 1) {
        if (whole > MAX_POWER) {
          throw new Unreduced();
        }
        Polynomial product = Polynomial.of(times(term, single(base, -whole)));
        for (int k = 0; k < whole; k++) {
          product = times(product, base.base());
        }
        Polynomial.Builder sum = new Polynomial.Builder();
        product.terms().forEach(part -> sum.add(opened(part), 1));
        return sum.build();
      }
    }
    return Polynomial.of(term);
  }

  private Polynomial times(Polynomial a, Polynomial b) {
    Polynomial.Builder product = new Polynomial.Builder();
    a.terms().forEach(left -> b.terms().forEach(right -> product.add(times(left, right))));
    return product.build();
  }

  /** Each atom to the lowest power that the terms have. */
  private static Term content(List<Term> terms) {
    Set<Atom> all = new TreeSet<>();
    for (Term term : terms) {
      for (int i = 0; i < term.monomial().size(); i++) {
        all.add(term.monomial().atom(i));
      }
    }
    Term content = Term.of(1);
    for (Atom atom : all) {
      double least =
          terms.stream().mapToDouble(term -> term.monomial().exponentOf(atom)).min().orElse(0);
      content = content.times(single(atom, least));
    }
    return content;
  }

  private Term factored(Polynomial sum) {
    if (sum.terms().size() <= 1) {
      return sum.terms().isEmpty() ? Term.of(0) : sum.terms().getFirst();
    }
    Term content = content(sum.terms());
    Polynomial primitive = times(sum, Polynomial.of(power(content, -1)));
    Term lead = lead(primitive);
    for (Atom.Base divisor : List.copyOf(divisors)) {
      Optional<Polynomial> quotient = divide(primitive, divisor.base());
      if (quotient.isPresent() && quotient.get().terms().size() > 1) {
        return times(content, times(factored(divisor.base()), factored(quotient.get())));
      }
    }
    Polynomial.Builder monic = new Polynomial.Builder();
    for (Term term : primitive.terms()) {
      monic.add(Term.of(term.monomial(), canonical(term.coefficient() / lead.coefficient())));
    }
    Atom.Base base = base(monic.build());
    if (divisors.size() < MAX_DIVISORS && !divisors.contains(base)) {
      divisors.add(base);
    }
    return times(content.times(lead.coefficient()), single(base, 1));
  }

  /** A sum as an atom. */
  Atom.Base base(Polynomial sum) {
    return (Atom.Base)
        intern("B" + sum, key -> new Atom.Base(sum, sum.expression(), sum.variables(), key));
  }

  /** Long division, if it leaves no remainder. */
  private Optional<Polynomial> divide(Polynomial dividend, Polynomial divisor) {
    Term inverse = power(lead(divisor), -1);
    Polynomial.Builder quotient = new Polynomial.Builder();
    Polynomial rest = dividend;
    for (int step = 0; !rest.terms().isEmpty(); step++) {
      Term next = times(lead(rest), inverse);
      if (step > 2 * dividend.terms().size() + 4
          || IntStream.range(0, next.monomial().size())
              .anyMatch(i -> next.monomial().exponent(i) < 0)) {
        return Optional.empty();
      }
      Term part = Term.of(next.monomial(), next.coefficient());
      quotient.add(part);
      rest =
          beyond(
              new Polynomial.Builder().add(rest, 1).add(times(divisor, Polynomial.of(part)), -1),
              ROUNDING);
    }
    return Optional.of(quotient.build());
  }

  /** The first term in lexicographic order. */
  private static Term lead(Polynomial sum) {
    return Collections.max(sum.terms(), (a, b) -> order(a.monomial(), b.monomial()));
  }

  private static int order(Monomial a, Monomial b) {
    for (int i = 0; i < Math.max(a.size(), b.size()); i++) {
      int first = i == a.size() ? 1 : i == b.size() ? -1 : a.atom(i).compareTo(b.atom(i));
      int order = Double.compare(first <= 0 ? a.exponent(i) : 0, first >= 0 ? b.exponent(i) : 0);
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }
}
