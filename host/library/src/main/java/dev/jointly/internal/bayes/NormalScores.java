package dev.jointly.internal.bayes;

import org.apache.commons.numbers.gamma.InverseErfc;

/** Rank normalisation by Blom's scores, Φ⁻¹((r − 3/8)/(n + 1/4)). */
final class NormalScores {
  /** By twice the rank counted from 0, since ties share their mean rank. */
  private final double[] scores;

  /** For so many values. */
  NormalScores(int count) {
    scores = new double[2 * count - 1];
    for (int twiceRank = 0; twiceRank < count - 1; twiceRank++) {
      double probability = (0.5 * twiceRank + 0.625) / (count + 0.25);
      scores[twiceRank] = -Math.sqrt(2) * InverseErfc.value(2 * probability);
      scores[scores.length - 1 - twiceRank] = -scores[twiceRank];
    }
  }

  /** Puts the score of each of the sorted values at its original index. */
  void score(double[] sorted, int[] indices, double[] into) {
    int count = (scores.length + 1) / 2;
    for (int i = 0; i < count; ) {
      int end = i + 1;
      while (end < count && sorted[end] == sorted[i]) {
        end++;
      }
      double score = scores[i + end - 1];
      do {
        into[indices[i++]] = score;
      } while (i < end);
    }
  }
}
