package dev.jointly.internal.quadrature.univariate;

import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.variable.Range;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * A variable that ranges over numbers, with the functions of it that a density uses.
 *
 * @param degree the highest power if they are all whole powers and it shares no atom with another
 *     variable; otherwise -1
 * @param smooth whether they make sense between whole numbers
 * @param breakpoints the t at which one of them may have a kink, ascending
 */
public record Axis(
    int variable,
    String name,
    VariableTransform transform,
    UnivariateTerm[] terms,
    int degree,
    boolean smooth,
    double[] breakpoints) {
  /**
   * The axis for some functions of a variable, and the atoms that it shares with other variables.
   */
  public static Axis of(
      int variable, String name, Range range, UnivariateTerm[] terms, List<Monomial> multivariate) {
    int degree = multivariate.isEmpty() ? 0 : -1;
    for (UnivariateTerm term : terms) {
      int own = UnivariateTerm.degree(term.monomial());
      degree = Math.min(degree, own) < 0 ? -1 : Math.max(degree, own);
    }
    VariableTransform transform = VariableTransform.of(range, degree < 0);
    if (degree >= 0) {
      return new Axis(variable, name, transform, terms, degree, true, new double[0]);
    }
    boolean smooth =
        Stream.concat(Arrays.stream(terms).map(UnivariateTerm::monomial), multivariate.stream())
            .allMatch(Axis::isSmooth);
    double[] breakpoints =
        Arrays.stream(terms)
            .flatMapToDouble(UnivariateTerm::breakpoints)
            .filter(y -> y > range.low() && y < range.high())
            .map(y -> range.whole() ? Math.ceil(y) : transform.inverse(y))
            .distinct()
            .sorted()
            .toArray();
    return new Axis(variable, name, transform, terms, degree, smooth, breakpoints);
  }

  private static boolean isSmooth(Monomial monomial) {
    for (int i = 0; i < monomial.size(); i++) {
      List<Term> inside =
          UnivariateTerm.argument(monomial.atom(i)).map(Polynomial::terms).orElse(List.of());
      if ((UnivariateTerm.isOpaque(monomial.atom(i)) && !isSmoothDerivative(monomial.atom(i)))
          || !inside.stream().allMatch(term -> isSmooth(term.monomial()))) {
        return false;
      }
    }
    return true;
  }

  private static boolean isSmoothDerivative(Atom atom) {
    return UnivariateTerm.specialDerivative(atom)
        .filter(special -> special.function() != MathFunction.ABS && !special.argument().hasCode())
        .isPresent();
  }

  /** The same axis with further breakpoints, at which a cell must end. */
  public Axis withBreakpoints(DoubleStream more) {
    double[] all =
        DoubleStream.concat(Arrays.stream(breakpoints), more).distinct().sorted().toArray();
    return new Axis(variable, name, transform, terms, degree, smooth, all);
  }

  /** Whether it takes whole numbers only. */
  public boolean isCount() {
    return transform.range().whole();
  }

  /** Where the last cell ends. A cell of a count holds its first number and not its last. */
  public double end() {
    return transform.upper() + (isCount() ? 1 : 0);
  }

  /**
   * Where to bisect a cell: at a breakpoint, or else at a dyadic rational, which other cells will
   * share.
   */
  public double splitPoint(double from, double to) {
    for (double breakpoint : breakpoints) {
      if (breakpoint > from && breakpoint < to) {
        return breakpoint;
      }
    }
    return dyadicMidpoint(from, to);
  }

  /** The dyadic rational that is nearest to the middle of a cell. */
  public double dyadicMidpoint(double from, double to) {
    double step = Math.scalb(1.0, Math.getExponent(to - from) - 1);
    step = isCount() ? Math.max(step, 1) : step;
    return Math.rint((from / 2 + to / 2) / step) * step + 0.0;
  }

  /** A rule in t for one cell, with at most so many nodes unless a count must be enumerated. */
  public QuadratureRule rule(double from, double to, int nodes) {
    if (!isCount()) {
      return QuadratureRule.legendre(nodes).affine(from, to - from);
    }
    return QuadratureRule.ofIntegers(to - from, smooth ? nodes : Integer.MAX_VALUE).affine(from, 1);
  }
}
