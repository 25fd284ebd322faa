package dev.jointly.kernels;

import java.util.List;

/**
 * One block of a backend's memory, and the kernels that work on the tables in it.
 *
 * <p>A table is named by the index of its first entry, a multiple of {@link #ALIGNMENT}. It owns
 * the padding up to the next multiple, which kernels may overwrite. Outputs overlap no input unless
 * a kernel says so.
 *
 * <p>Linear entries are zero or positive normal doubles. The caller keeps every product and sum
 * inside that range; kernels do not check. A linear product, a contraction, a sweep and {@link
 * #affine} also take signed entries and underflow gradually, for a caller that bounds the error
 * itself. A kernel's bits depend on the backend and on its own call, never on earlier calls, which
 * a resumed run has not made, or on the number of threads. A workspace serves one caller at a time.
 * Any call may throw {@link BackendException}, after which the workspace is only good for closing.
 */
public interface Workspace extends AutoCloseable {
  /** Tables start at multiples of this many entries: one cache line. */
  int ALIGNMENT = 8;

  /** The scratch memory that one thread may need. */
  long SCRATCH_BYTES = 640 << 10;

  /** The entries that a table occupies, padding included. */
  static long padded(long entries) {
    return (entries + ALIGNMENT - 1) & -ALIGNMENT;
  }

  /** The smallest cap under which any backend can open a workspace of this many entries. */
  static long leastBytes(long entries) {
    return padded(entries) * Double.BYTES + SCRATCH_BYTES;
  }

  /** Copies the first {@code count} values in, to any index. */
  void write(long at, double[] values, int count);

  /** Copies {@code count} entries out, from any index. */
  void read(long at, double[] values, int count);

  /**
   * Copies scattered entries out: {@code values[i · offsets.length + j]} becomes the entry at
   * {@code starts[i] + offsets[j]}, for each {@code i < count}. A device is waited for once for
   * tens of thousands of entries, where {@link #read} waits at every call.
   */
  default void gather(long[] starts, int count, long[] offsets, double[] values) {
    double[] entry = new double[1];
    for (int i = 0, filled = 0; i < count; i++) {
      for (long offset : offsets) {
        read(starts[i] + offset, entry, 1);
        values[filled++] = entry[0];
      }
    }
  }

  /** Multiplies two tables, and sums over the axes that the output lacks. */
  void product(Product shape, Domain domain, long left, long right, long out);

  /**
   * Both products of a {@link Margins} shape. A backend may form them in one reading of the inputs.
   */
  default void margins(
      Margins shape, Domain domain, long left, long right, long rowSums, long columnSums) {
    product(shape.rowSums(), domain, left, right, rowSums);
    product(shape.columnSums(), domain, left, right, columnSums);
  }

  /**
   * The cross margins of two linear tables, with {@code D[u, v]} of axis {@code i} at {@code 4i +
   * 2u + v}. Those of axes that are not wanted are undefined. A backend may form several in one
   * reading of the inputs.
   *
   * @param scratch a table of the shape's scratch size, which is left undefined
   */
  default double[] crossMargins(CrossMargins shape, long left, long right, long scratch) {
    double[] margins = new double[4 * shape.axes()];
    double[] partial = new double[1 << shape.scratchAxes()];
    for (long rest = shape.wanted(); rest != 0; rest &= rest - 1) {
      int axis = Long.numberOfTrailingZeros(rest);
      product(shape.partialSums(axis), Domain.LINEAR, left, right, scratch);
      read(scratch, partial, partial.length);
      for (int i = 0; i < partial.length; i++) {
        margins[4 * axis + shape.element(axis, i)] += partial[i];
      }
    }
    return margins;
  }

  /** The matrix product: {@code out[m, n] = Σₖ left[m, k] · right[k, n]}. */
  void contract(Contraction shape, long left, long right, long out);

  /**
   * The three-table product: {@code out[m] = Σₙ weights[m, n] · Σₖ left[m, k] · right[k, n]}. The
   * matrix product itself is never stored. Terms may underflow when the weights multiply them.
   */
  void contract(Contraction shape, long left, long right, long weights, long out);

  /** The three-table product of each block. A backend may work on several at once. */
  default void contract(Blocks shape, Blocks.Starts whole) {
    for (int index = 0; index < shape.count(); index++) {
      Blocks.Starts at = shape.starts(index, whole);
      contract(shape.block(), at.left(), at.right(), at.weights(), at.out());
    }
  }

  /**
   * The three-table product with scales, on matrices that are not transposed. A backend may apply
   * the scales as it reads the matrices, and store nothing but the sums.
   */
  default void contract(Contraction shape, ScaledOperands at) {
    int all = Product.LEFT | Product.RIGHT | Product.OUT;
    int first = Product.LEFT | Product.OUT;
    long cells = (long) shape.rows() * shape.columns();
    Product scale =
        new Product(new long[] {shape.depth(), shape.columns()}, new int[] {all, first});
    Product weigh = new Product(new long[] {cells}, new int[] {all});
    Product sum =
        new Product(
            new long[] {shape.rows(), shape.columns()},
            new int[] {first, Product.LEFT | Product.RIGHT});
    long products = at.scratch();
    long scaled = products + padded(cells);
    product(scale.joined(), Domain.LINEAR, at.right(), at.depthScales(), scaled);
    contract(shape, at.left(), scaled, products);
    for (ScaledOperands.Layer layer : at.layers()) {
      product(weigh.joined(), Domain.LINEAR, products, layer.weights(), scaled);
      product(sum.joined(), Domain.LINEAR, scaled, layer.columnScales(), layer.out());
    }
  }

  /** Applies a sweep to the table at {@code from}. It works in place if {@code to == from}. */
  void sweep(Sweep sweep, long from, long to);

  /**
   * Applies one sweep or more in turn, all on the same number of axes. A backend may take a part of
   * the table through several of them while it is in a cache.
   */
  default void sweep(List<Sweep> sweeps, long from, long to) {
    for (Sweep sweep : sweeps) {
      sweep(sweep, from, to);
      from = to;
    }
  }

  /** Applies a transfer to the table at {@code from}. It works in place if {@code to == from}. */
  void transfer(Transfer transfer, long from, long to);

  /**
   * Takes an adjoint back through a transfer, and returns the adjoint of each update's matrices. A
   * backend may do a few updates of neighbouring axes in one reading of the tables.
   */
  default double[][] transferBack(TransferAdjoint call) {
    return call.compose(this);
  }

  /**
   * Replaces each {@code x} by {@code exp(x − shift)}, or by zero where {@code x − shift < floor}.
   * The floor is at least −708, and no difference exceeds 709.
   */
  void exp(long table, long count, double shift, double floor);

  /** Replaces each linear entry by its natural log. */
  void log(long table, long count);

  /** Replaces each {@code x} by {@code x · factor + addend}. */
  void affine(long table, long count, double factor, double addend);

  /**
   * The least entry that does not stand for zero, and the greatest entry. Of a linear table with
   * signed entries, the greatest is positive only if some entry is.
   */
  Extent extent(long table, long count, Domain domain);

  /** Gives the memory back to the backend. */
  @Override
  void close();
}
