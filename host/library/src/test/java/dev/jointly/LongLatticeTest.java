package dev.jointly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.error.TooCostlyException;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.engine.strip.StripSum;
import dev.jointly.model.Boundary;
import dev.jointly.plan.Method;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Long homogeneous lattices, against the same lattices summed site by site. */
class LongLatticeTest {
  private static final List<Boundary> REPEATING =
      List.of(Boundary.ZERO, Boundary.ONE, Boundary.CYLINDER);

  @AutoClose private final Jointly jointly = Jointly.open(Settings.defaults());

  private record Field(int rows, int cols, Boundary boundary, double... theta) {
    Model model() {
      return Model.lattice(rows, cols)
          .boundary(boundary)
          .alpha(theta[0])
          .beta1(theta[1])
          .beta2(theta[2])
          .build();
    }

    /** A covariate of zeros changes no weight, and makes the lattice no strip. */
    Model general() {
      return Model.lattice(rows, cols)
          .boundary(boundary)
          .alpha(theta[0])
          .beta1(theta[1])
          .beta2(theta[2])
          .covariate("none", new double[rows][cols], 0)
          .build();
    }

    @Override
    public String toString() {
      return rows + "×" + cols + " " + boundary + " " + Arrays.toString(theta);
    }
  }

  private static Field random(SplittableRandom random) {
    double strength = new double[] {0.5, 2, 5}[random.nextInt(3)];
    double beta1 = random.nextDouble(-strength, strength);
    double beta2 = random.nextDouble(-strength, strength);
    // The phases are evenly matched where α = −β₁ − β₂.
    double alpha = -beta1 - beta2 + random.nextDouble(-1, 1) * Math.pow(10, -random.nextInt(4));
    Boundary boundary = REPEATING.get(random.nextInt(3));
    int width = random.nextInt(3, 10);
    int length = random.nextInt(48, 200);
    return boundary == Boundary.CYLINDER || random.nextBoolean()
        ? new Field(width, length, boundary, alpha, beta1, beta2)
        : new Field(length, width, boundary, alpha, beta1, beta2);
  }

  private StripSum plan(Field field) {
    return plan(field.model());
  }

  private StripSum plan(Model model) {
    ContractionEngine engine = jointly.callEngine();
    return StripSum.plan(model.lattice().orElseThrow().strip().orElseThrow(), engine).orElseThrow();
  }

  private StripSum.Value checkLogZ(Field field) {
    LogZ truth = jointly.joint(field.general()).logZ();
    Joint joint = jointly.joint(field.model());
    assertThat(joint.plan().method()).isEqualTo(Method.LANCZOS);
    LogZ found = joint.logZ();
    double tolerance = found.error() + truth.error();
    assertThat(found.value()).as("%s", field).isCloseTo(truth.value(), within(tolerance));
    assertThat(found.error()).isLessThan(3e-12 * Math.max(field.rows, field.cols));
    assertThat(found.logDenominator().orElseThrow())
        .isCloseTo(truth.logDenominator().orElseThrow(), within(1e-8));
    StripSum.Value value = plan(field).logZ(_ -> {}).orElseThrow();
    assertThat(value.logZ()).isEqualTo(found.value());
    return value;
  }

  /** Returns whether a short strip stood for the long one. */
  private boolean checkGradient(Field field) {
    ValueAndGradient truth =
        jointly.compile(field.general()).logZAndGradient(Arrays.copyOf(field.theta, 4));
    ValueAndGradient found = jointly.compile(field.model()).logZAndGradient(field.theta);
    assertThat(found.value()).as("%s", field).isCloseTo(truth.value(), within(1e-9));
    for (int k = 0; k < 3; k++) {
      double mean = truth.gradient()[k];
      assertThat(found.gradient()[k]).as("%s", field).isCloseTo(mean, within(1e-10 * mean));
    }
    return plan(field).means(_ -> {}).isPresent();
  }

  @Test
  void logZIsWithinItsBoundOnEveryRoute() {
    SplittableRandom random = new SplittableRandom(1);
    int[] steps = new int[30];
    Arrays.setAll(steps, _ -> Math.min(checkLogZ(random(random)).steps(), 4));
    assertThat(steps).contains(0, 1, 4);
  }

  @Test
  void gradientsKeepTheirDigitsOnEveryRoute() {
    SplittableRandom random = new SplittableRandom(2);
    int folded = 0;
    for (int trial = 0; trial < 12; trial++) {
      folded += checkGradient(random(random)) ? 1 : 0;
    }
    assertThat(folded).isBetween(3, 11);
    assertThat(checkGradient(new Field(5, 100, Boundary.ZERO, -20, 1, -3))).isTrue();
  }

  @Test
  void aFaintPhaseThatWinsLateIsNotMissed() {
    // The boundary of ones favours ones by about e⁴⁸, and each column favours zeros by e^0.16.
    for (int length : new int[] {100, 301, 600}) {
      Field field = new Field(8, length, Boundary.ONE, -6 * 9 / 8.0 - 6 - 0.02, 6, 6);
      checkLogZ(field);
      if (length < 600) {
        checkGradient(field);
      }
      // Free ends favour zeros, and each column of this cylinder favours ones.
      checkLogZ(new Field(8, length, Boundary.CYLINDER, -12 + 0.02, 6, 6));
    }
  }

  @Test
  void aColdAntiferromagnetHasAGaussRuleAtOddAndEvenLengths() {
    for (int length : new int[] {200, 201}) {
      assertThat(checkLogZ(new Field(7, length, Boundary.ZERO, 8, -4, -4)).steps()).isPositive();
    }
  }

  @Test
  void weightsAtTheEdgeOfTheRangeDoNotOverflow() {
    checkLogZ(new Field(16, 48, Boundary.ZERO, 0, 0, 10.3));
    checkLogZ(new Field(3, 51, Boundary.ZERO, 70, 0, 0));
    checkLogZ(new Field(3, 50, Boundary.CYLINDER, 0, -70, 0));
  }

  @Test
  void theWorkHardlyGrowsWithTheLength() {
    for (double[] theta : new double[][] {{-0.3, 0.4, 0.6}, {-3.5255, 1.76275, 1.76275}}) {
      StripSum.Value value = plan(new Field(10, 100_000, Boundary.ZERO, theta)).logZ(_ -> {}).get();
      assertThat(value.columns() + value.steps()).isLessThan(60);
    }
  }

  @Test
  void bitsRepeatOnAnyNumberOfThreads() {
    Model model = new Field(17, 101, Boundary.CYLINDER, -1.5, 0.9, 0.7).model();
    try (Jointly one = Jointly.open(Settings.defaults().withThreads(1));
        Jointly three = Jointly.open(Settings.defaults().withThreads(3))) {
      assertThat(one.joint(model).logZ().value()).isEqualTo(three.joint(model).logZ().value());
    }
  }

  @Test
  void aCheckpointKeepsTheSameBitsAndKnowsItsStrip(@TempDir Path folder) {
    Model model = new Field(17, 100, Boundary.ZERO, -1, 0.5, 0.5).model();
    Settings saving = Settings.defaults().withCheckpoint(folder.resolve("run"));
    for (int run = 0; run < 2; run++) {
      try (Jointly own = Jointly.open(saving)) {
        int[] reports = {0};
        StripSum sum = StripSum.plan(plan(model).strip(), own.callEngine()).orElseThrow();
        assertThat(sum.logZ(_ -> reports[0]++).orElseThrow().logZ())
            .isEqualTo(jointly.joint(model).logZ().value());
        assertThat(reports[0] == 0).isEqualTo(run == 1);
      }
    }
    try (Jointly own = Jointly.open(saving)) {
      Joint longer = own.joint(new Field(17, 101, Boundary.ZERO, -1, 0.5, 0.5).model());
      assertThatThrownBy(longer::logZ).hasMessageContaining("another model");
    }
  }

  @Test
  void aCheckpointOfTheFactorGraphIsResumedAsThat(@TempDir Path folder) {
    Field field = new Field(6, 60, Boundary.ZERO, -1, 0.5, 0.5);
    Settings saving = Settings.defaults().withCheckpoint(folder.resolve("run"));
    double saved;
    try (Jointly own = Jointly.open(saving)) {
      saved = own.joint(field.general()).logZ().value();
    }
    try (Jointly own = Jointly.open(saving)) {
      assertThat(own.joint(field.model()).plan().method()).isNotEqualTo(Method.LANCZOS);
      assertThat(own.joint(field.model()).logZ().value()).isEqualTo(saved);
    }
  }

  @Test
  void theTimeLimitRefusesAtOnceAndAnInterruptCancels() {
    try (Jointly hurried = Jointly.open(Settings.defaults().withMaxTime(Duration.ofMillis(1)))) {
      Joint wide = hurried.joint(new Field(22, 100, Boundary.ZERO, -1, 0.5, 0.5).model());
      assertThat(wide.plan().withinTimeLimit()).isFalse();
      assertThatThrownBy(wide::logZ).isInstanceOf(TooCostlyException.class);
    }
    Joint joint = jointly.joint(new Field(6, 100, Boundary.ZERO, -1, 0.5, 0.5).model());
    Thread.currentThread().interrupt();
    try {
      assertThatThrownBy(joint::logZ).isInstanceOf(CancellationException.class);
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @Test
  void aBatchHasEachMembersValueOnEitherRoute() {
    CompiledModel model = jointly.compile(new Field(8, 60, Boundary.ONE, 0, 0, 0).model());
    double[][] thetas = {{-1, 0.2, 0.3}, {-60, 30, 30}};
    ValuesAndGradients batch = model.logZAndGradient(thetas);
    for (int row = 0; row < thetas.length; row++) {
      assertThat(batch.gradients()[row]).isEqualTo(model.logZAndGradient(thetas[row]).gradient());
    }
  }

  @Test
  void aBatchResumesFromItsCheckpoint(@TempDir Path folder) {
    Model model = new Field(8, 60, Boundary.ZERO, 0, 0, 0).model();
    double[][] thetas = {{-1, 0.2, 0.3}, {1, -0.5, 0.1}};
    Settings saving = Settings.defaults().withCheckpoint(folder.resolve("run"));
    for (int run = 0; run < 2; run++) {
      try (Jointly own = Jointly.open(saving)) {
        assertThat(own.compile(model).logZ(thetas)).isEqualTo(jointly.compile(model).logZ(thetas));
      }
    }
  }

  @Test
  void theTimeLimitCoversAWholeGrid() {
    Model model = new Field(16, 100, Boundary.ZERO, -1, 0.5, 0.5).model();
    double[] axis = new double[4000];
    Arrays.setAll(axis, i -> i);
    ParameterGrid grid = ParameterGrid.over("a", axis).and("b", axis);
    try (Jointly hurried = Jointly.open(Settings.defaults().withMaxTime("1s"))) {
      assertThatThrownBy(() -> grid.logZ(_ -> hurried.joint(model), ProgressListener.NONE))
          .isInstanceOf(TooCostlyException.class)
          .hasMessageContaining("a grid of");
    }
  }

  @Test
  void otherLatticesTakeTheGeneralPlan() {
    Model plain = new Field(6, 60, Boundary.ZERO, -1, 0.5, 0.5).model();
    for (Joint joint :
        List.of(
            jointly.joint(new Field(3, 60, Boundary.TORUS, -1, 0.5, 0.5).model()),
            jointly.joint(new Field(60, 3, Boundary.CYLINDER, -1, 0.5, 0.5).model()),
            jointly.joint(new Field(6, 60, Boundary.ZERO, -60, 30, 30).model()),
            jointly.joint(plain.withReference(Map.of("r1c1", "1"))),
            jointly.joint(plain, List.of(), Map.of("r1c1", "1")))) {
      assertThat(joint.plan().method()).isNotEqualTo(Method.LANCZOS);
    }
  }
}
