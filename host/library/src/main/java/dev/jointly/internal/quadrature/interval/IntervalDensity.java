package dev.jointly.internal.quadrature.interval;

import dev.jointly.internal.engine.graph.Incidence;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.VariableTransform;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Bounds on a log density and its slopes, over a box of the axes' coordinates t. Moving one axis
 * costs only the terms that involve it. Not thread-safe.
 */
final class IntervalDensity {
  /** A positive term beyond this size is about to overflow, and no node could lie there. */
  private static final double OVERFLOW_THRESHOLD = 1e150;

  final double[] coefficients;
  final IntervalNode[] terms;

  /** For each axis, the terms that involve it. */
  final int[][] termsOf;

  private final IntervalNode[] nodes;
  private final IntervalNode[][] nodesOf;
  private final double[] from;
  private final double[] to;
  private final Derivative derivative = new Derivative();

  /**
   * Compiles a sum. Finite variables take their whole ranges.
   *
   * @param jacobians whether it becomes the density of t, and not of the values
   */
  IntervalDensity(Polynomial sum, Variables variables, List<Axis> axes, boolean jacobians) {
    NodeCompiler compiler = new NodeCompiler(variables, axes);
    List<IntervalNode> roots = new ArrayList<>();
    for (Term term : sum.terms()) {
      roots.add(compiler.monomial(term.monomial()));
    }
    for (int a = 0; jacobians && a < axes.size(); a++) {
      VariableTransform transform = axes.get(a).transform();
      if (transform.removesEndpoints()) {
        roots.add(compiler.primitive(a, AxisNode.Kind.LOG_FROM_LOW));
      }
      if (transform.removesEndpoints() && transform.range().isBounded()) {
        roots.add(compiler.primitive(a, AxisNode.Kind.LOG_FROM_HIGH));
      }
    }
    terms = roots.toArray(IntervalNode[]::new);
    coefficients = new double[terms.length];
    Arrays.setAll(coefficients, k -> k < sum.terms().size() ? sum.terms().get(k).coefficient() : 1);
    nodes = compiler.nodes.toArray(IntervalNode[]::new);
    termsOf = byAxis(terms, axes.size());
    int[][] dependents = byAxis(nodes, axes.size());
    nodesOf = new IntervalNode[axes.size()][];
    for (int a = 0; a < nodesOf.length; a++) {
      int[] own = dependents[a];
      nodesOf[a] = new IntervalNode[own.length];
      Arrays.setAll(nodesOf[a], k -> nodes[own[k]]);
    }
    from = new double[axes.size()];
    to = new double[axes.size()];
  }

  private static int[][] byAxis(IntervalNode[] nodes, int axes) {
    int[][] scopes = new int[nodes.length][];
    Arrays.setAll(scopes, k -> nodes[k].axes);
    return Incidence.invert(axes, scopes);
  }

  /** Moves to a box, ends included. */
  void set(double[] newFrom, double[] newTo) {
    System.arraycopy(newFrom, 0, from, 0, from.length);
    System.arraycopy(newTo, 0, to, 0, to.length);
    bound(nodes);
  }

  /** Moves one axis. */
  void set(int axis, double newFrom, double newTo) {
    from[axis] = newFrom;
    to[axis] = newTo;
    bound(nodesOf[axis]);
  }

  private void bound(IntervalNode[] stale) {
    for (IntervalNode node : stale) {
      if (node instanceof AxisNode leaf) {
        leaf.setInterval(from[leaf.axes[0]], to[leaf.axes[0]]);
      }
      node.bound();
    }
  }

  double upper(int term) {
    return IntervalNode.times(
        coefficients[term], coefficients[term] > 0 ? terms[term].high : terms[term].low);
  }

  double lower(int term) {
    return IntervalNode.times(
        coefficients[term], coefficients[term] > 0 ? terms[term].low : terms[term].high);
  }

  /** An upper bound over the box, with room for the rounding of the sum. */
  double upper() {
    double sum = 0;
    for (int k = 0; k < terms.length; k++) {
      sum += roundedUp(upper(k));
    }
    return Double.isNaN(sum) ? Double.POSITIVE_INFINITY : sum;
  }

  /** The same for the terms of one axis. */
  double upperOf(int axis) {
    double sum = 0;
    for (int k : termsOf[axis]) {
      sum += roundedUp(upper(k));
    }
    return Double.isNaN(sum) ? Double.POSITIVE_INFINITY : sum;
  }

  private static double roundedUp(double bound) {
    return bound * (bound > 0 ? 1 + 0x1p-50 : 1 - 0x1p-50);
  }

  double lower() {
    double sum = 0;
    for (int k = 0; k < terms.length; k++) {
      sum -= roundedUp(-lower(k));
    }
    return Double.isNaN(sum) ? Double.NEGATIVE_INFINITY : sum;
  }

  /** The size of the terms before they cancel. */
  double magnitude() {
    double sum = 0;
    for (int k = 0; k < terms.length; k++) {
      sum += Math.abs(coefficients[k]) * terms[k].magnitude();
    }
    return sum;
  }

  /** Whether some term of an axis is too large for doubles throughout the box. */
  boolean overflows(int axis) {
    for (int k : termsOf[axis]) {
      if (lower(k) > OVERFLOW_THRESHOLD) {
        return true;
      }
    }
    return false;
  }

  /** Differentiates along an axis. The result holds until the next call. */
  Derivative derivative(int axis) {
    derivative.start(to[axis] - from[axis]);
    for (IntervalNode node : nodesOf[axis]) {
      node.differentiate(derivative);
    }
    double low = 0;
    double high = 0;
    for (int k : termsOf[axis]) {
      double coefficient = coefficients[k];
      IntervalNode term = terms[k];
      low += coefficient * (coefficient > 0 ? term.slopeLow : term.slopeHigh);
      high += coefficient * (coefficient > 0 ? term.slopeHigh : term.slopeLow);
      derivative.unresolved += Math.abs(coefficient) * term.unresolved;
    }
    derivative.low = Double.isNaN(low) ? Double.NEGATIVE_INFINITY : low;
    derivative.high = Double.isNaN(high) ? Double.POSITIVE_INFINITY : high;
    for (IntervalNode node : nodesOf[axis]) {
      node.slopeLow = 0;
      node.slopeHigh = 0;
      node.unresolved = 0;
    }
    return derivative;
  }

  /**
   * Where a kink lies along an axis, if that is the same for all of the other axes' values in the
   * box, and otherwise NaN.
   */
  double locateKink(IntervalNode kink, int axis) {
    double first = from[axis];
    double last = to[axis];
    double spread = kink.width();
    set(axis, first, first);
    boolean rising = kink.low < 0;
    boolean sharp = kink.width() <= 1e-12 * spread;
    double below = first;
    double above = last;
    for (double t = below / 2 + above / 2;
        sharp && t > below && t < above && above - below > 1e-18 * (last - first);
        t = below / 2 + above / 2) {
      set(axis, t, t);
      if ((kink.low < 0) == rising && kink.low != 0) {
        below = t;
      } else {
        above = t;
      }
    }
    set(axis, first, last);
    return sharp && below > first && above < last ? above : Double.NaN;
  }
}
