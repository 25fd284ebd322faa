package dev.jointly.internal.repair;

import static dev.jointly.Assemblies.assemble;
import static dev.jointly.BruteForce.names;
import static dev.jointly.RandomTables.joint;
import static dev.jointly.RandomTables.others;
import static dev.jointly.RandomTables.probabilities;
import static dev.jointly.RandomTables.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.Model;
import dev.jointly.internal.io.ModelFile;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.ConditionalSetBuilder;
import dev.jointly.internal.model.Specification;
import dev.jointly.model.ModelBuilder;
import dev.jointly.oddsratio.Compatibility.Verdict;
import dev.jointly.repair.Repair;
import dev.jointly.variable.Levels;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NearestTablesTest {
  private record Stated(int[] block, int[] summed, double[] table) {}

  private static Repair repair(int[] levels, List<Stated> tables) {
    ModelBuilder<Specification> model = new ConditionalSetBuilder<>(Function.identity());
    IntStream.range(0, levels.length)
        .forEach(v -> model.variable("v" + v, Levels.numbered(levels[v])));
    for (Stated stated : tables) {
      model
          .of(names(stated.block()))
          .given(names(others(levels, stated.block(), stated.summed())))
          .marginalOver(names(stated.summed()))
          .table(stated.table());
    }
    return NearestTables.repair((ConditionalSet) model.build());
  }

  private static Path write(Path folder, String text) throws IOException {
    return Files.writeString(folder.resolve("model.yaml"), text);
  }

  private static double divergence(double[] joint, int[] levels, List<Stated> tables) {
    double sum = 0;
    for (Stated stated : tables) {
      double[] g = stated.table();
      double[] p = table(joint, levels, stated.block(), stated.summed());
      sum +=
          IntStream.range(0, g.length)
              .filter(i -> g[i] > 0)
              .mapToDouble(i -> g[i] * Math.log(g[i] / p[i]))
              .sum();
    }
    return sum;
  }

  @Test
  void everyRepairIsCompatibleAndALocalMinimumOfTheDivergence(@TempDir Path folder)
      throws IOException {
    Random random = new Random(5);
    int minima = 0;
    for (int trial = 0; trial < 120; trial++) {
      int[] levels = random.ints(2 + random.nextInt(2), 2, 4).toArray();
      double zeros = trial % 3 == 0 ? 0.3 : 0;
      boolean partial = trial % 4 == 1;
      List<Stated> tables = new ArrayList<>();
      for (int v = 0; v < levels.length; v++) {
        int[] block =
            IntStream.of(v, trial % 2 == 0 ? random.nextInt(levels.length) : v)
                .distinct()
                .toArray();
        int[] summed =
            Arrays.stream(others(levels, block))
                .filter(_ -> partial && random.nextBoolean())
                .toArray();
        tables.add(
            new Stated(block, summed, table(joint(random, levels, zeros), levels, block, summed)));
      }
      Repair repair = repair(levels, tables);
      Model fixed = Model.read(write(folder, repair.text()));
      assertThat(fixed.check().verdict()).as("trial %s", trial).isEqualTo(Verdict.COMPATIBLE);
      if (zeros == 0 && !partial) {
        assertThat(fixed.check().unique()).contains(true);
      }
      double[] joint =
          fixed.check().unique().orElseThrow() ? probabilities(assemble(fixed)) : new double[1];
      if (Arrays.stream(joint).allMatch(p -> p > 0)) {
        minima++;
        double least = divergence(joint, levels, tables);
        assertThat(
                repair.cost().getOrDefault("divergence", Map.of()).values().stream()
                    .mapToDouble(d -> d)
                    .sum())
            .isCloseTo(least, within(1e-9));
        for (int nudge = 0; nudge < 10; nudge++) {
          double[] near =
              Arrays.stream(joint).map(p -> p * (1 + 1e-5 * random.nextGaussian())).toArray();
          assertThat(divergence(near, levels, tables))
              .as("trial %s", trial)
              .isGreaterThan(least - 1e-13);
        }
      }
    }
    assertThat(minima).isGreaterThan(60);
  }

  @Test
  void twoTablesOfOneVariableAreAveragedAtEachValueOfACovariate(@TempDir Path folder)
      throws IOException {
    String yaml =
        """
        variables: {a: [no, yes], b: binary}
        covariates: {site: [x, y]}
        reference: {a: yes}
        conditionals:
          - {of: a, given: [site], table: [[0.5, 0.5], [1, 0]]}
          - {of: a, table: [0.75, 0.25]}
          - {of: b, family: bernoulli, p: 0.5}
        """;
    Repair repair = NearestTables.repair((ConditionalSet) ModelFile.read(write(folder, yaml)));
    assertThat(repair.kept()).containsExactly("b");
    assertThat(repair.changes())
        .extracting(Repair.Change::gained)
        .containsExactly(List.of(), List.of("site"));
    Model fixed = Model.read(write(folder, repair.text()));
    assertThat(probabilities(assemble(fixed, List.of(), Map.of("site", "y", "b", "0"))))
        .containsExactly(new double[] {0.875, 0.125}, within(1e-10));
    assertThat(assemble(fixed, List.of(), Map.of("site", "x")).referenceLevels())
        .containsEntry("a", "yes");
  }
}
