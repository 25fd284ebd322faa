package dev.jointly.kernels.simd;

import static dev.jointly.kernels.simd.Lanes.COUNT;
import static dev.jointly.kernels.simd.Lanes.WIDE;

import java.lang.foreign.MemorySegment;

/**
 * One trip of a sweep through the registers. It is a radix-8 butterfly: three axes outside the
 * lanes make eight corners, each a vector. They are weighed, and mixed along those axes and along
 * the axes inside the vectors.
 *
 * @param lanes the mixed axes inside a vector
 * @param axes the three axes, as single bits; the mixed ones come first
 * @param mixes how many of them are mixed
 * @param ratios their ratios
 * @param own for each lane axis, a vector of what multiplies an entry before its partner is added
 * @param controls the other axes that the weights depend on
 * @param weights for each state of the controls, a vector for each corner; or none at all
 */
record Pass(
    long lanes,
    long[] axes,
    int mixes,
    double[] ratios,
    double[] own,
    long controls,
    double[] weights,
    boolean weighFirst) {
  static final int LANE_AXES = Integer.numberOfTrailingZeros(COUNT);
  static final long LANE_MASK = COUNT - 1L;
  static final int RADIX_AXES = 3;
  static final int MIN_AXES = LANE_AXES + RADIX_AXES;
  static final int CORNER_ENTRIES = COUNT << RADIX_AXES;

  /** The loops that a pass can take. */
  private enum Form {
    ANY,
    WEIGH,
    MIX,
    MIX_WITH_LANE,
    WEIGH_AND_MIX;

    @SuppressWarnings("ImmutableEnumChecker") // It counts calls for the life of the JVM.
    final JitWarmup warmUp = new JitWarmup();
  }

  private static final Pass BUSY = blank(LANE_MASK, RADIX_AXES, true);
  private static final Pass IDLE = blank(0, 0, false);

  private static Pass blank(long lanes, int mixes, boolean weighFirst) {
    long[] axes = {COUNT, 2L * COUNT, 4L * COUNT};
    double[] zeros = new double[CORNER_ENTRIES];
    return new Pass(lanes, axes, mixes, zeros, zeros, 0, zeros, weighFirst);
  }

  /** The axes along which entries meet, which a block must therefore hold whole. */
  long span() {
    return axes[0] | axes[1] | axes[2];
  }

  /** Works on the block of entries that differ from {@code base} only in the {@code free} axes. */
  void run(MemorySegment memory, long from, long to, long base, long free, long scratch) {
    Form form = form(from == to);
    if (!WIDE) {
      warmUpLoop(form, memory, scratch, 1L << (Long.bitCount(free) - MIN_AXES));
    }
    long outside = free & ~(span() | LANE_MASK);
    // Controls below all other axes change with each step, so that memory is still read in order.
    long cycled = outside & controls & (Long.lowestOneBit((outside & ~controls) | ~free) - 1);
    long varying = outside & controls & ~cycled;
    long walk = (outside & ~varying) * Double.BYTES;
    int cycle = (CORNER_ENTRIES << Long.bitCount(cycled)) - 1;

    long state = 0;
    do {
      long start = (base | state) * Double.BYTES;
      int first = (int) Long.compress(base | state, controls) * CORNER_ENTRIES;
      switch (form) {
        case ANY -> GeneralPass.run(this, memory, from + start, to + start, walk, first, cycle);
        case MIX_WITH_LANE -> Butterflies.mixWithLane(this, memory, to + start, walk);
        case WEIGH -> Butterflies.weigh(this, memory, from + start, to + start, walk, first, cycle);
        case MIX -> Butterflies.mix(this, memory, to + start, walk);
        case WEIGH_AND_MIX -> Butterflies.weighAndMix(this, memory, to + start, walk, first, cycle);
      }
      state = (state - varying) & varying;
    } while (state != 0);
  }

  private Form form(boolean inPlace) {
    if (mixes == 0 && lanes == 0 && weights.length > 0 && !WIDE) {
      return Form.WEIGH;
    }
    if (!inPlace || mixes < RADIX_AXES || Long.bitCount(lanes) > 1) {
      return Form.ANY;
    }
    boolean plain = lanes == 0 && weighFirst;
    return weights.length == 0
        ? (lanes == 0 ? Form.MIX : Form.MIX_WITH_LANE)
        : plain ? Form.WEIGH_AND_MIX : Form.ANY;
  }

  /** Shows the compiler each stage both done and left out, so that no later pass surprises it. */
  private static void warmUpLoop(Form form, MemorySegment memory, long scratch, long steps) {
    for (int i = form.warmUp.take(steps); i > 0; i--) {
      switch (form) {
        case ANY -> GeneralPass.run(i % 2 == 0 ? BUSY : IDLE, memory, scratch, scratch, 0, 0, 0);
        case MIX_WITH_LANE -> Butterflies.mixWithLane(BUSY, memory, scratch, 0);
        case WEIGH -> Butterflies.weigh(BUSY, memory, scratch, scratch, 0, 0, 0);
        case MIX -> Butterflies.mix(BUSY, memory, scratch, 0);
        case WEIGH_AND_MIX -> Butterflies.weighAndMix(BUSY, memory, scratch, 0, 0, 0);
      }
    }
  }
}
