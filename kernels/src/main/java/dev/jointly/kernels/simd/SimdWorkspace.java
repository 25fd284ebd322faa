package dev.jointly.kernels.simd;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.jointly.kernels.Blocks;
import dev.jointly.kernels.Contraction;
import dev.jointly.kernels.CrossMargins;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Extent;
import dev.jointly.kernels.Margins;
import dev.jointly.kernels.Product;
import dev.jointly.kernels.ScaledOperands;
import dev.jointly.kernels.Sweep;
import dev.jointly.kernels.Transfer;
import dev.jointly.kernels.TransferAdjoint;
import dev.jointly.kernels.Workspace;
import dev.jointly.kernels.cpu.MemoryPool;
import dev.jointly.kernels.cpu.Workers;
import dev.jointly.kernels.scalar.ScalarWorkspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Sends each call to its vector kernel, or to the reference where setting up would cost more. */
final class SimdWorkspace extends ScalarWorkspace {
  private static final int MIN_TERMS = 64;

  /**
   * Also keeps small leaves off the vector exp, which they would call too seldom to compile soon.
   */
  private static final int MIN_ENTRIES = 65;

  /** Entry-wise kernels go to threads in chunks of this many entries. */
  private static final long CHUNK = 1 << 14;

  private final StepResources resources;

  /** How many more entries the reference may rescale or measure, which gives the same bits. */
  private final AtomicLong scalarAllowance;

  /** The scratch follows the tables, so that a load may run past the end of the last one. */
  SimdWorkspace(
      MemoryPool source,
      long entries,
      long maxBytes,
      Workers workers,
      int threads,
      AtomicLong scalarAllowance) {
    super(source, Workspace.padded(entries) + threads * (SCRATCH_BYTES / Double.BYTES), maxBytes);
    this.scalarAllowance = scalarAllowance;
    resources = new StepResources(memory, bytes(Workspace.padded(entries)), workers, threads);
  }

  private static long bytes(long entries) {
    return entries * Double.BYTES;
  }

  @Override
  public void product(Product shape, Domain domain, long left, long right, long out) {
    if (shape.terms() < MIN_TERMS
        || !ProductKernel.run(resources, shape, domain, bytes(left), bytes(right), bytes(out))) {
      super.product(shape, domain, left, right, out);
    }
  }

  @Override
  public void margins(
      Margins shape, Domain domain, long left, long right, long rowSums, long columnSums) {
    if (domain == Domain.LOG) {
      super.margins(shape, domain, left, right, rowSums, columnSums);
    } else {
      RowDots.margins(
          resources, shape, bytes(left), bytes(right), bytes(rowSums), bytes(columnSums));
    }
  }

  @Override
  public double[] crossMargins(CrossMargins shape, long left, long right, long scratch) {
    return shape.axes() < Pass.MIN_AXES
        ? super.crossMargins(shape, left, right, scratch)
        : CrossDots.run(resources, shape, bytes(left), bytes(right));
  }

  @Override
  public void contract(Contraction shape, long left, long right, long out) {
    new ContractKernel(resources, shape, bytes(left), bytes(right)).store(bytes(out));
  }

  @Override
  public void contract(Contraction shape, long left, long right, long weights, long out) {
    weigh(resources, shape, new Blocks.Starts(left, right, weights, out));
  }

  /** With enough blocks a thread takes whole ones, and each is packed only once. */
  @Override
  public void contract(Blocks shape, Blocks.Starts whole) {
    if (shape.count() < 2 * resources.threads()) {
      super.contract(shape, whole);
    } else {
      resources.run(
          shape.count(),
          true,
          (worker, index) ->
              weigh(resources.only(worker), shape.block(), shape.starts((int) index, whole)));
    }
  }

  @Override
  public void contract(Contraction shape, ScaledOperands at) {
    double[][] sums =
        new ContractKernel(resources, shape, bytes(at.left()), bytes(at.right())).weigh(at);
    for (int layer = 0; layer < sums.length; layer++) {
      write(at.layers().get(layer).out(), sums[layer], shape.rows());
    }
  }

  private void weigh(StepResources resources, Contraction shape, Blocks.Starts at) {
    double[] sums =
        new ContractKernel(resources, shape, bytes(at.left()), bytes(at.right()))
            .weigh(bytes(at.weights()));
    write(at.out(), sums, sums.length);
  }

  @Override
  public void sweep(Sweep sweep, long from, long to) {
    if (sweep.axes() < Pass.MIN_AXES) {
      super.sweep(sweep, from, to);
    } else {
      sweep(List.of(sweep), from, to);
    }
  }

  @Override
  public void sweep(List<Sweep> sweeps, long from, long to) {
    if (sweeps.getFirst().axes() < Pass.MIN_AXES) {
      super.sweep(sweeps, from, to);
      return;
    }
    List<Pass> passes = new ArrayList<>();
    // Sweeps go up and down the axes in turn, so that one starts on the blocks on which the last
    // ended. That halves the trips through memory, and the traffic between cores.
    boolean downwards = false;
    for (Sweep sweep : sweeps) {
      downwards = !downwards;
      passes.addAll(Passes.of(sweep, downwards));
    }
    SweepKernel.run(resources, passes, sweeps.getFirst().size(), bytes(from), bytes(to));
  }

  @Override
  public void transfer(Transfer transfer, long from, long to) {
    if (transfer.size() < MIN_TERMS) {
      super.transfer(transfer, from, to);
    } else {
      TransferKernel.run(resources, transfer, bytes(from), bytes(to));
    }
  }

  @Override
  public double[][] transferBack(TransferAdjoint call) {
    return TransferAdjointKernel.run(resources, call).orElseGet(() -> super.transferBack(call));
  }

  @Override
  public void exp(long table, long count, double shift, double floor) {
    if (count < MIN_ENTRIES) {
      for (long i = table; i < table + count; i++) {
        double x = memory.getAtIndex(JAVA_DOUBLE, i) - shift;
        memory.setAtIndex(JAVA_DOUBLE, i, x < floor ? 0 : Entrywise.scalarExp(x));
      }
    } else {
      inChunks(table, count, (at, end) -> Entrywise.exp(memory, at, end, shift, floor));
    }
  }

  @Override
  public void log(long table, long count) {
    if (count < MIN_ENTRIES) {
      super.log(table, count);
    } else {
      inChunks(table, count, (at, end) -> Entrywise.log(memory, at, end));
    }
  }

  @Override
  public void affine(long table, long count, double factor, double addend) {
    if (count < MIN_TERMS || takeScalarAllowance(count)) {
      super.affine(table, count, factor, addend);
    } else {
      inChunks(table, count, (at, end) -> Entrywise.affine(memory, at, end, factor, addend));
    }
  }

  @Override
  public Extent extent(long table, long count, Domain domain) {
    long whole = takeScalarAllowance(count) ? 0 : count & -MIN_TERMS;
    Extent tail = super.extent(table + whole, count - whole, domain);
    if (whole == 0) {
      return tail;
    }
    Extent[] found = new Extent[resources.threads()];
    Arrays.fill(found, tail);
    resources.run(
        Math.ceilDiv(whole, CHUNK),
        whole > 2 * CHUNK,
        (worker, chunk) -> {
          long at = bytes(table + chunk * CHUNK);
          long end = Math.min(at + bytes(CHUNK), bytes(table + whole));
          found[worker] = found[worker].union(Entrywise.extent(memory, at, end, domain.zero()));
        });
    return Arrays.stream(found).reduce(tail, Extent::union);
  }

  private boolean takeScalarAllowance(long count) {
    return scalarAllowance.get() > 0 && scalarAllowance.addAndGet(-count) >= 0;
  }

  private interface Chunk {
    void run(long at, long end);
  }

  private void inChunks(long table, long count, Chunk kernel) {
    if (count <= CHUNK) {
      kernel.run(bytes(table), bytes(table + count));
      return;
    }
    resources.run(
        Math.ceilDiv(count, CHUNK),
        true,
        (_, chunk) -> {
          long at = bytes(table + chunk * CHUNK);
          kernel.run(at, Math.min(at + bytes(CHUNK), bytes(table + count)));
        });
  }
}
