package dev.jointly.internal.bayes.antedependence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jointly.Antedependence;
import dev.jointly.Jointly;
import dev.jointly.McmcOptions;
import dev.jointly.Settings;
import dev.jointly.antedependence.Prior;
import dev.jointly.internal.bayes.PosteriorSampler;
import dev.jointly.internal.bayes.Problem;
import dev.jointly.internal.bayes.SimulationBasedCalibration;
import dev.jointly.internal.io.DataTable;
import dev.jointly.mcmc.Calibration;
import dev.jointly.mcmc.Curve;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Simulate-and-fit passes the sampler, and catches one whose conditional is wrong. */
class CalibrationTest {
  private static final int REPLICATIONS = 150;
  private static final int DRAWS = 60;

  private static AntedependenceProblem problem() {
    DataTable table = DataTable.of(Cohort.COLUMNS, List.of(Cohort.of(12, false, false).rows()));
    return AntedependenceProblem.of(
        new LongTable(table, "id", "time", "y", List.of(1, 1, 1), List.of("dose"), List.of())
            .panel(),
        false,
        Prior.parse("mean=10:2,log_variance=0:0.7,phi=0.1:0.2"));
  }

  @Test
  void theSamplerIsCalibrated() {
    Calibration calibration = SimulationBasedCalibration.run(problem(), REPLICATIONS, DRAWS, 1);

    assertThat(calibration.replications()).isEqualTo(REPLICATIONS);
    assertThat(calibration.calibrated()).as(calibration.finding()).isTrue();
  }

  @Test
  void theSamplerIsCalibratedUnderTheLogLink() {
    try (Jointly jointly = Jointly.open(Settings.defaults().withBackend("scalar"))) {
      Calibration calibration =
          jointly.calibrate(
              Antedependence.design(8, 4, 1, 1, 1, 1).withLogLink(true),
              REPLICATIONS,
              McmcOptions.defaults().withChains(2).withDraws(DRAWS));

      assertThat(calibration.replications()).isEqualTo(REPLICATIONS);
      assertThat(calibration.calibrated()).as(calibration.finding()).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {Panel.MEAN, Panel.PHI})
  void anOverdispersedFullConditionalIsDetected(int part) {
    Calibration calibration =
        SimulationBasedCalibration.run(new Wrong(problem(), part), REPLICATIONS, DRAWS, 1);

    assertThat(calibration.calibrated()).isFalse();
  }

  /** A problem in whose chains one full conditional has four times its variance. */
  private record Wrong(AntedependenceProblem right, int faulty) implements Problem {
    @Override
    public PosteriorSampler sampler(Resources resources) {
      AntedependenceLikelihood likelihood =
          AntedependenceLikelihood.of(right.panel, false, resources);
      return new AntedependenceSampler(
          () ->
              new AntedependenceState(likelihood, right.priors) {
                @Override
                double scoreAndInformation(int part, double[] score, double[] information) {
                  double logPosterior = super.scoreAndInformation(part, score, information);
                  if (part == faulty) {
                    Arrays.setAll(score, k -> score[k] / 4);
                    Arrays.setAll(information, k -> information[k] / 4);
                  }
                  return logPosterior;
                }
              },
          right.quantities,
          ((AntedependenceSampler) right.sampler(resources)).modes());
    }

    @Override
    public Simulation simulate(RandomGenerator random) {
      Simulation simulation = right.simulate(random);
      return new Simulation(
          simulation.truth(), new Wrong((AntedependenceProblem) simulation.problem(), faulty));
    }

    @Override
    public MaximumLikelihoodFit maximise(Resources resources) {
      return right.maximise(resources);
    }

    @Override
    public void write(Map<String, Double> parameters, Path file) {
      right.write(parameters, file);
    }

    @Override
    public List<Curve> curves() {
      return right.curves();
    }

    @Override
    public int rowsUsed() {
      return right.rowsUsed();
    }

    @Override
    public Map<String, String> ones() {
      return right.ones();
    }

    @Override
    public List<String> notes() {
      return right.notes();
    }
  }
}
