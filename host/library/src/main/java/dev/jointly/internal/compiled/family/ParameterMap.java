package dev.jointly.internal.compiled.family;

import dev.jointly.internal.symbolic.expression.Expression;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A straight-line program from a vector of inputs to the parameters and what depends on them. Each
 * number has a slot in a point; the model's variables and parameters keep their own indices.
 *
 * @param inputs the slot of each input
 * @param definitions in the order of evaluation
 */
public record ParameterMap(int slots, int[] inputs, List<Definition> definitions) {
  /** A slot, as a function of the inputs and of earlier definitions. */
  public record Definition(int slot, SmoothFunction function) {
    /** Differentiates a formula in all its slots. */
    public Definition(int slot, Expression formula) {
      this(slot, new SmoothFunction(formula));
    }
  }

  /** The same, followed by further definitions. */
  public ParameterMap then(List<Definition> more) {
    List<Definition> all = new ArrayList<>(definitions);
    all.addAll(more);
    int count = slots;
    for (Definition definition : more) {
      count = Math.max(count, definition.slot + 1);
    }
    return new ParameterMap(count, inputs, all);
  }

  /** The value of every slot that is defined, and NaN elsewhere. */
  public double[] point(double[] values) {
    double[] point = new double[slots];
    Arrays.fill(point, Double.NaN);
    for (int k = 0; k < inputs.length; k++) {
      point[inputs[k]] = values[k];
    }
    for (Definition definition : definitions) {
      point[definition.slot] = definition.function.at(point);
    }
    return point;
  }
}
