package dev.jointly.internal.engine.plan;

import dev.jointly.internal.engine.graph.Incidence;
import dev.jointly.kernels.Blocks;
import dev.jointly.kernels.Contraction;
import dev.jointly.kernels.Kernel;
import dev.jointly.plan.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Eliminates the first variables of an order, and splits the dense core that remains into groups A,
 * B and C, so that Z = Σ AB[a,b]·BC[b,c]·AC[a,c]. A variable is sliced if no group has room for it,
 * or if any group would put some table in all three.
 */
final class ThreeGroups {
  /** The side of a block of the right matrix that stays in a second-level cache. */
  private static final int BLOCK_SIDE = 256;

  private static final int SLICED = 3;
  private static final int UNPLACED = 4;

  private final Structure structure;
  private final int[] order;
  private final int eliminated;
  private final boolean[] kept;

  /** The scopes of three variables or more that the core has, and which of them hold each. */
  private final int[][] wide;

  private final int[][] wideOf;

  ThreeGroups(Structure structure, int[] order, int eliminated, boolean[] kept) {
    this.structure = structure;
    this.order = order;
    this.eliminated = eliminated;
    this.kept = kept;
    wide =
        new BucketElimination(structure, order, new int[0])
            .eliminate(eliminated).remaining().stream()
                .map(node -> node.scope)
                .filter(scope -> scope.length > 2)
                .toArray(int[][]::new);
    wideOf = Incidence.invert(order.length, wide);
  }

  /** The numbers of variables to eliminate first that promise to cost less than {@code limit}. */
  static List<Integer> cheapestCoreStarts(
      InteractionGraph graph, EliminationOrder order, double limit) {
    int summed = order.bits().length;
    double[] costs = new double[summed];
    double core = 0;
    for (int r = order.variables().length - 1; r >= 0; r--) {
      core += graph.bits[order.variables()[r]];
      if (r < summed) {
        double states = EliminationOrder.states(core);
        costs[r] = core > 1000 ? limit : Work.of(Kernel.CONTRACT, states, 100).cost();
      }
    }
    List<Integer> counts = new ArrayList<>();
    double terms = 0;
    for (int r = 0; r < summed; r++) {
      costs[r] += EliminationOrder.cost(terms, r);
      terms += EliminationOrder.states(order.bits()[r]);
      if (costs[r] < limit) {
        counts.add(r);
      }
    }
    counts.sort(Comparator.comparingDouble(r -> costs[r]));
    return counts.subList(0, Math.min(counts.size(), 4));
  }

  /**
   * The forest with at most this many states in a slice, or nothing if a group stays empty.
   *
   * @param blocked whether to store the tables block by block, by making the slowest variables of B
   *     and C the slowest of all
   */
  Optional<ContractionForest> forest(double maxStates, boolean blocked) {
    int[] group = assign(maxStates);
    int[][] members = members(group);
    if (members[0].length == 0 || members[1].length == 0 || members[2].length == 0) {
      return Optional.empty();
    }
    int[] a = members[0];
    int[][] b = halves(members[1], blocked);
    int[][] c = halves(members[2], blocked);
    int[] ranked =
        join(Arrays.copyOf(order, eliminated), b[0], c[0], a, b[1], c[1], members[SLICED]);
    BucketElimination buckets =
        new BucketElimination(structure, ranked, members[SLICED]).eliminate(eliminated);
    // A table within one group goes to AB, BC or AC in turn, so that each of them is the product of
    // two much smaller tables.
    int[] tableFor = {0, 0, 1, 0, 2, 2, 1};
    List<List<Node>> parts = List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    for (Node node : buckets.remaining()) {
      parts.get(tableFor[groups(node.scope, group)]).add(node);
    }
    int[][] scopes = {join(b[0], a, b[1]), join(b[0], c[0], b[1], c[1]), join(c[0], a, c[1])};
    Node[] tables = new Node[3];
    Arrays.setAll(
        tables,
        t -> new PairwiseContraction(structure, scopes[t]).multiply(parts.get(t), scopes[t]));
    Contraction block = new Contraction(size(a), size(b[1]), size(c[1]), false, false);
    Blocks shape = new Blocks(block, size(b[0]), size(c[0]));
    Node triple =
        new Node(new Node.TripleProduct(shape, join(b[0], c[0], a)), new int[0], 1, tables);
    return Optional.of(buckets.finish(Method.THREE_GROUPS, triple));
  }

  /** The forest that keeps its cross tables, if it can. No variable may have been eliminated. */
  Optional<ContractionForest> scaledForest(double maxStates, Goal goal, PlanLimits limits) {
    return new ScaledGroups(structure, members(assign(maxStates))).forest(goal, limits);
  }

  private int[][] members(int[] group) {
    int[][] members = new int[SLICED + 1][];
    Arrays.setAll(members, g -> Arrays.stream(order).filter(v -> group[v] == g).toArray());
    return members;
  }

  /** The variables that number a group's blocks, and those within a block. */
  private int[][] halves(int[] group, boolean blocked) {
    int cut = blocked ? group.length - 1 : 0;
    for (; cut > 0; cut--) {
      int side = size(Arrays.copyOfRange(group, cut, group.length));
      if (side > BLOCK_SIDE / 3 && (long) side * structure.levels[group[cut - 1]] > BLOCK_SIDE) {
        break;
      }
    }
    return new int[][] {Arrays.copyOf(group, cut), Arrays.copyOfRange(group, cut, group.length)};
  }

  private int size(int[] variables) {
    return (int) structure.states(variables);
  }

  static int[] join(int[]... lists) {
    return Arrays.stream(lists).flatMapToInt(Arrays::stream).toArray();
  }

  /** The groups that a scope reaches, as bits. */
  private static int groups(int[] scope, int[] group) {
    int groups = 0;
    for (int variable : scope) {
      groups |= 1 << group[variable];
    }
    return groups & 7;
  }

  private int[] assign(double maxStates) {
    int[] group = new int[order.length];
    Arrays.fill(group, UNPLACED);
    int[] core = Arrays.copyOfRange(order, eliminated, order.length);
    double even = Math.cbrt(Math.min(structure.states(core), maxStates));
    double[] sizes = {1, 1, 1};
    int[] turn =
        IntStream.of(core)
            .boxed()
            .sorted(
                Comparator.comparingInt((Integer v) -> -wideOf[v].length)
                    .thenComparingInt(v -> -structure.levels[v]))
            .mapToInt(Integer::intValue)
            .toArray();
    double states = structure.states(IntStream.of(core).filter(v -> !kept[v]).toArray());
    for (int v : turn) {
      group[v] = SLICED;
      // Where some variables must be sliced, those in the most wide tables help the rest most.
      if (!kept[v] && wideOf[v].length > 0 && states / structure.levels[v] >= maxStates) {
        states /= structure.levels[v];
        continue;
      }
      if (kept[v] || sizes[0] * sizes[1] * sizes[2] * structure.levels[v] > maxStates) {
        continue;
      }
      int best = SLICED;
      double least = Double.POSITIVE_INFINITY;
      for (int g = 0; g < 3; g++) {
        // Variables that share a wide table stay together while there is room.
        int spread = 0;
        boolean allowed = sizes[g] == 1 || sizes[g] * structure.levels[v] <= 8 * even;
        for (int w : wideOf[v]) {
          int others = groups(wide[w], group);
          allowed &= (others | 1 << g) != 7;
          spread += others == 0 || (others >> g & 1) != 0 ? 0 : 1;
        }
        double cost = sizes[g] / even + (sizes[g] < even ? spread : wideOf[v].length);
        if (allowed && cost < least) {
          least = cost;
          best = g;
        }
      }
      group[v] = best;
      if (best != SLICED) {
        sizes[best] *= structure.levels[v];
      }
    }
    return group;
  }
}
