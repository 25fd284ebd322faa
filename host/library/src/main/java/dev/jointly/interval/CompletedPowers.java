package dev.jointly.interval;

import dev.jointly.algebra.Algebra;
import dev.jointly.algebra.Atom;
import dev.jointly.algebra.Monomial;
import dev.jointly.algebra.Polynomial;
import dev.jointly.algebra.Term;
import dev.jointly.expression.Bounds;
import dev.jointly.expression.MathFunction;
import dev.jointly.line.Axis;
import dev.jointly.line.LogGammaRemainder;
import dev.jointly.line.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * Rewrites a log density so that its ridges show. Multiplied out, −(x − y)²/ε has large terms that
 * cancel along the ridge, which defeats interval bounds and costs digits. Completing the square, or
 * any even power, takes g·(x + m)ᵏ out of the terms g·xᵏ + k·g·m·xᵏ⁻¹ and leaves the rest.
 */
public final class CompletedPowers {
  private static final int HIGHEST_POWER = 8;

  /** No more powers are completed once this many terms have been handled. */
  private static final int MOST_TERMS = 5_000_000;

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
    CompletedPowers form = new CompletedPowers(algebra, terms, Polynomial.ZERO);
    List<Integer> left = new ArrayList<>(Arrays.stream(terms.variables()).boxed().toList());
    left.removeIf(v -> algebra.variables().get(v).isFinite());
    for (long handled = 0; !left.isEmpty() && handled < MOST_TERMS; ) {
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
    Term top =
        rest.terms().stream()
            .filter(t -> t.monomial().equals(monomial))
            .findAny()
            .orElse(Term.of(0));
    Term gate = without(top, variable);
    if (top.coefficient() == 0 || Bounds.of(gate.expression(), algebra.variables()).high() > 0) {
      return this;
    }
    int[] gated = gate.monomial().variables();
    Monomial own = monomial.only(atom -> atom.variable() == variable);
    Polynomial.Builder inside =
        new Polynomial.Builder().add(Term.of(Monomial.of(own.atom(0), 1), 1));
    boolean ridge = false;
    for (Term term : withPower(rest, variable, power - 1)) {
      Term factor = without(term, variable);
      if (factor.monomial().only(atom -> isAmong(atom, gated)).equals(gate.monomial())) {
        Monomial shift = factor.monomial().only(atom -> !isAmong(atom, gated));
        inside.add(
            new Term(shift, term.coefficient(), term.size())
                .times(1 / (power * top.coefficient())));
        ridge |= factor.monomial().mentions(v -> !algebra.variables().get(v).isFinite());
      }
    }
    if (!ridge) {
      return this;
    }
    Polynomial base = inside.build();
    if (Math.pow(base.terms().size(), power) > MOST_TERMS) {
      return this;
    }
    Polynomial opened = Polynomial.of(gate);
    for (int k = 0; k < power; k++) {
      opened = opened.times(base);
    }
    return new CompletedPowers(
        algebra,
        new Polynomial.Builder().add(rest, 1).add(opened, -1).build().significant(),
        powers.plus(Polynomial.of(gate.times(whole(base, power)))));
  }

  /** The terms in which a variable stands only as this power of itself. */
  private static List<Term> withPower(Polynomial sum, int variable, int power) {
    List<Term> found = new ArrayList<>();
    for (Term term : sum.terms()) {
      Monomial monomial = term.monomial();
      if (monomial.mentions(v -> v == variable)
          && Shape.degree(monomial.only(atom -> isAmong(atom, variable))) == power) {
        found.add(term);
      }
    }
    return found;
  }

  private static Term without(Term term, int variable) {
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
        moved.add(whole(first, 1).times(whole(second, 1)).times(term.coefficient()));
      }
    }
    return moved.build().significant();
  }

  /**
   * The same function with the terms of each power of one variable collected, as in x²·(a − b). The
   * variable is the one whose powers have the most terms.
   */
  static Polynomial collected(Polynomial sum) {
    Map<Monomial, Polynomial.Builder> best = Map.of();
    int most = 0;
    int chosen = -1;
    for (int variable : sum.variables()) {
      Map<Monomial, Polynomial.Builder> powers = new LinkedHashMap<>();
      int count = 0;
      for (Term term : sum.terms()) {
        Monomial own = term.monomial().only(atom -> isAmong(atom, variable));
        if (Shape.degree(own) > 0) {
          powers.computeIfAbsent(own, _ -> new Polynomial.Builder()).add(without(term, variable));
          count += Shape.degree(own);
        }
      }
      if (count > most) {
        best = powers;
        most = count;
        chosen = variable;
      }
    }
    int variable = chosen;
    Polynomial.Builder collected = new Polynomial.Builder();
    collected.add(
        sum.only(term -> Shape.degree(term.monomial().only(atom -> isAmong(atom, variable))) < 0),
        1);
    best.forEach((power, factors) -> {
      Polynomial factor = factors.build();
      collected.add(
          Term.of(power, 1)
              .times(factor.terms().size() == 1 ? factor.terms().getFirst() : whole(factor, 1)));
    });
    return collected.build();
  }

  private static Polynomial fromLowerEnd(Atom.Coordinate x) {
    return Polynomial.of(Term.of(Monomial.of(x, 1), 1)).plus(Polynomial.of(-x.range().low()));
  }

  /** A power of a sum, which is not multiplied out. */
  private static Term whole(Polynomial base, int power) {
    Atom atom = new Atom.Base(base, base.expression(), base.variables(), "C" + base);
    return Term.of(Monomial.of(atom, power), 1);
  }

  /**
   * An upper bound without the ridges of Poisson conditionals, or empty if there are none. Since no
   * probability exceeds 1, z·h − log z! ≤ exp(h), and exp(h) cancels against the other terms.
   */
  static Optional<Polynomial> poissonBound(Polynomial sum, List<Axis> axes, Algebra algebra) {
    Polynomial terms = LogGammaRemainder.restore(sum);
    boolean changed = false;
    for (Axis axis : axes) {
      int v = axis.variable();
      List<Term> linear = withPower(terms, v, 1);
      for (Term term : terms.terms()) {
        OptionalDouble offset = LogGammaRemainder.offset(term.monomial(), v);
        if (offset.isPresent()
            && term.coefficient() == -1
            && offset.getAsDouble() + axis.scale().range().low() >= 1
            && linear.stream().anyMatch(part -> part.monomial().size() > 1)) {
          Polynomial.Builder slope = new Polynomial.Builder();
          linear.forEach(part -> slope.add(without(part, v)));
          terms =
              new Polynomial.Builder()
                  .add(terms.only(part -> !part.equals(term) && !linear.contains(part)), 1)
                  .add(exponential(slope.build(), algebra), 1)
                  .add(slope.build(), 1 - offset.getAsDouble())
                  .build()
                  .significant();
          changed = true;
          break;
        }
      }
    }
    return changed ? Optional.of(terms) : Optional.empty();
  }

  /** The exponential of a sum, with exp(c·log u) as a power of u. */
  private static Polynomial exponential(Polynomial sum, Algebra algebra) {
    Polynomial product = Polynomial.of(1);
    for (Term term : sum.terms()) {
      Monomial monomial = term.monomial();
      product =
          product.times(
              monomial.size() == 1
                      && monomial.exponent(0) == 1
                      && monomial.atom(0) instanceof Atom.Applied log
                      && log.function() == MathFunction.LOG
                  ? algebra.power(log.argument(), term.coefficient())
                  : algebra.apply(MathFunction.EXP, Polynomial.of(term)));
    }
    return product;
  }
}
