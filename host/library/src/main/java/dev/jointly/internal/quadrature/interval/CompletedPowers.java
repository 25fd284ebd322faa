package dev.jointly.internal.quadrature.interval;

import dev.jointly.internal.quadrature.univariate.UnivariateTerm;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Bounds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Rewrites a log density so that its ridges show. Multiplied out, −(x − y)²/ε has large terms that
 * cancel along the ridge, which defeats interval bounds and costs digits. Completing the square, or
 * any even power, takes g·(x + m)ᵏ out of the terms g·xᵏ + k·g·m·xᵏ⁻¹ and leaves the rest.
 */
public final class CompletedPowers {
  private static final int HIGHEST_POWER = 8;

  /** No more powers are completed once this many terms have been handled. */
  private static final int MAX_TERMS = 5_000_000;

  /**
   * The variable whose powers leave the fewest terms goes next. Among more than so many, only the
   * two with the fewest links are tried.
   */
  private static final int FEW_AXES = 12;

  private final Algebra algebra;
  private final Polynomial rest;
  private final Polynomial powers;

  private CompletedPowers(Algebra algebra, Polynomial rest, Polynomial powers) {
    this.algebra = algebra;
    this.rest = rest;
    this.powers = powers;
  }

  /** The same function with its powers completed, or empty if it has none to complete. */
  public static Optional<Polynomial> of(Polynomial terms, Algebra algebra) {
    CompletedPowers form = new CompletedPowers(algebra, terms, Polynomial.ZERO).completeProducts();
    List<Integer> left = new ArrayList<>(Arrays.stream(terms.variables()).boxed().toList());
    left.removeIf(v -> algebra.variables().get(v).isFinite());
    for (long handled = 0; !left.isEmpty() && handled < MAX_TERMS; ) {
      int[] links = new int[algebra.variables().size()];
      for (Term term : form.rest.terms()) {
        int[] scope = term.monomial().variables();
        Arrays.stream(scope).forEach(v -> links[v] += scope.length - 1);
      }
      left.removeIf(v -> links[v] == 0);
      left.sort(Comparator.comparingInt(v -> links[v]));
      CompletedPowers best = null;
      int chosen = 0;
      for (int i = 0; i < Math.min(left.size(), left.size() <= FEW_AXES ? FEW_AXES : 2); i++) {
        CompletedPowers next = form.complete(left.get(i));
        if (best == null || next.rest.terms().size() < best.rest.terms().size()) {
          best = next;
          chosen = left.get(i);
        }
        handled += next.rest.terms().size();
      }
      if (best != null) {
        form = best;
        left.remove(Integer.valueOf(chosen));
      }
    }
    return form.powers.terms().isEmpty()
        ? Optional.empty()
        : Optional.of(form.powers.plus(form.rest));
  }

  /** Completes squares such as (a·b − y)², in which no one variable stands alone. */
  private CompletedPowers completeProducts() {
    CompletedPowers form = this;
    for (Term term : rest.terms()) {
      Monomial squares = term.monomial().only(Atom.Coordinate.class::isInstance);
      if (term.coefficient() < 0
          && squares.size() == 2
          && squares.size() == term.monomial().size()
          && squares.exponent(0) == 2
          && squares.exponent(1) == 2) {
        form = form.completeProduct(term, squares.atom(0), squares.atom(1));
      }
    }
    return form;
  }

  /** Takes the square root a term at a time: a·b first, then a, b and the constant. */
  private CompletedPowers completeProduct(Term square, Atom a, Atom b) {
    Term first = Term.of(Monomial.of(a, 1), 1);
    Term second = Term.of(Monomial.of(b, 1), 1);
    Term product = first.times(second);
    Polynomial base = Polynomial.of(product);
    for (Term lower : List.of(first, second, Term.of(1))) {
      Monomial wanted = product.times(lower).monomial();
      double missing =
          coefficient(rest, wanted) - square.coefficient() * coefficient(base.times(base), wanted);
      base =
          base.plus(Polynomial.of(lower.times(missing / (2 * square.coefficient())))).significant();
    }
    return base.terms().size() == 1 ? this : withCompleted(Term.of(square.coefficient()), base, 2);
  }

  private static double coefficient(Polynomial sum, Monomial monomial) {
    return sum.only(term -> term.monomial().equals(monomial)).terms().stream()
        .mapToDouble(Term::coefficient)
        .sum();
  }

  private CompletedPowers complete(int variable) {
    CompletedPowers form = this;
    for (int power = HIGHEST_POWER; power >= 2; power -= 2) {
      List<Term> leading = withPower(form.rest, variable, power);
      leading.sort(Comparator.comparingInt(term -> -term.monomial().size()));
      for (Term term : leading) {
        form = form.complete(variable, power, term.monomial());
      }
    }
    return form;
  }

  private CompletedPowers complete(int variable, int power, Monomial monomial) {
    Term top = Term.of(monomial, coefficient(rest, monomial));
    Term multiplier = without(top, variable);
    if (top.coefficient() == 0
        || Bounds.of(multiplier.expression(), algebra.variables()).high() > 0) {
      return this;
    }
    int[] multiplierVariables = multiplier.monomial().variables();
    Monomial own = monomial.only(atom -> atom.variable() == variable);
    Polynomial.Builder inside =
        new Polynomial.Builder().add(Term.of(Monomial.of(own.atom(0), 1), 1));
    boolean ridge = false;
    for (Term term : withPower(rest, variable, power - 1)) {
      Term factor = without(term, variable);
      if (factor
          .monomial()
          .only(atom -> isAmong(atom, multiplierVariables))
          .equals(multiplier.monomial())) {
        Monomial shift = factor.monomial().only(atom -> !isAmong(atom, multiplierVariables));
        inside.add(
            new Term(shift, term.coefficient(), term.size())
                .times(1 / (power * top.coefficient())));
        ridge |= factor.monomial().mentions(v -> !algebra.variables().get(v).isFinite());
      }
    }
    Polynomial base = inside.build();
    return ridge && Math.pow(base.terms().size(), power) <= MAX_TERMS
        ? withCompleted(multiplier, base, power)
        : this;
  }

  /** Moves multiplier·baseᵖ from the rest to the powers. */
  private CompletedPowers withCompleted(Term multiplier, Polynomial base, int power) {
    Polynomial opened = Polynomial.of(multiplier);
    for (int k = 0; k < power; k++) {
      opened = opened.times(base);
    }
    return new CompletedPowers(
        algebra,
        new Polynomial.Builder().add(rest, 1).add(opened, -1).build().significant(),
        powers.plus(Polynomial.of(multiplier.times(unexpanded(base, power)))));
  }

  /** The terms in which a variable stands only as this power of itself. */
  static List<Term> withPower(Polynomial sum, int variable, int power) {
    List<Term> found = new ArrayList<>();
    for (Term term : sum.terms()) {
      Monomial monomial = term.monomial();
      if (monomial.mentions(v -> v == variable)
          && UnivariateTerm.degree(monomial.only(atom -> isAmong(atom, variable))) == power) {
        found.add(term);
      }
    }
    return found;
  }

  static Term without(Term term, int variable) {
    return new Term(
        term.monomial().only(atom -> !isAmong(atom, variable)), term.coefficient(), term.size());
  }

  private static boolean isAmong(Atom atom, int... variables) {
    for (int own : atom.variables()) {
      for (int v : variables) {
        if (own == v) {
          return true;
        }
      }
    }
    return false;
  }

  /**
   * The same function with each c·x·y, for c below 0, measured from the lower ends a and b of the
   * ranges. c·(x − a)·(y − b) is then plainly never positive.
   */
  static Polynomial fromLowerEnds(Polynomial sum) {
    Polynomial.Builder moved = new Polynomial.Builder();
    for (Term term : sum.terms()) {
      Monomial monomial = term.monomial();
      moved.add(term);
      if (term.coefficient() < 0
          && monomial.size() == 2
          && monomial.exponent(0) == 1
          && monomial.exponent(1) == 1
          && monomial.atom(0) instanceof Atom.Coordinate x
          && monomial.atom(1) instanceof Atom.Coordinate y
          && Double.isFinite(x.range().low() + y.range().low())
          && Math.min(x.range().low(), y.range().low()) < 0) {
        Polynomial first = fromLowerEnd(x);
        Polynomial second = fromLowerEnd(y);
        moved.add(first.times(second), -term.coefficient());
        moved.add(unexpanded(first, 1).times(unexpanded(second, 1)).times(term.coefficient()));
      }
    }
    return moved.build().significant();
  }

  private static Polynomial fromLowerEnd(Atom.Coordinate x) {
    return Polynomial.of(Term.of(Monomial.of(x, 1), 1)).plus(Polynomial.of(-x.range().low()));
  }

  /** A power of a sum, which is not multiplied out. */
  private static Term unexpanded(Polynomial base, int power) {
    Atom atom = new Atom.Base(base, base.expression(), base.variables(), "C" + base);
    return Term.of(Monomial.of(atom, power), 1);
  }
}
