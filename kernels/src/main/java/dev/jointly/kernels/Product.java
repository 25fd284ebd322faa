package dev.jointly.kernels;

import java.util.Arrays;

/**
 * The shape of a product of two tables. All three tables are row-major over subsets of one list of
 * axes, so none is ever transposed. A table is constant along an axis that it lacks, and an axis
 * that the output lacks is summed.
 *
 * @param sizes the length of each axis, slowest first
 * @param members for each axis, which of {@link #LEFT}, {@link #RIGHT} and {@link #OUT} have it
 */
public record Product(long[] sizes, int[] members) {
  /** The flag of the first input. */
  public static final int LEFT = 1;

  /** The flag of the second input. */
  public static final int RIGHT = 2;

  /** The flag of the output. */
  public static final int OUT = 4;

  /** The same shape in the fewest axes: neighbours that the same tables have are joined. */
  public Product joined() {
    long[] joinedSizes = new long[sizes.length];
    int[] joinedMembers = new int[sizes.length];
    int count = 0;
    for (int axis = 0; axis < sizes.length; axis++) {
      if (count > 0 && joinedMembers[count - 1] == members[axis]) {
        joinedSizes[count - 1] *= sizes[axis];
      } else if (sizes[axis] > 1) {
        joinedSizes[count] = sizes[axis];
        joinedMembers[count++] = members[axis];
      }
    }
    return new Product(Arrays.copyOf(joinedSizes, count), Arrays.copyOf(joinedMembers, count));
  }

  /** The same product, with its inputs in each other's places. */
  public Product swapped() {
    int[] swapped = new int[members.length];
    for (int axis = 0; axis < swapped.length; axis++) {
      swapped[axis] =
          (members[axis] & OUT) | (has(LEFT, axis) ? RIGHT : 0) | (has(RIGHT, axis) ? LEFT : 0);
    }
    return new Product(sizes, swapped);
  }

  /** Whether all three tables have the same single axis. */
  public boolean isEntrywise() {
    return members.length == 1 && members[0] == (LEFT | RIGHT | OUT);
  }

  /** Whether a table has an axis. */
  public boolean has(int table, int axis) {
    return (members[axis] & table) != 0;
  }

  /** How many entries a table has. */
  public long size(int table) {
    long size = 1;
    for (int axis = 0; axis < sizes.length; axis++) {
      size *= has(table, axis) ? sizes[axis] : 1;
    }
    return size;
  }

  /** How many products are formed. */
  public long terms() {
    long terms = 1;
    for (long size : sizes) {
      terms *= size;
    }
    return terms;
  }

  /** How many products are added into each entry of the output. */
  public long depth() {
    return terms() / size(OUT);
  }

  /** A table's step along each axis, in entries; zero along those that it lacks. */
  public long[] strides(int table) {
    long[] strides = new long[sizes.length];
    long stride = 1;
    for (int axis = sizes.length - 1; axis >= 0; axis--) {
      if (has(table, axis)) {
        strides[axis] = stride;
        stride *= sizes[axis];
      }
    }
    return strides;
  }
}
