package dev.jointly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.model.Boundary;
import dev.jointly.model.FactorBuilder;
import dev.jointly.model.NetworkBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Compiled networks, lattices and factor graphs, against sums over every state. */
class CompiledModelTest {
  private static final Jointly JOINTLY = Jointly.open(Settings.defaults().withBackend("scalar"));

  @AfterAll
  static void close() {
    JOINTLY.close();
  }

  /** Holds a model to the exponential family whose states have these sufficient statistics. */
  private static void assertFamily(CompiledModel model, List<double[]> statistics, Random random) {
    int p = model.parameterNames().size();
    double[][] thetas = {model.parameters(), new double[p], random.doubles(p, -2, 2).toArray()};
    ValuesAndGradients batch = model.logZAndGradient(thetas);
    for (int m = 0; m < thetas.length; m++) {
      double[] theta = thetas[m];
      double z = 0;
      double[] mean = new double[p];
      double[][] square = new double[p][p];
      for (double[] t : statistics) {
        double weight = Math.exp(IntStream.range(0, p).mapToDouble(k -> theta[k] * t[k]).sum());
        z += weight;
        for (int k = 0; k < p * p; k++) {
          mean[k / p] += k % p == 0 ? weight * t[k / p] : 0;
          square[k / p][k % p] += weight * t[k / p] * t[k % p];
        }
      }
      ValueAndGradient at = model.logZAndGradient(theta);
      double[][] hessian = model.hessian(theta);
      assertThat(new double[] {at.value(), model.logZ(theta), batch.values()[m]})
          .containsExactly(new double[] {Math.log(z), Math.log(z), Math.log(z)}, within(1e-11));
      for (int j = 0; j < p; j++) {
        assertThat(at.gradient()[j]).isCloseTo(mean[j] / z, within(1e-11));
        assertThat(batch.gradients()[m][j]).isCloseTo(mean[j] / z, within(1e-11));
        for (int k = 0; k < p; k++) {
          assertThat(hessian[j][k])
              .isCloseTo(square[j][k] / z - mean[j] * mean[k] / z / z, within(1e-9));
        }
      }
    }
  }

  @Test
  void answersThatWouldNotFitTheHeapAreRefused() {
    double[] theta = new double[50_000];
    CompiledModel model =
        JOINTLY.compile(
            Model.factors().variable("a", theta.length).factor(List.of("a"), theta).build());
    double[][] thetas = new double[100_000][];
    Arrays.fill(thetas, theta);
    Data column = Data.of(List.of("f1:a=0"), new double[thetas.length][1]);
    assertThatThrownBy(() -> model.hessian(theta))
        .isInstanceOf(NoAnswerException.class)
        .hasMessageContainingAll("the Hessian of 50", "half of the Java heap");
    assertThatThrownBy(() -> model.logZAndGradient(thetas)).hasMessageContaining("Java heap");
    assertThatThrownBy(() -> model.logZ(column)).hasMessageContaining("Java heap");
  }

  @Test
  void theVarianceOfALatticeWithRareGapsKeepsItsDigits() {
    CompiledModel model = JOINTLY.compile(Model.lattice(4, 30).alpha(40).beta1(0).beta2(0).build());
    assertThat(model.hessian(model.parameters())[0][0] / Math.exp(-40))
        .isCloseTo(120, within(1e-6));
  }

  @Test
  void aHugeNegativeMaskActsAsAZero() {
    FactorBuilder<Model> builder = Model.factors();
    Random random = new Random(0);
    for (int a = 0; a < 7; a++) {
      builder.variable("v" + a, 2);
      for (int b = 0; b < a; b++) {
        builder.factor(List.of("v" + a, "v" + b), random.doubles(4).toArray());
      }
    }
    CompiledModel model = JOINTLY.compile(builder.build());
    double[] theta = model.parameters();
    theta[1] = Double.NEGATIVE_INFINITY;
    double[] expected = model.hessian(theta)[5];
    theta[1] = -1e30;
    assertThat(model.hessian(theta)[5]).containsExactly(expected, within(1e-12));
  }

  @Test
  void logWeightsTooLargeForTheirProbabilitiesAreRefused() {
    CompiledModel model =
        JOINTLY.compile(Model.network(0, 0).slope(0, 1, 1).slope(1, 0, 1).build());
    double[][] thetas = {{0, 0, 0}, {1e17, 0, 1}};
    assertThat(model.logZ(thetas)[1]).isEqualTo(1e17);
    assertThatThrownBy(() -> model.logZAndGradient(thetas))
        .isInstanceOf(NoAnswerException.class)
        .hasMessageContainingAll("row 2", "too few digits");
    assertThatThrownBy(() -> model.hessian(thetas[1])).hasMessageContaining("too few digits");
    assertThatThrownBy(() -> model.logZAndGradient(thetas[1]))
        .hasMessageContaining("too few digits");
    Joint joint = JOINTLY.joint(Model.network(1e17, 0).build().withReference(Map.of("x1", "1")));
    assertThatThrownBy(joint::marginals).hasMessageContaining("too few digits");
    assertThatThrownBy(() -> joint.logDensity(Map.of("x1", "1", "x2", "0")))
        .hasMessageContaining("too few digits");
  }

  @Test
  void aNetworkIsMeasuredFromItsReferenceGivenSomeVariables() {
    Random random = new Random(1);
    for (int trial = 0; trial < 20; trial++) {
      int n = 1 + random.nextInt(6);
      NetworkBuilder<Model> builder = Model.network(random.doubles(n, -1, 1).toArray());
      List<Integer> terms = new ArrayList<>(IntStream.range(0, n).mapToObj(v -> 1 << v).toList());
      for (int i = 0; i < n; i++) {
        for (int j = i + 1; j < n; j++) {
          if (random.nextBoolean()) {
            double slope = random.nextInt(3) - 1;
            builder.slope(i, j, slope).slope(j, i, slope);
            terms.add(1 << i | 1 << j);
          }
        }
      }
      int reference = random.nextInt(1 << n);
      int fixed = random.nextBoolean() ? 0 : random.nextInt(1 << n);
      Model model = builder.build().withReference(bits(reference, (1 << n) - 1));
      JointOptions options = JointOptions.defaults().withGiven(bits(~reference, fixed));
      int origin = reference ^ fixed;
      List<double[]> statistics =
          IntStream.range(0, 1 << n)
              .filter(y -> ((y ^ origin) & fixed) == 0)
              .mapToObj(y ->
                  terms.stream()
                      .mapToDouble(t -> ((y & t) == t ? 1 : 0) - ((origin & t) == t ? 1 : 0))
                      .toArray())
              .toList();
      CompiledModel compiled = JOINTLY.compile(model, options);
      assertFamily(compiled, statistics, random);
      assertThat(compiled.gradient().logZ().value())
          .isCloseTo(JOINTLY.joint(model, options).logZ().value(), within(1e-12));
    }
  }

  private static Map<String, String> bits(int values, int which) {
    Map<String, String> named = new HashMap<>();
    for (int v = 0; which >> v > 0; v++) {
      if ((which >> v & 1) == 1) {
        named.put("x" + (v + 1), String.valueOf(values >> v & 1));
      }
    }
    return named;
  }

  @ParameterizedTest
  @EnumSource(Boundary.class)
  void aLatticeHasItsThreeParametersEvenAtZero(Boundary boundary) {
    Random random = new Random(2);
    for (int rows = 1; rows <= 3; rows++) {
      int cols = 3;
      double[][] wet = new double[rows][];
      Arrays.setAll(wet, _ -> random.doubles(cols).toArray());
      CompiledModel model =
          JOINTLY.compile(
              Model.lattice(rows, cols)
                  .beta2(0.4)
                  .covariate("wet", wet, -1)
                  .boundary(boundary)
                  .build());
      assertThat(model.parameterNames()).containsExactly("alpha", "beta1", "beta2", "wet");
      List<double[]> statistics = new ArrayList<>();
      for (int y = 0; y < 1 << (rows * cols); y++) {
        statistics.add(latticeStatistics(y, wet, boundary));
      }
      assertFamily(model, statistics, random);
    }
  }

  private static double[] latticeStatistics(int y, double[][] wet, Boundary boundary) {
    int rows = wet.length;
    int cols = wet[0].length;
    int edge = boundary == Boundary.ONE ? 1 : 0;
    boolean ring = boundary == Boundary.CYLINDER || boundary == Boundary.TORUS;
    double[] t = new double[4];
    for (int i = 0; i < rows; i++) {
      for (int j = 0; j < cols; j++) {
        if ((y >> (i * cols + j) & 1) == 1) {
          t[0]++;
          t[1] += i > 0 || ring ? y >> ((i + rows - 1) % rows * cols + j) & 1 : edge;
          t[1] += i == rows - 1 ? edge : 0;
          t[2] +=
              j > 0 || boundary == Boundary.TORUS
                  ? y >> (i * cols + (j + cols - 1) % cols) & 1
                  : edge;
          t[2] += j == cols - 1 ? edge : 0;
          t[3] += wet[i][j];
        }
      }
    }
    return t;
  }

  @Test
  void aMatrixOfCoefficientsIsNotTiedByItsValues() {
    double[][] ones = {{1, 1}, {1, 1}};
    CompiledModel model = JOINTLY.compile(Model.lattice(2, 2).alpha(-1).beta1(ones).build());
    assertThat(model.parameterNames())
        .containsExactly("alpha", "beta1:r2c1", "beta1:r2c2", "beta2");
    assertThat(model.logZ(model.parameters(Map.of("beta1:r2c2", 0.0))))
        .isCloseTo(Math.log(1 + 3 / Math.E) + 2 * Math.log1p(1 / Math.E), within(1e-12));
  }

  private static Model twoTables() {
    return Model.factors()
        .variable("a", 2)
        .variable("b", List.of("low", "mid", "high"))
        .factor(List.of("b", "a"), 0, 1, 2, 0.5, -1, 0)
        .factor(List.of("a"), 0.3, 0.3)
        .build();
  }

  @Test
  void aFactorGraphsParametersAreItsLogValues() {
    for (Map<String, String> given : List.of(Map.<String, String>of(), Map.of("a", "1"))) {
      CompiledModel model = JOINTLY.compile(twoTables(), JointOptions.defaults().withGiven(given));
      assertThat(model.parameterNames())
          .startsWith("f1:b=low:a=0", "f1:b=low:a=1")
          .endsWith("f2:a=1");
      List<double[]> statistics = new ArrayList<>();
      for (int cell = given.size(); cell < 6; cell += 1 + given.size()) {
        double[] t = new double[8];
        t[cell] = 1;
        t[6 + cell % 2] = 1;
        statistics.add(t);
      }
      assertFamily(model, statistics, new Random(3));
    }
  }

  @Test
  void aBadThetaNamesItsParameterAndItsRow() {
    CompiledModel model = JOINTLY.compile(twoTables());
    assertThatThrownBy(() -> model.logZ(new double[7]))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("none for f2:a=1");
    double[] nan = model.parameters(Map.of("f2:a=0", Double.NaN));
    assertThatThrownBy(() -> model.hessian(nan)).hasMessageContaining("f2:a=0 is missing or NaN");
    assertThatThrownBy(() -> model.logZ(new double[][] {model.parameters(), nan}))
        .hasMessageContainingAll("row 2", "f2:a=0");
    double zero = Double.NEGATIVE_INFINITY;
    assertThat(model.gradient().byName().get("f2:a=0")).isPositive();
    assertThat(model.logZAndGradient(model.parameters(Map.of("f2:a=0", zero))).gradient())
        .endsWith(new double[] {0, 1}, within(1e-12));
    double[] nothing = model.parameters(Map.of("f2:a=0", zero, "f2:a=1", zero));
    assertThatThrownBy(() -> model.logZAndGradient(new double[][] {model.parameters(), nothing}))
        .isInstanceOf(NoJointException.class)
        .hasMessageContainingAll("row 2", "f2:a=0");
  }

  @Test
  void aTableOfParametersMayAddAnEdgeFromEitherEnd() {
    Data thetas = Data.of(List.of("x2:x1"), new double[][] {{0}, {Math.log(5)}});
    CompiledModel model = JOINTLY.compile(Model.network(0, 0).build());
    assertThatThrownBy(() -> model.logZ(thetas)).hasMessageContaining("x2:x1");
    assertThat(model.withEdges(thetas.names()).logZ(thetas))
        .containsExactly(new double[] {Math.log(4), Math.log(8)}, within(1e-12));
  }
}
