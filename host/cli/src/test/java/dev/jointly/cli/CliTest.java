package dev.jointly.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The joint of commute.yaml is the counts 20, 30, 10 (dry) and 5, 5, 30 (wet), out of 100. */
class CliTest {
  private record Result(int status, String out, String err) {}

  /** A word that starts with @ names an example; the files follow the other words. */
  private static Result run(String line, Path... files) {
    String[] words = line.replace("@", "../../examples/").split(" ");
    String[] all = Arrays.copyOf(words, words.length + files.length);
    Arrays.setAll(all, i -> i < words.length ? words[i] : files[i - words.length].toString());
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int status = new Cli(out, err, Map.of(), false).run(all).code();
    return new Result(status, out.toString(UTF_8), err.toString(UTF_8));
  }

  private static JsonNode json(int status, String line, Path... files) {
    Result result = run(line, files);
    assertThat(result.err).isEmpty();
    assertThat(result.status).isEqualTo(status);
    return JsonMapper.shared().readTree(result.out);
  }

  private static void assertNumber(JsonNode answer, String path, double expected) {
    assertThat(answer.at(path).doubleValue()).isCloseTo(expected, within(1e-12));
  }

  @Test
  void check() {
    assertThat(json(0, "check @commute.yaml --json").get("unique").booleanValue()).isTrue();
    JsonNode answer = json(1, "check @conflict.yaml --json");
    assertThat(answer.at("/conflicts/0/kind").stringValue()).isEqualTo("structural");
    assertNumber(answer, "/conflicts/1/gap", 0.3);
    assertThat(run("check @conflict.yaml").out).startsWith("incompatible").contains("sleep");
  }

  @Test
  void aConflictIsRepairedIntegratedAndReported(@TempDir Path folder) throws IOException {
    Path model =
        Files.writeString(
            folder.resolve("model.yaml"),
            """
            variables: {x: real, y: real}
            reference: {x: 0, y: 0}
            conditionals:
              - {of: x, family: normal, mean: "1 + 0.5*y", sd: 1}
              - {of: y, family: normal, mean: "0.1*x", sd: 1}
            """);
    Path page = folder.resolve("page.html");
    Path fixed = folder.resolve("fixed.yaml");
    json(1, "check --json --report", page, model);
    assertThat(page).content().contains("incompatible", "x*y");
    json(0, "repair --order x --json --report " + page + " -o", fixed, model);
    JsonNode answer = json(0, "marginals --json --report", page, fixed);
    assertNumber(answer, "/marginals/x/mean", 4.0 / 3);
    assertThat(page).content().contains("<svg");
    assertThat(json(0, "logz --order x --json", model).at("/assembled_at/y").stringValue())
        .isEqualTo("0");
  }

  @Test
  void drawsRepeatWithTheirSeedAndAnEstimateHasItsSampleSize(@TempDir Path folder)
      throws IOException {
    Path file = folder.resolve("draws.csv");
    json(0, "sample @commute.yaml -n 50 --seed 3 --json -o", file);
    List<String> first = Files.readAllLines(file);
    json(0, "sample @commute.yaml -n 50 --seed 3 --json -o", file);
    assertThat(Files.readAllLines(file)).hasSize(51).isEqualTo(first);
    JsonNode estimate = json(0, "logz @commute.yaml --estimate --json");
    assertThat(estimate.get("ess").doubleValue()).isGreaterThan(100);
    assertThat(estimate.get("log_z").doubleValue())
        .isCloseTo(Math.log(5), within(4 * estimate.get("error").doubleValue()));
  }

  @Test
  void logZ() {
    assertThat(run("logz @commute.yaml").out).startsWith("log Z = 1.609437912");
    assertThat(run("logz @alarm.uai").out).startsWith("log Z = 0.000000000");
    JsonNode answer = json(0, "logz @commute.yaml --json --backend simd");
    assertThat(answer.propertyNames())
        .containsExactly(
            "log_z", "error", "method", "log_denominator", "reference", "backend", "seconds");
    assertThat(answer.get("backend").stringValue()).isEqualTo("simd");
    assertNumber(answer, "/log_denominator", Math.log(5.0 / 3 * 4 / 5));
    assertNumber(
        json(0, "logz @alarm.uai --evidence @alarm.uai.evid --json"),
        "/log_z",
        Math.log(0.875 * 0.01 + 0.125 * 0.7));
  }

  @Test
  void anOrderKeepsTheFirstConditional() {
    JsonNode answer =
        json(0, "marginals @conflict.yaml --order worry --given sleep=1,mood=0 --json");
    assertNumber(answer, "/marginals/worry/probabilities/1", 1 / (1 + Math.exp(1.3)));
  }

  @Test
  void marginals() {
    assertThat(run("marginals @commute.yaml").out).contains("weather  dry: 0.6  wet: 0.4");
    assertNumber(
        json(0, "marginals @commute.yaml --given weather=wet --json"),
        "/marginals/travel/probabilities/2",
        0.75);
  }

  @Test
  void anImpossiblePointHasANullDensity(@TempDir Path folder) throws IOException {
    Path model = Files.writeString(folder.resolve("m.uai"), "MARKOV 1 3 1 1 0 3 1 0 3");
    Path points = Files.writeString(folder.resolve("p.csv"), "0\n2\n1\n");
    JsonNode answer = json(0, "density --json --at", points, model);
    assertNumber(answer, "/log_density/0", Math.log(0.75));
    assertThat(answer.at("/log_density/1").isNull()).isTrue();
    assertThat(run("logz --given 0=1", model).err).contains("impossible");
  }

  @Test
  void grid(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("g.csv");
    json(0, "grid @commute.yaml --over travel,weather --json -o", file);
    String row = Files.readAllLines(file).get(3);
    assertThat(row).startsWith("bike,dry,");
    assertThat(Double.parseDouble(row.substring(9))).isCloseTo(0.3, within(1e-14));
  }

  @Test
  void plan() {
    JsonNode answer = json(0, "plan @field.yaml --marginals --max-memory 8m --json");
    assertThat(answer.get("order").size()).isEqualTo(12 * 40);
    assertThat(answer.get("peak_bytes").longValue()).isBetween(8L << 12, 8L << 20);
    assertThat(answer.get("predicted_seconds").propertyNames()).contains("scalar", "simd");
    assertThat(run("plan @field.yaml --max-time 1e-9s").out).contains("past the time limit");
  }

  @Test
  void remediesAreWordedAsFlags() {
    Result refused = run("logz @field.yaml --max-time 0.000001s");
    assertThat(refused.err)
        .contains("; raise --max-time, or fix some variables with --given;")
        .contains("can also --estimate");
  }

  @Test
  void backendsAndVerify() {
    JsonNode simd = json(0, "backends --json").at("/backends/1");
    assertThat(simd.get("name").stringValue()).isEqualTo("simd");
    assertThat(simd.at("/rates/contract").doubleValue()).isPositive();
    Result verified = run("verify");
    assertThat(verified.status).isZero();
    assertThat(verified.out)
        .containsPattern("simd +sweep .* ok")
        .containsPattern("simd +heat_bath .* ok")
        .doesNotContain("FAILED");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2 | --json                                  | a command must come first
          2 | logs                                    | did you mean 'logz'
          2 | logz                                    | MODEL
          2 | logz @absent.yaml                       | no such file
          2 | logz @commute.yaml --thread 2           | did you mean '--threads'
          2 | logz @commute.yaml extra                | 'extra' was not expected
          2 | logz @commute.yaml --accuracy 0         | --accuracy
          2 | logz @commute.yaml --given weather=snow | snow
          2 | logz @symptoms.yaml                     | --given age=
          2 | check @commute.yaml --tolerance x       | --tolerance
          2 | density @commute.yaml                   | --at
          2 | grid @commute.yaml --over travel -o g.x | .csv or .npy
          1 | logz @conflict.yaml                     | --order
          3 | logz @commute.yaml --backend spark      | spark backend cannot run
          3 | verify --backend spark                  | spark backend cannot run
          3 | logz @field.yaml --max-time 1e-9s       | --max-time
          """)
  void aFailureIsOneLine(int status, String line, String cause) {
    Result result = run(line);
    assertThat(result.status).isEqualTo(status);
    assertThat(result.out).isEmpty();
    assertThat(result.err).startsWith("jointly: ").contains(cause).hasLineCount(1);
  }

  @ParameterizedTest
  @EnumSource
  void helpCoversEveryCommand(Command command) {
    assertThat(run("--help").out).containsPattern("  " + command.word() + "\\s");
    assertThat(run(command.word() + " --help").out).contains("Example:", "--json");
  }

  @Test
  void aFailedWriteIsNotSuccess() throws IOException {
    OutputStream closed = OutputStream.nullOutputStream();
    closed.close();
    Cli cli = new Cli(closed, OutputStream.nullOutputStream(), Map.of(), false);
    assertThat(cli.run("--version")).isEqualTo(Status.NO_ANSWER);
  }
}
