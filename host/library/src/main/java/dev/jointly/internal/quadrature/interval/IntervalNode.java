package dev.jointly.internal.quadrature.interval;

import dev.jointly.internal.engine.graph.LogSumExp;
import java.util.Arrays;

/**
 * One operation of a formula, in forward-mode interval differentiation. It holds bounds on its
 * value over the current box, and during a {@link Derivative} on its slope along one axis.
 */
abstract class IntervalNode {
  final IntervalNode[] arguments;

  /** The axes that it depends on, ascending. */
  final int[] axes;

  double low;
  double high;
  double slopeLow;
  double slopeHigh;

  /** A bound on the part of its variation that a Gauss rule on the box could miss. */
  double unresolved;

  IntervalNode(int[] axes) {
    this.arguments = new IntervalNode[0];
    this.axes = axes;
  }

  IntervalNode(IntervalNode... arguments) {
    this.arguments = arguments;
    int[] all = {};
    for (IntervalNode argument : arguments) {
      all = union(all, argument.axes);
    }
    axes = all;
  }

  private static int[] union(int[] first, int[] second) {
    if (first.length == 0 || second.length == 0) {
      return first.length == 0 ? second : first;
    }
    int[] all = Arrays.copyOf(first, first.length + second.length);
    int count = first.length;
    for (int axis : second) {
      if (Arrays.binarySearch(first, axis) < 0) {
        all[count++] = axis;
      }
    }
    Arrays.sort(all, 0, count);
    return Arrays.copyOf(all, count);
  }

  /** Bounds the value, from the bounds on the arguments. */
  abstract void bound();

  /** Bounds the slope, from the slopes of the arguments. */
  abstract void differentiate(Derivative along);

  /** What is not a number, as where infinite ends cancel, could be anything. */
  final void setValue(double least, double most) {
    low = Double.isNaN(least) ? Double.NEGATIVE_INFINITY : least;
    high = Double.isNaN(most) ? Double.POSITIVE_INFINITY : most;
  }

  final void setSlope(double least, double most) {
    slopeLow = Double.isNaN(least) ? Double.NEGATIVE_INFINITY : least;
    slopeHigh = Double.isNaN(most) ? Double.POSITIVE_INFINITY : most;
  }

  final double magnitude() {
    return Math.max(-low, high);
  }

  /** The log of {@link #magnitude}, which need not overflow when that does. */
  double logMagnitude() {
    return Math.log(magnitude());
  }

  /** The mignitude: the least absolute value in the interval. */
  final double mignitude() {
    return Math.max(0, Math.max(low, -high));
  }

  final double width() {
    return low == high ? 0 : high - low;
  }

  final double maxAbsSlope() {
    return Math.max(-slopeLow, slopeHigh);
  }

  /** An infinite end is never reached, so zero times it is zero. */
  static double times(double a, double b) {
    double product = a * b;
    return Double.isNaN(product) ? 0 : product;
  }

  /** The least product of a number from a to b and one from c to d. */
  static double minProduct(double a, double b, double c, double d) {
    return -maxProduct(-b, -a, c, d);
  }

  /** The greatest such product. */
  static double maxProduct(double a, double b, double c, double d) {
    double first = times(b, b >= 0 ? d : c);
    double second = times(a, a >= 0 ? d : c);
    return first > second ? first : second;
  }

  /** A number, or a function of finite variables. */
  static final class Constant extends IntervalNode {
    Constant(double least, double most) {
      super(new int[0]);
      setValue(least, most);
    }

    @Override
    void bound() {}

    @Override
    void differentiate(Derivative along) {}
  }

  static final class Sum extends IntervalNode {
    Sum(IntervalNode... terms) {
      super(terms);
    }

    @Override
    void bound() {
      double least = 0;
      double most = 0;
      for (IntervalNode term : arguments) {
        least += term.low;
        most += term.high;
      }
      setValue(least, most);
    }

    @Override
    void differentiate(Derivative along) {
      double least = 0;
      double most = 0;
      unresolved = 0;
      for (IntervalNode term : arguments) {
        least += term.slopeLow;
        most += term.slopeHigh;
        unresolved += term.unresolved;
      }
      setSlope(least, most);
    }
  }

  static final class Product extends IntervalNode {
    private final IntervalNode a;
    private final IntervalNode b;

    Product(IntervalNode a, IntervalNode b) {
      super(a, b);
      this.a = a;
      this.b = b;
    }

    @Override
    void bound() {
      low = minProduct(a.low, a.high, b.low, b.high);
      high = maxProduct(a.low, a.high, b.low, b.high);
    }

    @Override
    double logMagnitude() {
      return a.logMagnitude() + b.logMagnitude();
    }

    @Override
    void differentiate(Derivative along) {
      setSlope(
          minProduct(a.slopeLow, a.slopeHigh, b.low, b.high)
              + minProduct(a.low, a.high, b.slopeLow, b.slopeHigh),
          maxProduct(a.slopeLow, a.slopeHigh, b.low, b.high)
              + maxProduct(a.low, a.high, b.slopeLow, b.slopeHigh));
      unresolved =
          a.unresolved + b.unresolved == 0
              ? 0
              : times(a.unresolved, b.magnitude()) + times(a.magnitude(), b.unresolved);
    }
  }

  /** log Σ exp(argument), which stays in range where the exponentials do not. */
  static final class LogSumExpNode extends IntervalNode {
    /** The change in the log odds of two components that one Gauss rule resolves. */
    private static final double RESOLVED_RANGE = 30;

    LogSumExpNode(IntervalNode... components) {
      super(components);
    }

    @Override
    void bound() {
      double least = Double.NEGATIVE_INFINITY;
      double most = Double.NEGATIVE_INFINITY;
      for (IntervalNode component : arguments) {
        least = LogSumExp.add(least, component.low);
        most = LogSumExp.add(most, component.high);
      }
      setValue(least, most);
    }

    /** The slope is a weighted mean of the components', measured here from the leading one's. */
    @Override
    void differentiate(Derivative along) {
      IntervalNode leading = arguments[0];
      for (IntervalNode component : arguments) {
        leading = component.low > leading.low ? component : leading;
      }
      double least = leading.slopeLow;
      double most = leading.slopeHigh;
      double floor = least;
      double ceiling = most;
      unresolved = leading.unresolved;
      for (IntervalNode other : arguments) {
        if (other.equals(leading) || other.high == Double.NEGATIVE_INFINITY) {
          continue;
        }
        double odds = other.high - leading.low;
        double maxWeight = Double.isNaN(odds) ? 1 : 1 / (1 + Math.exp(-odds));
        double minWeight = Math.exp(other.low - LogSumExp.add(other.low, rest(other)));
        minWeight = Double.isNaN(minWeight) ? 0 : minWeight;
        double below = other.slopeLow - leading.slopeHigh;
        double above = other.slopeHigh - leading.slopeLow;
        least += minProduct(minWeight, maxWeight, below, above);
        most += maxProduct(minWeight, maxWeight, below, above);
        floor = Math.min(floor, other.slopeLow);
        ceiling = Math.max(ceiling, other.slopeHigh);
        unresolved +=
            along.resolves(Math.max(-below, above) / RESOLVED_RANGE)
                ? times(maxWeight, other.unresolved)
                : Double.isNaN(odds) ? Double.POSITIVE_INFINITY : LogSumExp.log1pExp(odds);
      }
      setSlope(least > floor ? least : floor, most < ceiling ? most : ceiling);
    }

    private double rest(IntervalNode skipped) {
      double sum = Double.NEGATIVE_INFINITY;
      for (IntervalNode component : arguments) {
        sum = component.equals(skipped) ? sum : LogSumExp.add(sum, component.high);
      }
      return sum;
    }
  }
}
