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
 * Finds the modes from many starts. There can be several, since φ can absorb what a polynomial mean
 * fails to fit. The starts do not depend on the user's seed.
 */
final class ModeSearch {
  /** The random starts share this many rows, within the bounds below. */
  private static final int ROWS = 1 << 14;

  private static final int MIN_STARTS = 8;
  private static final int MAX_STARTS = 32;

  /** How far a start lowers the log variance of rows that the mean and φ might fit exactly. */
  private static final double PLUNGE = 12;

  private final AntedependenceState state;
  private final Panel panel;
  private final List<Mode> modes = new ArrayList<>();

  /** The highest point at which a climb ended without a mode. */
  private double[] lost;

  private double lostHeight = Double.NEGATIVE_INFINITY;

  private ModeSearch(AntedependenceState state) {
    this.state = state;
    panel = state.likelihood.panel();
    lost = state.theta();
  }

  /**
   * The modes, from the highest down.
   *
   * @throws NoJointException if the height goes on rising as some variance falls to 0
   */
  static List<Mode> modes(AntedependenceState state) {
    ModeSearch search = new ModeSearch(state);
    search.run();
    if (search.modes.isEmpty() || search.lostHeight > search.modes.getFirst().height() + 1e-6) {
      throw search.failure();
    }
    return List.copyOf(search.modes);
  }

  private void run() {
    AntedependenceLikelihood likelihood = state.likelihood;
    double[] plain = new double[panel.offset(PARTS)];
    double[] gamma = panel.part(VARIANCE).level(2 * Math.log(likelihood.spread()));
    System.arraycopy(likelihood.guess(), 0, plain, 0, state.size(MEAN));
    System.arraycopy(gamma, 0, plain, panel.offset(VARIANCE), gamma.length);
    climb(plain);
    SplittableRandom random = new SplittableRandom(1);
    for (int k = Math.clamp(ROWS / likelihood.rows(), MIN_STARTS, MAX_STARTS); k > 0; k--) {
      double[] start = plain.clone();
      double width = Math.scalb(likelihood.logLink() ? 0.05 : likelihood.spread() / 4, k % 4);
      for (int c = 0; c < panel.offset(PHI); c++) {
        start[c] += random.nextGaussian() * (c < state.size(MEAN) ? width : 1);
      }
      climb(start);
    }
    if (!modes.isEmpty() && state.beliefs[VARIANCE].isFlat()) {
      plunge(modes.getFirst().theta());
    }
  }

  /** Rows with much say in their own variance are those that can take it to 0. */
  private void plunge(double[] best) {
    Regression variance = panel.part(VARIANCE);
    double[] logVariances = variance.fitted(panel.slice(best, VARIANCE));
    double usual = DoubleStream.of(logVariances).average().orElseThrow();
    for (int row : variance.outliers(Math.min(variance.size() + 1, MAX_STARTS))) {
      double[] z = variance.row(row);
      double above = Math.max(0, logVariances[row] - usual);
      double leverage = Vectors.dot(z, z) / variance.rows();
      if (leverage * (state.size(MEAN) + state.size(PHI) + 0.5) < 1) {
        plunge(best, row, above + PLUNGE, 3);
      } else {
        // So few rows may be fitted only by a remote mean and φ, which turns reach slowly.
        plunge(best, row, above + PLUNGE, 100);
        plunge(best, row, above + 2 * PLUNGE, 100);
      }
    }
  }

  /** Lowers a row's log variance, lets the mean and φ follow in turns, and climbs from there. */
  private void plunge(double[] best, int row, double fall, int turns) {
    double[] z = panel.part(VARIANCE).row(row);
    double[] start = best.clone();
    for (int c = 0; c < z.length; c++) {
      start[panel.offset(VARIANCE) + c] -= fall * z[c] / Vectors.dot(z, z);
    }
    state.set(start);
    FisherScoring climber = new FisherScoring(state);
    for (int turn = 0; turn < turns && climber.step(MEAN) && climber.step(PHI); turn++) {
      start = state.theta();
    }
    double begun = Vectors.dot(z, panel.slice(start, VARIANCE));
    if (!climb(start) && Vectors.dot(z, state.values(VARIANCE)) < begun - PLUNGE / 2) {
      // The height has no bound, even if rounding stopped the climb below the mode's.
      throw collapse(row);
    }
  }

  /** Says whether a start led to a mode. */
  private boolean climb(double[] start) {
    state.set(start);
    Optional<Mode> mode = new FisherScoring(state).climb(modes);
    mode.ifPresentOrElse(this::keep, this::lose);
    return mode.isPresent();
  }

  private void keep(Mode mode) {
    if (modes.stream().noneMatch(known -> known.holds(mode.theta()))) {
      modes.add(mode);
      modes.sort(Comparator.comparingDouble(known -> -known.height()));
    }
  }

  private void lose() {
    if (state.height() > lostHeight) {
      lostHeight = state.height();
      lost = state.theta();
    }
  }

  private NoJointException collapse(int row) {
    return new NoJointException(
        ("there is no finite estimate: the mean and phi can fit %s exactly for %s, and its"
                + " variance then falls to 0; lower the degrees, use fewer variance covariates, or"
                + " give the log variance a normal prior")
            .formatted(panel.labels.response(), panel.labels.place().apply(row)));
  }

  private JointlyException failure() {
    double[] logVariances = panel.part(VARIANCE).fitted(panel.slice(lost, VARIANCE));
    int least = 0;
    for (int row = 1; row < logVariances.length; row++) {
      least = logVariances[row] < logVariances[least] ? row : least;
    }
    if (logVariances[least] < 2 * Math.log(state.likelihood.spread()) - PLUNGE) {
      return collapse(least);
    }
    state.set(lost);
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
