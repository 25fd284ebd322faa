package dev.jointly.internal.engine.plan;

import dev.jointly.kernels.Kernel;

/**
 * An order of elimination, with the kept variables last.
 *
 * @param bits for each variable that is summed, the base-2 log of the terms in its step, or a bound
 * @param terms how many products all the steps form
 */
record EliminationOrder(int[] variables, double[] bits, double terms) {
  EliminationOrder(int[] variables, double[] bits) {
    this(variables, bits, terms(bits));
  }

  /** The widest step, in bits. */
  double width() {
    double width = 0;
    for (double step : bits) {
      width = Math.max(width, step);
    }
    return width;
  }

  private static double terms(double[] bits) {
    double terms = 0;
    for (double step : bits) {
      terms += states(step);
    }
    return terms;
  }

  /** Two to a power, within 7%, which is near enough for a cost and far quicker than pow. */
  static double states(double bits) {
    double whole = Math.floor(bits);
    return Math.scalb(1 + bits - whole, (int) whole);
  }

  /** About what eliminating costs: each variable takes a leaf or two, and a product. */
  static double cost(double terms, int variables) {
    return Work.of(Kernel.PRODUCT, terms, 3.0 * variables).cost();
  }

  double cost() {
    return cost(terms, bits.length);
  }
}
