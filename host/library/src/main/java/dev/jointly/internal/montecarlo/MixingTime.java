package dev.jointly.internal.montecarlo;

import static dev.jointly.internal.montecarlo.Population.SIZE;

import dev.jointly.internal.text.Words;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** Finds the lag, in sweeps, at which Gibbs chains from all the modes found have decorrelated. */
final class MixingTime {
  private static final int MAX_SWEEPS = 1 << 12;
  private static final int BURN_IN = 16;

  /** A rank autocorrelation below this counts as none; chance alone gives about 0.06. */
  private static final double MAX_CORRELATION = 0.2;

  /** One coordinate among thousands may look correlated by chance, so each is allowed more. */
  private static final double MAX_COORDINATE_CORRELATION = 0.5;

  /** A level that fewer particles than this hold says nothing about the rest. */
  private static final int COPIES = 16;

  private static final int SLOWEST_CHAINS = SIZE / 2 / COPIES;

  /** The standard errors by which the copies of a slow chain may stay apart from the rest. */
  private static final double MAX_Z_SCORE = 4.5;

  private final PopulationRunner runner;
  private final Mixture base;
  private final Particles particles;

  private MixingTime(PopulationRunner runner, Mixture base, Particles particles) {
    this.runner = runner;
    this.base = base;
    this.particles = particles;
  }

  /** The number of sweeps, or empty if the chains stay in their modes. */
  static OptionalInt of(PopulationRunner runner, Mixture base) {
    runner.admit(base, 1, 4 * BURN_IN, "the chains have to be started");
    return runner
        .run(base, 1, (_, particles) -> new MixingTime(runner, base, particles).find())
        .getFirst();
  }

  private OptionalInt find() {
    TemperatureSchedule.first(BURN_IN).anneal(particles.drawn());
    List<double[]> typical =
        IntStream.range(0, COPIES).mapToObj(particles.population::state).toList();
    int longest = 1;
    for (List<double[]> starts :
        Particles.batches(base.target().starts(typical, particles.random))) {
      OptionalInt own = find(starts);
      if (own.isEmpty()) {
        return own;
      }
      longest = Math.max(longest, own.getAsInt());
    }
    return OptionalInt.of(longest);
  }

  private OptionalInt find(List<double[]> starts) {
    particles.placed(starts).sweep(1, BURN_IN);
    double[][] before = ranks();
    for (int lag = 1; lag <= MAX_SWEEPS; lag *= 2) {
      sweep(lag);
      double[][] after = ranks();
      double maxCorrelation = 0;
      boolean decorrelated = true;
      for (int i = 0; i < before.length; i++) {
        double own = correlation(before[i], after[i]);
        maxCorrelation = Math.max(maxCorrelation, own);
        decorrelated &= own < (i < 2 ? MAX_CORRELATION : MAX_COORDINATE_CORRELATION);
      }
      if (decorrelated && slowestChainsMix(before, after, 3 * lag)) {
        return OptionalInt.of(lag);
      }
      // Autocorrelation decays no faster than exponentially.
      if (lag >= BURN_IN
          && Math.pow(maxCorrelation, (double) MAX_SWEEPS / lag) > MAX_COORDINATE_CORRELATION) {
        break;
      }
      before = decorrelated ? ranks() : after;
    }
    return OptionalInt.empty();
  }

  private void sweep(int times) {
    runner.admit(
        base, 1, times, "the Gibbs chains need " + Words.count(times, "sweep") + " or more to mix");
    particles.sweep(1, times);
  }

  /**
   * A mode that holds only a few chains barely shows in a correlation. So the chains that stayed
   * most like themselves are copied, and the copies must come to look like the rest.
   */
  private boolean slowestChainsMix(double[][] before, double[][] after, int sweeps) {
    double[] overlaps = new double[SIZE];
    for (int i = 0; i < before.length; i++) {
      for (int p = 0; p < SIZE; p++) {
        overlaps[p] += before[i][p] * after[i][p];
      }
    }
    List<Integer> order =
        IntStream.range(0, SIZE)
            .boxed()
            .sorted(Comparator.comparingDouble(p -> -overlaps[p]))
            .toList();
    int[] parents = new int[SIZE];
    Arrays.setAll(parents, p -> order.get(p < SIZE / 2 ? p / COPIES : p));
    particles.placed(Arrays.stream(parents).mapToObj(particles.population::state).toList());
    sweep(sweeps);
    double[][] later = ranks();
    for (int s = 0; s < SLOWEST_CHAINS; s++) {
      double[] projections = new double[SIZE];
      for (int i = 0; i < later.length; i++) {
        double direction = before[i][order.get(s)] + after[i][order.get(s)];
        for (int p = 0; p < SIZE; p++) {
          projections[p] += direction * later[i][p];
        }
      }
      double[] copies = Arrays.copyOfRange(projections, s * COPIES, (s + 1) * COPIES);
      double[] rest = Arrays.copyOfRange(projections, SIZE / 2, SIZE);
      double sd =
          Math.max(
              TemperatureSchedule.standardDeviation(copies),
              TemperatureSchedule.standardDeviation(rest));
      if (mean(copies) - mean(rest) > MAX_Z_SCORE * sd / Math.sqrt(COPIES) + 1e-6) {
        return false;
      }
    }
    return true;
  }

  /**
   * By particle: its log(f/q), the sum of its coordinates, and then each coordinate. They are
   * ranked, so that heavy tails do no harm, and standardised.
   */
  private double[][] ranks() {
    double[][] traces = new double[2 + particles.population.state(0).length][SIZE];
    for (int p = 0; p < SIZE; p++) {
      double[] state = particles.population.state(p);
      // Rounding errors, which each particle keeps, must not set equal log ratios apart.
      traces[0][p] = Math.rint(1e6 * particles.population.logRatios()[0][p]) + 0.0;
      for (int v = 0; v < state.length; v++) {
        traces[1][p] += state[v];
        traces[2 + v][p] = state[v];
      }
    }
    Arrays.setAll(traces, i -> standardised(traces[i]));
    return traces;
  }

  private static double[] standardised(double[] values) {
    double[] sorted = values.clone();
    Arrays.sort(sorted);
    double[] ranks = new double[SIZE];
    // A search finds one and the same place for equal values.
    Arrays.setAll(ranks, p -> Arrays.binarySearch(sorted, values[p]));
    double mean = mean(ranks);
    double sd = TemperatureSchedule.standardDeviation(ranks);
    Arrays.setAll(ranks, p -> sd == 0 ? 0 : (ranks[p] - mean) / sd);
    return ranks;
  }

  private static double mean(double[] values) {
    return Arrays.stream(values).average().orElseThrow();
  }

  /** Of standardised values; 0 where too few of them differ from the rest. */
  private static double correlation(double[] x, double[] y) {
    double sum = 0;
    int positive = 0;
    for (int p = 0; p < SIZE; p++) {
      sum += x[p] * y[p];
      positive += x[p] > 0 ? 1 : 0;
    }
    return Math.min(positive, SIZE - positive) < COPIES ? 0 : sum / SIZE;
  }
}
