package dev.jointly.internal.quadrature;

import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.Nodes;
import dev.jointly.internal.quadrature.univariate.Quantiles;
import dev.jointly.internal.quadrature.univariate.UnivariateDensity;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/** Redraws one coordinate from its full conditional, by inverting the CDF. Not thread-safe. */
final class ConditionalRedraw {
  /** How many inverse CDFs are cached, over all the axes. Each takes a few kilobytes. */
  private static final int CACHE_ENTRIES = 4096;

  /** A conditional, with ½·|1 − I/S| for its integral I and its sum S over the nodes. */
  private record InverseCdf(Quantiles quantiles, double error) {}

  private final Axis axis;
  private final Nodes nodes;
  private final int[] neighbours;
  private final int capacity;

  /** Keyed by the neighbours' coordinates, which repeat where they are levels, counts or nodes. */
  private final Map<double[], InverseCdf> cache = new TreeMap<>(Arrays::compare);

  ConditionalRedraw(Integrand integrand, Axis axis, Nodes nodes) {
    this.axis = axis;
    this.nodes = nodes;
    neighbours = neighbours(integrand, axis);
    capacity = CACHE_ENTRIES / integrand.axes.size();
  }

  /** The variables that an axis's conditional depends on. */
  static int[] neighbours(Integrand integrand, Axis axis) {
    return integrand.termsOf(axis.variable()).stream()
        .flatMapToInt(part -> Arrays.stream(part.scope()))
        .filter(v -> v != axis.variable())
        .distinct()
        .toArray();
  }

  /** Moves the axis to a quantile of its conditional, and returns the nodes' error there. */
  double apply(IntegrandPoint point, double uniform) {
    double[] key = new double[neighbours.length];
    Arrays.setAll(key, i -> point.coordinates[neighbours[i]]);
    InverseCdf inverse = cache.get(key);
    if (inverse == null) {
      inverse = invert(point.conditional(axis));
      if (cache.size() < capacity) {
        cache.put(key, inverse);
      }
    }
    point.set(axis.variable(), inverse.quantiles.at(uniform));
    return inverse.error;
  }

  private InverseCdf invert(UnivariateDensity conditional) {
    Quantiles quantiles = new Quantiles(conditional);
    double ratio = 0;
    for (int i = 0; i < nodes.size(); i++) {
      ratio +=
          Math.exp(
              nodes.logWeights()[i] + conditional.at(nodes.abscissae()[i]) - quantiles.logMass());
    }
    return new InverseCdf(quantiles, Math.abs(1 - 1 / ratio) / 2);
  }
}
