package dev.jointly.verification.plans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.Joint;
import dev.jointly.Jointly;
import dev.jointly.Marginals;
import dev.jointly.Model;
import dev.jointly.Settings;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.model.Boundary;
import dev.jointly.model.ModelBuilder;
import dev.jointly.verification.Backends;
import dev.jointly.verification.Seeds;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The public API on compatible models, against enumeration of the joint that they came from. */
@ParameterizedClass
@MethodSource(Backends.USABLE)
class ModelsTest {
  /** Log weights here are sums of a hundred terms at most, none far above 10. */
  private static final Offset<Double> ROUNDING = within(1e-12);

  @AutoClose private final Jointly jointly;

  ModelsTest(String backend) {
    jointly = Jointly.open(Settings.defaults().withBackend(backend));
  }

  private static List<String> names(IntStream variables) {
    return variables.mapToObj(v -> "v" + v).toList();
  }

  private static Map<String, String> named(Model model, int[] state) {
    Map<String, String> point = new HashMap<>();
    for (int v = 0; v < state.length; v++) {
      point.put("v" + v, model.variables().get(v).levelNames().get(state[v]));
    }
    return point;
  }

  private static int[] anyState(FactorGraph graph, SplittableRandom random) {
    return Arrays.stream(graph.levels()).map(random::nextInt).toArray();
  }

  private static FactorGraph anyGraph(SplittableRandom random) {
    Graphs graph = Graphs.upTo(random, 400, 2, 4);
    return graph.scatter(random, 2, 0, 2 * graph.count(), 3).build();
  }

  /** Each variable's conditional given all the others. */
  private static Model conditionalsOf(FactorGraph graph) {
    int count = graph.levels().length;
    List<String> names = names(IntStream.range(0, count));
    ModelBuilder<Model> builder = Model.builder();
    for (int v = 0; v < count; v++) {
      builder.variable(
          names.get(v),
          IntStream.range(0, graph.levels()[v]).mapToObj(l -> "l" + l).toArray(String[]::new));
    }
    for (String name : names) {
      builder
          .of(name)
          .given(names.stream().filter(other -> !other.equals(name)).toArray(String[]::new))
          .logDensity(state -> graph.logWeight(names.stream().mapToInt(state::index).toArray()));
    }
    return builder.build();
  }

  /** A network whose slopes agree, and the graph of its joint. */
  private record Network(Model model, FactorGraph graph) {
    static Network of(SplittableRandom random, int count) {
      double[] intercepts = random.doubles(count, -1, 1).toArray();
      double[][] slopes = new double[count][count];
      Graphs graph = Graphs.binary(count);
      for (int a = 0; a < count; a++) {
        graph.field(a, intercepts[a]);
        for (int b = 0; b < a; b++) {
          slopes[a][b] = random.nextBoolean() ? 0 : random.nextDouble(-1, 1);
          slopes[b][a] = slopes[a][b];
          graph.coupling(a, b, slopes[a][b]);
        }
      }
      List<String> names = names(IntStream.range(0, count));
      return new Network(
          Model.network(intercepts).names(names).coefficients(slopes).build(), graph.build());
    }
  }

  private static void assertMarginals(Joint joint, Case truth) {
    List<Marginals.Marginal> marginals = List.copyOf(joint.marginals().byName().values());
    assertThat(marginals).hasSameSizeAs(truth.marginals());
    for (int v = 0; v < marginals.size(); v++) {
      assertThat(marginals.get(v).probabilities()).containsExactly(truth.marginals()[v], ROUNDING);
    }
  }

  private void checkAnyReferenceAndOrder(Model model, FactorGraph graph, SplittableRandom random) {
    Case truth = Enumeration.of(graph, random);
    int count = graph.levels().length;
    for (int trial = 0; trial < 3; trial++) {
      int[] reference = anyState(graph, random);
      int[] order = Graphs.choose(random, count, trial == 0 ? 0 : count);
      Joint joint =
          jointly.joint(
              model.withReference(named(model, reference)), names(Arrays.stream(order)), Map.of());
      int[] state = anyState(graph, random);

      assertThat(joint.logZ().value())
          .isCloseTo(truth.logZ() - graph.logWeight(reference), ROUNDING);
      assertThat(joint.logDensity(named(model, state)))
          .isCloseTo(graph.logWeight(state) - truth.logZ(), ROUNDING);
      assertThat(joint.grid(names(truth.kept().stream().mapToInt(v -> v))).probabilities())
          .containsExactly(truth.margin(), ROUNDING);
      assertMarginals(joint, truth);
    }
  }

  @Test
  void densitiesAndMarginsDependOnNeitherTheReferenceNorTheOrder() {
    Seeds.random(
        20,
        random -> {
          FactorGraph graph = anyGraph(random);
          checkAnyReferenceAndOrder(conditionalsOf(graph), graph, random);
          Network network = Network.of(random, random.nextInt(2, 13));
          checkAnyReferenceAndOrder(network.model(), network.graph(), random);
        });
  }

  @Test
  void givenValuesDivideTheMargin() {
    Seeds.random(
        20,
        random -> {
          FactorGraph graph = anyGraph(random);
          Model model = conditionalsOf(graph);
          List<String> pair = names(Arrays.stream(Graphs.choose(random, graph.levels().length, 2)));
          Joint whole = jointly.joint(model);
          double[] both = whole.grid(pair).probabilities();
          Marginals.Marginal first = whole.marginals().of(pair.getFirst());
          int level = random.nextInt(first.levels().size());
          int row = both.length / first.levels().size();

          Joint given = jointly.joint(model, List.of(), Map.of(pair.getFirst(), "l" + level));

          assertThat(given.marginals().of(pair.getLast()).probabilities())
              .containsExactly(
                  Arrays.stream(both, level * row, (level + 1) * row)
                      .map(p -> p / first.probabilities()[level])
                      .toArray(),
                  ROUNDING);
        });
  }

  @ParameterizedTest
  @EnumSource
  void aMaskedLatticeHasBesagsJoint(Boundary boundary) {
    Seeds.random(8, random -> checkLattice(boundary, random));
  }

  private void checkLattice(Boundary boundary, SplittableRandom random) {
    int rows = random.nextInt(3, 5);
    int columns = random.nextInt(3, 5);
    boolean[][] inside = new boolean[rows][columns];
    double[][] alpha = new double[rows][];
    // The margin of one site all round holds the boundary, as a masked site does.
    int[][] number = new int[rows + 2][columns + 2];
    Arrays.stream(number).forEach(row -> Arrays.fill(row, -1));
    int count = 0;
    for (int i = 0; i < rows; i++) {
      alpha[i] = random.doubles(columns, -1, 1).toArray();
      for (int j = 0; j < columns; j++) {
        inside[i][j] = i == j || random.nextInt(6) > 0;
        number[i + 1][j + 1] = inside[i][j] ? count++ : -1;
      }
      number[i + 1][0] = boundary == Boundary.TORUS ? number[i + 1][columns] : -1;
    }
    if (boundary == Boundary.TORUS || boundary == Boundary.CYLINDER) {
      System.arraycopy(number[rows], 1, number[0], 1, columns);
    }
    double[] beta = random.doubles(2, -1, 1).toArray();
    Graphs graph = Graphs.binary(count);
    for (int i = 1; i <= rows + 1; i++) {
      for (int j = 1; j <= columns + 1; j++) {
        int[] neighbours = {number[i - 1][j], number[i][j - 1]};
        for (int side = 0; side < 2; side++) {
          int higher = Math.max(number[i][j], neighbours[side]);
          int lower = Math.min(number[i][j], neighbours[side]);
          if (lower >= 0) {
            graph.coupling(lower, higher, beta[side]);
          } else if (higher >= 0 && boundary == Boundary.ONE) {
            graph.field(higher, beta[side]);
          }
        }
        if (number[i][j] >= 0) {
          graph.field(number[i][j], alpha[i - 1][j - 1]);
        }
      }
    }
    Case truth = Enumeration.of(graph.build(), List.of());

    Joint joint =
        jointly.joint(
            Model.lattice(rows, columns)
                .alpha(alpha)
                .beta1(beta[0])
                .beta2(beta[1])
                .boundary(boundary)
                .mask(inside)
                .build());

    assertThat(joint.logZ().value()).isCloseTo(truth.logZ(), ROUNDING);
    assertMarginals(joint, truth);
  }
}
