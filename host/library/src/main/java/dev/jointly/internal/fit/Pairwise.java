package dev.jointly.internal.fit;

import dev.jointly.internal.compiled.LogLinearModel;
import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.graph.SufficientStatistics;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The terms of a pairwise model, whose log kernel is Σ θ·T. First come the indicators of each
 * variable's levels after its first, and then each edge's product of two scores.
 *
 * @param scores for each variable, a number for each level, rising from 0 to 1
 * @param first each edge's earlier variable
 * @param starts each variable's first term, and last the first edge's term
 */
record Pairwise(double[][] scores, int[] first, int[] second, int[] starts) {
  /** The level of a variable whose value is unknown. */
  static final int MISSING = -1;

  static Pairwise of(double[][] scores, int[] first, int[] second) {
    int[] starts = new int[scores.length + 1];
    for (int v = 0; v < scores.length; v++) {
      starts[v + 1] = starts[v] + scores[v].length - 1;
    }
    return new Pairwise(scores, first, second, starts);
  }

  int variables() {
    return scores.length;
  }

  int levels(int v) {
    return scores[v].length;
  }

  int edges() {
    return first.length;
  }

  int size() {
    return edgeTerm(first.length);
  }

  int term(int v, int level) {
    return starts[v] + level - 1;
  }

  int edgeTerm(int edge) {
    return starts[scores.length] + edge;
  }

  /** The model with a table for each variable and each edge. */
  LogLinearModel compile(List<String> names, ContractionEngine engine) {
    int[][] scopes = new int[variables() + edges()][];
    Arrays.setAll(
        scopes,
        f ->
            f < variables()
                ? new int[] {f}
                : new int[] {first[f - variables()], second[f - variables()]});
    GraphStructure structure =
        GraphStructure.untied(IntStream.range(0, variables()).map(this::levels).toArray(), scopes);
    SufficientStatistics.Builder statistics =
        SufficientStatistics.builder(structure.entries(), size());
    for (int v = 0; v < variables(); v++) {
      for (int level = 1; level < levels(v); level++) {
        statistics.add(structure.offset(v) + level, term(v, level), 1);
      }
    }
    for (int e = 0; e < edges(); e++) {
      int entry = structure.offset(variables() + e);
      for (double a : scores[first[e]]) {
        for (double b : scores[second[e]]) {
          statistics.add(entry++, edgeTerm(e), a * b);
        }
      }
    }
    return new LogLinearModel(
        names,
        new double[size()],
        structure,
        new double[structure.entries()],
        statistics.build(),
        engine);
  }

  /** The terms at a state in which nothing is missing. */
  double[] terms(int[] state) {
    double[] terms = new double[size()];
    for (int v = 0; v < state.length; v++) {
      if (state[v] > 0) {
        terms[term(v, state[v])] = 1;
      }
    }
    for (int e = 0; e < first.length; e++) {
      terms[edgeTerm(e)] = scores[first[e]][state[first[e]]] * scores[second[e]][state[second[e]]];
    }
    return terms;
  }

  /** The sum of a variable's indicators' entries, each times its score. */
  double scored(int v, double[] byTerm) {
    double sum = 0;
    for (int level = 1; level < levels(v); level++) {
      sum += scores[v][level] * byTerm[term(v, level)];
    }
    return sum;
  }

  /** Adds a multiple of a variable's score to its indicators' entries. */
  void addScore(int v, double times, double[] byTerm) {
    for (int level = 1; level < levels(v); level++) {
      byTerm[term(v, level)] += times * scores[v][level];
    }
  }
}
