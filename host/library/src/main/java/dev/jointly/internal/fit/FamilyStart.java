package dev.jointly.internal.fit;

import dev.jointly.internal.engine.graph.LogSumExp;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Family;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.IntConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * A rough pseudo-likelihood of a family. It needs no joint, so it can lead from arbitrary values to
 * a start for the exact fit. Empty cells are at medians, and integrals are sums over the data's
 * range; neither reaches the estimate.
 */
final class FamilyStart {
  private static final int NODES = 24;

  /** Residuals below this share of the range are taken for none. */
  private static final double EXACT = 1e-8;

  private final ConditionalSet set;
  private final Budget budget;
  private final List<double[]> points;
  private final double[][] nodes;

  FamilyStart(ConditionalSet set, FamilyRows rows, Budget budget) {
    this.set = set;
    this.budget = budget;
    points = rows.filled();
    nodes = new double[set.variables().size()][];
    for (int v : rows.modelled()) {
      nodes[v] = nodes(set.variables().get(v), rows.values(v).summaryStatistics());
    }
  }

  private static double[] nodes(Variable variable, DoubleSummaryStatistics seen) {
    if (!(variable.domain() instanceof Range range)) {
      return IntStream.range(0, variable.levelNames().size()).asDoubleStream().toArray();
    }
    double margin = (seen.getMax() - seen.getMin()) / 4 + (range.whole() ? 3 : 0);
    double low = Math.max(range.low(), seen.getMin() - margin);
    double width = (Math.min(range.high(), seen.getMax() + margin) - low) / NODES;
    return IntStream.range(0, NODES)
        .mapToDouble(k -> low + (k + 0.5) * width)
        .map(x -> range.whole() ? Math.floor(x) : x)
        .distinct()
        .toArray();
  }

  /**
   * Fits the conditionals without their constraints. A normal's lone spread is always that of its
   * residuals, which keeps the climb well scaled whatever the units of the data.
   */
  double[] separately(double[] start, int[] parameters) {
    Set<Integer> spreads = spreads(start).keySet();
    int[] moving = IntStream.of(parameters).filter(v -> !spreads.contains(v)).toArray();
    UnaryOperator<double[]> whole =
        values -> {
          double[] point = start.clone();
          IntStream.range(0, moving.length).forEach(k -> point[moving[k]] = values[k]);
          spreads(point).forEach((v, spread) -> point[v] = spread);
          return point;
        };
    double[] first = IntStream.of(moving).mapToDouble(v -> start[v]).toArray();
    return whole.apply(
        moving.length == 0
            ? first
            : Whitening.at(values -> rowLogs(whole.apply(values)), first).approach().origin());
  }

  private Map<Integer, Double> spreads(double[] parameters) {
    Map<Integer, Double> spreads = new HashMap<>();
    for (Conditional conditional : set.conditionals()) {
      Optional<Normal> normal = Normal.of(conditional);
      if (normal.isPresent()
          && normal.get().spread instanceof Expression.Value lone
          && set.variables().get(lone.variable()).role() == Variable.Role.PARAMETER) {
        double squares = 0;
        for (double[] row : points) {
          double[] point = FamilyRows.merged(row, parameters);
          squares += Math.pow(point[conditional.block()[0]] - normal.get().mean.at(point), 2);
        }
        spreads.put(lone.variable(), Math.pow(squares / points.size(), normal.get().power / 2));
      }
    }
    return spreads;
  }

  /** A normal's lone spread, if its residuals at these parameters are only rounding. */
  OptionalInt vanishingSpread(double[] parameters) {
    for (Conditional conditional : set.conditionals()) {
      int v = conditional.block()[0];
      DoubleSummaryStatistics seen = points.stream().mapToDouble(row -> row[v]).summaryStatistics();
      Optional<Normal> normal = Normal.of(conditional);
      if (normal.isPresent()
          && normal.get().spread instanceof Expression.Value lone
          && spreads(parameters).containsKey(lone.variable())
          && Math.pow(parameters[lone.variable()], 1 / normal.get().power)
              <= EXACT * (seen.getMax() - seen.getMin())) {
        return OptionalInt.of(lone.variable());
      }
    }
    return OptionalInt.empty();
  }

  /** A normal conditional, whose spread is its standard deviation to some power. */
  private record Normal(Expression mean, Expression spread, double power) {
    static Optional<Normal> of(Conditional conditional) {
      Map<String, Expression> keys = conditional.family().map(Family::arguments).orElse(Map.of());
      Expression mean = keys.get("mean");
      Expression spread = keys.getOrDefault("sd", keys.get("variance"));
      return mean == null || spread == null
          ? Optional.empty()
          : Optional.of(new Normal(mean, spread, keys.containsKey("sd") ? 1 : 2));
    }
  }

  /** An entry for each row and conditional, since one row's conditionals have correlated scores. */
  double[] rowLogs(double[] parameters) {
    budget.check();
    DoubleStream.Builder logs = DoubleStream.builder();
    for (double[] row : points) {
      double[] point = FamilyRows.merged(row, parameters);
      for (Conditional conditional : set.conditionals()) {
        for (int v : conditional.block()) {
          logs.add(logConditional(conditional, v, point));
        }
      }
    }
    return logs.build().toArray();
  }

  /**
   * Each conditional's log odds between two of its nodes, at seeded values of the other modelled
   * variables and the covariates of each row in turn. They are linear in the natural parameters.
   */
  double[] logOdds(double[] parameters, int least) {
    SplittableRandom random = new SplittableRandom(1);
    DoubleStream.Builder odds = DoubleStream.builder();
    for (int r = 0; r < Math.max(points.size(), least); r++) {
      double[] point = FamilyRows.merged(points.get(r % points.size()), parameters);
      IntConsumer draw = v -> point[v] = nodes[v][random.nextInt(nodes[v].length)];
      IntStream.range(0, nodes.length).filter(v -> nodes[v] != null).forEach(draw);
      for (Conditional conditional : set.conditionals()) {
        double before = logKernel(conditional, point);
        IntStream.of(conditional.block()).forEach(draw);
        double gap = logKernel(conditional, point) - before;
        odds.add(Double.isFinite(gap) ? gap : 0);
      }
    }
    return odds.build().toArray();
  }

  private double logConditional(Conditional conditional, int v, double[] point) {
    Optional<Normal> normal = Normal.of(conditional);
    if (normal.isPresent()) {
      double sd = Math.pow(normal.get().spread.at(point), 1 / normal.get().power);
      return -Math.log(sd) - Math.pow((point[v] - normal.get().mean.at(point)) / sd, 2) / 2;
    }
    double own = logKernel(conditional, point);
    double[] other = point.clone();
    // A continuous value joins the nodes, so that no density can grow without bound between them.
    double[] gaps = new double[nodes[v].length + 1];
    for (int k = 0; k < nodes[v].length; k++) {
      other[v] = nodes[v][k];
      gaps[k] =
          other[v] == point[v] ? Double.NEGATIVE_INFINITY : logKernel(conditional, other) - own;
    }
    return -LogSumExp.of(gaps);
  }

  private double logKernel(Conditional conditional, double[] point) {
    double sum = 0;
    if (!conditional.pieces().isEmpty()) {
      int[] state = new int[point.length];
      Arrays.setAll(state, v -> (int) point[v]);
      sum = conditional.logKernel(state, set.variables().levels());
    }
    for (Expression formula : conditional.pending()) {
      sum += formula.at(point);
    }
    return sum;
  }
}
