package dev.jointly;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.fit.Fit;
import dev.jointly.model.Boundary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LatticeFitTest {
  private static final Jointly JOINTLY = Jointly.open(Settings.defaults().withBackend("scalar"));

  @TempDir Path folder;

  @AfterAll
  static void close() {
    JOINTLY.close();
  }

  private static double[][] wetness(int rows, int cols) {
    Random random = new Random(7);
    return Stream.generate(() -> random.doubles(cols, 10, 12).toArray())
        .limit(rows)
        .toArray(double[][]::new);
  }

  /** With alpha −12, beta1 0.4, beta2 0.8 and a slope of 1 on the wetness, by Gibbs sweeps. */
  private static double[][] field(int rows, int cols) {
    Random random = new Random(3);
    double[][] wet = wetness(rows, cols);
    double[][] x = new double[rows + 2][cols + 2];
    for (int step = 0; step < 40 * rows * cols; step++) {
      int i = 1 + step / cols % rows;
      int j = 1 + step % cols;
      double logit =
          wet[i - 1][j - 1]
              - 12
              + 0.4 * (x[i - 1][j] + x[i + 1][j])
              + 0.8 * (x[i][j - 1] + x[i][j + 1]);
      x[i][j] = random.nextDouble() < 1 / (1 + Math.exp(-logit)) ? 1 : 0;
    }
    return Stream.of(x)
        .skip(1)
        .limit(rows)
        .map(row -> Arrays.copyOfRange(row, 1, cols + 1))
        .toArray(double[][]::new);
  }

  @Test
  void bothEstimatesRecoverSimulatedParameters() {
    Fit fit = JOINTLY.fitLattice(Sites.of(field(5, 300)).withCovariate("wet", wetness(5, 300)));
    Map.of("alpha", -12.0, "beta1", 0.4, "beta2", 0.8, "wet", 1.0)
        .forEach((name, truth) -> {
          Fit.Estimate exact = fit.parameter(name);
          Fit.Estimate pseudo = Objects.requireNonNull(fit.pseudo().get(name));
          assertEquals(truth, exact.estimate(), 3 * exact.se(), name);
          assertEquals(exact.estimate(), pseudo.estimate(), exact.se(), name);
          assertEquals(1, pseudo.se() / exact.se(), 0.15, name);
        });
  }

  @Test
  void theScoreAndInformationMatchEnumeration() {
    double[][] grid = {{1, 1, 0, 0}, {1, 0, 0, 1}, {0, 0, 1, 1}};
    Fit fit = JOINTLY.fitLattice(Sites.of(grid));
    double[] theta =
        fit.parameters().values().stream().mapToDouble(Fit.Estimate::estimate).toArray();
    double[][] sums = new double[4][4];
    for (int x = 0; x < 1 << 12; x++) {
      int[] t = {
        Integer.bitCount(x), Integer.bitCount(x & x >> 4), Integer.bitCount(x & x >> 1 & 0x777), 1
      };
      double weight = Math.exp(theta[0] * t[0] + theta[1] * t[1] + theta[2] * t[2]);
      for (int k = 0; k < 16; k++) {
        sums[k / 4][k % 4] += weight * t[k / 4] * t[k % 4];
      }
    }
    double[] observed = {6, 2, 2};
    double[][] c = new double[3][3];
    for (int k = 0; k < 9; k++) {
      assertEquals(observed[k / 3], sums[k / 3][3] / sums[3][3], 1e-6);
      c[k / 3][k % 3] = sums[k / 3][k % 3] / sums[3][3] - observed[k / 3] * observed[k % 3];
    }
    double minor = c[1][1] * c[2][2] - c[1][2] * c[1][2];
    double explained =
        (c[0][1] * c[0][1] * c[2][2]
                - 2 * c[0][1] * c[0][2] * c[1][2]
                + c[0][2] * c[0][2] * c[1][1])
            / minor;
    assertEquals(1 / Math.sqrt(c[0][0] - explained), fit.parameter("alpha").se(), 1e-4);
  }

  @Test
  void theWrittenModelHasTheSameLikelihoodOnEveryBoundary() {
    double[][] grid = field(4, 12);
    double[][] mask = new double[4][12];
    Stream.of(mask).forEach(row -> Arrays.fill(row, 1));
    mask[1][3] = 0;
    grid[2][5] = Double.NaN;
    Map<String, String> point = new HashMap<>();
    for (int s = 0; s < 48; s++) {
      if (mask[s / 12][s % 12] == 1) {
        point.put("r" + (s / 12 + 1) + "c" + (s % 12 + 1), grid[s / 12][s % 12] == 1 ? "1" : "0");
      }
    }
    for (Boundary boundary : Boundary.values()) {
      Fit fit =
          JOINTLY.fitLattice(
              Sites.of(grid)
                  .withMask(mask)
                  .withCovariate("wet", wetness(4, 12))
                  .withBoundary(boundary));
      fit.write(folder.resolve("fit.yaml"));
      Joint joint = JOINTLY.joint(Model.read(folder.resolve("fit.yaml")));
      double chance = 0;
      for (String level : List.of("0", "1")) {
        point.put("r3c6", level);
        chance += Math.exp(joint.logDensity(point));
      }
      assertEquals(Math.log(chance), fit.likelihood().orElseThrow().logLikelihood(), 1e-9);
      assertEquals(46, fit.rowsUsed());
    }
  }

  @Test
  void aLongFileAndAGridOfWordsGiveTheSameFit() throws IOException {
    double[][] grid = field(4, 12);
    StringBuilder tall = new StringBuilder("y,x,v\n");
    StringBuilder wide = new StringBuilder();
    for (int s = 0; s < 48; s++) {
      String word = grid[s / 12][s % 12] == 1 ? "Y" : "N";
      tall.append(s / 12).append(',').append(s % 12 + 5).append(',').append(word).append('\n');
      wide.append(word).append(s % 12 == 11 ? '\n' : ';');
    }
    Path file = folder.resolve("data.csv");
    Map<String, Fit.Estimate> expected = JOINTLY.fitLattice(Sites.of(grid)).parameters();
    assertEquals(
        expected, JOINTLY.fitLattice(Sites.read(Files.writeString(file, wide))).parameters());
    Data data = Data.read(Files.writeString(file, tall));
    assertEquals(
        expected, JOINTLY.fitLattice(Sites.of(data, "y", "x", "v", List.of())).parameters());

    Data twice = Data.read(Files.writeString(file, tall + "0,6,N\n"));
    String message =
        assertThrows(BadInputException.class, () -> Sites.of(twice, "y", "x", "v", List.of()))
            .toString();
    assertTrue(message.contains(":50: the site with y=0 and x=6 is repeated"), message);
    Files.writeString(file, "0,1,0\n1,1\n");
    message = assertThrows(BadInputException.class, () -> Sites.read(file)).toString();
    assertTrue(message.contains(":2: this row has 2 cells"), message);
    Files.writeString(file, "?,1,0\n1,1,0\n");
    message = assertThrows(BadInputException.class, () -> Sites.read(file)).toString();
    assertTrue(message.contains("'?', which is not a number"), message);
  }

  @Test
  void noEstimateIsGivenWhereNoneIsFinite() {
    Sites apart = Sites.of(new double[][] {{1, 1, 0, 0, 1}, {0, 0, 1, 0, 0}, {0, 0, 0, 1, 1}});
    for (FitMethod method : FitMethod.values()) {
      String message =
          assertThrows(NoJointException.class, () -> JOINTLY.fitLattice(apart, method)).toString();
      assertTrue(message.contains("beta1"), message);
    }
  }

  @Test
  void aCouplingWithNoKnownPairOfSitesIsNamed() {
    double none = Double.NaN;
    Sites oneRow =
        Sites.of(new double[][] {{1, 1, 0, 0, 1, 0}, {none, none, none, none, none, none}});
    String message =
        assertThrows(NoJointException.class, () -> JOINTLY.fitLattice(oneRow)).toString();
    assertTrue(message.contains("no estimate of beta1"), message);
  }

  @Test
  void missingSitesCanHideADirectionThatRisesPastAMaximum() {
    // By enumeration there is a maximum of −5.682, and the likelihood rises elsewhere to −5.419.
    double none = Double.NaN;
    Sites sparse = Sites.of(new double[][] {{0, none, 1, 0}, {none, 1, none, 0}, {1, 0, 0, 0}});
    String message =
        assertThrows(NoJointException.class, () -> JOINTLY.fitLattice(sparse)).toString();
    assertTrue(message.contains("no bound"), message);
  }

  @Test
  void aWideLatticeIsRefusedAndPseudoLikelihoodFitsIt() {
    Sites wide = Sites.of(field(60, 60));
    String message =
        assertThrows(NoAnswerException.class, () -> JOINTLY.fitLattice(wide)).toString();
    assertTrue(message.contains("use FitMethod.PSEUDO"), message);
    assertEquals(
        0.8, JOINTLY.fitLattice(wide, FitMethod.PSEUDO).parameter("beta2").estimate(), 0.25);
  }
}
