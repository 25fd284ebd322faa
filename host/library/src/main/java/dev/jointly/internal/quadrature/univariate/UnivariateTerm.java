package dev.jointly.internal.quadrature.univariate;

import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.internal.symbolic.expression.SpecialDerivative;
import dev.jointly.variable.Domain;
import dev.jointly.variable.Range;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;

/** A product of atoms of one variable, evaluated with care near the ends of its range. */
public final class UnivariateTerm {
  /** An atom to a power, with its argument as {@code constant + slope * y} if it is linear. */
  private record Factor(Atom atom, double exponent, double constant, double slope, int end) {}

  private final Monomial monomial;
  private final Factor[] factors;

  /** The term for a monomial whose atoms are all of one variable, with this domain. */
  public UnivariateTerm(Monomial monomial, Domain domain) {
    this.monomial = monomial;
    factors = new Factor[monomial.size()];
    Arrays.setAll(factors, i -> factor(monomial.atom(i), monomial.exponent(i), domain));
  }

  private static Factor factor(Atom atom, double exponent, Domain domain) {
    double constant = 0;
    double slope = atom instanceof Atom.Coordinate ? 1 : Double.NaN;
    Optional<Polynomial> argument = argument(atom).filter(UnivariateTerm::isLinear);
    for (Term term : argument.map(Polynomial::terms).orElse(List.of())) {
      if (term.monomial().size() == 0) {
        constant = term.coefficient();
      } else {
        slope = term.coefficient();
      }
    }
    int end = 0;
    if (domain instanceof Range range && !Double.isNaN(slope)) {
      double edge = slope > 0 ? range.start() : range.high();
      end =
          Math.abs(constant + slope * edge) <= 1e-15 * Math.abs(constant)
              ? (slope > 0 ? -1 : 1)
              : 0;
    }
    return new Factor(atom, exponent, constant, slope, end);
  }

  /** The sum inside an atom, if it has one. */
  public static Optional<Polynomial> argument(Atom atom) {
    return switch (atom) {
      case Atom.Base base -> Optional.of(base.base());
      case Atom.Applied applied -> Optional.of(applied.argument());
      default -> Optional.empty();
    };
  }

  /** Whether an atom could hide a narrow bump between two points at which it is evaluated. */
  public static boolean isIrregular(Atom atom) {
    return isOpaque(atom) || !argument(atom).map(UnivariateTerm::isLinear).orElse(true);
  }

  /** The derivative that an atom is, if it is one of those for which formulas have no name. */
  public static Optional<SpecialDerivative> specialDerivative(Atom atom) {
    return atom instanceof Atom.Whole whole
            && whole.expression() instanceof Expression.Opaque opaque
            && opaque.code() instanceof SpecialDerivative special
        ? Optional.of(special)
        : Optional.empty();
  }

  /** Whether the normal form says nothing of an atom's behaviour. */
  static boolean isOpaque(Atom atom) {
    return atom instanceof Atom.Whole && LogGammaRemainder.of(atom).isEmpty();
  }

  /**
   * Whether an atom may change abruptly at a point that is neither an end nor a known breakpoint.
   * Powers, logs and log Γ of a linear function of one variable do not.
   */
  public static boolean mayVaryAbruptly(Atom atom) {
    return isIrregular(atom)
        || atom.variables().length > 1
        || (atom instanceof Atom.Applied applied
            && !EnumSet.of(MathFunction.LOG, MathFunction.LGAMMA, MathFunction.ABS)
                .contains(applied.function()));
  }

  /** The coefficient of each power from 0 up, if an atom is a log or a power of a polynomial. */
  public static Optional<double[]> polynomialArgument(Atom atom) {
    if (atom instanceof Atom.Coordinate) {
      return Optional.of(new double[] {0, 1});
    }
    List<Term> terms = argument(atom).map(Polynomial::terms).orElse(List.of());
    int highest = 0;
    for (Term term : terms) {
      int degree = term.monomial().size() == 0 ? 0 : degree(term.monomial());
      highest = Math.min(highest, degree) < 0 ? -1 : Math.max(highest, degree);
    }
    if (highest < 1 || !isLogOrPower(atom)) {
      return Optional.empty();
    }
    double[] powers = new double[highest + 1];
    terms.forEach(term -> powers[Math.max(0, degree(term.monomial()))] = term.coefficient());
    return Optional.of(powers);
  }

  private static boolean isLinear(Polynomial sum) {
    for (Term term : sum.terms()) {
      if (term.monomial().size() > 0 && degree(term.monomial()) != 1) {
        return false;
      }
    }
    return true;
  }

  /** The exponent if a monomial is a whole positive power of one variable, and otherwise -1. */
  public static int degree(Monomial monomial) {
    return monomial.size() == 1
            && monomial.atom(0) instanceof Atom.Coordinate
            && monomial.exponent(0) > 0
            && monomial.exponent(0) <= 64
            && monomial.exponent(0) == Math.rint(monomial.exponent(0))
        ? (int) monomial.exponent(0)
        : -1;
  }

  /** The product of a monomial's atoms that depend on one variable alone. */
  public static Monomial factor(Monomial monomial, int variable) {
    return monomial.only(atom -> atom.variable() == variable && atom.variables().length == 1);
  }

  /** The monomial. */
  public Monomial monomial() {
    return monomial;
  }

  /**
   * Whether it is analytic inside the range: a product of powers, exponentials and logs of the
   * distance to an end.
   */
  public boolean isAnalyticInside() {
    for (Factor factor : factors) {
      if (factor.atom instanceof Atom.Whole
          || (argument(factor.atom).isPresent()
              && (factor.end == 0 || !isLogOrPower(factor.atom)))) {
        return false;
      }
    }
    return true;
  }

  /** The values at which the argument of {@code abs}, or of a root or a log, passes through 0. */
  public DoubleStream breakpoints() {
    return Arrays.stream(factors)
        .filter(factor ->
            argument(factor.atom).isPresent() && factor.end == 0 && !Double.isNaN(factor.slope))
        .mapToDouble(factor -> -factor.constant / factor.slope + 0.0);
  }

  /** The value at an abscissa. The variable's coordinate in {@code scratch} is overwritten. */
  public double at(Abscissa abscissa, double[] scratch) {
    double product = 1;
    for (Factor factor : factors) {
      scratch[factor.atom.variable()] = abscissa.value();
      product *= at(factor, abscissa, scratch);
    }
    return product;
  }

  private static double at(Factor factor, Abscissa abscissa, double[] point) {
    double logDistance =
        factor.end < 0
            ? abscissa.logDistanceToLow()
            : factor.end > 0 ? abscissa.logDistanceToHigh() : Double.NaN;
    boolean plain = factor.atom instanceof Atom.Coordinate && abscissa.value() > 1e-290;
    if (Double.isNaN(logDistance) || plain || !isLogOrPower(factor.atom)) {
      return Monomial.at(factor.atom, factor.exponent, point);
    }
    double change = factor.slope * abscissa.value();
    double log =
        factor.constant == 1 && Math.abs(change) < 0.5
            ? Math.log1p(change)
            : logDistance + Math.log(Math.abs(factor.slope));
    return factor.atom instanceof Atom.Applied
        ? Monomial.power(log, factor.exponent)
        : Math.exp(factor.exponent * log);
  }

  private static boolean isLogOrPower(Atom atom) {
    return !(atom instanceof Atom.Applied applied) || applied.function() == MathFunction.LOG;
  }
}
