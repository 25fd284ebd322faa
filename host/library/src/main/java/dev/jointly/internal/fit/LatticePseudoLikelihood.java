package dev.jointly.internal.fit;

import dev.jointly.internal.engine.graph.CompensatedSum;
import dev.jointly.internal.engine.graph.LogSumExp;
import dev.jointly.internal.model.AutoLogistic;
import dev.jointly.internal.numerics.Objective;
import dev.jointly.internal.numerics.Vectors;
import java.util.BitSet;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The logistic regression of each site on its neighbours and covariates. It uses the sites whose
 * own value and whose neighbours' values are all known.
 */
final class LatticePseudoLikelihood implements Objective {
  private final LatticeTerms terms;
  private final int[] state;
  private final double[][] design;
  private final BitSet used = new BitSet();

  LatticePseudoLikelihood(LatticeTerms terms) {
    this.terms = terms;
    state = terms.state();
    design = new double[state.length][terms.list().size()];
    IntStream.range(0, state.length).filter(v -> state[v] >= 0).forEach(used::set);
    for (int k = 0; k < terms.list().size(); k++) {
      AutoLogistic unit = terms.list().get(k).unit();
      for (int v = 0; v < state.length; v++) {
        design[v][k] = unit.intercepts()[v];
      }
      for (int e = 0; e < unit.first().length; e++) {
        int i = unit.first()[e];
        int j = unit.second()[e];
        design[i][k] += unit.slopeInFirst()[e] * state[j];
        design[j][k] += unit.slopeInFirst()[e] * state[i];
        if (state[i] < 0 || state[j] < 0) {
          used.clear(i);
          used.clear(j);
        }
      }
    }
  }

  int sites() {
    return used.cardinality();
  }

  @Override
  public ValueAndGradient at(double[] theta) {
    CompensatedSum value = CompensatedSum.ZERO;
    double[] gradient = new double[theta.length];
    for (int v = used.nextSetBit(0); v >= 0; v = used.nextSetBit(v + 1)) {
      double negatedLogit = (1 - 2 * state[v]) * Vectors.dot(theta, design[v]);
      value = value.plus(-LogSumExp.log1pExp(negatedLogit));
      Vectors.add(gradient, residual(theta, v), design[v]);
    }
    return new ValueAndGradient(value.value(), gradient);
  }

  @Override
  public Optional<double[][]> information(double[] theta) {
    return Optional.of(curvature(theta));
  }

  double[][] curvature(double[] theta) {
    double[][] information = new double[theta.length][theta.length];
    for (int v = used.nextSetBit(0); v >= 0; v = used.nextSetBit(v + 1)) {
      double otherProbability = Math.abs(residual(theta, v));
      Vectors.addOuter(
          information, otherProbability * (1 - otherProbability), design[v], design[v]);
    }
    return information;
  }

  /**
   * The covariance of the gradient. A site's residual has mean 0 given all the other sites, so only
   * neighbours' terms are correlated.
   */
  double[][] scoreCovariance(double[] theta) {
    double[][] scoreCovariance = curvature(theta);
    for (LatticeTerms.Term term : terms.list()) {
      for (int e = 0; e < term.unit().first().length; e++) {
        int i = term.unit().first()[e];
        int j = term.unit().second()[e];
        if (used.get(i) && used.get(j)) {
          double product = residual(theta, i) * residual(theta, j);
          Vectors.addOuter(scoreCovariance, product, design[i], design[j]);
          Vectors.addOuter(scoreCovariance, product, design[j], design[i]);
        }
      }
    }
    return scoreCovariance;
  }

  private double residual(double[] theta, int v) {
    int sign = 2 * state[v] - 1;
    return sign / (1 + Math.exp(sign * Vectors.dot(theta, design[v])));
  }
}
