package dev.jointly.probit;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/**
 * One chain that starts at the mode, and chooses and tunes the moves for all the others. A nearly
 * normal posterior needs a few dozen iterations of it, and an awkward one several hundred.
 */
final class Pilot {
  private static final int WINDOW = 30;
  private static final int[] LONG_WINDOWS = {100, 200, 300};
  private static final int CURVATURES = 20;

  /** A posterior whose paths need more steps than this is far from normal. */
  private static final double AWKWARD = 5;

  /** Below this λ the prior ties a probit's coefficient to those of the continuous outcomes. */
  private static final double WEAK = 30;

  /**
   * A tuned sampler.
   *
   * @param start where the pilot ended; it is only copied
   * @param warmUp how many iterations take a chain away from there
   */
  record Tuned(State start, List<Move> moves, int warmUp) {}

  private final State state;
  private final Runnable pulse;
  private final RandomGenerator random = new SplittableRandom(1);
  private final List<ProbitMove> probits = new ArrayList<>();
  private final Hamiltonian continuous = new Hamiltonian();
  private final Hamiltonian expanded = new Hamiltonian();

  private Pilot(State state, Runnable pulse) {
    this.state = state;
    this.pulse = pulse;
  }

  static Tuned tune(State state, Runnable pulse) {
    return new Pilot(state, pulse).tune();
  }

  private Tuned tune() {
    Start.continuous(state, random);
    for (int k = 0; k < state.binary; k++) {
      probits.add(new ProbitMove(state, k, pulse));
      if (state.binary > 1) {
        new LatentMove(k).apply(state, random);
      }
    }
    boolean weak = Arrays.stream(state.basis.variances()).anyMatch(variance -> variance < WEAK);
    List<Move> moves = moves(state.binary > 1 || weak);
    run(moves, WINDOW, false);
    probits.forEach(probit -> probit.reframe(state, false));
    run(moves, WINDOW, false);
    boolean awkward =
        state.binary > 1 || weak || probits.stream().anyMatch(probit -> probit.steps() > AWKWARD);
    if (awkward) {
      moves = moves(true);
      for (int window : LONG_WINDOWS) {
        run(moves, window, true);
        probits.forEach(probit -> probit.reframe(state, true));
      }
      run(moves, 2 * WINDOW, false);
    }
    probits.forEach(ProbitMove::freeze);
    continuous.freeze();
    expanded.freeze();
    return new Tuned(state, moves, awkward ? 100 : 10);
  }

  /** The collapsed sampler's moves, and perhaps a sweep of Albert and Chib's. */
  private List<Move> moves(boolean augmented) {
    List<Move> moves = new ArrayList<>();
    for (int k = 0; k < state.binary; k++) {
      moves.add(probits.get(k));
      if (state.binary == 1 && state.outcomes() > 1) {
        moves.add(new ContinuousMove(continuous));
      }
      if (augmented) {
        moves.add(new LatentMove(k));
      }
    }
    if (augmented) {
      moves.add(new ExpandedMove(expanded));
    }
    return List.copyOf(moves);
  }

  private void run(List<Move> moves, int iterations, boolean measuring) {
    for (int i = 1; i <= iterations; i++) {
      pulse.run();
      moves.forEach(move -> move.apply(state, random));
      if (measuring && i % (iterations / CURVATURES) == 0) {
        probits.forEach(probit -> probit.measure(state));
      }
    }
  }
}
