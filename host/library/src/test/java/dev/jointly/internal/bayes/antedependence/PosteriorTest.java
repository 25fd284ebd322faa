package dev.jointly.internal.bayes.antedependence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.Antedependence;
import dev.jointly.Jointly;
import dev.jointly.MaximumLikelihood;
import dev.jointly.McmcOptions;
import dev.jointly.Posterior;
import dev.jointly.Settings;
import dev.jointly.antedependence.Prior;
import dev.jointly.antedependence.Subject;
import dev.jointly.internal.numerics.CholeskyFactor;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.mcmc.Summary;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The chains, against importance sampling and quadrature of densities written out in the test. */
class PosteriorTest {
  private static final Jointly JOINTLY = Jointly.open(Settings.defaults().withBackend("scalar"));
  private static final McmcOptions OPTIONS = McmcOptions.defaults().withEss(4000);
  private static final int PROPOSALS = 12_000;
  private static final int FREEDOM = 8;

  @AfterAll
  static void close() {
    JOINTLY.close();
  }

  @ParameterizedTest
  @CsvSource({"false,false", "true,true"})
  void flatPriors(boolean ownTimes, boolean log) {
    Cohort cohort = Cohort.of(10, ownTimes, log);

    assertAgreement(JOINTLY.fit(cohort.model(), OPTIONS), cohort::logLikelihood);
  }

  /** Here most iterations are a joint proposal alone. */
  @Test
  void largeSamplesGiveTheLaplaceApproximation() {
    Antedependence model = Cohort.of(5000, false, false).model();
    MaximumLikelihood maximum = JOINTLY.maximise(model);
    Posterior posterior = JOINTLY.fit(model, OPTIONS);

    for (String name : Cohort.NAMES) {
      double se = maximum.parameter(name).se();
      assertThat(posterior.parameter(name).mean())
          .isCloseTo(maximum.parameter(name).estimate(), within(0.1 * se));
      assertThat(posterior.parameter(name).sd()).isCloseTo(se, within(0.05 * se));
    }
  }

  @Test
  void normalPriorsOnTheReportedCoefficients() {
    Cohort cohort = Cohort.of(10, true, false);
    double[] centre = {9, 2, 0, 1, 1, 0, 0, 0, 0};
    double[] sds = {0.5, 0.3, 0.1, 0.5, 0.3, 0.1, 0.3, 0.2, 0.1};
    int[] ends = {0, 4, 7, 9};
    List<Prior> priors = new ArrayList<>();
    DMatrixRMaj precision = new DMatrixRMaj(9, 9);
    for (int part = 0; part < 3; part++) {
      int from = ends[part];
      double[][] covariance = new double[ends[part + 1] - from][ends[part + 1] - from];
      for (int i = 0; i < covariance.length; i++) {
        for (int j = 0; j < covariance.length; j++) {
          covariance[i][j] = sds[from + i] * sds[from + j] * (i == j ? 1 : 0.5);
          precision.set(from + i, from + j, covariance[i][j]);
        }
      }
      priors.add(Prior.normal(Arrays.copyOfRange(centre, from, ends[part + 1]), covariance));
    }
    CommonOps_DDRM.invert(precision);
    double[][] matrix = precision.get2DData();

    assertAgreement(
        JOINTLY.fit(
            cohort.model().withPriors(priors.get(0), priors.get(1), priors.get(2)), OPTIONS),
        theta -> {
          double[] gap = Vectors.add(theta.clone(), -1, centre);
          return cohort.logLikelihood(theta) - Vectors.dot(gap, Vectors.times(matrix, gap)) / 2;
        });
  }

  @Test
  void aTightPriorShrinksItsCurveToAConstant() {
    Posterior posterior =
        JOINTLY.fit(
            Cohort.of(10, false, false).model().withPriors("log_variance=1.5:1e-4, phi=0.25:1e-4"));

    assertThat(posterior.parameter("log_variance[5]").mean()).isCloseTo(1.5, within(1e-4));
    assertThat(posterior.parameter("phi[8]").mean()).isCloseTo(0.25, within(1e-4));
    assertThat(posterior.parameter("phi[1]").sd()).isBetween(1e-4, 3e-4);
  }

  /** The draws only shape a Student proposal, whose weights then owe nothing to them. */
  private static void assertAgreement(Posterior posterior, ToDoubleFunction<double[]> logDensity) {
    int n = Cohort.NAMES.size();
    double[] centre =
        Cohort.NAMES.stream().mapToDouble(name -> posterior.parameter(name).mean()).toArray();
    double[] covariance = new double[n * n];
    double[][] chain =
        Cohort.NAMES.stream().map(name -> posterior.draws(name)[0]).toArray(double[][]::new);
    Arrays.setAll(
        covariance,
        k ->
            Vectors.dot(chain[k / n], chain[k % n]) / chain[0].length
                - average(chain[k / n]) * average(chain[k % n]));
    CholeskyFactor cholesky = new CholeskyFactor(n);
    assertThat(cholesky.refactor(covariance)).isTrue();
    Random random = new Random(1);
    double[][] points = new double[PROPOSALS][];
    double[] logWeights = new double[PROPOSALS];
    for (int i = 0; i < PROPOSALS; i++) {
      double scale =
          Math.sqrt(
              FREEDOM
                  / DoubleStream.generate(random::nextGaussian)
                      .limit(FREEDOM)
                      .map(x -> x * x)
                      .sum());
      double[] white =
          DoubleStream.generate(() -> scale * random.nextGaussian()).limit(n).toArray();
      points[i] = centre.clone();
      for (int k = 0; k < n; k++) {
        Vectors.add(points[i], white[k], cholesky.column(k));
      }
      logWeights[i] =
          logDensity.applyAsDouble(points[i])
              + (FREEDOM + n) / 2.0 * Math.log1p(Vectors.dot(white, white) / FREEDOM);
    }
    double[] weights = normalised(logWeights);
    assertThat(1 / Vectors.dot(weights, weights)).isGreaterThan(PROPOSALS / 4.0);
    for (int k = 0; k < n; k++) {
      int c = k;
      assertMoments(
          posterior.parameter(Cohort.NAMES.get(k)),
          weights,
          Stream.of(points).mapToDouble(point -> point[c]).toArray());
    }
  }

  private static double average(double[] values) {
    return DoubleStream.of(values).average().orElseThrow();
  }

  private static double[] normalised(double[] logs) {
    double top = DoubleStream.of(logs).filter(Double::isFinite).max().orElseThrow();
    double[] weights =
        DoubleStream.of(logs).map(x -> Double.isFinite(x) ? Math.exp(x - top) : 0).toArray();
    double total = DoubleStream.of(weights).sum();
    return DoubleStream.of(weights).map(weight -> weight / total).toArray();
  }

  private static void assertMoments(Summary summary, double[] weights, double[] values) {
    double mean = Vectors.dot(weights, values);
    double sd =
        Math.sqrt(
            Vectors.dot(
                weights, DoubleStream.of(values).map(x -> (x - mean) * (x - mean)).toArray()));
    assertThat(summary.mean()).isCloseTo(mean, within(0.07 * sd));
    assertThat(summary.sd()).isCloseTo(sd, within(0.06 * sd));
  }

  /** The second response is near 10 with no mean to match, so β·λ is near −10, with either sign. */
  @Test
  void twoDistantModesGetTheirPosteriorMasses() {
    Random random = new Random(3);
    List<Subject> subjects =
        Stream.generate(() ->
                new Subject(
                    new double[] {random.nextGaussian(), 10 + random.nextGaussian()},
                    new double[][] {{1}, {0}},
                    new double[][] {{1}, {1}},
                    new double[][] {{1}}))
            .limit(12)
            .toList();
    int side = 400;
    double[] betas =
        IntStream.range(0, side * side).mapToDouble(k -> (k % side - 199.5) / 16).toArray();
    double[] lambdas =
        IntStream.range(0, side * side)
            .mapToDouble(k -> (Math.floorDiv(k, side) - 199.5) / 16)
            .toArray();
    double[] squares = new double[betas.length];
    for (Subject subject : subjects) {
      for (int k = 0; k < squares.length; k++) {
        double first = subject.y()[0] - betas[k];
        squares[k] += first * first + Math.pow(subject.y()[1] - lambdas[k] * first, 2);
      }
    }
    // Integrating γ out leaves the sum of squares to the power of minus half the rows.
    double[] weights =
        normalised(DoubleStream.of(squares).map(sum -> -12 * Math.log(sum)).toArray());
    Posterior posterior = JOINTLY.fit(Antedependence.of(subjects), OPTIONS);

    assertThat(Vectors.dot(weights, DoubleStream.of(betas).map(Math::signum).toArray()))
        .isBetween(-0.9, 0.9);
    assertMoments(posterior.parameter("beta[1]"), weights, betas);
    assertMoments(posterior.parameter("lambda[1]"), weights, lambdas);
  }
}
