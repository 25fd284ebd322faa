package dev.jointly.internal.bayes.probit;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/**
 * One chain that starts at the mode, and chooses and adapts the moves for all the others. A nearly
 * normal posterior needs a few dozen iterations of it, and any other several hundred.
 */
final class PilotChain {
  private static final int WINDOW = 30;
  private static final int[] LONG_WINDOWS = {100, 200, 300};
  private static final int HESSIANS_PER_WINDOW = 20;

  /** A posterior whose trajectories need more steps than this is far from normal. */
  private static final double MAX_GAUSSIAN_STEPS = 5;

  /** A posterior whose draws' log norm has a larger sd than this is a cone, as under separation. */
  private static final double MAX_LOG_NORM_SD = 0.12;

  /** Below this λ the prior ties a probit's coefficient to those of the continuous outcomes. */
  private static final double MIN_PRIOR_VARIANCE = 30;

  /**
   * An adapted sampler.
   *
   * @param start where the pilot ended; it is only copied
   * @param warmUp how many iterations take a chain away from there
   */
  record Adapted(ProbitState start, List<Move> moves, int warmUp) {}

  private final ProbitState state;
  private final Runnable checkCancelled;
  private final RandomGenerator random = new SplittableRandom(1);
  private final List<CollapsedProbitMove> probits = new ArrayList<>();
  private final List<Move> shears = new ArrayList<>();
  private final HamiltonianMonteCarlo regressionHmc = new HamiltonianMonteCarlo();
  private final HamiltonianMonteCarlo expansionHmc = new HamiltonianMonteCarlo();

  /** Whether the chains draw the latent values. */
  private final boolean augmented;

  private boolean rescales;

  private PilotChain(ProbitState state, Runnable checkCancelled) {
    this.state = state;
    this.checkCancelled = checkCancelled;
    PosteriorMode.initialise(state, random, checkCancelled);
    for (int k = state.binary; k < state.outcomes() && state.outcomes() > state.binary + 1; k++) {
      if (ShearMove.isNeeded(state, k)) {
        shears.add(new ShearMove(k));
      }
    }
    augmented =
        state.binary > 1
            || !shears.isEmpty()
            || Arrays.stream(state.basis.priorVariances())
                .anyMatch(variance -> variance < MIN_PRIOR_VARIANCE);
  }

  static Adapted adapt(ProbitState state, Runnable checkCancelled) {
    return new PilotChain(state, checkCancelled).adapt();
  }

  private Adapted adapt() {

    for (int k = 0; k < state.binary; k++) {
      probits.add(new CollapsedProbitMove(state, k, checkCancelled));
      if (state.binary > 1) {
        new AlbertChibMove(k).apply(state, random);
      }
    }
    run(WINDOW, false);
    boolean nonGaussian = augmented || isNonGaussian();
    probits.forEach(probit -> probit.updateWhitening(state, false));
    run(WINDOW, false);
    nonGaussian |= isNonGaussian();
    if (nonGaussian) {
      adaptLonger();
    }
    probits.forEach(CollapsedProbitMove::endAdaptation);
    regressionHmc.endAdaptation();
    expansionHmc.endAdaptation();
    return new Adapted(state, moves(), augmented || rescales ? 100 : nonGaussian ? 30 : 10);
  }

  private boolean isNonGaussian() {
    return probits.stream()
        .anyMatch(probit -> probit.steps() > MAX_GAUSSIAN_STEPS || probit.isOverdispersed());
  }

  private void adaptLonger() {
    rescales = state.binary == 1;
    for (int window : LONG_WINDOWS) {
      run(window, true);
      boolean adapted = !isNonGaussian();
      rescales &= probits.getFirst().logNormSd() > MAX_LOG_NORM_SD;
      // Given other latent values a probit is narrower than its draws, so its metric is not
      // inflated.
      probits.forEach(probit -> probit.updateWhitening(state, state.binary == 1));
      if (adapted) {
        break;
      }
    }
    run(2 * WINDOW, false);
  }

  /** The collapsed sampler's moves, and perhaps a sweep of Albert and Chib's. */
  private List<Move> moves() {
    List<Move> moves = new ArrayList<>();
    for (int k = 0; k < state.binary; k++) {
      if (rescales) {
        moves.add(new ScaleMove(k));
      }
      moves.add(probits.get(k));
      if (state.binary == 1 && state.outcomes() > 1) {
        moves.add(new RegressionMove(regressionHmc));
      }
      if (augmented) {
        moves.add(new AlbertChibMove(k));
      }
    }
    if (state.binary > 1) {
      moves.add(new PartialCorrelationMove());
    }
    if (augmented) {
      moves.add(new ParameterExpansionMove(expansionHmc));
      moves.addAll(shears);
    }
    return List.copyOf(moves);
  }

  private void run(int iterations, boolean recordsHessians) {
    List<Move> moves = moves();
    for (int i = 1; i <= iterations; i++) {
      checkCancelled.run();
      moves.forEach(move -> move.apply(state, random));
      if (recordsHessians && i % (iterations / HESSIANS_PER_WINDOW) == 0) {
        probits.forEach(probit -> probit.recordHessian(state));
      }
    }
  }
}
