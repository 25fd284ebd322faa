package dev.jointly.internal.repair;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.compatibility.Expanded;
import dev.jointly.internal.compatibility.ReferenceCoding;
import dev.jointly.internal.compatibility.SharedTerm;
import dev.jointly.internal.compatibility.SharedTerm.StatedCoefficient;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.ExpressionWriter;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.variable.Range;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Linearises the terms that some conditional lacks and its family could not hold, such as x·y²
 * where y is normal. Each function at fault is replaced by its first-order Taylor expansion at the
 * centre.
 */
record Linearisation(Expanded model, Centre centre) {
  /** A bound on the relative error of a slope, which is found by differences. */
  static final double ACCURACY = 1e-8;

  private static final double STEP = 1e-5;

  /** The conditionals' logs, which are plain sums, with those terms replaced. */
  List<Polynomial> linearise(List<Polynomial> logs) {
    Map<Monomial, Polynomial> replacements = new HashMap<>();
    for (SharedTerm term : SharedTerm.of(model.set(), logs)) {
      List<Conditional> lacking =
          term.coefficients().stream()
              .filter(stated -> stated.parts().isEmpty())
              .map(StatedCoefficient::conditional)
              .map(model.set().conditionals()::get)
              .toList();
      List<Monomial> factors = ReferenceCoding.factors(term.monomial());
      Predicate<Monomial> staysInFamily =
          factor -> lacking.stream().allMatch(conditional -> staysInFamily(conditional, factor));
      if (!factors.stream().allMatch(staysInFamily)) {
        Polynomial product = Polynomial.of(1);
        for (Monomial factor : factors) {
          product =
              product.times(
                  staysInFamily.test(factor)
                      ? Polynomial.of(Term.of(factor, 1))
                      : tangent(factor, staysInFamily));
        }
        replacements.put(term.monomial(), centre.dummyCoded(product));
      }
    }
    return logs.stream().map(log -> replaced(log, replacements)).toList();
  }

  /** A centred term with each function of numbers replaced by its tangent. */
  Polynomial linear(Term term) {
    Polynomial product = Polynomial.of(term.coefficient());
    for (Monomial factor : ReferenceCoding.factors(term.monomial())) {
      boolean isLinear =
          factor.atom(0) instanceof Atom.Table
              || (factor.size() == 1
                  && factor.atom(0) instanceof Atom.Coordinate
                  && factor.exponent(0) == 1);
      product =
          product.times(
              isLinear
                  ? Polynomial.of(Term.of(factor, 1))
                  : centre
                      .centred(tangent(factor, _ -> true))
                      .only(part -> part.monomial().size() > 0));
    }
    return product;
  }

  private static Polynomial replaced(Polynomial log, Map<Monomial, Polynomial> replacements) {
    Polynomial.Builder sum = new Polynomial.Builder();
    for (Term term : log.terms()) {
      Polynomial replacement = replacements.get(term.monomial());
      if (replacement == null) {
        sum.add(term);
      } else {
        sum.add(replacement, term.coefficient());
      }
    }
    return sum.build();
  }

  /** Whether a conditional stays in its family if it gains a term with this factor. */
  private boolean staysInFamily(Conditional conditional, Monomial factor) {
    int[] own = Tables.shared(factor.variables(), conditional.block());
    if (own.length == 0 || conditional.family().isEmpty() || factor.atom(0) instanceof Atom.Table) {
      return true;
    }
    if (factor.size() > 1 || factor.exponent(0) != 1 || factor.variables().length > 1) {
      return false;
    }
    String family = conditional.family().get().name();
    return factor.atom(0) instanceof Atom.Applied applied
        ? applied.function() == MathFunction.LOG
            && (family.equals("beta")
                || (family.equals("gamma") && applied.argument().terms().size() == 1))
        : factor.atom(0) instanceof Atom.Coordinate && !family.equals("beta");
  }

  private Polynomial tangent(Monomial factor, Predicate<Monomial> staysInFamily) {
    double[] point = centre.point().clone();
    double base = factor.at(point);
    Polynomial.Builder tangent = new Polynomial.Builder().add(Term.of(base));
    for (int v : factor.variables()) {
      double central = point[v];
      if (model.variables().get(v).domain() instanceof Range range) {
        Monomial linear = Monomial.of(new Atom.Coordinate(v, range), 1);
        double step = STEP * (central == 0 || range.low() < 0 ? 1 + Math.abs(central) : central);
        point[v] = Math.min(central + step, range.high());
        double high = factor.at(point);
        double width = point[v];
        point[v] = Math.max(central - step, range.low());
        double slope =
            staysInFamily.test(linear) ? (high - factor.at(point)) / (width - point[v]) : 0;
        tangent.add(Term.of(linear, slope)).add(Term.of(-slope * central));
      } else {
        for (int level = 1; level < model.variables().levels()[v]; level++) {
          point[v] = level;
          tangent.add(
              Term.indicator(v, level, model.variables().levels()[v])
                  .times(factor.at(point) - base));
        }
      }
      point[v] = central;
    }
    Polynomial condition = tangent.build();
    if (!condition.terms().stream().allMatch(term -> Double.isFinite(term.coefficient()))) {
      throw new BadInputException(
          "%s has no tangent at the centre; choose a 'reference' inside the range of each variable"
              .formatted(ExpressionWriter.write(factor.expression(), model.variables())));
    }
    return condition;
  }
}
