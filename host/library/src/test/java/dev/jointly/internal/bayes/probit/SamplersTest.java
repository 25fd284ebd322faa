package dev.jointly.internal.bayes.probit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.internal.bayes.Problem;
import dev.jointly.internal.bayes.SimulationBasedCalibration;
import dev.jointly.internal.bayes.StoppingRule;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import dev.jointly.internal.engine.schedule.Scheduler;
import dev.jointly.kernels.cpu.Workers;
import dev.jointly.mcmc.Calibration;
import dev.jointly.mcmc.Summary;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.apache.commons.numbers.gamma.Erfcx;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.Test;

/** The moves leave the right posterior in place. With few rows, any slip in a prior would show. */
class SamplersTest {
  private static final int REPLICATIONS = 60;
  private static final int DRAWS = 100;

  private static List<Summary> summaries(Problem problem, int draws) {
    try (Workers workers = new Workers(2)) {
      ExecutionContext context =
          new ExecutionContext(
                  workers, Scheduler.AUTO, false, Long.MAX_VALUE, Double.POSITIVE_INFINITY)
              .started();
      return new StoppingRule(2, 1, OptionalInt.of(draws), 1)
          .run(
              problem.sampler(new Problem.Resources(context.hostKernels(true), () -> {})),
              new SplittableRandom(1),
              context)
          .summaries();
    }
  }

  private static void assertAgree(List<Summary> first, List<Summary> second) {
    assertThat(first).hasSameSizeAs(second);
    for (int i = 0; i < first.size(); i++) {
      Summary a = first.get(i);
      Summary b = second.get(i);
      double error = a.sd() * Math.sqrt(1 / a.ess() + 1 / b.ess());
      assertThat(error).isLessThan(0.04 * a.sd());
      assertThat(b.mean()).as("mean %s", i).isCloseTo(a.mean(), within(4 * error));
      assertThat(b.sd()).as("sd %s", i).isCloseTo(a.sd(), within(5 * error));
    }
  }

  /** Draws the coefficients of the outcomes from one on with three times their sd. */
  private static Move tooWide(int first) {
    return (state, random) -> {
      DMatrixRMaj sigma = state.sigma.copy();
      CommonOps_DDRM.scale(9, state.sigma);
      CoefficientConditionals.draw(state, first, random);
      state.sigma.setTo(sigma);
    };
  }

  @Test
  void theCollapsedSamplerAgreesWithAlbertAndChibs() {
    Problem problem = Tables.simulate(9, 2, 1, 2).problem(true);
    List<Summary> plain = summaries(Altered.albertChib(problem), 12_000);
    assertAgree(plain, summaries(new Altered(problem, Altered::collapsed), 12_000));
    Altered all =
        new Altered(problem, moves -> moves).then(new ShearMove(1)).then(new ShearMove(2));
    assertAgree(plain, summaries(all.then(new ScaleMove(0)), 5000));
  }

  @Test
  void theMovesForSeveralBinaryOutcomesLeaveThePosteriorInvariant() {
    Problem problem = Tables.simulate(12, 1, 3, 1).problem(false);
    assertAgree(summaries(Altered.albertChib(problem), 12_000), summaries(problem, 4000));
  }

  @Test
  void theCollapsedSamplerIsCalibratedUntilAConditionalIsWrong() {
    Altered right = new Altered(Tables.simulate(40, 1, 1, 1).problem(false), Altered::collapsed);
    assertCalibrated(right);
    assertThat(
            SimulationBasedCalibration.run(right.then(tooWide(1)), REPLICATIONS, DRAWS, 1)
                .calibrated())
        .isFalse();
  }

  /** Of so few rows, many a simulated binary outcome is constant. */
  @Test
  void albertAndChibsSamplerIsCalibratedUntilAConditionalIsWrong() {
    Altered right = Altered.albertChib(Tables.simulate(10, 1, 2, 1).problem(true));
    assertCalibrated(right);
    assertThat(
            SimulationBasedCalibration.run(right.then(tooWide(0)), REPLICATIONS, DRAWS, 1)
                .calibrated())
        .isFalse();
  }

  private static void assertCalibrated(Problem problem) {
    Calibration calibration = SimulationBasedCalibration.run(problem, REPLICATIONS, DRAWS, 1);
    assertThat(calibration.replications()).isEqualTo(REPLICATIONS);
    assertThat(calibration.calibrated()).as(calibration.finding()).isTrue();
  }

  /** Given that it is positive, normal(m, 1) is above x with the probability Φ(m − x)/Φ(m). */
  @Test
  void truncatedDrawsAreRightAtFortyStandardDeviationsAndBeyond() {
    RandomGenerator random = new SplittableRandom(1);
    int count = 20_000;
    for (double mean : new double[] {5, 0, -0.2, -0.21, -3, -40, -1e8}) {
      double[] draws = new double[count];
      Arrays.setAll(draws, _ -> AlbertChibMove.truncatedNormal(mean, random));
      Arrays.sort(draws);
      assertThat(draws[0]).isPositive();
      double gap = 0;
      for (int i = 0; i < count; i++) {
        double x = draws[i];
        double above =
            Math.exp(x * (mean - x / 2))
                * Erfcx.value((x - mean) / Math.sqrt(2))
                / Erfcx.value(-mean / Math.sqrt(2));
        gap = Math.max(gap, Math.abs(1 - above - (i + 0.5) / count));
      }
      // Kolmogorov's statistic is above 1.95/√n once in a thousand.
      assertThat(gap).as("mean %s", mean).isLessThan(1.95 / Math.sqrt(count));
    }
  }
}
