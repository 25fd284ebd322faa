package dev.jointly.interval;

import dev.jointly.algebra.Atom;
import dev.jointly.algebra.Monomial;
import dev.jointly.algebra.Polynomial;
import dev.jointly.algebra.Term;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Carries out the divisions in a sum. Integrating out a normal variable leaves terms such as t²/(t
 * + d) − t, which cancel for large t; as −d + d²/(t + d) they do not.
 */
final class PartialFractions {
  private static final int MOST_STEPS = 100_000;

  private final Comparator<Term> leading;
  private final Polynomial.Builder sum = new Polynomial.Builder();
  private int steps;

  private PartialFractions(Comparator<Term> leading) {
    this.leading = leading;
  }

  /**
   * The function as it is, and divided by the last and by the first term of each denominator; or
   * nothing, if there is nothing to divide.
   */
  static List<Polynomial> of(Polynomial terms) {
    Comparator<Term> order = Comparator.comparing(Term::monomial);
    List<Polynomial> forms =
        Stream.of(order, order.reversed())
            .map(PartialFractions::new)
            .flatMap(division -> division.divide(terms))
            .toList();
    boolean same =
        forms.size() == 2 && forms.getFirst().toString().equals(forms.getLast().toString());
    return forms.isEmpty()
        ? forms
        : Stream.concat(Stream.of(terms), forms.stream().limit(same ? 1 : 2)).toList();
  }

  private Stream<Polynomial> divide(Polynomial terms) {
    terms.terms().forEach(this::add);
    return steps == 0 ? Stream.empty() : Stream.of(sum.build().significant());
  }

  /** With the denominator B = L + R, a factor L/B becomes 1 − R/B. */
  private void add(Term term) {
    Monomial monomial = term.monomial();
    for (int i = 0; i < monomial.size() && steps < MOST_STEPS; i++) {
      if (monomial.atom(i) instanceof Atom.Base base
          && monomial.exponent(i) < 0
          && monomial.exponent(i) == Math.rint(monomial.exponent(i))) {
        Term lead =
            base.base().terms().stream()
                .filter(t -> t.monomial().size() > 0)
                .max(leading)
                .orElseThrow();
        if (divides(lead.monomial(), monomial)) {
          steps++;
          Term quotient = term.times(reciprocal(lead));
          add(quotient.times(Term.of(Monomial.of(base, 1), 1)));
          base.base().terms().stream()
              .filter(part -> !part.equals(lead))
              .forEach(part -> add(quotient.times(part).times(-1)));
          return;
        }
      }
    }
    sum.add(term);
  }

  private static boolean divides(Monomial divisor, Monomial monomial) {
    for (int i = 0; i < divisor.size(); i++) {
      Atom atom = divisor.atom(i);
      Monomial own = monomial.only(other -> other.compareTo(atom) == 0);
      if (atom instanceof Atom.Table
          || own.size() == 0
          || own.exponent(0) / divisor.exponent(i) < 1
          || own.exponent(0) / divisor.exponent(i) > 16) {
        return false;
      }
    }
    return true;
  }

  private static Term reciprocal(Term term) {
    Term reciprocal = Term.of(1 / term.coefficient());
    for (int i = 0; i < term.monomial().size(); i++) {
      Monomial inverse = Monomial.of(term.monomial().atom(i), -term.monomial().exponent(i));
      reciprocal = reciprocal.times(Term.of(inverse, 1));
    }
    return reciprocal;
  }
}
