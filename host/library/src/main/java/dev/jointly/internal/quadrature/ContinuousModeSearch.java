package dev.jointly.internal.quadrature;

import static dev.jointly.internal.montecarlo.Population.SIZE;

import dev.jointly.internal.quadrature.univariate.UnivariateDensity;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Overdispersed starting points for the reverse check of annealing, which can reveal mass that the
 * base misses: the modes, points along ridges and in the tails, and other states of the finite
 * variables. Not thread-safe.
 */
final class ContinuousModeSearch {
  /** Starts beyond the modes, at the least. */
  private static final int MIN_DISPERSED = 3 * SIZE / 4;

  /** How far starts go, in widths of a conditional: mostly to the first, and else to the second. */
  private static final double NEAR = 1e3;

  private static final double FAR = 1e12;

  /** A start is shrunk towards its mode while its log mass is this far below the mode's. */
  private static final double LOG_CUTOFF = 15;

  /** The work allowed for profiling, counted in maximisations of polynomial conditionals. */
  private static final double EFFORT = 4000;

  private static final int MIN_BUDGET = 32;

  /**
   * So many axes of highest degree are profiled, and more if they have twice the degree of some
   * other.
   */
  private static final int MIN_HUBS = 3;

  private static final int MAX_HUBS = 12;
  private static final int DOUBLINGS = 12;

  /** A hub is moved no further once the mass has fallen by this much for each other coordinate. */
  private static final double MAX_WIDENING = 10;

  private final ParticleSpace space;
  private final SplittableRandom random;
  private final int first;

  /** How many more times the rest of a state may be optimised with one coordinate fixed. */
  private int budget;

  ContinuousModeSearch(ParticleSpace space, SplittableRandom random) {
    this.space = space;
    this.random = random;
    first = space.finite().length;
  }

  List<double[]> starts(List<double[]> typical) {
    List<double[]> modes = space.modes().stream().map(space::state).toList();
    double effort =
        first + space.integrand().axes.stream().mapToDouble(a -> a.degree() < 0 ? 20 : 1).sum();
    budget = (int) Math.clamp(EFFORT / effort, MIN_BUDGET, 4 * SIZE);
    List<double[]> starts = new ArrayList<>(modes);
    starts.addAll(profileStarts(modes.getFirst()));
    starts.addAll(perturbed(typical, budget));
    for (int i = 0; i < MIN_DISPERSED || starts.size() % SIZE > 0; i++) {
      double[] mode = modes.get((int) (modes.size() * Math.pow(random.nextDouble(), 2)));
      boolean optimiseRest = budget > 0 && i % 4 < 3;
      if (first > 0 && (space.proposals().isEmpty() || i % 3 == 0)) {
        starts.add(withRandomLevels(mode, i, optimiseRest));
      } else {
        starts.add(space.proposals().isEmpty() ? mode : overdispersed(mode, optimiseRest));
      }
    }
    return starts;
  }

  /**
   * States with a high-degree variable fixed at doubling distances from a mode, and the rest
   * redrawn. That variable's marginal can have a second mode there, where the joint density has
   * none.
   */
  private List<double[]> profileStarts(double[] mode) {
    List<Integer> order = byDegree(first, mode.length);
    List<Integer> byDegree =
        IntStream.range(0, Math.min(order.size(), MAX_HUBS))
            .filter(i -> i < MIN_HUBS || degree(order.get(i)) > 2 * degree(order.getLast()))
            .mapToObj(order::get)
            .toList();
    double threshold = logMass(mode, mode) - MAX_WIDENING * (mode.length - 1);
    List<double[]> states = new ArrayList<>();
    for (int i = 0; i < 2 * byDegree.size(); i++) {
      int coordinate = byDegree.get(i / 2);
      AxisProposal proposal = space.proposal(coordinate);
      double step = (i % 2 == 0 ? 1 : -1) * proposal.width() * random.nextDouble(1, 2);
      double[] state = mode.clone();
      for (int doubling = 0; doubling < DOUBLINGS; doubling++) {
        double before = proposal.toAxis(state[coordinate]);
        state = state.clone();
        state[coordinate] = mode[coordinate] + Math.scalb(step, doubling);
        if (proposal.toAxis(state[coordinate]) == before) {
          continue;
        }
        state = space.redrawn(state, coordinate, random);
        if (!(logMass(state, mode) > threshold)) {
          break;
        }
        states.add(state);
      }
    }
    return states;
  }

  /** Some coordinates, those in the most terms first, and otherwise in random order. */
  private List<Integer> byDegree(int from, int to) {
    List<Integer> order = new ArrayList<>(IntStream.range(from, to).boxed().toList());
    Collections.shuffle(order, random);
    order.sort(Comparator.comparingInt(i -> -degree(i)));
    return order;
  }

  private int degree(int coordinate) {
    return space.integrand().termsOf(space.variable(coordinate)).size();
  }

  /**
   * Typical states with one finite variable fixed at another level, and the rest redrawn given it.
   */
  private List<double[]> perturbed(List<double[]> typical, int most) {
    int[] levels = space.levels();
    List<double[]> states = new ArrayList<>();
    for (int i : byDegree(0, first)) {
      double[] host = typical.get(random.nextInt(typical.size()));
      for (int shift = 1; shift < levels[i] && states.size() < most; shift++) {
        double[] state = host.clone();
        state[i] = (state[i] + shift) % levels[i];
        states.add(space.redrawn(state, i, random));
      }
    }
    return states;
  }

  /** A mode with its finite variables all at one level, or partly or wholly at random ones. */
  private double[] withRandomLevels(double[] mode, int number, boolean optimiseRest) {
    double[] state = mode.clone();
    int[] levels = space.levels();
    int level = random.nextInt(Integer.MAX_VALUE);
    double tilt = number < SIZE / 8 ? 1 : random.nextDouble(-0.5, 1);
    for (int i = 0; i < first; i++) {
      state[i] = random.nextDouble() < tilt ? level % levels[i] : random.nextInt(levels[i]);
    }
    budget -= optimiseRest ? 1 : 0;
    return optimiseRest ? space.redrawn(state, first - 1, random) : state;
  }

  /**
   * A mode with one axis displaced and the others optionally re-optimised, or with all displaced.
   */
  private double[] overdispersed(double[] mode, boolean optimiseRest) {
    int axes = space.proposals().size();
    int held = optimiseRest ? random.nextInt(axes) : -1;
    double side = random.nextBoolean() ? 1 : -1;
    double[] direction = new double[axes];
    switch (random.nextInt(optimiseRest ? 6 : 2)) {
      case 0 -> Arrays.fill(direction, side);
      case 1 -> Arrays.setAll(direction, _ -> random.nextGaussian());
      default -> direction[held] = side;
    }
    double threshold = logMass(mode, mode) - LOG_CUTOFF;
    double distance = Math.pow(random.nextInt(3) == 0 ? FAR : NEAR, random.nextDouble());
    while (true) {
      double[] state = mode.clone();
      for (int i = 0; i < axes; i++) {
        state[first + i] += distance * direction[i] * space.proposals().get(i).width();
      }
      budget -= optimiseRest ? 1 : 0;
      state = optimiseRest ? space.profiled(state, first + held) : state;
      if (logMass(state, mode) > threshold) {
        return state;
      }
      if (distance < 2) {
        return logMass(state, mode) > Double.NEGATIVE_INFINITY ? state : mode;
      }
      distance = Math.pow(distance, random.nextDouble(0.4, 0.9));
    }
  }

  /** Roughly the most mass that the box about a state can hold, if it reaches back to a mode. */
  private double logMass(double[] state, double[] mode) {
    IntegrandPoint point = space.point(state);
    // Far out along a ridge, rounding alone can make a state look high.
    double sum = space.logDensity(state, point) - UnivariateDensity.ROUNDING * point.magnitude();
    for (int i = 0; i < space.proposals().size(); i++) {
      sum +=
          Math.log(space.proposals().get(i).width() + Math.abs(state[first + i] - mode[first + i]));
    }
    return Double.isFinite(sum) ? sum : Double.NEGATIVE_INFINITY;
  }
}
