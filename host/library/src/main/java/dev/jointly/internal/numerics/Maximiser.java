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
 * quasi-Newton steps with a line search do the climbing, and Newton's step judges the result.
 *
 * @param failure the exception for a direction in which the height does not fall
 */
public record Maximiser(
    Objective objective, Penalty penalty, Function<double[], ? extends RuntimeException> failure) {
  /** A squared Newton decrement: the last step, which is taken, is 1e-4 standard errors. */
  static final double ACCEPTED = 1e-8;

  /** The quasi-Newton decrement at which iterations stop, and the information is formed. */
  public static final double TOLERANCE = ACCEPTED / 100;

  private static final int ROUNDS = 12;
  private static final int STEPS_IN_A_ROUND = 120;

  /** The relative rounding error of a log-likelihood. */
  private static final double NOISE = 1e-12;

  /** Past this standard error, a maximum is probed in case it is one point of a curved ridge. */
  private static final double SOFT = 3;

  /** Heights that differ by less than the first are level, and by more than the second a gain. */
  private static final double LEVEL = 1e-6;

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
      double[] theta, Objective.Slope slope, double height, double[] ascent, BitSet free) {}

  /** Where a climb ended, and whether that is as high as it aimed for. */
  private record Stop(Point point, boolean arrived) {}

  /**
   * Climbs to the maximum.
   *
   * @throws NoAnswerException if it does not converge
   */
  public Maximum maximise(double[] start, Preconditioner first) {
    Point point = at(start);
    Preconditioner metric = first;
    for (int round = 0; round < ROUNDS; round++) {
      Stop stop = climb(point, metric, TOLERANCE, STEPS_IN_A_ROUND);
      point = stop.point;
      Optional<double[][]> information = objective.information(point.theta);
      if (information.isEmpty()) {
        return withoutInformation(point, metric);
      }
      DensePreconditioner curvature =
          new DensePreconditioner(penalty.stiffen(information.get()), point.free);
      if (!curvature.factor().isPositiveDefinite()) {
        if (stop.arrived || round == ROUNDS - 1) {
          point =
              probe(point, curvature.factor().failingDirection(), metric)
                  .orElseThrow(Maximiser::unconverged);
        }
        continue;
      }
      double[] step = curvature.solve(point.ascent, point.free);
      double decrement = Vectors.dot(step, point.ascent);
      if (decrement < Math.sqrt(ACCEPTED)) {
        double[] variances = curvature.factor().inverseDiagonal();
        double se = Math.sqrt(Vectors.largest(variances));
        Optional<Point> higher =
            se > (decrement < ACCEPTED ? SOFT : objective.flat())
                ? probe(point, softest(curvature, point), metric)
                : Optional.empty();
        if (higher.isPresent()) {
          point = higher.get();
          continue;
        }
        if (decrement < ACCEPTED) {
          point = at(penalty.moved(point.theta, point.ascent, 1, step));
          return new Maximum(point.theta, point.slope.value(), Optional.of(curvature), variances);
        }
      }
      // A block that is positive definite may not stay so when the lasso frees more parameters.
      DensePreconditioner whole =
          point.free.cardinality() == start.length
              ? curvature
              : DensePreconditioner.of(information.get());
      metric = whole.factor().isPositiveDefinite() ? whole : metric;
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
      Optional<double[]> found = objective.newtonStep(point.theta, point.ascent);
      if (found.isEmpty()) {
        return new Iterate(point.theta, step, false, false);
      }
      step = found.get();
      double decrement = Vectors.dot(step, point.ascent);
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

  /** Takes some steps towards the maximum, until the squared decrement seems below an aim. */
  public double[] approach(double[] start, Preconditioner metric, double aim) {
    return climb(at(start), metric, aim, STEPS_IN_A_ROUND / 4).point.theta;
  }

  /** A generic mixture of directions, each in proportion to its standard error. */
  private static double[] softest(DensePreconditioner curvature, Point point) {
    return Vectors.only(curvature.factor().colour(generic(point.theta.length)), point.free);
  }

  private static double[] generic(int length) {
    return new SplittableRandom(1).doubles(length, 0.5, 1.5).toArray();
  }

  /**
   * Climbs again from each side of a stationary point. From a saddle that leads to a higher point,
   * which is returned, and from a maximum it leads back.
   *
   * @throws RuntimeException the failure, if it ends elsewhere at the same height
   */
  private Optional<Point> probe(Point top, double[] direction, Preconditioner metric) {
    boolean level = false;
    for (int side : new int[] {1, -1}) {
      // The slant finds a rise that needs two coordinates to move together, as their product does.
      double[] slanted =
          Vectors.add(top.theta.clone(), 0.1, Vectors.only(generic(direction.length), top.free));
      Point start = at(Vectors.add(slanted, side / Vectors.largest(direction), direction));
      Point end = climb(start, metric, TOLERANCE, STEPS_IN_A_ROUND).point;
      if (end.height > top.height + GAIN) {
        return Optional.of(end);
      }
      level |=
          end.height > top.height - LEVEL - NOISE * Math.abs(top.height)
              && Vectors.largest(Vectors.add(end.theta.clone(), -1, top.theta)) > 0.3;
    }
    if (level) {
      throw failure.apply(direction);
    }
    return Optional.empty();
  }

  /** A finite maximum is found again from a point a little way back. One at infinity is not. */
  private Maximum withoutInformation(Point start, Preconditioner metric) {
    Stop near = climb(start, metric, TOLERANCE, 50 * STEPS_IN_A_ROUND);
    Point back = at(Vectors.add(near.point.theta.clone(), -0.05, near.point.theta));
    Stop nearer = climb(back, metric, TOLERANCE / 100, 50 * STEPS_IN_A_ROUND);
    double[] drift = Vectors.add(nearer.point.theta.clone(), -1, near.point.theta);
    if (near.arrived && Vectors.largest(drift) > 0.1) {
      throw failure.apply(drift);
    }
    if (!near.arrived || !nearer.arrived) {
      throw unconverged();
    }
    Arrays.fill(drift, Double.NaN);
    return new Maximum(nearer.point.theta, nearer.point.slope.value(), Optional.empty(), drift);
  }

  private Stop climb(Point start, Preconditioner metric, double aim, int steps) {
    Lbfgs secants = new Lbfgs(metric);
    Point point = start;
    for (int step = 0; step < steps; step++) {
      double[] direction = secants.direction(point.ascent, point.free);
      double decrement = Vectors.dot(direction, point.ascent);
      objective.progress(decrement);
      if (decrement < aim) {
        return new Stop(point, true);
      }
      double reach = Math.max(2, Vectors.largest(point.theta));
      Optional<Point> found =
          search(point, direction, Math.min(1, reach / Vectors.largest(direction)));
      if (found.isPresent()) {
        Point next = found.get();
        secants.add(
            Vectors.add(next.theta.clone(), -1, point.theta),
            Vectors.add(smooth(point), -1, smooth(next)));
        point = next;
      } else if (!secants.forget()) {
        break;
      }
    }
    return new Stop(point, false);
  }

  /** Armijo's rule. Where the gain is lost in rounding, the mean of the two slopes measures it. */
  private Optional<Point> search(Point from, double[] direction, double first) {
    double noise = NOISE * (1 + Math.abs(from.height)) + 2 * objective.error();
    return LineSearch.backtrack(
            first,
            length -> {
              Point to = at(penalty.moved(from.theta, from.ascent, length, direction));
              double[] step = Vectors.add(to.theta.clone(), -1, from.theta);
              double predicted = Vectors.dot(step, from.ascent);
              double gain = to.height - from.height;
              if (Math.abs(gain) < noise) {
                gain = predicted - Vectors.dot(step, Vectors.add(smooth(from), -1, smooth(to))) / 2;
              }
              return new LineSearch.Trial<>(to, predicted, gain);
            })
        .map(LineSearch.Step::point);
  }

  private double[] smooth(Point point) {
    return penalty.smooth(point.theta, point.slope.gradient());
  }

  private Point at(double[] theta) {
    Objective.Slope slope = objective.at(theta);
    double[] ascent = penalty.ascent(theta, slope.gradient());
    return new Point(
        theta, slope, slope.value() - penalty.at(theta), ascent, penalty.free(theta, ascent));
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
