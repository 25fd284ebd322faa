package dev.jointly;

import static dev.jointly.BruteForce.index;
import static dev.jointly.BruteForce.names;
import static dev.jointly.BruteForce.variations;

import dev.jointly.internal.compatibility.Assembly;
import dev.jointly.model.ModelBuilder;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;

/** Conditionals of explicit joints, by plain enumeration. */
public final class RandomTables {
  private RandomTables() {}

  /** A joint in row-major order, in which about this share of the states is impossible. */
  public static double[] joint(Random random, int[] levels, double zeros) {
    double[] weights = new double[BruteForce.states(levels).size()];
    Arrays.setAll(weights, _ -> random.nextDouble() < zeros ? 0 : 0.1 + random.nextDouble());
    weights[random.nextInt(weights.length)] = 1;
    return normalised(weights);
  }

  /** The weights over their sum, or zeros if that is 0. */
  public static double[] normalised(double[] weights) {
    double total = Arrays.stream(weights).sum();
    return Arrays.stream(weights).map(w -> w == 0 ? 0 : w / total).toArray();
  }

  /** The variables that are in neither list. */
  public static int[] others(int[] levels, int[] block, int... summed) {
    return IntStream.range(0, levels.length)
        .filter(
            v -> IntStream.concat(IntStream.of(block), IntStream.of(summed)).allMatch(u -> u != v))
        .toArray();
  }

  /** The table of a block given all variables that are not summed out. */
  public static double[] table(double[] joint, int[] levels, int[] block, int... summed) {
    return variations(new int[levels.length], others(levels, block, summed), levels).stream()
        .map(condition ->
            variations(condition, block, levels).stream()
                .mapToDouble(cell ->
                    variations(cell, summed, levels).stream()
                        .mapToDouble(state -> joint[index(state, levels)])
                        .sum())
                .toArray())
        .flatMapToDouble(row -> Arrays.stream(normalised(row)))
        .toArray();
  }

  /** Adds that table to a model. */
  public static void add(
      ModelBuilder<Model> model, double[] joint, int[] levels, int[] block, int... summed) {
    model
        .of(names(block))
        .given(names(others(levels, block, summed)))
        .marginalOver(names(summed))
        .table(table(joint, levels, block, summed));
  }

  /** A model with the full conditional of each variable, taken from the joint of the same index. */
  public static Model fullConditionals(int[] levels, double[]... joints) {
    ModelBuilder<Model> model = BruteForce.declare(levels);
    for (int v = 0; v < levels.length; v++) {
      add(model, joints[v % joints.length], levels, new int[] {v});
    }
    return model.build();
  }

  /** The probability of each state of an assembled joint. */
  public static double[] probabilities(Assembly assembly) {
    return normalised(
        BruteForce.states(assembly.graph().levels()).stream()
            .mapToDouble(state -> Math.exp(assembly.graph().logWeight(state)))
            .toArray());
  }
}
