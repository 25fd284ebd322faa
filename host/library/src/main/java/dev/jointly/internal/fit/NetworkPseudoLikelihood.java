package dev.jointly.internal.fit;

import dev.jointly.internal.engine.graph.CompensatedSum;
import dev.jointly.internal.engine.graph.Incidence;
import dev.jointly.internal.numerics.Objective;
import dev.jointly.internal.numerics.Vectors;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The sum, over complete rows and variables, of the log of each variable's full conditional. */
final class NetworkPseudoLikelihood implements Objective {
  /** The most parameters whose information is formed: a dense network of 50 nodes has 1,275. */
  static final int MAX_WITH_ERRORS = 1300;

  private final Budget budget;
  private final Pairwise model;
  private final Patterns data;

  /** For each variable, its neighbours, and the terms of the edges to them. */
  private final int[][] neighbours;

  private final int[][] terms;

  NetworkPseudoLikelihood(Budget budget, Pairwise model, Patterns complete) {
    this.budget = budget;
    this.model = model;
    data = complete;
    int[][] ends = new int[model.edges()][];
    Arrays.setAll(ends, e -> new int[] {model.first()[e], model.second()[e]});
    int[][] edges = Incidence.invert(model.variables(), ends);
    neighbours = new int[edges.length][];
    terms = new int[edges.length][];
    for (int v = 0; v < edges.length; v++) {
      int own = v;
      neighbours[v] = IntStream.of(edges[v]).map(e -> ends[e][0] + ends[e][1] - own).toArray();
      terms[v] = IntStream.of(edges[v]).map(model::edgeTerm).toArray();
    }
  }

  /** One row, under parameters that are laid out by variable so that its loops run in order. */
  private final class Row {
    final double[] theta;
    final double[][] slopes = new double[terms.length][];
    final double[] scores = new double[terms.length];
    final double[] predictors = new double[terms.length];
    final double[] residuals = new double[terms.length];
    final double[][] probabilities = new double[terms.length][];

    Row(double[] theta) {
      budget.check();
      this.theta = theta;
      for (int v = 0; v < terms.length; v++) {
        slopes[v] = IntStream.of(terms[v]).mapToDouble(t -> theta[t]).toArray();
        probabilities[v] = new double[model.levels(v)];
      }
    }

    /** Finds each conditional, and returns the row's log pseudo-likelihood. */
    double visit(int[] state) {
      Arrays.fill(predictors, 0);
      for (int v = 0; v < state.length; v++) {
        scores[v] = model.scores()[v][state[v]];
        for (int k = 0; state[v] > 0 && k < slopes[v].length; k++) {
          predictors[neighbours[v][k]] += scores[v] * slopes[v][k];
        }
      }
      double value = 0;
      double totals = 1;
      for (int v = 0; v < state.length; v++) {
        double[] own = probabilities[v];
        double top = 0;
        own[0] = 0;
        for (int level = 1; level < own.length; level++) {
          own[level] = theta[model.term(v, level)] + predictors[v] * model.scores()[v][level];
          top = Math.max(top, own[level]);
        }
        value += own[state[v]] - top;
        double total = 0;
        for (int level = 0; level < own.length; level++) {
          own[level] = own[level] == top ? 1 : Math.exp(own[level] - top);
          total += own[level];
        }
        for (int level = 0; level < own.length; level++) {
          own[level] /= total;
        }
        residuals[v] = scores[v] - Vectors.dot(own, model.scores()[v]);
        // One log serves many variables.
        totals *= total;
        if (totals > 1e200 || v == state.length - 1) {
          value -= Math.log(totals);
          totals = 1;
        }
      }
      return value;
    }
  }

  @Override
  public ValueAndGradient at(double[] theta) {
    return over(data.list(), new Row(theta));
  }

  private ValueAndGradient over(List<Patterns.Pattern> patterns, Row row) {
    double[] gradient = new double[model.size()];
    double[][] byEnd = Stream.of(terms).map(t -> new double[t.length]).toArray(double[][]::new);
    CompensatedSum value = CompensatedSum.ZERO;
    for (Patterns.Pattern pattern : patterns) {
      int[] state = pattern.state();
      value = value.plus(pattern.count() * row.visit(state));
      for (int v = 0; v < state.length; v++) {
        for (int level = 1; level < model.levels(v); level++) {
          gradient[model.term(v, level)] +=
              pattern.count() * ((level == state[v] ? 1 : 0) - row.probabilities[v][level]);
        }
        double weight = pattern.count() * row.scores[v];
        for (int k = 0; state[v] > 0 && k < byEnd[v].length; k++) {
          byEnd[v][k] += weight * row.residuals[neighbours[v][k]];
        }
      }
    }
    for (int v = 0; v < terms.length; v++) {
      for (int k = 0; k < terms[v].length; k++) {
        gradient[terms[v][k]] += byEnd[v][k];
      }
    }
    return new ValueAndGradient(value.value(), gradient);
  }

  @Override
  public Optional<double[][]> information(double[] theta) {
    if (theta.length > MAX_WITH_ERRORS) {
      return Optional.empty();
    }
    double[][] information = new double[theta.length][theta.length];
    Row row = new Row(theta);
    for (Patterns.Pattern pattern : data.list()) {
      row.visit(pattern.state());
      for (int v = 0; v < terms.length; v++) {
        addConditional(row, v, pattern.count(), information);
      }
    }
    return Optional.of(information);
  }

  /** Adds the covariance of the terms that involve a variable, under its conditional. */
  private void addConditional(Row row, int v, int count, double[][] information) {
    double[] probabilities = row.probabilities[v];
    double mean = row.scores[v] - row.residuals[v];
    double variance = probabilities[0] * mean * mean;
    for (int level = 1; level < probabilities.length; level++) {
      int t = model.term(v, level);
      double offset = model.scores()[v][level] - mean;
      variance += probabilities[level] * offset * offset;
      for (int other = 1; other < probabilities.length; other++) {
        information[t][model.term(v, other)] +=
            count * probabilities[level] * ((other == level ? 1 : 0) - probabilities[other]);
      }
      for (int k = 0; k < terms[v].length; k++) {
        double covariance = count * probabilities[level] * offset * row.scores[neighbours[v][k]];
        information[t][terms[v][k]] += covariance;
        information[terms[v][k]][t] += covariance;
      }
    }
    for (int k = 0; k < terms[v].length; k++) {
      double weight = count * variance * row.scores[neighbours[v][k]];
      for (int l = 0; weight != 0 && l < terms[v].length; l++) {
        information[terms[v][k]][terms[v][l]] += weight * row.scores[neighbours[v][l]];
      }
    }
  }

  /** The sum of the rows' gradients' squares, which is the middle of the sandwich. */
  double[][] scoreCovariance(double[] theta) {
    double[][] scoreCovariance = new double[theta.length][theta.length];
    Row row = new Row(theta);
    for (Patterns.Pattern pattern : data.list()) {
      budget.check();
      double[] gradient = over(List.of(pattern), row).gradient();
      Vectors.addOuter(scoreCovariance, 1.0 / pattern.count(), gradient, gradient);
    }
    return scoreCovariance;
  }
}
