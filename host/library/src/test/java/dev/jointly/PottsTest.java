package dev.jointly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.Engine;
import dev.jointly.internal.engine.schedule.Plan;
import dev.jointly.internal.engine.schedule.Scheduler;
import dev.jointly.model.Boundary;
import dev.jointly.model.LatticeBuilder;
import dev.jointly.plan.Method;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PottsTest {
  @AutoClose private final Jointly jointly = Jointly.open(Settings.defaults());

  private record Grid(int rows, int cols, Boundary boundary, int masked) {
    String name(int site) {
      return "r" + (site / cols + 1) + "c" + (site % cols + 1);
    }

    /** The sufficient statistics of a state, by parameter. Only beta2 is shared. */
    Map<String, Double> statistics(int[] y) {
      Map<String, Double> counts = new HashMap<>();
      for (int site = 0; site < y.length; site++) {
        int above =
            site >= cols ? site - cols : boundary == Boundary.ZERO ? -1 : site + y.length - cols;
        int left = site % cols > 0 ? site - 1 : boundary == Boundary.TORUS ? site + cols - 1 : -1;
        if (site != masked) {
          counts.merge("alpha:" + y[site], 1.0, Double::sum);
          if (above >= 0 && above != masked && above != site && y[above] == y[site]) {
            counts.put("beta1:" + name(site), 1.0);
          }
          if (left >= 0 && left != masked && y[left] == y[site]) {
            counts.merge("beta2", 1.0, Double::sum);
          }
        }
      }
      return counts;
    }
  }

  @ParameterizedTest
  @CsvSource({
    "2, 3, ZERO, 3, -1",
    "3, 2, CYLINDER, 3, 4",
    "2, 3, TORUS, 3, -1",
    "1, 4, TORUS, 4, -1",
    "3, 3, TORUS, 2, 4"
  })
  void sumsAndGradientsAreThoseOfEveryState(
      int rows, int cols, Boundary boundary, int levels, int masked) {
    Grid grid = new Grid(rows, cols, boundary, masked);
    Random random = new Random(rows + cols);
    Map<String, Double> theta = new HashMap<>(Map.of("beta2", -0.6));
    double[] alpha = random.doubles(levels, -1, 1).toArray();
    IntStream.range(0, levels).forEach(level -> theta.put("alpha:" + level, alpha[level]));
    double[][] beta1 = new double[rows][cols];
    boolean[][] inside = new boolean[rows][cols];
    for (int site = 0; site < rows * cols; site++) {
      beta1[site / cols][site % cols] = random.nextDouble(-1, 2);
      theta.put("beta1:" + grid.name(site), beta1[site / cols][site % cols]);
      inside[site / cols][site % cols] = site != masked;
    }
    Model model =
        Model.lattice(rows, cols)
            .categorical(alpha)
            .beta1(beta1)
            .beta2(-0.6)
            .boundary(boundary)
            .mask(inside)
            .build()
            .withReference(Map.of(grid.name(0), "1", grid.name(3), String.valueOf(levels - 1)));
    JointOptions options = JointOptions.defaults().withGiven(Map.of(grid.name(1), "1"));
    int[] y = new int[rows * cols];
    y[0] = 1;
    y[1] = 1;
    y[3] = levels - 1;
    Map<String, Double> origin = grid.statistics(y);

    double z = 0;
    Map<String, Double> sums = new HashMap<>();
    double[] corner = new double[levels];
    for (int state = 0; state < Math.powExact(levels, y.length); state++) {
      for (int site = 0, rest = state; site < y.length; site++, rest /= levels) {
        y[site] = rest % levels;
      }
      if (y[1] == 1 && (masked < 0 || y[masked] == 0)) {
        Map<String, Double> counts = grid.statistics(y);
        origin.forEach((name, count) -> counts.merge(name, -count, Double::sum));
        double weight =
            Math.exp(
                theta.entrySet().stream()
                    .mapToDouble(e -> e.getValue() * counts.getOrDefault(e.getKey(), 0.0))
                    .sum());
        z += weight;
        corner[y[0]] += weight;
        counts.forEach((name, count) -> sums.merge(name, weight * count, Double::sum));
      }
    }

    double total = z;
    Joint joint = jointly.joint(model, options);
    assertThat(joint.logZ().value()).isCloseTo(Math.log(z), within(1e-12));
    assertThat(joint.marginals().of("r1c1").probabilities())
        .containsExactly(Arrays.stream(corner).map(mass -> mass / total).toArray(), within(1e-12));
    Gradient gradient = jointly.compile(model, options).gradient();
    assertThat(gradient.logZ().value()).isCloseTo(Math.log(z), within(1e-12));
    assertThat(gradient.byName().keySet()).containsAll(sums.keySet());
    gradient
        .byName()
        .forEach((name, value) ->
            assertThat(value)
                .as(name)
                .isCloseTo(sums.getOrDefault(name, 0.0) / total, within(1e-12)));
  }

  @Test
  void theDenominatorHasEachSitesConditionalAtTheReferencePoint() {
    Model model = Model.lattice(1, 2).categorical(0, 1, 2).beta2(0.5).build();
    LogZ logZ = jointly.joint(model).logZ();
    double density = 0.5 - Math.log(Math.exp(0.5) + Math.exp(1) + Math.exp(2));
    assertThat(logZ.logDenominator().orElseThrow())
        .isCloseTo(logZ.value() + 2 * density, within(1e-13));
    assertThat(model.decompose().getFirst().logOddsRatio(Map.of("r1c1", "2", "r1c2", "2")))
        .isCloseTo(1, within(1e-13));
  }

  @Test
  void aMissingSiteIsPredictedFromItsNeighbours() {
    Model model = Model.lattice(1, 3).categorical(0, 0, 0).beta2(Math.log(2)).build();
    Sites sites = Sites.of(new double[][] {{2, Double.NaN, 2}});
    assertThat(Predictions.of(jointly, model, JointOptions.defaults(), sites).probabilities()[0])
        .containsExactly(new double[] {1 / 6.0, 1 / 6.0, 4 / 6.0}, within(1e-14));
  }

  @Test
  void drawsFromASweptLatticeHaveItsPairsMarginals() {
    Model model =
        Model.lattice(8, 40).categorical(0, 0.4, -0.3, 0.2).beta1(-0.8).beta2(1.1).build();
    try (Scheduler scheduler = new Scheduler("scalar", 1, false)) {
      Plan plan =
          new Engine(scheduler, 1L << 30, 60).plan(Assemblies.assemble(model).graph(), Goal.DRAWS);
      assertThat(plan.programs().getFirst().method()).isEqualTo(Method.SWEEP);
    }
    Joint joint = jointly.joint(model);
    Draws draws = joint.sample(4000, 1);
    PairwiseMarginals pairs = joint.pairwiseMarginals();
    for (String other : new String[] {"r3c9", "r4c8", "r2c8", "r3c7"}) {
      double[] first = draws.column("r3c8");
      double[] second = draws.column(other);
      double[][] shares = new double[4][4];
      IntStream.range(0, 4000).forEach(i -> shares[(int) first[i]][(int) second[i]] += 1 / 4000.0);
      for (int level = 0; level < 4; level++) {
        assertThat(shares[level]).containsExactly(pairs.of("r3c8", other)[level], within(0.03));
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "categorical, levels: 3, alpha: [0, 1] | a list of 3 numbers",
        "categorical, levels: 2, alpha: 1 | a list of 2 numbers",
        "categorical, levels: 2, alpha: [[0, 1], [1, 0]] | a list of 2 numbers",
        "categorical, levels: 1, alpha: [0] | levels",
        "categorical, alpha: [0, 1] | levels",
        "categorical, levels: 2, alpha: [0, 1], boundary: one | no boundary of ones",
        "bernoulli, levels: 2, alpha: 0 | levels is for the family categorical"
      })
  void whatHasNoMeaningIsRefused(String keys, String message, @TempDir Path folder)
      throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("m.yaml"),
            "lattice: {rows: 2, cols: 2, beta1: 1, beta2: 1, family: " + keys + "}");
    assertThatThrownBy(() -> Model.read(file))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void theBuilderRefusesOtherInterceptsAndMissingCouplings() {
    LatticeBuilder<Model> builder = Model.lattice(1, 2).categorical(0, 1, 2);
    assertThatThrownBy(builder.beta2(new double[][] {{0, Double.NaN}})::build)
        .hasMessageContaining("beta2 at r1c2 is missing");
    assertThatThrownBy(builder.alpha(1)::build).hasMessageContaining("no other intercept");
  }
}
