package dev.jointly.verification.plans;

import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.graph.SufficientStatistics;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The states that agree with a row of evidence, listed one by one. */
final class Completions {
  final double logMass;

  /** By entry, summed over tied factors; zeros if the row is impossible. */
  final double[] marginals;

  final double[][] posteriors;

  private final GraphStructure structure;
  private final List<int[]> states = new ArrayList<>();
  private final double[] probabilities;

  Completions(GraphStructure structure, double[] logValues, int[] row) {
    this.structure = structure;
    list(row.clone(), 0);
    double[] logs =
        states.stream()
            .mapToDouble(
                state -> Arrays.stream(entries(state)).mapToDouble(e -> logValues[e]).sum())
            .toArray();
    double top = Arrays.stream(logs).max().orElseThrow();
    double[] weights =
        Arrays.stream(logs).map(x -> x == Graphs.ZERO ? 0 : Math.exp(x - top)).toArray();
    double total = Arrays.stream(weights).sum();
    logMass = top + Math.log(total);
    probabilities = Arrays.stream(weights).map(w -> w == 0 ? 0 : w / total).toArray();
    marginals = new double[structure.entries()];
    posteriors = new double[row.length][];
    Arrays.setAll(posteriors, v -> new double[row[v] < 0 ? structure.levels()[v] : 0]);
    for (int s = 0; s < logs.length; s++) {
      for (int entry : entries(states.get(s))) {
        marginals[entry] += probabilities[s];
      }
      for (int v = 0; v < row.length; v++) {
        if (row[v] < 0) {
          posteriors[v][states.get(s)[v]] += probabilities[s];
        }
      }
    }
  }

  private void list(int[] state, int v) {
    if (v == state.length) {
      states.add(state.clone());
    } else if (state[v] >= 0) {
      list(state, v + 1);
    } else {
      for (state[v] = 0; state[v] < structure.levels()[v]; state[v]++) {
        list(state, v + 1);
      }
      state[v] = -1;
    }
  }

  private int[] entries(int[] state) {
    int[] entries = new int[structure.scopes().length];
    for (int f = 0; f < entries.length; f++) {
      for (int v : structure.scopes()[f]) {
        entries[f] = entries[f] * structure.levels()[v] + state[v];
      }
      entries[f] += structure.offset(structure.tables()[f]);
    }
    return entries;
  }

  /** Adds a weight times the covariance of some statistics. */
  void addCovariance(SufficientStatistics x, double weight, double[][] total) {
    double[] means = x.means(marginals);
    for (int s = 0; s < probabilities.length; s++) {
      double[] counts = new double[structure.entries()];
      Arrays.stream(entries(states.get(s))).forEach(entry -> counts[entry]++);
      double[] t = x.means(counts);
      for (int i = 0; i < t.length; i++) {
        for (int j = 0; j < t.length; j++) {
          total[i][j] += weight * probabilities[s] * (t[i] - means[i]) * (t[j] - means[j]);
        }
      }
    }
  }
}
