package dev.jointly.internal.io;

import static dev.jointly.Assemblies.assemble;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.Model;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.oddsratio.Compatibility;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tables that are large enough to stay in their files. */
class MappedTablesTest extends FileTestBase {
  private static final int[] LEVELS = {53, 47, 59};
  private static final int[] ALL = {0, 1, 2};
  private static final double[] JOINT = new Random(6).doubles(53 * 47 * 59, 0.1, 1).toArray();

  /** The conditionals of the joint, but one of them from other weights, and scaled. */
  private Path model(int culprit, double[] weights, double scale) {
    Variables variables = Variables.numbered(LEVELS, v -> "v" + v);
    List<Map<String, Object>> conditionals = new ArrayList<>();
    for (int v : ALL) {
      int[] axes = {(v + 2) % 3, (v + 1) % 3, v};
      double[] table =
          Tables.restrict(new Factor(ALL, v == culprit ? weights : JOINT), axes, new int[3], LEVELS)
              .logValues();
      for (int start = 0; start < table.length; start += LEVELS[v]) {
        double sum =
            Arrays.stream(table, start, start + LEVELS[v]).sum() / (v == culprit ? scale : 1);
        IntStream.range(start, start + LEVELS[v]).forEach(cell -> table[cell] /= sum);
      }
      int[] shape = Arrays.stream(axes).map(axis -> LEVELS[axis]).toArray();
      conditionals.add(
          Map.of(
              "of",
              "v" + v,
              "given",
              variables.names(Arrays.copyOf(axes, 2)),
              "table",
              new ModelWriter.Table(shape, table)));
    }
    Path file = folder.resolve("model.yaml");
    new ModelWriter("", variables.list(), List.of(), Map.of(), conditionals).write(file);
    return file;
  }

  @Test
  void compatibleTablesAreMappedAndGiveTheirJoint() {
    Path file = model(1, JOINT, 1.005);
    assertThat(((ConditionalSet) ModelFile.read(file)).conditionals())
        .allMatch(conditional -> conditional.pieces().getFirst().mapped().isPresent());
    assertThat(assemble(Model.read(file)).graph().logWeight(new int[] {52, 46, 58}))
        .isCloseTo(Math.log(JOINT[JOINT.length - 1] / JOINT[0]), within(1e-12));
  }

  @Test
  void aTermThatOnlyTwoTablesShareIsStillCompared() {
    for (int culprit : ALL) {
      int partner = (culprit + 1) % 3;
      int[] state = new int[3];
      double[] weights = JOINT.clone();
      for (int cell = 0; cell < weights.length; cell++) {
        Tables.locate(cell, ALL, LEVELS, state);
        weights[cell] *= state[culprit] == 40 && state[partner] == 7 ? 1 + 1e-8 : 1;
      }
      Compatibility result = Model.read(model(culprit, weights, 1)).check();
      assertThat(result.conflictCount()).isEqualTo(1);
      assertThat(result.conflicts().getFirst().at())
          .isEqualTo(Map.of("v" + culprit, "40", "v" + partner, "7"));
    }
  }

  @Test
  void aWrongSumIsNamedAsInASmallTable() {
    assertThatThrownBy(() -> Model.read(model(2, JOINT, 1.02)))
        .hasMessageContainingAll(".npy", "sum to 1.02");
  }
}
