package dev.jointly.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The commands that rest on a compiled model, on models with closed forms. */
class GradientCommandsTest {
  private Path folder;

  @BeforeEach
  void useFolder(@TempDir Path temporary) {
    folder = temporary;
  }

  private void write(String name, String text) throws IOException {
    Files.writeString(folder.resolve(name), text);
  }

  private JsonNode json(String line) {
    Run run = Run.of(folder, line + " --json");
    assertThat(run.err()).isEmpty();
    return run.json();
  }

  private static void assertNumber(JsonNode answer, String path, double expected) {
    assertThat(answer.at(path).asDouble()).as(path).isCloseTo(expected, within(1e-9));
  }

  private List<String[]> predictions(String line) throws IOException {
    json("predict " + line + " -o #out.csv");
    return Files.readAllLines(folder.resolve("out.csv")).stream().map(l -> l.split(",")).toList();
  }

  @Test
  void aTableOfParametersKeepsTheModelsOtherValues() throws IOException {
    write("m.yaml", "lattice: {family: bernoulli, rows: 1, cols: 2, alpha: 0, beta1: 0, beta2: 1}");
    write("p.csv", "alpha\n0\n-1\n");
    JsonNode answer = json("logz #m.yaml --parameters #p.csv --gradient");
    assertNumber(answer, "/log_z_values/0", Math.log(3 + Math.E));
    assertNumber(answer, "/gradient_values/beta2/1", 1 / (Math.E + 3));
    assertNumber(
        json("logz #m.yaml --gradient"), "/gradient/alpha", (2 + 2 * Math.E) / (3 + Math.E));
    write("p.csv", "alpha,beta2\n0,1\n1,\n");
    assertThat(Run.of(folder, "logz #m.yaml --parameters #p.csv").err())
        .contains("p.csv:3", "beta2");
    write("p.csv", "alhpa\n0\n");
    assertThat(Run.of(folder, "logz #m.yaml --parameters #p.csv").err()).contains("alhpa", "alpha");
  }

  @Test
  void aNormalNetworkIsDifferentiatedByItsOwnCoefficients() throws IOException {
    // The precision is [[1, −b], [−b, 1/2]], and the mean is its inverse times (1, 0).
    write(
        "m.yaml",
        "network: {family: normal, names: [u, v], intercepts: [1, 0], variances: [1, 2],"
            + " coefficients: [[0, 0.5], [1, 0]]}");
    JsonNode answer = json("logz #m.yaml --gradient");
    assertNumber(answer, "/gradient/u", 2);
    assertNumber(answer, "/gradient/v", 2.0 / 2);
    assertNumber(answer, "/gradient/u:v", 2 + 2 * 2);
    write("p.csv", "u:v\n0.1\n0.8\n");
    Run improper = Run.of(folder, "logz #m.yaml --parameters #p.csv");
    assertThat(improper.status()).isEqualTo(1);
    assertThat(improper.err()).contains("p.csv:3", "u:v");
  }

  @Test
  void aFamilyNeedsOnlyItsFreeParameters() throws IOException {
    write(
        "m.yaml",
        """
        variables: {x: binary, y: binary}
        parameters: [a, b]
        conditionals:
          - {of: x, family: bernoulli, logit: "a*y"}
          - {of: y, family: bernoulli, logit: "b*x"}
        """);
    String free =
        json("logz #m.yaml --gradient --given a=1,b=1")
            .get("gradient")
            .propertyNames()
            .iterator()
            .next();
    JsonNode answer = json("logz #m.yaml --gradient --given " + free + "=1");
    assertNumber(answer, "/log_z", Math.log(3 + Math.E));
    assertNumber(answer, "/gradient/" + free, Math.E / (3 + Math.E));
    assertThat(Run.of(folder, "logz #m.yaml --gradient").err())
        .contains("no value is given for " + free);
  }

  @Test
  void pairsAndEmptyCellsFollowTheCounts() {
    JsonNode pairs = json("marginals @commute.yaml --pairs");
    assertNumber(pairs, "/pairs/weather:travel/1/2", 0.3);
    assertNumber(
        pairs,
        "/entropy",
        DoubleStream.of(0.2, 0.3, 0.1, 0.05, 0.05, 0.3).map(p -> -p * Math.log(p)).sum());
    JsonNode density = json("density @commute.yaml --at @commute-gaps.csv");
    double[] expected = {0.6, 0.4, 0.05, 1};
    for (int row = 0; row < expected.length; row++) {
      assertNumber(density, "/log_density/" + row, Math.log(expected[row]));
    }
  }

  @Test
  void predictsFromEachRowsCovariates() throws IOException {
    write(
        "m.yaml",
        """
        variables: {b: binary, y: real}
        covariates: {age: real}
        conditionals:
          - {of: b, family: bernoulli, logit: "y"}
          - {of: y, family: normal, mean: "age + b", sd: 1}
        """);
    write("d.csv", "age,b,y\n10,yes,\n0,,0\n20,no,NA\n1,no,1\n");
    List<String[]> lines = predictions("#m.yaml #d.csv");
    assertThat(lines.stream().map(line -> String.join(" ", Arrays.copyOf(line, 3))))
        .containsExactly("row variable level", "1 y NA", "2 b no", "2 b yes", "3 y NA");
    assertThat(
            Stream.of(lines.get(1)[4], lines.get(1)[5], lines.get(3)[3], lines.get(4)[4])
                .mapToDouble(Double::parseDouble)
                .toArray())
        .containsExactly(new double[] {11, 1, 0.5, 20}, within(1e-9));
  }

  @Test
  void predictsALatticesSitesInTheDatasOwnNumbering() throws IOException {
    write(
        "m.yaml", "lattice: {family: bernoulli, rows: 1, cols: 3, alpha: -1, beta1: 0, beta2: 2}");
    write("d.csv", "r,c,v\n7,10,sick\n7,11,NA\n7,12,fine\n");
    String[] last = predictions("#m.yaml #d.csv --row r --col c --value v").getLast();
    assertThat(last).startsWith("7", "11", "sick");
    assertThat(Double.parseDouble(last[3])).isCloseTo(1 / (1 + Math.exp(-1)), within(1e-12));
  }
}
