package dev.jointly.internal.quadrature;

import dev.jointly.internal.quadrature.univariate.VariableTransform;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * A direction along which the density stays high much further than along any axis. Steps along it
 * are linear in t, and integer for counts, so they also cross between the local modes of a count.
 *
 * @param step for each axis, the change in t from the mode to the further end
 * @param ends the states at which it ends
 */
record Ridge(double[] step, List<double[]> ends) {
  /** The axes that are tried, at most. */
  private static final int MAX_RIDGES = 6;

  /** A ridge is at least this many conditional widths long, on one side of the mode. */
  private static final double MIN_LENGTH = 3;

  private static final int MAX_DOUBLINGS = 40;

  /** The fall in log density at which a ridge ends. */
  private static final double LOG_DROP = 3;

  /** The ridges through the highest mode, found by profiling one axis at a time. */
  static List<Ridge> of(ParticleSpace space) {
    List<Ridge> ridges = new ArrayList<>();
    int axes = space.proposals().size();
    int tries = axes < 2 ? 0 : Math.min(axes, MAX_RIDGES);
    for (int i = 0; i < tries; i++) {
      int axis = i * axes / tries;
      along(space, axis).ifPresent(ridges::add);
    }
    return ridges;
  }

  private static Optional<Ridge> along(ParticleSpace space, int axis) {
    double[] start = space.state(space.modes().getFirst());
    int coordinate = space.finite().length + axis;
    List<double[]> ends =
        IntStream.of(1, -1)
            .mapToObj(side -> end(space, start, axis, side))
            .flatMap(Optional::stream)
            .toList();
    return ends.stream()
        .max(Comparator.comparingDouble(end -> Math.abs(end[coordinate] - start[coordinate])))
        .map(end -> {
          double[] step = new double[space.proposals().size()];
          for (int i = 0, own = space.finite().length; i < step.length; i++, own++) {
            step[i] =
                space.proposals().get(i).toAxis(end[own])
                    - space.proposals().get(i).toAxis(start[own]);
          }
          return new Ridge(step, ends);
        })
        .filter(ridge -> Arrays.stream(ridge.step).filter(change -> change != 0).count() > 1);
  }

  private static Optional<double[]> end(ParticleSpace space, double[] start, int axis, int side) {
    int coordinate = space.finite().length + axis;
    double threshold = space.logDensity(start, space.point(start)) - LOG_DROP;
    Optional<double[]> furthest = Optional.empty();
    for (int doubling = 0, misses = 0; doubling < MAX_DOUBLINGS && misses < 2; doubling++) {
      double[] state = start.clone();
      state[coordinate] +=
          side * Math.scalb(MIN_LENGTH * space.proposals().get(axis).width(), doubling);
      state = space.profiled(state, coordinate);
      // A step may land between two local modes of a count, so a ridge ends only after a few
      // misses.
      misses = space.logDensity(state, space.point(state)) > threshold ? 0 : misses + 1;
      furthest = misses == 0 ? Optional.of(state) : furthest;
    }
    return furthest;
  }

  /** A symmetric proposal in t. Its state has NaN if it leaves the range. */
  double[] propose(ParticleSpace space, double[] state, SplittableRandom random) {
    double multiple = random.nextGaussian() * Math.pow(0.1, random.nextDouble());
    double whole = 0;
    for (int i = 0; i < step.length; i++) {
      whole =
          space.proposals().get(i).axis().isCount() ? Math.max(whole, Math.abs(step[i])) : whole;
    }
    multiple = whole == 0 ? multiple : Math.rint(multiple * whole) / whole;
    double[] moved = state.clone();
    for (int i = 0; i < step.length; i++) {
      int coordinate = space.finite().length + i;
      VariableTransform line = space.proposals().get(i).transform();
      moved[coordinate] =
          step[i] == 0
              ? state[coordinate]
              : line.inverse(line.at(state[coordinate]).value() + multiple * step[i]);
    }
    return moved;
  }
}
