package dev.jointly.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckCommandTest {
  /** The two spellings differ by Legendre's duplication formula, which the check does not know. */
  private static final String MODEL =
      """
      variables: {x: {interval: [1, 2]}, d: binary}
      conditionals:
        - {of: x, log_density: "d*lgamma(2*x)"}
        - {of: d, family: bernoulli, logit: "lgamma(x) + lgamma(x + 0.5) + %s*x*log(2)"}
      """;

  @Test
  void compatibilityMayBeAssumedButNotAgainstAConflict(@TempDir Path folder) throws IOException {
    Files.writeString(folder.resolve("same.yaml"), MODEL.formatted(2));
    Files.writeString(folder.resolve("other.yaml"), MODEL.formatted(3));
    for (String command : new String[] {"check", "logz"}) {
      assertThat(Run.of(folder, command + " #same.yaml").status()).isEqualTo(3);
      assertThat(Run.of(folder, command + " #same.yaml --assume-compatible").status()).isZero();
      assertThat(Run.of(folder, command + " #other.yaml --assume-compatible").status()).isOne();
    }
  }
}
