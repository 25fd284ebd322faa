package dev.jointly.internal.symbolic.algebra;

import dev.jointly.internal.symbolic.expression.MathFunction;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Multiplies sums out, within a limit, and only after common factors have cancelled. */
final class Products {
  /** The most terms that multiplying out may add to one formula. */
  static final int MAX_TERMS = 200_000;

  private static final int MAX_POWER = 64;

  private final Predicate<Monomial> wanted;
  private final Polynomial.Builder result = new Polynomial.Builder();
  private long termsLeft = MAX_TERMS;

  private Products(Predicate<Monomial> wanted) {
    this.wanted = wanted;
  }

  static boolean isNatural(double exponent) {
    return exponent >= 0 && exponent == Math.rint(exponent);
  }

  /** The product, in which a sum stays whole if it may cancel or would make too many terms. */
  static Polynomial multiply(List<Polynomial> factors) {
    boolean whole = false;
    double length = 1;
    int sums = 0;
    for (Polynomial factor : factors) {
      length *= factor.terms().size();
      sums += factor.terms().size() > 1 ? 1 : 0;
      for (Term term : factor.terms()) {
        for (int i = 0; i < term.monomial().size(); i++) {
          whole |= term.monomial().atom(i) instanceof Atom.Base;
        }
      }
    }
    whole |= sums > 1 && length > 64;
    Polynomial product = null;
    for (Polynomial factor : factors) {
      Polynomial next =
          whole && factor.terms().size() > 1
              ? Functions.base(open(factor, _ -> true), factor::expression, 1)
              : factor;
      product = product == null ? next : product.times(next);
    }
    return product == null ? Polynomial.of(1) : product;
  }

  /**
   * Multiplies out the whole positive powers of sums, and keeps the terms that are wanted. A
   * product must be wanted if any of its factors is.
   */
  static Polynomial open(Polynomial sum, Predicate<Monomial> wanted) {
    if (sum.terms().stream().allMatch(term -> toOpen(term.monomial()) < 0)) {
      return sum.only(term -> wanted.test(term.monomial()));
    }
    Products products = new Products(wanted);
    sum.terms().forEach(products::add);
    return products.result.build();
  }

  private void add(Term term) {
    Monomial monomial = term.monomial();
    if (!wanted.test(monomial)) {
      return;
    }
    int index = toOpen(monomial);
    Optional<Polynomial> opened = index < 0 ? Optional.empty() : openOne(term, index);
    if (opened.isEmpty()) {
      result.add(term);
    } else {
      opened.get().terms().forEach(this::add);
    }
  }

  private Optional<Polynomial> openOne(Term term, int index) {
    Atom atom = term.monomial().atom(index);
    Polynomial sum =
        atom instanceof Atom.Base base ? base.base() : ((Atom.Applied) atom).argument();
    Monomial others = term.monomial().only(other -> other.compareTo(atom) != 0);
    Polynomial product = Polynomial.of(term.with(others));
    Polynomial wantedPart = sum.only(part -> wanted.test(part.monomial()));
    for (int left = (int) term.monomial().exponent(index); left > 0; left--) {
      Polynomial.Builder next = new Polynomial.Builder();
      for (Term before : product.terms()) {
        List<Term> parts = (left > 1 || wanted.test(before.monomial()) ? sum : wantedPart).terms();
        termsLeft -= parts.size();
        if (termsLeft < 0) {
          return Optional.empty();
        }
        parts.forEach(part -> next.add(before.times(part)));
      }
      product = next.build();
    }
    return Optional.of(product);
  }

  /** The longest key first, since that sum may hold the reciprocal of another; or -1. */
  private static int toOpen(Monomial monomial) {
    int best = -1;
    for (int i = 0; i < monomial.size(); i++) {
      Atom atom = monomial.atom(i);
      double exponent = monomial.exponent(i);
      boolean opens =
          atom instanceof Atom.Base
              || (atom instanceof Atom.Applied applied
                  && applied.function() == MathFunction.ABS
                  && exponent % 2 == 0);
      if (opens
          && isNatural(exponent)
          && exponent <= MAX_POWER
          && (best < 0 || atom.key().length() > monomial.atom(best).key().length())) {
        best = i;
      }
    }
    return best;
  }
}
