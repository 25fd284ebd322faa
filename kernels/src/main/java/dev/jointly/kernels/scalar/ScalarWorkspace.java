package dev.jointly.kernels.scalar;

import dev.jointly.kernels.Contraction;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Extent;
import dev.jointly.kernels.Product;
import dev.jointly.kernels.Sweep;
import dev.jointly.kernels.Transfer;
import dev.jointly.kernels.Workspace;
import dev.jointly.kernels.cpu.MemoryPool;
import dev.jointly.kernels.cpu.NativeWorkspace;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;

/**
 * The definition of each kernel. A tuned backend extends this, and so falls back on it for tables
 * too small to be worth more. {@link StrictMath} keeps the bits the same on every run.
 */
public class ScalarWorkspace extends NativeWorkspace {
  /** Reserves this many entries. */
  protected ScalarWorkspace(MemoryPool source, long entries, long maxBytes) {
    super(source, Workspace.padded(entries) * Double.BYTES, maxBytes);
  }

  private double get(long index) {
    return memory.getAtIndex(ValueLayout.JAVA_DOUBLE, index);
  }

  private void set(long index, double value) {
    memory.setAtIndex(ValueLayout.JAVA_DOUBLE, index, value);
  }

  @Override
  public void product(Product shape, Domain domain, long left, long right, long out) {
    if (domain == Domain.LINEAR && shape.isEntrywise()) {
      for (long i = 0; i < shape.sizes()[0]; i++) {
        set(out + i, get(left + i) * get(right + i));
      }
      return;
    }
    Odometer kept = new Odometer(shape, true);
    Odometer summed = new Odometer(shape, false);
    do {
      long l = left + kept.left;
      long r = right + kept.right;
      set(out++, domain == Domain.LINEAR ? sum(summed, l, r) : logSum(summed, l, r));
    } while (kept.advance());
  }

  private double sum(Odometer summed, long left, long right) {
    double sum = 0;
    do {
      sum += get(left + summed.left) * get(right + summed.right);
    } while (summed.advance());
    return sum;
  }

  private double logSum(Odometer summed, long left, long right) {
    double top = Double.NEGATIVE_INFINITY;
    do {
      top = Math.max(top, get(left + summed.left) + get(right + summed.right));
    } while (summed.advance());
    if (top == Double.NEGATIVE_INFINITY) {
      return top;
    }
    double sum = 0;
    do {
      sum += StrictMath.exp(get(left + summed.left) + get(right + summed.right) - top);
    } while (summed.advance());
    return top + StrictMath.log(sum);
  }

  @Override
  public void contract(Contraction shape, long left, long right, long out) {
    double[] row = new double[shape.columns()];
    for (int m = 0; m < shape.rows(); m++) {
      multiplyRow(shape, left + m * shape.leftRowStride(), right, row);
      write(out + (long) m * row.length, row, row.length);
    }
  }

  @Override
  public void contract(Contraction shape, long left, long right, long weights, long out) {
    double[] row = new double[shape.columns()];
    for (int m = 0; m < shape.rows(); m++) {
      multiplyRow(shape, left + m * shape.leftRowStride(), right, row);
      double sum = 0;
      for (int n = 0; n < row.length; n++) {
        sum += row[n] * get(weights + (long) m * row.length + n);
      }
      set(out + m, sum);
    }
  }

  private void multiplyRow(Contraction shape, long leftRow, long right, double[] row) {
    Arrays.fill(row, 0);
    long step = shape.rightColumnStride();
    for (int k = 0; k < shape.depth(); k++) {
      double factor = get(leftRow + k * shape.leftDepthStride());
      long rightRow = right + k * shape.rightDepthStride();
      for (int n = 0; n < row.length; n++) {
        row[n] += factor * get(rightRow + n * step);
      }
    }
  }

  @Override
  public void sweep(Sweep sweep, long from, long to) {
    if (from != to) {
      MemorySegment.copy(
          memory, from * Double.BYTES, memory, to * Double.BYTES, sweep.size() * Double.BYTES);
    }
    if (sweep.weighFirst()) {
      sweep.weights().forEach(weights -> weigh(to, sweep.size(), weights));
    }
    for (int axis = 0; axis < sweep.axes(); axis++) {
      if ((sweep.mixed() >> axis & 1) != 0) {
        mix(to, sweep.size(), 1L << axis, sweep.ratios()[axis]);
      }
    }
    if (!sweep.weighFirst()) {
      sweep.weights().forEach(weights -> weigh(to, sweep.size(), weights));
    }
  }

  private void weigh(long table, long size, Sweep.Weights weights) {
    for (long i = 0; i < size; i++) {
      set(table + i, get(table + i) * weights.values()[(int) Long.compress(i, weights.axes())]);
    }
  }

  private void mix(long table, long size, long bit, double ratio) {
    for (long i = 0; i < size; i = (i + bit + 1) & ~bit) {
      double x0 = get(table + i);
      double x1 = get(table + i + bit);
      set(table + i, x0 + x1);
      set(table + i + bit, x0 + ratio * x1);
    }
  }

  @Override
  public void transfer(Transfer transfer, long from, long to) {
    long size = transfer.size();
    for (Transfer.Update update : transfer.updates()) {
      long stride = transfer.stride(update.axis());
      long controlStride =
          update.control() == Transfer.NONE ? size : transfer.stride(update.control());
      int choices = transfer.choices(update);
      double[] fibre = new double[transfer.levels()[update.axis()]];
      for (long block = 0; block < size; block += stride * fibre.length) {
        for (long i = block; i < block + stride; i++) {
          int choice = (int) (i / controlStride % choices);
          multiplyFibre(update.matrices(), choice, fibre, from + i, to + i, stride);
        }
      }
      from = to;
    }
  }

  private void multiplyFibre(
      double[] matrices, int choice, double[] fibre, long from, long to, long stride) {
    for (int u = 0; u < fibre.length; u++) {
      fibre[u] = get(from + u * stride);
    }
    for (int v = 0, at = choice * fibre.length * fibre.length; v < fibre.length; v++) {
      double sum = 0;
      for (double x : fibre) {
        sum += matrices[at++] * x;
      }
      set(to + v * stride, sum);
    }
  }

  @Override
  public void exp(long table, long count, double shift, double floor) {
    for (long i = table; i < table + count; i++) {
      double x = get(i) - shift;
      set(i, x < floor ? 0 : StrictMath.exp(x));
    }
  }

  @Override
  public void log(long table, long count) {
    for (long i = table; i < table + count; i++) {
      set(i, StrictMath.log(get(i)));
    }
  }

  @Override
  public void affine(long table, long count, double factor, double addend) {
    for (long i = table; i < table + count; i++) {
      set(i, get(i) * factor + addend);
    }
  }

  @Override
  public Extent extent(long table, long count, Domain domain) {
    double least = Double.POSITIVE_INFINITY;
    double greatest = domain.zero();
    for (long i = table; i < table + count; i++) {
      double x = get(i);
      if (x != domain.zero()) {
        least = Math.min(least, x);
        greatest = Math.max(greatest, x);
      }
    }
    return new Extent(least, greatest);
  }
}
