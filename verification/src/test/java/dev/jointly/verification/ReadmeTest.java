package dev.jointly.verification;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compiles and runs each Java block of the README, in a folder with the examples. */
class ReadmeTest {
  private static final Path ROOT = Path.of("..");
  private static final Pattern BLOCK = Pattern.compile("(?ms)^```java\\R(.*?)^```");

  /** For a block that shows no imports. A file without a class imports all of java.base. */
  private static final String USUAL_IMPORTS =
      """
      import dev.jointly.*;
      import dev.jointly.fit.Fit;
      import dev.jointly.oddsratio.Compatibility;
      """;

  static Stream<String> blocks() throws IOException {
    return BLOCK
        .matcher(Files.readString(ROOT.resolve("README.md")))
        .results()
        .map(b -> b.group(1));
  }

  /** JUnit fails this test if there is no block. */
  @ParameterizedTest(name = "block {index}")
  @MethodSource("blocks")
  void runs(String block, @TempDir Path folder) throws IOException, InterruptedException {
    Files.writeString(folder.resolve("Example.java"), program(block));
    Path examples = Files.createDirectory(folder.resolve("examples"));
    try (Stream<Path> files = Files.list(ROOT.resolve("examples"))) {
      for (Path file : files.toList()) {
        Files.copy(file, examples.resolve(file.getFileName()));
      }
    }
    Path output = folder.resolve("output");
    Process java =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-modules=jdk.incubator.vector",
                "--enable-native-access=ALL-UNNAMED",
                "--class-path",
                System.getProperty("java.class.path"),
                "Example.java")
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(java.waitFor(2, TimeUnit.MINUTES)).isTrue();
      assertThat(java.exitValue()).as(Files.readString(output)).isZero();
    } finally {
      java.destroyForcibly();
    }
  }

  private static String program(String block) {
    String imports = block.lines().filter(ReadmeTest::isImport).collect(joining("\n"));
    String rest = block.lines().filter(line -> !isImport(line)).collect(joining("\n"));
    return (imports.isEmpty() ? USUAL_IMPORTS : imports + "\n")
        + (rest.contains("void main(") ? rest : "void main() throws Exception {\n" + rest + "\n}");
  }

  private static boolean isImport(String line) {
    return line.startsWith("import ");
  }
}
