package dev.jointly.internal.montecarlo;

import static dev.jointly.internal.montecarlo.Population.SIZE;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Reverse AIS from the modes that a search finds.
 *
 * <p>The weight w of a path satisfies w/Z = (its probability in reverse)/(its probability
 * forwards). So a mode that forward particles miss shows as a reverse path with w ≫ Z.
 *
 * @param paths the heaviest, in that order
 * @param lowerBound the best proved bound on log Z, from the modes of heavy paths
 */
record ReverseAnnealing(List<Path> paths, double lowerBound) {
  /**
   * Where a path ends, and its log weight. That is capped if its mode has too little mass to
   * matter.
   *
   * @param lowerBound the bound on log Z that its mode gives, if one was sought
   */
  record Path(double[] state, double logWeight, double lowerBound) {}

  /**
   * What the forward particles have found.
   *
   * @param typical some of their states, drawn by weight
   */
  record Forward(List<double[]> typical, double logMass) {}

  private static final Comparator<Path> BY_DESCENDING_WEIGHT =
      Comparator.comparingDouble(path -> -path.logWeight);

  private static final int MIN_BURN_IN = 16;
  private static final int KEPT = SIZE / 4;

  /** A path of more than this log weight, over Z, has its mode's mass bounded. */
  private static final double HEAVY_LOG_WEIGHT = 3;

  /** The log of the cap on a path's weight, over the bound on its mode's mass. */
  private static final double LOG_WEIGHT_CAP = 14;

  /** About how many sweeps one search takes. */
  static double sweeps(TemperatureSchedule schedule) {
    return schedule.steps() + burnIn(schedule) + MIN_BURN_IN;
  }

  private static int burnIn(TemperatureSchedule schedule) {
    return MIN_BURN_IN + schedule.steps() / 8;
  }

  /**
   * Searches once, and anneals back from what is found.
   *
   * @param known states that failed an earlier check, which are tried again
   */
  static ReverseAnnealing of(
      TargetDensity target,
      Particles particles,
      TemperatureSchedule schedule,
      Forward forward,
      List<double[]> known) {
    List<double[]> starts = new ArrayList<>(target.starts(forward.typical, particles.random));
    crossover(starts, target.blocks(), forward.typical, particles.random);
    for (int i = 0; i < Math.min(known.size(), KEPT); i++) {
      starts.set(starts.size() - 1 - 2 * i, known.get(i));
    }
    return Particles.batches(starts).stream()
        .map(batch -> bounded(target, paths(particles.placed(batch), schedule), forward))
        .reduce(ReverseAnnealing::plus)
        .orElseThrow();
  }

  /**
   * A mode that is missed in one block can hide behind a negligible mode in another, whose paths
   * are light. So the last starts become typical states, each with one block from an earlier start.
   */
  private static void crossover(
      List<double[]> starts, List<int[]> blocks, List<double[]> typical, SplittableRandom random) {
    int donors = starts.size() - SIZE / 2;
    int first = random.nextInt(Math.max(1, blocks.size()));
    for (int i = 0; i < SIZE / 2 && !blocks.isEmpty(); i++) {
      double[] child = typical.get(random.nextInt(typical.size())).clone();
      double[] donor = starts.get((int) (donors * Math.pow(random.nextDouble(), 3)));
      for (int v : blocks.get((first + i) % blocks.size())) {
        child[v] = donor[v];
      }
      starts.set(donors + i, child);
    }
  }

  private static List<Path> paths(Particles particles, TemperatureSchedule schedule) {
    particles.sweep(1, burnIn(schedule));
    List<double[]> states = IntStream.range(0, SIZE).mapToObj(particles.population::state).toList();
    double[] logWeights = schedule.annealInReverse(particles);
    return IntStream.range(0, SIZE)
        .filter(p -> logWeights[p] > Double.NEGATIVE_INFINITY)
        .mapToObj(p -> new Path(states.get(p), logWeights[p], Double.NEGATIVE_INFINITY))
        .sorted(BY_DESCENDING_WEIGHT)
        .toList();
  }

  /**
   * Caps the heavy paths, until enough have stayed heavy. Where even a typical mode holds little of
   * the mass, modes are many, and the cap is higher.
   */
  private static ReverseAnnealing bounded(TargetDensity target, List<Path> paths, Forward forward) {
    double heavy = forward.logMass + HEAVY_LOG_WEIGHT;
    if (paths.isEmpty() || paths.getFirst().logWeight <= heavy) {
      return new ReverseAnnealing(paths.stream().limit(1).toList(), Double.NEGATIVE_INFINITY);
    }
    double typical =
        forward.typical.stream()
            .mapToDouble(state -> target.bounds(state).upper())
            .average()
            .orElseThrow();
    double cap = LOG_WEIGHT_CAP + Math.max(0, forward.logMass - typical);
    List<Path> capped = new ArrayList<>();
    double lowerBound = Double.NEGATIVE_INFINITY;
    for (int i = 0, kept = 0; i < paths.size() && kept < KEPT; i++) {
      Path path = paths.get(i);
      if (path.logWeight <= heavy) {
        capped.add(path);
        break;
      }
      TargetDensity.Bounds bounds = target.bounds(path.state);
      lowerBound = Math.max(lowerBound, bounds.lower());
      capped.add(
          new Path(path.state, Math.min(path.logWeight, bounds.upper() + cap), bounds.lower()));
      kept += capped.getLast().logWeight > heavy ? 1 : 0;
    }
    return new ReverseAnnealing(heaviest(capped.stream()), lowerBound);
  }

  private static List<Path> heaviest(Stream<Path> paths) {
    return paths.sorted(BY_DESCENDING_WEIGHT).limit(2 * KEPT).toList();
  }

  /** The paths of both. */
  ReverseAnnealing plus(ReverseAnnealing other) {
    return new ReverseAnnealing(
        heaviest(Stream.concat(paths.stream(), other.paths.stream())),
        Math.max(lowerBound, other.lowerBound));
  }

  /** The log weight of the heaviest path. */
  double maxLogWeight() {
    return paths.isEmpty() ? Double.NEGATIVE_INFINITY : paths.getFirst().logWeight;
  }

  /** The states whose paths have a greater log weight than this, the most mass first. */
  List<double[]> above(double logWeight) {
    return paths.stream()
        .filter(path -> path.logWeight > logWeight)
        .sorted(Comparator.comparingDouble(path -> -path.lowerBound))
        .map(Path::state)
        .toList();
  }
}
