package dev.jointly.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real processes, and real signals. */
@EnabledOnOs(OS.LINUX)
@Timeout(300)
class StopTest {
  private static final String SUM = "logz dense.yaml --json --backend scalar --max-memory 8m";

  private final Path folder;
  private final List<Process> started = new ArrayList<>();

  StopTest(@TempDir Path folder) {
    this.folder = folder;
  }

  @AfterEach
  void endWhatIsLeft() {
    started.forEach(Process::destroyForcibly);
  }

  @Test
  void resumesAfterAKillWithTheSameBits() throws Exception {
    writeDense(32);
    Process killed = start(Jvm.BARE, SUM + " --checkpoint run");
    Path file = folder.resolve("run");
    await(killed, () -> Files.exists(file));
    long empty = Files.size(file);
    await(killed, () -> Files.size(file) > empty);
    killed.destroyForcibly().waitFor();

    Process resumed = start(Jvm.BARE, SUM + " --checkpoint run --threads 1");
    Run whole = Run.of(folder, SUM.replace("dense", "#dense"));
    Run run = Jvm.finish(resumed);
    assertThat(run.err()).isEmpty();
    assertThat(run.json().get("log_z")).isEqualTo(whole.json().get("log_z"));
    assertThat(files()).containsExactlyInAnyOrder("dense.yaml", "run");
  }

  @Test
  void killingTheLauncherEndsJava() throws Exception {
    writeDense(46);
    Process launcher = start(Jvm.LAUNCHED, SUM + " --checkpoint run --max-time 30d");
    await(launcher, () -> files().contains("run"));
    ProcessHandle java = launcher.children().findFirst().orElseThrow();
    launcher.destroyForcibly().waitFor();
    try {
      // An orphan that nobody reaps counts as alive, but it has no command.
      for (int tries = 0; tries < 6000 && java.info().command().isPresent(); tries++) {
        Thread.sleep(10);
      }
      assertThat(java.info().command()).isEmpty();
    } finally {
      java.destroyForcibly();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aSignalSavesASumAndSaysHowToGoOn(Jvm jvm) throws Exception {
    writeDense(46);
    Process process = start(jvm, SUM + " --checkpoint run --max-time 30d");
    await(process, () -> files().contains("run"));
    Run run = interrupt(process);
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).isEqualTo("jointly: stopped; the same command resumes from run\n");
    assertThat(files()).containsExactlyInAnyOrder("dense.yaml", "run");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sample dense.yaml -n 2000000",
        "grid dense.yaml --over"
            + " x1,x2,x3,x4,x5,x6,x7,x8,x9,x10,x11,x12,x13,x14,x15,x16,x17,x18,x19,x20"
      })
  void aSignalWhileWritingLeavesTheOldFile(String command) throws Exception {
    writeDense(20);
    Path output = Files.writeString(folder.resolve("out.csv"), "old");
    Process process = start(Jvm.LAUNCHED, command + " -o out.csv");
    await(process, () -> files().size() > 2);
    Run run = interrupt(process);
    assertThat(run.out() + run.err()).isEmpty();
    assertThat(files()).containsExactlyInAnyOrder("dense.yaml", "out.csv");
    assertThat(output).hasContent("old");
  }

  private void writeDense(int nodes) throws IOException {
    double[][] slopes = new double[nodes][nodes];
    for (int i = 0; i < nodes; i++) {
      for (int j = 0; j < nodes; j++) {
        slopes[i][j] = i == j ? 0 : (i * j % 8 - 3.5) / 16;
      }
    }
    Files.writeString(
        folder.resolve("dense.yaml"),
        "network: {family: bernoulli, intercepts: 0.1, coefficients: %s}"
            .formatted(Arrays.deepToString(slopes)));
  }

  private Process start(Jvm jvm, String line) throws IOException {
    started.add(jvm.builder(Main.class, line).directory(folder.toFile()).start());
    return started.getLast();
  }

  private static void await(Process process, Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      assertThat(process.waitFor(2, TimeUnit.MILLISECONDS)).as("it ended too soon").isFalse();
    }
  }

  /**
   * A build in a shell's background hands down an order to ignore Ctrl-C; TERM takes the same road.
   */
  private static Run interrupt(Process process) throws Exception {
    boolean ignored =
        Files.readAllLines(Path.of("/proc/self/status")).stream()
            .anyMatch(line -> line.matches("SigIgn:.*[2367abef]"));
    int signal = ignored ? 15 : 2;
    new ProcessBuilder("sh", "-c", "kill -" + signal + " " + process.pid()).start().waitFor();
    Run run = Jvm.finish(process);
    assertThat(run.status()).isEqualTo(128 + signal);
    return run;
  }

  private List<String> files() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.map(file -> String.valueOf(file.getFileName())).toList();
    }
  }
}
