package dev.jointly.internal.io;

import static dev.jointly.Assemblies.assemble;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.BruteForce;
import dev.jointly.Model;
import dev.jointly.Settings;
import dev.jointly.internal.model.variable.BinaryCoding;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** CSV and YAML as R and Python write and read them. */
class DialectsTest extends FileTestBase {
  private DataTable table(String text) throws IOException {
    return DataTable.read(write("d.csv", text), List.of());
  }

  @ParameterizedTest
  @ValueSource(strings = {" ", "\t", ",", ";"})
  void aQuoteMayBeEscapedOrDoubled(String separator) throws IOException {
    for (String quote : List.of("\\\"", "\"\"")) {
      // The escapes begin far below the lines that show the layout.
      String text =
          "\"n\"|\"note\"\n"
              + "1|\"plain\"\n".repeat(30_000)
              + "2|\"a ^b^ c\"\n3|\"d\\\"\n4|\"e 6^\"\n5|\"^f^, ^g^\"\n";
      DataTable table = table(text.replace("|", separator).replace("^", quote));
      assertThat(table.column("note").words())
          .containsExactly("\"f\", \"g\"", "a \"b\" c", "d\\", "e 6\"", "plain");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          x;y,z~1,2~3,4            | x;y + z
          ,x;y,z~0,1,2~1,3,4       | x;y + z
          x;y^z~1^2~3^4            | x;y + z
          x;y,z~p;q,2~r,4~s,5      | x;y + z
          x,z;~1,2~3,4             | x + z;
          ;x^z~1^2~3^4             | ;x + z
          x;y;w,z~1,p;q~3,r;s      | x;y;w + z
          x;y,u,v,z~1,2,3,p;q      | x;y + u + v + z
          x,a;z,b~1,5;2,5;~3,5;4,5 | x,a + z,b
          x;y~1~3                  | x;y
          A title; short~x,z~1,2   | x + z
          x;y,z~1;2,5~3;4,5        | x + y,z
          """)
  void theRowsShowWhetherASemicolonIsPartOfAName(String lines, String names) throws IOException {
    DataTable table = table(lines.replace('~', '\n').replace('^', '\t'));
    assertThat(String.join(" + ", table.names())).isEqualTo(names);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0,1~1.0,0.0~,1.0        | [[1.0, 0.0], [NaN, 1.0]]
          0,1~True,False~True,    | [[1.0, 0.0], [1.0, NaN]]
          0,1~Y,N                 | [[1.0, 0.0]]
          0~1.0~0.0               | [[1.0], [0.0]]
          0,1,2~1,0,0~0,1,1       | [[1.0, 0.0, 0.0], [0.0, 1.0, 1.0]]
          0,1~1,0                 | [[0.0, 1.0], [1.0, 0.0]]
          0,1                     | [[0.0, 1.0]]
          """)
  void aHeaderThatCountsIsNoRowOfSites(String lines, String cells) throws IOException {
    SiteGrid grid = SiteGrid.read(write("g.csv", lines.replace('~', '\n')));
    assertThat(Arrays.deepToString(grid.cells())).isEqualTo(cells);
  }

  @ParameterizedTest
  @CsvSource({"1, n/a", "1, 88", "-99, 2", "0, 9", "None, True", "-nan, yes", "1, Err:502"})
  void aMarkForAMissingValueIsNoLevel(String first, String second) {
    Variable binary = new Variable("v", Levels.BINARY, false);
    assertThatThrownBy(() -> BinaryCoding.writtenWith(binary, List.of(first, second)))
        .hasMessageContaining("may mark a missing value");
  }

  @ParameterizedTest
  @CsvSource({"1, 2", "-1, 1", "+, -", "Known, Unknown", "None, Some", "0, 1+", "3, 9"})
  void otherPairsStandForZeroAndOne(String first, String second) {
    Variable binary = new Variable("v", Levels.BINARY, false);
    assertThat(BinaryCoding.writtenWith(binary, List.of(first, second)).levelNames())
        .containsExactly(first, second);
  }

  @Test
  void anEmptyRowMayNotShiftPoints() throws IOException {
    Variables variables = Variables.numbered(new int[] {2, 2}, v -> "v" + v);
    Given none = Given.none(variables);
    assertThat(PointsFile.read(write("p.csv", "v0,v1\n0,1\n\n1,1\n,\n"), variables, none).points())
        .isDeepEqualTo(new double[][] {{0, 1}, {1, 1}});
    assertThat(PointsFile.read(write("p.csv", "v0,v1\n0,1\n,\n1,1"), variables, none).points())
        .usingComparator((a, b) -> Arrays.deepEquals(a, b) ? 0 : 1)
        .isEqualTo(new double[][] {{0, 1}, {Double.NaN, Double.NaN}, {1, 1}});
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "~", "NULL"})
  void aKeyThatIsNullIsLeftOut(String nothing) throws IOException {
    Model model =
        read(
            """
            variables: {v: binary}
            covariates: NIL
            parameters:
            network: NIL
            reference: {v: NIL}
            conditionals:
              - {of: v, given: NIL, table: NIL, formula: NIL, family: bernoulli, p: NIL, logit: 3}
            """
                .replace("NIL", nothing));
    BruteForce.assertWeights(assemble(model), y -> 3 * y[0]);
    Path config = write("jointly.yaml", "threads: " + nothing);
    assertThat(Settings.layered(Optional.of(config), Map.of(), Map.of()))
        .isEqualTo(Settings.defaults());
  }

  @Test
  void nullIsStillANameWhereOneIsNeeded() throws IOException {
    Model model =
        read(
            "{variables: {null: [alt, null]}, reference: {null: null}, conditionals: [{of: null,"
                + " table: [0.5, 0.5]}]}");
    assertThat(assemble(model).referenceLevels()).isEqualTo(Map.of("null", "null"));
    assertThatThrownBy(() ->
            read(
                "{variables: {v: binary}, conditionals: [{of: v, family: bernoulli, logit: 1,5}]}"))
        .hasMessageContaining("'5'");
  }

  @Test
  void aVariableNamedNullMayBeGivenOrSummedOut() throws IOException {
    Model model =
        read(
            """
            variables: {null: binary, v: binary}
            conditionals:
              - {of: v, marginal_over: null, table: [0.5, 0.5]}
              - {of: null, given: v, table: [[0.5, 0.5], [0.25, 0.75]]}
            """);
    assertThat(BruteForce.logZ(assemble(model))).isCloseTo(Math.log(4), within(1e-14));
  }

  @ParameterizedTest
  @CsvSource({"logit, .inf, 1", "probit, +.Inf, 1", "logit, -.inf, 0", "probit, -.inf, 0"})
  void anInfinitePredictorIsACertainty(String key, String value, String level) throws IOException {
    Model model =
        read(
            "{variables: {v: binary}, conditionals: [{of: v, family: bernoulli, %s: %s}]}"
                .formatted(key, value));
    assertThat(assemble(model).referenceLevels()).isEqualTo(Map.of("v", level));
    assertThat(BruteForce.logZ(assemble(model))).isCloseTo(0, within(1e-14));
    assertThatThrownBy(() ->
            read(
                "network: {family: bernoulli, intercepts: %s, coefficients: [[0]]}"
                    .formatted(value)))
        .hasMessageContaining("must be finite");
  }

  @Test
  void anIntervalMayHaveAnInfiniteEnd() throws IOException {
    List<Variable> variables =
        List.of(
            new Variable("u", Range.interval(2, Double.POSITIVE_INFINITY), false),
            new Variable("w", Range.interval(Double.NEGATIVE_INFINITY, -1), true));
    String text =
        new ModelWriter(
                "",
                variables,
                List.of(),
                Map.of(),
                List.of(Map.of("of", "u", "log_density", "u*w")))
            .text();
    assertThat(text).contains("[2, .inf]", "[-.inf, -1]");
    assertThat(read(text).variables()).isEqualTo(variables);
    assertThat(read(text.replace(".inf", "Infinity")).variables()).isEqualTo(variables);
  }

  @Test
  void infinitiesMeanWhatTheySay() throws IOException {
    Model model =
        read(
            "{variables: {k: [a, b], t: {interval: [0, .inf]}}, conditionals: [{of: k, family:"
                + " categorical, logits: {b: -.inf}}, {of: t, family: gamma, shape: 3, rate: 1}]}");
    assertThat(model.variables().getLast().domain()).isEqualTo(Range.POSITIVE);
    Path config = write("jointly.yaml", "max-time: .inf");
    assertThat(Settings.layered(Optional.of(config), Map.of(), Map.of()).maxTime().toDays())
        .isGreaterThan(1_000_000);
  }

  @Test
  void anInlineMatrixMayHaveNullsAndTruthValues() throws IOException {
    Model model =
        read(
            "lattice: {family: bernoulli, rows: 1, cols: 3, alpha: [[2, .nan, 3]], beta1: [[null,"
                + " ~, .na.real]], beta2: 1, mask: [[true, no, yes]]}");
    BruteForce.assertWeights(assemble(model), y -> 2 * y[0] + 3 * y[1]);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "y",
        "N",
        "no",
        "Yes",
        "ON",
        "off",
        "true",
        "null",
        "010",
        "0x1F",
        "1_000",
        "1e3",
        "1.50",
        ".inf",
        ".na",
        "2001-02-03",
        "-",
        "12345678901"
      })
  void textThatYamlWouldRetypeIsQuoted(String text) {
    assertThat(YamlText.of(Map.of(text, List.of(text))))
        .isEqualTo("\"%1$s\": [\"%1$s\"]\n".formatted(text));
  }

  @Test
  void numbersAreSpelledAsEveryVersionOfYamlReadsThem() {
    assertThat(YamlText.of(Map.of("yellow", List.of(1e21, -2.5e-7, 3.0, 4e9, "12", "nope"))))
        .isEqualTo("yellow: [1.0e+21, -2.5e-7, 3, 4.0e+9, \"12\", nope]\n");
    Variable die = new Variable("7", Levels.of(List.of("1", "2")), false);
    Map<String, Object> keys = Map.of("of", "7", "logits", Map.of("2", "0.000001"));
    assertThat(new ModelWriter("", List.of(die), List.of(), Map.of(), List.of(keys)).text())
        .contains("\"7\": [1, 2]", "of: \"7\"", "{\"2\": 1.0e-6}");
  }
}
