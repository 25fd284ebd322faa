package dev.jointly.internal.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jointly.BruteForce;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PossibleStatesTest {
  @Test
  void findsWhatEnumerationFinds() {
    Random random = new Random(11);
    int[] levels = {3, 3, 3, 3, 3, 3};
    Variables variables = Variables.numbered(levels, Integer::toString);
    Given fixed = Given.of(variables, Map.of("2", "1"));
    int impossible = 0;
    for (int trial = 0; trial < 300; trial++) {
      List<Factor> tables = new ArrayList<>();
      for (int t = 0; t < 10; t++) {
        tables.add(
            new Factor(
                random.ints(0, levels.length).distinct().limit(2).toArray(),
                random.doubles(9).map(u -> u < 0.35 ? Double.NEGATIVE_INFINITY : u).toArray()));
      }
      FactorGraph graph = new FactorGraph(levels, tables, 0);
      Optional<String> expected =
          BruteForce.states(levels).stream()
              .filter(y -> y[2] == 1 && Double.isFinite(graph.logWeight(y)))
              .findFirst()
              .map(Arrays::toString);
      impossible += expected.isEmpty() ? 1 : 0;
      assertThat(PossibleStates.first(tables, variables, fixed).map(Arrays::toString))
          .isEqualTo(expected);
    }
    assertThat(impossible).isBetween(20, 280);
  }
}
