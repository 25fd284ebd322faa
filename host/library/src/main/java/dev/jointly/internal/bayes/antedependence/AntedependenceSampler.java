package dev.jointly.internal.bayes.antedependence;

import static dev.jointly.internal.bayes.antedependence.Panel.MEAN;
import static dev.jointly.internal.bayes.antedependence.Panel.PARTS;
import static dev.jointly.internal.bayes.antedependence.Panel.PHI;
import static dev.jointly.internal.bayes.antedependence.Panel.VARIANCE;

import dev.jointly.internal.bayes.Chain;
import dev.jointly.internal.bayes.PosteriorSampler;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/**
 * Chains that update β, λ and γ in turn, and then make an {@link AutoregressiveProposal} of all
 * three.
 *
 * @param modes those with any real share of the posterior, from the largest share down
 */
record AntedependenceSampler(
    Supplier<AntedependenceState> states, Quantities quantities, List<Mode> modes)
    implements PosteriorSampler {
  private static final int WARM_UP = 100;
  private static final int[] ORDER = {MEAN, PHI, VARIANCE};

  /** A mode with less than e⁻¹² of the largest one's mass is left to the ordinary steps. */
  private static final double NEGLIGIBLE_LOG_MASS = 12;

  private static final int MAX_MODES = 4;

  /** One sweep in so many adds a short step, since a full scoring step can stick in the tails. */
  private static final int SHORT_STEP_PERIOD = 8;

  /** The shortest of those steps is e⁻⁷ of Fisher's. */
  private static final double LOG_STEP_RANGE = 7;

  /**
   * Where joint proposals are nearly always accepted, sweeps are at most this many iterations
   * apart.
   */
  private static final int MAX_SWEEP_PERIOD = 8;

  /** Each rejected joint proposal calls for about this many sweeps. */
  private static final int SWEEPS_PER_REJECTION = 5;

  /** Finds the modes, and checks that there is a posterior. */
  public static AntedependenceSampler of(
      Supplier<AntedependenceState> states, Quantities quantities) {
    AntedependenceState state = states.get();
    List<Mode> modes = ModeSearch.modes(state);
    new PosteriorPropriety(state, modes.getFirst()).requireProper();
    double maxLogMass = modes.stream().mapToDouble(Mode::laplaceLogMass).max().orElseThrow();
    return new AntedependenceSampler(
        states,
        quantities,
        modes.stream()
            .filter(mode -> mode.laplaceLogMass() > maxLogMass - NEGLIGIBLE_LOG_MASS)
            .sorted(Comparator.comparingDouble(mode -> -mode.laplaceLogMass()))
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
    return new MetropolisWithinGibbs(random);
  }

  private final class MetropolisWithinGibbs implements Chain {
    private final AntedependenceState state = states.get();
    private final RandomGenerator random;
    private final BlockUpdate[] updates = new BlockUpdate[PARTS];
    private final int[] rejections = new int[PARTS];
    private final int[] shortStepPeriods = {1, 1, 1};
    private final AutoregressiveProposal jointProposal;
    private boolean proposesJointly = true;
    private int jointAcceptances;
    private int iteration;
    private int sweeps;
    private int sweepPeriod = 1;

    /** Starts about a standard error from the mode, so that R̂ has chains to compare. */
    MetropolisWithinGibbs(RandomGenerator random) {
      this.random = random;
      Arrays.setAll(updates, part -> new BlockUpdate(state, part, random));
      jointProposal = new AutoregressiveProposal(state, modes, random);
      Mode mode = modes.getFirst();
      double[] z = new double[mode.theta().length];
      double scale = 1;
      do {
        for (int k = 0; k < z.length; k++) {
          z[k] = scale * random.nextGaussian();
        }
        mode.unwhiten(z);
        state.set(z);
        scale /= 2;
      } while (!(state.logPosterior() > mode.logPosterior() - 2.0 * z.length));
    }

    @Override
    public void advance(double[] draw) {
      if (iteration++ % sweepPeriod == 0) {
        sweep();
      }
      if (proposesJointly) {
        jointAcceptances += jointProposal.step() ? 1 : 0;
      }
      for (int part = 0; part < PARTS; part++) {
        quantities.evaluate(part, state.values(part), draw);
      }
    }

    private void sweep() {
      sweeps++;
      for (int part : ORDER) {
        BlockUpdate update = updates[part];
        rejections[part] += update.step(1) ? 0 : 1;
        // Fisher's step overshoots from a variance that is far too small, and is then rejected.
        if (!update.isGibbs() && sweeps % shortStepPeriods[part] == 0) {
          update.step(Math.exp(-LOG_STEP_RANGE * random.nextDouble() * random.nextDouble()));
        }
      }
    }

    @Override
    public void endWarmUp() {
      Arrays.setAll(
          shortStepPeriods, part -> 2 * rejections[part] > iteration ? 1 : SHORT_STEP_PERIOD);
      proposesJointly = modes.size() > 1 || jointAcceptances > iteration / 10;
      int jointRejections = iteration - jointAcceptances + 1;
      sweepPeriod =
          Math.clamp(iteration / (SWEEPS_PER_REJECTION * jointRejections), 1, MAX_SWEEP_PERIOD);
    }
  }
}
