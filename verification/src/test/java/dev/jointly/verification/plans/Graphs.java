package dev.jointly.verification.plans;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Builds a graph, from given tables and random ones. */
final class Graphs {
  static final double ZERO = Double.NEGATIVE_INFINITY;

  private final int[] levels;
  private final List<Factor> factors = new ArrayList<>();

  Graphs(int... levels) {
    this.levels = levels;
  }

  static Graphs binary(int count) {
    int[] levels = new int[count];
    Arrays.fill(levels, 2);
    return new Graphs(levels);
  }

  /** Variables with level counts in a range, as many as have at most this many states together. */
  static Graphs upTo(SplittableRandom random, int states, int fewestLevels, int mostLevels) {
    List<Integer> levels = new ArrayList<>();
    for (int next;
        (next = random.nextInt(fewestLevels, mostLevels + 1)) <= states;
        states /= next) {
      levels.add(next);
    }
    return new Graphs(levels.stream().mapToInt(Integer::intValue).toArray());
  }

  /** Distinct numbers below a bound, in random order. */
  static int[] choose(SplittableRandom random, int bound, int count) {
    return random.ints(0, bound).distinct().limit(count).toArray();
  }

  /** A size for log weights, from weak coupling to far beyond the range of a double. */
  static double strength(SplittableRandom random) {
    return new double[] {0.3, 0.3, 3, 20, 60, 150, 700, 2000}[random.nextInt(8)];
  }

  /** The factors under their highest variables; those with none come under the first. */
  static List<List<Factor>> byLastVariable(FactorGraph graph) {
    List<List<Factor>> lists =
        Stream.<List<Factor>>generate(ArrayList::new).limit(graph.levels().length).toList();
    for (Factor factor : graph.factors()) {
      lists.get(Arrays.stream(factor.variables()).max().orElse(0)).add(factor);
    }
    return lists;
  }

  int count() {
    return levels.length;
  }

  Graphs table(int[] scope, double... logs) {
    factors.add(new Factor(scope, logs));
    return this;
  }

  /** A log weight for the second level of a two-valued variable. */
  Graphs field(int variable, double log) {
    return table(new int[] {variable}, 0, log);
  }

  /** A log weight for two variables that are both at their second level. */
  Graphs coupling(int a, int b, double log) {
    return table(new int[] {a, b}, 0, 0, 0, log);
  }

  /** A log weight for two variables that differ. */
  Graphs bond(int a, int b, double log) {
    return table(new int[] {a, b}, 0, log, log, 0);
  }

  /** A table with logs within {@code strength} of zero, and this share of true zeros. */
  Graphs random(SplittableRandom random, double strength, double zeros, int... scope) {
    int size = Arrays.stream(scope).map(v -> levels[v]).reduce(1, Math::multiplyExact);
    double[] logs = random.doubles(size, -strength, strength).toArray();
    Arrays.setAll(logs, i -> random.nextDouble() < zeros ? ZERO : logs[i]);
    return table(scope, logs);
  }

  /** Random tables, each over at most {@code arity} variables and perhaps over none. */
  Graphs scatter(SplittableRandom random, double strength, double zeros, int tables, int arity) {
    for (int t = 0; t < tables; t++) {
      int size = Math.min(count(), random.nextBoolean() ? arity : random.nextInt(arity + 1));
      random(random, strength, zeros, choose(random, count(), size));
    }
    return this;
  }

  /** A random table on each pair of the variables from {@code from} up to {@code to}. */
  Graphs clique(SplittableRandom random, double strength, double zeros, int from, int to) {
    for (int a = from; a < to; a++) {
      for (int b = from; b < a; b++) {
        random(random, strength, zeros, random.nextBoolean() ? new int[] {a, b} : new int[] {b, a});
      }
    }
    return this;
  }

  FactorGraph build() {
    return build(0);
  }

  FactorGraph build(double logConstant) {
    return new FactorGraph(levels, List.copyOf(factors), logConstant);
  }
}
