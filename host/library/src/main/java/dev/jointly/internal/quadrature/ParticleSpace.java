package dev.jointly.internal.quadrature;

import dev.jointly.internal.montecarlo.Categorical;
import dev.jointly.internal.montecarlo.ProductDistribution;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.LocalMaximum;
import dev.jointly.internal.quadrature.univariate.UnivariateDensity;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.ObjIntConsumer;
import java.util.stream.DoubleStream;

/**
 * The coordinates of particles: the level of each finite variable, and then the z of each axis.
 *
 * @param finite the finite variables
 * @param walks for each axis, the base that spans all the modes
 * @param modes the positions of those, highest first, which must be copied before use
 */
record ParticleSpace(
    Integrand integrand, int[] finite, List<AxisProposal> walks, List<IntegrandPoint> modes) {
  private static final int GRID = 16;

  /**
   * A component of a base distribution. Its coordinates are independent, except that a switch
   * chooses the walks of its own axes.
   *
   * @param switches all that the space has, or none
   */
  record Component(
      ProductDistribution levels, List<AxisProposal> walks, List<MixtureIndicator> switches) {
    Component(ProductDistribution levels, List<AxisProposal> walks) {
      this(levels, walks, List.of());
    }

    Component with(List<MixtureIndicator> all) {
      return new Component(levels, walks, all);
    }

    /** The walks at the levels with which a state begins. */
    List<AxisProposal> walksAt(double[] state) {
      if (switches.isEmpty()) {
        return walks;
      }
      List<AxisProposal> chosen = new ArrayList<>(walks);
      for (MixtureIndicator own : switches) {
        List<AxisProposal> atLevel = own.walks().get((int) state[own.at()]);
        for (int i = 0; i < atLevel.size(); i++) {
          chosen.set(own.axes()[i] - levels.logs().length, atLevel.get(i));
        }
      }
      return chosen;
    }

    double[] draw(SplittableRandom random) {
      double[] drawn = levels.draw(random);
      return DoubleStream.concat(
              Arrays.stream(drawn), walksAt(drawn).stream().mapToDouble(walk -> walk.draw(random)))
          .toArray();
    }

    double logDensity(double[] state) {
      double sum = levels.logAt(state);
      int at = levels.logs().length;
      for (AxisProposal walk : walksAt(state)) {
        sum += walk.logDensity(state[at++]);
      }
      return sum;
    }
  }

  static ParticleSpace of(MarginalisedDensity reduced) {
    Integrand integrand = reduced.integrand();
    Modes found = reduced.modes().copy();
    List<IntegrandPoint> modes =
        found.withClimbs(CountModes.top(found.best().position()).stream().toList()).high().stream()
            .map(Modes.Mode::position)
            .toList();
    return new ParticleSpace(
        integrand,
        Arrays.stream(integrand.active).filter(v -> integrand.axis(v).isEmpty()).toArray(),
        integrand.axes.stream().map(axis -> AxisProposal.of(axis, modes)).toList(),
        modes);
  }

  /** How many levels each finite variable has. */
  int[] levels() {
    return Arrays.stream(finite).map(v -> integrand.variables.levels()[v]).toArray();
  }

  /** The component with uniform levels, which spans all the modes. */
  Component broad() {
    return new Component(ProductDistribution.uniform(levels()), walks);
  }

  /** The component that has each variable's conditional at a state. */
  Component about(double[] state) {
    IntegrandPoint position = position(state);
    return new Component(
        ProductDistribution.of(
            Arrays.stream(finite).mapToObj(position::levels).toArray(double[][]::new)),
        integrand.axes.stream().map(axis -> AxisProposal.of(axis, List.of(position))).toList());
  }

  double[] state(IntegrandPoint position) {
    double[] state = new double[finite.length + walks.size()];
    for (int i = 0; i < finite.length; i++) {
      state[i] = position.places[finite[i]];
    }
    for (int i = 0; i < walks.size(); i++) {
      state[finite.length + i] =
          walks.get(i).locate(position.places[walks.get(i).axis().variable()]);
    }
    return state;
  }

  IntegrandPoint position(double[] state) {
    IntegrandPoint position = modes.getFirst().copy();
    for (int i = 0; i < finite.length; i++) {
      position.set(finite[i], state[i]);
    }
    for (int i = 0; i < walks.size(); i++) {
      position.set(walks.get(i).axis().variable(), walks.get(i).place(state[finite.length + i]));
    }
    return position;
  }

  /** Moves each coordinate but one to the peak of its conditional, outwards from that one. */
  double[] followed(double[] state, int held) {
    return followed(state, held, IntegrandPoint::moveToPeak);
  }

  /**
   * The same with draws in place of peaks. A phase that owes its mass to volume holds only so: at
   * the peaks, the held coordinate would go straight back.
   */
  double[] redrawn(double[] state, int held, SplittableRandom random) {
    return followed(
        state,
        held,
        (position, variable) -> {
          position.moveToPeak(variable);
          integrand.axis(variable).ifPresent(axis -> redraw(position, axis, random));
        });
  }

  private double[] followed(double[] state, int held, ObjIntConsumer<IntegrandPoint> move) {
    IntegrandPoint position = position(state);
    for (int i = 1; i < state.length; i++) {
      move.accept(position, variable(held + i < state.length ? held + i : state.length - 1 - i));
    }
    return state(position);
  }

  /** The variable of a coordinate. */
  int variable(int at) {
    return at < finite.length ? finite[at] : walk(at).axis().variable();
  }

  /** The walk of an axis's coordinate. */
  AxisProposal walk(int at) {
    return walks.get(at - finite.length);
  }

  /** A griddy Gibbs draw, about the peak that the axis is at. */
  private static void redraw(IntegrandPoint position, Axis axis, SplittableRandom random) {
    UnivariateDensity curve = position.curve(axis);
    double peak = position.places[axis.variable()];
    double step = new LocalMaximum(peak, curve.at(peak)).width(curve) / 2;
    double first = peak - step * (GRID / 2.0 - random.nextDouble());
    double[] logs = new double[GRID];
    for (int i = 0; i < GRID; i++) {
      double t = first + i * step;
      boolean inside = t >= axis.scale().first() && t <= axis.scale().last();
      double log = inside ? curve.at(axis.scale().nearest(t)) : Double.NaN;
      logs[i] = Double.isFinite(log) ? log : Double.NEGATIVE_INFINITY;
    }
    if (Arrays.stream(logs).anyMatch(Double::isFinite)) {
      position.set(
          axis.variable(), axis.scale().nearest(first + Categorical.draw(logs, random) * step));
    }
  }

  /** The log density of a state, whose position is at hand. */
  double logDensity(double[] state, IntegrandPoint position) {
    return position.height() + logSlope(state);
  }

  /** What turns a log density of the axes' t into one of the state. */
  double logSlope(double[] state) {
    double sum = 0;
    for (int i = 0; i < walks.size(); i++) {
      sum += walks.get(i).logSlope(state[finite.length + i]);
    }
    return sum;
  }
}
