package dev.jointly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoAnswerException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class JointlyTest {
  private static final double Z = 1 + Math.exp(-2) + Math.exp(-1) + 1;

  private final Jointly jointly = Jointly.open(Settings.defaults());

  @AfterEach
  void close() {
    jointly.close();
  }

  /** With a slope of 3, the weights of (rain, wet) = 00, 01, 10, 11 are 1, e⁻¹, e⁻² and 1. */
  private static Model pair(int slope) {
    return Model.builder()
        .binary("rain", "wet")
        .of("rain")
        .logit("-2 + " + slope + "*wet")
        .of("wet")
        .logit("-1 + " + slope + "*rain")
        .build();
  }

  @Test
  void answersAgreeWithTheClosedForm() {
    Joint joint = jointly.joint(pair(3));
    assertThat(joint.logZ().value()).isCloseTo(Math.log(Z), within(joint.logZ().error()));
    assertThat(joint.logZ().reference()).isEqualTo(Map.of("rain", "0", "wet", "0"));
    assertThat(joint.marginals().of("wet").probability("1"))
        .isCloseTo((1 + Math.exp(-1)) / Z, within(1e-14));
    assertThat(joint.grid(List.of("wet", "rain")).probabilities())
        .containsExactly(
            new double[] {1 / Z, Math.exp(-2) / Z, Math.exp(-1) / Z, 1 / Z}, within(1e-14));
    assertThat(joint.logDensity(Map.of("rain", "1", "wet", "0")))
        .isCloseTo(-2 - Math.log(Z), within(1e-14));
    assertThat(joint.plan().order()).containsExactlyInAnyOrder("rain", "wet");
  }

  @Test
  void pointsMustAgreeWithWhatIsGiven() {
    Joint joint = jointly.joint(pair(3), List.of(), Map.of("rain", "1"));
    assertThat(joint.logDensity(Map.of("wet", "0")))
        .isCloseTo(-Math.log1p(Math.exp(2)), within(1e-14));
    assertThatThrownBy(() -> joint.logDensity(Map.of("rain", "0", "wet", "0")))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("given rain=1");
    assertThat(joint.logDensity(Map.of())).isZero();
  }

  @Test
  void logZIsComputedOnce() {
    Joint joint = jointly.joint(pair(3));
    assertThat(joint.withProgress((_, _) -> {}).logZ()).isSameAs(joint.logZ());
  }

  @Test
  void servesConcurrentCallersWithNewValues() {
    IntStream.range(0, 200)
        .parallel()
        .forEach(slope ->
            assertThat(jointly.joint(pair(slope)).logZ().value())
                .isCloseTo(Math.log(Z - 1 + Math.exp(slope - 3)), within(1e-12)));
  }

  @Test
  void staysUsableAfterEitherKindOfCancellation() {
    Joint joint = jointly.joint(pair(3));
    ProgressListener cancel =
        (_, _) -> {
          throw new CancellationException();
        };
    assertThatThrownBy(joint.withProgress(cancel)::logZ).isInstanceOf(CancellationException.class);
    assertThatThrownBy(joint.withProgress((_, _) -> Thread.currentThread().interrupt())::marginals)
        .isInstanceOf(CancellationException.class);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(joint.logZ().value()).isCloseTo(Math.log(Z), within(1e-14));
  }

  @Test
  void closingLetsASumFinishAndRefusesTheNext() {
    Joint joint = jointly.joint(pair(3)).withProgress((_, _) -> jointly.close());
    assertThat(joint.logZ().value()).isCloseTo(Math.log(Z), within(1e-14));
    assertThatThrownBy(joint::marginals)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("closed");
    assertThatThrownBy(() -> jointly.check(pair(3))).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void workPastTheTimeLimitIsPlannedButNotRun() {
    try (Jointly hurried = Jointly.open(Settings.defaults().withMaxTime(Duration.ofNanos(1)))) {
      Joint joint = hurried.joint(pair(3));
      assertThat(joint.planMarginals().withinTimeLimit()).isFalse();
      assertThatThrownBy(joint::marginals).isInstanceOf(NoAnswerException.class);
    }
  }
}
