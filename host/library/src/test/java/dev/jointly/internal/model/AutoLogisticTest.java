package dev.jointly.internal.model;

import static dev.jointly.Assemblies.assemble;
import static dev.jointly.BruteForce.assertWeights;
import static dev.jointly.BruteForce.declare;
import static dev.jointly.BruteForce.names;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.Model;
import dev.jointly.error.BadInputException;
import dev.jointly.internal.compatibility.Assembly;
import dev.jointly.model.Boundary;
import dev.jointly.model.LatticeBuilder;
import dev.jointly.model.ModelBuilder;
import dev.jointly.model.NetworkBuilder;
import dev.jointly.oddsratio.Conflict;
import dev.jointly.variable.Variable;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntBinaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AutoLogisticTest {
  private static double[][] matrix(Random random, int rows, int cols) {
    return Stream.generate(() -> random.doubles(cols, -1, 1).toArray())
        .limit(rows)
        .toArray(double[][]::new);
  }

  @RepeatedTest(20)
  void aNetworkBehavesAsItsRegressionsWrittenOut(RepetitionInfo repetition) {
    Random random = new Random(104729L * repetition.getCurrentRepetition());
    double[] intercepts = random.doubles(5, -1, 1).toArray();
    double[][] slopes = matrix(random, 5, 5);
    ModelBuilder<Model> builder = declare(2, 2, 2, 2, 2);
    for (int j = 0; j < 5; j++) {
      StringBuilder logit = new StringBuilder().append(intercepts[j]);
      for (int k = 0; k < 5; k++) {
        slopes[j][k] = j == k || random.nextInt(3) == 0 ? 0 : slopes[j][k];
        logit.append(j == k ? "" : " + " + slopes[j][k] + "*v" + k);
      }
      builder.of("v" + j).logit(logit.toString());
    }
    Map<String, String> reference = Map.of("v" + random.nextInt(2), "1", "v3", "1");
    Model general = builder.build().withReference(reference);
    Model network =
        Model.network(intercepts)
            .names(List.of(names(0, 1, 2, 3, 4)))
            .coefficients(slopes)
            .build()
            .withReference(reference);

    assertThat(network.check().conflicts().stream().map(Conflict::variables))
        .isEqualTo(general.check().conflicts().stream().map(Conflict::variables).toList());
    List<String> order = List.of(names(random.ints(0, 5).distinct().limit(2).toArray()));
    Assembly expected = assemble(general, order, Map.of());
    assertWeights(assemble(network, order, Map.of()), expected.graph()::logWeight);
    assertWeights(
        assemble(network, order, Map.of("v2", "1", "v3", "0")), expected.graph()::logWeight);
    assertThat(assemble(network, order, Map.of()).logDenominator(0).orElseThrow())
        .isCloseTo(expected.logDenominator(0).orElseThrow(), within(1e-12));
    Map<String, String> at = Map.of("v2", "1", "v3", "0", "v4", "1");
    assertThat(network.decompose().get(2).logOddsRatio(at))
        .isCloseTo(slopes[2][4] - slopes[2][3], within(1e-12));
  }

  @Test
  void aLargeSparseNetworkIsCheckedLocally() {
    NetworkBuilder<Model> chain = Model.network(new double[10_000]);
    for (int v = 1; v < 10_000; v++) {
      chain.slope(v, v - 1, 0.5).slope(v - 1, v, 0.5);
    }
    assertThat(assemble(chain.build()).graph().factors()).hasSize(9_999);
    List<Conflict> conflicts = chain.slope(7000, 20, -0.125).build().check().conflicts();
    assertThat(conflicts).extracting(Conflict::variables).containsExactly(List.of("x21", "x7001"));
    assertThat(conflicts.getFirst().gap()).isEqualTo(0.125);
    assertThat(conflicts.getFirst().kind()).isEqualTo(Conflict.Kind.NUMERICAL);
  }

  @ParameterizedTest
  @EnumSource(Boundary.class)
  void latticesOfEverySmallSizeHaveBesagsJoint(Boundary boundary) {
    Random random = new Random(5);
    for (int rows = 1; rows <= 3; rows++) {
      for (int cols = 1; cols <= 3; cols++) {
        assertLattice(boundary, rows, cols, false, random);
        assertLattice(boundary, rows, cols, true, random);
      }
    }
  }

  private static void assertLattice(
      Boundary boundary, int rows, int cols, boolean masked, Random random) {
    boolean ones = boundary == Boundary.ONE;
    double[][] alpha = matrix(random, rows, cols);
    double[][] beta1 = matrix(random, rows, cols);
    double[][] beta2 = matrix(random, rows, cols);
    boolean[][] mask = new boolean[rows][cols];
    int[][] variable = new int[rows][cols];
    for (int site = 0, count = 0; site < rows * cols; site++) {
      boolean inside = !masked || site == 0 || random.nextBoolean();
      mask[site / cols][site % cols] = inside;
      variable[site / cols][site % cols] = inside ? count++ : -1;
    }
    LatticeBuilder<Model> builder = Model.lattice(rows, cols).boundary(boundary).mask(mask);
    builder.alpha(alpha).beta1(beta1).beta2(beta2);
    if (ones) {
      builder.beta1(0.3).beta2(-0.7);
    }
    assertWeights(
        assemble(builder.build()),
        y -> {
          IntBinaryOperator x =
              (i, j) -> {
                boolean torus = boundary == Boundary.TORUS;
                int r = torus || boundary == Boundary.CYLINDER ? Math.floorMod(i, rows) : i;
                int c = torus ? Math.floorMod(j, cols) : j;
                boolean inside = r >= 0 && r < rows && c >= 0 && c < cols && mask[r][c];
                return inside ? y[variable[r][c]] : ones ? 1 : 0;
              };
          double sum = 0;
          for (int i = 0; i < rows + (ones ? 1 : 0); i++) {
            for (int j = 0; j < cols + (ones ? 1 : 0); j++) {
              sum +=
                  x.applyAsInt(i, j)
                      * ((i < rows && j < cols ? alpha[i][j] : 0)
                          + (ones ? 0.3 : beta1[i][j]) * x.applyAsInt(i - 1, j)
                          + (ones ? -0.7 : beta2[i][j]) * x.applyAsInt(i, j - 1));
            }
          }
          return sum;
        });
  }

  @Test
  void sitesAreNamedInRowMajorOrderAndZeroCouplingsAreDropped() {
    Model model = Model.lattice(2, 2).beta2(1).build();
    assertThat(model.variables())
        .extracting(Variable::name)
        .containsExactly("r1c1", "r1c2", "r2c1", "r2c2");
    assertThat(assemble(model).graph().factors()).hasSize(2);
  }

  @Test
  void aBoundaryOfOnesDoesNotGuessItsCouplings() {
    LatticeBuilder<Model> builder =
        Model.lattice(1, 2).boundary(Boundary.ONE).beta2(new double[][] {{1, 2}});
    assertThatThrownBy(builder::build)
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("beta2", "r1c2");
  }
}
