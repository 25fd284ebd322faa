package dev.jointly.internal.quadrature;

import dev.jointly.internal.montecarlo.BaseComponent;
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
 * @param proposals for each axis, the base that spans all the modes
 * @param modes the points of those, highest first, which must be copied before use
 */
record ParticleSpace(
    Integrand integrand, int[] finite, List<AxisProposal> proposals, List<IntegrandPoint> modes) {
  private static final int GRID = 16;

  /**
   * A component of the base distribution. Its coordinates are independent, except that a mixture
   * indicator selects the proposals of its own axes.
   *
   * @param indicators all that the space has, or none
   */
  record Component(
      ProductDistribution levels, List<AxisProposal> proposals, List<MixtureIndicator> indicators)
      implements BaseComponent {
    Component(ProductDistribution levels, List<AxisProposal> proposals) {
      this(levels, proposals, List.of());
    }

    Component with(List<MixtureIndicator> all) {
      return new Component(levels, proposals, all);
    }

    /** The proposals at the levels with which a state begins. */
    List<AxisProposal> proposalsAt(double[] state) {
      if (indicators.isEmpty()) {
        return proposals;
      }
      List<AxisProposal> chosen = new ArrayList<>(proposals);
      for (MixtureIndicator own : indicators) {
        List<AxisProposal> atLevel = own.proposals().get((int) state[own.coordinate()]);
        for (int i = 0; i < atLevel.size(); i++) {
          chosen.set(own.axes()[i] - levels.logs().length, atLevel.get(i));
        }
      }
      return chosen;
    }

    @Override
    public double[] draw(SplittableRandom random) {
      double[] drawn = levels.draw(random);
      return DoubleStream.concat(
              Arrays.stream(drawn),
              proposalsAt(drawn).stream().mapToDouble(proposal -> proposal.draw(random)))
          .toArray();
    }

    @Override
    public double logDensity(double[] state) {
      double sum = levels.logDensity(state);
      int coordinate = levels.logs().length;
      for (AxisProposal proposal : proposalsAt(state)) {
        sum += proposal.logDensity(state[coordinate++]);
      }
      return sum;
    }
  }

  static ParticleSpace of(MarginalisedDensity marginalised) {
    Integrand integrand = marginalised.integrand();
    Modes found = marginalised.modes().copy();
    List<IntegrandPoint> modes =
        found
            .withLocalSearches(CountModes.higherMode(found.best().point()).stream().toList())
            .significant()
            .stream()
            .map(Modes.Mode::point)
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
  Component overdispersed() {
    return new Component(ProductDistribution.uniform(levels()), proposals);
  }

  /** The component that has each variable's conditional at a state. */
  Component localTo(double[] state) {
    IntegrandPoint point = point(state);
    return new Component(
        ProductDistribution.of(
            Arrays.stream(finite).mapToObj(point::conditionalLogWeights).toArray(double[][]::new)),
        integrand.axes.stream().map(axis -> AxisProposal.of(axis, List.of(point))).toList());
  }

  double[] state(IntegrandPoint point) {
    double[] state = new double[finite.length + proposals.size()];
    for (int i = 0; i < finite.length; i++) {
      state[i] = point.coordinates[finite[i]];
    }
    for (int i = 0; i < proposals.size(); i++) {
      state[finite.length + i] =
          proposals.get(i).fromAxis(point.coordinates[proposals.get(i).axis().variable()]);
    }
    return state;
  }

  IntegrandPoint point(double[] state) {
    IntegrandPoint point = modes.getFirst().copy();
    for (int i = 0; i < finite.length; i++) {
      point.set(finite[i], state[i]);
    }
    for (int i = 0; i < proposals.size(); i++) {
      point.set(
          proposals.get(i).axis().variable(), proposals.get(i).toAxis(state[finite.length + i]));
    }
    return point;
  }

  /**
   * Profiles: moves each coordinate but one to its conditional mode, outwards from the fixed one.
   */
  double[] profiled(double[] state, int fixed) {
    return profiled(state, fixed, IntegrandPoint::moveToConditionalMode);
  }

  /**
   * The same with draws in place of modes. A region whose mass comes from its volume, as in a
   * funnel, is stable only so: at the conditional modes, the fixed coordinate would go straight
   * back.
   */
  double[] redrawn(double[] state, int fixed, SplittableRandom random) {
    return profiled(
        state,
        fixed,
        (point, variable) -> {
          point.moveToConditionalMode(variable);
          integrand.axis(variable).ifPresent(axis -> redraw(point, axis, random));
        });
  }

  private double[] profiled(double[] state, int fixed, ObjIntConsumer<IntegrandPoint> move) {
    IntegrandPoint point = point(state);
    for (int i = 1; i < state.length; i++) {
      move.accept(point, variable(fixed + i < state.length ? fixed + i : state.length - 1 - i));
    }
    return state(point);
  }

  /** The variable of a coordinate. */
  int variable(int coordinate) {
    return coordinate < finite.length ? finite[coordinate] : proposal(coordinate).axis().variable();
  }

  /** The proposal of an axis's coordinate. */
  AxisProposal proposal(int coordinate) {
    return proposals.get(coordinate - finite.length);
  }

  /** A griddy Gibbs draw, about the peak that the axis is at. */
  private static void redraw(IntegrandPoint point, Axis axis, SplittableRandom random) {
    UnivariateDensity conditional = point.conditional(axis);
    double peak = point.coordinates[axis.variable()];
    double step = new LocalMaximum(peak, conditional.at(peak)).width(conditional) / 2;
    double first = peak - step * (GRID / 2.0 - random.nextDouble());
    double[] logs = new double[GRID];
    for (int i = 0; i < GRID; i++) {
      double t = first + i * step;
      boolean inside = t >= axis.transform().lower() && t <= axis.transform().upper();
      double log = inside ? conditional.at(axis.transform().nearest(t)) : Double.NaN;
      logs[i] = Double.isFinite(log) ? log : Double.NEGATIVE_INFINITY;
    }
    if (Arrays.stream(logs).anyMatch(Double::isFinite)) {
      point.set(
          axis.variable(), axis.transform().nearest(first + Categorical.draw(logs, random) * step));
    }
  }

  /** The log density of a state, whose point is at hand. */
  double logDensity(double[] state, IntegrandPoint point) {
    return point.logDensity() + logJacobian(state);
  }

  /** The log Jacobian from the axes' t to the state. */
  double logJacobian(double[] state) {
    double sum = 0;
    for (int i = 0; i < proposals.size(); i++) {
      sum += proposals.get(i).logJacobian(state[finite.length + i]);
    }
    return sum;
  }
}
