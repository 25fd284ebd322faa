package dev.jointly.internal.quadrature.univariate;

import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.expression.Bounds;
import dev.jointly.internal.symbolic.expression.Interval;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The log density of one variable, with the others held fixed. Not thread-safe. */
public final class UnivariateDensity {
  /**
   * A term with atoms that the variable shares with others.
   *
   * @param univariate the index of the term's function of the variable alone, or -1
   */
  public record CoupledTerm(double coefficient, int univariate, Monomial multivariate) {}

  /** The error of a sum of terms, relative to their size. */
  public static final double ROUNDING = 0x1p-52;

  private final Axis axis;
  private final double[] coefficients;
  private final List<CoupledTerm> coupledTerms;
  private final double[] point;
  private final double @Nullable [] powers;
  private double magnitude;

  /**
   * The sum of the axis's univariate terms times their coefficients, and of the coupled terms.
   *
   * @param point the other variables; the variable's own coordinate is used as scratch
   */
  public UnivariateDensity(
      Axis axis, double[] coefficients, List<CoupledTerm> coupledTerms, double[] point) {
    this.axis = axis;
    this.coefficients = coefficients;
    this.coupledTerms = coupledTerms;
    this.point = point;
    double[] byPower = axis.degree() < 0 ? null : new double[axis.degree() + 1];
    for (int k = 0; byPower != null && k < coefficients.length; k++) {
      byPower[(int) axis.terms()[k].monomial().exponent(0)] = coefficients[k];
    }
    powers = byPower;
  }

  /** The variable. */
  public Axis axis() {
    return axis;
  }

  /** The coefficient of each power from 0 up, if it is a polynomial. */
  Optional<double[]> powers() {
    return Optional.ofNullable(powers);
  }

  /** The log density of t. What is not a number, as where terms overflow, counts as no density. */
  public double at(double t) {
    if (powers == null) {
      Abscissa abscissa = axis.transform().at(t);
      return at(abscissa) + abscissa.logJacobian();
    }
    double sum = 0;
    magnitude = 0;
    for (int k = powers.length - 1; k > 0; k--) {
      sum = (sum + powers[k]) * t;
      magnitude = (magnitude + Math.abs(powers[k])) * Math.abs(t);
    }
    return Double.isNaN(sum) ? Double.NEGATIVE_INFINITY : sum;
  }

  /** The log density of the value itself. */
  public double at(Abscissa abscissa) {
    if (powers != null) {
      return at(abscissa.value());
    }
    double sum = 0;
    magnitude = 0;
    for (int k = 0; k < coefficients.length; k++) {
      double term =
          coefficients[k] == 0 ? 0 : coefficients[k] * axis.terms()[k].at(abscissa, point);
      sum += term;
      magnitude += Math.abs(term);
    }
    for (CoupledTerm coupled : coupledTerms) {
      point[axis.variable()] = abscissa.value();
      double own =
          coupled.univariate < 0 ? 1 : axis.terms()[coupled.univariate].at(abscissa, point);
      double term = coupled.coefficient * own * coupled.multivariate.at(point);
      sum += term;
      magnitude += Math.abs(term);
    }
    return Double.isNaN(sum) ? Double.NEGATIVE_INFINITY : sum;
  }

  /** The rounding error of the latest value. */
  public double roundingError() {
    return Double.isFinite(magnitude) ? ROUNDING * magnitude : 0;
  }

  /** The atoms that could hide a narrow bump. */
  List<Atom> irregularAtoms() {
    List<Atom> irregular = new ArrayList<>();
    Stream.concat(
            IntStream.range(0, coefficients.length)
                .filter(this::isPresent)
                .mapToObj(k -> axis.terms()[k].monomial()),
            coupledTerms.stream().map(CoupledTerm::multivariate))
        .forEach(monomial ->
            IntStream.range(0, monomial.size())
                .mapToObj(monomial::atom)
                .filter(atom ->
                    UnivariateTerm.isIrregular(atom)
                        && irregular.stream().noneMatch(a -> a.compareTo(atom) == 0))
                .forEach(irregular::add));
    return irregular;
  }

  private boolean isPresent(int term) {
    return coefficients[term] != 0 || coupledTerms.stream().anyMatch(own -> own.univariate == term);
  }

  /** An atom's value at t. */
  double atom(Atom atom, double t) {
    point[axis.variable()] = axis.transform().at(t).value();
    return atom.expression().at(point);
  }

  /** Bounds on an atom between two values of t. */
  Interval atom(Atom atom, double from, double to) {
    Interval own = new Interval(axis.transform().at(from).value(), axis.transform().at(to).value());
    return Bounds.of(atom.expression(), v -> v == axis.variable() ? own : Interval.of(point[v]));
  }
}
