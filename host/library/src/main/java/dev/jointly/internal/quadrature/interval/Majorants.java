package dev.jointly.internal.quadrature.interval;

import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.LogGammaRemainder;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.MathFunction;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/** Functions that are nowhere below a log density, and in whose tails less cancels. */
final class Majorants {
  /** The exponential of a larger number could underflow or overflow on its own. */
  private static final double LARGEST_CONSTANT = 100;

  private Majorants() {}

  /** Those that apply, with their powers completed. */
  static List<Polynomial> of(Polynomial terms, List<Axis> axes, Algebra algebra) {
    Polynomial sum = LogGammaRemainder.restore(terms);
    return Stream.of(poissonBound(sum, axes, algebra), logGammaBound(sum, algebra))
        .flatMap(Optional::stream)
        .map(bound -> CompletedPowers.of(bound, algebra).orElse(bound))
        .toList();
  }

  /**
   * An upper bound without the ridges of Poisson conditionals, or empty if there are none. Since no
   * probability exceeds 1, z·h − log z! ≤ exp(h), and exp(h) cancels against the other terms.
   */
  private static Optional<Polynomial> poissonBound(
      Polynomial sum, List<Axis> axes, Algebra algebra) {
    Polynomial terms = sum;
    boolean changed = false;
    for (Axis axis : axes) {
      int v = axis.variable();
      List<Term> linear = CompletedPowers.withPower(terms, v, 1);
      for (Term term : terms.terms()) {
        OptionalDouble offset = LogGammaRemainder.offset(term.monomial(), v);
        if (offset.isPresent()
            && term.coefficient() == -1
            && offset.getAsDouble() + axis.transform().range().low() >= 1
            && linear.stream().anyMatch(part -> part.monomial().size() > 1)) {
          Polynomial.Builder slope = new Polynomial.Builder();
          linear.forEach(part -> slope.add(CompletedPowers.without(part, v)));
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
    double constant = sum.only(term -> term.monomial().size() == 0).constant().orElse(0);
    if (Math.abs(constant) > LARGEST_CONSTANT) {
      return algebra.apply(MathFunction.EXP, sum);
    }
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

  /**
   * An upper bound in which each log Γ(u + c) is measured from the one with the least c, or empty
   * if none has another. Their difference is c times a digamma, and log x − 1/x ≤ ψ(x) ≤ log x.
   */
  private static Optional<Polynomial> logGammaBound(Polynomial sum, Algebra algebra) {
    Map<String, List<Term>> byArgument = new LinkedHashMap<>();
    Polynomial.Builder bound = new Polynomial.Builder();
    for (Term term : sum.terms()) {
      Monomial monomial = term.monomial();
      if (monomial.size() == 1
          && monomial.exponent(0) == 1
          && monomial.atom(0) instanceof Atom.Applied applied
          && applied.function() == MathFunction.LGAMMA) {
        String varying = applied.argument().only(part -> part.monomial().size() > 0).toString();
        byArgument.computeIfAbsent(varying, _ -> new ArrayList<>()).add(term);
      } else {
        bound.add(term);
      }
    }
    for (List<Term> terms : byArgument.values()) {
      terms.sort(Comparator.comparingDouble(Majorants::offset));
      Term least = terms.getFirst();
      for (Term term : terms) {
        bound.add(term.with(least.monomial()));
        double factor = term.coefficient() * (offset(term) - offset(least));
        if (factor != 0) {
          bound.add(algebra.apply(MathFunction.LOG, argument(factor > 0 ? term : least)), factor);
          bound.add(algebra.power(argument(least), -1), Math.max(0, -factor));
        }
      }
    }
    return byArgument.values().stream().anyMatch(terms -> terms.size() > 1)
        ? Optional.of(bound.build().significant())
        : Optional.empty();
  }

  private static Polynomial argument(Term logGamma) {
    return ((Atom.Applied) logGamma.monomial().atom(0)).argument();
  }

  private static double offset(Term logGamma) {
    return argument(logGamma).only(part -> part.monomial().size() == 0).constant().orElse(0);
  }
}
