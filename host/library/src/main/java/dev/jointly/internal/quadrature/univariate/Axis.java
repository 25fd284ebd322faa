package dev.jointly.internal.quadrature.univariate;

import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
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
 * @param kinks the t at which one of them may have a corner, ascending
 */
public record Axis(
    int variable,
    String name,
    VariableTransform scale,
    UnivariateTerm[] shapes,
    int degree,
    boolean smooth,
    double[] kinks) {
  /**
   * The axis for some functions of a variable, and the atoms that it shares with other variables.
   */
  public static Axis of(
      int variable, String name, Range range, UnivariateTerm[] shapes, List<Monomial> shared) {
    int degree = shared.isEmpty() ? 0 : -1;
    for (UnivariateTerm shape : shapes) {
      int own = UnivariateTerm.degree(shape.monomial());
      degree = Math.min(degree, own) < 0 ? -1 : Math.max(degree, own);
    }
    VariableTransform scale = VariableTransform.of(range, degree < 0);
    if (degree >= 0) {
      return new Axis(variable, name, scale, shapes, degree, true, new double[0]);
    }
    boolean smooth =
        Stream.concat(Arrays.stream(shapes).map(UnivariateTerm::monomial), shared.stream())
            .allMatch(Axis::isSmooth);
    double[] kinks =
        Arrays.stream(shapes)
            .flatMapToDouble(UnivariateTerm::kinks)
            .filter(y -> y > range.low() && y < range.high())
            .map(y -> range.whole() ? Math.ceil(y) : scale.locate(y))
            .distinct()
            .sorted()
            .toArray();
    return new Axis(variable, name, scale, shapes, degree, smooth, kinks);
  }

  private static boolean isSmooth(Monomial monomial) {
    for (int i = 0; i < monomial.size(); i++) {
      List<Term> inside =
          UnivariateTerm.inner(monomial.atom(i)).map(Polynomial::terms).orElse(List.of());
      if (UnivariateTerm.isUnread(monomial.atom(i))
          || !inside.stream().allMatch(term -> isSmooth(term.monomial()))) {
        return false;
      }
    }
    return true;
  }

  /** The same axis with further places at which a cell must end. */
  public Axis withKinks(DoubleStream more) {
    double[] all = DoubleStream.concat(Arrays.stream(kinks), more).distinct().sorted().toArray();
    return new Axis(variable, name, scale, shapes, degree, smooth, all);
  }

  /** Whether it takes whole numbers only. */
  public boolean isCount() {
    return scale.range().whole();
  }

  /** Where the last cell ends. A cell of a count holds its first number and not its last. */
  public double end() {
    return scale.last() + (isCount() ? 1 : 0);
  }

  /**
   * Where to halve a cell: at a kink, or at a round binary number, which other cells will share.
   */
  public double middle(double from, double to) {
    for (double kink : kinks) {
      if (kink > from && kink < to) {
        return kink;
      }
    }
    return roundMiddle(from, to);
  }

  /** The round binary number that is nearest to the middle of a cell. */
  public double roundMiddle(double from, double to) {
    double step = Math.scalb(1.0, Math.getExponent(to - from) - 1);
    step = isCount() ? Math.max(step, 1) : step;
    return Math.rint((from / 2 + to / 2) / step) * step + 0.0;
  }

  /** A rule in t for one cell, with at most so many nodes unless a count must be listed in full. */
  public QuadratureRule rule(double from, double to, int nodes) {
    if (!isCount()) {
      return QuadratureRule.legendre(nodes).moved(from, to - from);
    }
    return QuadratureRule.ofWholeNumbers(to - from, smooth ? nodes : Integer.MAX_VALUE)
        .moved(from, 1);
  }
}
