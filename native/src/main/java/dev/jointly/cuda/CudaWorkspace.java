package dev.jointly.cuda;

import dev.jointly.kernels.Contraction;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Extent;
import dev.jointly.kernels.Product;
import dev.jointly.kernels.Sweep;
import dev.jointly.kernels.Workspace;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Tables on the card. Each is checked to lie inside the workspace, since a stray access by a kernel
 * is either silent or the end of CUDA for the whole process.
 */
final class CudaWorkspace implements Workspace {
  /** What launches each kernel. */
  record Kernels(
      Entrywise entrywise, Products products, Contractions contractions, Sweeps sweeps) {}

  private final Kernels kernels;
  private final Stream stream;
  private final long entries;
  private final Consumer<Stream> release;
  private boolean closed;

  CudaWorkspace(Kernels kernels, Stream stream, long entries, Consumer<Stream> release) {
    this.kernels = kernels;
    this.stream = stream;
    this.entries = Workspace.padded(entries);
    this.release = release;
  }

  private long inside(long table, long size) {
    if (closed) {
      throw new IllegalStateException("the workspace is closed");
    }
    return Objects.checkFromIndexSize(table, size, entries);
  }

  @Override
  public void write(long at, double[] values, int count) {
    stream.write(inside(at, count), values, count);
  }

  @Override
  public void read(long at, double[] values, int count) {
    stream.read(inside(at, count), values, count);
  }

  @Override
  public void product(Product shape, Domain domain, long left, long right, long out) {
    inside(left, shape.size(Product.LEFT));
    inside(right, shape.size(Product.RIGHT));
    inside(out, shape.size(Product.OUT));
    kernels.products.multiply(stream, shape, domain, left, right, out);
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

  private void multiply(Contraction shape, long left, long right, long weights, long out) {
    inside(left, (long) shape.rows() * shape.depth());
    inside(right, (long) shape.depth() * shape.columns());
    kernels.contractions.contract(stream, shape, left, right, weights, out);
  }

  @Override
  public void sweep(Sweep sweep, long from, long to) {
    kernels.sweeps.sweep(stream, sweep, inside(from, sweep.size()), inside(to, sweep.size()));
  }

  @Override
  public void exp(long table, long count, double shift, double floor) {
    Entrywise.map(stream, kernels.entrywise.exp, inside(table, count), count, shift, floor);
  }

  @Override
  public void log(long table, long count) {
    Entrywise.map(stream, kernels.entrywise.log, inside(table, count), count, 0, 0);
  }

  @Override
  public void affine(long table, long count, double factor, double addend) {
    Entrywise.map(stream, kernels.entrywise.affine, inside(table, count), count, factor, addend);
  }

  @Override
  public Extent extent(long table, long count, Domain domain) {
    return kernels.entrywise.extent(stream, inside(table, count), count, domain);
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      release.accept(stream);
    }
  }
}
