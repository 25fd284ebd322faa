package dev.jointly.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What a command line gave. */
record Run(int status, String out, String err) {
  /**
   * A word that starts with @ names an example, and one that starts with # a file in the folder.
   */
  static Run of(Path folder, String line) {
    String[] words =
        Arrays.stream(line.split(" +", -1))
            .map(word ->
                word.startsWith("#")
                    ? folder.resolve(word.substring(1)).toString()
                    : word.replace("@", "../../examples/"))
            .toArray(String[]::new);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int status = new Cli(out, err, Map.of(), false).run(words).code();
    return new Run(status, out.toString(UTF_8), err.toString(UTF_8));
  }

  JsonNode json() {
    return JsonMapper.shared().readTree(out);
  }
}
