package dev.jointly.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The status of real processes, however Java is started: 1 must only ever mean "no joint". */
@EnabledOnOs(OS.LINUX)
@Timeout(300)
class ExitStatusTest {
  private static final String SUM = "logz ../../examples/commute.yaml";
  private static final String LOG_FIVE = "log Z = 1.609437912";

  /** Calls the command line as Spark's and YARN's drivers do. */
  static final class Host {
    private Host() {}

    public static void main(String[] args) {
      Main.main(args);
      System.out.println("the host goes on");
    }
  }

  /** Runs the command line where it cannot even be set up. */
  static final class Broken {
    private Broken() {}

    @SuppressWarnings("serial")
    public static void main(String[] args) {
      Properties failing =
          new Properties(System.getProperties()) {
            @Override
            public String getProperty(String key) {
              if (key.equals("jointly.terminal")) {
                throw new InternalError("planted");
              }
              return super.getProperty(key);
            }
          };
      System.setProperties(failing);
      Main.main(args);
    }
  }

  private static Run launch(String variable, String options, String line) throws Exception {
    ProcessBuilder builder = Jvm.LAUNCHED.builder(Main.class, line);
    builder.environment().put(variable, options);
    return Jvm.finish(builder.start());
  }

  @ParameterizedTest
  @CsvSource({
    "JAVA_TOOL_OPTIONS, -XX:+NoSuchFlag",
    "JDK_JAVA_OPTIONS, -Xmx1k",
    "_JAVA_OPTIONS, -XX:+UseG1GC -XX:+UseZGC",
    "JOINTLY_JAVA_OPTS, -javaagent:missing.jar",
    "JOINTLY_JAVA_OPTS, -version"
  })
  void aJvmThatRunsNoCommandGivesNoAnswer(String variable, String options) throws Exception {
    Run run = launch(variable, options, SUM);
    assertThat(run.status()).isEqualTo(3);
    assertThat(run.err()).contains("jointly: Java could not start");
  }

  @ParameterizedTest
  @CsvSource({
    "JAVA_TOOL_OPTIONS, -XX:+UseG1GC, G1",
    "JDK_JAVA_OPTIONS, -XX:+UseParallelGC, Parallel",
    "_JAVA_OPTIONS, -XX:+UseZGC, Z",
    "JOINTLY_JAVA_OPTS, @FILE, G1",
    "JOINTLY_JAVA_OPTS, -XX:+UseGCOverheadLimit, Serial"
  })
  void theUsersCollectorIsTaken(String variable, String options, String taken, @TempDir Path folder)
      throws Exception {
    Path file = Files.writeString(folder.resolve("options"), "-XX:+UseG1GC");
    String all = options.replace("FILE", file.toString()) + " -XX:+PrintCommandLineFlags";
    Run run = launch(variable, all, "--version");
    assertThat(run.status()).isZero();
    assertThat(run.err().lines().filter(line -> line.contains("-XX:MaxHeapSize=")))
        .singleElement()
        .asString()
        .contains("-XX:+Use" + taken + "GC");
  }

  @ParameterizedTest
  @CsvSource({"check ../../examples/conflict.yaml, 1", "logz missing.yaml, 2"})
  void aCommandsOwnStatusPassesTheLauncher(String line, int status) throws Exception {
    Run run = Jvm.finish(Jvm.LAUNCHED.builder(Main.class, line).start());
    assertThat(run.status()).isEqualTo(status);
    assertThat(run.err()).doesNotContain("Java");
  }

  @Test
  void standardInputPassesTheLauncher() throws Exception {
    ProcessBuilder builder = Jvm.LAUNCHED.builder(Main.class, "logz /dev/stdin");
    Run run =
        Jvm.finish(builder.redirectInput(Path.of("../../examples/commute.yaml").toFile()).start());
    assertThat(run.status()).isZero();
    assertThat(run.out()).contains(LOG_FIVE);
  }

  @Test
  void withTheInternalsClosedSimdNamesTheFlagThatItNeeds() throws Exception {
    Run run = Jvm.finish(Jvm.BARE.builder(Main.class, SUM + " --backend simd").start());
    assertThat(run.status()).isEqualTo(3);
    assertThat(run.err()).hasLineCount(1).contains("--add-modules jdk.incubator.vector");
  }

  @Test
  void anErrorOutsideAnyCommandGivesNoAnswer() throws Exception {
    Run run = Jvm.finish(Jvm.BARE.builder(Broken.class, SUM).start());
    assertThat(run.status()).isEqualTo(3);
    assertThat(run.err()).contains("jointly: internal error", "InternalError: planted");
  }

  @Test
  void aSuccessReturnsToTheHost() throws Exception {
    Run run = Jvm.finish(Jvm.BARE.builder(Host.class, SUM).start());
    assertThat(run.status()).isZero();
    assertThat(run.out()).contains(LOG_FIVE).endsWith("the host goes on\n");
  }
}
