package dev.jointly.internal.engine.plan;

import dev.jointly.plan.Method;

/**
 * What a program has to suit.
 *
 * @param maxBytes the memory cap
 * @param device whether it is for a device, whose steps should be few and large
 * @param failures how many programs have found the weights too far apart
 * @param shared whether it is for a cluster, which can only share out whole slices
 * @param setbacks 1 once the even/odd split is ruled out, and 2 once kept cross tables are too
 */
public record PlanLimits(
    long maxBytes, boolean device, int failures, boolean shared, int setbacks) {
  /**
   * The most states in a three-group slice after each failure. Smaller tables disagree less about
   * where the mass is. After the last, only {@link Method#ELIMINATION} is left, which is right for
   * any weights.
   */
  private static final double[] FALLBACK_STATES = {0x1p30, 0x1p27, 0x1p24, 0x1p21};

  /** A slice that costs no more than this many seconds is small enough to share out. */
  private static final double SHORT_SLICE = 0.25;

  /** The limits for a first try. */
  public PlanLimits(long maxBytes, boolean device, int failures, boolean shared) {
    this(maxBytes, device, failures, shared, 0);
  }

  /** The same limits, without the method of a program that kept its cross tables and gave up. */
  public PlanLimits after(Program failed) {
    int more = failed.method() == Method.EVEN_ODD ? 1 : 2;
    return new PlanLimits(maxBytes, device, failures, shared, more);
  }

  /** The same limits, without the even/odd split. */
  public PlanLimits withoutSplit() {
    return new PlanLimits(maxBytes, device, failures, shared, Math.max(setbacks, 1));
  }

  /** Whether the even/odd split may be used. */
  public boolean allowsSplit() {
    return setbacks == 0;
  }

  boolean allowsKeptTables() {
    return failures == 0 && setbacks < 2;
  }

  /**
   * The most states in a slice of a product that keeps its tables. Marginals take more products,
   * and shorter sums leave them more room to cancel. A device idles while the host prepares each
   * slice.
   */
  double scaledSliceStates(Goal goal) {
    if (device) {
      return goal.hasBackwardPass() ? 0x1p39 : 0x1p41;
    }
    return shared || goal.hasBackwardPass() ? 0x1p32 : 0x1p34;
  }

  /** The same limits after one more failure. */
  public PlanLimits afterFailure() {
    return new PlanLimits(maxBytes, device, failures + 1, shared, 2);
  }

  boolean allowsThreeGroups() {
    return failures <= FALLBACK_STATES.length;
  }

  /**
   * What programs are compared by. On a cluster, each halving of a long slice is worth 7% more
   * work. The cluster's size plays no part, so that it cannot change an answer's bits.
   */
  double price(Program program) {
    double cost = program.work().cost();
    return wantsMoreSlices(program)
        ? cost * StrictMath.pow(cost / program.slices() / SHORT_SLICE, 0.1)
        : cost;
  }

  /** Whether a program's slices are too long to keep a cluster busy. */
  boolean wantsMoreSlices(Program program) {
    return shared && program.work().cost() > SHORT_SLICE * program.slices();
  }

  /**
   * A three-group slice this large repays building its tables, and is still quick to cancel. On the
   * processor, tables that are not stored in blocks are slow unless they stay in the last cache.
   */
  double sliceStates(Goal goal) {
    if (failures > 0) {
      return FALLBACK_STATES[failures - 1];
    }
    return device ? 0x1p38 : blocked(goal) ? (shared ? 0x1p32 : 0x1p34) : 0x1p28;
  }

  /** Whether three-group tables are stored in blocks, which the backward pass cannot read. */
  boolean blocked(Goal goal) {
    return !device && !goal.hasBackwardPass();
  }
}
