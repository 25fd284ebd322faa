package dev.jointly.internal.engine.checkpoint;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Seeded graphs that take long enough to be stopped part of the way through. */
final class Graphs {
  private Graphs() {}

  /** Every pair of variables is joined. */
  static FactorGraph dense(double strength, int... levels) {
    SplittableRandom random = new SplittableRandom(levels.length);
    List<Factor> factors = new ArrayList<>();
    for (int i = 0; i < levels.length; i++) {
      for (int j = 0; j < i; j++) {
        double[] logs = random.doubles((long) levels[i] * levels[j], -strength, strength).toArray();
        factors.add(new Factor(new int[] {j, i}, logs));
      }
    }
    return new FactorGraph(levels, factors, 0.5);
  }

  static int[] levels(int count, int each) {
    return IntStream.range(0, count).map(_ -> each).toArray();
  }

  static FactorGraph lattice(int rows, int columns, int levels) {
    SplittableRandom random = new SplittableRandom(rows);
    List<Factor> factors = new ArrayList<>();
    for (int site = 0; site < rows * columns; site++) {
      for (int other : new int[] {site % rows == 0 ? -1 : site - 1, site - rows}) {
        if (other >= 0) {
          double[] logs = random.doubles((long) levels * levels, -1, 1).toArray();
          factors.add(new Factor(new int[] {other, site}, logs));
        }
      }
    }
    return new FactorGraph(levels(rows * columns, levels), factors, 0);
  }

  /** With a factor on the first three variables, which keeps more levels from being swept. */
  static FactorGraph withTriple(FactorGraph graph) {
    int[] levels = graph.levels();
    List<Factor> factors = new ArrayList<>(graph.factors());
    double[] logs =
        new SplittableRandom(3).doubles((long) levels[0] * levels[1] * levels[2]).toArray();
    factors.add(new Factor(new int[] {0, 1, 2}, logs));
    return new FactorGraph(levels, factors, 0);
  }

  /** Two graphs side by side. */
  static FactorGraph both(FactorGraph first, FactorGraph second) {
    int shift = first.levels().length;
    List<Factor> factors = new ArrayList<>(first.factors());
    for (Factor factor : second.factors()) {
      int[] scope = Arrays.stream(factor.variables()).map(v -> v + shift).toArray();
      factors.add(new Factor(scope, factor.logValues()));
    }
    int[] levels =
        IntStream.concat(Arrays.stream(first.levels()), Arrays.stream(second.levels())).toArray();
    return new FactorGraph(levels, factors, 0);
  }
}
