package dev.jointly.internal.engine.plan;

import dev.jointly.internal.engine.plan.SiteUpdates.Site;
import dev.jointly.kernels.Transfer;
import dev.jointly.kernels.TransferAdjoint;
import dev.jointly.plan.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A sweep over a pairwise graph with any numbers of levels. Each site is one update of the transfer
 * kernel, which takes its link, its own factors and one edge to another track. Where a track's
 * count of levels changes, the table changes its shape, and the site is an ordinary product.
 */
final class SiteSweep {
  /** On a narrower front, making a site's matrices costs more than using them. */
  private static final double MIN_BITS = 13;

  /** A draw reads a run of sites through one table of at most so many entries. */
  private static final double MAX_LOCAL_STATES = 1024;

  private final Structure structure;
  private final List<SweepColumn> columns;
  private final int[] order;

  /** While a forest is built: its last node, the variable on each axis, and the sites since. */
  private Node chain = one();

  private int[] heads = {};
  private final List<Site> run = new ArrayList<>();

  private SiteSweep(Structure structure, List<SweepColumn> columns, int[] order) {
    this.structure = structure;
    this.columns = columns;
    this.order = order;
  }

  /** The smallest sweep along any of these fronts, if the graph is like a lattice. */
  static Optional<SiteSweep> of(
      InteractionGraph graph, List<EliminationOrder> fronts, EliminationOrder narrowest) {
    Structure structure = graph.structure;
    int most = Arrays.stream(structure.levels).max().orElse(2);
    if (most == 2
        || most > Transfer.MAX_LEVELS
        || narrowest.width() < MIN_BITS
        || narrowest.width() > InteractionGraph.MAX_BITS
        || Arrays.stream(structure.scopes)
            .anyMatch(scope -> scope.length == 0 || scope.length > 2)) {
      return Optional.empty();
    }
    SiteSweep best = null;
    for (EliminationOrder front : fronts) {
      if (front.width() < narrowest.width() + most && (best == null || !best.isLattice())) {
        SiteSweep sweep =
            Tracks.columns(graph, front.variables(), new boolean[graph.count()])
                .map(columns -> new SiteSweep(structure, columns, front.variables()))
                .orElse(null);
        if (sweep != null && (best == null || sweep.entries() < best.entries())) {
          best = sweep;
        }
      }
    }
    return Optional.ofNullable(best)
        .filter(sweep -> sweep.columns.size() > 2 && sweep.entries() < 2 * narrowest.terms());
  }

  /** About how many entries all the sites write. */
  private double entries() {
    double entries = 0;
    for (SweepColumn column : columns) {
      int sites = Math.max(Long.bitCount(column.mixed()), column.factors().length / 2);
      entries += structure.states(column.heads()) * sites;
    }
    return entries;
  }

  /** Whether it is a lattice along its longer side, whose tracks keep their counts of levels. */
  private boolean isLattice() {
    for (SweepColumn column : columns) {
      if (!Arrays.equals(levels(column.heads()), levels(columns.getFirst().heads()))) {
        return false;
      }
    }
    return SweepColumn.formLattice(columns, structure);
  }

  /** With more than six levels, a regrouped elimination has matrix products that may be faster. */
  boolean isUnbeatable() {
    return isLattice() && Arrays.stream(structure.levels).allMatch(levels -> levels <= 6);
  }

  ContractionForest forest(Goal goal) {
    heads = columns.getFirst().heads().clone();
    chain = new Node(new Node.Multiply(scope()), scope(), structure.states(heads), one(), one());
    for (int k = 0; k < columns.size(); k++) {
      for (Site site :
          sites(columns.get(k), columns.get(Math.min(k + 1, columns.size() - 1)).heads())) {
        add(site, goal);
      }
      endRun();
    }
    int[] none = {};
    Node root = new Node(new Node.Multiply(scope()), none, 1, one(), chain);
    return new ContractionForest(Method.SWEEP, order, List.of(root), none);
  }

  /** A column's sites. Each factor is applied when the first of its variables is about to leave. */
  private List<Site> sites(SweepColumn column, int[] next) {
    List<Site> sites = new ArrayList<>();
    int[] own = column.heads();
    int[] left = column.factors();
    for (long axes : new long[] {column.mixed(), ~column.mixed() & ((1L << own.length) - 1)}) {
      for (; axes != 0; axes &= axes - 1) {
        int axis = Long.numberOfTrailingZeros(axes);
        int head = own[axis];
        int[] due = having(left, head);
        left = lacking(left, head);
        int[] others = variables(due).filter(v -> v != head).distinct().toArray();
        for (int i = 0; i < others.length - 1; i++) {
          sites.add(site(own, axis, head, others[i], having(due, others[i])));
          due = lacking(due, others[i]);
        }
        int[] links = having(column.outgoing(), head);
        int[] factors = IntStream.concat(Arrays.stream(due), Arrays.stream(links)).toArray();
        if (factors.length > 0 || next[axis] != head) {
          int other = others.length == 0 ? Transfer.NONE : others[others.length - 1];
          sites.add(site(own, axis, next[axis], other, factors));
        }
      }
    }
    return sites;
  }

  private static Site site(int[] heads, int axis, int next, int other, int[] factors) {
    int control = heads.length - 1;
    while (control > Transfer.NONE && heads[control] != other) {
      control--;
    }
    int[] variables =
        IntStream.of(other, next, heads[axis]).filter(v -> v >= 0).distinct().toArray();
    return new Site(axis, control, variables, factors);
  }

  private void add(Site site, Goal goal) {
    int next = site.variables()[site.variables().length - (site.advances() ? 2 : 1)];
    if (structure.levels[next] != structure.levels[heads[site.axis()]]) {
      endRun();
      heads[site.axis()] = next;
      int[] axes = axes();
      int[] own = among(axes, List.of(site));
      Node leaf = new Node(new Node.Leaf(site.factors()), own, structure.states(own));
      chain = new Node(new Node.Multiply(axes), scope(), structure.states(heads), leaf, chain);
      return;
    }
    run.add(site);
    if (goal.factors()
        ? !isFusedBackwards()
        : goal.draws() && structure.states(variables(run)) > MAX_LOCAL_STATES) {
      run.removeLast();
      endRun();
      run.add(site);
    }
    heads[site.axis()] = next;
  }

  /** Whether a backend can take an adjoint through the whole run in one reading. */
  private boolean isFusedBackwards() {
    IntSummaryStatistics axes = run.stream().mapToInt(Site::axis).summaryStatistics();
    int[] levels = levels(heads);
    int entries = 0;
    for (Site site : run) {
      entries +=
          levels[site.axis()]
              * levels[site.axis()]
              * (site.control() == Transfer.NONE ? 1 : levels[site.control()]);
    }
    return run.size() <= TransferAdjoint.MAX_FUSED_UPDATES
        && entries <= TransferAdjoint.MAX_FUSED_ENTRIES
        && structure.states(Arrays.copyOfRange(heads, axes.getMin(), axes.getMax() + 1))
            <= TransferAdjoint.MAX_FUSED_STATES;
  }

  private void endRun() {
    if (!run.isEmpty()) {
      int[] axes = axes();
      int[] factors = run.stream().flatMapToInt(site -> Arrays.stream(site.factors())).toArray();
      SiteUpdates updates = new SiteUpdates(levels(heads), List.copyOf(run));
      Node.Transfer transfer = new Node.Transfer(updates, axes, among(axes, run), factors);
      chain = new Node(transfer, scope(), structure.states(heads), chain);
      run.clear();
    }
  }

  /** The variables of the last node and of the next, in the order of their axes. */
  private int[] axes() {
    int[] after = scope();
    return IntStream.range(0, after.length)
        .flatMap(i -> IntStream.of(chain.scope[i], after[i]))
        .distinct()
        .toArray();
  }

  /** A table lists its slowest axis first. */
  private int[] scope() {
    return IntStream.range(0, heads.length).map(i -> heads[heads.length - 1 - i]).toArray();
  }

  private static int[] among(int[] axes, List<Site> sites) {
    int[] own = variables(sites);
    return Arrays.stream(axes).filter(v -> ForwardPass.has(own, own.length, v)).toArray();
  }

  private static int[] variables(List<Site> sites) {
    return sites.stream().flatMapToInt(s -> Arrays.stream(s.variables())).distinct().toArray();
  }

  private IntStream variables(int[] factors) {
    return Arrays.stream(factors).flatMap(f -> Arrays.stream(structure.scopes[f]));
  }

  private int[] levels(int[] variables) {
    return Arrays.stream(variables).map(v -> structure.levels[v]).toArray();
  }

  private int[] having(int[] factors, int variable) {
    return Arrays.stream(factors).filter(f -> has(f, variable)).toArray();
  }

  private int[] lacking(int[] factors, int variable) {
    return Arrays.stream(factors).filter(f -> !has(f, variable)).toArray();
  }

  private boolean has(int factor, int variable) {
    return ForwardPass.has(structure.scopes[factor], structure.scopes[factor].length, variable);
  }

  private static Node one() {
    return new Node(new Node.Leaf(new int[0]), new int[0], 1);
  }
}
