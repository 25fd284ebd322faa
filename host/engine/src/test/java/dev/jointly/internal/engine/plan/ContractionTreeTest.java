package dev.jointly.internal.engine.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.run.Job;
import dev.jointly.internal.engine.run.ProgramRun;
import dev.jointly.internal.engine.run.SampleBuffer;
import dev.jointly.internal.engine.run.Subtotal;
import dev.jointly.internal.engine.run.Sums;
import dev.jointly.kernels.Backend;
import dev.jointly.kernels.Workspace;
import dev.jointly.kernels.scalar.ScalarBackend;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Regrouped and sliced trees against the plain elimination that they come from. */
class ContractionTreeTest {
  /** The longest graphs take several regions. */
  @ParameterizedTest
  @ValueSource(ints = {9, 14, 30, 61, 250, 700})
  void regroupingAndSlicingKeepEverySum(int variables) {
    FactorGraph graph = band(variables);
    Structure structure = new Structure(graph);
    for (Goal goal : List.of(Goal.MARGINALS, Goal.margin(List.of(5, 2)))) {
      ContractionForest plain = eliminate(structure, goal);
      Sums expected = sum(graph, plain, goal);
      ContractionTree tree = new ContractionTree(structure, plain);

      tree.regroup(1e6, 0.02);

      assertThat(written(structure, tree.forest())).isLessThan(written(structure, plain));
      for (int slices = 0; slices < (goal.marginals() ? 3 : 1); slices++) {
        Sums sums = sum(graph, tree.forest(), goal);
        assertThat(sums.logZ()).isCloseTo(expected.logZ(), within(1e-10));
        assertThat(sums.margin()).containsExactly(expected.margin(), within(1e-11));
        for (int v = 0; goal.marginals() && v < variables; v++) {
          assertThat(sums.marginals()[v]).containsExactly(expected.marginals()[v], within(1e-11));
        }
        assertThat(tree.slice()).isTrue();
      }
    }
  }

  /** Terms on two and three nearby variables of two to four levels. */
  private static FactorGraph band(int variables) {
    Random random = new Random(variables);
    int[] levels = random.ints(variables, 2, 5).toArray();
    List<Factor> factors = new ArrayList<>();
    for (int f = 0; f < 3 * variables; f++) {
      int from = Math.min(f / 3, variables - 6);
      int[] scope = random.ints(from, from + 6).distinct().limit(2 + f % 3 / 2).toArray();
      int cells = Arrays.stream(scope).map(v -> levels[v]).reduce(1, Math::multiplyExact);
      factors.add(new Factor(scope, random.doubles(cells, -2, 2).toArray()));
    }
    return new FactorGraph(levels, factors, 0);
  }

  private static ContractionForest eliminate(Structure structure, Goal goal) {
    InteractionGraph neighbours = new InteractionGraph(structure);
    EliminationOrder order =
        FrontalOrders.of(neighbours, goal.keeps(neighbours.count())).getFirst();
    return new BucketElimination(structure, order.variables(), new int[0])
        .eliminate(order.bits().length)
        .multiplyRemaining();
  }

  private static long written(Structure structure, ContractionForest forest) {
    return Arrays.stream(ProgramCompiler.of(structure, forest, Goal.LOG_Z, Long.MAX_VALUE).sizes())
        .sum();
  }

  private static Sums sum(FactorGraph graph, ContractionForest forest, Goal goal) {
    Program program = ProgramCompiler.of(new Structure(graph), forest, goal, Long.MAX_VALUE);
    Job job = new Job(graph, program, goal, SampleBuffer.empty());
    Subtotal subtotal = new Subtotal(job);
    try (Backend backend = new ScalarBackend();
        Workspace workspace = backend.open(program.entries(), program.bytes())) {
      new ProgramRun(job, workspace, 0, subtotal).sumTo(job.slices(), _ -> {}, () -> {});
    }
    return subtotal.finish().orElseThrow();
  }
}
