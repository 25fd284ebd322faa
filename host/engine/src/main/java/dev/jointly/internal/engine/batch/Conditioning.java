package dev.jointly.internal.engine.batch;

import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.graph.Incidence;
import dev.jointly.internal.engine.schedule.CompiledGraph;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Conditions a graph on rows of evidence. By the Markov property, the connected components of a
 * row's missing variables are independent given the rest, so the row's mass is the product of its
 * fully observed factors and one small sum for each component. Thread-safe.
 */
final class Conditioning {
  /** Components and their plans are forgotten once they hold so many factors together. */
  private static final long MAX_REMEMBERED = 1 << 19;

  private record Variables(int[] sorted) {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Variables that && Arrays.equals(sorted, that.sorted);
    }

    @Override
    public int hashCode() {
      return Arrays.hashCode(sorted);
    }
  }

  private final CompiledGraph graph;
  private final int[] levels;
  private final int[][] scopes;
  private final int[] offsets;
  private final int[][] factorsOf;
  private final Map<Variables, Component> components = new ConcurrentHashMap<>();
  private final Map<Component.Shape, BatchedGraph> graphs = new ConcurrentHashMap<>();
  private final AtomicLong remembered = new AtomicLong();

  Conditioning(CompiledGraph graph) {
    this.graph = graph;
    GraphStructure structure = graph.structure();
    levels = structure.levels();
    scopes = structure.scopes();
    offsets = Arrays.stream(structure.tables()).map(structure::offset).toArray();
    factorsOf = Incidence.invert(levels.length, scopes);
  }

  /** How many factors a row's components hold, at the most. */
  int incidences(int[] row) {
    int count = 0;
    for (int v = 0; v < row.length; v++) {
      count += row[v] < 0 ? factorsOf[v].length + 1 : 0;
    }
    return count;
  }

  /** The connected sets of a row's missing variables, each ascending. */
  List<int[]> split(int[] row) {
    List<int[]> sets = new ArrayList<>();
    boolean[] seen = new boolean[row.length];
    int[] queue = new int[row.length];
    for (int first = 0; first < row.length; first++) {
      if (row[first] >= 0 || seen[first]) {
        continue;
      }
      seen[first] = true;
      queue[0] = first;
      int count = 1;
      for (int next = 0; next < count; next++) {
        for (int factor : factorsOf[queue[next]]) {
          for (int other : scopes[factor]) {
            if (row[other] < 0 && !seen[other]) {
              seen[other] = true;
              queue[count++] = other;
            }
          }
        }
      }
      Arrays.sort(queue, 0, count);
      sets.add(Arrays.copyOf(queue, count));
    }
    return sets;
  }

  Component component(int[] variables) {
    Variables key = new Variables(variables);
    Component component = components.get(key);
    if (component == null) {
      component = new Component(variables, levels, scopes, factorsOf);
      if (remembered.addAndGet(component.factors.length + 1) > MAX_REMEMBERED) {
        remembered.set(0);
        components.clear();
        graphs.clear();
      }
      components.put(key, component);
    }
    return component;
  }

  BatchedGraph graph(Component.Shape shape) {
    return graphs.computeIfAbsent(
        shape, _ -> new BatchedGraph(CompiledGraph.of(shape.structure(), graph.engine()), 0));
  }

  /** The entry that a factor reads at a row, with the missing variables at their first levels. */
  int entry(int factor, int[] row) {
    int index = 0;
    for (int variable : scopes[factor]) {
      index = index * levels[variable] + Math.max(row[variable], 0);
    }
    return offsets[factor] + index;
  }

  /** The same, or -1 if any of the factor's variables is missing. */
  private int observedEntry(int factor, int[] row) {
    int index = 0;
    int signs = 0;
    for (int variable : scopes[factor]) {
      index = index * levels[variable] + row[variable];
      signs |= row[variable];
    }
    return signs < 0 ? -1 : offsets[factor] + index;
  }

  /** The log of the product of the factors that a row observes in full. */
  double observedLogWeight(double[] logValues, int[] row) {
    double sum = 0;
    for (int factor = 0; factor < scopes.length; factor++) {
      int entry = observedEntry(factor, row);
      sum += entry < 0 ? 0 : logValues[entry];
    }
    return sum;
  }

  /** Adds a weight to the entry of each of those factors. */
  void countObserved(int[] row, double weight, double[] counts) {
    for (int factor = 0; factor < scopes.length; factor++) {
      int entry = observedEntry(factor, row);
      if (entry >= 0) {
        counts[entry] += weight;
      }
    }
  }

  /** Overwrites {@code own} with the log values of a component's graph, given a row. */
  double[] logValues(Component component, int[] row, double[] logValues, double[] own) {
    Arrays.fill(own, 0);
    for (int i = 0; i < component.factors.length; i++) {
      int entry = entry(component.factors[i], row);
      int at = component.offsets[i];
      for (int displacement : component.displacements[i]) {
        own[at++] += logValues[entry + displacement];
      }
    }
    return own;
  }

  /** The transpose of that map: adds a component's marginals, weighted, to the whole graph's. */
  void count(Component component, int[] row, double[] marginals, double weight, double[] counts) {
    for (int i = 0; i < component.factors.length; i++) {
      int entry = entry(component.factors[i], row);
      int at = component.offsets[i];
      for (int displacement : component.displacements[i]) {
        counts[entry + displacement] += weight * marginals[at++];
      }
    }
  }
}
