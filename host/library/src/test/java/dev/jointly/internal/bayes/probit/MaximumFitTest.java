package dev.jointly.internal.bayes.probit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoJointException;
import dev.jointly.fit.Fit;
import dev.jointly.internal.bayes.Problem;
import dev.jointly.kernels.simd.SimdBackend;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.numbers.gamma.Erfc;
import org.apache.commons.numbers.gamma.Erfcx;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.Test;

/** Maximum likelihood, against a likelihood that is written out in the reported parameters. */
class MaximumFitTest {
  private static Problem.MaximumLikelihoodFit maximise(Tables tables) {
    return tables
        .problem(false)
        .maximise(new Problem.Resources(SimdBackend.bestHostKernels(), () -> {}));
  }

  /** For y1, y2, y3, x1, x2, as p(y2)·p(y3 | y2)·P(y1 | y2, y3), by partial correlations. */
  private static double logLikelihood(double[][] rows, double[] p) {
    double r12 = p[11];
    double r23 = p[13];
    double rest = Math.sqrt(1 - r23 * r23);
    double slope = (p[12] - r12 * r23) / rest;
    double sum = 0;
    for (double[] row : rows) {
      double[] means = new double[3];
      for (int k = 0; k < 3; k++) {
        means[k] = p[k] + p[3 + 2 * k] * row[3] + p[4 + 2 * k] * row[4];
      }
      double second = (row[1] - means[1]) / p[9];
      double third = ((row[2] - means[2]) / p[10] - r23 * second) / rest;
      double eta =
          (means[0] + r12 * second + slope * third) / Math.sqrt(1 - r12 * r12 - slope * slope);
      sum += Math.log(Erfc.value((1 - 2 * row[0]) * eta / Math.sqrt(2)) / 2);
      sum -= (second * second + third * third) / 2 + Math.log(2 * Math.PI * p[9] * p[10] * rest);
    }
    return sum;
  }

  @Test
  void theScoreVanishesAndStandardErrorsComeFromTheObservedInformation() {
    Tables tables = Tables.simulate(300, 2, 1, 2);
    Problem.MaximumLikelihoodFit maximum = maximise(tables);
    assertThat(String.join(" ", maximum.parameters().keySet()))
        .isEqualTo(
            "alpha[1] alpha[2] alpha[3] beta[1,1] beta[1,2] beta[2,1] beta[2,2] beta[3,1] beta[3,2]"
                + " tau[2] tau[3] rho[1,2] rho[1,3] rho[2,3]");
    List<Fit.Estimate> estimates = List.copyOf(maximum.parameters().values());
    double[] mle = estimates.stream().mapToDouble(Fit.Estimate::estimate).toArray();
    assertThat(maximum.logLikelihood()).isCloseTo(logLikelihood(tables.rows(), mle), within(1e-9));
    double h = 1e-4;
    DMatrixRMaj information = new DMatrixRMaj(mle.length, mle.length);
    for (int i = 0; i < mle.length; i++) {
      double rise = moved(tables, mle, i, h / 100, i, 0) - moved(tables, mle, i, -h / 100, i, 0);
      assertThat(rise / (h / 50)).isCloseTo(0, within(1e-5));
      for (int j = 0; j < mle.length; j++) {
        double across = moved(tables, mle, i, h, j, -h) + moved(tables, mle, i, -h, j, h);
        double along = moved(tables, mle, i, h, j, h) + moved(tables, mle, i, -h, j, -h);
        information.set(i, j, (across - along) / (4 * h * h));
      }
    }
    CommonOps_DDRM.invert(information);
    for (int i = 0; i < mle.length; i++) {
      assertThat(estimates.get(i).se())
          .isCloseTo(Math.sqrt(information.get(i, i)), withinPercentage(0.01));
    }
  }

  private static double moved(
      Tables tables, double[] mle, int i, double first, int j, double second) {
    double[] point = mle.clone();
    point[i] += first;
    point[j] += second;
    return logLikelihood(tables.rows(), point);
  }

  /** With a share p of ones, α = Φ⁻¹(p), and its error is √(p(1 − p)/N)/φ(α). */
  @Test
  void aBinaryColumnAloneGivesItsQuantile() {
    Problem.MaximumLikelihoodFit maximum =
        maximise(new Tables(1, 0, new double[][] {{1}, {1}, {0}, {1}}));
    Fit.Estimate alpha = List.copyOf(maximum.parameters().values()).getFirst();
    assertThat(alpha.estimate()).isCloseTo(0.6744897501960817, within(1e-10));
    assertThat(alpha.se()).isCloseTo(Math.sqrt(3.0 / 64) / 0.317776572684107, within(1e-6));
  }

  /**
   * Many rows hold the slope up, so that one row stays 40 standard deviations on the wrong side.
   */
  @Test
  void oneRowFarInTheTailCountsInFull() {
    int count = 200_000;
    double[][] rows = new double[count + 1][];
    for (int r = 0; r < count; r++) {
      double x = r % 2 == 0 ? 1 : -1;
      rows[r] = new double[] {(r % 10 < 2) == (x < 0) ? 1 : 0, x};
    }
    rows[count] = new double[] {0, 50};
    Problem.MaximumLikelihoodFit maximum = maximise(new Tables(1, 0, rows));
    List<Fit.Estimate> estimates = List.copyOf(maximum.parameters().values());
    double sum = 0;
    double worst = 0;
    for (double[] row : rows) {
      double z =
          (2 * row[0] - 1) * (estimates.get(0).estimate() + estimates.get(1).estimate() * row[1]);
      sum += Math.log(Erfcx.value(-z / Math.sqrt(2)) / 2) - z * z / 2;
      worst = Math.min(worst, z);
    }
    assertThat(worst).isLessThan(-40);
    assertThat(maximum.logLikelihood()).isCloseTo(sum, within(1e-5));
  }

  @Test
  void separationNamesItsColumns() {
    assertSeparated(
        row -> row[0] = row[3] > 1 ? 1 : 0,
        "the column x2 separates the two values of y1 completely");
    assertSeparated(row -> row[0] = row[1] < 3 ? 1 : 0, "the column y2 separates");
    assertSeparated(
        row -> row[2] = row[0] == 1 && row[2] > 1 ? 1 : 0,
        "x1 separates the two values of y1 but for ties");
    assertSeparated(
        row -> row[0] = 3 * row[2] > row[4] ? 1 : 0, "a combination of x1 and x3 separates");
    assertSeparated(
        row -> row[4] = row[2] + (row[0] == 1 && row[3] > 3 ? 1 : 0),
        "a combination of x1 and x3 separates");
  }

  private static void assertSeparated(Consumer<double[]> change, String message) {
    Tables tables = Tables.simulate(200, 3, 1, 1).with(change);
    assertThatThrownBy(() -> maximise(tables))
        .isInstanceOf(NoJointException.class)
        .hasMessageContaining(message);
  }

  @Test
  void oneRowOnTheWrongSideIsNoSeparation() {
    Tables tables = Tables.simulate(200, 1, 1, 0).with(row -> row[0] = row[1] > 0 ? 1 : 0);
    tables.rows()[0] = new double[] {0, 0.1};
    assertThat(List.copyOf(maximise(tables).parameters().values()).getLast().estimate())
        .isBetween(5.0, 100.0);
  }

  @Test
  void severalBinaryOutcomesAreRefused() {
    assertThatThrownBy(() -> maximise(Tables.simulate(50, 1, 2, 0)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("one binary outcome, and there are 2");
  }
}
