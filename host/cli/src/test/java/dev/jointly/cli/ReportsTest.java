package dev.jointly.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jointly.Jointly;
import dev.jointly.ProgressListener;
import dev.jointly.Repairer;
import dev.jointly.Settings;
import dev.jointly.repair.Repair;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class ReportsTest {
  private static final String MODEL =
      """
      variables: {a: binary, b: binary}
      covariates: {age: real}
      conditionals:
        - {of: a, family: bernoulli, logit: b + age}
        - {of: b, family: bernoulli, logit: 2*a}
      """;

  private static Arguments parse(Command command, Object... words) {
    String[] texts = Arrays.stream(words).map(Object::toString).toArray(String[]::new);
    return new Arguments(new CommandLine(command.spec()).parseArgs(texts), ProgressListener.NONE);
  }

  private static Path repairPage(Path folder, String text) throws IOException {
    Path model = Files.writeString(folder.resolve("model.yaml"), text);
    Path fixed = folder.resolve("fixed.yaml");
    Path page = folder.resolve("page.html");
    Arguments arguments = parse(Command.REPAIR, model, "-o", fixed, "--report", page);
    Repair repair = Repairer.ordered(arguments.model(), List.of(), Map.of());
    Repairer.write(repair, fixed);
    Reports.repair(arguments, repair, Settings.defaults());
    return page;
  }

  @Test
  void aPageNamesTheFlagsThatChangeItsAnswer(@TempDir Path folder) throws IOException {
    Path model = Files.writeString(folder.resolve("model.yaml"), MODEL);
    Path page = folder.resolve("page.html");
    Arguments arguments =
        parse(Command.MARGINALS, model, "--given=age=1", "--order=b,a", "--report", page);
    try (Jointly jointly = Jointly.open(Settings.defaults())) {
      assertThat(JointCommands.marginals(arguments, jointly).status()).isEqualTo(Status.DONE);
    }

    assertThat(Files.readString(page))
        .contains("Marginals of model.yaml", "With --given age=1 --order b,a");
  }

  @Test
  void aRepairHasMarginsOrSaysWhyNot(@TempDir Path folder) throws IOException {
    assertThat(Files.readString(repairPage(folder, MODEL)))
        .contains("Repaired", "margins are left out", "jointly marginals fixed.yaml");
    String plain = MODEL.replace("covariates: {age: real}", "").replace(" + age", "");
    assertThat(Files.readString(repairPage(folder, plain))).contains("<h2>Margins</h2>");
  }
}
