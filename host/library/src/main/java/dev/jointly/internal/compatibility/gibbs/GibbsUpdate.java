package dev.jointly.internal.compatibility.gibbs;

import dev.jointly.internal.compatibility.states.Lines;
import java.util.Arrays;

/** One draw from a full conditional, as an operation on distributions over the states. */
public final class GibbsUpdate {
  private final Lines lines;
  private final int[] lineOf;
  private final double[] chances;

  GibbsUpdate(Lines lines) {
    this.lines = lines;
    lineOf = new int[lines.count() * lines.width()];
    chances = new double[lineOf.length];
    Arrays.setAll(lineOf, lines::lineOf);
    Arrays.setAll(chances, state -> Math.exp(lines.log(state)));
  }

  public Lines lines() {
    return lines;
  }

  int states() {
    return lineOf.length;
  }

  int lineOf(int state) {
    return lineOf[state];
  }

  /** The probability of each condition. */
  double[] gather(double[] distribution) {
    double[] masses = new double[lines.count()];
    for (int state = 0; state < lineOf.length; state++) {
      masses[lineOf[state]] += distribution[state];
    }
    return masses;
  }

  /** Writes the distribution after a draw under conditions with these probabilities. */
  void draw(double[] masses, double[] distribution) {
    for (int state = 0; state < lineOf.length; state++) {
      distribution[state] = masses[lineOf[state]] * chances[state];
    }
  }

  public void apply(double[] distribution) {
    draw(gather(distribution), distribution);
  }
}
