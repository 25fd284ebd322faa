package dev.jointly.internal.montecarlo;

import static dev.jointly.internal.montecarlo.Population.SIZE;

import dev.jointly.internal.engine.graph.CumulativeWeights;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;

/**
 * A population on the path Σ s_k·q_k^(1−β)·f^β from a mixture to the density. Each particle's
 * component is an auxiliary variable, which is redrawn before every sweep. Not thread-safe.
 */
final class Particles {
  final Population population;
  final SplittableRandom random;

  /** The component that each particle was drawn from. */
  final int[] origins = new int[SIZE];

  private final int[] components = new int[SIZE];
  private final double[] logProportions;
  private final double[] sums;
  private final ExecutionContext context;

  Particles(Mixture base, SplittableRandom random, ExecutionContext context) {
    this.random = random;
    this.context = context;
    population = base.target().create(random);
    logProportions = Arrays.stream(base.proportions()).map(StrictMath::log).toArray();
    sums = new double[logProportions.length];
  }

  /** About what the weights add to the time of a sweep, with so many components. */
  static double overheadSeconds(int components) {
    return SIZE * (components == 1 ? 1e-8 : 1e-7 + 2e-8 * components);
  }

  /** Some states, a population at a time. The last is filled up from the first. */
  static List<List<double[]>> batches(List<double[]> states) {
    return IntStream.range(0, Math.ceilDiv(states.size(), SIZE) * SIZE)
        .mapToObj(i -> states.get(i % states.size()))
        .gather(Gatherers.windowFixed(SIZE))
        .toList();
  }

  /** Draws from the mixture. */
  Particles drawn() {
    for (int p = 0; sums.length > 1 && p < SIZE; p++) {
      origins[p] = Categorical.draw(logProportions.clone(), random);
    }
    population.draw(origins);
    return this;
  }

  Particles placed(List<double[]> states) {
    population.place(states);
    return this;
  }

  /** Each particle's incremental log weight between two values of β. */
  double[] logIncrements(double from, double to) {
    double[][] logRatios = population.logRatios();
    double[] logIncrements = new double[SIZE];
    for (int p = 0; p < SIZE; p++) {
      logIncrements[p] =
          sums.length == 1
              ? (to - from) * logRatios[0][p]
              : Double.isFinite(logRatios[0][p])
                  ? logRatio(logRatios, p, to) - logRatio(logRatios, p, from)
                  : Double.NEGATIVE_INFINITY;
    }
    return logIncrements;
  }

  void sweep(double beta, int times) {
    for (int i = 0; i < times; i++) {
      PopulationRunner.checkLimits(context);
      if (sums.length > 1) {
        double[][] logRatios = population.logRatios();
        for (int p = 0; p < SIZE; p++) {
          if (Double.isFinite(logRatios[0][p])) {
            logRatio(logRatios, p, beta);
            components[p] = CumulativeWeights.locate(sums, random.nextDouble());
          }
        }
      }
      population.sweep(beta, components);
    }
  }

  /**
   * The log of the path's density over f. Leaves the cumulative sums of the components' weights.
   */
  private double logRatio(double[][] logRatios, int particle, double beta) {
    for (int k = 0; k < sums.length; k++) {
      sums[k] = logProportions[k] - (1 - beta) * logRatios[k][particle];
    }
    return CumulativeWeights.accumulate(sums);
  }
}
