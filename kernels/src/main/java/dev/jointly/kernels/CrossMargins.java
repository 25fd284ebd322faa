package dev.jointly.kernels;

import static dev.jointly.kernels.Product.LEFT;
import static dev.jointly.kernels.Product.OUT;
import static dev.jointly.kernels.Product.RIGHT;

/**
 * The shape of two tables over the same two-valued axes, numbered as in a {@link Sweep}. The
 * <em>cross margin</em> of an axis is the 2 × 2 matrix {@code D[u, v] = Σ left[u, rest] · right[v,
 * rest]}, where {@code u} and {@code v} are the two tables' levels on that axis.
 *
 * @param axes how many axes the tables have
 * @param wanted the axes whose cross margins are needed
 */
public record CrossMargins(int axes, long wanted) {
  /** One product sums over at most so many axes, which leaves its threads entries to share. */
  private static final int SUMMED_AXES = 9;

  /** The scratch table has two to this power of entries. */
  public int scratchAxes() {
    return keptAxes() + 2;
  }

  private int keptAxes() {
    return Math.max(axes - 1 - SUMMED_AXES, 0);
  }

  /** The product that leaves partial sums of one axis's cross margin, by the lowest other axes. */
  Product partialSums(int axis) {
    int below = Math.min(axis, keptAxes());
    int above = keptAxes() - below;
    int both = LEFT | RIGHT;
    return new Product(
            new long[] {
              1L << (axes - 1 - axis - above), 1L << above, 2, 2, 1L << (axis - below), 1L << below
            },
            new int[] {both, both | OUT, LEFT | OUT, RIGHT | OUT, both, both | OUT})
        .joined();
  }

  /** The element {@code 2u + v} to which a partial sum belongs. */
  int element(int axis, int index) {
    return index >> Math.min(axis, keptAxes()) & 3;
  }
}
