package dev.jointly.internal.bayes.antedependence;

import static dev.jointly.internal.bayes.antedependence.Panel.MEAN;
import static dev.jointly.internal.bayes.antedependence.Panel.PARTS;
import static dev.jointly.internal.bayes.antedependence.Panel.PHI;
import static dev.jointly.internal.bayes.antedependence.Panel.VARIANCE;

import dev.jointly.error.JointlyException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;

/**
 * Multistart search for the modes. There can be several, since φ can absorb what a polynomial mean
 * fails to fit. The starts do not depend on the user's seed.
 */
final class ModeSearch {
  /** The random starts share this many rows, within the bounds below. */
  private static final int ROW_BUDGET = 1 << 14;

  private static final int MIN_STARTS = 8;
  private static final int MAX_STARTS = 32;

  /** How far a start lowers the log variance of rows that the mean and φ might fit exactly. */
  private static final double LOG_VARIANCE_DROP = 12;

  private final AntedependenceState state;
  private final Panel panel;
  private final List<Mode> modes = new ArrayList<>();

  /** The highest point at which a search ended without a mode. */
  private double[] bestUnconverged;

  private double bestUnconvergedValue = Double.NEGATIVE_INFINITY;

  private ModeSearch(AntedependenceState state) {
    this.state = state;
    panel = state.likelihood.panel();
    bestUnconverged = state.theta();
  }

  /**
   * The modes, from the highest down.
   *
   * @throws NoJointException if the log posterior is unbounded as some variance falls to 0
   */
  static List<Mode> modes(AntedependenceState state) {
    ModeSearch search = new ModeSearch(state);
    search.run();
    if (search.modes.isEmpty()
        || search.bestUnconvergedValue > search.modes.getFirst().logPosterior() + 1e-6) {
      throw search.failure();
    }
    return List.copyOf(search.modes);
  }

  private void run() {
    AntedependenceLikelihood likelihood = state.likelihood;
    double[] leastSquares = new double[panel.offset(PARTS)];
    double[] gamma = panel.part(VARIANCE).constant(2 * Math.log(likelihood.residualSd()));
    System.arraycopy(likelihood.leastSquaresBeta(), 0, leastSquares, 0, state.size(MEAN));
    System.arraycopy(gamma, 0, leastSquares, panel.offset(VARIANCE), gamma.length);
    maximiseFrom(leastSquares);
    SplittableRandom random = new SplittableRandom(1);
    for (int k = Math.clamp(ROW_BUDGET / likelihood.rows(), MIN_STARTS, MAX_STARTS); k > 0; k--) {
      double[] start = leastSquares.clone();
      double width = Math.scalb(likelihood.logLink() ? 0.05 : likelihood.residualSd() / 4, k % 4);
      for (int c = 0; c < panel.offset(PHI); c++) {
        start[c] += random.nextGaussian() * (c < state.size(MEAN) ? width : 1);
      }
      maximiseFrom(start);
    }
    if (!modes.isEmpty() && state.priors[VARIANCE].isFlat()) {
      tryDegenerateVariance(modes.getFirst().theta());
    }
  }

  /** Rows of high leverage in Z are those whose variance can fall to 0 on its own. */
  private void tryDegenerateVariance(double[] best) {
    Regression variance = panel.part(VARIANCE);
    double[] logVariances = variance.fitted(panel.slice(best, VARIANCE));
    double average = DoubleStream.of(logVariances).average().orElseThrow();
    for (int row : variance.highLeverageRows(Math.min(variance.size() + 1, MAX_STARTS))) {
      double[] z = variance.row(row);
      double above = Math.max(0, logVariances[row] - average);
      double leverage = Vectors.dot(z, z) / variance.rows();
      if (leverage * (state.size(MEAN) + state.size(PHI) + 0.5) < 1) {
        tryDegenerateVariance(best, row, above + LOG_VARIANCE_DROP, 3);
      } else {
        // So few rows may be fitted only by a remote mean and φ, which alternating steps reach
        // slowly.
        tryDegenerateVariance(best, row, above + LOG_VARIANCE_DROP, 100);
        tryDegenerateVariance(best, row, above + 2 * LOG_VARIANCE_DROP, 100);
      }
    }
  }

  /** Lowers a row's log variance, refits the mean and φ alternately, and maximises from there. */
  private void tryDegenerateVariance(double[] best, int row, double drop, int alternations) {
    double[] z = panel.part(VARIANCE).row(row);
    double[] start = best.clone();
    for (int c = 0; c < z.length; c++) {
      start[panel.offset(VARIANCE) + c] -= drop * z[c] / Vectors.dot(z, z);
    }
    state.set(start);
    FisherScoring scoring = new FisherScoring(state);
    for (int k = 0; k < alternations && scoring.step(MEAN) && scoring.step(PHI); k++) {
      start = state.theta();
    }
    double startLogVariance = Vectors.dot(z, panel.slice(start, VARIANCE));
    if (!maximiseFrom(start)
        && Vectors.dot(z, state.values(VARIANCE)) < startLogVariance - LOG_VARIANCE_DROP / 2) {
      // The log posterior is unbounded, even if rounding stopped the search below the mode.
      throw degenerateVariance(row);
    }
  }

  /** Says whether a start led to a mode. */
  private boolean maximiseFrom(double[] start) {
    state.set(start);
    Optional<Mode> mode = new FisherScoring(state).maximise(modes);
    mode.ifPresentOrElse(this::recordMode, this::recordUnconverged);
    return mode.isPresent();
  }

  private void recordMode(Mode mode) {
    if (modes.stream().noneMatch(known -> known.isNear(mode.theta()))) {
      modes.add(mode);
      modes.sort(Comparator.comparingDouble(known -> -known.logPosterior()));
    }
  }

  private void recordUnconverged() {
    if (state.logPosterior() > bestUnconvergedValue) {
      bestUnconvergedValue = state.logPosterior();
      bestUnconverged = state.theta();
    }
  }

  private NoJointException degenerateVariance(int row) {
    return new NoJointException(
        ("there is no finite estimate: the mean and phi can fit %s exactly for %s, and its"
                + " variance then falls to 0; lower the degrees, use fewer variance covariates, or"
                + " give the log variance a normal prior")
            .formatted(panel.labels.response(), panel.labels.place().apply(row)));
  }

  private JointlyException failure() {
    double[] logVariances = panel.part(VARIANCE).fitted(panel.slice(bestUnconverged, VARIANCE));
    int smallest = 0;
    for (int row = 1; row < logVariances.length; row++) {
      smallest = logVariances[row] < logVariances[smallest] ? row : smallest;
    }
    if (logVariances[smallest] < 2 * Math.log(state.likelihood.residualSd()) - LOG_VARIANCE_DROP) {
      return degenerateVariance(smallest);
    }
    state.set(bestUnconverged);
    for (int part : new int[] {PHI, MEAN}) {
      if (!new FisherScoring(state).step(part)) {
        return new NoJointException(
            "there is no finite estimate: the data do not determine %s of %s; use fewer, or give them a normal prior"
                .formatted(
                    state.size(part) == 1
                        ? "the coefficient"
                        : "all " + Words.count(state.size(part), "coefficient"),
                    Panel.TITLES.get(part)));
      }
    }
    return new NoAnswerException(
        "the fit has not converged, so there are no estimates; the data may say too little about"
            + " some parameters, so try lower degrees or normal priors");
  }
}
