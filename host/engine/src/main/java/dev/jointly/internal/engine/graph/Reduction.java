package dev.jointly.internal.engine.graph;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A graph with its impossible levels, fixed variables and constant axes removed, cut into
 * components that can be summed apart. If its structure is declared, no value is looked at: only
 * the variables with one level go, and every table keeps all of its entries.
 *
 * @param pieces the components; a variable with one possible level is in none
 * @param possible each variable's remaining levels; a component's levels count along these
 * @param constants the factors that are left with no variable
 * @param logConstant the log of everything outside the components; negative infinity if propagating
 *     zeros has left no state at all
 */
public record Reduction(
    List<ConnectedComponent> pieces, int[][] possible, int[] constants, double logConstant) {
  /** Components with no more states than this share one piece, which saves planning each. */
  private static final double SMALL = 1024;

  /** Reduces a graph, in time linear in the size of its tables unless zeros spread far. */
  public static Reduction of(FactorGraph graph) {
    int[][] possible = ArcConsistency.of(graph);
    int[] levels = new int[possible.length];
    for (int v = 0; v < levels.length; v++) {
      levels[v] = possible[v].length;
      if (levels[v] == 0) {
        return new Reduction(List.of(), possible, new int[0], Double.NEGATIVE_INFINITY);
      }
    }
    GraphStructure declared = graph.declared();
    List<Factor> factors = new ArrayList<>(graph.factors().size());
    int[] constants = new int[graph.factors().size()];
    int count = 0;
    for (Factor whole : graph.factors()) {
      Factor factor =
          declared == null
              ? whole.restrict(graph.levels(), possible).essential(levels)
              : whole.squeezed(levels);
      if (factor.variables().length == 0) {
        constants[count++] = factors.size();
      }
      factors.add(factor);
    }
    constants = Arrays.copyOf(constants, count);
    return new Reduction(
        split(levels, factors, declared),
        possible,
        constants,
        logConstant(graph, factors, constants));
  }

  /** The reduction of another graph with the same declared structure, which this one must have. */
  public Reduction with(FactorGraph graph) {
    List<ConnectedComponent> own = new ArrayList<>(pieces.size());
    for (ConnectedComponent piece : pieces) {
      own.add(piece.within(graph));
    }
    return new Reduction(own, possible, constants, logConstant(graph, graph.factors(), constants));
  }

  private static double logConstant(FactorGraph graph, List<Factor> factors, int[] constants) {
    CompensatedSum sum = CompensatedSum.ZERO.plus(graph.logConstant());
    for (int f : constants) {
      sum = sum.plus(factors.get(f).logValues()[0]);
    }
    return sum.value();
  }

  private static List<ConnectedComponent> split(
      int[] levels, List<Factor> factors, @Nullable GraphStructure declared) {
    int[][] membership = pieceOfEach(levels, factors);
    int count = 0;
    for (int[] piece : membership) {
      count = Math.max(count, piece.length == 0 ? 0 : piece[0] + 1);
    }
    int[][] factorMembership = new int[factors.size()][];
    for (int f = 0; f < factorMembership.length; f++) {
      int[] scope = factors.get(f).variables();
      factorMembership[f] = scope.length == 0 ? scope : membership[scope[0]];
    }
    int[][] members = Incidence.invert(count, membership);
    int[][] factorMembers = Incidence.invert(count, factorMembership);
    int[] local = new int[levels.length];
    List<ConnectedComponent> pieces = new ArrayList<>();
    for (int p = 0; p < count; p++) {
      int[] variables = members[p];
      int[] ownLevels = new int[variables.length];
      for (int i = 0; i < variables.length; i++) {
        local[variables[i]] = i;
        ownLevels[i] = levels[variables[i]];
      }
      List<Factor> own = new ArrayList<>(factorMembers[p].length);
      for (int f : factorMembers[p]) {
        own.add(
            variables.length == levels.length ? factors.get(f) : renumbered(factors.get(f), local));
      }
      FactorGraph graph = new FactorGraph(ownLevels, own, 0);
      if (declared != null) {
        graph = new FactorGraph(ownLevels, own, 0, declared.of(graph, factorMembers[p]));
      }
      pieces.add(new ConnectedComponent(graph, variables, factorMembers[p]));
    }
    return pieces;
  }

  private static Factor renumbered(Factor factor, int[] numbers) {
    int[] scope = new int[factor.variables().length];
    for (int axis = 0; axis < scope.length; axis++) {
      scope[axis] = numbers[factor.variables()[axis]];
    }
    return new Factor(scope, factor.logValues());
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
