package dev.jointly.internal.engine.moments;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.graph.Incidence;
import dev.jointly.internal.engine.graph.UnionFind;
import dev.jointly.internal.engine.schedule.CompiledGraph;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Covariances from one gradient for each statistic, over however many factors it is spread. If S =
 * Σ s_f with each part s_f ≥ 0, and E′ is the mean under the size-biased distribution S·p / E[S],
 *
 * <pre>Cov(S, T) = (E′[T] − E[T]) · E[S]</pre>
 *
 * The sum S is the corner of the product of the matrices [1 s_f; 0 1], so S·p is a factor graph
 * with one more binary variable between each factor and the next. Taking the factors in a postorder
 * of the elimination tree adds at most two of those to any table. This is the expectation semiring
 * written as a graph, so it has the engine's slicing and its log domain.
 */
final class SizeBiasing {
  private static final int NONE = -1;

  private final UntiedModel model;

  /** Its first tables are the model's, and the last two fix the ends of the chain. */
  private final CompiledGraph graph;

  /** The order lists the variables as the model's own sum eliminates them. */
  SizeBiasing(UntiedModel model, int[] order, ContractionEngine engine) {
    this.model = model;
    int[] levels = model.structure.levels();
    int[][] scopes = model.structure.scopes();
    int[][] factorsOf = Incidence.invert(levels.length, scopes);
    // The variables are numbered as they are to be eliminated, which the planner tries first.
    List<Integer> numbered = new ArrayList<>(List.of(2));
    int[] number = new int[levels.length];
    int[][] links = new int[scopes.length][0];
    int last = 0;
    for (int v : postorder(order, scopes, factorsOf)) {
      for (int f : factorsOf[v]) {
        if (links[f].length == 0 && model.statistics(f).length > 0) {
          links[f] = new int[] {last, numbered.size()};
          last = numbered.size();
          numbered.add(2);
        }
      }
      number[v] = numbered.size();
      numbered.add(levels[v]);
    }
    int[][] linked = new int[scopes.length + 2][];
    for (int f = 0; f < scopes.length; f++) {
      linked[f] =
          IntStream.concat(IntStream.of(links[f]), IntStream.of(scopes[f]).map(v -> number[v]))
              .toArray();
    }
    linked[scopes.length] = new int[] {0};
    linked[scopes.length + 1] = new int[] {last};
    int[] all = numbered.stream().mapToInt(Integer::intValue).toArray();
    graph = CompiledGraph.of(GraphStructure.untied(all, linked), engine);
  }

  /** The variables with each subtree of the elimination tree together, by Liu's algorithm. */
  private static int[] postorder(int[] order, int[][] scopes, int[][] factorsOf) {
    UnionFind subtrees = new UnionFind(order.length);
    int[] first = IntStream.range(0, order.length).toArray();
    int[] last = first.clone();
    int[] next = new int[order.length];
    int[] member = new int[scopes.length];
    Arrays.fill(member, NONE);
    for (int v : order) {
      for (int f : factorsOf[v]) {
        if (member[f] != NONE && subtrees.root(member[f]) != subtrees.root(v)) {
          int child = subtrees.root(member[f]);
          next[last[child]] = first[subtrees.root(v)];
          int start = first[child];
          subtrees.join(child, v);
          first[subtrees.root(v)] = start;
          last[subtrees.root(v)] = v;
        }
        member[f] = v;
      }
    }
    int[] postorder = new int[order.length];
    for (int root = 0, count = 0; root < order.length; root++) {
      for (int v = first[root]; subtrees.root(root) == root; v = next[v]) {
        postorder[count++] = v;
        if (v == last[root]) {
          break;
        }
      }
    }
    return postorder;
  }

  /** What one gradient of the wider graph costs, which is infinite if it has no plan. */
  double cost() {
    try {
      return graph.plan(true).work().cost();
    } catch (NoAnswerException e) {
      return Double.POSITIVE_INFINITY;
    }
  }

  /** The covariance, given the model's own marginals. */
  double[][] covariance(double[] marginals) {
    double[][] covariance = new double[model.statistics()][model.statistics()];
    GraphStructure structure = graph.structure();
    for (int k = 0; k < covariance.length; k++) {
      graph.engine().context().checkLimits(StatisticCovariance.WORK);
      double[] logValues = new double[structure.entries()];
      Arrays.fill(logValues, Double.NEGATIVE_INFINITY);
      logValues[structure.offset(model.factors())] = 0;
      logValues[structure.entries() - 1] = 0;
      double mean = 0;
      for (int f = 0; f < model.factors(); f++) {
        double[] part = model.excess(k, f);
        mean += model.mean(part, f, marginals);
        int at = structure.offset(f);
        boolean linked = structure.size(f) > part.length;
        for (int i = 0; i < part.length; i++) {
          double own = model.logValues[model.structure.offset(f) + i];
          logValues[at + i] = own;
          if (linked) {
            logValues[at + part.length + i] = own + StrictMath.log(part[i]);
            logValues[at + 3 * part.length + i] = own;
          }
        }
      }
      if (mean > 0) {
        double[] shift = model.shift(marginals, biasedMarginals(logValues));
        for (int l = 0; l < shift.length; l++) {
          covariance[k][l] = mean * shift[l];
        }
      }
    }
    return UntiedModel.symmetric(covariance);
  }

  /** The marginals of the model's entries, with the chain's variables summed out. */
  private double[] biasedMarginals(double[] logValues) {
    GraphStructure structure = graph.structure();
    double[] linked = graph.logZAndMarginals(logValues).marginals();
    double[] biased = new double[model.logValues.length];
    for (int f = 0; f < model.factors(); f++) {
      for (int i = 0; i < structure.size(f); i++) {
        biased[model.structure.offset(f) + i % model.structure.size(f)] +=
            linked[structure.offset(f) + i];
      }
    }
    return biased;
  }
}
