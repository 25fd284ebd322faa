package dev.jointly.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.jointly.Model;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class FitCommandTest {
  @TempDir Path folder;

  /** What the command prints on both streams, once it has ended with this status. */
  private String fit(int status, String line) {
    String[] words =
        Stream.of(("fit " + line).split(" "))
            .map(word -> word.replace("@", "../../examples/").replace("~", folder + "/"))
            .toArray(String[]::new);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    assertThat(new Cli(out, out, Map.of(), false).run(words).code())
        .as("%s", out)
        .isEqualTo(status);
    return out.toString(UTF_8);
  }

  @Test
  void aNetworkAndItsFamilyHaveOneLikelihood() throws IOException {
    JsonNode network =
        JsonMapper.shared()
            .readTree(
                fit(
                    0,
                    "network @items.csv --exclude alone,active --json -o ~m.yaml --report"
                        + " ~r.html"));
    JsonNode family =
        JsonMapper.shared().readTree(fit(0, "joint @items-family.yaml @items.csv --json"));
    assertThat(
            network.path("log_likelihood").doubleValue()
                - family.path("log_likelihood").doubleValue())
        .isBetween(-1e-8, 1e-8);
    assertThat(network.path("parameters").propertyNames()).contains("tired", "tired:sad");
    assertThat(Model.read(folder.resolve("m.yaml")).variables()).hasSize(3);
    assertThat(Files.readString(folder.resolve("r.html")))
        .contains("The fitted network", "observed margins");
  }

  @Test
  void pseudoLikelihoodIsLabelled() {
    assertThat(fit(0, "lattice @plots.csv --method pseudo"))
        .startsWith("Pseudo-likelihood fit to 300 sites");
    assertThat(fit(0, "network @items.csv --method pseudo --json"))
        .contains("\"method\":\"pseudo\"")
        .doesNotContain("\"log_likelihood\"");
  }

  @Test
  void aBalancedDesignIsFittedOnceItsColumnIsKept() throws IOException {
    StringBuilder rows = new StringBuilder("hour,awake\n");
    for (int r = 0; r < 24 * 5; r++) {
      rows.append(r % 24).append(r % 7 < 3 ? ",1\n" : ",0\n");
    }
    Files.writeString(folder.resolve("hours.csv"), rows);
    assertThat(fit(2, "network ~hours.csv")).contains("--exclude hour", "--keep hour");
    assertThat(fit(0, "network ~hours.csv --keep hour --json")).contains("hour:awake", "hour=23");
    assertThat(fit(2, "network ~hours.csv --keep huor")).contains("'huor'");
  }

  @Test
  void mistakesAreNamed() {
    assertThat(fit(2, "--json")).contains("fit network");
    assertThat(fit(2, "network @items.csv --exclude tird")).contains("'tired'");
    assertThat(fit(2, "network @items.csv --ridge -1")).contains("penalty");
    assertThat(fit(2, "network ~data.csv -o ~data.csv")).contains("would replace the data");
    assertThat(fit(2, "lattice @plots.csv --row r")).contains("--value");
  }
}
