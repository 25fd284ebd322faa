package dev.jointly.internal.bayes;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.text.Words;
import dev.jointly.mcmc.Summary;

/**
 * The moments, quantiles, bulk ESS and rank-normalised split R̂ of one quantity after another, each
 * from a single sort. It belongs to one thread.
 */
final class Diagnostics {
  /** Its scratch, its ranks and a Fourier transform, for each draw of one quantity. */
  static final int BYTES_PER_DRAW = 72;

  private final ChainDraws draws;
  private final NormalScores scores;
  private final int length;
  private final int[] starts;
  private final double[] values;
  private final ArgSort sorter;
  private final double[] sorted;
  private final int[] indices;
  private final double[] folded;
  private final int[] foldedIndices;

  Diagnostics(ChainDraws draws, NormalScores scores) {
    this.draws = draws;
    this.scores = scores;
    length = draws.length();
    starts = new int[2 * draws.chains()];
    for (int chain = 0; chain < draws.chains(); chain++) {
      starts[2 * chain] = chain * length;
      starts[2 * chain + 1] = (chain + 1) * length - length / 2;
    }
    int count = draws.chains() * length;
    values = new double[count];
    sorter = new ArgSort(count);
    sorted = new double[count];
    indices = new int[count];
    folded = new double[count];
    foldedIndices = new int[count];
  }

  /** The scores of the draws in the chains' halves, which every quantity shares. */
  static NormalScores normalScores(ChainDraws draws) {
    return new NormalScores(draws.chains() * (draws.length() & ~1));
  }

  Summary of(int quantity) {
    int count = values.length;
    draws.copy(quantity, values);
    double mean = RangeSums.of(values, 0, count) / count;
    double sd = Math.sqrt(RangeSums.ofSquares(values, 0, count, mean) / (count - 1));
    if (!Double.isFinite(sd)) {
      throw new NoAnswerException(
          "the draws of %s are not all finite; the posterior may be improper, so try firmer priors"
              .formatted(Words.quote(draws.names().get(quantity))));
    }
    sorter.sort(values, sorted, indices);
    if (sorted[0] == sorted[count - 1]) {
      return new Summary(sorted[0], 0, sorted[0], sorted[0], count, 1);
    }
    double q05 = quantile(0.05);
    double q95 = quantile(0.95);
    double median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
    int splitCount = length % 2 == 0 ? count : dropMiddles();
    scores.score(sorted, indices, values);
    SplitChains bulk = new SplitChains(values, starts, length / 2);
    double ess = bulk.ess();
    fold(median, splitCount);
    scores.score(folded, foldedIndices, values);
    double foldedRhat = new SplitChains(values, starts, length / 2).rhat();
    return new Summary(
        mean, sd, q05, q95, ess, foldedRhat > bulk.rhat() ? foldedRhat : bulk.rhat());
  }

  private double quantile(double probability) {
    double position = probability * (sorted.length - 1);
    int below = (int) position;
    return sorted[below] + (position - below) * (sorted[below + 1] - sorted[below]);
  }

  /** The middle draw of an odd chain is in neither half. */
  private int dropMiddles() {
    int kept = 0;
    for (int i = 0; i < sorted.length; i++) {
      if (indices[i] % length != length / 2) {
        sorted[kept] = sorted[i];
        indices[kept++] = indices[i];
      }
    }
    return kept;
  }

  /**
   * Sorts |x − median| by merging, since the largest is at one end or the other of what is left.
   */
  private void fold(double median, int count) {
    for (int i = 0; i < count; i++) {
      sorted[i] = Math.abs(sorted[i] - median);
    }
    int low = 0;
    int high = count - 1;
    for (int i = count - 1; i >= 0; i--) {
      // The sign as a number, since a branch on it would be mispredicted half of the time.
      long lead =
          Double.doubleToRawLongBits(sorted[high]) - Double.doubleToRawLongBits(sorted[low]);
      int isLow = (int) (lead >>> 63);
      int from = high + ((low - high) & -isLow);
      folded[i] = sorted[from];
      foldedIndices[i] = indices[from];
      low += isLow;
      high -= 1 - isLow;
    }
  }
}
