package dev.jointly.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Ways to start the command line in a process of its own, from the tests' class path. */
enum Jvm {
  /** As {@code java -cp} does, with the JDK's internals closed. */
  BARE,
  /** Through the function that every Unix launcher ends in. */
  LAUNCHED;

  ProcessBuilder builder(Class<?> main, String line) {
    String jdk = System.getProperty("java.home");
    List<String> words =
        new ArrayList<>(
            this == BARE
                ? List.of(Path.of(jdk, "bin", "java").toString())
                : List.of("sh", "-euc", ". \"$shared/launch.sh\"; run_java \"$@\"", "jointly"));
    words.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    words.addAll(List.of(line.split(" ", -1)));
    ProcessBuilder builder = new ProcessBuilder(words);
    builder.environment().keySet().removeIf(name -> name.matches(".*JAVA.*_OPT.*"));
    builder.environment().put("jdk", jdk);
    builder.environment().put("shared", Path.of("../../config").toAbsolutePath().toString());
    return builder;
  }

  /** Waits until the process, and whatever shares its output, has ended. */
  static Run finish(Process process) throws IOException, InterruptedException {
    String out = new String(process.getInputStream().readAllBytes(), UTF_8);
    String err = new String(process.getErrorStream().readAllBytes(), UTF_8);
    return new Run(process.waitFor(), out, err);
  }
}
