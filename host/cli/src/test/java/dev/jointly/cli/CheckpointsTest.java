package dev.jointly.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jointly.internal.files.OutputFile;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckpointsTest {
  private final Path folder;

  CheckpointsTest(@TempDir Path folder) {
    this.folder = folder;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          sample @network.yaml -o #draws.csv --checkpoint #run       | cannot resume sample
          repair @conflict.yaml -o #a.yaml --checkpoint #run         | cannot resume repair
          logz @network.yaml --estimate --checkpoint #run            | cannot resume --estimate
          fit network @items.csv --method pseudo --checkpoint #run   | cannot resume --method pseudo
          fit network @items.csv -o #a.yaml --checkpoint #./a.yaml   | name the same file
          logz @network.yaml --checkpoint #missing/run               | its folder does not exist
          logz @network.yaml --checkpoint @field.yaml              | this is not a checkpoint
          """)
  void refusesWhatItCannotSave(String line, String message) {
    Run run = Run.of(folder, line);
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains(message);
    assertThat(folder).isEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          logz @symptoms.yaml --given age=41      | another question (logz --given age=40)
          marginals @symptoms.yaml --given age=40 | another question (logz --given age=40)
          logz @symptoms.yaml --given age=40 --backend scalar | another backend (--backend auto)
          """)
  void refusesAnotherRun(String line, String message) {
    String first = "logz @symptoms.yaml --given age=40 --checkpoint #run";
    assertThat(Run.of(folder, first).status()).isZero();
    Run other = Run.of(folder, line + " --checkpoint #run");
    assertThat(other.status()).isEqualTo(2);
    assertThat(other.err()).contains(message);
    assertThat(Run.of(folder, first + " --threads 1 --max-time 1h --json").err()).isEmpty();
  }

  @Test
  void aFitComesOutTheSameAndRefusesOtherData() {
    String fit = "fit network @items.csv --json";
    String plain = Run.of(folder, fit).out();
    assertThat(Run.of(folder, fit + " --checkpoint #run").out()).isEqualTo(plain);
    assertThat(Run.of(folder, fit + " --checkpoint #run").out()).isEqualTo(plain);
    OutputFile.write(folder.resolve("other.csv"), "a,b\n0,0\n0,1\n1,0\n1,1\n1,1\n");
    assertThat(Run.of(folder, "fit network #other.csv --checkpoint #run").err())
        .contains("another model, or other data");
  }
}
