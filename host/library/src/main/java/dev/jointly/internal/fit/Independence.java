package dev.jointly.internal.fit;

import dev.jointly.internal.numerics.Penalty;
import dev.jointly.internal.numerics.Preconditioner;
import dev.jointly.internal.numerics.Vectors;
import java.util.BitSet;
import java.util.stream.DoubleStream;

/**
 * The model with no edges, as a start and as a preconditioner. Its information is diagonal in the
 * products of centred scores, so it is inverted in linear time at any size.
 */
final class Independence implements Preconditioner {
  private final Pairwise model;
  private final Penalty penalty;
  private final double rows;
  private final double[][] probabilities;
  private final double[] means;
  private final double[] variances;

  Independence(Pairwise model, Patterns data, Penalty penalty) {
    this.model = model;
    this.penalty = penalty;
    rows = data.rows();
    probabilities = new double[model.variables()][];
    means = new double[probabilities.length];
    variances = new double[probabilities.length];
    for (int v = 0; v < probabilities.length; v++) {
      // A quarter of a row at each level keeps a constant column finite.
      double[] counts =
          DoubleStream.of(data.counts(v, model.levels(v))).map(c -> c + 0.25).toArray();
      probabilities[v] =
          Vectors.add(new double[counts.length], 1 / DoubleStream.of(counts).sum(), counts);
      means[v] = Vectors.dot(probabilities[v], model.scores()[v]);
      for (int level = 0; level < counts.length; level++) {
        variances[v] += probabilities[v][level] * Math.pow(model.scores()[v][level] - means[v], 2);
      }
    }
  }

  double[] estimate() {
    double[] theta = new double[model.size()];
    for (int v = 0; v < probabilities.length; v++) {
      for (int level = 1; level < model.levels(v); level++) {
        theta[model.term(v, level)] = Math.log(probabilities[v][level] / probabilities[v][0]);
      }
    }
    return theta;
  }

  @Override
  public double[] solve(double[] gradient, BitSet free) {
    double[] step = new double[gradient.length];
    double[] scored = new double[probabilities.length];
    for (int v = 0; v < probabilities.length; v++) {
      scored[v] = model.scored(v, gradient);
      double total = 0;
      for (int level = 1; level < model.levels(v); level++) {
        total += gradient[model.term(v, level)];
      }
      for (int level = 1; level < model.levels(v); level++) {
        int t = model.term(v, level);
        step[t] = (gradient[t] / probabilities[v][level] + total / probabilities[v][0]) / rows;
      }
    }
    for (int e = 0; e < model.edges(); e++) {
      int t = model.edgeTerm(e);
      int i = model.first()[e];
      int j = model.second()[e];
      if (free.get(t)) {
        step[t] =
            (gradient[t] - means[j] * scored[i] - means[i] * scored[j])
                / (rows * variances[i] * variances[j] + penalty.ridge()[t]);
        model.addScore(i, -means[j] * step[t], step);
        model.addScore(j, -means[i] * step[t], step);
      }
    }
    return step;
  }
}
