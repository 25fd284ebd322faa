package dev.jointly.internal.quadrature;

import dev.jointly.error.NoAnswerException;
import dev.jointly.error.TooCostlyException;
import dev.jointly.gibbs.Settled;
import dev.jointly.internal.quadrature.interval.Resolution;
import dev.jointly.internal.quadrature.univariate.AdaptiveQuadrature;
import dev.jointly.internal.quadrature.univariate.AdaptiveQuadrature.Cell;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.Nodes;
import dev.jointly.internal.quadrature.univariate.QuadratureRule;
import dev.jointly.internal.quadrature.univariate.UnivariateDensity;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * Cuts each axis into cells with a few Gauss nodes each. Two rules are summed on the same cells: a
 * cell is halved where they disagree on its share, and a new one is added beside any open edge that
 * still has mass. This follows ridges, heavy tails and modes that lie far apart.
 */
final class CompositeRules implements Refinement {
  private static final int MIN_NODES = Resolution.LISTED;
  private static final int MORE_NODES = 4;
  private static final int MAX_ROUNDS = 300;
  private static final int MAX_CELLS = 20_000;

  /** Where the error falls slowly, no more cells than this are worth trying. */
  private static final int MAX_SLOW_CELLS = 2000;

  private static final double DEPTH = 36;

  /**
   * What the two rules say of one cell.
   *
   * @param gap how far they differ on its share, which errors elsewhere also cause
   * @param doubt how far they differ on the spread of its mass, which errors elsewhere do not
   * @param before the mass that may lie beyond its lower end
   */
  private record Finding(
      Cell cell, double mass, double gap, double doubt, double before, double after) {}

  private final NodeEvaluator sampler;
  private final Map<Integer, List<Cell>> cells = new HashMap<>();

  /** The variables whose cells leave out no more than {@link #missed}. */
  private final Set<Integer> complete = new HashSet<>();

  private final double missed;
  private final int coarseCount;
  private double reached = Double.POSITIVE_INFINITY;

  CompositeRules(NodeEvaluator sampler, Modes modes, MassBound coverage, double accuracy) {
    this.sampler = sampler;
    Map<Integer, MassBound.Cover> covers = coverage.covers(MAX_CELLS);
    for (Axis axis : sampler.integrand.axes) {
      MassBound.Cover cover =
          covers.getOrDefault(axis.variable(), new MassBound.Cover(List.of(), false));
      List<Cell> all = new ArrayList<>(requireFew(axis, cover.cells(), MAX_CELLS));
      if (cover.complete()) {
        complete.add(axis.variable());
        cells.put(axis.variable(), all);
        continue;
      }
      for (UnivariateDensity curve : AxisConditionals.of(axis, modes.high(), modes.everyState())) {
        all.addAll(new AdaptiveQuadrature(curve, DEPTH).cells());
      }
      cells.put(axis.variable(), merge(axis, all, !modes.everyState()));
    }
    // Higher orders need fewer nodes along a ridge, but start from more.
    double boxes = cells.values().stream().mapToDouble(List::size).reduce(1, (a, b) -> a * b);
    coarseCount = MIN_NODES + (cells.size() <= 2 || (cells.size() == 3 && boxes < 500) ? 5 : 0);
    missed = coverage.searches().stream().mapToDouble(SearchedMass::missed).sum();
    sampler.measureNoise(coverage, accuracy);
  }

  /** The finest cells of several covers. Where states went untried, gaps are filled as finely. */
  private static List<Cell> merge(Axis axis, List<Cell> all, boolean fill) {
    NavigableMap<Double, Integer> opened = new TreeMap<>();
    for (Cell cell : all) {
      opened.merge(cell.from() + 0.0, 1, Integer::sum);
      opened.merge(cell.to() + 0.0, -1, Integer::sum);
    }
    List<Cell> merged = new ArrayList<>();
    int depth = 0;
    double from = 0;
    for (Map.Entry<Double, Integer> edge : opened.entrySet()) {
      Cell cell = new Cell(from, edge.getKey());
      if (depth > 0) {
        merged.add(cell);
      } else if (fill && !merged.isEmpty()) {
        fill(axis, cell, 2 * all.stream().mapToDouble(Cell::width).max().orElseThrow(), merged);
      }
      depth += edge.getValue();
      from = edge.getKey();
    }
    return merged;
  }

  private static void fill(Axis axis, Cell gap, double widest, List<Cell> cells) {
    if (gap.width() <= widest) {
      cells.add(gap);
      requireFew(axis, cells, MAX_CELLS);
    } else {
      halves(axis, gap).forEach(half -> fill(axis, half, widest, cells));
    }
  }

  private static List<Cell> halves(Axis axis, Cell cell) {
    double middle = axis.middle(cell.from(), cell.to());
    return middle > cell.from()
            && middle < cell.to()
            && !(axis.isCount() && cell.width() <= MIN_NODES)
        ? List.of(new Cell(cell.from(), middle), new Cell(middle, cell.to()))
        : List.of(cell);
  }

  static List<Cell> requireFew(Axis axis, List<Cell> cells, int most) {
    if (cells.size() > most) {
      throw new TooCostlyException(axis.name() + " would need more than " + most + " cells");
    }
    return cells;
  }

  @Override
  public Nodes[] typical() {
    return nodes(coarseCount + MORE_NODES);
  }

  @Override
  public double reached() {
    return reached;
  }

  @Override
  public Settled settle(Functional question, double accuracy) {
    List<Axis> axes = sampler.integrand.axes;
    Trend trend = new Trend();
    int stalls = 0;
    for (int round = 0; round < MAX_ROUNDS; round++) {
      QuadratureEstimate fine = question.read(nodes(coarseCount + MORE_NODES), true);
      QuadratureEstimate coarse = question.read(nodes(coarseCount), true);
      List<List<Finding>> findings =
          axes.stream().map(axis -> findings(axis, coarse, fine, question)).toList();
      double error = fine.distance(coarse);
      double beyond = 0;
      double worst = 0;
      for (List<Finding> own : findings) {
        error = Math.max(error, own.stream().mapToDouble(Finding::gap).sum());
        beyond += own.stream().mapToDouble(finding -> finding.before + finding.after).sum();
        worst = Math.max(worst, own.stream().mapToDouble(Finding::doubt).max().orElse(0));
      }
      // Twice the gap covers a corner that runs across the cells, where the error falls as 1/n².
      error = 2 * error + 30 * beyond + missed;
      stalls = error > reached / 1.5 && error > 60 * beyond ? stalls + 1 : 0;
      reached = Math.min(reached, error);
      double allowed = fine.allowed(accuracy);
      if (error <= allowed) {
        return new Settled(fine, error);
      }
      if (missed > allowed && error < 2 * missed) {
        throw new NoAnswerException("too much mass lies nearer to a pole than doubles can resolve");
      }
      if (trend.isHopeless(
          error, allowed, findings.stream().mapToInt(List::size).max().orElse(0))) {
        throw new NoAnswerException(
            "the error falls too slowly, as it does where the density has a corner that runs across"
                + " the axes");
      }
      double edge = 1e-3 * allowed / axes.size();
      double least = Math.max(worst * 1e-4, Math.min(worst / 4, allowed / (100 * axes.size())));
      boolean changed = false;
      // Cells too wide for a rare conditional make doubt on its neighbours' axes, and not their
      // own.
      boolean stalled = stalls % 3 == 2;
      for (int a = 0; !stalled && a < axes.size(); a++) {
        changed |= revise(axes.get(a), findings.get(a), f -> f.doubt > Math.max(least, edge), edge);
      }
      for (int a = 0; !changed && a < axes.size(); a++) {
        double wide =
            stalled
                ? findings.get(a).stream().mapToDouble(f -> f.cell.width()).average().orElse(0)
                : 0;
        revise(
            axes.get(a), findings.get(a), f -> f.mass > edge && f.cell.width() >= wide, edge / 100);
      }
    }
    throw new NoAnswerException(
        question.moments().isPresent()
            ? "the tails do not settle, so a mean or a standard deviation may not exist"
            : "the tails do not settle");
  }

  /** Watches for an error that falls only as the square of the number of cells. */
  private static final class Trend {
    private double error = Double.POSITIVE_INFINITY;
    private int cells;
    private int slowRounds;

    boolean isHopeless(double newError, double allowed, int newCells) {
      boolean slow =
          newCells > 1.4 * cells && newError < error / 2 && newError > error / 8 && newError < 1e-3;
      slowRounds = slow ? slowRounds + 1 : 0;
      error = newError;
      cells = newCells;
      return slowRounds >= 3 && newCells * Math.sqrt(newError / allowed) > MAX_SLOW_CELLS;
    }
  }

  private boolean revise(Axis axis, List<Finding> findings, Predicate<Finding> halve, double edge) {
    List<Cell> next = new ArrayList<>();
    for (int i = 0; i < findings.size(); i++) {
      Finding finding = findings.get(i);
      Cell cell = finding.cell;
      if (finding.before > edge) {
        double limit = next.isEmpty() ? axis.scale().first() : next.getLast().to();
        add(next, Math.max(limit, cell.from() - 2 * cell.width()), cell.from());
      }
      next.addAll(halve.test(finding) ? halves(axis, cell) : List.of(cell));
      if (finding.after > edge) {
        double limit = i + 1 < findings.size() ? findings.get(i + 1).cell.from() : axis.end();
        add(next, cell.to(), Math.min(limit, cell.to() + 2 * cell.width()));
      }
    }
    requireFew(axis, next, MAX_CELLS);
    cells.put(axis.variable(), next);
    return next.size() > findings.size();
  }

  private static void add(List<Cell> cells, double from, double to) {
    if (to > from) {
      cells.add(new Cell(from, to));
    }
  }

  private List<Finding> findings(
      Axis axis, QuadratureEstimate coarse, QuadratureEstimate fine, Functional question) {
    int place = sampler.place(axis.variable());
    double[][] importance = {question.importance(place, coarse), question.importance(place, fine)};
    List<Cell> own = cellsOf(axis);
    List<Finding> findings = new ArrayList<>();
    int[] starts = new int[2];
    for (int c = 0; c < own.size(); c++) {
      Cell cell = own.get(c);
      double[] mass = new double[2];
      double[] first = new double[2];
      double[] second = new double[2];
      double[] ends = new double[2];
      for (int r = 0; r < 2; r++) {
        QuadratureEstimate reading = r == 0 ? coarse : fine;
        QuadratureRule rule = axis.rule(cell.from(), cell.to(), coarseCount + r * MORE_NODES);
        for (int i = 0; i < rule.nodes().length; i++, starts[r]++) {
          double share = reading.shares()[place][starts[r]];
          share = share == 0 ? 0 : share * importance[r][starts[r]];
          mass[r] += share;
          double across = 2 * (rule.nodes()[i] - cell.from()) / cell.width() - 1;
          first[r] += share * across;
          second[r] += share * across * across;
          ends[1] = share / rule.weights()[i] * cell.width();
          ends[0] = i == 0 ? ends[1] : ends[0];
        }
      }
      boolean open = !complete.contains(axis.variable());
      boolean openBefore =
          open && cell.from() > (c == 0 ? axis.scale().first() : own.get(c - 1).to());
      boolean openAfter =
          open && cell.to() < (c + 1 == own.size() ? axis.end() : own.get(c + 1).from());
      double gap = Math.max(Math.abs(mass[0] - mass[1]), Math.abs(first[0] - first[1]) / 2);
      double shape =
          Math.abs(first[0] / mass[0] - first[1] / mass[1])
              + Math.abs(second[0] / mass[0] - second[1] / mass[1]);
      double doubt = Math.max(mass[0], mass[1]) * (Double.isNaN(shape) ? 1 : shape);
      findings.add(
          new Finding(
              cell, mass[1], gap, doubt, openBefore ? ends[0] : 0, openAfter ? ends[1] : 0));
    }
    return findings;
  }

  private List<Cell> cellsOf(Axis axis) {
    return cells.getOrDefault(axis.variable(), List.of());
  }

  private Nodes[] nodes(int count) {
    return sampler.nodes(axis ->
        Nodes.of(
            axis.scale(),
            cellsOf(axis).stream().map(c -> axis.rule(c.from(), c.to(), count)).toList()));
  }
}
