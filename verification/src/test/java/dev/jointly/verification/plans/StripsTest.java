package dev.jointly.verification.plans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.Draws;
import dev.jointly.Joint;
import dev.jointly.Jointly;
import dev.jointly.LogZ;
import dev.jointly.Model;
import dev.jointly.Settings;
import dev.jointly.model.Boundary;
import dev.jointly.plan.Method;
import dev.jointly.verification.Backends;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Long homogeneous lattices, and draws through a sweep, on each backend. */
@ParameterizedClass
@MethodSource(Backends.USABLE)
class StripsTest {
  @AutoClose private final Jointly jointly;
  private final String backend;

  StripsTest(String backend) {
    this.backend = backend;
    jointly = Jointly.open(Settings.defaults().withBackend(backend));
  }

  private static double logZ(Lattice lattice, double alpha, double beta1, double beta2) {
    Lattice.Edge vertical = (graph, a, b) -> graph.coupling(a, b, beta1);
    Graphs graph = lattice.join(vertical, (own, a, b) -> own.coupling(a, b, beta2));
    lattice.wrapColumns(graph, vertical);
    return Transfer.of(lattice.field(graph, alpha).build(), 0).logZ();
  }

  @ParameterizedTest
  @CsvSource({"9, 60, -3.5, 1.76, 1.76", "5, 75, 4, -2, -2", "3, 48, 0, 0, 0"})
  void aGaussRuleAgreesWithTheTransferRecursion(
      int rows, int cols, double alpha, double beta1, double beta2) {
    Joint joint =
        jointly.joint(
            Model.lattice(rows, cols)
                .boundary(Boundary.CYLINDER)
                .alpha(alpha)
                .beta1(beta1)
                .beta2(beta2)
                .build());
    assertThat(joint.plan().method()).isEqualTo(Method.LANCZOS);
    LogZ found = joint.logZ();
    assertThat(found.backend()).isEqualTo(backend);
    assertThat(found.value())
        .isCloseTo(logZ(new Lattice(rows, cols), alpha, beta1, beta2), within(found.error()));
  }

  @Test
  void drawsThroughASweepHaveTheExactMarginsOfPairs() {
    Joint joint = jointly.joint(Model.lattice(13, 14).alpha(-0.5).beta1(-0.8).beta2(1.4).build());
    int count = 1000;
    Draws draws = joint.sample(count, 1);
    for (List<String> pair : List.of(List.of("r2c3", "r2c4"), List.of("r7c9", "r8c9"))) {
      double[] first = draws.column(pair.getFirst());
      double[] second = draws.column(pair.getLast());
      Arrays.setAll(first, i -> first[i] * second[i]);
      double both = joint.grid(pair).probabilities()[3];
      assertThat(Arrays.stream(first).sum())
          .isCloseTo(count * both, within(4 * Math.sqrt(count * both * (1 - both))));
    }
  }
}
