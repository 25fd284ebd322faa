package dev.jointly.internal.compiled;

import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.graph.SufficientStatistics;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.model.variable.Given;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Collects the terms w·θₖ·yᵢ and w·θₖ·yᵢ·yⱼ of a kernel over 0/1 variables into a log-linear model,
 * whose kernel is 1 at the reference point. Factors with the same terms are tied to one table,
 * which is how the planner knows a homogeneous lattice.
 */
public final class BinaryTerms {
  /** Stands for the second variable of a term that has only one. */
  public static final int NONE = -1;

  /** A table whose last entry is Σ weight·θ, by parameter, and whose other entries are 0. */
  private record Table(int size, Map<Integer, Double> weights) {}

  private final int[] reference;
  private final int[] place;
  private final int free;
  private final Map<List<Integer>, Table> factors = new LinkedHashMap<>();

  /**
   * Starts an empty kernel.
   *
   * @param reference y⁰, with the given variables at their values
   */
  public BinaryTerms(int[] reference, Given given) {
    this.reference = reference;
    place = new int[reference.length];
    int count = 0;
    for (int v = 0; v < place.length; v++) {
      place[v] = given.fixes(v) ? NONE : count++;
    }
    free = count;
  }

  /** Adds weight·θ[parameter]·y[first]·y[second]. */
  public void add(int parameter, double weight, int first, int second) {
    List<Integer> scope = new ArrayList<>(2);
    int atReference = 1;
    for (int v : second == NONE ? new int[] {first} : new int[] {first, second}) {
      if (place[v] != NONE) {
        scope.add(place[v]);
        atReference *= reference[v];
      } else if (reference[v] == 0) {
        return;
      }
    }
    if (!scope.isEmpty()) {
      scope.sort(null);
      add(scope, 1 << scope.size(), parameter, weight);
      if (atReference == 1) {
        // A further variable with one level carries the constant.
        add(List.of(free), 1, parameter, -weight);
      }
    }
  }

  private void add(List<Integer> scope, int size, int parameter, double weight) {
    factors
        .computeIfAbsent(scope, _ -> new Table(size, new TreeMap<>()))
        .weights
        .merge(parameter, weight, Double::sum);
  }

  /** The model, with these names and values of its parameters. */
  public LogLinearModel compile(List<String> names, double[] own, ContractionEngine engine) {
    int[] levels = new int[factors.containsKey(List.of(free)) ? free + 1 : free];
    Arrays.setAll(levels, v -> v < free ? 2 : 1);
    int[][] scopes = new int[factors.size()][];
    int[] tableOf = new int[scopes.length];
    Map<Table, Integer> tables = new LinkedHashMap<>();
    int f = 0;
    for (Map.Entry<List<Integer>, Table> factor : factors.entrySet()) {
      scopes[f] = factor.getKey().stream().mapToInt(v -> v).toArray();
      tableOf[f++] = tables.computeIfAbsent(factor.getValue(), _ -> tables.size());
    }
    int[] edges =
        tables.entrySet().stream()
            .filter(t -> t.getKey().size == 4)
            .mapToInt(Map.Entry::getValue)
            .toArray();
    GraphStructure structure = new GraphStructure(levels, scopes, tableOf).withSymmetric(edges);
    SufficientStatistics.Builder statistics =
        SufficientStatistics.builder(structure.entries(), own.length);
    tables.forEach((table, t) ->
        table.weights.forEach((parameter, weight) ->
            statistics.add(structure.offset(t) + table.size - 1, parameter, weight)));
    return new LogLinearModel(
        names, own, structure, new double[structure.entries()], statistics.build(), engine);
  }
}
