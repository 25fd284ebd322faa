package dev.jointly.bench;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** The levels and scopes of a factor graph, which becomes a UAI file with seeded tables. */
record Shape(String name, int[] levels, List<int[]> scopes) {
  static Shape complete(String name, int... levels) {
    List<int[]> scopes = new ArrayList<>();
    for (int v = 0; v < levels.length; v++) {
      for (int u = 0; u < v; u++) {
        scopes.add(new int[] {u, v});
      }
    }
    return new Shape(name, levels, scopes);
  }

  static int[] equal(int count, int levels) {
    return IntStream.range(0, count).map(_ -> levels).toArray();
  }

  /** A lattice in any number of dimensions. */
  static Shape lattice(String name, int levels, int... sides) {
    int count = Arrays.stream(sides).reduce(1, Math::multiplyExact);
    List<int[]> scopes = new ArrayList<>();
    int stride = 1;
    for (int side : sides) {
      for (int v = 0; v < count; v++) {
        if (v / stride % side < side - 1) {
          scopes.add(new int[] {v, v + stride});
        }
      }
      stride *= side;
    }
    return new Shape(name, equal(count, levels), scopes);
  }

  /** The same with some more terms, each on so many variables drawn at random. */
  Shape plus(int terms, int arity, long seed) {
    Random random = new Random(seed);
    List<int[]> all = new ArrayList<>(scopes);
    for (int t = 0; t < terms; t++) {
      all.add(random.ints(0, levels.length).distinct().limit(arity).toArray());
    }
    return new Shape(name, levels, all);
  }

  double states() {
    return Arrays.stream(levels).asDoubleStream().reduce(1, (a, b) -> a * b);
  }

  /** The variables are numbered at random, and every log weight is within ±{@code spread}. */
  Path write(double spread, long seed) {
    Random random = new Random(seed);
    List<Integer> numbers = new ArrayList<>(IntStream.range(0, levels.length).boxed().toList());
    Collections.shuffle(numbers, random);
    List<int[]> all = new ArrayList<>(scopes);
    int[] renumbered = new int[levels.length];
    for (int v = 0; v < levels.length; v++) {
      all.add(new int[] {v});
      renumbered[numbers.get(v)] = levels[v];
    }
    Collections.shuffle(all, random);
    StringBuilder text = new StringBuilder("MARKOV\n" + levels.length + "\n");
    Arrays.stream(renumbered).forEach(count -> text.append(count).append(' '));
    text.append('\n').append(all.size());
    for (int[] scope : all) {
      text.append('\n').append(scope.length);
      Arrays.stream(scope).forEach(v -> text.append(' ').append(numbers.get(v)));
    }
    for (int[] scope : all) {
      int cells = Arrays.stream(scope).map(v -> levels[v]).reduce(1, Math::multiplyExact);
      text.append('\n').append(cells);
      random.doubles(cells, -spread, spread).forEach(log -> text.append(' ').append(Math.exp(log)));
    }
    return Workload.temporary(".uai", text.toString());
  }

  Workload workload(double spread, long seed) {
    return Workload.file(name + Workload.strength(spread), write(spread, seed));
  }
}
