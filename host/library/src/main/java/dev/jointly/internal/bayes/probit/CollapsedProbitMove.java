package dev.jointly.internal.bayes.probit;

import dev.jointly.internal.numerics.Maximiser;
import dev.jointly.internal.numerics.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Updates one binary outcome's coefficients and correlations by HMC, with its latent values
 * integrated out. They must be drawn afresh before another move uses them.
 */
final class CollapsedProbitMove implements Move {
  private static final int NEWTON_STEPS = 40;

  /** A squared distance from the mode, in standard deviations, that is near enough for a start. */
  private static final double MODE_TOLERANCE = 0.5;

  private record Point(double[] z, double[] gradient, CollapsedPosterior.Value value)
      implements HamiltonianMonteCarlo.Point {
    @Override
    public double logDensity() {
      return value.logDensity();
    }
  }

  private final int outcome;
  private final HamiltonianMonteCarlo hmc = new HamiltonianMonteCarlo();
  private final List<double[]> draws = new ArrayList<>();
  private final List<DMatrixRMaj> hessians = new ArrayList<>();
  private WhitenedCoordinates whitening;
  private boolean adapting = true;

  /** Takes the state to the mode of this outcome's probit, and whitens by the Hessian there. */
  CollapsedProbitMove(ProbitState state, int outcome, Runnable checkCancelled) {
    this.outcome = outcome;
    CollapsedPosterior density = density(state);
    double[] mode =
        Maximiser.newton(
                density.objective(checkCancelled),
                density.current().u(),
                MODE_TOLERANCE,
                NEWTON_STEPS)
            .theta();
    whitening =
        new WhitenedCoordinates(mode, Matrices.factor(density.negativeHessian(mode, false)));
    density.store(density.at(mode));
  }

  @Override
  public void apply(ProbitState state, RandomGenerator random) {
    CollapsedPosterior density = density(state);
    CollapsedPosterior.Value start = density.current();
    Point end =
        hmc.transition(
            point(whitening.whiten(start.u()), start),
            z -> point(z, density.at(whitening.unwhiten(z))),
            random);
    density.store(end.value);
    if (adapting) {
      draws.add(end.value.u());
    }
  }

  double steps() {
    return hmc.steps();
  }

  /** Whether this window's draws have a larger variance than the whitening predicts. */
  boolean isOverdispersed() {
    return whitening.inflated(draws).isPresent();
  }

  /** The sd of the log of those draws' distance from 0. */
  double logNormSd() {
    WhitenedCoordinates origin =
        new WhitenedCoordinates(new double[whitening.centre().length], whitening.cholesky());
    double[] logs =
        draws.stream()
            .map(origin::whiten)
            .mapToDouble(z -> Math.log(Vectors.dot(z, z)) / 2)
            .toArray();
    double mean = Arrays.stream(logs).average().orElseThrow();
    return Math.sqrt(
        Arrays.stream(logs).map(log -> (log - mean) * (log - mean)).average().orElseThrow());
  }

  /** Records the Hessian at the last draw. */
  void recordHessian(ProbitState state) {
    hessians.add(density(state).negativeHessian(draws.getLast(), true));
  }

  /** Centres on the draws since the last such call, and whitens by their mean Hessian. */
  void updateWhitening(ProbitState state, boolean inflate) {
    double[] centre = WhitenedCoordinates.mean(draws);
    if (hessians.isEmpty()) {
      hessians.add(density(state).negativeHessian(centre, true));
    }
    DMatrixRMaj mean = new DMatrixRMaj(centre.length, centre.length);
    hessians.forEach(one -> CommonOps_DDRM.addEquals(mean, 1.0 / hessians.size(), one));
    whitening = new WhitenedCoordinates(centre, Matrices.factor(mean));
    whitening = inflate ? whitening.inflated(draws).orElse(whitening) : whitening;
    draws.clear();
    hessians.clear();
  }

  /** Ends the adaptation. */
  void endAdaptation() {
    adapting = false;
    draws.clear();
    hmc.endAdaptation();
  }

  private CollapsedPosterior density(ProbitState state) {
    return new CollapsedPosterior(ConditionalProbit.of(state, outcome));
  }

  private Point point(double[] z, CollapsedPosterior.Value value) {
    return new Point(z, whitening.whitenGradient(value.gradient()), value);
  }
}
