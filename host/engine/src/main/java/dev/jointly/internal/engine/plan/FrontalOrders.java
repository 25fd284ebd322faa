package dev.jointly.internal.engine.plan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Orders that move a single front across the graph. On lattice-like graphs they are far narrower
 * than greedy ones.
 */
final class FrontalOrders {
  private static final int SMOOTHINGS = 128;

  /** What they cost for each variable. */
  private static final double SMOOTHING_SECONDS = 1e-6;

  /** Graphs that are larger or denser than this are no lattices within reach. */
  private static final int MAX_SMOOTHED = 100_000;

  private static final int MAX_DEGREE = 26;

  private final InteractionGraph graph;

  private FrontalOrders(InteractionGraph graph) {
    this.graph = graph;
  }

  /**
   * The variables as numbered, the same read down the columns of a grid, and breadth first from
   * each end of the graph, turning either way; and, where the sum is long enough to repay it, the
   * last of those smoothed.
   */
  static List<EliminationOrder> of(InteractionGraph graph, boolean[] kept) {
    FrontalOrders lines = new FrontalOrders(graph);
    List<int[]> sequences = new ArrayList<>();
    sequences.add(lines.byColumns(1));
    int stride = lines.commonestGap();
    if (stride > 1) {
      sequences.add(lines.byColumns(stride));
    }
    int start = lines.breadthFirst(0, false)[graph.count() - 1];
    for (int end = 0; end < 2; end++) {
      sequences.add(lines.breadthFirst(start, true));
      sequences.add(lines.breadthFirst(start, false));
      start = sequences.getLast()[graph.count() - 1];
    }
    List<EliminationOrder> orders = new ArrayList<>();
    for (int[] sequence : sequences) {
      orders.add(lines.measure(sequence, kept));
    }
    double least = orders.stream().mapToDouble(EliminationOrder::cost).min().orElseThrow();
    if (least > 20 * SMOOTHING_SECONDS * graph.count() && graph.count() < MAX_SMOOTHED) {
      orders.add(lines.measure(lines.smoothed(sequences.getLast()), kept));
    }
    return orders;
  }

  /**
   * The variables by their places in a sequence, averaged many times with their neighbours'. A
   * breadth-first front crosses a three-dimensional lattice aslant, and this makes it square.
   */
  private int[] smoothed(int[] sequence) {
    double[] places = new double[sequence.length];
    double[] next = new double[sequence.length];
    int degree = 0;
    for (int r = 0; r < sequence.length; r++) {
      places[sequence[r]] = r;
      degree = Math.max(degree, graph.of[r].length);
    }
    for (int column = 0; column < SMOOTHINGS && degree <= MAX_DEGREE; column++) {
      for (int v = 0; v < places.length; v++) {
        double pull = 0;
        for (int other : graph.of[v]) {
          pull += places[other] - places[v];
        }
        next[v] = places[v] + pull / (degree + 1);
      }
      System.arraycopy(next, 0, places, 0, places.length);
    }
    return IntStream.of(sequence)
        .boxed()
        .sorted(Comparator.comparingDouble(v -> places[v]))
        .mapToInt(Integer::intValue)
        .toArray();
  }

  /** Whether the variables, as numbered, hold a square grid that is too wide for any order. */
  static boolean containWideGrid(InteractionGraph graph) {
    FrontalOrders lines = new FrontalOrders(graph);
    int side = InteractionGraph.MAX_BITS + 1;
    int stride = graph.count() < side * side ? 0 : lines.commonestGap();
    if (stride < side || graph.count() / stride < side) {
      return false;
    }
    int corner = (graph.count() / stride - side) / 2 * stride + (stride - side) / 2;
    for (int cell = 0; cell < side * side; cell++) {
      int v = corner + cell / side * stride + cell % side;
      if ((cell % side > 0 && !lines.meets(v, v - 1))
          || (cell >= side && !lines.meets(v, v - stride))) {
        return false;
      }
    }
    return true;
  }

  private boolean meets(int v, int other) {
    return Arrays.stream(graph.of[v]).anyMatch(neighbour -> neighbour == other);
  }

  /** The length of a row, if the variables number a grid row by row. */
  private int commonestGap() {
    int[] counts = new int[graph.count()];
    int best = 0;
    for (int v = 0; v < counts.length; v++) {
      for (int other : graph.of[v]) {
        if (other > v + 1 && ++counts[other - v] > counts[best]) {
          best = other - v;
        }
      }
    }
    return best;
  }

  private int[] byColumns(int stride) {
    int[] sequence = new int[graph.count()];
    int count = 0;
    for (int column = 0; column < stride; column++) {
      for (int v = column; v < sequence.length; v += stride) {
        sequence[count++] = v;
      }
    }
    return sequence;
  }

  /** Cuthill and McKee's order: new neighbours join the queue by ascending degree. */
  private int[] breadthFirst(int start, boolean turned) {
    int[] queue = new int[graph.count()];
    boolean[] seen = new boolean[queue.length];
    long[] found = new long[queue.length];
    int count = 0;
    for (int next = 0, unseen = 0; next < queue.length; next++) {
      if (next == count) {
        while (seen[start]) {
          start = unseen++;
        }
        seen[start] = true;
        queue[count++] = start;
      }
      int fresh = 0;
      for (int other : graph.of[queue[next]]) {
        if (!seen[other]) {
          seen[other] = true;
          found[fresh++] = (long) graph.of[other].length << 32 | other;
        }
      }
      Arrays.sort(found, 0, fresh);
      for (int i = 0; i < fresh; i++) {
        queue[count++] = (int) found[turned && next == 0 ? fresh - 1 - i : i];
      }
    }
    return queue;
  }

  /** Bounds each step by the whole front. */
  private EliminationOrder measure(int[] sequence, boolean[] kept) {
    int[] order = new int[sequence.length];
    double[] bits = new double[sequence.length];
    boolean[] reached = new boolean[sequence.length];
    int summed = 0;
    int last = order.length;
    double front = 0;
    for (int v : sequence) {
      if (kept[v]) {
        order[--last] = v;
        continue;
      }
      front += reach(v, reached);
      for (int other : graph.of[v]) {
        front += reach(other, reached);
      }
      order[summed] = v;
      bits[summed++] = front;
      front -= graph.bits[v];
    }
    return new EliminationOrder(order, Arrays.copyOf(bits, summed));
  }

  private double reach(int v, boolean[] reached) {
    double added = reached[v] ? 0 : graph.bits[v];
    reached[v] = true;
    return added;
  }
}
