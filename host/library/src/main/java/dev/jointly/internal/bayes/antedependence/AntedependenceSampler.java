package dev.jointly.internal.bayes.antedependence;

import static dev.jointly.internal.bayes.antedependence.Panel.MEAN;
import static dev.jointly.internal.bayes.antedependence.Panel.PARTS;
import static dev.jointly.internal.bayes.antedependence.Panel.PHI;
import static dev.jointly.internal.bayes.antedependence.Panel.VARIANCE;

import dev.jointly.internal.bayes.Chain;
import dev.jointly.internal.bayes.Target;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/**
 * Chains that update β, λ and γ in turn, and then try a {@link IndependenceProposal} of all three.
 *
 * @param modes those with any real share of the posterior, from the largest share down
 */
record AntedependenceSampler(
    Supplier<AntedependenceState> states, Quantities quantities, List<Mode> modes)
    implements Target {
  private static final int WARM_UP = 100;
  private static final int[] ORDER = {MEAN, PHI, VARIANCE};

  /** A mode with less than e⁻¹² of the largest one's mass is left to the ordinary steps. */
  private static final double NEGLIGIBLE = 12;

  private static final int MAX_MODES = 4;

  /** One sweep in so many has the steps that guard against sticking. */
  private static final int GUARD_PERIOD = 8;

  /** The shortest of those steps is e⁻⁷ of Fisher's. */
  private static final double SHORTEST = 7;

  /**
   * Where leaps are nearly always accepted, one iteration in at most so many has the other steps.
   */
  private static final int LONGEST_PERIOD = 8;

  /** Each leap that is rejected calls for about so many sweeps of those steps. */
  private static final int SWEEPS_A_REJECTION = 5;

  /** Finds the modes, and checks that there is a posterior. */
  public static AntedependenceSampler of(
      Supplier<AntedependenceState> states, Quantities quantities) {
    AntedependenceState state = states.get();
    List<Mode> modes = ModeSearch.modes(state);
    new PosteriorPropriety(state, modes.getFirst()).require();
    double most = modes.stream().mapToDouble(Mode::logMass).max().orElseThrow();
    return new AntedependenceSampler(
        states,
        quantities,
        modes.stream()
            .filter(mode -> mode.logMass() > most - NEGLIGIBLE)
            .sorted(Comparator.comparingDouble(mode -> -mode.logMass()))
            .limit(MAX_MODES)
            .toList());
  }

  @Override
  public List<String> names() {
    return quantities.names();
  }

  @Override
  public int warmUp() {
    return WARM_UP;
  }

  @Override
  public Chain start(RandomGenerator random) {
    return new Walk(random);
  }

  private final class Walk implements Chain {
    private final AntedependenceState state = states.get();
    private final RandomGenerator random;
    private final BlockUpdate[] updates = new BlockUpdate[PARTS];
    private final int[] rejections = new int[PARTS];
    private final int[] periods = {1, 1, 1};
    private final IndependenceProposal leap;
    private boolean leaping = true;
    private int landings;
    private int iteration;
    private int sweeps;
    private int sweepPeriod = 1;

    /** Starts about a standard error from the mode, so that R̂ has chains to compare. */
    Walk(RandomGenerator random) {
      this.random = random;
      Arrays.setAll(updates, part -> new BlockUpdate(state, part, random));
      leap = new IndependenceProposal(state, modes, random);
      Mode mode = modes.getFirst();
      double[] white = new double[mode.theta().length];
      double scale = 1;
      do {
        for (int k = 0; k < white.length; k++) {
          white[k] = scale * random.nextGaussian();
        }
        mode.colour(white);
        state.set(white);
        scale /= 2;
      } while (!(state.height() > mode.height() - 2.0 * white.length));
    }

    @Override
    public void advance(double[] draw) {
      if (iteration++ % sweepPeriod == 0) {
        sweep();
      }
      if (leaping) {
        landings += leap.take() ? 1 : 0;
      }
      for (int part = 0; part < PARTS; part++) {
        quantities.report(part, state.values(part), draw);
      }
    }

    private void sweep() {
      sweeps++;
      for (int part : ORDER) {
        BlockUpdate update = updates[part];
        rejections[part] += update.take(1) ? 0 : 1;
        // Fisher's step overshoots from a variance that is far too small, and is then rejected.
        if (!update.isGibbs() && sweeps % periods[part] == 0) {
          update.take(Math.exp(-SHORTEST * random.nextDouble() * random.nextDouble()));
        }
      }
    }

    @Override
    public void endWarmUp() {
      Arrays.setAll(periods, part -> 2 * rejections[part] > iteration ? 1 : GUARD_PERIOD);
      leaping = modes.size() > 1 || landings > iteration / 10;
      int misses = iteration - landings + 1;
      sweepPeriod = Math.clamp(iteration / (SWEEPS_A_REJECTION * misses), 1, LONGEST_PERIOD);
    }
  }
}
