package dev.jointly.kernels.simd;

import static dev.jointly.kernels.simd.Lanes.COUNT;
import static dev.jointly.kernels.simd.Lanes.SPECIES;

import dev.jointly.kernels.Product;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import jdk.incubator.vector.VectorShuffle;

/**
 * How a product's fastest axes lie on the lanes, and the loops that its other axes become.
 *
 * <p>Since all tables list their axes in one order, an input's share of the lanes' axes is a short
 * contiguous run. Lanes that differ only in summed axes are folded together before the store. An
 * axis that does not divide into whole vectors ends on a vector that overlaps the one before.
 */
final class ProductLanes {
  /** For each lane in use, the entry of an input's run that it holds. */
  final int[] left;

  final int[] right;

  /** The entry of the output's run that each lane adds into. */
  final int[] out = new int[COUNT];

  /** Each gathers one lane for every entry of the output; none if no lane is summed. */
  final List<VectorShuffle<Double>> folds = new ArrayList<>();

  /** How many of the lanes are stored. */
  final int width;

  /** The loops, fastest first. */
  final List<StridedLoop> kept = new ArrayList<>();

  final List<StridedLoop> summed = new ArrayList<>();

  /** The first {@code overlapping} terms count only in the lanes where this is 1. */
  final double[] fresh = new double[COUNT];

  final int overlapping;

  ProductLanes(Product shape) {
    long[] leftSteps = shape.strides(Product.LEFT);
    long[] rightSteps = shape.strides(Product.RIGHT);
    long[] outSteps = shape.strides(Product.OUT);
    int[] leftLane = new int[COUNT];
    int[] rightLane = new int[COUNT];
    int[] foldOf = new int[COUNT];
    int used = 1;
    int foldCount = 1;
    int firstFresh = 0;
    boolean filling = true;
    StridedLoop overlapped = null;
    for (int axis = outSteps.length - 1; axis >= 0; axis--) {
      long size = shape.sizes()[axis];
      boolean sums = outSteps[axis] == 0;
      int span = filling ? (int) Math.min(size, COUNT / used) : 1;
      for (int lane = used; lane < used * span; lane++) {
        leftLane[lane] = leftLane[lane - used] + (int) leftSteps[axis];
        rightLane[lane] = rightLane[lane - used] + (int) rightSteps[axis];
        out[lane] = out[lane - used] + (int) outSteps[axis];
        foldOf[lane] = foldOf[lane - used] + (sums ? foldCount : 0);
      }
      if (span < size) {
        filling = false;
        StridedLoop loop =
            StridedLoop.over(
                size, span, 8 * leftSteps[axis], 8 * rightSteps[axis], 8 * outSteps[axis]);
        if (sums && size % span != 0) {
          overlapped = loop;
          firstFresh = (int) (span - size % span) * used;
        } else {
          (sums ? summed : kept).add(loop);
        }
      }
      used *= span;
      foldCount *= sums ? span : 1;
    }
    left = Arrays.copyOf(leftLane, used);
    right = Arrays.copyOf(rightLane, used);
    width = used / foldCount;

    if (foldCount > 1) {
      int[] sources = new int[foldCount * COUNT];
      for (int lane = 0; lane < used; lane++) {
        sources[foldOf[lane] * COUNT + out[lane]] = lane;
      }
      for (int fold = 0; fold < foldCount; fold++) {
        folds.add(VectorShuffle.fromArray(SPECIES, sources, fold * COUNT));
      }
    }
    Arrays.fill(fresh, firstFresh, COUNT, 1);
    overlapping = overlapped == null ? 0 : (int) StridedLoop.count(summed);
    if (overlapped != null) {
      summed.add(overlapped);
    }
  }

  /** Moves the terms of a last step that overlaps to the front. */
  long[] overlappingFirst(long[] terms) {
    if (overlapping == 0) {
      return terms;
    }
    int others = terms.length - 3 * overlapping;
    long[] moved = Arrays.copyOfRange(terms, others, others + terms.length);
    System.arraycopy(terms, 0, moved, 3 * overlapping, others);
    return moved;
  }
}
