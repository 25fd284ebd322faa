package dev.jointly.internal.montecarlo;

import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.Remedy;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs populations of particles in parallel, within the limits of one estimate. Each population has
 * its own random stream, so no bit depends on the number of threads.
 */
public final class PopulationRunner {
  /** Predictions decide what is begun. The clock stops it this many seconds past the limit. */
  private static final double GRACE_SECONDS = 1;

  /** A population, the states that it is placed at, and those that it reaches. */
  private static final int COPIES = 3;

  private final SplittableRandom random;
  private final ExecutionContext context;
  private double predictedSeconds;

  /** Takes a context whose clock is running. Its memory cap may cost threads. */
  public PopulationRunner(int variables, long seed, ExecutionContext context) {
    if (!fitsInMemory(variables, context)) {
      throw new NoAnswerException(
          Message.of(
              "the particles need %s, and the limit is %s; raise %s and the Java heap",
              Amounts.bytes(bytes(variables)),
              Amounts.bytes((double) context.maxHeapBytes()),
              Remedy.RAISE_MEMORY_CAP));
    }
    random = new SplittableRandom(seed);
    this.context = context.withThreads((int) ((double) context.maxHeapBytes() / bytes(variables)));
  }

  /** Whether a population over so many variables fits under the memory cap. */
  public static boolean fitsInMemory(int variables, ExecutionContext context) {
    return bytes(variables) <= (double) context.maxHeapBytes();
  }

  private static double bytes(int variables) {
    return (double) COPIES * Double.BYTES * Population.SIZE * variables;
  }

  double maxSeconds() {
    return context.deadline().maxSeconds();
  }

  /** Counts so many sweeps of each population against the limit, or refuses them for a reason. */
  void admit(Mixture base, int populations, double sweeps, String reason) {
    admit(base, populations, sweeps, reason, Message.EMPTY);
  }

  /** The same, with other remedies to follow that of raising the limit. */
  void admit(Mixture base, int populations, double sweeps, String reason, Message alternatives) {
    predictedSeconds +=
        Math.ceilDiv(populations, context.threads()) * sweeps * base.target().sweepSeconds();
    if (predictedSeconds > maxSeconds()) {
      throw new NoAnswerException(
          context
              .deadline()
              .exceeded(reason + ", which takes about " + Amounts.time(predictedSeconds))
              .append("%s", alternatives));
    }
  }

  /** A job's results on so many new populations, in order. The job is told its number. */
  <T> List<T> run(Mixture base, int populations, BiFunction<Integer, Particles, T> job) {
    List<SplittableRandom> streams = Stream.generate(random::split).limit(populations).toList();
    AtomicReferenceArray<T> results = new AtomicReferenceArray<>(populations);
    context.forEach(
        populations,
        i -> {
          checkLimits(context);
          results.set(i, job.apply(i, new Particles(base, streams.get(i), context)));
        });
    return IntStream.range(0, populations).mapToObj(results::get).toList();
  }

  /** Stops an estimate that has been cancelled, or that has run past the time limit. */
  public static void checkLimits(ExecutionContext context) {
    ExecutionContext.checkCancelled();
    if (context.deadline().remainingSeconds() < -GRACE_SECONDS) {
      context.checkLimits("the estimate");
    }
  }
}
