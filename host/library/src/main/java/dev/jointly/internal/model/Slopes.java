package dev.jointly.internal.model;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.model.variable.Variables;
import java.util.Arrays;
import java.util.Optional;

/** Collects the slopes of an auto-logistic model, and pairs them into edges in linear time. */
public final class Slopes {
  private int[] responses = new int[16];
  private int[] predictors = new int[16];
  private double[] values = new double[16];
  private int count;

  /** Whether a number can serve as an intercept or a slope. */
  public static boolean isUsable(double coefficient) {
    return Math.abs(coefficient) <= Tabulator.LARGEST;
  }

  public static BadInputException unusable(String what, double coefficient) {
    return new BadInputException(
        what
            + (Double.isNaN(coefficient)
                ? " is missing or NaN"
                : " is " + coefficient + ", beyond the limit of 1e100"));
  }

  /** Adds to the slope on {@code predictor} in the conditional of {@code response}. */
  public void add(int response, int predictor, double value) {
    if (count == values.length) {
      responses = Arrays.copyOf(responses, 2 * count);
      predictors = Arrays.copyOf(predictors, 2 * count);
      values = Arrays.copyOf(values, 2 * count);
    }
    responses[count] = response;
    predictors[count] = predictor;
    values[count++] = value;
  }

  public AutoLogistic toModel(Variables variables, double[] intercepts, Optional<Lattice> lattice) {
    return new AutoLogistic(variables, Memo.of(coefficients(intercepts)), null, lattice);
  }

  AutoLogistic.Coefficients coefficients(double[] intercepts) {
    int[] first = new int[count];
    int[] second = new int[count];
    double[] inFirst = new double[count];
    double[] inSecond = new double[count];
    int[] latestEdgeTo = new int[intercepts.length];
    Arrays.fill(latestEdgeTo, -1);
    int edges = 0;
    for (int i : byEarlierEnd(intercepts.length)) {
      int low = Math.min(responses[i], predictors[i]);
      int high = Math.max(responses[i], predictors[i]);
      int edge = latestEdgeTo[high];
      if (edge < 0 || first[edge] != low) {
        edge = edges++;
        first[edge] = low;
        second[edge] = high;
        latestEdgeTo[high] = edge;
      }
      (responses[i] == low ? inFirst : inSecond)[edge] += values[i];
    }
    return new AutoLogistic.Coefficients(
        intercepts,
        Arrays.copyOf(first, edges),
        Arrays.copyOf(second, edges),
        Arrays.copyOf(inFirst, edges),
        Arrays.copyOf(inSecond, edges));
  }

  /** The slopes' indices, by a counting sort on the earlier of their two variables. */
  private int[] byEarlierEnd(int nodes) {
    int[] next = new int[nodes + 1];
    for (int i = 0; i < count; i++) {
      next[Math.min(responses[i], predictors[i]) + 1]++;
    }
    for (int v = 0; v < nodes; v++) {
      next[v + 1] += next[v];
    }
    int[] order = new int[count];
    for (int i = 0; i < count; i++) {
      order[next[Math.min(responses[i], predictors[i])]++] = i;
    }
    return order;
  }
}
