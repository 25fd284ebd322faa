package dev.jointly.internal.bayes.probit;

import dev.jointly.internal.numerics.Vectors;
import java.util.Arrays;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/**
 * Hamiltonian Monte Carlo for a density that is roughly a standard normal. The flow of that normal,
 * a rotation, is followed exactly, and only the rest of the force is applied in kicks. So where the
 * density is nearly normal, one gradient gives a nearly independent draw.
 */
final class HamiltonianMonteCarlo {
  /** A place, with the log density there and its gradient. */
  interface Point {
    double[] z();

    double height();

    double[] gradient();
  }

  private static final double ACCEPTANCE = 0.8;
  private static final double RATE = 0.25;
  private static final double MAX_STEPS = 100;

  /** A quarter turn forgets the start, and a little more makes up for the rejections. */
  private static final double SHORTEST = 0.45 * Math.PI;

  private static final double LONGEST = 0.75 * Math.PI;

  /** The share of paths whose steps are finer, so that a chain can leave a narrow place. */
  private static final double FINE_SHARE = 0.1;

  private double steps = 2;
  private boolean tuning = true;

  /** The mean number of gradients in a path. */
  double steps() {
    return steps;
  }

  /** After this call, no move changes the object. */
  void freeze() {
    tuning = false;
  }

  /** The end of one path, or else the start itself. */
  <P extends Point> P move(P start, Function<double[], P> density, RandomGenerator random) {
    boolean fine = steps > 3 && random.nextDouble() < FINE_SHARE;
    int count = (int) ((fine ? 4 : 1) * steps + random.nextDouble());
    double angle = random.nextDouble(SHORTEST, LONGEST) / count;
    double cos = Math.cos(angle);
    double sin = Math.sin(angle);
    double[] momentum = new double[start.z().length];
    Arrays.setAll(momentum, _ -> random.nextGaussian());
    double energy = Vectors.dot(momentum, momentum) / 2 - start.height();
    P point = start;
    for (int step = 0; step < count && Double.isFinite(point.height()); step++) {
      kick(momentum, angle / 2, point);
      double[] z = new double[momentum.length];
      for (int i = 0; i < z.length; i++) {
        z[i] = cos * point.z()[i] + sin * momentum[i];
        momentum[i] = cos * momentum[i] - sin * point.z()[i];
      }
      point = density.apply(z);
      kick(momentum, angle / 2, point);
    }
    double gain = energy + point.height() - Vectors.dot(momentum, momentum) / 2;
    double chance = Double.isFinite(gain) ? Math.exp(Math.min(gain, 0)) : 0;
    if (tuning) {
      steps = Math.clamp(steps * Math.exp(RATE * (ACCEPTANCE - chance)), 1, MAX_STEPS);
    }
    return random.nextDouble() < chance ? point : start;
  }

  private static void kick(double[] momentum, double time, Point point) {
    for (int i = 0; i < momentum.length; i++) {
      momentum[i] += time * (point.gradient()[i] + point.z()[i]);
    }
  }
}
