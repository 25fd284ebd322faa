package dev.jointly.internal.engine.batch;

import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.plan.EliminationTree;
import dev.jointly.internal.engine.plan.Work;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.Product;
import dev.jointly.kernels.Workspace;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A variable elimination whose tables have the members of a batch as their fastest axis. It holds
 * no data, and serves a chunk of any width that is a multiple of {@link #LANES}.
 */
final class BatchProgram {
  /** Widths are multiples of this, so that every run of members is whole vectors. */
  static final int LANES = Workspace.ALIGNMENT;

  /** A chunk of so many bytes stays in a core's own cache. */
  private static final double CACHED_BYTES = 1 << 20;

  /** So many terms repay setting a product up. */
  private static final double TERMS_PER_CALL = 4096;

  private static final double MAX_BYTES = 1 << 23;
  private static final int MAX_WIDTH = 512;
  private static final int MAX_DEVICE_WIDTH = 1 << 16;
  private static final double DEVICE_BYTES = 1 << 28;

  /**
   * A table of the tree. Its places in the workspace are to be multiplied by the chunk's width.
   *
   * @param batched whether it differs between members; otherwise it is stored once
   * @param differentiated whether some marginal needs its adjoint, which is always batched
   * @param entries for each factor of a leaf, the log value that each entry of the table reads
   */
  record Table(
      int id,
      int[] scope,
      int size,
      boolean batched,
      boolean differentiated,
      boolean leaf,
      int[][] entries) {}

  /** A product of two tables over some axes, summed down to the scope of {@code out}. */
  record Step(int[] axes, Table left, Table right, Table out) {}

  /** The log values before this index are the same for all members. */
  final int firstOwn;

  /** Marginals are wanted for the entries from this index on. */
  final int firstWanted;

  final int entries;
  final List<Table> tables = new ArrayList<>();
  final List<Step> steps = new ArrayList<>();

  /** By id, where each table and its adjoint start, in units of the chunk's width. */
  final long[] starts;

  final long[] adjointStarts;

  /** Where the marginals of a leaf are formed. */
  final long marginalStart;

  /** The workspace's entries for each member. */
  long footprint;

  private final int[] levels;
  private final Map<Long, Deque<Long>> free = new HashMap<>();

  /** The entries that the Java heap holds for each member. */
  private long buffered;

  private double terms;
  private double products;
  private double moved;
  private double leaves;
  private volatile @Nullable Shapes latest;

  BatchProgram(GraphStructure structure, EliminationTree tree, int firstOwn, int firstWanted) {
    this.firstOwn = firstOwn;
    this.firstWanted = firstWanted;
    entries = structure.entries();
    levels = structure.levels();
    for (EliminationTree.Vertex vertex : tree.vertices()) {
      tables.add(
          vertex.isLeaf()
              ? leaf(structure, vertex)
              : product(vertex, tables.size() == tree.vertices().size() - 1));
    }
    starts = new long[tables.size()];
    adjointStarts = new long[tables.size()];
    placeForward();
    marginalStart = goesBack() ? placeBackward() : 0;
    buffered += tables.stream().mapToInt(Table::size).max().orElseThrow();
  }

  Table root() {
    return tables.getLast();
  }

  boolean goesBack() {
    return root().differentiated;
  }

  private Table leaf(GraphStructure structure, EliminationTree.Vertex vertex) {
    int[][] read = new int[vertex.factors().length][];
    boolean batched = false;
    boolean differentiated = false;
    for (int i = 0; i < read.length; i++) {
      int factor = vertex.factors()[i];
      int offset = structure.offset(structure.tables()[factor]);
      read[i] = Strides.indices(levels, vertex.scope(), structure.scopes()[factor], offset);
      batched |= offset >= firstOwn;
      differentiated |= offset >= firstWanted;
    }
    int size = Strides.states(levels, vertex.scope());
    int passes = (batched ? 1 : 0) + (differentiated ? 1 : 0);
    buffered += passes > 0 ? size : 0;
    moved += passes * size * (1.0 + read.length);
    terms += differentiated ? size : 0;
    products += differentiated ? 1 : 0;
    leaves++;
    return new Table(tables.size(), vertex.scope(), size, batched, differentiated, true, read);
  }

  private Table product(EliminationTree.Vertex vertex, boolean isRoot) {
    Table left = tables.get(vertex.left());
    Table right = tables.get(vertex.right());
    Table out =
        new Table(
            tables.size(),
            vertex.scope(),
            Strides.states(levels, vertex.scope()),
            left.batched || right.batched || isRoot,
            left.differentiated || right.differentiated,
            false,
            new int[0][]);
    steps.add(new Step(vertex.axes(), left, right, out));
    int calls = 1 + (left.differentiated ? 1 : 0) + (right.differentiated ? 1 : 0);
    terms += (double) calls * Strides.states(levels, vertex.axes());
    products += calls;
    return out;
  }

  /** A leaf is loaded just before its product. The backward pass reads every table again. */
  private void placeForward() {
    for (Step step : steps) {
      for (Table table : List.of(step.left, step.right, step.out)) {
        if (table.leaf || table.id == step.out.id) {
          starts[table.id] = take(room(table));
        }
      }
      if (!goesBack()) {
        release(starts[step.left.id], room(step.left));
        release(starts[step.right.id], room(step.right));
      }
    }
  }

  private long placeBackward() {
    long largestLeaf = tables.stream().filter(Table::leaf).mapToInt(Table::size).max().orElse(1);
    adjointStarts[root().id] = take(1);
    for (Step step : steps.reversed()) {
      for (Table input : List.of(step.left, step.right)) {
        if (input.differentiated) {
          adjointStarts[input.id] = take(input.size);
          if (input.leaf) {
            release(adjointStarts[input.id], input.size);
          }
        }
      }
      if (step.out.differentiated) {
        release(adjointStarts[step.out.id], step.out.size);
      }
    }
    footprint += largestLeaf;
    return footprint - largestLeaf;
  }

  private static long room(Table table) {
    return table.batched ? table.size : Math.ceilDiv(table.size, LANES);
  }

  private long take(long size) {
    Deque<Long> alike = free.get(size);
    if (alike != null && !alike.isEmpty()) {
      return alike.removeLast();
    }
    footprint += size;
    return footprint - size;
  }

  private void release(long start, long size) {
    free.computeIfAbsent(size, _ -> new ArrayDeque<>()).add(start);
  }

  /** The shapes that a chunk of some width multiplies by. */
  final class Shapes {
    final int width;

    /** By the id of the table that the product gives: itself, its adjoint, its marginals. */
    final Product[] forward = new Product[tables.size()];

    final Product[] backward = new Product[tables.size()];
    final Product[] marginal = new Product[tables.size()];

    Shapes(int width) {
      this.width = width;
      for (Step step : steps) {
        int batch =
            (step.left.batched ? Product.LEFT : 0)
                | (step.right.batched ? Product.RIGHT : 0)
                | (step.out.batched ? Product.OUT : 0);
        forward[step.out.id] = shape(step.axes, step.left, step.right, step.out, batch);
        addBackward(step, step.left, step.right);
        addBackward(step, step.right, step.left);
      }
    }

    private void addBackward(Step step, Table input, Table other) {
      if (input.differentiated) {
        backward[input.id] = shape(step.axes, step.out, other, input, withAdjoint(other));
        if (input.leaf) {
          marginal[input.id] = shape(input.scope, input, input, input, withAdjoint(input));
        }
      }
    }

    private static int withAdjoint(Table right) {
      return Product.LEFT | Product.OUT | (right.batched ? Product.RIGHT : 0);
    }

    private Product shape(int[] axes, Table left, Table right, Table out, int batch) {
      long[] sizes = new long[axes.length + 1];
      int[] members = new int[axes.length + 1];
      for (int a = 0; a < axes.length; a++) {
        sizes[a] = levels[axes[a]];
        members[a] =
            flag(left, axes[a], Product.LEFT)
                | flag(right, axes[a], Product.RIGHT)
                | flag(out, axes[a], Product.OUT);
      }
      sizes[axes.length] = batch == 0 ? 1 : width;
      members[axes.length] = batch;
      return new Product(sizes, members).joined();
    }

    private static int flag(Table table, int variable, int flag) {
      return Strides.indexOf(table.scope, variable) < 0 ? 0 : flag;
    }
  }

  Shapes shapes(int width) {
    Shapes known = latest;
    if (known == null || known.width != width) {
      known = new Shapes(width);
      latest = known;
    }
    return known;
  }

  /** The memory that one thread needs for chunks of this width, on the heap and off it. */
  long bytes(int width) {
    return Workspace.leastBytes(footprint * width) + heapBytes(width);
  }

  long heapBytes(int width) {
    return Double.BYTES * (buffered * width + 2L * LANES * entries);
  }

  boolean fits(long maxBytes) {
    return bytes(LANES) <= maxBytes;
  }

  /** The width of equal chunks under a cap that fits. It never depends on the number of threads. */
  int width(int members, long maxBytes, boolean device) {
    double perMember = Double.BYTES * (double) (footprint + buffered);
    double wanted =
        device
            ? Math.min(DEVICE_BYTES / perMember, MAX_DEVICE_WIDTH)
            : Math.min(
                Math.max(CACHED_BYTES / perMember, TERMS_PER_CALL * products / terms),
                Math.min(MAX_BYTES / perMember, MAX_WIDTH));
    double fitting = (double) (maxBytes - bytes(0)) / perMember;
    int widest = Math.max((int) Math.min(wanted, fitting) & -LANES, LANES);
    return (int) Workspace.padded(Math.ceilDiv(members, Math.ceilDiv(members, widest)));
  }

  /** The work of so many members on the processor. Chunks that leave the caches slow every term. */
  Work work(int members, long maxBytes) {
    int width = width(members, maxBytes, false);
    double misses = Math.max(Math.getExponent((double) bytes(width) / CACHED_BYTES) - 1, 0) / 3.0;
    return Work.of(Kernel.PRODUCT, terms * width * (1 + misses), 2 * products)
        .plus(Work.of(Kernel.MAP, moved * width / 3, 2 * leaves))
        .times(Math.ceilDiv(members, width));
  }
}
