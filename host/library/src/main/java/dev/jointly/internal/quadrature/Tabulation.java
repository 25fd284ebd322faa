package dev.jointly.internal.quadrature;

import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.Remedy;
import dev.jointly.error.TooCostlyException;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.graph.Incidence;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.Tabulator;
import dev.jointly.internal.quadrature.univariate.Nodes;
import dev.jointly.internal.quadrature.univariate.UnivariateTerm;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ObjDoubleConsumer;
import java.util.stream.IntStream;

/** An integrand at some nodes, as a factor graph over its active variables in their order. */
final class Tabulation {
  private static final double MAX_CELLS = 1 << 26;

  /** A table's entries cancel against another's if they are larger than this. */
  private static final double LARGE = 1e3;

  /** What a term takes at one cell, if it separates and if it does not. */
  private static final double PRODUCT_SECONDS = 1e-9;

  private static final double FORMULA_SECONDS = 1e-7;

  private final Integrand integrand;
  private final Nodes[] nodes;
  private final int[] levels;
  private final double[] scratch;
  private final double maxCells;
  private final ObjDoubleConsumer<String> requireTime;
  private double cells;

  /**
   * Takes nodes for each active variable, and holds its tables within the memory cap.
   *
   * @param requireTime is told of the work and its seconds, and fails if there is no time for it
   */
  Tabulation(
      Integrand integrand, Nodes[] nodes, long maxBytes, ObjDoubleConsumer<String> requireTime) {
    this.integrand = integrand;
    this.requireTime = requireTime;
    this.nodes = nodes;
    levels = Arrays.stream(nodes).mapToInt(Nodes::size).toArray();
    scratch = new double[integrand.variables.size()];
    maxCells = Math.min(MAX_CELLS, (double) maxBytes / Double.BYTES);
  }

  /**
   * The graph, without the integrand's constant.
   *
   * @param negligibleLogWeight a log weight below which a state cannot matter; entries that only
   *     such states have become zeros, which keeps the tables' ranges narrow
   */
  FactorGraph graph(double negligibleLogWeight) {
    Map<int[], Factor> byScope = new TreeMap<>(Arrays::compare);
    double[][][] univariateTerms = new double[nodes.length][][];
    for (int i = 0; i < nodes.length; i++) {
      Nodes own = nodes[i];
      univariateTerms[i] =
          Arrays.stream(integrand.univariateTerms(integrand.active[i]))
              .map(s -> values(s, own))
              .toArray(double[][]::new);
      byScope.put(new int[] {i}, new Factor(new int[] {i}, own.logWeights().clone()));
    }
    double seconds = 0;
    for (Integrand.FactoredTerm part : integrand.factoredTerms) {
      int[] scope = local(part.scope());
      byScope.computeIfAbsent(scope, this::zeros);
      seconds +=
          Tables.cells(scope, levels)
              * (PRODUCT_SECONDS + FORMULA_SECONDS * part.multivariate().size());
    }
    if (seconds > 1e-3) {
      requireTime.accept("tables of " + Amounts.count(cells) + " cells", seconds);
    }
    for (Integrand.FactoredTerm part : integrand.factoredTerms) {
      int[] scope = local(part.scope());
      double[][] univariate = new double[scope.length][];
      for (int i = 0; i < scope.length; i++) {
        univariate[i] =
            part.univariateTerms()[i] < 0
                ? ones(scope[i])
                : univariateTerms[scope[i]][part.univariateTerms()[i]];
      }
      Factor table = byScope.computeIfAbsent(scope, this::zeros);
      add(table, univariate, part.multivariate(), 0, 0, part.coefficient());
    }
    List<Factor> factors = new ArrayList<>(byScope.values());
    if (factors.stream().anyMatch(factor -> maximum(factor) > LARGE)) {
      mergeNestedTables(factors);
    }
    int made = factors.size();
    integrand.tables.forEach(t -> factors.add(new Factor(local(t.variables()), t.logValues())));
    double[] maxima = factors.stream().mapToDouble(this::maximum).toArray();
    double all = Arrays.stream(maxima).sum();
    for (int f = 0; f < made; f++) {
      double least = negligibleLogWeight - (all - maxima[f]);
      double[] logs = factors.get(f).logValues();
      for (int i = 0; i < logs.length; i++) {
        logs[i] = logs[i] < least ? Double.NEGATIVE_INFINITY : logs[i];
      }
    }
    return new FactorGraph(levels, factors, 0);
  }

  /**
   * Adds each table into one that has all its variables. Large entries then cancel before the sum
   * sees them, and neither its range nor its error has to allow for them.
   */
  private void mergeNestedTables(List<Factor> factors) {
    factors.sort(Comparator.comparingInt(factor -> factor.variables().length));
    int[][] holders =
        Incidence.invert(
            levels.length, factors.stream().map(Factor::variables).toArray(int[][]::new));
    double[] maxima = factors.stream().mapToDouble(this::maximum).toArray();
    Set<Integer> absorbed = new HashSet<>();
    for (int f = 0; f < factors.size(); f++) {
      int[] scope = factors.get(f).variables();
      int best = f;
      for (int other : holders[scope[0]]) {
        boolean holds =
            other > f && Tables.without(scope, factors.get(other).variables()).length == 0;
        best = holds && (best == f || maxima[other] > maxima[best]) ? other : best;
      }
      if (best != f && (maxima[f] > LARGE || maxima[best] > LARGE)) {
        Factor holder = factors.get(best);
        Tables.add(holder, 1, factors.get(f), holder.variables(), new int[levels.length], levels);
        absorbed.add(f);
      }
    }
    List<Factor> kept =
        IntStream.range(0, factors.size())
            .filter(f -> !absorbed.contains(f))
            .mapToObj(factors::get)
            .toList();
    factors.clear();
    factors.addAll(kept);
  }

  /** The values of a monomial, in a factor over the graph's variables. */
  Factor values(Monomial monomial) {
    int[] scope = monomial.variables();
    Factor table = zeros(local(scope));
    double[][] univariate = new double[scope.length][];
    for (int i = 0; i < scope.length; i++) {
      int v = scope[i];
      Monomial own = UnivariateTerm.factor(monomial, v);
      univariate[i] =
          values(
              new UnivariateTerm(own, integrand.variables.get(v).domain()),
              nodes[table.variables()[i]]);
    }
    add(table, univariate, monomial.only(atom -> atom.variables().length > 1), 0, 0, 1);
    return table;
  }

  private void add(
      Factor table,
      double[][] univariate,
      Monomial multivariate,
      int axis,
      int start,
      double product) {
    double[] values = univariate[axis];
    int variable = table.variables()[axis];
    boolean innermost = axis == univariate.length - 1;
    double[] out = table.logValues();
    if (innermost && multivariate.size() == 0) {
      for (int i = 0; i < values.length; i++) {
        out[start + i] += product * values[i];
      }
      return;
    }
    for (int i = 0; i < values.length; i++) {
      if (axis == 0 && out.length > 1 << 20) {
        requireTime.accept("the rest of a table", 0);
      }
      scratch[integrand.active[variable]] = nodes[variable].abscissae()[i].value();
      if (values[i] != 0 && innermost) {
        out[start + i] += product * values[i] * multivariate.at(scratch);
      } else if (values[i] != 0) {
        add(
            table,
            univariate,
            multivariate,
            axis + 1,
            (start + i) * univariate[axis + 1].length,
            product * values[i]);
      }
    }
  }

  private double maximum(Factor factor) {
    double maximum = Double.NEGATIVE_INFINITY;
    for (double log : factor.logValues()) {
      maximum = Math.max(maximum, log);
    }
    if (Double.isNaN(maximum) || maximum > Tabulator.LARGEST) {
      throw new NoAnswerException(
          "the log density is infinite or NaN at a node of " + names(factor.variables()));
    }
    return maximum;
  }

  private Factor zeros(int[] scope) {
    cells += Tables.cells(scope, levels);
    if (cells > maxCells) {
      throw new TooCostlyException(
          Message.of(
              "the tables at the nodes would take more than %s, which is the lesser of %s and %s",
              Amounts.bytes(Double.BYTES * maxCells),
              Remedy.RAISE_MEMORY_CAP,
              Amounts.bytes(Double.BYTES * MAX_CELLS)));
    }
    return Tables.zeros(scope, levels);
  }

  private String names(int[] scope) {
    return Words.list(
        integrand.variables.names(Arrays.stream(scope).map(i -> integrand.active[i]).toArray()));
  }

  private double[] values(UnivariateTerm function, Nodes own) {
    double[] values = new double[own.size()];
    Arrays.setAll(values, i -> function.at(own.abscissae()[i], scratch));
    return values;
  }

  private double[] ones(int variable) {
    double[] ones = new double[levels[variable]];
    Arrays.fill(ones, 1);
    return ones;
  }

  private int[] local(int[] scope) {
    int[] local = new int[scope.length];
    Arrays.setAll(local, i -> Arrays.binarySearch(integrand.active, scope[i]));
    return local;
  }
}
