package dev.jointly.internal.engine.plan;

import dev.jointly.kernels.Kernel;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Chooses how to sum one piece of a graph: it searches for an order, tries each method on it,
 * slices until the program fits, and keeps the cheapest. The search is seeded and budgeted in
 * operations, so the result depends only on the arguments.
 */
public final class Planner {
  /** The search may cost this share of the best program so far, and at most so many seconds. */
  private static final double SEARCH_SHARE = 0.25;

  /** Regrouping a tree usually saves more than half of its cost. */
  private static final double REGROUP_SHARE = 0.75;

  /**
   * A gradient costs about so many forward passes: each product has two adjoints, and is stored.
   */
  private static final double GRADIENT_COST = 4;

  private static final double MAX_SEARCH = 2;
  private static final double SECONDS_PER_EFFORT = 4e-9;

  /** What a try costs for each variable, at the least. */
  private static final double MIN_TRY = 1e-6;

  /** More slices than this could not be counted, let alone run. */
  private static final double MAX_SLICES = 0x1p60;

  /** Kept tables for so many states are small enough for any cache that matters. */
  private static final double SMALL_SCALED_SLICE = 0x1p28;

  /** On fewer tracks an elimination is quick too, and its draws each read less. */
  private static final int MIN_DRAWN_TRACKS = 13;

  /**
   * A sweep is wide if its tracks, squared, are this many times the variables, as on a torus.
   * Nested dissection then builds far fewer of the largest tables.
   */
  private static final double WIDE_FRONT = 2.5;

  /** On fewer tracks, the search would take longer than the sweep. */
  private static final int MIN_WIDE_TRACKS = 19;

  private final Structure structure;
  private final Goal goal;
  private final PlanLimits limits;
  private final long maxBytes;
  private final InteractionGraph graph;
  private final boolean[] kept;
  private @Nullable Program best;

  /** The greedy tries so far, how many came near the best order, and what they cost. */
  private int tries;

  private int hits;
  private double spent;

  /** Whether a wide sweep fits. The search then goes on, and is bounded by twice the best cost. */
  private boolean wideSweep;

  private Planner(Structure structure, Goal goal, PlanLimits limits) {
    this.structure = structure;
    this.goal = goal;
    this.limits = limits;
    // An eighth of the cap is left for the scratch of further threads.
    maxBytes = limits.maxBytes() - limits.maxBytes() / 8;
    graph = new InteractionGraph(structure);
    kept = goal.keeps(graph.count());
  }

  /** Plans a piece. */
  public static Outcome plan(Structure structure, Goal goal, PlanLimits limits) {
    return new Planner(structure, goal, limits).plan();
  }

  /**
   * The three-group product that keeps its cross tables, with at most so many states in a slice,
   * whatever it costs and whether or not it fits. Not every structure has one, and none draws.
   */
  public static Optional<Program> scaledProduct(
      Structure structure, Goal goal, PlanLimits limits, double maxStates) {
    int[] order = new int[structure.levels.length];
    for (int v = 0; v < order.length; v++) {
      order[v] = v;
    }
    Optional<ContractionForest> forest =
        new ThreeGroups(structure, order, 0, goal.keeps(order.length))
            .scaledForest(maxStates, goal, limits);
    return forest.isEmpty()
        ? Optional.empty()
        : Optional.of(ProgramCompiler.of(structure, forest.get(), goal, Long.MAX_VALUE));
  }

  /** A good order for log Z alone, or nothing if the graph is far too wide for any. */
  static Optional<EliminationOrder> order(Structure structure) {
    Planner planner =
        new Planner(structure, Goal.LOG_Z, new PlanLimits(Long.MAX_VALUE, false, 0, false));
    return planner.graph.exceedsMaxWidth() || FrontalOrders.containWideGrid(planner.graph)
        ? Optional.empty()
        : Optional.of(planner.search(narrowest(FrontalOrders.of(planner.graph, planner.kept)), 8));
  }

  private static EliminationOrder narrowest(List<EliminationOrder> lines) {
    EliminationOrder order = lines.getFirst();
    for (EliminationOrder line : lines) {
      order = line.width() < order.width() - 2 || line.terms() < order.terms() ? line : order;
    }
    return order;
  }

  private Outcome plan() {
    List<EliminationOrder> lines = FrontalOrders.of(graph, kept);
    EliminationOrder order = narrowest(lines);
    if (!graph.exceedsMaxWidth()
        && !FrontalOrders.containWideGrid(graph)
        && !trySweeps(lines, order)
        && !trySiteSweep(lines, order)) {
      order = search(order, 1);
      tryScaledProduct(order);
      tryThreeGroups(order);
      EliminationOrder searched = search(order, Integer.MAX_VALUE);
      if (searched.terms() < order.terms()) {
        order = searched;
        tryThreeGroups(order);
      }
      tryElimination(order);
    }
    return best == null ? new Outcome.TooLarge(order.width() + 1) : new Outcome.Planned(best);
  }

  /** The cost of the best program so far, in terms of a forward pass alone. */
  private double bound() {
    return best == null
        ? Double.POSITIVE_INFINITY
        : (wideSweep ? 2 : 1)
            * best.work().cost()
            / (goal.factors() ? GRADIENT_COST : goal.marginals() ? 2 : 1);
  }

  /** Returns whether the forest fits in memory, and keeps it if it is also the cheapest. */
  private boolean keepIfCheapest(Program program) {
    boolean fits = program.bytes() <= maxBytes && program.slices() <= MAX_SLICES;
    if (fits && (best == null || limits.price(program) < limits.price(best))) {
      best = program;
    }
    return fits;
  }

  private Program program(ContractionForest forest) {
    return ProgramCompiler.of(structure, forest, goal, maxBytes);
  }

  /**
   * Runs greedy tries until they have cost more than they are likely to save. Tries that keep
   * ending far from the best order suggest that no good one is coming.
   */
  private EliminationOrder search(EliminationOrder order, int maxTries) {
    for (; tries < maxTries; tries++) {
      double cost =
          Math.min(bound(), tries == 0 ? order.cost() : EliminationOrder.cost(order.terms(), 0));
      double budget = Math.min(SEARCH_SHARE * cost, MAX_SEARCH) * (hits + 0.25) / (tries + 0.25);
      boolean firstIsFree = tries == 0 && (best == null || cost > MIN_TRY * graph.count());
      if (!firstIsFree && spent + MIN_TRY * graph.count() > budget) {
        break;
      }
      MinFillOrder greedy = new MinFillOrder(graph, kept, tries);
      Optional<EliminationOrder> found =
          greedy.find(8 * Math.min(order.terms(), bound() / EliminationOrder.cost(4, 0)));
      spent += (double) greedy.effort * SECONDS_PER_EFFORT;
      hits += found.isPresent() ? 1 : 0;
      if (found.isPresent() && found.get().terms() <= order.terms()) {
        order = found.get();
      }
    }
    return order;
  }

  /** Returns whether the graph is a lattice whose sweep fits, which no search would beat. */
  private boolean trySweeps(List<EliminationOrder> lines, EliminationOrder narrowest) {
    if (limits.failures() > 0 || !Tracks.applyTo(structure, kept)) {
      return false;
    }
    int[] sliced = goal.kept().stream().mapToInt(Integer::intValue).toArray();
    Sweeps cheapest = null;
    for (EliminationOrder line : lines) {
      if (line.width() < narrowest.width() + 2.5 && (cheapest == null || !cheapest.isLattice())) {
        Sweeps sweeps =
            Tracks.columns(graph, line.variables(), kept)
                .map(columns -> new Sweeps(structure, columns, line.variables(), sliced, goal))
                .orElse(null);
        if (sweeps != null && (cheapest == null || sweeps.cost() < cheapest.cost())) {
          cheapest = sweeps;
        }
      }
    }
    if (cheapest == null
        || (goal.draws() && cheapest.tracks() < MIN_DRAWN_TRACKS)
        || cheapest.cost() >= 2 * narrowest.cost()
        || !keepIfCheapest(program(cheapest.forest(goal)))) {
      return false;
    }
    wideSweep =
        cheapest.tracks() >= MIN_WIDE_TRACKS
            && cheapest.tracks() * cheapest.tracks() > WIDE_FRONT * graph.count()
            && !goal.draws()
            && !goal.factors();
    return !wideSweep && cheapest.isLattice();
  }

  /** As {@link #trySweeps}, for more levels. */
  private boolean trySiteSweep(List<EliminationOrder> lines, EliminationOrder narrowest) {
    // A device would take each site of a gradient through memory three times.
    if (limits.failures() > 0 || !goal.kept().isEmpty() || (goal.factors() && limits.device())) {
      return false;
    }
    SiteSweep sweep = SiteSweep.of(graph, lines, narrowest).orElse(null);
    return sweep != null
        && keepIfCheapest(program(sweep.forest(goal)))
        && sweep.isUnbeatable()
        && !goal.draws();
  }

  /**
   * Smaller slices have smaller tables to build, but more work on the host, for which a device
   * would wait.
   */
  private void tryScaledProduct(EliminationOrder order) {
    if (!structure.isDense() || !limits.allowsKeptTables() || goal.draws()) {
      return;
    }
    double all = structure.states(order.variables());
    if (Work.of(Kernel.CONTRACT, all / 2, 0).cost() > Math.min(bound(), 2 * order.cost())) {
      return;
    }
    for (double states = Math.min(all, limits.scaledSliceStates(goal));
        states >= 4096;
        states /= 3) {
      Optional<Program> program = scaledProduct(structure, goal, limits, states);
      boolean settled = program.isEmpty() || keepIfCheapest(program.get());
      if (settled && (limits.device() || states < SMALL_SCALED_SLICE)) {
        return;
      }
    }
  }

  private void tryThreeGroups(EliminationOrder order) {
    if (!limits.allowsThreeGroups() || order.width() > InteractionGraph.MAX_BITS) {
      return;
    }
    for (int eliminated :
        ThreeGroups.cheapestCoreStarts(graph, order, Math.min(bound(), order.cost()))) {
      ThreeGroups split = new ThreeGroups(structure, order.variables(), eliminated, kept);
      for (double states = limits.sliceStates(goal); states >= 512; states /= 2) {
        Optional<Program> program = split.forest(states, limits.blocked(goal)).map(this::program);
        if (program.isEmpty() || keepIfCheapest(program.get())) {
          break;
        }
      }
    }
  }

  /**
   * Slices, each time on the variable that the most work depends on, until the program fits, and
   * then for as long as keeping its tables in the caches gains more than repeating steps loses.
   */
  private void tryElimination(EliminationOrder order) {
    if (order.width() > InteractionGraph.MAX_BITS || order.cost() > 8 * bound()) {
      return;
    }
    BucketElimination buckets = new BucketElimination(structure, order.variables(), new int[0]);
    ContractionTree tree =
        new ContractionTree(structure, buckets.eliminate(order.bits().length).multiplyRemaining());
    double share = REGROUP_SHARE * (goal.factors() ? GRADIENT_COST : 1);
    tree.regroup(share, Math.min(share * bound(), MAX_SEARCH));
    for (double previous = Double.POSITIVE_INFINITY; ; ) {
      Program program = program(tree.forest());
      double cost = limits.price(program);
      boolean large = program.entries() > Work.CACHED && !limits.device();
      boolean gaining = cost < previous && (large || limits.wantsMoreSlices(program));
      previous = cost;
      boolean goOn = keepIfCheapest(program) ? gaining : best == null || cost < limits.price(best);
      if (!goOn || program.slices() > MAX_SLICES || !tree.slice()) {
        return;
      }
    }
  }
}
