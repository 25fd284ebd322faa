package dev.jointly.internal.io;

import static dev.jointly.Assemblies.assemble;
import static dev.jointly.BruteForce.assertWeights;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jointly.Fuzz;
import dev.jointly.Model;
import dev.jointly.error.BadInputException;
import dev.jointly.error.JointlyException;
import dev.jointly.oddsratio.Compatibility.Verdict;
import dev.jointly.oddsratio.Conflict;
import dev.jointly.variable.Variable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ModelFileTest extends FileTestBase {
  private static final String MIXED =
      """
      variables: {y: [no, yes], on: count}
      reference: {y: yes}
      conditionals:
        - {of: y, given: [on], table: [[1/2, "1/2"], [1/3, 2/3], [0.2, 0.8]]}
        - {of: on, family: binomial, trials: 2, logit: "log(2)*(y == yes)"}
      """;

  @Test
  void readsNamesFractionsAndABinomialCount() throws IOException {
    Model model = read("\uFEFF" + MIXED.replace("\n", "\r\n") + "\r\n");
    assertThat(model.variables()).extracting(Variable::name).containsExactly("y", "on");
    assertThat(assemble(model).referenceLevels()).isEqualTo(Map.of("y", "yes", "on", "0"));
    assertWeights(assemble(model), y -> Math.log(2) * (y[0] * y[1] + (y[1] == 1 ? 1 : 0)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          {of: a, tabel: [1, 0]}                         | :3:13: unknown key 'tabel'; did you mean 'table'?
          {of: a, of: b}                                 | :3:13: the key 'of' appears twice
          {of: a, table: [1, 0}                          | :3:25: bad YAML
          {of: z, table: [1, 0]}                         | :3:10: unknown variable 'z'
          {of: a}                                        | exactly one of the keys table, log_density and family
          {of: a, table: [1.5, -0.5]}                    | :3:26: the entry for a=1 is negative
          {of: a, table: [.nan, 1]}                      | '.nan' is not a number
          {of: a, table: [1e-400, 1]}                    | outside the range of a double
          {of: a, table: [1/0, 1]}                       | divides by zero
          {of: a, table: [0, 0]}                         | every entry of the table is 0
          {of: a, table: [0.5, 0.4]}                     | sum to 0.9, not 1
          {of: a, given: [b], table: [[.9, .3], [.1, .7]]} | given b=0 sum to 1.2, not 1. The table looks transposed
          {of: a, given: [b], table: [[.9, .3], [.2, .7]]} | does not look transposed
          {of: c, given: [a], table: [[1, 0], [0, 1], [0, 0]]} | call for [2, 3]; it looks transposed
          {of: a, given: [b], table: [[1, 0], [1]]}      | this list has 1 item
          {of: a, given: [a], table: [1, 0]}             | cannot be in both
          {of: a, family: bernouli, logit: 1}            | did you mean 'bernoulli'?
          {of: a, family: bernoulli, logit: 1, p: 0.5}   | found logit and p
          {of: a, family: bernoulli, logit: a}           | cannot depend on a itself
          {of: a, family: bernoulli, logit: "sqrt(b - 1)"} | not a number (NaN) at a=1, b=0
          {of: a, family: bernoulli, logit: "1/b"}       | infinite at a=1, b=0
          {of: a, family: bernoulli, p: "0.7 + b/2"}     | p for a is 1.2 at b=1
          {of: a, family: bernoulli, logit: b, marginal_over: b} | summed out
          {of: c, family: bernoulli, logit: 1}           | 2 levels
          {of: a, family: binomial, trials: 4, logit: 1} | a whole number from 0 to 1
          {of: c, family: categorical, logits: {w: 1}}   | unknown level of c 'w'
          {of: [a, b], family: bernoulli, logit: 1}      | a table, a log_density or
          {of: a, family: normal, mean: 0, sd: 1}        | needs a to be declared as real
          {of: a, family: gamma, shape: 1, sd: 1}        | unknown key 'sd'
          *nowhere                                       | has no anchor
          """)
  void namesTheFileThePlaceAndTheCause(String conditional, String message) {
    String yaml = "variables: {a: binary, b: binary, c: [x, y, z]}\nconditionals:\n  - ";
    assertThatThrownBy(() -> read(yaml + conditional))
        .isInstanceOf(BadInputException.class)
        .hasMessageStartingWith(folder.resolve("model.yaml") + ":3:")
        .hasMessageContaining(message)
        .message()
        .containsOnlyOnce("model.yaml");
  }

  @ParameterizedTest
  @CsvSource({
    "0.33, 0.67, true",
    "0.30, 0.70, false",
    "0.3301, 0.6699, false",
    "33/100, 67/100, false"
  })
  void roundingIsJudgedByTheWrittenDecimals(String p, String q, boolean explained)
      throws IOException {
    Model model =
        read(
            """
            variables: {a: binary, b: binary}
            conditionals:
              - {of: a, given: [b], table: [[1/2, 1/2], [%s, %s]]}
              - {of: b, given: [a], table: [[1/2, 1/2], [1/3, 2/3]]}
            """
                .formatted(p, q));
    assertThat(model.check().conflicts())
        .extracting(Conflict::withinRounding)
        .containsExactly(explained);
  }

  @Test
  void aMillionInlineCoefficientsAreWithinTheLimits() throws IOException {
    String row = "    - [" + "0.0, ".repeat(999) + "0.0]\n";
    Model model =
        read(
            "network:\n  family: bernoulli\n  intercepts: 1\n  coefficients:\n" + row.repeat(1000));
    assertThat(assemble(model).graph().factors()).hasSize(1000);
  }

  @Test
  void nestingAliasesAndSizesAreBounded() {
    assertThatThrownBy(() -> read("[".repeat(5000))).hasMessageContaining("nested more than");
    StringBuilder doubling = new StringBuilder("k0: &k0 [0, 0]\n");
    for (int i = 1; i < 60; i++) {
      doubling.append("k%s: &k%s [*k%s, *k%s]\n".formatted(i, i, i - 1, i - 1));
    }
    assertThatThrownBy(() -> read(doubling.toString())).hasMessageContaining("aliases");
    assertThatThrownBy(
            () -> read("lattice: {family: bernoulli, rows: 99999, cols: 99999, alpha: 0}"))
        .hasMessageContaining("sites, not 99999 x 99999");
    assertThatThrownBy(() -> read("# nothing\n")).hasMessageContaining("empty");
    assertThatThrownBy(() -> Model.read(folder.resolve("absent.yaml")))
        .hasMessageContaining("absent.yaml: no such file");
    assertThatThrownBy(() -> Model.read(folder)).isInstanceOf(BadInputException.class);
  }

  @Test
  void damagedFilesFailOnlyWithAMessage() throws IOException {
    Random random = new Random(2);
    String damage = "[]{},:-*&!|>'\"\\%#@`=^()/ \n\t019e.y";
    int refused = 0;
    for (int trial = 0; trial < 1500; trial++) {
      try {
        assertThat(read(Fuzz.damaged(MIXED, damage, random)).check().reason()).isNotBlank();
      } catch (JointlyException e) {
        assertThat(e).hasMessageContaining("model.yaml");
        refused++;
      }
    }
    assertThat(refused).isGreaterThan(1000);
  }

  @Test
  void theExamplesHaveTheVerdictsThatTheirNamesSay() throws IOException {
    List<Path> examples;
    try (Stream<Path> files = Files.list(Path.of("../../examples"))) {
      examples = files.filter(file -> file.toString().matches(".*\\.(yaml|uai)")).toList();
    }
    assertThat(examples).isNotEmpty();
    for (Path example : examples) {
      boolean conflicting = example.getFileName().toString().startsWith("conflict");
      assertThat(Model.read(example).check().verdict())
          .as("%s", example)
          .isEqualTo(conflicting ? Verdict.INCOMPATIBLE : Verdict.COMPATIBLE);
    }
  }
}
