package dev.jointly;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.jointly.error.NoJointException;
import dev.jointly.fit.Fit;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.variable.Range;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

class FamilyFitTest {
  private static final Jointly JOINTLY = Jointly.open(Settings.defaults().withBackend("scalar"));
  private static final String PAIR =
      """
      variables: {a: %1$s, b: %1$s}
      conditionals:
        - {formula: "a ~ %3$s", family: %2$s}
        - {formula: "b ~ a", family: %2$s}
      """;

  @TempDir Path folder;

  @AfterAll
  static void close() {
    JOINTLY.close();
  }

  private Model family(String text) throws IOException {
    return Model.read(Files.writeString(folder.resolve("family.yaml"), text));
  }

  private static Data pairs(double[][] rows) {
    return Data.of(List.of("a", "b"), rows);
  }

  @Test
  void normalRegressionsHaveTheLeastSquaresEstimates() throws IOException {
    Random random = new Random(1);
    int n = 40;
    double[][] rows = new double[n][];
    double[] sums = new double[5];
    for (int r = 0; r < n; r++) {
      double a = random.nextGaussian(500, 30);
      double b = random.nextGaussian(0.01 * a, 0.2);
      rows[r] = new double[] {a, b};
      double[] terms = {a, b, a * a, a * b, b * b};
      Arrays.setAll(sums, k -> sums[k] + terms[k] / n);
    }
    double aa = sums[2] - sums[0] * sums[0];
    double ab = sums[3] - sums[0] * sums[1];
    double bb = sums[4] - sums[1] * sums[1];
    Fit fit = JOINTLY.fitJoint(family(PAIR.formatted("real", "normal", "b")), pairs(rows));
    assertEquals(List.of("The constraints determine 1 parameter from the others."), fit.notes());
    assertEquals(ab / aa, fit.parameter("b~a").estimate(), 1e-8);
    assertEquals(ab / bb, fit.parameter("a~b").estimate(), 1e-4);
    assertEquals(Math.sqrt((bb - ab * ab / aa) / (n * aa)), fit.parameter("b~a").se(), 1e-6);
    assertEquals(Math.sqrt((aa - ab * ab / bb) / (n * bb)), fit.parameter("a~b").se(), 1e-2);
    assertEquals(
        -n * (1 + Math.log(2 * Math.PI) + Math.log(aa * bb - ab * ab) / 2),
        fit.likelihood().orElseThrow().logLikelihood(),
        1e-8);
    fit.write(folder.resolve("fit.yaml"));
    assertEquals(
        fit.likelihood().orElseThrow().logZ(),
        JOINTLY.joint(Model.read(folder.resolve("fit.yaml"))).logZ().value(),
        1e-7);
  }

  @Test
  void logisticRegressionsWithEmptyCellsAgreeWithTheNetwork() throws IOException {
    double nan = Double.NaN;
    Data data =
        pairs(
            new double[][] {
              {0, 0}, {0, 0}, {0, 1}, {1, 0}, {1, 1}, {1, 1}, {1, nan}, {nan, 0}, {nan, nan}
            });
    Fit family = JOINTLY.fitJoint(family(PAIR.formatted("binary", "bernoulli", "b")), data);
    Fit network = JOINTLY.fitNetwork(data);
    assertEquals(8, family.rowsUsed());
    assertEquals(network.parameter("a:b").estimate(), family.parameter("b~a").estimate(), 1e-6);
    assertEquals(network.parameter("a:b").se(), family.parameter("a~b").se(), 1e-4);
  }

  @Test
  void aFamilyWithNoJointOrNoEstimateIsRefused() throws IOException {
    Data data = pairs(new double[][] {{0, 0}, {0, 0}, {0, 1}, {1, 1}, {1, 1}});
    Model conflicting = family(PAIR.formatted("real", "normal", "b + I(b^2)"));
    assertThrows(NoJointException.class, () -> JOINTLY.fitJoint(conflicting, data));
    Model separated = family(PAIR.formatted("binary", "bernoulli", "b"));
    String message =
        assertThrows(NoJointException.class, () -> JOINTLY.fitJoint(separated, data)).toString();
    assertTrue(message.contains("no finite estimate"), message);
  }

  @Test
  void aBinaryVariableMayBeWrittenWithAnyTwoValues() throws IOException {
    String rows = "a,b\nyes,2\nyes,2\nyes,2\nyes,1\nno,2\nno,1\nno,1\n";
    Data data = Data.read(Files.writeString(folder.resolve("data.csv"), rows));
    Fit fit = JOINTLY.fitJoint(family(PAIR.formatted("binary", "bernoulli", "b")), data);
    assertEquals(Math.log(6), fit.parameter("a~b").estimate(), 1e-6);
    assertEquals(Math.log(0.5), fit.parameter("a~1").estimate(), 1e-6);
    assertEquals(Map.of("a", "yes", "b", "2"), fit.ones());
  }

  @Test
  void aConstantResponseIsNamedUnlessItHasAnEstimate() throws IOException {
    Data data = pairs(new double[][] {{0, 1}, {1, 1}, {1, 1}});
    for (Model model :
        List.of(
            family(PAIR.formatted("real", "normal", "b")),
            family(PAIR.formatted("binary", "bernoulli", "b")))) {
      String message =
          assertThrows(NoJointException.class, () -> JOINTLY.fitJoint(model, data)).toString();
      assertTrue(message.contains("b is constant"), message);
    }
    Model count =
        family(
"""
variables: {b: count}
covariates: {a: real}
conditionals: [{formula: "b ~ 1 + offset(a)", family: poisson}]
""");
    assertEquals(
        Math.log(3 / (1 + 2 * Math.E)),
        JOINTLY.fitJoint(count, data).parameter("b~1").estimate(),
        1e-6);
  }

  @Test
  void theEstimatesDoNotDependOnTheOriginOrTheUnits() throws IOException {
    // About their means these have variances of 2 and a covariance of 1.6.
    double[][] plain = {{-2, -1}, {-1, -2}, {0, 1}, {1, 0}, {2, 2}};
    Model model = family(PAIR.formatted("real", "normal", "b"));
    for (double[] scale : new double[][] {{52, 0.003}, {7e10, 4e9}}) {
      double[][] rows = new double[plain.length][];
      Arrays.setAll(
          rows,
          r ->
              new double[] {
                scale[0] + scale[1] * plain[r][0], scale[1] * plain[r][1] - 2 * scale[0]
              });
      Fit fit = JOINTLY.fitJoint(model, pairs(rows));
      assertEquals(0.8, fit.parameter("b~a").estimate(), 1e-5);
      assertEquals(
          -5 * (1 + Math.log(2 * Math.PI * 1.2 * scale[1] * scale[1])),
          fit.likelihood().orElseThrow().logLikelihood(),
          1e-6);
    }
    Model alone = family("variables: {a: real}\nconditionals: [{formula: a ~ 1, family: normal}]");
    Fit large = JOINTLY.fitJoint(alone, pairs(new double[][] {{3e11, 0}, {5e11, 0}}));
    assertEquals(4e11, large.parameter("a~1").estimate(), 1e6);
  }

  @Test
  void columnsThatNearlyDetermineEachOtherKeepTheirDigits() throws IOException {
    // The residuals are orthogonal to 1 and to a, and their mean square is 2.8e-10.
    double[] residuals = {2e-5, -1e-5, -2e-5, -1e-5, 2e-5};
    double[][] rows = new double[residuals.length][];
    Arrays.setAll(rows, r -> new double[] {r - 2, 1 + 3 * (r - 2) + residuals[r]});
    Model regression =
        Model.builder().real("b").covariate("a", Range.REAL).formula("b ~ a", "normal").build();
    double conditional = -2.5 * (1 + Math.log(2 * Math.PI * 2.8e-10));
    Map.of(
            regression,
            conditional,
            family(PAIR.formatted("real", "normal", "b")),
            conditional - 2.5 * (1 + Math.log(4 * Math.PI)))
        .forEach((model, logLikelihood) -> {
          Fit fit = JOINTLY.fitJoint(model, pairs(rows));
          assertEquals(logLikelihood, fit.likelihood().orElseThrow().logLikelihood(), 1e-7);
          assertEquals(3, fit.parameter("b~a").estimate(), 1e-10);
          assertEquals(Math.sqrt(2.8e-11), fit.parameter("b~a").se(), 1e-9);
        });
  }

  @Test
  void repeatedRowsCountAsOftenAsTheyOccur() throws IOException {
    int[] counts = {700, 100, 300, 900};
    double[][] rows =
        IntStream.range(0, 4)
            .boxed()
            .flatMap(cell ->
                Collections.nCopies(counts[cell], new double[] {cell >> 1, cell & 1}).stream())
            .toArray(double[][]::new);
    Fit fit = JOINTLY.fitJoint(family(PAIR.formatted("binary", "bernoulli", "b")), pairs(rows));
    assertEquals(2000, fit.rowsUsed());
    // Woolf's formula for a log odds ratio.
    assertEquals(Math.log(21), fit.parameter("a~b").estimate(), 1e-8);
    assertEquals(
        Math.sqrt(IntStream.of(counts).mapToDouble(n -> 1.0 / n).sum()),
        fit.parameter("a~b").se(),
        1e-6);
  }

  private Model normal(String mean) throws IOException {
    return family(
        "variables: {a: real}\nparameters: [%s]\nconditionals: [{of: a, family: normal, mean: '%s', sd: 1}]"
            .formatted(mean.contains("q") ? "p, q" : "p", mean));
  }

  @Test
  void aStartWithNoSlopeIsLeft() throws IOException {
    Data data = pairs(new double[][] {{3, 0}, {4, 0}, {5, 0}});
    assertEquals(
        2, Math.abs(JOINTLY.fitJoint(normal("p^2"), data).parameter("p").estimate()), 1e-6);
  }

  @Test
  void aLowerMaximumIsLeftForTheHighest() throws IOException {
    // The cubic turns at p = 1, where it is −2, and reaches the mean of −18 only at p = −3.
    Data low = pairs(new double[][] {{-17, 0}, {-19, 0}});
    assertEquals(-3, JOINTLY.fitJoint(normal("p^3 - 3*p"), low).parameter("p").estimate(), 1e-6);

    Model peak =
        family(
            """
            variables: {a: real}
            covariates: {b: real}
            parameters: [p]
            conditionals: [{of: a, family: normal, mean: '4*exp(-4*(b - p)^2)', sd: 1}]
            """);
    Fit fit = JOINTLY.fitJoint(peak, pairs(new double[][] {{2, 0}, {1, 7.5}, {3, 8}, {1, 8.5}}));
    assertEquals(8, fit.parameter("p").estimate(), 1e-5);
    assertTrue(fit.notes().toString().contains("several maxima"), fit.notes().toString());
  }

  @Test
  void emptyCellsCanHideAHigherMaximumOfTheOtherSign() throws IOException {
    double nan = Double.NaN;
    double[][] rows = {
      {1, 1}, {1, -1.1}, {-1, 1}, {-1, -1}, {3, nan}, {3, nan}, {-3, nan}, {-3, nan}, {nan, 3},
      {nan, 3}, {nan, -3}, {nan, -3}
    };
    Fit fit = JOINTLY.fitJoint(family(PAIR.formatted("real", "normal", "b")), pairs(rows));
    // From R's optim. With a positive correlation the maximum is −34.92997.
    assertEquals(-34.85087, fit.likelihood().orElseThrow().logLikelihood(), 1e-5);
  }

  @Test
  void whatTheDataDoNotDetermineIsNamed() throws IOException {
    double nan = Double.NaN;
    Data line = pairs(new double[][] {{3, 1}, {5, 2}, {9, 4}, {11, 5}});
    Map<String, Executable> fits =
        Map.of(
            "determine p and q", () -> JOINTLY.fitJoint(normal("p*q"), line),
            "sigma.a falls to 0",
                () ->
                    JOINTLY.fitJoint(
                        family(
                            """
                            variables: {a: real}
                            covariates: {b: real}
                            conditionals: [{formula: a ~ b, family: normal}]
                            """),
                        line),
            "no estimate of b~a",
                () ->
                    JOINTLY.fitJoint(
                        family(PAIR.formatted("real", "normal", "b")),
                        pairs(new double[][] {{1, nan}, {2, nan}, {4, nan}, {nan, 0}, {nan, 3}})));
    fits.forEach((cause, fit) -> {
      String message = assertThrows(NoJointException.class, fit).toString();
      assertTrue(message.contains(cause), message);
    });
  }

  @Test
  void theSampleSizeOfOneRowIsItsCountOfValues() throws IOException {
    List<String> sites = List.of("s0", "s1", "s2", "s3", "s4");
    StringBuilder text = new StringBuilder("parameters: [p]\nvariables:\n");
    sites.forEach(site -> text.append("  %s: binary\n".formatted(site)));
    text.append("conditionals:\n");
    sites.forEach(site -> text.append("- {of: %s, family: bernoulli, logit: p}\n".formatted(site)));
    Fit fit =
        JOINTLY.fitJoint(family(text.toString()), Data.of(sites, new double[][] {{1, 0, 0, 1, 0}}));
    assertEquals(
        Math.log(5) - 2 * Math.log(0.16 * Math.pow(0.6, 3)),
        fit.likelihood().orElseThrow().bic(),
        1e-8);
  }

  @Test
  void aComparisonHasASlopeForEachOfItsValues() throws IOException {
    Model model =
        family(
            "covariates: {g: [low, mid, high]}\n"
                + PAIR.formatted("binary", "bernoulli", "b:I(g == 'mid')"));
    assertEquals(Compatibility.Verdict.COMPATIBLE, JOINTLY.check(model).verdict());
  }

  @Test
  void aGroupOfOneRowHasItsEstimate() throws IOException {
    Model model =
        family(
            "variables: {b: count}\ncovariates: {a: binary}\n"
                + "conditionals: [{formula: b ~ a, family: poisson}]");
    Data data = pairs(new double[][] {{0, 1}, {0, 3}, {0, 0}, {0, 2}, {0, 5}, {1, 4}});
    Fit.Estimate slope = JOINTLY.fitJoint(model, data).parameter("b~a");
    assertEquals(Math.log(4 / 2.2), slope.estimate(), 1e-6);
    assertEquals(Math.sqrt(1.0 / 11 + 1.0 / 4), slope.se(), 1e-4);
  }
}
