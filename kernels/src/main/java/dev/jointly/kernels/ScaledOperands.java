package dev.jointly.kernels;

import java.util.List;

/**
 * Where the tables of a scaled three-table product start. For each layer,
 *
 * <pre>out[m] = Σₙ weights[m, n] · columnScales[n] · Σₖ left[m, k] · depthScales[k] · right[k, n]
 * </pre>
 *
 * <p>Only the scales change from one slice of a sum to the next, so the matrices are built once.
 *
 * @param layers one or two, which share the matrix product
 * @param scratch a table of {@link #scratchEntries}, which is left undefined
 */
public record ScaledOperands(
    long left, long depthScales, long right, List<Layer> layers, long scratch) {
  /** One use of the matrix product. */
  public record Layer(long weights, long columnScales, long out) {}

  /** The size of the scratch table. */
  public static long scratchEntries(Contraction shape) {
    return Workspace.padded((long) shape.rows() * shape.columns())
        + Workspace.padded((long) Math.max(shape.rows(), shape.depth()) * shape.columns());
  }
}
