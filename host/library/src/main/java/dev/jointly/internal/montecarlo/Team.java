package dev.jointly.internal.montecarlo;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.schedule.Amounts;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BiFunction;

/** Runs populations side by side, each with its own random numbers, so threads change no bit. */
public final class Team implements AutoCloseable {
  /** Predictions decide what is begun. The clock stops it this many seconds past the limit. */
  private static final double GRACE = 1;

  /** A population, the states that it is placed at, and those that it reaches. */
  private static final int COPIES = 3;

  private final SplittableRandom random;
  private final int threads;
  private final double maxSeconds;
  private final long start = System.nanoTime();
  private final ExecutorService pool;
  private double spent;

  /** Takes a limit on the time of all its work, and a cap on its populations' memory. */
  public Team(int variables, long seed, int threads, double maxSeconds, long maxBytes) {
    this.maxSeconds = maxSeconds;
    random = new SplittableRandom(seed);
    if (!hasRoom(variables, maxBytes)) {
      throw new NoAnswerException(
          "the particles need %s, and the limit is %s; raise --max-memory and the Java heap"
              .formatted(Amounts.bytes(bytes(variables)), Amounts.bytes(room(maxBytes))));
    }
    this.threads = (int) Math.min(threads, room(maxBytes) / bytes(variables));
    pool = Executors.newFixedThreadPool(this.threads);
  }

  /** Whether a population over so many variables fits under a cap. */
  public static boolean hasRoom(int variables, long maxBytes) {
    return bytes(variables) <= room(maxBytes);
  }

  private static double bytes(int variables) {
    return (double) COPIES * Double.BYTES * Population.SIZE * variables;
  }

  private static double room(long maxBytes) {
    return (double) Math.min(maxBytes, Runtime.getRuntime().maxMemory() / 2);
  }

  double maxSeconds() {
    return maxSeconds;
  }

  /** Counts so many sweeps of each population against the limit, or refuses them for a reason. */
  void admit(Mixture base, int populations, double sweeps, String reason, String remedy) {
    spent += Math.ceilDiv(populations, threads) * sweeps * base.source().sweepSeconds();
    if (spent > maxSeconds) {
      throw new NoAnswerException(
          "%s, which takes about %s, and the limit is %s; raise --max-time%s"
              .formatted(reason, Amounts.time(spent), Amounts.time(maxSeconds), remedy));
    }
  }

  /** A job's results on so many new populations, in order. The job is told its number. */
  <T> List<T> run(Mixture base, int populations, BiFunction<Integer, Particles, T> job) {
    if (populations == 1) {
      return List.of(job.apply(0, new Particles(base, random.split(), this)));
    }
    List<Callable<T>> tasks = new ArrayList<>();
    for (int i = 0; i < populations; i++) {
      int number = i;
      SplittableRandom own = random.split();
      tasks.add(() -> {
        checkLimits();
        return job.apply(number, new Particles(base, own, this));
      });
    }
    try {
      List<T> results = new ArrayList<>();
      for (Future<T> future : pool.invokeAll(tasks)) {
        results.add(future.get());
      }
      return results;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("the thread was interrupted");
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    }
  }

  /** Stops work that has been cancelled, or that has run past the time limit. */
  void checkLimits() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("the thread was interrupted");
    }
    if ((double) (System.nanoTime() - start) / 1e9 > maxSeconds + GRACE) {
      throw new NoAnswerException(
          "the estimate was not finished within the limit of %s; raise --max-time"
              .formatted(Amounts.time(maxSeconds)));
    }
  }

  @Override
  public void close() {
    pool.shutdownNow();
  }
}
