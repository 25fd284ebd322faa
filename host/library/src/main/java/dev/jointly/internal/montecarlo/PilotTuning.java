package dev.jointly.internal.montecarlo;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Chooses the base distribution and the schedule by pilot runs, and changes them where a reverse
 * check shows that forward particles miss a mode. Not thread-safe.
 */
final class PilotTuning {
  /** The variance of the log weights to aim for: about where the error costs least. */
  private static final double TARGET_VARIANCE = 0.7;

  /**
   * Below this fraction of the particles, the effective sample size (ESS) is too low to trust the
   * error.
   */
  private static final double MIN_ESS_FRACTION = 0.15;

  private static final int INITIAL_STEPS = 8;
  private static final int MAX_STEPS = 1 << 22;

  /** Weight degeneracy with this many steps may be due to a phase transition on the way. */
  private static final int PHASE_TRANSITION_STEPS = 64;

  /** That is so only if the particles also have an autocorrelation time of this many steps. */
  private static final double SLOW_AUTOCORRELATION_TIME = 3;

  /** A reverse path of more than this log weight, over Z, calls for a further component. */
  private static final double MISSED_MODE_LOG_WEIGHT = 4.5;

  /** Where no component helps, this much is left to the standard error. */
  private static final double TOLERATED_LOG_WEIGHT = 6;

  /**
   * From this many steps on, so many longer schedules in a row may fail to lower the reverse
   * weights.
   */
  private static final int STALL_STEPS = 2048;

  private static final int MAX_STALLS = 2;

  /** How often components are added, before a longer schedule is tried instead. */
  private static final int ROUNDS = 3;

  /**
   * A pilot population can weigh this many components. On a long schedule there are fewer pilots.
   */
  private static final int COMPONENTS_PER_PILOT = 8;

  private static final int MAX_PILOT_SWEEPS = 512;
  private static final int TYPICAL_STATES = 4;

  private final PopulationRunner runner;
  private Mixture base;
  private TemperatureSchedule schedule = TemperatureSchedule.first(INITIAL_STEPS);
  private List<double[]> typical = List.of();
  private List<double[]> missedModes = List.of();
  private double leastExcess = Double.POSITIVE_INFINITY;
  private int stalls;
  private int rounds;

  /** A pilot population's run, with states drawn from it by weight. */
  private record Pilot(TemperatureSchedule.ForwardRun run, int[] origins, List<double[]> typical) {}

  PilotTuning(PopulationRunner runner, TargetDensity target) {
    this.runner = runner;
    base = Mixture.of(target);
    pilot();
  }

  Mixture base() {
    return base;
  }

  TemperatureSchedule schedule() {
    return schedule;
  }

  /** Whether some mode has been missed before, so that others may be. */
  boolean isMultimodal() {
    return !missedModes.isEmpty();
  }

  static boolean hasAdequateEss(WeightedSums all) {
    return all.effectiveSize() >= MIN_ESS_FRACTION * all.particles();
  }

  /** Lengthens the schedule until the variance, which falls as 1/steps, is in sight of its aim. */
  private void pilot() {
    if (base.proportions().length > 1) {
      runPilots();
    }
    long search = PHASE_TRANSITION_STEPS;
    for (double excess = Double.POSITIVE_INFINITY; excess > 8; ) {
      TemperatureSchedule.ForwardRun run = runPilots();
      WeightedSums pilot = WeightedSums.of(run.logWeights());
      if (!hasAdequateEss(pilot)
          && schedule.steps() >= search
          && run.autocorrelationTime() > SLOW_AUTOCORRELATION_TIME) {
        search *= PHASE_TRANSITION_STEPS;
        if (startsFromModes(pilot)) {
          return;
        }
      }
      // A few particles of no weight inflate the variance, but cost the effective size little.
      double variance =
          hasAdequateEss(pilot)
              ? StrictMath.log(pilot.particles() / pilot.effectiveSize())
              : Math.max(
                  3 * TARGET_VARIANCE,
                  Math.pow(TemperatureSchedule.standardDeviation(run.logWeights()), 2));
      excess = variance / TARGET_VARIANCE;
      lengthen(Math.clamp(excess, 1, 8), run.incrementSds());
    }
  }

  /** Whether starting at the modes, and so past any phase transition, keeps the ESS adequate. */
  private boolean startsFromModes(WeightedSums collapsed) {
    Mixture broad = base;
    TemperatureSchedule longer = schedule;
    WeightedSums latest = collapsed;
    for (int round = 0;
        round < ROUNDS
            && addComponents(check(1, latest).above(latest.logMean() + MISSED_MODE_LOG_WEIGHT));
        round++) {
      schedule =
          round == 0
              ? TemperatureSchedule.first(Math.max(PHASE_TRANSITION_STEPS, longer.steps() / 8))
              : schedule;
      latest = rebalance();
      if (hasAdequateEss(latest)) {
        return true;
      }
    }
    missedModes = List.of();
    base = broad;
    schedule = longer;
    return false;
  }

  /** Fits the proportions and the spacing to a new base. */
  private WeightedSums rebalance() {
    if (schedule.steps() < MAX_PILOT_SWEEPS) {
      runPilots();
    }
    TemperatureSchedule.ForwardRun run = runPilots();
    lengthen(1, run.incrementSds());
    return WeightedSums.of(run.logWeights());
  }

  /** Runs pilots, and moves the mixing proportions to where their particles find the mass. */
  private TemperatureSchedule.ForwardRun runPilots() {
    int enough = Math.ceilDiv(base.proportions().length, COMPONENTS_PER_PILOT);
    int populations = Math.min(enough, Math.ceilDiv(MAX_PILOT_SWEEPS, schedule.steps()));
    admit(populations);
    List<Pilot> pilots = runner.run(base, populations, (_, particles) -> run(particles));
    double logScale =
        pilots.stream()
            .mapToDouble(pilot -> WeightedSums.of(pilot.run.logWeights()).logScale())
            .max()
            .orElseThrow();
    double[] masses = new double[base.proportions().length];
    for (Pilot pilot : pilots) {
      double[] weights = WeightedSums.weights(pilot.run.logWeights(), logScale);
      for (int p = 0; p < weights.length; p++) {
        masses[pilot.origins[p]] += weights[p];
      }
    }
    base = base.reweighted(masses, (double) populations / enough);
    typical = pilots.getFirst().typical;
    return pilots.getFirst().run;
  }

  private Pilot run(Particles particles) {
    TemperatureSchedule.ForwardRun run = schedule.anneal(particles.drawn());
    double[] logs = run.logWeights();
    Arrays.setAll(logs, p -> Double.isFinite(logs[p]) ? logs[p] : Double.NEGATIVE_INFINITY);
    List<double[]> states = new ArrayList<>();
    for (int i = 0; i < TYPICAL_STATES; i++) {
      states.add(particles.population.state(Categorical.draw(logs.clone(), particles.random)));
    }
    return new Pilot(run, particles.origins, states);
  }

  /** Searches for modes so many times, and anneals back from them. */
  ReverseAnnealing check(int searches, WeightedSums all) {
    runner.admit(
        base,
        searches,
        ReverseAnnealing.sweeps(schedule),
        "the estimate has to be checked against the modes");
    ReverseAnnealing.Forward forward = new ReverseAnnealing.Forward(typical, all.logMean());
    return runner
        .run(
            base,
            searches,
            (number, particles) ->
                ReverseAnnealing.of(
                    base.target(),
                    particles,
                    schedule,
                    forward,
                    number == 0 ? missedModes : List.of()))
        .stream()
        .reduce(ReverseAnnealing::plus)
        .orElseThrow();
  }

  /**
   * Whether an estimate stands. If not, the base or the schedule has been changed.
   *
   * @throws NoAnswerException if no change helps
   */
  boolean accepts(WeightedSums all, ReverseAnnealing check) {
    double excess = check.maxLogWeight() - all.logMean();
    boolean bounded = check.lowerBound() <= all.logMean() + 4 * all.error(check.maxLogWeight());
    // Up to this weight, a path that was left out changes the estimate by less than two errors.
    double harmless =
        hasAdequateEss(all) ? StrictMath.log(4 * all.relativeVariance() * all.particles()) / 2 : 0;
    if (addComponents(
        check.above(all.logMean() + (bounded ? Math.max(MISSED_MODE_LOG_WEIGHT, harmless) : 0)))) {
      rebalance();
      // Modes that keep turning up are better reached by annealing than one by one.
      if (++rounds % ROUNDS == 0 && rounds > ROUNDS) {
        lengthen(4, new double[schedule.steps()]);
      }
      return false;
    }
    if (hasAdequateEss(all) && bounded && excess <= Math.max(TOLERATED_LOG_WEIGHT, harmless)) {
      return true;
    }
    stalls =
        schedule.steps() >= STALL_STEPS
                && excess > TOLERATED_LOG_WEIGHT
                && excess > 0.8 * leastExcess
            ? stalls + 1
            : 0;
    leastExcess = Math.min(leastExcess, Math.max(excess, TOLERATED_LOG_WEIGHT));
    if (stalls >= MAX_STALLS) {
      throw new NoAnswerException(
          ("annealing misses some of the modes that a search finds: with %s and %s in the starting"
               + " distribution, it reaches one e^%d times too seldom, so there is no estimate to"
               + " trust")
              .formatted(
                  Words.count(schedule.steps(), "step"),
                  Words.count(base.proportions().length, "component"),
                  Math.round(excess)));
    }
    lengthen(4, new double[schedule.steps()]);
    return false;
  }

  private boolean addComponents(List<double[]> missed) {
    if (missed.isEmpty()) {
      return false;
    }
    missedModes = missed;
    TargetDensity wider = base.target().withComponentsAt(missed);
    boolean changed = wider.components() > base.proportions().length;
    base = changed ? base.extended(wider) : base;
    return changed;
  }

  private void lengthen(double factor, double[] incrementSds) {
    if (factor * schedule.steps() > MAX_STEPS) {
      throw new NoAnswerException(
          "the weights collapse even with "
              + Words.count(schedule.steps(), "annealing step")
              + ", so there is no estimate to trust");
    }
    schedule = schedule.respaced((int) Math.ceil(factor * schedule.steps()), incrementSds);
  }

  /** Counts some forward runs against the time limit. */
  void admit(int populations) {
    runner.admit(
        base,
        populations,
        schedule.steps(),
        (isMultimodal() ? "modes are missed, or the weights collapse," : "the weights collapse")
            + " with fewer than "
            + Words.count(schedule.steps(), "annealing step"));
  }
}
