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
 * Starts from which particles can show mass that a base misses: the modes, points along the ridges
 * and in the tails about them, and other states of the finite variables. Not thread-safe.
 */
final class ContinuousModeSearch {
  /** Starts beyond the modes, at the least. */
  private static final int SCATTERED = 3 * SIZE / 4;

  /** How far starts go, in widths of a conditional: mostly to the first, and else to the second. */
  private static final double NEAR = 1e3;

  private static final double FAR = 1e12;

  /** A start is drawn in while the mass about it is this far below its mode's, in logs. */
  private static final double DEPTH = 15;

  /** The effort to spend on following ridges, in peaks of polynomial conditionals. */
  private static final double EFFORT = 4000;

  private static final int MIN_BUDGET = 32;

  /** So many axes are swept as hubs, and more if they are in twice as many terms as some other. */
  private static final int MIN_HUBS = 3;

  private static final int MAX_HUBS = 12;
  private static final int DOUBLINGS = 12;

  /** A hub is moved no further once the mass has fallen by this much for each other coordinate. */
  private static final double MAX_WIDENING = 10;

  private final ParticleSpace space;
  private final SplittableRandom random;
  private final int first;

  /** How many more times the rest of a state may follow one coordinate. */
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
    starts.addAll(swept(modes.getFirst()));
    starts.addAll(perturbed(typical, budget));
    for (int i = 0; i < SCATTERED || starts.size() % SIZE > 0; i++) {
      double[] mode = modes.get((int) (modes.size() * Math.pow(random.nextDouble(), 2)));
      boolean follows = budget > 0 && i % 4 < 3;
      if (first > 0 && (space.walks().isEmpty() || i % 3 == 0)) {
        starts.add(relevelled(mode, i, follows));
      } else {
        starts.add(space.walks().isEmpty() ? mode : displaced(mode, follows));
      }
    }
    return starts;
  }

  /**
   * States with a hub clamped at doubling distances from a mode, and the rest redrawn. The hub's
   * margin can have a second phase there, where the density has no mode.
   */
  private List<double[]> swept(double[] mode) {
    List<Integer> order = hubs(first, mode.length);
    List<Integer> hubs =
        IntStream.range(0, Math.min(order.size(), MAX_HUBS))
            .filter(i -> i < MIN_HUBS || terms(order.get(i)) > 2 * terms(order.getLast()))
            .mapToObj(order::get)
            .toList();
    double floor = logMass(mode, mode) - MAX_WIDENING * (mode.length - 1);
    List<double[]> states = new ArrayList<>();
    for (int i = 0; i < 2 * hubs.size(); i++) {
      int at = hubs.get(i / 2);
      AxisProposal walk = space.walk(at);
      double step = (i % 2 == 0 ? 1 : -1) * walk.width() * random.nextDouble(1, 2);
      double[] state = mode.clone();
      for (int doubling = 0; doubling < DOUBLINGS; doubling++) {
        double before = walk.place(state[at]);
        state = state.clone();
        state[at] = mode[at] + Math.scalb(step, doubling);
        if (walk.place(state[at]) == before) {
          continue;
        }
        state = space.redrawn(state, at, random);
        if (!(logMass(state, mode) > floor)) {
          break;
        }
        states.add(state);
      }
    }
    return states;
  }

  /** Some coordinates, those in the most terms first, and otherwise in random order. */
  private List<Integer> hubs(int from, int to) {
    List<Integer> order = new ArrayList<>(IntStream.range(from, to).boxed().toList());
    Collections.shuffle(order, random);
    order.sort(Comparator.comparingInt(i -> -terms(i)));
    return order;
  }

  private int terms(int at) {
    return space.integrand().partsOf(space.variable(at)).size();
  }

  /**
   * Typical states with a finite variable clamped to another level, which the rest have followed.
   */
  private List<double[]> perturbed(List<double[]> typical, int most) {
    int[] levels = space.levels();
    List<double[]> states = new ArrayList<>();
    for (int i : hubs(0, first)) {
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
  private double[] relevelled(double[] mode, int number, boolean follows) {
    double[] state = mode.clone();
    int[] levels = space.levels();
    int level = random.nextInt(Integer.MAX_VALUE);
    double tilt = number < SIZE / 8 ? 1 : random.nextDouble(-0.5, 1);
    for (int i = 0; i < first; i++) {
      state[i] = random.nextDouble() < tilt ? level % levels[i] : random.nextInt(levels[i]);
    }
    budget -= follows ? 1 : 0;
    return follows ? space.redrawn(state, first - 1, random) : state;
  }

  /** A mode with one axis moved, which the others may follow, or with all of them moved. */
  private double[] displaced(double[] mode, boolean follows) {
    int axes = space.walks().size();
    int held = follows ? random.nextInt(axes) : -1;
    double side = random.nextBoolean() ? 1 : -1;
    double[] direction = new double[axes];
    switch (random.nextInt(follows ? 6 : 2)) {
      case 0 -> Arrays.fill(direction, side);
      case 1 -> Arrays.setAll(direction, _ -> random.nextGaussian());
      default -> direction[held] = side;
    }
    double floor = logMass(mode, mode) - DEPTH;
    double distance = Math.pow(random.nextInt(3) == 0 ? FAR : NEAR, random.nextDouble());
    while (true) {
      double[] state = mode.clone();
      for (int i = 0; i < axes; i++) {
        state[first + i] += distance * direction[i] * space.walks().get(i).width();
      }
      budget -= follows ? 1 : 0;
      state = follows ? space.followed(state, first + held) : state;
      if (logMass(state, mode) > floor) {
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
    IntegrandPoint position = space.position(state);
    // Far out along a ridge, rounding alone can make a state look high.
    double sum =
        space.logDensity(state, position) - UnivariateDensity.ROUNDING * position.magnitude();
    for (int i = 0; i < space.walks().size(); i++) {
      sum += Math.log(space.walks().get(i).width() + Math.abs(state[first + i] - mode[first + i]));
    }
    return Double.isFinite(sum) ? sum : Double.NEGATIVE_INFINITY;
  }
}
