package dev.jointly;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs a test's {@code main} in a JVM of its own, whose limits and counts nothing else shares. */
public final class ChildJvm {
  private ChildJvm() {}

  /** The lines that it prints, once it has ended well. */
  public static List<String> run(Class<?> main, Path folder, String... options)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:+UseSerialGC", "-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(options));
    command.addAll(List.of(main.getName(), folder.toString()));
    Path output = folder.resolve("child.out");
    Path errors = folder.resolve("child.err");
    Process child =
        new ProcessBuilder(command)
            .redirectOutput(output.toFile())
            .redirectError(errors.toFile())
            .start();
    try {
      assertThat(child.waitFor(10, MINUTES)).as("the child JVM ended").isTrue();
    } finally {
      child.destroyForcibly();
    }
    assertThat(child.exitValue()).as(Files.readString(errors)).isZero();
    return Files.readAllLines(output);
  }
}
