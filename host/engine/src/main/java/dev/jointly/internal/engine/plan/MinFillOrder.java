package dev.jointly.internal.engine.plan;

import java.util.Arrays;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.SplittableRandom;

/**
 * One try at an order: always eliminate the variable that adds the least fill, the edges between
 * its neighbours, each weighed by the bits of its ends. The fill counts are updated edge by edge.
 */
final class MinFillOrder {
  /** Bits are counted in these parts, so that the updates are exact. */
  private static final double UNIT = 1024;

  private record Candidate(double score, int variable, int version)
      implements Comparable<Candidate> {
    @Override
    public int compareTo(Candidate other) {
      return score != other.score ? Double.compare(score, other.score) : variable - other.variable;
    }
  }

  private final InteractionGraph graph;
  private final boolean[] kept;
  private final long[] weight;
  private final long[] around;
  private final long[] fill;
  private final int[][] adjacent;
  private final int[] degree;
  private final boolean[] gone;
  private final EdgeSet edges;
  private final int[] versions;
  private final boolean[] stale;
  private final int[] staleList;
  private int staleCount;
  private final PriorityQueue<Candidate> queue = new PriorityQueue<>();
  private final double[] scale;
  private final double[] offset;
  private final double sizeWeight;

  /** A count of basic operations, by which the search is budgeted. */
  long effort;

  /** Try 0 is plain min-fill; later ones add seeded noise, and care more or less about size. */
  MinFillOrder(InteractionGraph graph, boolean[] kept, int trial) {
    this.graph = graph;
    this.kept = kept;
    int count = graph.count();
    weight = new long[count];
    around = new long[count];
    fill = new long[count];
    adjacent = new int[count][];
    degree = new int[count];
    gone = new boolean[count];
    edges = new EdgeSet(4 * count);
    versions = new int[count];
    stale = new boolean[count];
    staleList = new int[count];
    scale = new double[count];
    offset = new double[count];
    SplittableRandom random = new SplittableRandom(trial);
    double noise = trial == 0 ? 0 : random.nextDouble();
    sizeWeight = trial == 0 ? 0.01 : random.nextDouble(-1, 2) * random.nextDouble();
    for (int v = 0; v < count; v++) {
      weight[v] = Math.round(graph.bits[v] * UNIT);
      adjacent[v] = new int[graph.of[v].length + 4];
      scale[v] = 1 + noise * random.nextDouble();
      offset[v] = noise * random.nextDouble();
    }
  }

  /** The order, or nothing as soon as it has more terms than {@code limit} or grows too wide. */
  Optional<EliminationOrder> find(double limit) {
    int count = graph.count();
    int summed = 0;
    for (int v = 0; v < count; v++) {
      touch(v);
      summed += kept[v] ? 0 : 1;
      for (int other : graph.of[v]) {
        if (other < v) {
          join(v, other);
        }
      }
    }
    int[] order = new int[count];
    double[] bits = new double[summed];
    double terms = 0;
    for (int step = 0; step < summed; step++) {
      int v = next();
      order[step] = v;
      bits[step] = (double) (around[v] + weight[v]) / UNIT;
      terms += EliminationOrder.states(bits[step]);
      if (terms > limit || bits[step] > InteractionGraph.MAX_BITS) {
        return Optional.empty();
      }
      eliminate(v);
    }
    for (int v = 0; v < count; v++) {
      if (kept[v]) {
        order[summed++] = v;
      }
    }
    return Optional.of(new EliminationOrder(order, bits));
  }

  private int next() {
    while (staleCount > 0) {
      int v = staleList[--staleCount];
      stale[v] = false;
      if (!gone[v] && !kept[v]) {
        // A variable that adds no fill can always go first at no loss.
        double size = (double) around[v] / UNIT;
        double score = (double) fill[v] / (UNIT * UNIT) * scale[v] + sizeWeight * size + offset[v];
        queue.add(new Candidate(fill[v] == 0 ? size - 1e9 : score, v, ++versions[v]));
        effort += 12;
      }
    }
    Candidate best = queue.remove();
    while (best.version != versions[best.variable]) {
      best = queue.remove();
    }
    return best.variable;
  }

  private void touch(int v) {
    if (!stale[v]) {
      stale[v] = true;
      staleList[staleCount++] = v;
    }
  }

  private void eliminate(int v) {
    int[] others = Arrays.copyOf(adjacent[v], compact(v));
    for (int i = 0; i < others.length && fill[v] > 0; i++) {
      for (int j = 0; j < i; j++) {
        if (!edges.contains(others[i], others[j])) {
          join(others[i], others[j]);
        }
      }
      effort += i;
    }
    gone[v] = true;
    for (int other : others) {
      fill[other] -= weight[v] * (around[other] - weight[v] - around[v] + weight[other]);
      around[other] -= weight[v];
      touch(other);
    }
  }

  private void join(int a, int b) {
    int few = degree[a] < degree[b] ? a : b;
    long common = 0;
    for (int i = compact(few) - 1; i >= 0; i--) {
      int c = adjacent[few][i];
      if (edges.contains(a + b - few, c)) {
        common += weight[c];
        fill[c] -= weight[a] * weight[b];
        touch(c);
      }
    }
    effort += degree[few] + 6L;
    edges.add(a, b);
    attach(a, b, common);
    attach(b, a, common);
  }

  private void attach(int v, int other, long common) {
    fill[v] += weight[other] * (around[v] - common);
    around[v] += weight[other];
    if (degree[v] == adjacent[v].length) {
      adjacent[v] = Arrays.copyOf(adjacent[v], 2 * degree[v]);
    }
    adjacent[v][degree[v]++] = other;
  }

  /** Drops the eliminated variables from a list, which is done late since hubs have long ones. */
  private int compact(int v) {
    int count = 0;
    for (int i = 0; i < degree[v]; i++) {
      if (!gone[adjacent[v][i]]) {
        adjacent[v][count++] = adjacent[v][i];
      }
    }
    degree[v] = count;
    return count;
  }
}
