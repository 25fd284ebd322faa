package dev.jointly.internal.integrability;

import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * A polynomial in one variable.
 *
 * @param coefficients from the constant up; the last is not 0
 */
record UnivariatePolynomial(double[] coefficients) {
  private static final int HIGHEST = 64;

  /** Empty unless the sum is numbers times whole powers of this variable. */
  static Optional<UnivariatePolynomial> of(Polynomial sum, int variable) {
    double[] coefficients = new double[HIGHEST + 1];
    int degree = -1;
    for (Term term : sum.significant().terms()) {
      Monomial monomial = term.monomial();
      double power = monomial.size() == 0 ? 0 : monomial.exponent(0);
      boolean plain =
          monomial.size() == 0
              || (monomial.size() == 1
                  && monomial.atom(0) instanceof Atom.Coordinate(int v, Range _)
                  && v == variable);
      if (!plain
          || term.hasLostSummand()
          || power < 0
          || power > HIGHEST
          || power != Math.rint(power)) {
        return Optional.empty();
      }
      coefficients[(int) power] = term.coefficient();
      degree = Math.max(degree, (int) power);
    }
    return degree < 0
        ? Optional.empty()
        : Optional.of(new UnivariatePolynomial(Arrays.copyOf(coefficients, degree + 1)));
  }

  /** Every root is smaller than this in size. */
  double rootBound() {
    double lead = Math.abs(coefficients[coefficients.length - 1]);
    return 2 + Arrays.stream(coefficients).map(Math::abs).max().orElse(0) / lead;
  }

  /** The real roots, if at most a quadratic is left after a power of the variable is taken out. */
  Optional<List<Double>> roots() {
    int zeros = 0;
    while (coefficients[zeros] == 0) {
      zeros++;
    }
    List<Double> roots = new ArrayList<>(zeros > 0 ? List.of(0.0) : List.of());
    double[] c = Arrays.copyOfRange(coefficients, zeros, coefficients.length);
    if (c.length == 2) {
      roots.add(-c[0] / c[1]);
    } else if (c.length == 3) {
      double discriminant = AsymptoticSeries.add(c[1] * c[1], -4 * c[0] * c[2]);
      if (discriminant >= 0) {
        double q = -(c[1] + Math.copySign(Math.sqrt(discriminant), c[1])) / 2;
        roots.addAll(discriminant == 0 ? List.of(q / c[2]) : List.of(q / c[2], c[0] / q));
      }
    }
    return c.length > 3 ? Optional.empty() : Optional.of(roots);
  }
}
