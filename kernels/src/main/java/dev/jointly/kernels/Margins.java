package dev.jointly.kernels;

import static dev.jointly.kernels.Product.LEFT;
import static dev.jointly.kernels.Product.OUT;
import static dev.jointly.kernels.Product.RIGHT;

/**
 * The shape of two tables that are both row-major over blocks, rows and columns.
 *
 * @param parts how many equal runs of each row are summed apart, so that the two margins can share
 *     an axis
 */
public record Margins(long blocks, int rows, int columns, int parts) {
  private static final int BOTH = LEFT | RIGHT;

  /** The product that leaves a sum for each block, row and part. */
  public Product rowSums() {
    return new Product(
        new long[] {blocks * rows * parts, columns / parts}, new int[] {BOTH | OUT, BOTH});
  }

  /** The product that leaves a sum for each block and column. */
  public Product columnSums() {
    return new Product(
        new long[] {blocks, rows, columns}, new int[] {BOTH | OUT, BOTH, BOTH | OUT});
  }
}
