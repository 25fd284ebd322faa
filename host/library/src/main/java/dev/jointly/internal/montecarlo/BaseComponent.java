package dev.jointly.internal.montecarlo;

import java.util.SplittableRandom;

/** One normalised component q of the mixture from which annealing starts. */
public interface BaseComponent {
  /** An independent draw, in the target's own coordinates. */
  double[] draw(SplittableRandom random);

  /** Log q at a state. */
  double logDensity(double[] state);
}
