package dev.jointly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.error.NoAnswerException;
import dev.jointly.mcmc.Calibration;
import dev.jointly.mcmc.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class McmcTest {
  private static final McmcOptions USUAL = McmcOptions.defaults();
  private static final Settings TWO = Settings.defaults().withThreads(2);
  private static final Toy STUCK = new Toy(0, 1, 1, 1);

  private static Posterior fit(Toy toy, Settings settings, McmcOptions options) {
    try (Jointly jointly = Jointly.open(settings)) {
      return jointly.fit(toy.model(), options);
    }
  }

  private static Calibration calibrate(Toy toy, int threads) {
    try (Jointly jointly = Jointly.open(TWO.withThreads(threads))) {
      return jointly.calibrate(toy.model(), 600, USUAL.withChains(2).withDraws(200));
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 0.95})
  void chainsRunUntilEveryQuantityHasConverged(double stay) {
    Posterior posterior = fit(new Toy(1.5, 1, 1, stay), TWO, USUAL);

    assertThat(posterior.converged()).isTrue();
    assertThat(posterior.parameters().values()).allMatch(s -> s.ess() >= 1000 && s.rhat() <= 1.01);
    Summary first = posterior.parameter("mu[1,1]");
    assertThat(first.ess()).isLessThan(3000);
    assertThat(first.mean()).isCloseTo(0.5, within(0.1));
    assertThat(first.sd()).isCloseTo(Math.sqrt(2.0 / 3), within(0.07));
    assertThat(posterior.parameter("one"))
        .isEqualTo(new Summary(1, 0, 1, 1, 4 * posterior.drawsPerChain(), 1));
  }

  @Test
  void threadsChangeNoBitAndSeedsDo() {
    Toy slow = new Toy(1.5, 1, 1, 0.8);
    Posterior one = fit(slow, TWO.withThreads(1), USUAL);
    Posterior three = fit(slow, TWO.withThreads(3), USUAL);

    assertThat(three.parameters()).isEqualTo(one.parameters());
    assertThat(three.draws("mu[1,2]")).isDeepEqualTo(one.draws("mu[1,2]"));
    assertThat(fit(slow, TWO, USUAL.withSeed(2)).parameters()).isNotEqualTo(one.parameters());
  }

  @Test
  void aLimitStopsChainsThatDisagree() {
    NotConvergedException failure =
        catchThrowableOfType(
            NotConvergedException.class, () -> fit(STUCK, TWO.withMaxMemory("1m"), USUAL));

    assertThat(failure).hasMessageContainingAll("mu[1,", "R-hat", "Settings.maxMemory");
    assertThat(failure.posterior().converged()).isFalse();
    assertThat(failure.posterior().draws("one")[3]).hasSize(failure.posterior().drawsPerChain());
    assertThatThrownBy(() -> fit(STUCK, TWO.withMaxTime(Duration.ofNanos(1)), USUAL))
        .isInstanceOf(NoAnswerException.class)
        .hasMessageContaining("Settings.maxTime");
    assertThatThrownBy(() -> fit(Toy.RIGHT, TWO.withMaxMemory("1m"), USUAL.withDraws(1_000_000)))
        .isExactlyInstanceOf(NoAnswerException.class)
        .hasMessageContaining("Settings.maxMemory");
  }

  @Test
  void aFixedLengthIsKeptAndSaysThatItIsTooShort(@TempDir Path folder) throws IOException {
    Posterior posterior = fit(Toy.RIGHT, TWO, USUAL.withChains(3).withDraws(25));
    posterior.writeDraws(folder.resolve("draws.csv"));
    posterior.write(folder.resolve("model.yaml"));

    assertThat(posterior.converged()).isFalse();
    assertThat(posterior.notes()).singleElement().asString().startsWith("Not converged: mu[1,");
    List<String> lines = Files.readAllLines(folder.resolve("draws.csv"));
    assertThat(lines).hasSize(76).startsWith(".chain,.iteration,.draw,\"mu[1,1]\",\"mu[1,2]\",one");
    assertThat(lines.get(27)).startsWith("2,2,27," + posterior.draws("mu[1,1]")[1][1] + ",");
    assertThat(folder.resolve("model.yaml")).hasContent("" + posterior.parameter("mu[1,2]").mean());
    assertThatThrownBy(() -> posterior.parameter("mu[1;1]")).hasMessageContaining("'mu[1,1]'");
  }

  @Test
  void aListenerOrAnInterruptCancels() {
    Thread caller = Thread.currentThread();
    ProgressListener stop =
        (_, _) -> {
          assertThat(Thread.currentThread()).isSameAs(caller);
          throw new CancellationException("enough");
        };
    assertThatThrownBy(() -> fit(STUCK, TWO, USUAL.withProgress(stop))).hasMessage("enough");
    assertThatThrownBy(() -> fit(STUCK, TWO, USUAL.withProgress((_, _) -> caller.interrupt())))
        .isInstanceOf(CancellationException.class);
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void drawsThatOverflowAndBackendsThatCannotRunAreRefused() {
    assertThatThrownBy(() -> fit(new Toy(0, 10, 1, 0), TWO, USUAL))
        .hasMessageContaining("'mu[1,1]' are not all finite");
    assertThatThrownBy(() -> fit(Toy.RIGHT, TWO.withBackend("cuda"), USUAL))
        .isInstanceOf(NoAnswerException.class);
  }

  @Test
  void aRightSamplerIsCalibratedOnAnyThreads() {
    Calibration result = calibrate(Toy.RIGHT, 2);

    assertThat(result.calibrated()).isTrue();
    assertThat(result.parameters()).containsOnlyKeys("mu[1,1]", "mu[1,2]");
    assertThat(result.coverage())
        .hasSize(70)
        .allMatch(point -> Math.abs(point.covered() - point.level()) < 0.05);
    assertThat(calibrate(Toy.RIGHT, 1).parameters()).isEqualTo(result.parameters());
  }

  @ParameterizedTest
  @CsvSource({"1, 0.8, too narrow", "1, 1.25, too wide", "0.2, 1, too narrow"})
  void aWrongConditionalIsFound(double pull, double spread, String finding) {
    Calibration result = calibrate(new Toy(0, pull, spread, 0), 2);

    assertThat(result.calibrated()).isFalse();
    assertThat(result.finding()).endsWith(finding);
  }
}
