package dev.jointly.internal.bayes.antedependence;

import static dev.jointly.internal.bayes.antedependence.Panel.PARTS;

import java.util.List;
import java.util.random.RandomGenerator;

/**
 * A Metropolis–Hastings step for all coefficients at once. Updates of one regression at a time mix
 * slowly where the three are correlated, and cannot cross from one mode to another.
 *
 * <p>The state is whitened by the Laplace approximation at one mode, moved to ρw + √(1 − ρ²)·ε as
 * in the preconditioned Crank–Nicolson method, and mapped back at the same mode or another. That
 * leaves the approximations invariant, so only their errors enter the acceptance ratio.
 */
final class AutoregressiveProposal {
  /** Below 0, so that this step offsets the positive autocorrelation of the other steps. */
  private static final double RHO = -0.5;

  private static final double INNOVATION_SD = Math.sqrt(1 - RHO * RHO);

  private final AntedependenceState state;
  private final List<Mode> modes;
  private final double[] logDeterminants;
  private final RandomGenerator random;
  private final double[] from;
  private final double[] to;

  AutoregressiveProposal(AntedependenceState state, List<Mode> modes, RandomGenerator random) {
    this.state = state;
    this.modes = modes;
    this.random = random;
    logDeterminants =
        modes.stream().mapToDouble(mode -> mode.cholesky().logDeterminant() / 2).toArray();
    from = new double[modes.getFirst().theta().length];
    to = new double[from.length];
  }

  /** Makes a proposal, and says whether it was accepted. */
  boolean step() {
    int source = random.nextInt(modes.size());
    int destination = random.nextInt(modes.size());
    for (int part = 0, at = 0; part < PARTS; at += state.size(part++)) {
      System.arraycopy(state.values(part), 0, from, at, state.size(part));
    }
    System.arraycopy(from, 0, to, 0, from.length);
    modes.get(source).whiten(to);
    double logRatio = logDeterminants[source] - logDeterminants[destination] - state.logPosterior();
    for (int k = 0; k < to.length; k++) {
      double before = to[k];
      to[k] = RHO * before + INNOVATION_SD * random.nextGaussian();
      logRatio += (to[k] * to[k] - before * before) / 2;
    }
    modes.get(destination).unwhiten(to);
    state.set(to);
    if (logRatio + state.logPosterior() > -random.nextExponential()) {
      return true;
    }
    state.set(from);
    return false;
  }
}
