package dev.jointly.internal.bayes.antedependence;

import static dev.jointly.internal.bayes.antedependence.Panel.PARTS;

import java.util.List;
import java.util.random.RandomGenerator;

/**
 * A Metropolis–Hastings step for all coefficients at once. Steps for one regression at a time are
 * slow where the three are correlated, and cannot cross from one mode to another.
 *
 * <p>The state's place w, in standard errors from one mode, becomes ρw + √(1 − ρ²)·ε from another
 * or the same. That keeps the normal approximations at the modes, so only their errors are judged.
 */
final class IndependenceProposal {
  /** Below 0, so that a leap undoes the positive autocorrelation of the other steps. */
  private static final double RHO = -0.5;

  private static final double NOISE = Math.sqrt(1 - RHO * RHO);

  private final AntedependenceState state;
  private final List<Mode> modes;
  private final double[] logDeterminants;
  private final RandomGenerator random;
  private final double[] from;
  private final double[] to;

  IndependenceProposal(AntedependenceState state, List<Mode> modes, RandomGenerator random) {
    this.state = state;
    this.modes = modes;
    this.random = random;
    logDeterminants =
        modes.stream().mapToDouble(mode -> mode.root().logDeterminant() / 2).toArray();
    from = new double[modes.getFirst().theta().length];
    to = new double[from.length];
  }

  /** Tries a leap, and says whether it was accepted. */
  boolean take() {
    int source = random.nextInt(modes.size());
    int goal = random.nextInt(modes.size());
    for (int part = 0, at = 0; part < PARTS; at += state.size(part++)) {
      System.arraycopy(state.values(part), 0, from, at, state.size(part));
    }
    System.arraycopy(from, 0, to, 0, from.length);
    modes.get(source).whiten(to);
    double logRatio = logDeterminants[source] - logDeterminants[goal] - state.height();
    for (int k = 0; k < to.length; k++) {
      double before = to[k];
      to[k] = RHO * before + NOISE * random.nextGaussian();
      logRatio += (to[k] * to[k] - before * before) / 2;
    }
    modes.get(goal).colour(to);
    state.set(to);
    if (logRatio + state.height() > -random.nextExponential()) {
      return true;
    }
    state.set(from);
    return false;
  }
}
