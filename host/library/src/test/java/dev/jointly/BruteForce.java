package dev.jointly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.internal.compatibility.Assembly;
import dev.jointly.model.ModelBuilder;
import dev.jointly.variable.Levels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** Plain enumeration over all states, sharing no arithmetic with the library. */
public final class BruteForce {
  private BruteForce() {}

  /** Every state, in row-major order. */
  public static List<int[]> states(int... levels) {
    return variations(new int[levels.length], IntStream.range(0, levels.length).toArray(), levels);
  }

  /** Copies of a state with every combination of levels for some variables, the last fastest. */
  public static List<int[]> variations(int[] state, int[] varied, int[] levels) {
    List<int[]> states = List.of(state);
    for (int v : varied) {
      List<int[]> longer = new ArrayList<>();
      for (int[] partial : states) {
        for (int level = 0; level < levels[v]; level++) {
          int[] copy = partial.clone();
          copy[v] = level;
          longer.add(copy);
        }
      }
      states = longer;
    }
    return states;
  }

  /** The place of a state in row-major order. */
  public static int index(int[] state, int[] levels) {
    int index = 0;
    for (int v = 0; v < levels.length; v++) {
      index = index * levels[v] + state[v];
    }
    return index;
  }

  /** The names v0, v1 and so on of some variables. */
  public static String[] names(int... variables) {
    return Arrays.stream(variables).mapToObj(v -> "v" + v).toArray(String[]::new);
  }

  /** A builder with variables v0, v1 and so on. */
  public static ModelBuilder<Model> declare(int... levels) {
    ModelBuilder<Model> builder = Model.builder();
    for (int v = 0; v < levels.length; v++) {
      builder.variable("v" + v, Levels.numbered(levels[v]));
    }
    return builder;
  }

  /** Adds the table of a block's conditional under a log weight that reads only these variables. */
  public static void addTable(
      ModelBuilder<Model> builder,
      int[] levels,
      int[] block,
      int[] given,
      ToDoubleFunction<int[]> logWeight) {
    List<Double> table = new ArrayList<>();
    for (int[] condition : variations(new int[levels.length], given, levels)) {
      List<int[]> row = variations(condition, block, levels);
      double total = row.stream().mapToDouble(s -> Math.exp(logWeight.applyAsDouble(s))).sum();
      row.forEach(s -> table.add(Math.exp(logWeight.applyAsDouble(s)) / total));
    }
    builder
        .of(names(block))
        .given(names(given))
        .table(table.stream().mapToDouble(p -> p).toArray());
  }

  /** Asserts the graph's weight at every state, against a log weight over all the variables. */
  public static void assertWeights(Assembly assembly, ToDoubleFunction<int[]> logWeight) {
    int[] reference = assembly.reference().orElseThrow();
    for (int[] state : states(assembly.graph().levels())) {
      int[] whole = reference.clone();
      for (int i = 0; i < state.length; i++) {
        whole[assembly.free()[i]] = state[i];
      }
      assertThat(assembly.graph().logWeight(state))
          .as("log weight at %s", Arrays.toString(whole))
          .isCloseTo(
              logWeight.applyAsDouble(whole) - logWeight.applyAsDouble(reference), within(1e-10));
    }
  }

  /** The log of the sum of the graph's weights. */
  public static double logZ(Assembly assembly) {
    return Math.log(
        states(assembly.graph().levels()).stream()
            .mapToDouble(state -> Math.exp(assembly.graph().logWeight(state)))
            .sum());
  }
}
