package dev.jointly.internal.quadrature;

import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * A brute-force oracle: the trapezoidal rule on a tensor grid, with a log or a logit for a finite
 * end. On a smooth density with light tails, its error falls geometrically with the step.
 */
final class DenseGrid {
  private final List<double[]> points = new ArrayList<>();
  private final double[] probabilities;
  private final double[] logKernels;
  private final double logMass;

  /**
   * Evaluates a log kernel at every point.
   *
   * @param fixed each variable's value, or NaN if it is summed or integrated
   */
  DenseGrid(Expression logKernel, Variables variables, double[] fixed) {
    List<Double> weights = new ArrayList<>();
    fill(variables, fixed.clone(), 0, 1, weights);
    logKernels = points.stream().mapToDouble(logKernel::at).toArray();
    double top = Arrays.stream(logKernels).max().orElseThrow();
    probabilities = new double[points.size()];
    Arrays.setAll(probabilities, i -> weights.get(i) * Math.exp(logKernels[i] - top));
    double total = Arrays.stream(probabilities).sum();
    Arrays.setAll(probabilities, i -> probabilities[i] / total);
    logMass = top + Math.log(total);
  }

  private void fill(Variables variables, double[] point, int v, double weight, List<Double> out) {
    if (v == point.length) {
      points.add(point);
      out.add(weight);
      return;
    }
    double[][] nodes =
        Double.isNaN(point[v]) ? nodes(variables, v) : new double[][] {{point[v], 1}};
    for (double[] node : nodes) {
      double[] next = point.clone();
      next[v] = node[0];
      fill(variables, next, v + 1, weight * node[1], out);
    }
  }

  /** Each node's value and weight. */
  private static double[][] nodes(Variables variables, int v) {
    if (!(variables.get(v).domain() instanceof Range range) || range.whole()) {
      return IntStream.range(0, variables.get(v).isFinite() ? variables.levels()[v] : 40)
          .mapToObj(k -> new double[] {k, 1})
          .toArray(double[][]::new);
    }
    boolean real = range.equals(Range.REAL);
    double step = real ? 0.125 : 0.25;
    return IntStream.rangeClosed(real ? -60 : -72, real ? 64 : range.isBounded() ? 72 : 18)
        .mapToDouble(k -> k * step)
        .mapToObj(t -> {
          double y = real ? t : range.isBounded() ? 1 / (1 + Math.exp(-t)) : Math.exp(t);
          return new double[] {y, step * (real ? 1 : range.isBounded() ? y * (1 - y) : y)};
        })
        .toArray(double[][]::new);
  }

  double logMass() {
    return logMass;
  }

  double entropy() {
    return logMass - mean(logKernels);
  }

  double[] values(ToDoubleFunction<double[]> function) {
    return points.stream().mapToDouble(function).toArray();
  }

  double mean(double[] values) {
    double sum = 0;
    for (int i = 0; i < values.length; i++) {
      sum += probabilities[i] > 0 ? probabilities[i] * values[i] : 0;
    }
    return sum;
  }

  double covariance(double[] first, double[] second) {
    double a = mean(first);
    double b = mean(second);
    double sum = 0;
    for (int i = 0; i < first.length; i++) {
      sum += probabilities[i] > 0 ? probabilities[i] * (first[i] - a) * (second[i] - b) : 0;
    }
    return sum;
  }
}
