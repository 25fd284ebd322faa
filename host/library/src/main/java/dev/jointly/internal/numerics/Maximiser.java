package dev.jointly.internal.numerics;

import dev.jointly.error.NoAnswerException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Maximises a penalised log-likelihood. The information costs far more than a gradient, so
 * quasi-Newton steps (L-BFGS) find the maximum, and the Newton decrement confirms it.
 *
 * @param failure the exception for a direction in which the objective does not fall
 */
public record Maximiser(
    Objective objective, Penalty penalty, Function<double[], ? extends RuntimeException> failure) {
  /** A squared Newton decrement: the last step, which is taken, is 1e-4 standard errors. */
  private static final double ACCEPTED = 1e-8;

  /** The quasi-Newton decrement at which iterations stop, and the information is formed. */
  public static final double TOLERANCE = ACCEPTED / 100;

  private static final int MAX_ROUNDS = 12;
  private static final int STEPS_PER_ROUND = 120;

  /** The relative rounding error of a log-likelihood. */
  private static final double NOISE = 1e-12;

  /** Past this standard error, a maximum is probed in case it is one point of a curved ridge. */
  private static final double LARGE_STANDARD_ERROR = 3;

  /**
   * The same, short of convergence. Where the likelihood rises for ever, the information equals the
   * squared Newton decrement.
   */
  private static final double UNBOUNDED_STANDARD_ERROR = 0.3 / Math.sqrt(ACCEPTED);

  /** Values that differ by less than the first are equal, and by more than the second a gain. */
  private static final double FLAT_TOLERANCE = 1e-6;

  public static final double GAIN = 1e-3;

  /**
   * A maximum.
   *
   * @param value the log-likelihood, without the penalty
   * @param curvature the penalised information in the free parameters, if it could be formed
   * @param variances the diagonal of its inverse, or else NaN
   */
  public record Maximum(
      double[] theta, double value, Optional<DensePreconditioner> curvature, double[] variances) {}

  /**
   * Where Newton's method stopped.
   *
   * @param step the last step that was found; at convergence, the one that is still to be taken
   * @param definite false if it stopped at an information that is not positive definite
   */
  public record Iterate(double[] theta, double[] step, boolean definite, boolean converged) {
    /** The point after that step. */
    public double[] next() {
      return Vectors.add(theta.clone(), 1, step);
    }
  }

  private record Point(
      double[] theta,
      Objective.ValueAndGradient likelihood,
      double penalised,
      double[] pseudoGradient,
      BitSet free) {}

  /** Where L-BFGS stopped, and whether it met its tolerance. */
  private record LbfgsResult(Point point, boolean converged) {}

  /**
   * Finds the maximum.
   *
   * @throws NoAnswerException if it does not converge
   */
  public Maximum maximise(double[] start, Preconditioner first) {
    Point point = at(start);
    Preconditioner preconditioner = first;
    for (int round = 0; round < MAX_ROUNDS; round++) {
      LbfgsResult result = lbfgs(point, preconditioner, TOLERANCE, STEPS_PER_ROUND);
      point = result.point;
      Optional<double[][]> information = objective.information(point.theta);
      if (information.isEmpty()) {
        return withoutInformation(point, preconditioner);
      }
      DensePreconditioner curvature =
          new DensePreconditioner(penalty.addRidge(information.get()), point.free);
      if (!curvature.factor().isPositiveDefinite()) {
        if (result.converged || round == MAX_ROUNDS - 1) {
          point =
              restartAround(point, curvature.factor().failingDirection(), preconditioner)
                  .orElseThrow(Maximiser::unconverged);
        }
        continue;
      }
      double[] step = curvature.solve(point.pseudoGradient, point.free);
      double decrement = Vectors.dot(step, point.pseudoGradient);
      if (decrement < Math.sqrt(ACCEPTED)) {
        double[] variances = curvature.factor().inverseDiagonal();
        double se = Math.sqrt(Vectors.largest(variances));
        Optional<Point> higher =
            se > (decrement < ACCEPTED ? LARGE_STANDARD_ERROR : UNBOUNDED_STANDARD_ERROR)
                ? restartAround(point, leastDetermined(curvature, point), preconditioner)
                : Optional.empty();
        if (higher.isPresent()) {
          point = higher.get();
          continue;
        }
        if (decrement < ACCEPTED) {
          double[] theta = penalty.projectedStep(point.theta, point.pseudoGradient, 1, step);
          double predicted = point.penalised + decrement / 2 + penalty.at(theta);
          return new Maximum(
              theta, objective.finalValue(theta, predicted), Optional.of(curvature), variances);
        }
      }
      // A block that is positive definite may not stay so when the lasso frees more parameters.
      DensePreconditioner whole =
          point.free.cardinality() == start.length
              ? curvature
              : DensePreconditioner.of(information.get());
      preconditioner = whole.factor().isPositiveDefinite() ? whole : preconditioner;
    }
    throw unconverged();
  }

  /**
   * Damped Newton steps, for an unpenalised objective whose information costs about as much as a
   * few gradients. They stop once the squared Newton decrement is below the tolerance, and the
   * caller judges whether that is a finite maximum.
   */
  public static Iterate newton(
      Objective objective, double[] start, double tolerance, int maxSteps) {
    Maximiser maximiser = new Maximiser(objective, Penalty.none(start.length), _ -> unconverged());
    Point point = maximiser.at(start);
    double[] step = new double[start.length];
    for (int steps = 0; steps < maxSteps; steps++) {
      Optional<double[]> found = objective.newtonStep(point.theta, point.pseudoGradient);
      if (found.isEmpty()) {
        return new Iterate(point.theta, step, false, false);
      }
      step = found.get();
      double decrement = Vectors.dot(step, point.pseudoGradient);
      if (decrement < tolerance) {
        return new Iterate(point.theta, step, true, true);
      }
      Optional<Point> next = maximiser.search(point, step, 1);
      if (next.isEmpty()) {
        break;
      }
      point = next.get();
    }
    return new Iterate(point.theta, step, true, false);
  }

  /** Takes some steps towards the maximum, until the squared decrement seems below a tolerance. */
  public double[] approach(double[] start, Preconditioner preconditioner, double tolerance) {
    return lbfgs(at(start), preconditioner, tolerance, STEPS_PER_ROUND / 4).point.theta;
  }

  /** A generic mixture of directions, each in proportion to its standard error. */
  private static double[] leastDetermined(DensePreconditioner curvature, Point point) {
    return Vectors.restricted(curvature.factor().colour(generic(point.theta.length)), point.free);
  }

  private static double[] generic(int length) {
    return new SplittableRandom(1).doubles(length, 0.5, 1.5).toArray();
  }

  /**
   * Restarts from each side of a stationary point. From a saddle that leads to a higher point,
   * which is returned, and from a maximum it leads back.
   *
   * @throws RuntimeException the failure, if it ends elsewhere at the same value
   */
  private Optional<Point> restartAround(
      Point stationary, double[] direction, Preconditioner preconditioner) {
    boolean flat = false;
    for (int side : new int[] {1, -1}) {
      // The perturbation finds a rise that needs two coordinates to move together, as their product
      // does.
      double[] perturbed =
          Vectors.add(
              stationary.theta.clone(),
              0.1,
              Vectors.restricted(generic(direction.length), stationary.free));
      Point start = at(Vectors.add(perturbed, side / Vectors.largest(direction), direction));
      Point end = lbfgs(start, preconditioner, TOLERANCE, STEPS_PER_ROUND).point;
      if (end.penalised > stationary.penalised + GAIN) {
        return Optional.of(end);
      }
      flat |=
          end.penalised
                  > stationary.penalised - FLAT_TOLERANCE - NOISE * Math.abs(stationary.penalised)
              && Vectors.largest(Vectors.add(end.theta.clone(), -1, stationary.theta)) > 0.3;
    }
    if (flat) {
      throw failure.apply(direction);
    }
    return Optional.empty();
  }

  /** A finite maximum is found again from a point a little way back. One at infinity is not. */
  private Maximum withoutInformation(Point start, Preconditioner preconditioner) {
    LbfgsResult near = lbfgs(start, preconditioner, TOLERANCE, 50 * STEPS_PER_ROUND);
    Point back = at(Vectors.add(near.point.theta.clone(), -0.05, near.point.theta));
    LbfgsResult nearer = lbfgs(back, preconditioner, TOLERANCE / 100, 50 * STEPS_PER_ROUND);
    double[] drift = Vectors.add(nearer.point.theta.clone(), -1, near.point.theta);
    if (near.converged && Vectors.largest(drift) > 0.1) {
      throw failure.apply(drift);
    }
    if (!near.converged || !nearer.converged) {
      throw unconverged();
    }
    Arrays.fill(drift, Double.NaN);
    return new Maximum(
        nearer.point.theta, nearer.point.likelihood.value(), Optional.empty(), drift);
  }

  private LbfgsResult lbfgs(
      Point start, Preconditioner preconditioner, double tolerance, int steps) {
    Lbfgs history = new Lbfgs(preconditioner);
    Point point = start;
    for (int step = 0; step < steps; step++) {
      double[] direction = history.direction(point.pseudoGradient, point.free);
      double decrement = Vectors.dot(direction, point.pseudoGradient);
      objective.progress(decrement);
      if (decrement < tolerance) {
        return new LbfgsResult(point, true);
      }
      double maxStep = Math.max(2, Vectors.largest(point.theta));
      Optional<Point> found =
          search(point, direction, Math.min(1, maxStep / Vectors.largest(direction)));
      if (found.isPresent()) {
        Point next = found.get();
        history.add(
            Vectors.add(next.theta.clone(), -1, point.theta),
            Vectors.add(smoothGradient(point), -1, smoothGradient(next)));
        point = next;
      } else if (!history.forget()) {
        break;
      }
    }
    return new LbfgsResult(point, false);
  }

  /** Armijo's rule. Where the gain is lost in rounding, the mean of the two slopes measures it. */
  private Optional<Point> search(Point from, double[] direction, double first) {
    double noise = NOISE * (1 + Math.abs(from.penalised)) + 2 * objective.error();
    return LineSearch.backtrack(
            first,
            length -> {
              Point to =
                  at(penalty.projectedStep(from.theta, from.pseudoGradient, length, direction));
              double[] step = Vectors.add(to.theta.clone(), -1, from.theta);
              double predicted = Vectors.dot(step, from.pseudoGradient);
              double gain = to.penalised - from.penalised;
              if (Math.abs(gain) < noise) {
                gain =
                    predicted
                        - Vectors.dot(
                                step, Vectors.add(smoothGradient(from), -1, smoothGradient(to)))
                            / 2;
              }
              return new LineSearch.Trial<>(to, predicted, gain);
            })
        .map(LineSearch.Step::point);
  }

  private double[] smoothGradient(Point point) {
    return penalty.smoothGradient(point.theta, point.likelihood.gradient());
  }

  private Point at(double[] theta) {
    Objective.ValueAndGradient likelihood = objective.at(theta);
    double[] pseudoGradient = penalty.pseudoGradient(theta, likelihood.gradient());
    return new Point(
        theta,
        likelihood,
        likelihood.value() - penalty.at(theta),
        pseudoGradient,
        penalty.free(theta, pseudoGradient));
  }

  /** The names of the coordinates that make up most of a direction. */
  public static List<String> involved(double[] direction, List<String> names) {
    double least = Vectors.largest(direction) / 10;
    return IntStream.range(0, direction.length)
        .filter(k -> Math.abs(direction[k]) >= least)
        .mapToObj(names::get)
        .toList();
  }

  public static NoAnswerException unconverged() {
    return new NoAnswerException(
        "the fit has not converged, so there are no estimates; the data may say too little about"
            + " some parameters");
  }
}
