package dev.jointly.internal.quadrature.univariate;

import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Expression.Opaque;
import dev.jointly.internal.symbolic.expression.MathFunction;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;
import org.apache.commons.numbers.gamma.LogGamma;

/**
 * log Γ(c + y) less its tangent at y = 0, for a large c. A Poisson's log density is the small
 * difference of y·log λ and log Γ, and keeps its digits only if their linear parts cancel first.
 *
 * @param original log Γ(c + y)
 * @param linear y
 */
public record LogGammaRemainder(Monomial original, Monomial linear, double centre)
    implements ToDoubleFunction<double[]> {
  /** From here on, three terms of Stirling's series are exact to rounding. */
  private static final double LARGE = 100;

  /** The sum, with each log Γ(c + y) that has a large c split into a tangent and a remainder. */
  public static Polynomial split(Polynomial sum) {
    return replace(sum, true);
  }

  /** The sum as it was before {@link #split}. */
  public static Polynomial restore(Polynomial sum) {
    return replace(sum, false);
  }

  private static Polynomial replace(Polynomial sum, boolean splitting) {
    if (sum.terms().stream().allMatch(term -> find(term.monomial(), splitting).isEmpty())) {
      return sum;
    }
    Polynomial.Builder replaced = new Polynomial.Builder();
    for (Term term : sum.terms()) {
      LogGammaRemainder found = find(term.monomial(), splitting).orElse(null);
      if (found == null) {
        replaced.add(term);
        continue;
      }
      Monomial before = splitting ? found.original : found.monomial();
      Term others = term.times(Term.of(Monomial.of(before.atom(0), -1), 1));
      double sign = splitting ? 1 : -1;
      replaced.add(others.times(Term.of(splitting ? found.monomial() : found.original, 1)));
      replaced.add(others.times(Term.of(found.linear, sign * found.tangentSlope())));
      replaced.add(others.times(sign * LogGamma.value(found.centre)));
    }
    // What the tangent leaves of a slope is small, and yet no mere rounding.
    Polynomial.Builder kept = new Polynomial.Builder();
    for (Term term : replaced.build().terms()) {
      kept.add(splitting ? Term.of(term.monomial(), term.coefficient()) : term);
    }
    return kept.build();
  }

  private static Optional<LogGammaRemainder> find(Monomial monomial, boolean splitting) {
    for (int i = 0; i < monomial.size(); i++) {
      Atom atom = monomial.atom(i);
      Optional<LogGammaRemainder> found =
          splitting ? ofLogGamma(atom).filter(own -> own.centre >= LARGE) : of(atom);
      if (found.isPresent() && monomial.exponent(i) == 1) {
        return found;
      }
    }
    return Optional.empty();
  }

  private static Optional<LogGammaRemainder> ofLogGamma(Atom atom) {
    if (!(atom instanceof Atom.Applied applied) || applied.function() != MathFunction.LGAMMA) {
      return Optional.empty();
    }
    Polynomial varying = applied.argument().only(term -> term.monomial().size() > 0);
    Term first = varying.terms().getFirst();
    double centre =
        applied.argument().only(term -> term.monomial().size() == 0).constant().orElse(0);
    return varying.terms().size() == 1
            && UnivariateTerm.degree(first.monomial()) == 1
            && first.coefficient() == 1
        ? Optional.of(new LogGammaRemainder(Monomial.of(atom, 1), first.monomial(), centre))
        : Optional.empty();
  }

  /** The remainder that an atom is, if it is one. */
  public static Optional<LogGammaRemainder> of(Atom atom) {
    return atom instanceof Atom.Whole whole
            && whole.expression() instanceof Opaque opaque
            && opaque.code() instanceof LogGammaRemainder remainder
        ? Optional.of(remainder)
        : Optional.empty();
  }

  /** The c, if a monomial is log Γ(c + y) for this variable. */
  public static OptionalDouble offset(Monomial monomial, int variable) {
    return monomial.size() == 1
            && monomial.exponent(0) == 1
            && monomial.atom(0).variable() == variable
        ? ofLogGamma(monomial.atom(0)).stream().mapToDouble(LogGammaRemainder::centre).findAny()
        : OptionalDouble.empty();
  }

  private Monomial monomial() {
    int[] scope = linear.variables();
    return Monomial.of(new Atom.Whole(new Opaque(scope, this), scope, "R" + original), 1);
  }

  /** The slope of the tangent: the digamma function at c. */
  public double tangentSlope() {
    return Math.log(centre) - 0.5 / centre - 1 / (12 * centre * centre);
  }

  @Override
  public double applyAsDouble(double[] point) {
    return at(point[linear.atom(0).variable()]);
  }

  /** The remainder at y. */
  public double at(double y) {
    double z = centre + y;
    if (z < LARGE) {
      return MathFunction.LGAMMA.apply(Math.max(z, 0))
          - LogGamma.value(centre)
          - y * tangentSlope();
    }
    double w = y / centre;
    double log = Math.log1p(w);
    double deviance = Math.abs(w) < 0.01 ? centre * series(w) : z * log - y;
    return deviance + (w - log) / 2 + w / (12 * centre) + stirling(z) - stirling(centre);
  }

  /** (1 + w)·log(1 + w) − w, for a small w. */
  private static double series(double w) {
    double sum = 0;
    for (int k = 10; k >= 2; k--) {
      sum = 1.0 / (k * (k - 1)) - w * sum;
    }
    return w * w * sum;
  }

  /**
   * What the rounding of the tangents adds to a sum's terms, at each variable's distance from 0 or
   * at one standard deviation, whichever is further.
   */
  public static double rounding(Polynomial sum, IntToDoubleFunction distances) {
    double rounding = 0;
    for (Term term : sum.terms()) {
      LogGammaRemainder found = find(term.monomial(), false).orElse(null);
      if (found != null) {
        double size = Math.abs(term.coefficient());
        double distance = distances.applyAsDouble(found.linear.atom(0).variable());
        rounding +=
            Math.ulp(found.tangentSlope())
                * Math.max(size * distance, Math.sqrt(size * found.centre));
      }
    }
    return rounding;
  }

  private static double stirling(double z) {
    double square = 1 / (z * z);
    return (1.0 / 12 - square * (1.0 / 360 - square / 1260)) / z;
  }
}
