package dev.jointly.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class HelpTest {
  /** The two that are left out take seconds to measure the machine, and name no file. */
  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"BACKENDS", "VERIFY"})
  void eachExampleRunsAsItIsPrinted(Command command, @TempDir Path folder) {
    String help = Run.of(folder, command.word() + " --help").out();
    String line = help.substring(help.indexOf("Example:")).replace("\\\n", "").strip();
    assertThat(line.lines()).hasSize(2);

    Run run =
        Run.of(
            folder,
            line.substring(line.indexOf("jointly ") + "jointly ".length())
                .replace(" examples/", " @")
                .replaceAll("(-o|--report|--save-draws) ", "$1 #"));

    assertThat(run.err()).isEmpty();
    assertThat(run.out()).isNotEmpty();
    assertThat(run.status()).isEqualTo(command == Command.CHECK ? 1 : 0);
  }

  @ParameterizedTest
  @CsvSource({
    "marg, marginals",
    "fit n, network",
    "fit lattice data.csv --bou, --boundary",
    "logz --backend sc, scalar",
    "logz --che, --checkpoint",
    "check --c, --config"
  })
  void bashCompletesWords(String typed, String expected, @TempDir Path folder)
      throws IOException, InterruptedException {
    Files.writeString(folder.resolve("completion"), Run.of(folder, "completion").out());
    String script =
        """
        source ./completion
        COMP_WORDS=(jointly $1) COMP_LINE="jointly $1"
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _complete_jointly 2>/dev/null
        echo "${COMPREPLY[@]}"
        """;

    Process bash =
        new ProcessBuilder("bash", "-c", script, "bash", typed).directory(folder.toFile()).start();

    assertThat(new String(bash.getInputStream().readAllBytes(), UTF_8).strip()).isEqualTo(expected);
    assertThat(bash.waitFor()).isZero();
  }
}
