package dev.jointly.internal.quadrature;

import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.LocalMaximum;
import dev.jointly.internal.quadrature.univariate.UnivariateDensity;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * A finite variable whose levels give some axes conditionals that barely overlap, as a spike and a
 * slab do. Gibbs updates seldom change it, so it gets a joint Metropolis move with those axes.
 *
 * @param coordinate its coordinate
 * @param axes their coordinates
 * @param proposals by level, the base for each of those axes
 */
record MixtureIndicator(int coordinate, int[] axes, List<List<AxisProposal>> proposals) {
  private static final int MAX_LEVELS = 32;
  private static final int MAX_MODES = 8;

  /** Conditionals barely overlap if together they span more than so many of the least width. */
  private static final double MIN_SEPARATION = 6;

  /** The mixture indicators of a space. No axis belongs to two. */
  static List<MixtureIndicator> of(ParticleSpace space) {
    List<MixtureIndicator> indicators = new ArrayList<>();
    int first = space.finite().length;
    int[] levels = space.levels();
    BitSet[] neighbours = new BitSet[space.integrand().variables.size()];
    Arrays.setAll(neighbours, _ -> new BitSet());
    for (int i = 0; i < space.proposals().size(); i++) {
      for (int v : space.integrand().finiteNeighbours(space.variable(first + i))) {
        neighbours[v].set(first + i);
      }
    }
    BitSet taken = new BitSet();
    IntegrandPoint mode = space.modes().getFirst().copy();
    for (int coordinate = 0; coordinate < first; coordinate++) {
      int variable = space.variable(coordinate);
      int count = levels[coordinate];
      int[] axes =
          neighbours[variable].stream()
              .filter(own -> count <= MAX_LEVELS && !taken.get(own))
              .filter(own -> areSeparated(mode, variable, count, space.proposal(own).axis()))
              .toArray();
      if (axes.length > 0) {
        Arrays.stream(axes).forEach(taken::set);
        indicators.add(
            new MixtureIndicator(
                coordinate,
                axes,
                IntStream.range(0, count)
                    .mapToObj(level -> proposals(space, variable, level, axes))
                    .toList()));
      }
    }
    return indicators;
  }

  private static boolean areSeparated(IntegrandPoint mode, int variable, int levels, Axis axis) {
    double before = mode.coordinates[variable];
    double low = Double.POSITIVE_INFINITY;
    double high = Double.NEGATIVE_INFINITY;
    double least = Double.POSITIVE_INFINITY;
    for (int level = 0; level < levels; level++) {
      mode.set(variable, level);
      Optional<LocalMaximum> peak =
          LocalMaximum.highest(mode.conditional(axis))
              .filter(top -> Double.isFinite(top.logDensity()));
      double width = peak.map(top -> top.width(mode.conditional(axis))).orElse(Double.NaN);
      double t = peak.map(LocalMaximum::t).orElse(Double.NaN);
      low = Math.min(low, t - width / 2);
      high = Math.max(high, t + width / 2);
      least = Math.min(least, width);
    }
    mode.set(variable, before);
    return high - low > MIN_SEPARATION * least;
  }

  private static List<AxisProposal> proposals(
      ParticleSpace space, int variable, int level, int[] axes) {
    List<IntegrandPoint> modes =
        space.modes().stream().limit(MAX_MODES).map(IntegrandPoint::copy).toList();
    modes.forEach(mode -> mode.set(variable, level));
    return Arrays.stream(axes)
        .mapToObj(own -> AxisProposal.of(space.proposal(own).axis(), modes))
        .toList();
  }

  /** The base's log density of its axes, at a level. */
  double logDensity(int level, double[] state) {
    double sum = 0;
    for (int i = 0; i < axes.length; i++) {
      sum += proposals.get(level).get(i).logDensity(state[axes[i]]);
    }
    return sum;
  }

  /** A Metropolis step to another level, in which each axis keeps its quantile under the base. */
  void jump(
      ParticleSpace space,
      ParticleSpace.Component component,
      double beta,
      double[] state,
      IntegrandPoint point,
      SplittableRandom random) {
    int from = (int) state[coordinate];
    int to = (from + random.nextInt(1, proposals.size())) % proposals.size();
    double[] before = Arrays.stream(axes).mapToDouble(own -> state[own]).toArray();
    double[] after = new double[axes.length];
    Arrays.setAll(
        after, i -> proposals.get(from).get(i).matchQuantile(before[i], proposals.get(to).get(i)));
    if (!Arrays.stream(after).allMatch(Double::isFinite)) {
      return;
    }
    double logRatio = logDensity(from, state) - (1 - beta) * logBase(component, state);
    logRatio += beta * move(space, to, after, state, point);
    logRatio += (1 - beta) * logBase(component, state) - logDensity(to, state);
    if (!(Double.isFinite(logRatio) && logRatio > -random.nextExponential())) {
      state[coordinate] = from;
      point.set(space.variable(coordinate), from);
      for (int i = 0; i < axes.length; i++) {
        state[axes[i]] = before[i];
        point.set(space.variable(axes[i]), space.proposal(axes[i]).toAxis(before[i]));
      }
    }
  }

  /** The terms of a component's log density that the joint move changes. */
  private double logBase(ParticleSpace.Component component, double[] state) {
    int level = (int) state[coordinate];
    double sum = component.levels().logs()[coordinate][level];
    if (!component.indicators().isEmpty()) {
      return sum + logDensity(level, state);
    }
    for (int own : axes) {
      sum +=
          component.proposals().get(own - component.levels().logs().length).logDensity(state[own]);
    }
    return sum;
  }

  /**
   * Changes one coordinate at a time, and adds up the gains in log density. The axes move at the
   * wider level, where no huge terms cancel, and a jump and its reverse pass the same states.
   */
  private double move(
      ParticleSpace space, int to, double[] after, double[] state, IntegrandPoint point) {
    int from = (int) state[coordinate];
    int order =
        Double.compare(
            proposals.get(to).getFirst().scale(), proposals.get(from).getFirst().scale());
    boolean widens = order == 0 ? to > from : order > 0;
    double logRatio = widens ? setLevel(space, to, state, point) : 0;
    for (int step = 0; step < axes.length; step++) {
      int i = widens ? step : axes.length - 1 - step;
      AxisProposal proposal = space.proposal(axes[i]);
      UnivariateDensity conditional = point.conditional(proposal.axis());
      logRatio +=
          proposal.logConditional(after[i], conditional)
              - proposal.logConditional(state[axes[i]], conditional);
      state[axes[i]] = after[i];
      point.set(proposal.axis().variable(), proposal.toAxis(after[i]));
    }
    return logRatio + (widens ? 0 : setLevel(space, to, state, point));
  }

  private double setLevel(ParticleSpace space, int to, double[] state, IntegrandPoint point) {
    double[] logs = point.conditionalLogWeights(space.variable(coordinate));
    double logRatio = logs[to] - logs[(int) state[coordinate]];
    state[coordinate] = to;
    point.set(space.variable(coordinate), to);
    return logRatio;
  }
}
