package dev.jointly.internal.compatibility.gibbs;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A sweep as a Markov chain on the recurrent conditions of one update. That update is the one with
 * the fewest, since a draw forgets everything but its condition.
 */
public final class SweepChain {
  /** The limit on states × updates × sweeps. */
  static final long MAX_WORK = 1L << 34;

  private final List<GibbsUpdate> updates;
  private final int phase;
  private final int[] conditions;
  private final double[] distribution;
  private long work;

  public SweepChain(List<GibbsUpdate> updates, List<int[]> recurring) {
    this.updates = updates;
    phase =
        IntStream.range(0, updates.size())
            .boxed()
            .min(Comparator.comparingInt(j -> recurring.get(j).length))
            .orElseThrow();
    conditions = recurring.get(phase);
    distribution = new double[updates.getFirst().states()];
  }

  int size() {
    return conditions.length;
  }

  long sweepCost() {
    return (long) distribution.length * updates.size();
  }

  public long work() {
    return work;
  }

  /** The probabilities of the conditions one sweep later. Linear, so any vector will do. */
  double[] step(double[] masses) {
    run(masses, updates.size());
    double[] marginal = updates.get(phase).marginalise(distribution);
    return Arrays.stream(conditions).mapToDouble(condition -> marginal[condition]).toArray();
  }

  /** The distribution of the states when the last update next ends. */
  public double[] atEndOfSweep(double[] masses) {
    run(masses, updates.size() - phase);
    double total = Arrays.stream(distribution).sum();
    return Arrays.stream(distribution).map(p -> p / total).toArray();
  }

  private void run(double[] masses, int count) {
    work += sweepCost();
    ExecutionContext.checkCancelled();
    if (work > MAX_WORK) {
      throw new NoAnswerException(
          "the sampler mixes too slowly: its limit was not found in %s sweeps"
              .formatted(MAX_WORK / sweepCost()));
    }
    double[] all = new double[updates.get(phase).layout().conditionCount()];
    for (int i = 0; i < conditions.length; i++) {
      all[conditions[i]] = masses[i];
    }
    updates.get(phase).draw(all, distribution);
    for (int k = 1; k < count; k++) {
      updates.get((phase + k) % updates.size()).apply(distribution);
    }
  }
}
