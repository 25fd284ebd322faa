package dev.jointly.internal.fit;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.run.Sums;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The means of all the terms of a pairwise model, from one backward pass. Each edge's table has a
 * probe: a further variable that is 1 with chance ¼ + T/2, and so leaves Z as it was. The probes
 * also keep the graph's structure, and so its plan, the same when a coefficient is 0.
 */
record Moments(Budget budget, Pairwise model, double[] theta) {
  private static final int UNTILTED = -1;
  private static final double LOG_QUARTER = Math.log(0.25);
  private static final double LOG_THREE_QUARTERS = Math.log(0.75);

  record Means(double logZ, double[] terms) {}

  Means means() {
    return tilted(UNTILTED);
  }

  FactorGraph graph() {
    return graph(UNTILTED);
  }

  /** The means once the kernel is multiplied by 1 + T, for one term T. */
  Means tilted(int term) {
    double[] means = new double[model.size()];
    if (means.length == 0) {
      return new Means(0, means);
    }
    Sums sums = budget.sum(graph(term), Goal.MARGINALS);
    for (int v = 0; v < model.variables(); v++) {
      System.arraycopy(sums.marginals()[v], 1, means, model.term(v, 1), model.levels(v) - 1);
    }
    for (int e = 0; e < model.edges(); e++) {
      means[model.edgeTerm(e)] = 2 * sums.marginals()[model.variables() + e][1] - 0.5;
    }
    return new Means(sums.logZ(), means);
  }

  private FactorGraph graph(int tilt) {
    int[] levels = new int[model.variables() + model.edges()];
    Arrays.setAll(levels, v -> v < model.variables() ? model.levels(v) : 2);
    List<Factor> factors = new ArrayList<>(levels.length);
    for (int v = 0; v < model.variables(); v++) {
      double[] logs = new double[levels[v]];
      for (int level = 1; level < logs.length; level++) {
        int term = model.term(v, level);
        logs[level] = theta[term] + (term == tilt ? Math.log(2) : 0);
      }
      factors.add(new Factor(new int[] {v}, logs));
    }
    for (int e = 0; e < model.edges(); e++) {
      factors.add(probed(e, model.edgeTerm(e) == tilt));
    }
    return new FactorGraph(levels, factors, 0);
  }

  private Factor probed(int edge, boolean tilted) {
    int i = model.first()[edge];
    int j = model.second()[edge];
    double[] logs = new double[2 * model.levels(i) * model.levels(j)];
    int next = 0;
    for (double a : model.scores()[i]) {
      for (double b : model.scores()[j]) {
        double term = a * b;
        double log = theta[model.edgeTerm(edge)] * term + (tilted ? Math.log1p(term) : 0);
        logs[next++] = log + (term == 0 ? LOG_THREE_QUARTERS : Math.log(0.75 - term / 2));
        logs[next++] = log + (term == 0 ? LOG_QUARTER : Math.log(0.25 + term / 2));
      }
    }
    return new Factor(new int[] {i, j, model.variables() + edge}, logs);
  }
}
