package dev.jointly.bench;

import java.util.Arrays;
import java.util.stream.IntStream;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/**
 * The machine's limit: multiply-adds per second on registers alone, and bytes per second from
 * memory.
 */
final class Peak {
  private static final VectorSpecies<Double> SPECIES = DoubleVector.SPECIES_PREFERRED;
  private static final int CHAINS = 12;
  private static final int ROUNDS = 2048;

  private Peak() {}

  /**
   * With this many threads at work at once, in the fastest of some runs that each last about so
   * long. A shared or hot processor is faster in a burst than it can stay.
   */
  static double measure(int threads, double runSeconds) {
    int calls = (int) (1024 * runSeconds / Timing.fastest(() -> run(threads, 1024), 1)) + 1;
    double seconds = Timing.fastest(() -> run(threads, calls), 1);
    return (double) threads * calls * ROUNDS * CHAINS * SPECIES.length() / seconds;
  }

  /** How fast all processors together read a table that no cache holds. */
  static double bandwidth() {
    int parts = 4 * Runtime.getRuntime().availableProcessors();
    long[][] table = new long[parts][(1 << 26) / parts];
    Arrays.stream(table).forEach(part -> Arrays.fill(part, 1));
    Runnable reading =
        () -> {
          if (Arrays.stream(table).parallel().mapToLong(Peak::sum).sum()
              != (long) parts * table[0].length) {
            throw new AssertionError("the table changed");
          }
        };
    return (double) Long.BYTES * parts * table[0].length / Timing.fastest(reading, 1);
  }

  private static long sum(long[] part) {
    long sum = 0;
    for (long value : part) {
      sum += value;
    }
    return sum;
  }

  private static void run(int threads, int calls) {
    double sum =
        IntStream.range(0, threads).parallel().mapToDouble(thread -> calls(thread, calls)).sum();
    if (!Double.isFinite(sum)) {
      throw new AssertionError("the chains overflowed");
    }
  }

  private static double calls(int thread, int calls) {
    double sum = 0;
    for (int call = 0; call < calls; call++) {
      sum += chains(1e-3 * (call + thread));
    }
    return sum;
  }

  /** Enough independent chains to hide the latency of two pipes. */
  private static double chains(double seed) {
    DoubleVector x = DoubleVector.broadcast(SPECIES, seed);
    DoubleVector s0 = x.add(1);
    DoubleVector s1 = x.add(2);
    DoubleVector s2 = x.add(3);
    DoubleVector s3 = x.add(4);
    DoubleVector s4 = x.add(5);
    DoubleVector s5 = x.add(6);
    DoubleVector s6 = x.add(7);
    DoubleVector s7 = x.add(8);
    DoubleVector s8 = x.add(9);
    DoubleVector s9 = x.add(10);
    DoubleVector s10 = x.add(11);
    DoubleVector s11 = x.add(12);
    for (int round = 0; round < ROUNDS; round++) {
      s0 = x.fma(x, s0);
      s1 = x.fma(x, s1);
      s2 = x.fma(x, s2);
      s3 = x.fma(x, s3);
      s4 = x.fma(x, s4);
      s5 = x.fma(x, s5);
      s6 = x.fma(x, s6);
      s7 = x.fma(x, s7);
      s8 = x.fma(x, s8);
      s9 = x.fma(x, s9);
      s10 = x.fma(x, s10);
      s11 = x.fma(x, s11);
    }
    return s0.add(s1)
        .add(s2)
        .add(s3)
        .add(s4)
        .add(s5)
        .add(s6)
        .add(s7)
        .add(s8)
        .add(s9)
        .add(s10)
        .add(s11)
        .reduceLanes(VectorOperators.ADD);
  }
}
