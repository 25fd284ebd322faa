package dev.jointly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.error.NoAnswerException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParameterGridTest {
  @AutoClose private final Jointly jointly = Jointly.open(Settings.defaults());

  @Test
  void givesLogZOfAFamilyRowByRow() {
    Model pair =
        Model.builder()
            .binary("x", "y")
            .parameters("a", "b")
            .of("x")
            .logit("a + b*y")
            .of("y")
            .logit("a + b*x")
            .build();
    ParameterGrid grid = ParameterGrid.over("a", -1, 1e-7).and("b", 0, 0.5, 2);
    List<LogZ> surface = grid.logZ(jointly, pair);

    assertThat(grid.point(4)).containsExactly(Map.entry("a", 1e-7), Map.entry("b", 0.5));
    assertThat(surface).hasSize(6);
    for (int i = 0; i < 6; i++) {
      double a = i < 3 ? -1 : 1e-7;
      double b = new double[] {0, 0.5, 2}[i % 3];
      assertThat(surface.get(i).value())
          .isCloseTo(Math.log(1 + 2 * Math.exp(a) + Math.exp(2 * a + b)), within(1e-13));
    }
  }

  @Test
  void integratesAContinuousFamily() {
    Model normal = Model.builder().real("y").parameters("m").of("y").normal("m", "1").build();
    assertThat(ParameterGrid.over("m", 0, 2).logZ(jointly, normal).getLast().value())
        .isCloseTo(2 + Math.log(2 * Math.PI) / 2, within(1e-9));
  }

  @Test
  void limitsTheTimeOfTheWholeGrid() {
    Model model = CheckpointTest.networks(0.125, 26);
    Settings settings = Settings.defaults().withBackend("scalar");
    double one;
    try (Jointly scalar = Jointly.open(settings)) {
      one = Objects.requireNonNull(scalar.joint(model).plan().predictedSeconds().get("scalar"));
    }
    try (Jointly limited = Jointly.open(settings.withMaxTime(Units.duration(3 * one)))) {
      ParameterGrid grid = ParameterGrid.over("a", 1, 2, 3, 4);
      assertThatThrownBy(() -> grid.logZ(_ -> limited.joint(model), ProgressListener.NONE))
          .isInstanceOf(NoAnswerException.class);
    }
  }

  @ParameterizedTest
  @CsvSource({"8, 48", "16, 16"})
  void manySumsPayForCompilingTheKernelsOnce(int rows, int cols) {
    Model model = Model.lattice(rows, cols).beta1(0.5).beta2(0.5).build();
    Settings once = Settings.defaults().withBackend("simd").withOneOff(true);
    double one;
    try (Jointly cold = Jointly.open(once)) {
      one = Objects.requireNonNull(cold.joint(model).plan().predictedSeconds().get("simd"));
    }
    double[] axis = IntStream.range(0, 60).asDoubleStream().toArray();
    ProgressListener stop =
        (_, _) -> {
          throw new CancellationException();
        };
    try (Jointly limited = Jointly.open(once.withMaxTime(Units.duration(40 * one)))) {
      CompiledModel compiled = limited.withProgress(stop).compile(model);
      assertThatThrownBy(() -> compiled.logZ(new double[axis.length][3]))
          .isInstanceOf(CancellationException.class);
      assertThatThrownBy(() -> ParameterGrid.over("a", axis).logZ(_ -> limited.joint(model), stop))
          .isInstanceOf(CancellationException.class);
    }
  }

  @Test
  void refusesBadAxes() {
    assertThatThrownBy(() -> ParameterGrid.over("a", 1).and("a", 2)).hasMessageContaining("twice");
    assertThatThrownBy(() -> ParameterGrid.over("a")).hasMessageContaining("at least one");
    assertThatThrownBy(() -> ParameterGrid.over("a", Double.NaN)).hasMessageContaining("finite");
  }
}
