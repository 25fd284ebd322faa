package dev.jointly.internal.montecarlo;

import static dev.jointly.internal.montecarlo.Population.SIZE;

import dev.jointly.error.Message;
import dev.jointly.internal.engine.schedule.DrawLimit;
import dev.jointly.internal.text.Words;
import java.util.Arrays;
import java.util.OptionalInt;

/**
 * Draws from many Gibbs chains. A pilot finds how many sweeps chains need to forget which mode they
 * were in, and draws are kept twice as far apart. Where they never do, the draws are resampled from
 * annealed particles.
 */
public final class GibbsDraws {
  private static final int ANNEALING_STEPS = 64;
  private static final int GAPS_TO_SETTLE = 5;
  private static final int DRAWS_FROM_A_POPULATION = 32 * SIZE;

  private GibbsDraws() {}

  /**
   * For each variable, its coordinate in each draw.
   *
   * @throws dev.jointly.error.NoAnswerException if neither the chains nor annealing can weigh the
   *     modes
   */
  public static double[][] of(PopulationRunner runner, Population.Source source, int count) {
    double[][] columns = new double[source.levels().length][];
    DrawLimit.require(count, columns.length, Double.BYTES);
    Arrays.setAll(columns, _ -> new double[count]);
    for (Population.Part part : source.parts()) {
      double[][] own =
          Arrays.stream(part.variables()).mapToObj(v -> columns[v]).toArray(double[][]::new);
      Mixture base = Mixture.of(part.source());
      OptionalInt sweeps = MixingTime.of(runner, base);
      if (sweeps.isPresent()) {
        fill(runner, base, 2 * sweeps.getAsInt(), own);
      } else {
        RejectionSampling.fill(
            runner, AnnealedImportanceSampling.checked(runner, part.source()), own);
      }
    }
    return columns;
  }

  private static void fill(PopulationRunner runner, Mixture base, int gap, double[][] columns) {
    int count = columns[0].length;
    int populations = Math.ceilDiv(count, DRAWS_FROM_A_POPULATION);
    TemperatureSchedule ladder = TemperatureSchedule.first(ANNEALING_STEPS);
    runner.admit(
        base,
        populations,
        ANNEALING_STEPS + gap * (GAPS_TO_SETTLE + (double) count / populations / SIZE),
        "the draws must be " + Words.count(gap, "sweep") + " apart",
        Message.plain(", or ask for fewer"));
    runner.run(
        base,
        populations,
        (number, particles) -> {
          ladder.climb(particles.drawn());
          particles.sweep(1, (GAPS_TO_SETTLE - 1) * gap);
          int first = number * DRAWS_FROM_A_POPULATION;
          for (int draw = first; draw < Math.min(count, first + DRAWS_FROM_A_POPULATION); draw++) {
            particles.sweep(1, draw % SIZE == 0 ? gap : 0);
            write(particles.population.read(draw % SIZE), draw, columns);
          }
          return number;
        });
  }

  static void write(double[] point, int draw, double[][] columns) {
    for (int v = 0; v < point.length; v++) {
      columns[v][draw] = point[v];
    }
  }
}
