package dev.jointly.internal.montecarlo;

import static dev.jointly.internal.montecarlo.Population.SIZE;

import dev.jointly.error.Message;
import dev.jointly.internal.engine.schedule.DrawLimit;
import dev.jointly.internal.text.Words;
import java.util.Arrays;
import java.util.OptionalInt;

/**
 * Draws from many Gibbs chains. A pilot finds the lag at which chains from different modes have
 * decorrelated, and the chains are thinned to twice that. If there is none, the draws come from
 * {@link RejectionSampling}.
 */
public final class GibbsDraws {
  private static final int ANNEALING_STEPS = 64;
  private static final int BURN_IN_INTERVALS = 5;
  private static final int DRAWS_PER_POPULATION = 32 * SIZE;

  private GibbsDraws() {}

  /**
   * For each variable, its coordinate in each draw.
   *
   * @throws dev.jointly.error.NoAnswerException if neither the chains nor annealing can weigh the
   *     modes
   */
  public static double[][] of(PopulationRunner runner, TargetDensity target, int count) {
    double[][] columns = new double[target.levels().length][];
    DrawLimit.require(count, columns.length, Double.BYTES);
    Arrays.setAll(columns, _ -> new double[count]);
    for (TargetDensity.Part part : target.parts()) {
      double[][] own =
          Arrays.stream(part.variables()).mapToObj(v -> columns[v]).toArray(double[][]::new);
      Mixture base = Mixture.of(part.target());
      OptionalInt sweeps = MixingTime.of(runner, base);
      if (sweeps.isPresent()) {
        fill(runner, base, 2 * sweeps.getAsInt(), own);
      } else {
        RejectionSampling.fill(
            runner, AnnealedImportanceSampling.checked(runner, part.target()), own);
      }
    }
    return columns;
  }

  private static void fill(PopulationRunner runner, Mixture base, int lag, double[][] columns) {
    int count = columns[0].length;
    int populations = Math.ceilDiv(count, DRAWS_PER_POPULATION);
    TemperatureSchedule schedule = TemperatureSchedule.first(ANNEALING_STEPS);
    runner.admit(
        base,
        populations,
        ANNEALING_STEPS + lag * (BURN_IN_INTERVALS + (double) count / populations / SIZE),
        "the draws must be " + Words.count(lag, "sweep") + " apart",
        Message.plain(", or ask for fewer"));
    runner.run(
        base,
        populations,
        (number, particles) -> {
          schedule.anneal(particles.drawn());
          particles.sweep(1, (BURN_IN_INTERVALS - 1) * lag);
          int first = number * DRAWS_PER_POPULATION;
          for (int draw = first; draw < Math.min(count, first + DRAWS_PER_POPULATION); draw++) {
            particles.sweep(1, draw % SIZE == 0 ? lag : 0);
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
