package dev.jointly.cuda;

/**
 * How much work one launch may have. The driver of a card that also draws a desktop ends any launch
 * after about two seconds, and the context with it.
 *
 * <p>Only the cutting of a grid into pieces depends on this, so no bit of a result does.
 *
 * @param multiprocessors how many the card has
 * @param kilohertz their peak clock rate
 * @param fastDoubles whether doubles run at a quarter of the rate of floats, or better
 * @param watchdog whether the driver says that it ends long launches
 */
record LaunchBudget(int multiprocessors, int kilohertz, boolean fastDoubles, boolean watchdog) {
  /** An eighth of the watchdog's time, which leaves room for a card that is throttled or shared. */
  static final double SECONDS = 0.25;

  /**
   * An upper bound on the work of one block.
   *
   * @param operations on doubles, where a multiply-add is one
   * @param bytes that go to or from the card's memory if nothing is cached
   */
  record BlockCost(double operations, double bytes) {
    /** The same work where each entry may lie in a 32-byte sector of memory of its own. */
    BlockCost scattered() {
      return new BlockCost(operations, bytes * 32 / Double.BYTES);
    }
  }

  /** The operations allowed for an {@code exp} or a {@code log}, with those around it. */
  static final int TRANSCENDENTAL = 64;

  /** The most blocks in a launch: the same number for every multiprocessor, and at least one. */
  long maxBlocks(BlockCost cost) {
    return Math.clamp((long) (SECONDS / seconds(cost)), 1, Integer.MAX_VALUE / multiprocessors)
        * (long) multiprocessors;
  }

  /** A bound on the time of a launch. */
  double seconds(BlockCost cost, long blocks) {
    return Math.ceilDiv(blocks, multiprocessors) * seconds(cost);
  }

  /**
   * In a cycle, a multiprocessor of a consumer card does two operations on doubles, and one of a
   * card with fast doubles at least 32. The bytes are its share of the slowest memory of each kind.
   */
  private double seconds(BlockCost cost) {
    double cycles =
        fastDoubles
            ? Math.max(cost.operations / 32, cost.bytes / 6)
            : Math.max(cost.operations / 2, cost.bytes / 3);
    return cycles / (1e3 * kilohertz);
  }
}
