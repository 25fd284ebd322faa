package dev.jointly.kernels;

import static dev.jointly.kernels.Product.LEFT;
import static dev.jointly.kernels.Product.OUT;
import static dev.jointly.kernels.Product.RIGHT;

import dev.jointly.kernels.Transfer.Update;
import java.util.List;

/**
 * The reverse-mode derivative of a {@link Transfer}. For each update that takes x to y, with ȳ the
 * adjoint of y, the adjoint of its matrices is {@code G[w, v, u] = Σ ȳ[v, w, …] · x[u, w, …]}.
 *
 * @param table the transfer's input
 * @param adjoint the adjoint of its output
 * @param out where the adjoint of its input goes, which may be {@code adjoint}
 * @param spare room for one more such table, which is left undefined
 * @param scratch room for {@link #SCRATCH_ENTRIES}, also left undefined
 */
public record TransferAdjoint(
    Transfer transfer, long table, long adjoint, long out, long spare, long scratch) {
  /** The entries of the scratch. */
  public static final int SCRATCH_ENTRIES = 1 << 13;

  /** The most states of the axes, from the first that is updated to the last, that are fused. */
  public static final int MAX_FUSED_STATES = 256;

  /** The most updates that are fused. */
  public static final int MAX_FUSED_UPDATES = 6;

  /** The most entries of all their matrices. */
  public static final int MAX_FUSED_ENTRIES = 1024;

  /** The definition: each update's input is computed again, and then multiplied by its adjoint. */
  double[][] compose(Workspace workspace) {
    int[] levels = transfer.levels();
    List<Update> updates = transfer.updates();
    double[][] adjoints = new double[updates.size()][];
    long after = adjoint;
    for (int i = adjoints.length - 1; i >= 0; i--) {
      if (i > 0) {
        workspace.transfer(new Transfer(levels, updates.subList(0, i)), table, spare);
      }
      adjoints[i] = moments(workspace, updates.get(i), i > 0 ? spare : table, after);
      workspace.transfer(
          new Transfer(levels, List.of(transfer.transposed(updates.get(i)))), after, out);
      after = out;
    }
    return adjoints;
  }

  /** The product keeps the fastest other axes too, which makes its sums shallower. */
  private double[] moments(Workspace workspace, Update update, long before, long after) {
    int[] levels = transfer.levels();
    int q = levels[update.axis()];
    long[] sizes = new long[levels.length + 1];
    int[] members = new int[sizes.length];
    int[] steps = new int[sizes.length];
    double[] sums = new double[update.matrices().length];
    int entries = sums.length;
    for (int axis = 0, at = levels.length; axis < levels.length; axis++, at--) {
      sizes[at] = levels[axis];
      if (axis == update.axis()) {
        members[at] = LEFT | OUT;
        steps[at--] = 1;
        sizes[at] = q;
        members[at] = RIGHT | OUT;
        steps[at] = q;
      } else if (axis == update.control()) {
        members[at] = LEFT | RIGHT | OUT;
        steps[at] = q * q;
      } else {
        boolean kept = entries * levels[axis] <= SCRATCH_ENTRIES;
        entries *= kept ? levels[axis] : 1;
        members[at] = LEFT | RIGHT | (kept ? OUT : 0);
      }
    }
    workspace.product(new Product(sizes, members).joined(), Domain.LINEAR, before, after, scratch);
    double[] partial = new double[entries];
    workspace.read(scratch, partial, entries);
    int[] places = new int[entries];
    for (int at = levels.length, filled = 1; at >= 0; at--) {
      int end = (members[at] & OUT) == 0 ? filled : filled * (int) sizes[at];
      for (int i = filled; i < end; i++) {
        places[i] = places[i - filled] + steps[at];
      }
      filled = end;
    }
    for (int i = 0; i < entries; i++) {
      sums[places[i]] += partial[i];
    }
    return sums;
  }
}
