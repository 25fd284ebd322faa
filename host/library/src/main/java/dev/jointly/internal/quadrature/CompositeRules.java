package dev.jointly.internal.quadrature;

import dev.jointly.error.NoAnswerException;
import dev.jointly.error.TooCostlyException;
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
 * Adaptive composite Gauss–Legendre quadrature on a tensor grid. Each axis is partitioned into
 * cells, and rules of two orders are summed on them. A cell is bisected where the two disagree on
 * its marginal, and the partition is extended wherever its outermost cell still has mass. This
 * suits ridges, heavy tails and distant modes.
 */
final class CompositeRules implements Refinement {
  private static final int MIN_NODES = Resolution.MAX_ENUMERATED;
  private static final int EXTRA_NODES = 4;
  private static final int MAX_ROUNDS = 300;
  private static final int MAX_CELLS = 20_000;

  /** Where the error falls slowly, no more cells than this are worth trying. */
  private static final int MAX_SLOW_CELLS = 2000;

  private static final double LOG_CUTOFF = 36;

  /**
   * One cell's local error estimates.
   *
   * @param difference how far the rules differ on its probability, which errors elsewhere also
   *     cause
   * @param shapeError how far they differ on the mean and variance within it, which errors
   *     elsewhere do not affect
   * @param lowerTailMass the mass that may lie beyond its lower end
   */
  private record CellError(
      Cell cell,
      double mass,
      double difference,
      double shapeError,
      double lowerTailMass,
      double upperTailMass) {}

  private final NodeEvaluator evaluator;
  private final Map<Integer, List<Cell>> cells = new HashMap<>();

  /** The variables whose cells leave out no more than {@link #omittedMass}. */
  private final Set<Integer> complete = new HashSet<>();

  private final double omittedMass;
  private final int coarseCount;
  private double leastError = Double.POSITIVE_INFINITY;

  CompositeRules(NodeEvaluator evaluator, Modes modes, MassBound massBound, double accuracy) {
    this.evaluator = evaluator;
    Map<Integer, MassBound.Partition> covers = massBound.partitions(MAX_CELLS);
    for (Axis axis : evaluator.integrand.axes) {
      MassBound.Partition cover =
          covers.getOrDefault(axis.variable(), new MassBound.Partition(List.of(), false));
      List<Cell> all = new ArrayList<>(requireAtMost(axis, cover.cells(), MAX_CELLS));
      if (cover.complete()) {
        complete.add(axis.variable());
        cells.put(axis.variable(), all);
        continue;
      }
      for (UnivariateDensity conditional :
          AxisConditionals.of(axis, modes.significant(), modes.everyState())) {
        all.addAll(new AdaptiveQuadrature(conditional, LOG_CUTOFF).cells());
      }
      cells.put(axis.variable(), merge(axis, all, !modes.everyState()));
    }
    massBound
        .statisticFeatures()
        .scan(axis -> new Cell(cellsOf(axis).getFirst().from(), cellsOf(axis).getLast().to()))
        .forEach(this::resolve);
    // Higher orders need fewer nodes along a ridge, but start from more.
    double boxes = cells.values().stream().mapToDouble(List::size).reduce(1, (a, b) -> a * b);
    coarseCount = MIN_NODES + (cells.size() <= 2 || (cells.size() == 3 && boxes < 500) ? 5 : 0);
    omittedMass = massBound.searches().stream().mapToDouble(SearchedMass::omittedMass).sum();
    evaluator.measureRounding(massBound, accuracy);
  }

  private void resolve(Axis axis, Resolution features) {
    List<Cell> all = new ArrayList<>(cellsOf(axis));
    all.addAll(features.cells(MAX_CELLS));
    cells.put(axis.variable(), requireAtMost(axis, merge(axis, all, false), MAX_CELLS));
  }

  /**
   * The common refinement of several partitions. Where only a sample of states was tried, gaps are
   * filled as finely.
   */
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

  private static void fill(Axis axis, Cell difference, double widest, List<Cell> cells) {
    if (difference.width() <= widest) {
      cells.add(difference);
      requireAtMost(axis, cells, MAX_CELLS);
    } else {
      bisect(axis, difference).forEach(half -> fill(axis, half, widest, cells));
    }
  }

  private static List<Cell> bisect(Axis axis, Cell cell) {
    double middle = axis.splitPoint(cell.from(), cell.to());
    return middle > cell.from()
            && middle < cell.to()
            && !(axis.isCount() && cell.width() <= MIN_NODES)
        ? List.of(new Cell(cell.from(), middle), new Cell(middle, cell.to()))
        : List.of(cell);
  }

  static List<Cell> requireAtMost(Axis axis, List<Cell> cells, int most) {
    if (cells.size() > most) {
      throw new TooCostlyException(axis.name() + " would need more than " + most + " cells");
    }
    return cells;
  }

  @Override
  public Nodes[] typicalNodes() {
    return nodes(coarseCount + EXTRA_NODES);
  }

  @Override
  public double leastError() {
    return leastError;
  }

  @Override
  public Converged converge(Functional functional, double accuracy) {
    List<Axis> axes = evaluator.integrand.axes;
    ConvergenceRate rate = new ConvergenceRate();
    int stalls = 0;
    for (int round = 0; round < MAX_ROUNDS; round++) {
      QuadratureEstimate fine = functional.evaluate(nodes(coarseCount + EXTRA_NODES), true);
      QuadratureEstimate coarse = functional.evaluate(nodes(coarseCount), true);
      List<List<CellError>> cellErrors =
          axes.stream().map(axis -> cellErrors(axis, coarse, fine, functional)).toList();
      double error = fine.distance(coarse);
      double tailMass = 0;
      double worst = 0;
      for (List<CellError> own : cellErrors) {
        error = Math.max(error, own.stream().mapToDouble(CellError::difference).sum());
        tailMass +=
            own.stream()
                .mapToDouble(cellError -> cellError.lowerTailMass + cellError.upperTailMass)
                .sum();
        worst = Math.max(worst, own.stream().mapToDouble(CellError::shapeError).max().orElse(0));
      }
      // Twice the difference covers a kink oblique to the axes, where the error falls as 1/n².
      error = 2 * error + 30 * tailMass + omittedMass;
      stalls = error > leastError / 1.5 && error > 60 * tailMass ? stalls + 1 : 0;
      leastError = Math.min(leastError, error);
      double allowed = fine.tolerance(accuracy);
      if (error <= allowed) {
        return new Converged(fine, error);
      }
      if (omittedMass > allowed && error < 2 * omittedMass) {
        throw new NoAnswerException("too much mass lies nearer to a pole than doubles can resolve");
      }
      if (rate.isTooSlow(
          error, allowed, cellErrors.stream().mapToInt(List::size).max().orElse(0))) {
        throw new NoAnswerException(
            "the error falls too slowly, as it does where the density has a corner that runs across"
                + " the axes");
      }
      double edge = 1e-3 * allowed / axes.size();
      double least = Math.max(worst * 1e-4, Math.min(worst / 4, allowed / (100 * axes.size())));
      boolean changed = false;
      // Cells too wide for a rare conditional cause errors on its neighbours' axes, and not on
      // their own.
      boolean stalled = stalls % 3 == 2;
      for (int a = 0; !stalled && a < axes.size(); a++) {
        changed |=
            refine(axes.get(a), cellErrors.get(a), f -> f.shapeError > Math.max(least, edge), edge);
      }
      for (int a = 0; !changed && a < axes.size(); a++) {
        double wide =
            stalled
                ? cellErrors.get(a).stream().mapToDouble(f -> f.cell.width()).average().orElse(0)
                : 0;
        refine(
            axes.get(a),
            cellErrors.get(a),
            f -> f.mass > edge && f.cell.width() >= wide,
            edge / 100);
      }
    }
    throw new NoAnswerException(
        "the tails do not settle"
            + functional
                .moments()
                .map(weights -> ", so " + weights.subject() + " may not exist")
                .orElse(""));
  }

  /** Watches for an error that falls only as the square of the number of cells. */
  private static final class ConvergenceRate {
    private double error = Double.POSITIVE_INFINITY;
    private int cells;
    private int slowRounds;

    boolean isTooSlow(double newError, double allowed, int newCells) {
      boolean slow =
          newCells > 1.4 * cells && newError < error / 2 && newError > error / 8 && newError < 1e-3;
      slowRounds = slow ? slowRounds + 1 : 0;
      error = newError;
      cells = newCells;
      return slowRounds >= 3 && newCells * Math.sqrt(newError / allowed) > MAX_SLOW_CELLS;
    }
  }

  private boolean refine(
      Axis axis, List<CellError> cellErrors, Predicate<CellError> needsBisection, double edge) {
    List<Cell> next = new ArrayList<>();
    for (int i = 0; i < cellErrors.size(); i++) {
      CellError cellError = cellErrors.get(i);
      Cell cell = cellError.cell;
      if (cellError.lowerTailMass > edge) {
        double limit = next.isEmpty() ? axis.transform().lower() : next.getLast().to();
        add(next, Math.max(limit, cell.from() - 2 * cell.width()), cell.from());
      }
      next.addAll(needsBisection.test(cellError) ? bisect(axis, cell) : List.of(cell));
      if (cellError.upperTailMass > edge) {
        double limit = i + 1 < cellErrors.size() ? cellErrors.get(i + 1).cell.from() : axis.end();
        add(next, cell.to(), Math.min(limit, cell.to() + 2 * cell.width()));
      }
    }
    requireAtMost(axis, next, MAX_CELLS);
    cells.put(axis.variable(), next);
    return next.size() > cellErrors.size();
  }

  private static void add(List<Cell> cells, double from, double to) {
    if (to > from) {
      cells.add(new Cell(from, to));
    }
  }

  private List<CellError> cellErrors(
      Axis axis, QuadratureEstimate coarse, QuadratureEstimate fine, Functional functional) {
    int index = evaluator.indexOf(axis.variable());
    double[][] errorWeights = {
      errorWeights(functional, index, coarse), errorWeights(functional, index, fine)
    };
    List<Cell> own = cellsOf(axis);
    List<CellError> cellErrors = new ArrayList<>();
    int[] starts = new int[2];
    for (int c = 0; c < own.size(); c++) {
      Cell cell = own.get(c);
      double[] mass = new double[2];
      double[] first = new double[2];
      double[] second = new double[2];
      double[] ends = new double[2];
      for (int r = 0; r < 2; r++) {
        QuadratureEstimate estimate = r == 0 ? coarse : fine;
        QuadratureRule rule = axis.rule(cell.from(), cell.to(), coarseCount + r * EXTRA_NODES);
        for (int i = 0; i < rule.nodes().length; i++, starts[r]++) {
          double probability = estimate.marginals()[index][starts[r]];
          probability = probability == 0 ? 0 : probability * errorWeights[r][starts[r]];
          mass[r] += probability;
          double across = 2 * (rule.nodes()[i] - cell.from()) / cell.width() - 1;
          first[r] += probability * across;
          second[r] += probability * across * across;
          ends[1] = probability / rule.weights()[i] * cell.width();
          ends[0] = i == 0 ? ends[1] : ends[0];
        }
      }
      boolean open = !complete.contains(axis.variable());
      boolean openBefore =
          open && cell.from() > (c == 0 ? axis.transform().lower() : own.get(c - 1).to());
      boolean openAfter =
          open && cell.to() < (c + 1 == own.size() ? axis.end() : own.get(c + 1).from());
      double difference = Math.max(Math.abs(mass[0] - mass[1]), Math.abs(first[0] - first[1]) / 2);
      double momentDifference =
          Math.abs(first[0] / mass[0] - first[1] / mass[1])
              + Math.abs(second[0] / mass[0] - second[1] / mass[1]);
      double shapeError =
          Math.max(mass[0], mass[1]) * (Double.isNaN(momentDifference) ? 1 : momentDifference);
      cellErrors.add(
          new CellError(
              cell,
              mass[1],
              difference,
              shapeError,
              openBefore ? ends[0] : 0,
              openAfter ? ends[1] : 0));
    }
    return cellErrors;
  }

  /** How much an error at each node of an active variable counts, relative to its share of Z. */
  private double[] errorWeights(Functional functional, int index, QuadratureEstimate estimate) {
    return functional
        .moments()
        .orElse(TailWeights.NONE)
        .atNodes(evaluator.integrand, index, estimate);
  }

  private List<Cell> cellsOf(Axis axis) {
    return cells.getOrDefault(axis.variable(), List.of());
  }

  private Nodes[] nodes(int count) {
    return evaluator.nodes(axis ->
        Nodes.of(
            axis.transform(),
            cellsOf(axis).stream().map(c -> axis.rule(c.from(), c.to(), count)).toList()));
  }
}
