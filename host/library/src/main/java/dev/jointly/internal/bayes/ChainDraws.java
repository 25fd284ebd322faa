package dev.jointly.internal.bayes;

import java.util.Arrays;
import java.util.List;

/** The kept draws of chains of one length. Only the run that makes them changes them. */
public final class ChainDraws {
  private final List<String> names;

  /** By chain, quantity and iteration. */
  private final double[][][] draws;

  private int length;

  ChainDraws(List<String> names, int chains) {
    this.names = List.copyOf(names);
    draws = new double[chains][names.size()][0];
  }

  /** The quantities. */
  public List<String> names() {
    return names;
  }

  /** How many chains there are. */
  public int chains() {
    return draws.length;
  }

  /** How many draws each chain has. */
  public int length() {
    return length;
  }

  /** One draw of one quantity. */
  public double get(int chain, int quantity, int iteration) {
    return draws[chain][quantity][iteration];
  }

  /** A copy of one chain's draws of one quantity. */
  public double[] trace(int chain, int quantity) {
    return Arrays.copyOf(draws[chain][quantity], length);
  }

  /** Writes a quantity's draws, chain after chain. */
  void copy(int quantity, double[] into) {
    for (int chain = 0; chain < draws.length; chain++) {
      System.arraycopy(draws[chain][quantity], 0, into, chain * length, length);
    }
  }

  void reserve(int capacity) {
    for (double[][] chain : draws) {
      Arrays.setAll(chain, quantity -> Arrays.copyOf(chain[quantity], capacity));
    }
  }

  /** Stores a draw so far past the end. It counts once every chain has one, and {@link #grow}s. */
  void put(int chain, int ahead, double[] draw) {
    double[][] own = draws[chain];
    for (int quantity = 0; quantity < draw.length; quantity++) {
      own[quantity][length + ahead] = draw[quantity];
    }
  }

  void grow(int count) {
    length += count;
  }

  /** The first chain's mean squared jump over its variance, which estimates 2(1 − ρ₁). */
  double meanSquaredJump(int quantity) {
    double[] trace = draws[0][quantity];
    double squaredJumps = 0;
    for (int i = 1; i < length; i++) {
      squaredJumps += (trace[i] - trace[i - 1]) * (trace[i] - trace[i - 1]);
    }
    return squaredJumps == 0
        ? Double.POSITIVE_INFINITY
        : squaredJumps
            / RangeSums.ofSquares(trace, 0, length, RangeSums.of(trace, 0, length) / length);
  }
}
