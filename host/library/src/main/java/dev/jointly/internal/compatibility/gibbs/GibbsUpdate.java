package dev.jointly.internal.compatibility.gibbs;

import dev.jointly.internal.compatibility.states.ConditionalLayout;
import java.util.Arrays;

/** One draw from a full conditional, as an operation on distributions over the states. */
public final class GibbsUpdate {
  private final ConditionalLayout layout;
  private final int[] conditionOf;
  private final double[] probabilities;

  GibbsUpdate(ConditionalLayout layout) {
    this.layout = layout;
    conditionOf = new int[layout.conditionCount() * layout.blockSize()];
    probabilities = new double[conditionOf.length];
    Arrays.setAll(conditionOf, layout::conditionOf);
    Arrays.setAll(probabilities, state -> Math.exp(layout.logProbability(state)));
  }

  public ConditionalLayout layout() {
    return layout;
  }

  int states() {
    return conditionOf.length;
  }

  int conditionOf(int state) {
    return conditionOf[state];
  }

  /** The probability of each condition. */
  double[] marginalise(double[] distribution) {
    double[] masses = new double[layout.conditionCount()];
    for (int state = 0; state < conditionOf.length; state++) {
      masses[conditionOf[state]] += distribution[state];
    }
    return masses;
  }

  /** Writes the distribution after a draw under conditions with these probabilities. */
  void draw(double[] masses, double[] distribution) {
    for (int state = 0; state < conditionOf.length; state++) {
      distribution[state] = masses[conditionOf[state]] * probabilities[state];
    }
  }

  public void apply(double[] distribution) {
    draw(marginalise(distribution), distribution);
  }
}
