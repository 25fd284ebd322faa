package dev.jointly.internal.quadrature;

import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.Nodes;
import dev.jointly.internal.quadrature.univariate.Quantiles;
import dev.jointly.internal.quadrature.univariate.UnivariateDensity;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/** Exchanges one axis's node for a value from its conditional. Not thread-safe. */
final class ConditionalRedraw {
  /** How many conditionals all the axes together remember. Each takes a few kilobytes. */
  private static final int REMEMBERED = 4096;

  /** A conditional, with ½·|1 − I/S| for its integral I and its sum S over the nodes. */
  private record Resolved(Quantiles quantiles, double error) {}

  private final Axis axis;
  private final Nodes nodes;
  private final int[] neighbours;
  private final int room;

  /** By the places of the neighbours, which repeat where they are levels, counts or nodes. */
  private final Map<double[], Resolved> known = new TreeMap<>(Arrays::compare);

  ConditionalRedraw(Integrand integrand, Axis axis, Nodes nodes) {
    this.axis = axis;
    this.nodes = nodes;
    neighbours = neighbours(integrand, axis);
    room = REMEMBERED / integrand.axes.size();
  }

  /** The variables that an axis's conditional depends on. */
  static int[] neighbours(Integrand integrand, Axis axis) {
    return integrand.partsOf(axis.variable()).stream()
        .flatMapToInt(part -> Arrays.stream(part.scope()))
        .filter(v -> v != axis.variable())
        .distinct()
        .toArray();
  }

  /** Moves the axis to a quantile of its conditional, and returns the nodes' error there. */
  double apply(IntegrandPoint position, double share) {
    double[] key = new double[neighbours.length];
    Arrays.setAll(key, i -> position.places[neighbours[i]]);
    Resolved resolved = known.get(key);
    if (resolved == null) {
      resolved = resolve(position.curve(axis));
      if (known.size() < room) {
        known.put(key, resolved);
      }
    }
    position.set(axis.variable(), resolved.quantiles.at(share));
    return resolved.error;
  }

  private Resolved resolve(UnivariateDensity curve) {
    Quantiles quantiles = new Quantiles(curve);
    double ratio = 0;
    for (int i = 0; i < nodes.size(); i++) {
      ratio += Math.exp(nodes.logWeights()[i] + curve.at(nodes.spots()[i]) - quantiles.logMass());
    }
    return new Resolved(quantiles, Math.abs(1 - 1 / ratio) / 2);
  }
}
