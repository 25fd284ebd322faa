package dev.jointly.internal.montecarlo;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Chooses the base distribution and the ladder by pilot runs, and changes them where a reverse
 * check shows that forward particles miss a mode. Not thread-safe.
 */
final class PilotTuning {
  /** The variance of the log weights to aim for: about where the error costs least. */
  private static final double VARIANCE = 0.7;

  /** Below this share of the particles, the effective size is too low to trust the error. */
  private static final double COLLAPSED = 0.15;

  private static final int FIRST_STEPS = 8;
  private static final int MAX_STEPS = 1 << 22;

  /** Weights that collapse with this many steps may be due to a phase transition on the way. */
  private static final int LONG = 64;

  /** That is so only if the particles also take this many steps to forget their energies. */
  private static final double SLOW = 3;

  /** A reverse path of more than this log weight, over Z, calls for a further component. */
  private static final double SUSPECT = 4.5;

  /** Where no component helps, this much is left to the standard error. */
  private static final double TOLERATED = 6;

  /** From this many steps on, so many longer ladders in a row may fail to lighten the paths. */
  private static final int STALLING = 2048;

  private static final int MAX_STALLS = 2;

  /** How often components are added, before a longer ladder is tried instead. */
  private static final int ROUNDS = 3;

  /** A pilot population can weigh this many components. On a long ladder there are fewer pilots. */
  private static final int COMPONENTS_EACH = 8;

  private static final int MAX_PILOT_SWEEPS = 512;
  private static final int TYPICAL = 4;

  private final PopulationRunner runner;
  private Mixture base;
  private TemperatureSchedule ladder = TemperatureSchedule.first(FIRST_STEPS);
  private List<double[]> typical = List.of();
  private List<double[]> suspects = List.of();
  private double leastExcess = Double.POSITIVE_INFINITY;
  private int stalls;
  private int rounds;

  /** A pilot population's climb, with states drawn from it by weight. */
  private record Pilot(TemperatureSchedule.Climb climb, int[] origins, List<double[]> typical) {}

  PilotTuning(PopulationRunner runner, Population.Source source) {
    this.runner = runner;
    base = Mixture.of(source);
    pilot();
  }

  Mixture base() {
    return base;
  }

  TemperatureSchedule ladder() {
    return ladder;
  }

  /** Whether some mode has been missed before, so that others may be. */
  boolean isMultimodal() {
    return !suspects.isEmpty();
  }

  static boolean isSound(WeightedSums all) {
    return all.effectiveSize() >= COLLAPSED * all.particles();
  }

  /** Lengthens the ladder until the variance, which falls as 1/steps, is in sight of its aim. */
  private void pilot() {
    if (base.shares().length > 1) {
      climb();
    }
    long search = LONG;
    for (double excess = Double.POSITIVE_INFINITY; excess > 8; ) {
      TemperatureSchedule.Climb climb = climb();
      WeightedSums pilot = WeightedSums.of(climb.logWeights());
      if (!isSound(pilot) && ladder.steps() >= search && climb.autocorrelationTime() > SLOW) {
        search *= LONG;
        if (startsFromModes(pilot)) {
          return;
        }
      }
      // A few particles of no weight inflate the variance, but cost the effective size little.
      double variance =
          isSound(pilot)
              ? StrictMath.log(pilot.particles() / pilot.effectiveSize())
              : Math.max(3 * VARIANCE, Math.pow(TemperatureSchedule.spread(climb.logWeights()), 2));
      excess = variance / VARIANCE;
      lengthen(Math.clamp(excess, 1, 8), climb.spreads());
    }
  }

  /** Whether starting at the modes, and so past any phase transition, keeps the weights sound. */
  private boolean startsFromModes(WeightedSums collapsed) {
    Mixture broad = base;
    TemperatureSchedule longer = ladder;
    WeightedSums latest = collapsed;
    for (int round = 0;
        round < ROUNDS && cover(check(1, latest).above(latest.logMean() + SUSPECT));
        round++) {
      ladder = round == 0 ? TemperatureSchedule.first(Math.max(LONG, longer.steps() / 8)) : ladder;
      latest = rebalance();
      if (isSound(latest)) {
        return true;
      }
    }
    suspects = List.of();
    base = broad;
    ladder = longer;
    return false;
  }

  /** Fits the shares and the spacing to a new base. */
  private WeightedSums rebalance() {
    if (ladder.steps() < MAX_PILOT_SWEEPS) {
      climb();
    }
    TemperatureSchedule.Climb climb = climb();
    lengthen(1, climb.spreads());
    return WeightedSums.of(climb.logWeights());
  }

  /** Runs pilots, and moves the components' shares to where their particles find the mass. */
  private TemperatureSchedule.Climb climb() {
    int enough = Math.ceilDiv(base.shares().length, COMPONENTS_EACH);
    int populations = Math.min(enough, Math.ceilDiv(MAX_PILOT_SWEEPS, ladder.steps()));
    admit(populations);
    List<Pilot> pilots = runner.run(base, populations, (_, particles) -> run(particles));
    double unit =
        pilots.stream()
            .mapToDouble(pilot -> WeightedSums.of(pilot.climb.logWeights()).unit())
            .max()
            .orElseThrow();
    double[] masses = new double[base.shares().length];
    for (Pilot pilot : pilots) {
      double[] weights = WeightedSums.weights(pilot.climb.logWeights(), unit);
      for (int p = 0; p < weights.length; p++) {
        masses[pilot.origins[p]] += weights[p];
      }
    }
    base = base.reweighted(masses, (double) populations / enough);
    typical = pilots.getFirst().typical;
    return pilots.getFirst().climb;
  }

  private Pilot run(Particles particles) {
    TemperatureSchedule.Climb climb = ladder.climb(particles.drawn());
    double[] logs = climb.logWeights();
    Arrays.setAll(logs, p -> Double.isFinite(logs[p]) ? logs[p] : Double.NEGATIVE_INFINITY);
    List<double[]> states = new ArrayList<>();
    for (int i = 0; i < TYPICAL; i++) {
      states.add(particles.population.state(Categorical.draw(logs.clone(), particles.random)));
    }
    return new Pilot(climb, particles.origins, states);
  }

  /** Searches for modes so many times, and anneals back from them. */
  ReverseAnnealing check(int searches, WeightedSums all) {
    runner.admit(
        base,
        searches,
        ReverseAnnealing.sweeps(ladder),
        "the estimate has to be checked against the modes");
    ReverseAnnealing.Forward forward = new ReverseAnnealing.Forward(typical, all.logMean());
    return runner
        .run(
            base,
            searches,
            (number, particles) ->
                ReverseAnnealing.of(
                    base.source(), particles, ladder, forward, number == 0 ? suspects : List.of()))
        .stream()
        .reduce(ReverseAnnealing::plus)
        .orElseThrow();
  }

  /**
   * Whether an estimate stands. If not, the base or the ladder has been changed.
   *
   * @throws NoAnswerException if no change helps
   */
  boolean accepts(WeightedSums all, ReverseAnnealing check) {
    double excess = check.heaviest() - all.logMean();
    boolean bounded = check.lowerBound() <= all.logMean() + 4 * all.error(check.heaviest());
    // Up to this weight, a path that was left out changes the estimate by less than two errors.
    double harmless =
        isSound(all) ? StrictMath.log(4 * all.relativeVariance() * all.particles()) / 2 : 0;
    if (cover(check.above(all.logMean() + (bounded ? Math.max(SUSPECT, harmless) : 0)))) {
      rebalance();
      // Modes that keep turning up are better reached by annealing than one by one.
      if (++rounds % ROUNDS == 0 && rounds > ROUNDS) {
        lengthen(4, new double[ladder.steps()]);
      }
      return false;
    }
    if (isSound(all) && bounded && excess <= Math.max(TOLERATED, harmless)) {
      return true;
    }
    stalls =
        ladder.steps() >= STALLING && excess > TOLERATED && excess > 0.8 * leastExcess
            ? stalls + 1
            : 0;
    leastExcess = Math.min(leastExcess, Math.max(excess, TOLERATED));
    if (stalls >= MAX_STALLS) {
      throw new NoAnswerException(
          ("annealing misses some of the modes that a search finds: with %s and %s in the starting"
               + " distribution, it reaches one e^%d times too seldom, so there is no estimate to"
               + " trust")
              .formatted(
                  Words.count(ladder.steps(), "step"),
                  Words.count(base.shares().length, "component"),
                  Math.round(excess)));
    }
    lengthen(4, new double[ladder.steps()]);
    return false;
  }

  private boolean cover(List<double[]> missed) {
    if (missed.isEmpty()) {
      return false;
    }
    suspects = missed;
    Population.Source wider = base.source().covering(missed);
    boolean changed = wider.components() > base.shares().length;
    base = changed ? base.extended(wider) : base;
    return changed;
  }

  private void lengthen(double factor, double[] spreads) {
    if (factor * ladder.steps() > MAX_STEPS) {
      throw new NoAnswerException(
          "the weights collapse even with "
              + Words.count(ladder.steps(), "annealing step")
              + ", so there is no estimate to trust");
    }
    ladder = ladder.respaced((int) Math.ceil(factor * ladder.steps()), spreads);
  }

  /** Counts some climbs of the ladder against the time limit. */
  void admit(int populations) {
    runner.admit(
        base,
        populations,
        ladder.steps(),
        (isMultimodal() ? "modes are missed, or the weights collapse," : "the weights collapse")
            + " with fewer than "
            + Words.count(ladder.steps(), "annealing step"));
  }
}
