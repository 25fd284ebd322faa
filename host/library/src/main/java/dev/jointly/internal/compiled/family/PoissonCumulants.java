package dev.jointly.internal.compiled.family;

import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.variable.Range;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The cumulant function of one count with the log kernel c·y − log y!. It is eᶜ, and both the mean
 * and the variance of y are eᶜ.
 *
 * @param linear the index of the statistic y; the other one is log y!
 */
record PoissonCumulants(int linear) implements CumulantFunction {
  /** The closed form, if the kernel is that of a Poisson count at all θ and in every row. */
  static Optional<CumulantFunction> of(
      FamilyKernel kernel, int[] integrated, List<Monomial> statistics) {
    int y = integrated[0];
    Range count = Range.COUNT;
    int linear = statistics.indexOf(Monomial.of(new Atom.Coordinate(y, count), 1));
    return integrated.length == 1
            && kernel.hasFamily(y, "poisson")
            && kernel.variables().get(y).domain().equals(count)
            && linear >= 0
            && statistics.size() == 2
        ? Optional.of(new PoissonCumulants(linear))
        : Optional.empty();
  }

  @Override
  public Moments at(double[] c, Tape tape, double weight, @Nullable Scores scores) {
    double rate = Math.exp(c[linear]);
    double[] means = new double[2];
    means[linear] = rate;
    if (scores != null) {
      SparseVector slope = scores.jacobian()[linear];
      slope.addOuter(scores.covariance(), weight * rate, slope);
    }
    return new Moments(rate, means, Math.ulp(rate) * (1 + Math.abs(c[linear])));
  }

  @Override
  public void requireFinite(double[] c, double[] point) {}
}
