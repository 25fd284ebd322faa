package dev.jointly.internal.engine.graph;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A graph with its impossible levels, settled variables and idle axes removed, cut into pieces that
 * can be summed apart.
 *
 * @param pieces the pieces; a variable with one possible level is in none
 * @param possible each variable's remaining levels; a piece's levels count along these
 * @param logConstant the log of everything outside the pieces; negative infinity if propagating
 *     zeros has left no state at all
 */
public record Reduction(List<ConnectedComponent> pieces, int[][] possible, double logConstant) {
  /** Components with no more states than this share one piece, which saves planning each. */
  private static final double SMALL = 1024;

  /** Reduces a graph, in time linear in the size of its tables unless zeros spread far. */
  public static Reduction of(FactorGraph graph) {
    int[][] possible = ArcConsistency.of(graph);
    int[] levels = new int[possible.length];
    for (int v = 0; v < levels.length; v++) {
      levels[v] = possible[v].length;
      if (levels[v] == 0) {
        return new Reduction(List.of(), possible, Double.NEGATIVE_INFINITY);
      }
    }
    CompensatedSum constant = CompensatedSum.ZERO.plus(graph.logConstant());
    List<Factor> factors = new ArrayList<>(graph.factors().size());
    for (Factor whole : graph.factors()) {
      Factor factor = whole.restrict(graph.levels(), possible).essential(levels);
      if (factor.variables().length == 0) {
        constant = constant.plus(factor.logValues()[0]);
      } else {
        factors.add(factor);
      }
    }
    return new Reduction(split(levels, factors), possible, constant.value());
  }

  private static List<ConnectedComponent> split(int[] levels, List<Factor> factors) {
    int[][] membership = pieceOfEach(levels, factors);
    int count = 0;
    for (int[] piece : membership) {
      count = Math.max(count, piece.length == 0 ? 0 : piece[0] + 1);
    }
    int[][] members = Incidence.invert(count, membership);
    if (count == 1 && members[0].length == levels.length) {
      return List.of(new ConnectedComponent(new FactorGraph(levels, factors, 0), members[0]));
    }
    int[] local = new int[levels.length];
    List<ConnectedComponent> pieces = new ArrayList<>();
    for (int[] variables : members) {
      int[] own = new int[variables.length];
      for (int i = 0; i < own.length; i++) {
        local[variables[i]] = i;
        own[i] = levels[variables[i]];
      }
      pieces.add(new ConnectedComponent(new FactorGraph(own, new ArrayList<>(), 0), variables));
    }
    for (Factor factor : factors) {
      int[] scope = factor.variables().clone();
      Arrays.setAll(scope, axis -> local[scope[axis]]);
      ConnectedComponent piece = pieces.get(membership[factor.variables()[0]][0]);
      piece.graph().factors().add(new Factor(scope, factor.logValues()));
    }
    return pieces;
  }

  /** For each variable, the piece that it is in, as a list of one or none. */
  private static int[][] pieceOfEach(int[] levels, List<Factor> factors) {
    UnionFind components = new UnionFind(levels.length);
    for (Factor factor : factors) {
      int[] scope = factor.variables();
      for (int axis = 1; axis < scope.length; axis++) {
        components.join(scope[0], scope[axis]);
      }
    }
    double[] states = new double[levels.length];
    Arrays.fill(states, 1);
    for (int v = 0; v < levels.length; v++) {
      states[components.root(v)] *= levels[v];
    }
    int[][] membership = new int[levels.length][];
    int[] shared = {};
    int count = 0;
    for (int v = 0; v < levels.length; v++) {
      if (levels[v] == 1) {
        membership[v] = new int[0];
      } else if (components.root(v) != v) {
        membership[v] = membership[components.root(v)];
      } else if (states[v] > SMALL) {
        membership[v] = new int[] {count++};
      } else {
        shared = shared.length == 0 ? new int[] {count++} : shared;
        membership[v] = shared;
      }
    }
    return membership;
  }
}
