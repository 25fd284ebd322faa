package dev.jointly.internal.quadrature;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.run.Sums;
import dev.jointly.internal.quadrature.univariate.Abscissa;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.GaussRules;
import dev.jointly.internal.quadrature.univariate.Nodes;
import dev.jointly.internal.quadrature.univariate.QuadratureRule;
import dev.jointly.internal.text.Numbers;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** The joint marginal density of some variables, at evenly spaced points along each axis. */
final class MarginGrid implements Functional {
  /**
   * The points cover the quantiles this far from 0 and 1, and a quarter as much again each side.
   */
  private static final double TAIL_PROBABILITY = 5e-4;

  private final NodeEvaluator evaluator;
  private final int[] kept;
  private final List<Nodes> points = new ArrayList<>();

  /**
   * Lays out the points.
   *
   * @param converged an estimate with marginals, which locate the mass
   * @param origin what the variables are measured from, so that the points are round without it
   */
  MarginGrid(
      NodeEvaluator evaluator,
      int[] kept,
      QuadratureEstimate converged,
      double[] origin,
      int count) {
    this.evaluator = evaluator;
    this.kept = Arrays.stream(kept).map(evaluator::indexOf).toArray();
    for (int v : kept) {
      Nodes nodes = converged.nodes()[evaluator.indexOf(v)];
      QuadratureRule margin =
          new QuadratureRule(nodes.values(), converged.marginals()[evaluator.indexOf(v)]);
      points.add(
          evaluator
              .integrand
              .axis(v)
              .map(axis -> points(axis, margin, origin[v], count))
              .orElse(nodes));
    }
  }

  /** A count takes every whole number. Other points are midpoints, and so avoid singular ends. */
  private static Nodes points(Axis axis, QuadratureRule margin, double origin, int count) {
    Range range = axis.transform().range();
    double low = GaussRules.quantile(margin, TAIL_PROBABILITY);
    double high = GaussRules.quantile(margin, 1 - TAIL_PROBABILITY);
    double padding = Math.max((high - low) / 4, axis.isCount() ? 4 : 0);
    double unit = axis.isCount() ? 1 : Math.pow(10, Math.floor(Math.log10(padding / 2)));
    double from =
        Math.max(range.start(), Math.floor((origin + low - padding) / unit) * unit - origin);
    double to = Math.min(range.high(), Math.ceil((origin + high + padding) / unit) * unit - origin);
    if (axis.isCount() && to - from >= Levels.MAX_COUNT) {
      throw new NoAnswerException(
          axis.name() + " spreads over more than " + Levels.MAX_COUNT + " whole numbers");
    }
    double step = (to - from) / count;
    IntToDoubleFunction value =
        i ->
            axis.isCount()
                ? from + i
                : Numbers.rounded(origin + from + step * (i + 0.5), step * 1e-6) - origin;
    return Nodes.of(
        IntStream.range(0, axis.isCount() ? (int) (to - from) + 1 : count)
            .mapToObj(i -> axis.transform().at(axis.transform().inverse(value.applyAsDouble(i))))
            .toArray(Abscissa[]::new));
  }

  /** The points along each kept variable, as measured. */
  List<double[]> points() {
    return points.stream().map(Nodes::values).toList();
  }

  @Override
  public QuadratureEstimate evaluate(Nodes[] nodes, boolean marginals) {
    QuadratureEstimate whole = evaluator.evaluate(nodes, marginals);
    Nodes[] gridNodes = nodes.clone();
    for (int k = 0; k < kept.length; k++) {
      gridNodes[kept[k]] = points.get(k);
    }
    Sums sums =
        evaluator
            .sum(evaluator.graph(gridNodes), Goal.margin(Arrays.stream(kept).boxed().toList()))
            .sums();
    double total = Math.exp(sums.logZ() - whole.logZ());
    double[] densities = Arrays.stream(sums.margin()).map(share -> share * total).toArray();
    double[] scales = new double[densities.length];
    Arrays.fill(scales, Arrays.stream(densities).max().orElse(1));
    return whole.with(densities, scales);
  }
}
