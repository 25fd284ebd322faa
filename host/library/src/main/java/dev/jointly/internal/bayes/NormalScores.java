package dev.jointly.internal.bayes;

import org.apache.commons.numbers.gamma.InverseErfc;

/** Gives sorted values Blom's normal scores. */
final class NormalScores {
  /** By twice the rank counted from 0, since ties share their mean rank. */
  private final double[] scores;

  /** For so many values. */
  NormalScores(int count) {
    scores = new double[2 * count - 1];
    for (int twice = 0; twice < count - 1; twice++) {
      double chance = (0.5 * twice + 0.625) / (count + 0.25);
      scores[twice] = -Math.sqrt(2) * InverseErfc.value(2 * chance);
      scores[scores.length - 1 - twice] = -scores[twice];
    }
  }

  /** Puts the score of each of the sorted values at its place. */
  void score(double[] sorted, int[] places, double[] into) {
    int count = (scores.length + 1) / 2;
    for (int i = 0; i < count; ) {
      int end = i + 1;
      while (end < count && sorted[end] == sorted[i]) {
        end++;
      }
      double score = scores[i + end - 1];
      do {
        into[places[i++]] = score;
      } while (i < end);
    }
  }
}
