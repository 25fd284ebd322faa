package dev.jointly.internal.quadrature;

import dev.jointly.internal.quadrature.interval.FeatureScan;
import dev.jointly.internal.quadrature.interval.Resolution;
import dev.jointly.internal.quadrature.univariate.AdaptiveQuadrature.Cell;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.QuadratureRule;
import dev.jointly.internal.quadrature.univariate.UnivariateTerm;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * The bumps, steps and kinks of the functions whose means are wanted. The density need not share
 * them, as when a term's coefficient is 0, and two rules that both miss one would agree.
 */
final class StatisticFeatures {
  private final Integrand integrand;
  private final Algebra algebra;
  private final Map<int[], Polynomial.Builder> byAxes = new TreeMap<>(Arrays::compare);

  StatisticFeatures(Integrand integrand, Algebra algebra) {
    this.integrand = integrand;
    this.algebra = algebra;
    for (Monomial statistic : integrand.statistics) {
      int[] axes =
          Arrays.stream(statistic.variables()).filter(v -> integrand.axis(v).isPresent()).toArray();
      Monomial irregular = statistic.only(UnivariateTerm::mayVaryAbruptly);
      if (irregular.mentions(v -> integrand.axis(v).isPresent())) {
        byAxes.computeIfAbsent(axes, _ -> new Polynomial.Builder()).add(Term.of(statistic, 1));
      }
    }
  }

  /**
   * For each axis that has any, the cell widths that resolve the features.
   *
   * @param extent the interval of t that an axis's nodes span
   */
  Map<Axis, Resolution> scan(Function<Axis, Cell> extent) {
    Map<Axis, Resolution> needs = new TreeMap<>(Comparator.comparingInt(Axis::variable));
    byAxes.forEach((scope, sum) -> {
      List<Axis> axes =
          Arrays.stream(scope).mapToObj(v -> integrand.axis(v).orElseThrow()).toList();
      FeatureScan.require(
          sum.build(),
          axes,
          algebra,
          axes.stream().map(extent).mapToDouble(Cell::from).toArray(),
          axes.stream().map(extent).mapToDouble(Cell::to).toArray(),
          axes.stream().map(axis -> needs.computeIfAbsent(axis, Resolution::new)).toList());
    });
    return needs;
  }

  /** Whether a single Gauss rule for each axis resolves them. */
  boolean areResolvedBy(Function<Axis, QuadratureRule> rules) {
    Function<Axis, Cell> extent =
        rules.andThen(rule -> new Cell(rule.nodes()[0], rule.nodes()[rule.nodes().length - 1]));
    for (Map.Entry<Axis, Resolution> need : scan(extent).entrySet()) {
      double[] nodes = rules.apply(need.getKey()).nodes();
      for (int i = 1; i < nodes.length; i++) {
        if (!need.getValue().allowsNodes(nodes[i - 1], nodes[i])) {
          return false;
        }
      }
    }
    return true;
  }
}
