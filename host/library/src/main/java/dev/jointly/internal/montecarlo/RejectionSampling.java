package dev.jointly.internal.montecarlo;

import static dev.jointly.internal.montecarlo.Population.SIZE;

import dev.jointly.error.Message;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * Rejection sampling from AIS particles, which gives each mode its probability. A particle is kept
 * with probability weight/bound, and one above the bound is kept more than once, some sweeps apart.
 */
final class RejectionSampling {
  /** The bound, over the mean weight that the density's own paths have. */
  private static final double BOUND = 3;

  private static final int THINNING = 4;

  /** The most populations whose draws are held apart from the columns. */
  private static final int BATCH = 64;

  private RejectionSampling() {}

  static void fill(
      PopulationRunner runner, AnnealedImportanceSampling.Run run, double[][] columns) {
    int count = columns[0].length;
    double cost = BOUND * (1 + run.all().relativeVariance());
    double logBound = run.all().logMean() + StrictMath.log(cost);
    runner.admit(
        run.base(),
        (int) Math.ceil(count * cost / SIZE),
        run.schedule().steps() + 2 * THINNING,
        "the chains stay in their modes, so the draws need about "
            + Words.count((long) (count * cost), "annealed particle"),
        Message.plain(", or ask for fewer"));
    for (int done = 0; done < count; ) {
      int populations = (int) Math.min(BATCH, Math.ceil((count - done) * cost / SIZE));
      for (List<double[]> points :
          runner.run(
              run.base(),
              populations,
              (_, particles) -> kept(particles, run.schedule(), logBound))) {
        for (int i = 0; i < points.size() && done < count; i++) {
          GibbsDraws.write(points.get(i), done++, columns);
        }
      }
    }
  }

  /** In random order, so that any first few of them are a fair sample. */
  private static List<double[]> kept(
      Particles particles, TemperatureSchedule schedule, double logBound) {
    double[] copies =
        WeightedSums.weights(schedule.anneal(particles.drawn()).logWeights(), logBound);
    Arrays.setAll(copies, p -> Math.floor(copies[p] + particles.random.nextDouble()));
    double most = Arrays.stream(copies).max().orElseThrow();
    List<double[]> points = new ArrayList<>();
    for (int copy = 0; copy < most; copy++) {
      particles.sweep(1, THINNING);
      for (int p = 0; p < SIZE; p++) {
        if (copies[p] > copy) {
          points.add(particles.population.read(p));
        }
      }
    }
    Collections.shuffle(points, particles.random);
    return points;
  }
}
