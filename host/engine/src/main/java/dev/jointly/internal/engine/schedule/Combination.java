package dev.jointly.internal.engine.schedule;

import dev.jointly.internal.engine.graph.CompensatedSum;
import dev.jointly.internal.engine.graph.ConnectedComponent;
import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.run.Sums;
import java.util.Arrays;
import java.util.List;

/** Puts the sums of a graph's pieces together, in the whole graph's variables and levels. */
final class Combination {
  private Combination() {}

  static Sums of(Plan plan, List<Sums> parts) {
    CompensatedSum logZ = CompensatedSum.ZERO.plus(plan.reduction().logConstant());
    double rounding = 0;
    for (Sums part : parts) {
      logZ = logZ.plus(part.logZ());
      rounding += part.rounding();
    }
    if (logZ.value() == Double.NEGATIVE_INFINITY) {
      return new Sums(
          logZ.value(), new double[0][], new double[0], gradient(plan, parts, false), 0);
    }
    return new Sums(
        logZ.value(),
        plan.goal().marginals() ? marginals(plan, parts) : new double[0][],
        margin(plan, parts),
        gradient(plan, parts, true),
        rounding);
  }

  /** Tables may be tied across pieces. Where no state is possible, every marginal is zero. */
  private static double[] gradient(Plan plan, List<Sums> parts, boolean possible) {
    GraphStructure whole = plan.graph().declared();
    if (whole == null || !plan.goal().factors()) {
      return new double[0];
    }
    if (possible
        && parts.size() == 1
        && whole.equals(plan.reduction().pieces().getFirst().graph().declared())) {
      return parts.getFirst().gradient();
    }
    double[] gradient = new double[whole.entries()];
    for (int f : plan.reduction().constants()) {
      gradient[whole.offset(whole.tables()[f])] += possible ? 1 : 0;
    }
    for (int p = 0; p < parts.size() && possible; p++) {
      ConnectedComponent piece = plan.reduction().pieces().get(p);
      int[] offsets = plan.programs().get(p).gradient().offsets();
      double[] own = parts.get(p).gradient();
      // A piece's tables lie in the order in which its factors first read them.
      for (int f = 0, at = 0; at < own.length; f++) {
        if (offsets[f] == at) {
          int table = whole.tables()[piece.factors()[f]];
          int start = whole.offset(table);
          int size = whole.size(table);
          for (int i = 0; i < size; i++) {
            gradient[start + i] += own[at + i];
          }
          at += size;
        }
      }
    }
    return gradient;
  }

  private static double[][] marginals(Plan plan, List<Sums> parts) {
    int[] levels = plan.graph().levels();
    int[][] possible = plan.reduction().possible();
    double[][] marginals = new double[levels.length][];
    for (int v = 0; v < levels.length; v++) {
      marginals[v] = new double[levels[v]];
      marginals[v][possible[v][0]] = 1;
    }
    for (int p = 0; p < parts.size(); p++) {
      int[] variables = plan.reduction().pieces().get(p).variables();
      for (int local = 0; local < variables.length; local++) {
        int v = variables[local];
        for (int level = 0; level < possible[v].length; level++) {
          marginals[v][possible[v][level]] = Math.min(parts.get(p).marginals()[local][level], 1);
        }
      }
    }
    return marginals;
  }

  /** The outer product of the pieces' margins, with zeros at the impossible levels. */
  private static double[] margin(Plan plan, List<Sums> parts) {
    int[] levels = plan.graph().levels();
    int[][] possible = plan.reduction().possible();
    int[] strides = new int[levels.length];
    int cells = 1;
    int settled = 0;
    for (int variable : plan.goal().kept().reversed()) {
      strides[variable] = cells;
      settled += possible[variable].length == 1 ? possible[variable][0] * cells : 0;
      cells *= levels[variable];
    }
    int[] places = {settled};
    double[] shares = {1};
    for (int p = 0; p < parts.size(); p++) {
      int[] variables = plan.reduction().pieces().get(p).variables();
      for (int local : plan.goals().get(p).kept()) {
        int[] own = possible[variables[local]];
        int stride = strides[variables[local]];
        int[] before = places;
        places = new int[before.length * own.length];
        Arrays.setAll(places, i -> before[i / own.length] + own[i % own.length] * stride);
      }
      shares = outer(shares, parts.get(p).margin());
    }
    double[] margin = new double[cells];
    for (int i = 0; i < places.length; i++) {
      margin[places[i]] = shares[i];
    }
    return margin;
  }

  private static double[] outer(double[] slow, double[] fast) {
    if (slow.length == 1 || fast.length == 1) {
      return slow.length == 1 ? fast : slow;
    }
    double[] product = new double[slow.length * fast.length];
    Arrays.setAll(product, i -> slow[i / fast.length] * fast[i % fast.length]);
    return product;
  }
}
