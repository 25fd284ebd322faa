package dev.jointly.internal.bayes.probit;

import dev.jointly.internal.numerics.Vectors;
import java.util.Arrays;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/**
 * Split Hamiltonian Monte Carlo, for a density that is roughly a standard normal. The Gaussian part
 * of the Hamiltonian is integrated exactly, as a rotation, and the rest enters through half steps
 * of the momentum. So where the density is nearly normal, one gradient gives a nearly independent
 * draw.
 */
final class HamiltonianMonteCarlo {
  /** A position, with the log density there and its gradient. */
  interface Point {
    double[] z();

    double logDensity();

    double[] gradient();
  }

  private static final double TARGET_ACCEPTANCE = 0.8;
  private static final double ADAPTATION_RATE = 0.25;
  private static final double MAX_STEPS = 100;

  /** A time of π/2 gives an independent draw, and a little more makes up for the rejections. */
  private static final double MIN_INTEGRATION_TIME = 0.45 * Math.PI;

  private static final double MAX_INTEGRATION_TIME = 0.75 * Math.PI;

  /**
   * The probability of a trajectory with smaller steps, which can leave a region of high curvature.
   */
  private static final double SMALL_STEP_PROBABILITY = 0.1;

  private double steps = 2;
  private boolean adapting = true;

  /** The mean number of gradients in a trajectory. */
  double steps() {
    return steps;
  }

  /** After this call, no transition changes the object. */
  void endAdaptation() {
    adapting = false;
  }

  /** The end of one trajectory if it is accepted, and otherwise the start. */
  <P extends Point> P transition(P start, Function<double[], P> density, RandomGenerator random) {
    boolean smallSteps = steps > 3 && random.nextDouble() < SMALL_STEP_PROBABILITY;
    int count = (int) ((smallSteps ? 4 : 1) * steps + random.nextDouble());
    double stepSize = random.nextDouble(MIN_INTEGRATION_TIME, MAX_INTEGRATION_TIME) / count;
    double cos = Math.cos(stepSize);
    double sin = Math.sin(stepSize);
    double[] momentum = new double[start.z().length];
    Arrays.setAll(momentum, _ -> random.nextGaussian());
    double energy = Vectors.dot(momentum, momentum) / 2 - start.logDensity();
    P point = start;
    for (int step = 0; step < count && Double.isFinite(point.logDensity()); step++) {
      updateMomentum(momentum, stepSize / 2, point);
      double[] z = new double[momentum.length];
      for (int i = 0; i < z.length; i++) {
        z[i] = cos * point.z()[i] + sin * momentum[i];
        momentum[i] = cos * momentum[i] - sin * point.z()[i];
      }
      point = density.apply(z);
      updateMomentum(momentum, stepSize / 2, point);
    }
    double logRatio = energy + point.logDensity() - Vectors.dot(momentum, momentum) / 2;
    double acceptance = Double.isFinite(logRatio) ? Math.exp(Math.min(logRatio, 0)) : 0;
    if (adapting) {
      steps =
          Math.clamp(
              steps * Math.exp(ADAPTATION_RATE * (TARGET_ACCEPTANCE - acceptance)), 1, MAX_STEPS);
    }
    return random.nextDouble() < acceptance ? point : start;
  }

  private static void updateMomentum(double[] momentum, double time, Point point) {
    for (int i = 0; i < momentum.length; i++) {
      momentum[i] += time * (point.gradient()[i] + point.z()[i]);
    }
  }
}
