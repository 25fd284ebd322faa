package dev.jointly.internal.engine.plan;

import dev.jointly.kernels.Sweep;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/**
 * Lays variables on tracks, and schedules the columns of a sweep along them. On a lattice the
 * tracks come out as its rows and the columns as its own, however the variables are numbered.
 */
final class Tracks {
  private static final int NONE = -1;
  private static final int MAX_TRACKS = 44;

  private final InteractionGraph graph;
  private final int[][] scopes;
  private final boolean[] sliced;
  private final int[] rank;

  /** The track of each variable, and the variable after it there. */
  private final int[] track;

  private final int[] next;
  private final List<Integer> firsts = new ArrayList<>();

  /** The last variables of the tracks that are open to a new one. */
  private final Deque<Integer> open = new ArrayDeque<>();

  private final boolean[] link;
  private final boolean twoValued;

  private Tracks(InteractionGraph graph, int[] order, boolean[] sliced) {
    this.graph = graph;
    this.scopes = graph.structure.scopes;
    this.sliced = sliced;
    rank = new int[order.length];
    for (int r = 0; r < order.length; r++) {
      rank[order[r]] = r;
    }
    track = new int[order.length];
    next = new int[order.length];
    Arrays.fill(track, NONE);
    Arrays.fill(next, NONE);
    link = new boolean[scopes.length];
    twoValued = applyTo(graph.structure, sliced);
  }

  /** Whether the sweep kernel can serve a graph at all. */
  static boolean applyTo(Structure structure, boolean[] sliced) {
    for (int v = 0; v < sliced.length; v++) {
      if (!sliced[v] && structure.levels[v] != 2) {
        return false;
      }
    }
    return Arrays.stream(structure.scopes).allMatch(scope -> scope.length <= Sweep.MAX_WEIGHT_AXES);
  }

  /** The columns for an order, of which the last mixes nothing; or nothing if it is too wide. */
  static Optional<List<SweepColumn>> columns(
      InteractionGraph graph, int[] order, boolean[] sliced) {
    Tracks tracks = new Tracks(graph, order, sliced);
    for (int v : order) {
      if (!sliced[v]) {
        tracks.pass(v);
      }
      if (tracks.firsts.size() > MAX_TRACKS) {
        return Optional.empty();
      }
    }
    return Optional.of(tracks.schedule());
  }

  /** Places a variable's new neighbours. The one that is needed last takes over its track. */
  private void pass(int v) {
    place(v);
    int successor = NONE;
    for (int other : graph.of[v]) {
      boolean fresh = track[other] == NONE && !sliced[other];
      if (fresh && (successor == NONE || rank[other] > rank[successor]) && linkable(v, other)) {
        successor = other;
      }
    }
    for (int other : graph.of[v]) {
      if (other != successor && !sliced[other]) {
        place(other);
      }
    }
    if (successor == NONE) {
      open.add(v);
      return;
    }
    follow(v, successor);
    for (int factor : graph.factorsOf[v]) {
      link[factor] |= holds(factor, successor);
    }
  }

  /** Links between two-valued variables need an odds ratio; a {@link SiteSweep} takes any. */
  private boolean linkable(int v, int other) {
    if (!twoValued) {
      return true;
    }
    for (int factor : graph.factorsOf[other]) {
      if (holds(factor, v) && !graph.structure.hasOddsRatio(factor)) {
        return false;
      }
    }
    return true;
  }

  private boolean holds(int factor, int variable) {
    return ForwardPass.has(scopes[factor], scopes[factor].length, variable);
  }

  private void place(int v) {
    if (track[v] != NONE) {
      return;
    }
    if (open.isEmpty()) {
      track[v] = firsts.size();
      firsts.add(v);
    } else {
      follow(open.remove(), v);
    }
  }

  private void follow(int v, int later) {
    next[v] = later;
    track[later] = track[v];
  }

  /** Each column weighs by every factor that it can, and moves on every track that is then free. */
  private List<SweepColumn> schedule() {
    int[] absent = new int[scopes.length];
    int[] pending = new int[track.length];
    int[] ready = new int[scopes.length];
    int readyCount = 0;
    for (int f = 0; f < scopes.length; f++) {
      for (int v : scopes[f]) {
        absent[f] += sliced[v] ? 0 : 1;
        pending[v] += link[f] ? 0 : 1;
      }
      if (absent[f] == 0) {
        ready[readyCount++] = f;
      }
    }
    List<SweepColumn> columns = new ArrayList<>();
    int[] heads = firsts.stream().mapToInt(Integer::intValue).toArray();
    int[] links = new int[scopes.length];
    int[] incoming = {};
    for (long arrived = (1L << heads.length) - 1; columns.isEmpty() || arrived != 0; ) {
      for (; arrived != 0; arrived &= arrived - 1) {
        for (int f : graph.factorsOf[heads[Long.numberOfTrailingZeros(arrived)]]) {
          if (!link[f] && --absent[f] == 0) {
            ready[readyCount++] = f;
            for (int v : scopes[f]) {
              pending[v]--;
            }
          }
        }
      }
      int[] after = heads.clone();
      int linkCount = 0;
      for (int t = 0; t < heads.length; t++) {
        if (pending[heads[t]] == 0 && next[heads[t]] != NONE) {
          arrived |= 1L << t;
          after[t] = next[heads[t]];
          for (int f : graph.factorsOf[heads[t]]) {
            if (link[f] && holds(f, after[t])) {
              links[linkCount++] = f;
            }
          }
        }
      }
      int[] outgoing = Arrays.copyOf(links, linkCount);
      columns.add(
          new SweepColumn(heads, Arrays.copyOf(ready, readyCount), incoming, outgoing, arrived));
      heads = after;
      incoming = outgoing;
      readyCount = 0;
    }
    return columns;
  }
}
