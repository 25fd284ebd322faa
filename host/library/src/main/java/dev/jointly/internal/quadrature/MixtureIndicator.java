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
 * slab do. Gibbs updates seldom change it, so it jumps together with those axes.
 *
 * @param at its coordinate
 * @param axes their coordinates
 * @param walks by level, the base for each of those axes
 */
record MixtureIndicator(int at, int[] axes, List<List<AxisProposal>> walks) {
  private static final int MAX_LEVELS = 32;
  private static final int MAX_MODES = 8;

  /** Conditionals barely overlap if together they span more than so many of the least width. */
  private static final double APART = 6;

  /** The switches of a space. No axis belongs to two. */
  static List<MixtureIndicator> of(ParticleSpace space) {
    List<MixtureIndicator> switches = new ArrayList<>();
    int first = space.finite().length;
    int[] levels = space.levels();
    BitSet[] neighbours = new BitSet[space.integrand().variables.size()];
    Arrays.setAll(neighbours, _ -> new BitSet());
    for (int i = 0; i < space.walks().size(); i++) {
      for (int v : space.integrand().finiteNeighbours(space.variable(first + i))) {
        neighbours[v].set(first + i);
      }
    }
    BitSet taken = new BitSet();
    IntegrandPoint mode = space.modes().getFirst().copy();
    for (int at = 0; at < first; at++) {
      int variable = space.variable(at);
      int count = levels[at];
      int[] axes =
          neighbours[variable].stream()
              .filter(own -> count <= MAX_LEVELS && !taken.get(own))
              .filter(own -> isApart(mode, variable, count, space.walk(own).axis()))
              .toArray();
      if (axes.length > 0) {
        Arrays.stream(axes).forEach(taken::set);
        switches.add(
            new MixtureIndicator(
                at,
                axes,
                IntStream.range(0, count)
                    .mapToObj(level -> walks(space, variable, level, axes))
                    .toList()));
      }
    }
    return switches;
  }

  private static boolean isApart(IntegrandPoint mode, int variable, int levels, Axis axis) {
    double before = mode.places[variable];
    double low = Double.POSITIVE_INFINITY;
    double high = Double.NEGATIVE_INFINITY;
    double least = Double.POSITIVE_INFINITY;
    for (int level = 0; level < levels; level++) {
      mode.set(variable, level);
      Optional<LocalMaximum> peak =
          LocalMaximum.highest(mode.curve(axis)).filter(top -> Double.isFinite(top.height()));
      double width = peak.map(top -> top.width(mode.curve(axis))).orElse(Double.NaN);
      double t = peak.map(LocalMaximum::t).orElse(Double.NaN);
      low = Math.min(low, t - width / 2);
      high = Math.max(high, t + width / 2);
      least = Math.min(least, width);
    }
    mode.set(variable, before);
    return high - low > APART * least;
  }

  private static List<AxisProposal> walks(
      ParticleSpace space, int variable, int level, int[] axes) {
    List<IntegrandPoint> modes =
        space.modes().stream().limit(MAX_MODES).map(IntegrandPoint::copy).toList();
    modes.forEach(mode -> mode.set(variable, level));
    return Arrays.stream(axes)
        .mapToObj(own -> AxisProposal.of(space.walk(own).axis(), modes))
        .toList();
  }

  /** The base's log density of its axes, at a level. */
  double logDensity(int level, double[] state) {
    double sum = 0;
    for (int i = 0; i < axes.length; i++) {
      sum += walks.get(level).get(i).logDensity(state[axes[i]]);
    }
    return sum;
  }

  /** A Metropolis step to another level, in which each axis keeps its quantile under the base. */
  void jump(
      ParticleSpace space,
      ParticleSpace.Component component,
      double beta,
      double[] state,
      IntegrandPoint position,
      SplittableRandom random) {
    int from = (int) state[at];
    int to = (from + random.nextInt(1, walks.size())) % walks.size();
    double[] before = Arrays.stream(axes).mapToDouble(own -> state[own]).toArray();
    double[] after = new double[axes.length];
    Arrays.setAll(after, i -> walks.get(from).get(i).carry(before[i], walks.get(to).get(i)));
    if (!Arrays.stream(after).allMatch(Double::isFinite)) {
      return;
    }
    double gain = logDensity(from, state) - (1 - beta) * logBase(component, state);
    gain += beta * move(space, to, after, state, position);
    gain += (1 - beta) * logBase(component, state) - logDensity(to, state);
    if (!(Double.isFinite(gain) && gain > -random.nextExponential())) {
      state[at] = from;
      position.set(space.variable(at), from);
      for (int i = 0; i < axes.length; i++) {
        state[axes[i]] = before[i];
        position.set(space.variable(axes[i]), space.walk(axes[i]).place(before[i]));
      }
    }
  }

  /** The terms of a component's log density that a jump changes. */
  private double logBase(ParticleSpace.Component component, double[] state) {
    int level = (int) state[at];
    double sum = component.levels().logs()[at][level];
    if (!component.switches().isEmpty()) {
      return sum + logDensity(level, state);
    }
    for (int own : axes) {
      sum += component.walks().get(own - component.levels().logs().length).logDensity(state[own]);
    }
    return sum;
  }

  /**
   * Changes one coordinate at a time, and adds up the gains in log density. The axes move at the
   * wider level, where no huge terms cancel, and a jump and its reverse pass the same states.
   */
  private double move(
      ParticleSpace space, int to, double[] after, double[] state, IntegrandPoint position) {
    int from = (int) state[at];
    int order = Double.compare(walks.get(to).getFirst().unit(), walks.get(from).getFirst().unit());
    boolean widens = order == 0 ? to > from : order > 0;
    double gain = widens ? relevel(space, to, state, position) : 0;
    for (int step = 0; step < axes.length; step++) {
      int i = widens ? step : axes.length - 1 - step;
      AxisProposal walk = space.walk(axes[i]);
      UnivariateDensity curve = position.curve(walk.axis());
      gain += walk.logConditional(after[i], curve) - walk.logConditional(state[axes[i]], curve);
      state[axes[i]] = after[i];
      position.set(walk.axis().variable(), walk.place(after[i]));
    }
    return gain + (widens ? 0 : relevel(space, to, state, position));
  }

  private double relevel(ParticleSpace space, int to, double[] state, IntegrandPoint position) {
    double[] logs = position.levels(space.variable(at));
    double gain = logs[to] - logs[(int) state[at]];
    state[at] = to;
    position.set(space.variable(at), to);
    return gain;
  }
}
