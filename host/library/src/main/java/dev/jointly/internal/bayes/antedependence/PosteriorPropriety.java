package dev.jointly.internal.bayes.antedependence;

import static dev.jointly.internal.bayes.antedependence.Panel.MEAN;
import static dev.jointly.internal.bayes.antedependence.Panel.PHI;
import static dev.jointly.internal.bayes.antedependence.Panel.VARIANCE;

import dev.jointly.error.NoJointException;
import dev.jointly.internal.numerics.GramSchmidt;
import dev.jointly.internal.numerics.Vectors;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Refuses a mode that is only a point of a plateau, or around which the posterior is improper. */
record PosteriorPropriety(AntedependenceState state, Mode mode) {
  /** A plateau this far below the mode is out of any chain's reach. */
  private static final double NEGLIGIBLE_LOG_RATIO = 12;

  /** How far a log mean falls on the way to a plateau. */
  private static final double PLATEAU_DISTANCE = 40;

  private static final double MAX_NEWTON_CHANGE = 0.1;

  /** At a maximum Newton's step is 0. On the way to a mean of 0, it lowers the log by ½ or more. */
  void requireFiniteMaximum() {
    Panel panel = state.likelihood.panel();
    state.set(mode.theta());
    double[] step = mode.cholesky().solve(state.gradient());
    double[] changes = panel.part(MEAN).fitted(panel.slice(step, MEAN));
    if (state.likelihood.logLink() && Vectors.largest(changes) > MAX_NEWTON_CHANGE) {
      throw new NoJointException(
          ("there is no finite estimate of beta: the likelihood keeps rising as the mean falls to 0"
                  + " for %s; use the identity link, or lower the mean's degree")
              .formatted(panel.labels.place().apply(argMaxAbs(changes))));
    }
  }

  private static int argMaxAbs(double[] changes) {
    double largest = Vectors.largest(changes);
    int row = 0;
    while (Math.abs(changes[row]) < largest) {
      row++;
    }
    return row;
  }

  void requireProper() {
    if (state.priors[PHI].isFlat()) {
      requireTwoResiduals();
    }
    if (state.priors[MEAN].isFlat() && state.likelihood.logLink()) {
      requireMeansAboveZero();
    }
  }

  /**
   * If some direction of λ multiplies one residual r alone, then integrating it out leaves 1/|r|,
   * whose integral over β diverges. Either one row of V has a leverage of 1, or rows with equal
   * residuals give a column that points the same way for every β.
   */
  private void requireTwoResiduals() {
    Panel panel = state.likelihood.panel();
    Regression phi = panel.part(PHI);
    double[] residuals =
        panel.residuals(panel.slice(mode.theta(), MEAN), state.likelihood.logLink());
    GramSchmidt qr = new GramSchmidt(state.likelihood.pass(), residuals.length, 0);
    Stream.of(phi.columns()).forEach(column -> qr.add(lagged(column, residuals)));
    for (int row = 0; row < residuals.length; row++) {
      double leverage = 0;
      for (double[] unit : qr.units()) {
        leverage += unit[row] * unit[row];
      }
      if (leverage > 1 - 1e-12) {
        throw singleResidual(row);
      }
    }
    double[] shift =
        panel.part(MEAN).fitted(new SplittableRandom(1).doubles(state.size(MEAN), 1, 2).toArray());
    for (int pair : phi.highLeverageRows(phi.size())) {
      state.likelihood.checkCancelled().run();
      double[] weights = phi.fitted(phi.row(pair));
      double[] first = lagged(weights, residuals);
      double[] second = lagged(weights, shift);
      double square = Vectors.dot(second, second);
      double[] rest = Vectors.add(first.clone(), -Vectors.dot(first, second) / square, second);
      if (Vectors.largest(rest) < 1e-9 * Vectors.largest(first)) {
        int row = 0;
        while (Math.abs(second[row]) < Vectors.largest(second) / 2) {
          row++;
        }
        throw singleResidual(row);
      }
    }
  }

  private NoJointException singleResidual(int row) {
    return new NoJointException(
        ("the posterior is improper: a coefficient of phi rests on a single value, that of the"
                + " residuals before %s; lower the degree of phi, or give it a normal prior")
            .formatted(state.likelihood.panel().labels.place().apply(row)));
  }

  private double[] lagged(double[] weights, double[] values) {
    Panel panel = state.likelihood.panel();
    double[] sums = new double[values.length];
    for (int s = 0, row = 0; s < panel.layout.subjects(); s++) {
      for (int j = 0; j < panel.layout.length(s); j++) {
        sums[row++] = panel.lagged(s, j, weights, values);
      }
    }
    return sums;
  }

  /**
   * As log means fall without end, the likelihood levels off at that of means of 0. The directions
   * tried lower all the means, or all but those at which some term is greatest or least.
   */
  private void requireMeansAboveZero() {
    Panel panel = state.likelihood.panel();
    Regression mean = panel.part(MEAN);
    List<double[]> directions = new ArrayList<>(List.of(mean.constant(-1)));
    for (int k = 0; k < 2 * mean.size(); k++) {
      double[] term = new double[mean.size()];
      term[k / 2] = k % 2 == 0 ? 1 : -1;
      double[] direction = mean.withCoefficients(term);
      double[] values = mean.fitted(direction);
      double max = DoubleStream.of(values).max().orElseThrow();
      if (max - DoubleStream.of(values).min().orElseThrow() > 1e-9 * Math.abs(max)) {
        directions.add(Vectors.add(direction, 1, mean.constant(-max)));
      }
    }
    FisherScoring scoring = new FisherScoring(state);
    for (double[] direction : directions) {
      state.likelihood.checkCancelled().run();
      double[] changes = mean.fitted(direction);
      double maxChange = Vectors.largest(changes);
      state.set(mode.theta());
      state.set(
          MEAN, Vectors.add(state.values(MEAN).clone(), PLATEAU_DISTANCE / maxChange, direction));
      for (int round = 0; round < 8; round++) {
        scoring.step(round % 2 == 0 ? PHI : VARIANCE);
      }
      if (maxChange > 1e-9 && state.logPosterior() > mode.logPosterior() - NEGLIGIBLE_LOG_RATIO) {
        throw new NoJointException(
            ("the posterior is improper: the data cannot tell the mean from 0 for %s, so its log"
                    + " has no lower bound; use the identity link, or give the mean a normal prior")
                .formatted(panel.labels.place().apply(argMaxAbs(changes))));
      }
    }
  }
}
