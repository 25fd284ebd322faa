package dev.jointly.internal.bayes.probit;

import dev.jointly.internal.numerics.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Moves one binary outcome's coefficients and correlations, with its latent values integrated out.
 * They must be drawn afresh before another move uses them.
 */
final class ProbitMove implements Move {
  private static final int NEWTON_STEPS = 40;
  private static final int HALVINGS = 40;

  /** A squared distance from the mode, in standard deviations, that is near enough for a start. */
  private static final double NEAR = 0.5;

  private record Point(double[] z, double[] gradient, ProbitDensity.Value value)
      implements HamiltonianMonteCarlo.Point {
    @Override
    public double height() {
      return value.height();
    }
  }

  private final int outcome;
  private final HamiltonianMonteCarlo hamiltonian = new HamiltonianMonteCarlo();
  private final List<double[]> draws = new ArrayList<>();
  private final List<DMatrixRMaj> curvatures = new ArrayList<>();
  private WhitenedCoordinates frame;
  private boolean tuning = true;

  /** Takes the state to the mode of this outcome's probit, and whitens by the Hessian there. */
  ProbitMove(ProbitState state, int outcome, Runnable pulse) {
    this.outcome = outcome;
    ProbitDensity density = density(state);
    ProbitDensity.Value value = density.current();
    for (int step = 0; ; step++) {
      pulse.run();
      DMatrixRMaj lower = Matrices.factor(density.curvature(value.u(), false));
      double[] direction = Matrices.solve(lower, value.gradient());
      if (Vectors.dot(direction, value.gradient()) < NEAR || step == NEWTON_STEPS) {
        frame = new WhitenedCoordinates(value.u(), lower);
        break;
      }
      value = higher(density, value, direction);
    }
    density.store(value);
  }

  private static ProbitDensity.Value higher(
      ProbitDensity density, ProbitDensity.Value from, double[] direction) {
    for (int halvings = 0; halvings < HALVINGS; halvings++) {
      ProbitDensity.Value to =
          density.at(Vectors.add(from.u().clone(), Math.scalb(1.0, -halvings), direction));
      if (to.height() > from.height()) {
        return to;
      }
    }
    return from;
  }

  @Override
  public void apply(ProbitState state, RandomGenerator random) {
    ProbitDensity density = density(state);
    ProbitDensity.Value start = density.current();
    Point end =
        hamiltonian.move(
            point(frame.white(start.u()), start),
            z -> point(z, density.at(frame.coloured(z))),
            random);
    density.store(end.value);
    if (tuning) {
      draws.add(end.value.u());
    }
  }

  double steps() {
    return hamiltonian.steps();
  }

  /** Whether the draws since the last framing have spread further than the frame expects. */
  boolean spreads() {
    return frame.widened(draws).isPresent();
  }

  /** The sd of the log of those draws' distance from 0. */
  double radialSpread() {
    WhitenedCoordinates origin =
        new WhitenedCoordinates(new double[frame.centre().length], frame.lower());
    double[] logs =
        draws.stream()
            .map(origin::white)
            .mapToDouble(z -> Math.log(Vectors.dot(z, z)) / 2)
            .toArray();
    double mean = Arrays.stream(logs).average().orElseThrow();
    return Math.sqrt(
        Arrays.stream(logs).map(log -> (log - mean) * (log - mean)).average().orElseThrow());
  }

  /** Notes the curvature at the last draw. */
  void measure(ProbitState state) {
    curvatures.add(density(state).curvature(draws.getLast(), true));
  }

  /** Centres on the draws since the last such call, and whitens by their mean curvature. */
  void reframe(ProbitState state, boolean widen) {
    double[] centre = WhitenedCoordinates.mean(draws);
    if (curvatures.isEmpty()) {
      curvatures.add(density(state).curvature(centre, true));
    }
    DMatrixRMaj mean = new DMatrixRMaj(centre.length, centre.length);
    curvatures.forEach(one -> CommonOps_DDRM.addEquals(mean, 1.0 / curvatures.size(), one));
    frame = new WhitenedCoordinates(centre, Matrices.factor(mean));
    frame = widen ? frame.widened(draws).orElse(frame) : frame;
    draws.clear();
    curvatures.clear();
  }

  /** Ends the tuning. */
  void freeze() {
    tuning = false;
    draws.clear();
    hamiltonian.freeze();
  }

  private ProbitDensity density(ProbitState state) {
    return new ProbitDensity(Probit.of(state, outcome));
  }

  private Point point(double[] z, ProbitDensity.Value value) {
    return new Point(z, frame.whiteGradient(value.gradient()), value);
  }
}
