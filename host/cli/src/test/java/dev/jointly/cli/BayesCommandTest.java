package dev.jointly.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class BayesCommandTest {
  private static final String GROWTH =
      "antedependence @growth.csv --id plant --time week --response height --degrees 2,1,2 ";
  private static final String CLINIC =
      "latent-probit @clinic.csv --binary referred --continuous pressure,pulse ";

  private static Document page(Path folder) throws IOException {
    return Jsoup.parse(folder.resolve("page.html"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {GROWTH + "| mean[3] | 3", CLINIC + "| rho[1,2] | 0"})
  void bothMethodsAgreeAndWriteTheirFiles(
      String model, String name, int curves, @TempDir Path folder) throws IOException {
    String fit = "fit " + model + " --json --report #page.html ";
    Run bayes = Run.of(folder, fit + "-o #bayes.yaml --save-draws #draws.csv");

    assertThat(bayes.err()).isEmpty();
    assertThat(bayes.json().get("converged").booleanValue()).isTrue();
    JsonNode summary = bayes.json().get("parameters").get(name);
    assertThat(summary.propertyNames()).containsExactly("mean", "sd", "q05", "q95", "ess", "rhat");
    assertThat(Files.readAllLines(folder.resolve("draws.csv")))
        .hasSize(1 + 4 * bayes.json().get("draws").intValue());
    assertThat(page(folder).select(".trace")).hasSize(12 * 4);
    assertThat(page(folder).select(".spans")).isNotEmpty();
    assertThat(page(folder).select(".sample")).hasSize(curves);

    JsonNode ml = Run.of(folder, fit + "--method ml -o #ml.yaml").json();

    assertThat(ml.get("log_likelihood").doubleValue()).isNegative();
    assertThat(ml.get("parameters").get(name).get("estimate").doubleValue())
        .isCloseTo(summary.get("mean").doubleValue(), within(summary.get("sd").doubleValue()));
    assertThat(page(folder).select(".trace")).isEmpty();
    assertThat(page(folder).select(".area")).hasSize(curves);
    assertThat(Run.of(folder, "check #bayes.yaml").out()).startsWith("compatible");
    assertThat(Run.of(folder, "check #ml.yaml").out()).startsWith("compatible");
  }

  @Test
  void latentMeansHaveTheSignsOfTheirRows(@TempDir Path folder) throws IOException {
    Run run = Run.of(folder, "fit " + CLINIC + "-n 150 --latent #xi.csv");

    assertThat(run.status()).isZero();
    assertThat(run.out()).contains("4 chains of 150 draws, NOT converged");
    List<String> data = Files.readAllLines(Path.of("../../examples/clinic.csv"));
    List<String> latent = Files.readAllLines(folder.resolve("xi.csv"));
    assertThat(latent).hasSameSizeAs(data).startsWith("row,xi[referred]");
    for (int row = 1; row < data.size(); row++) {
      assertThat(latent.get(row).startsWith(row + ",-")).isEqualTo(data.get(row).startsWith("no"));
    }
  }

  @Test
  void chainsOfAFixedLengthThatHaveNotMixedExitWithThree(@TempDir Path folder) throws IOException {
    Run run = Run.of(folder, "fit " + CLINIC + "-n 12 -o #model.yaml --save-draws #draws.csv");

    assertThat(run.status()).isEqualTo(3);
    assertThat(run.err()).contains("have not mixed", "--draws");
    assertThat(folder.resolve("draws.csv")).exists();
    assertThat(folder.resolve("model.yaml")).doesNotExist();
  }

  @Test
  void chainsThatAreStoppedExitWithThreeAndLeaveNoModel(@TempDir Path folder) throws IOException {
    Run run =
        Run.of(
            folder,
            "fit "
                + GROWTH.replace("2,1,2", "6,6,5")
                + " --ess 860 --max-memory 1m --json -o #model.yaml --report #page.html");

    assertThat(run.status()).isEqualTo(3);
    assertThat(run.err()).contains("not converged", "--max-memory", "model.yaml");
    assertThat(run.json().get("converged").booleanValue()).isFalse();
    assertThat(page(folder).select(".verdict h2").text()).isEqualTo("Not converged");
    assertThat(folder.resolve("model.yaml")).doesNotExist();
  }

  @Test
  void aCalibrationKeepsTheDesignOfItsData(@TempDir Path folder) throws IOException {
    JsonNode answer =
        Run.of(
                folder,
                "calibrate "
                    + CLINIC
                    + "--exclude age --replications 20 -n 30 --json --report #page.html")
            .json();

    assertThat(answer.get("calibrated").booleanValue()).isTrue();
    assertThat(answer.get("parameters").propertyNames())
        .contains("beta[3,1]")
        .doesNotContain("beta[3,2]");
    assertThat(answer.at("/coverage/69/level").doubleValue()).isEqualTo(0.99);
    assertThat(page(folder).expectFirst(".coverage .dots").attr("d").split("h0", -1)).hasSize(71);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "fit antedependence @growth.csv --id plant --time week | --response and --degrees",
        "fit " + GROWTH + "--link logit | unknown value of --link",
        "fit " + GROWTH + "--method ml --chains 2 | --chains is for chains",
        "fit " + GROWTH + "--ess 10 -n 100 | give one of them",
        "fit " + GROWTH + "--save-draws #no/draws.csv | folder does not exist",
        "fit " + CLINIC + "--save-draws #a.csv --latent #a.csv | name the same file",
        "fit latent-probit #data.csv --binary y --latent #link.csv | would replace the data",
        "calibrate antedependence --degrees 1,1 | as in 3,2,2",
        "calibrate latent-probit --binary y | needs a data file",
        "calibrate " + CLINIC + "--rows 50 | without a data file"
      })
  void badFlagsAreNamedBeforeAnyWork(String line, String message, @TempDir Path folder)
      throws IOException {
    Files.createSymbolicLink(
        folder.resolve("data.csv"), Files.writeString(folder.resolve("link.csv"), "y\n"));

    Run run = Run.of(folder, line);

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains(message);
  }
}
