package dev.jointly.internal.quadrature.univariate;

import dev.jointly.internal.engine.graph.CumulativeWeights;
import java.util.Arrays;
import java.util.List;

/** The quantile function of a univariate density. Not thread-safe. */
public final class Quantiles {
  /** As many as resolved each cell, and so enough for any part of one. */
  private static final int NODES = 24;

  /** Mass this far below the total, in logs, is less than a uniform number can tell. */
  private static final double LOG_CUTOFF = 40;

  /** Newton's method squares the error, so a step from this near ends within rounding. */
  private static final double NEWTON_TOLERANCE = 1e-8;

  private static final int MAX_STEPS = 200;

  private final UnivariateDensity density;
  private final Axis axis;
  private final double logMass;
  private final List<AdaptiveQuadrature.Cell> cells;
  private final QuadratureRule nodes;

  /** The running sum of the nodes' probabilities, and the first node of each cell. */
  private final double[] cumulative;

  private final int[] firsts;

  /** Integrates a density, as {@link AdaptiveQuadrature} does. */
  public Quantiles(UnivariateDensity density) {
    this.density = density;
    axis = density.axis();
    AdaptiveQuadrature discretisation = new AdaptiveQuadrature(density, LOG_CUTOFF);
    logMass = discretisation.logMass();
    cells = discretisation.cells();
    nodes = discretisation.distribution();
    cumulative = new double[nodes.weights().length];
    firsts = new int[cells.size()];
    double sum = 0;
    for (int i = 0, cell = 0; i < cumulative.length; i++) {
      sum += nodes.weights()[i];
      cumulative[i] = sum;
      if (cell < firsts.length && nodes.nodes()[i] >= cells.get(cell).from()) {
        firsts[cell++] = i;
      }
    }
  }

  /** The log of the density's integral. */
  public double logMass() {
    return logMass;
  }

  /** The quantile of t at a probability; for a count, the first value whose CDF exceeds it. */
  public double at(double probability) {
    int node = CumulativeWeights.locate(cumulative, probability);
    int found = Arrays.binarySearch(firsts, node);
    int index = found < 0 ? -found - 2 : found;
    AdaptiveQuadrature.Cell cell = cells.get(index);
    double mass =
        probability * cumulative[cumulative.length - 1]
            - (index == 0 ? 0 : cumulative[firsts[index] - 1]);
    if (!axis.isCount()) {
      return solve(cell, mass, nodes.nodes()[node]);
    }
    return cell.width() <= NODES ? nodes.nodes()[node] : bisect(cell, mass);
  }

  private double solve(AdaptiveQuadrature.Cell cell, double mass, double guess) {
    double low = cell.from();
    double high = cell.to();
    double t = guess;
    for (int step = 0; step < MAX_STEPS; step++) {
      double excess = massBetween(cell.from(), t) - mass;
      low = excess < 0 ? t : low;
      high = excess < 0 ? high : t;
      double next = t - excess / Math.exp(density.at(t) - logMass);
      boolean inside = next >= low && next <= high;
      if (inside && Math.abs(next - t) <= NEWTON_TOLERANCE * cell.width()) {
        return next;
      }
      t = inside ? next : low / 2 + high / 2;
    }
    return t;
  }

  private double bisect(AdaptiveQuadrature.Cell cell, double mass) {
    double low = cell.from();
    double high = cell.to();
    double left = mass;
    while (high - low > Math.max(1, Math.ulp(high))) {
      double middle = Math.floor(low / 2 + high / 2);
      double lower = massBetween(low, middle);
      if (lower > left) {
        high = middle;
      } else {
        low = middle;
        left -= lower;
      }
    }
    return low;
  }

  private double massBetween(double from, double to) {
    QuadratureRule rule = axis.rule(from, to, NODES);
    double sum = 0;
    for (int i = 0; i < rule.nodes().length; i++) {
      sum += rule.weights()[i] * Math.exp(density.at(rule.nodes()[i]) - logMass);
    }
    return sum;
  }
}
