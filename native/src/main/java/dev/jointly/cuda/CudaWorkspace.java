package dev.jointly.cuda;

import dev.jointly.cuda.Context.KernelFunction;
import dev.jointly.cuda.SmallSteps.Kind;
import dev.jointly.kernels.Contraction;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Extent;
import dev.jointly.kernels.Product;
import dev.jointly.kernels.ScaledOperands;
import dev.jointly.kernels.Sweep;
import dev.jointly.kernels.Transfer;
import dev.jointly.kernels.Workspace;
import java.util.Arrays;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Tables on the card. Each is checked to lie inside the workspace, since a stray access by a kernel
 * is either silent or the end of CUDA for the whole process.
 */
final class CudaWorkspace implements Workspace {
  /** What launches each kernel. */
  record Kernels(
      Entrywise entrywise,
      Products products,
      TiledProducts tiled,
      Contractions contractions,
      Sweeps sweeps,
      KernelFunction smallSteps,
      Transfers transfers) {}

  private final Kernels kernels;
  private final Stream stream;
  private final SmallSteps small;
  private final long entries;
  private final Consumer<Stream> release;
  private boolean closed;

  CudaWorkspace(Kernels kernels, Stream stream, long entries, Consumer<Stream> release) {
    this.kernels = kernels;
    this.stream = stream;
    this.small = new SmallSteps(kernels.smallSteps, stream);
    this.entries = Workspace.padded(entries);
    this.release = release;
  }

  private long inside(long table, long size) {
    if (closed) {
      throw new IllegalStateException("the workspace is closed");
    }
    return Objects.checkFromIndexSize(table, size, entries);
  }

  /** The stream, with every earlier step queued on it. */
  private Stream stream() {
    small.launch();
    return stream;
  }

  @Override
  public void write(long at, double[] values, int count) {
    inside(at, count);
    if (count <= SmallSteps.MAX_ENTRIES) {
      small.write(at, values, count);
    } else {
      stream().write(at, values, count);
    }
  }

  @Override
  public void read(long at, double[] values, int count) {
    stream().read(inside(at, count), values, 0, count);
  }

  @Override
  public void gather(long[] starts, int count, long[] offsets, double[] values) {
    if (count > 0 && offsets.length > 0) {
      LongSummaryStatistics rows = Arrays.stream(starts, 0, count).summaryStatistics();
      LongSummaryStatistics columns = Arrays.stream(offsets).summaryStatistics();
      inside(Math.addExact(rows.getMin(), columns.getMin()), 1);
      inside(Math.addExact(rows.getMax(), columns.getMax()), 1);
      kernels.entrywise.gather(stream(), starts, count, offsets, values);
    }
  }

  @Override
  public void product(Product shape, Domain domain, long left, long right, long out) {
    inside(left, shape.size(Product.LEFT));
    inside(right, shape.size(Product.RIGHT));
    inside(out, shape.size(Product.OUT));
    Product joined = shape.joined();
    if (SmallSteps.takes(joined)) {
      small.product(joined, domain, left, right, out);
    } else if (domain == Domain.LINEAR && kernels.tiled.takes(joined)) {
      kernels.tiled.multiply(stream(), joined, left, right, out);
    } else {
      kernels.products.multiply(stream(), joined, domain, left, right, out);
    }
  }

  @Override
  public void contract(Contraction shape, long left, long right, long out) {
    inside(out, (long) shape.rows() * shape.columns());
    multiply(shape, left, right, Contractions.NO_WEIGHTS, out);
  }

  @Override
  public void contract(Contraction shape, long left, long right, long weights, long out) {
    inside(weights, (long) shape.rows() * shape.columns());
    multiply(shape, left, right, weights, inside(out, shape.rows()));
  }

  @Override
  public void contract(Contraction shape, ScaledOperands at) {
    Objects.checkIndex(at.layers().size() - 1, 2);
    inside(at.left(), (long) shape.rows() * shape.depth());
    inside(at.depthScales(), shape.depth());
    inside(at.right(), (long) shape.depth() * shape.columns());
    inside(at.scratch(), ScaledOperands.scratchEntries(shape));
    for (ScaledOperands.Layer layer : at.layers()) {
      inside(layer.weights(), (long) shape.rows() * shape.columns());
      inside(layer.columnScales(), shape.columns());
      inside(layer.out(), shape.rows());
    }
    kernels.contractions.contract(stream(), shape, at);
  }

  private void multiply(Contraction shape, long left, long right, long weights, long out) {
    inside(left, (long) shape.rows() * shape.depth());
    inside(right, (long) shape.depth() * shape.columns());
    kernels.contractions.contract(stream(), shape, left, right, weights, out);
  }

  @Override
  public void sweep(Sweep sweep, long from, long to) {
    kernels.sweeps.sweep(stream(), sweep, inside(from, sweep.size()), inside(to, sweep.size()));
  }

  @Override
  public void transfer(Transfer transfer, long from, long to) {
    long size = transfer.size();
    kernels.transfers.transfer(stream(), transfer, inside(from, size), inside(to, size));
  }

  @Override
  public void exp(long table, long count, double shift, double floor) {
    map(Kind.EXP, kernels.entrywise.exp, table, count, shift, floor);
  }

  @Override
  public void log(long table, long count) {
    map(Kind.LOG, kernels.entrywise.log, table, count, 0, 0);
  }

  @Override
  public void affine(long table, long count, double factor, double addend) {
    map(Kind.AFFINE, kernels.entrywise.affine, table, count, factor, addend);
  }

  private void map(
      Kind kind, KernelFunction kernel, long table, long count, double first, double second) {
    inside(table, count);
    if (count <= SmallSteps.MAX_ENTRIES) {
      small.map(kind, table, count, first, second);
    } else {
      Entrywise.map(stream(), kernel, table, count, first, second);
    }
  }

  @Override
  public Extent extent(long table, long count, Domain domain) {
    return kernels.entrywise.extent(stream(), inside(table, count), count, domain);
  }

  /** Small steps that are still listed are dropped, since nothing can read their results. */
  @Override
  public void close() {
    if (!closed) {
      closed = true;
      release.accept(stream);
    }
  }
}
