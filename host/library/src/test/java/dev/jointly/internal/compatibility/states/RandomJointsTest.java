package dev.jointly.internal.compatibility.states;

import static dev.jointly.Assemblies.assemble;
import static dev.jointly.BruteForce.declare;
import static dev.jointly.BruteForce.index;
import static dev.jointly.BruteForce.states;
import static dev.jointly.BruteForce.variations;
import static dev.jointly.RandomTables.add;
import static dev.jointly.RandomTables.fullConditionals;
import static dev.jointly.RandomTables.joint;
import static dev.jointly.RandomTables.others;
import static dev.jointly.RandomTables.probabilities;
import static dev.jointly.RandomTables.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.Model;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.model.ModelBuilder;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.oddsratio.Compatibility.Verdict;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.ojalgo.matrix.decomposition.SingularValue;
import org.ojalgo.matrix.store.RawStore;

/** Seeded random joints with zeros, against enumeration and the rank of the defining equations. */
class RandomJointsTest {
  @Test
  void fullConditionalsGiveAJointBackIfItsStatesAreConnected() {
    Random random = new Random(1);
    int unique = 0;
    for (int trial = 0; trial < 300; trial++) {
      int[] levels = random.ints(2 + random.nextInt(3), 2, 4).toArray();
      double[] joint = joint(random, levels, 0.8 * random.nextDouble());
      Model model = fullConditionals(levels, joint);
      assertThat(model.check().unique()).as("trial %s", trial).contains(isConnected(joint, levels));
      if (isConnected(joint, levels)) {
        unique++;
        assertThat(probabilities(assemble(model))).containsExactly(joint, within(1e-12));
        int first = IntStream.range(0, joint.length).filter(s -> joint[s] > 0).min().orElseThrow();
        assertThat(index(assemble(model).reference().orElseThrow(), levels)).isEqualTo(first);
      }
    }
    assertThat(unique).isBetween(100, 290);
  }

  @Test
  void anyBlocksAndMarginsOfAJointAreCompatibleAndUniqueByRank() {
    Random random = new Random(2);
    int unique = 0;
    for (int trial = 0; trial < 400; trial++) {
      int[] levels = random.ints(2 + random.nextInt(2), 2, 4).toArray();
      double[] joint = joint(random, levels, random.nextBoolean() ? 0 : 0.4);
      ModelBuilder<Model> builder = declare(levels);
      List<double[]> equations = new ArrayList<>();
      for (int count = 1 + random.nextInt(4); count > 0; count--) {
        int[] block = random.ints(1 + random.nextInt(2), 0, levels.length).distinct().toArray();
        int[] summed =
            Arrays.stream(others(levels, block)).filter(_ -> random.nextBoolean()).toArray();
        add(builder, joint, levels, block, summed);
        addEquations(equations, joint, levels, block, summed);
      }
      Model model = builder.build();
      Compatibility result = model.check();
      assertThat(result.verdict()).as("trial %s: %s", trial, result).isEqualTo(Verdict.COMPATIBLE);
      if (Arrays.stream(joint).allMatch(p -> p > 0)) {
        assertThat(result.unique())
            .as("trial %s", trial)
            .contains(rank(equations) == joint.length - 1);
      }
      if (result.unique().orElseThrow()) {
        unique++;
        assertThat(probabilities(assemble(model)))
            .as("trial %s", trial)
            .containsExactly(joint, within(1e-10));
      }
    }
    assertThat(unique).isBetween(100, 350);
  }

  @Test
  void conditionalsOfTwoJointsHaveOnlyJointsThatGiveThemBack() {
    Random random = new Random(3);
    int[] seen = new int[2];
    for (int trial = 0; trial < 400; trial++) {
      int[] levels = random.ints(2, 2, 5).toArray();
      double[] first = joint(random, levels, 0.55);
      double[] second = Arrays.stream(first).map(p -> p * (1 + random.nextInt(2))).toArray();
      Model model = fullConditionals(levels, first, second);
      Compatibility result = model.check();
      assertThat(result.verdict()).isNotEqualTo(Verdict.UNDECIDED);
      if (result.verdict() == Verdict.INCOMPATIBLE) {
        seen[0]++;
        assertThat(result.conflicts().getFirst().gap() / Math.log(2) + 0.5)
            .satisfies(doublings -> assertThat(doublings % 1).isCloseTo(0.5, within(1e-9)));
      } else if (result.unique().orElseThrow()) {
        seen[1]++;
        List<double[]> equations = new ArrayList<>();
        addEquations(equations, first, levels, new int[] {0});
        addEquations(equations, second, levels, new int[] {1});
        double[] found = probabilities(assemble(model));
        equations.forEach(row -> assertThat(Vectors.dot(row, found)).isCloseTo(0, within(1e-12)));
      }
    }
    assertThat(Arrays.stream(seen).min().orElseThrow()).isGreaterThan(30);
  }

  /** p(cell) − g(cell)·p(condition) = 0 for each cell. */
  private static void addEquations(
      List<double[]> equations, double[] joint, int[] levels, int[] block, int... summed) {
    double[] table = table(joint, levels, block, summed);
    int entry = 0;
    for (int[] condition :
        variations(new int[levels.length], others(levels, block, summed), levels)) {
      List<int[]> cells = variations(condition, block, levels);
      for (int[] cell : cells) {
        double[] row = new double[joint.length];
        for (int[] other : cells) {
          for (int[] state : variations(other, summed, levels)) {
            row[index(state, levels)] = (Arrays.equals(other, cell) ? 1 : 0) - table[entry];
          }
        }
        equations.add(row);
        entry++;
      }
    }
  }

  private static long rank(List<double[]> rows) {
    RawStore matrix = RawStore.wrap(rows.toArray(double[][]::new));
    SingularValue<Double> decomposition = SingularValue.R064.make(matrix);
    decomposition.decompose(matrix);
    return decomposition.countSignificant(1e-10);
  }

  private static boolean isConnected(double[] joint, int[] levels) {
    List<int[]> left = new ArrayList<>(states(levels));
    left.removeIf(state -> joint[index(state, levels)] == 0);
    List<int[]> frontier = new ArrayList<>(List.<int[]>of(left.removeLast()));
    while (!frontier.isEmpty()) {
      int[] from = frontier.removeLast();
      List<int[]> near =
          left.stream()
              .filter(
                  to -> IntStream.range(0, to.length).filter(v -> to[v] != from[v]).count() == 1)
              .toList();
      left.removeAll(near);
      frontier.addAll(near);
    }
    return left.isEmpty();
  }
}
