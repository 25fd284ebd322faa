package dev.jointly.internal.bayes.probit;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/**
 * One chain that starts at the mode, and chooses and tunes the moves for all the others. A nearly
 * normal posterior needs a few dozen iterations of it, and an awkward one several hundred.
 */
final class PilotChain {
  private static final int WINDOW = 30;
  private static final int[] LONG_WINDOWS = {100, 200, 300};
  private static final int CURVATURES = 20;

  /** A posterior whose paths need more steps than this is far from normal. */
  private static final double AWKWARD = 5;

  /** A posterior whose draws differ in size by more than this share is a cone. */
  private static final double CONE = 0.12;

  /** Below this λ the prior ties a probit's coefficient to those of the continuous outcomes. */
  private static final double WEAK = 30;

  /**
   * A tuned sampler.
   *
   * @param start where the pilot ended; it is only copied
   * @param warmUp how many iterations take a chain away from there
   */
  record Tuned(ProbitState start, List<Move> moves, int warmUp) {}

  private final ProbitState state;
  private final Runnable pulse;
  private final RandomGenerator random = new SplittableRandom(1);
  private final List<ProbitMove> probits = new ArrayList<>();
  private final List<Move> shears = new ArrayList<>();
  private final HamiltonianMonteCarlo continuous = new HamiltonianMonteCarlo();
  private final HamiltonianMonteCarlo expanded = new HamiltonianMonteCarlo();

  /** Whether the chains draw the latent values. */
  private final boolean augmented;

  private boolean radial;

  private PilotChain(ProbitState state, Runnable pulse) {
    this.state = state;
    this.pulse = pulse;
    PosteriorMode.continuous(state, random, pulse);
    for (int k = state.binary; k < state.outcomes() && state.outcomes() > state.binary + 1; k++) {
      if (ShearMove.suits(state, k)) {
        shears.add(new ShearMove(k));
      }
    }
    augmented =
        state.binary > 1
            || !shears.isEmpty()
            || Arrays.stream(state.basis.variances()).anyMatch(variance -> variance < WEAK);
  }

  static Tuned tune(ProbitState state, Runnable pulse) {
    return new PilotChain(state, pulse).tune();
  }

  private Tuned tune() {

    for (int k = 0; k < state.binary; k++) {
      probits.add(new ProbitMove(state, k, pulse));
      if (state.binary > 1) {
        new LatentMove(k).apply(state, random);
      }
    }
    run(WINDOW, false);
    boolean awkward = augmented || isAwkward();
    probits.forEach(probit -> probit.reframe(state, false));
    run(WINDOW, false);
    awkward |= isAwkward();
    if (awkward) {
      tuneLonger();
    }
    probits.forEach(ProbitMove::freeze);
    continuous.freeze();
    expanded.freeze();
    return new Tuned(state, moves(), augmented || radial ? 100 : awkward ? 30 : 10);
  }

  private boolean isAwkward() {
    return probits.stream().anyMatch(probit -> probit.steps() > AWKWARD || probit.spreads());
  }

  private void tuneLonger() {
    radial = state.binary == 1;
    for (int window : LONG_WINDOWS) {
      run(window, true);
      boolean settled = !isAwkward();
      radial &= probits.getFirst().radialSpread() > CONE;
      // Given other latent values a probit is narrower than its draws, so its frame is not widened.
      probits.forEach(probit -> probit.reframe(state, state.binary == 1));
      if (settled) {
        break;
      }
    }
    run(2 * WINDOW, false);
  }

  /** The collapsed sampler's moves, and perhaps a sweep of Albert and Chib's. */
  private List<Move> moves() {
    List<Move> moves = new ArrayList<>();
    for (int k = 0; k < state.binary; k++) {
      if (radial) {
        moves.add(new RadialMove(k));
      }
      moves.add(probits.get(k));
      if (state.binary == 1 && state.outcomes() > 1) {
        moves.add(new ContinuousMove(continuous));
      }
      if (augmented) {
        moves.add(new LatentMove(k));
      }
    }
    if (state.binary > 1) {
      moves.add(new PairMove());
    }
    if (augmented) {
      moves.add(new ParameterExpansionMove(expanded));
      moves.addAll(shears);
    }
    return List.copyOf(moves);
  }

  private void run(int iterations, boolean measuring) {
    List<Move> moves = moves();
    for (int i = 1; i <= iterations; i++) {
      pulse.run();
      moves.forEach(move -> move.apply(state, random));
      if (measuring && i % (iterations / CURVATURES) == 0) {
        probits.forEach(probit -> probit.measure(state));
      }
    }
  }
}
