package dev.jointly.internal.quadrature;

import dev.jointly.internal.quadrature.univariate.Axis;
import java.util.Arrays;
import java.util.Optional;

/**
 * A count that another variable measures precisely gives the density a local mode at each of its
 * values, and coordinate ascent stops at the first. This searches the profile density of the count.
 */
final class CountModes {
  private static final int MAX_COUNTS = 16;
  private static final int MAX_ROUNDS = 40;
  private static final int MAX_DOUBLINGS = 40;

  /** The gain in log density that is worth a move. */
  private static final double MIN_GAIN = 0.01;

  private CountModes() {}

  /** A point higher than a mode, if moving counts and re-optimising their neighbours finds one. */
  static Optional<IntegrandPoint> higherMode(IntegrandPoint mode) {
    IntegrandPoint best = mode;
    for (Axis axis :
        mode.integrand.axes.stream().filter(Axis::isCount).limit(MAX_COUNTS).toList()) {
      for (int round = 0; round < MAX_ROUNDS; round++) {
        double before = best.logDensity();
        best = lineSearch(lineSearch(best, axis, 1), axis, -1);
        if (best.logDensity() == before) {
          break;
        }
      }
    }
    return best.logDensity() > mode.logDensity() + 1 ? Optional.of(best) : Optional.empty();
  }

  /** Takes doubling steps to one side while they gain. */
  private static IntegrandPoint lineSearch(IntegrandPoint start, Axis axis, int side) {
    int count = axis.variable();
    IntegrandPoint best = start;
    for (int doubling = 0; doubling < MAX_DOUBLINGS; doubling++) {
      IntegrandPoint next = best.copy();
      next.set(
          count,
          axis.transform().nearest(best.coordinates[count] + Math.scalb(1.0 * side, doubling)));
      start.integrand.termsOf(count).stream()
          .flatMapToInt(part -> Arrays.stream(part.scope()))
          .filter(other -> other != count)
          .distinct()
          .forEach(next::moveToConditionalMode);
      double gain = next.logDensity() - best.logDensity();
      if (!(gain > MIN_GAIN && Double.isFinite(gain))) {
        break;
      }
      best = next;
    }
    return best;
  }
}
