package dev.jointly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.error.BadInputException;
import dev.jointly.model.NetworkBuilder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Objects;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckpointTest {
  private static final Settings SETTINGS =
      Settings.defaults().withBackend("simd").withMaxMemory("2m");

  private final Path folder;
  private final Path file;
  private final Settings saving;

  CheckpointTest(@TempDir Path folder) {
    this.folder = folder;
    file = folder.resolve("run.checkpoint");
    saving = SETTINGS.withCheckpoint(file);
  }

  /** Dense networks of these sizes, side by side. The stored checkpoint is of sizes 27 and 29. */
  static Model networks(double strength, int... sizes) {
    double[] intercepts = new double[Arrays.stream(sizes).sum()];
    Arrays.setAll(intercepts, i -> (i % 5 - 2) / 4.0);
    NetworkBuilder<Model> network = Model.network(intercepts);
    for (int block = 0, first = 0; block < sizes.length; first += sizes[block++]) {
      for (int i = first; i < first + sizes[block]; i++) {
        for (int j = first; j < i; j++) {
          double slope = strength * ((i * i + 3 * j) % 8 - 3.5);
          network.slope(i, j, slope).slope(j, i, slope);
        }
      }
    }
    return network.build();
  }

  private static <T> T ask(Settings settings, Model model, Function<Joint, T> question) {
    try (Jointly jointly = Jointly.open(settings)) {
      return question.apply(jointly.joint(model));
    }
  }

  private static Marginals marginals(Settings settings, Model model, DoubleConsumer progress) {
    return ask(
        settings,
        model,
        joint -> joint.withProgress((fraction, _) -> progress.accept(fraction)).marginals());
  }

  /** Never write this file again: every release must open it as it is. */
  @Test
  void resumesACheckpointOfVersionOne() throws IOException {
    try (InputStream in = CheckpointTest.class.getResourceAsStream("version-1.checkpoint")) {
      Files.copy(Objects.requireNonNull(in), file);
    }
    Model model = networks(0.125, 27, 29);
    DoubleSummaryStatistics seen = new DoubleSummaryStatistics();
    Marginals resumed = marginals(saving, model, seen);
    Marginals fresh = marginals(SETTINGS, model, _ -> {});

    assertThat(seen.getMin()).isBetween(0.3, 0.99);
    assertThat(resumed.logZ().value()).isCloseTo(fresh.logZ().value(), within(1e-12));
    fresh
        .byName()
        .forEach((name, marginal) ->
            assertThat(resumed.of(name).probabilities())
                .containsExactly(marginal.probabilities(), within(1e-13)));
  }

  @Test
  void refusesAnotherRunAndSaysHowItDiffers() throws IOException {
    Model model = networks(0.125, 5);
    ask(saving, model, Joint::logZ);
    byte[] before = Files.readAllBytes(file);

    assertRefused(saving, networks(Math.nextUp(0.125), 5), "another model");
    assertRefused(saving.withMaxMemory("3m"), model, "another memory cap (--max-memory 2m)");
    assertRefused(saving.withBackend("scalar"), model, "another backend (--backend simd)");
    assertRefused(
        saving.withCheckpoint(new Checkpoint(file, "a fit", List.of())), model, "another question");
    assertThatThrownBy(() -> ask(saving, model, Joint::marginals))
        .hasMessageContaining("another question (log Z)");
    assertThat(file).hasBinaryContent(before);
  }

  @Test
  void namesEveryTruncationAndEveryChangedByte() throws IOException {
    Model model = networks(0.125, 27);
    ask(saving, model, Joint::logZ);
    byte[] sound = Files.readAllBytes(file);
    for (int length = 1; length < sound.length; length++) {
      Files.write(file, Arrays.copyOf(sound, length));
      assertRefused(saving, model, "damaged or truncated");
    }
    for (int at = "Jointly checkpoint 1".length(); at < sound.length; at++) {
      byte[] changed = sound.clone();
      changed[at] ^= 0x40;
      Files.write(file, changed);
      assertRefused(saving, model, "damaged or truncated");
    }
  }

  @ParameterizedTest
  @CsvSource({"'a,b\n1,2\n', not a checkpoint", "'Jointly checkpoint 12\nmore', version 12"})
  void leavesOtherFilesAlone(String text, String message) throws IOException {
    Files.writeString(file, text);
    assertRefused(saving, networks(0.125, 5), message);
    assertThat(file).hasContent(text);
  }

  @Test
  void takesAnEmptyFileAndClearsAwayItsOwnOldDrafts() throws IOException {
    Files.createFile(file);
    Path other = Files.createFile(folder.resolve(".jointly-00000000-1.part"));
    int own = "run.checkpoint".hashCode();
    Files.createFile(folder.resolve(".jointly-%08x-1.part".formatted(own)));
    ask(saving, networks(0.125, 5), Joint::logZ);
    try (Stream<Path> files = Files.list(folder)) {
      assertThat(files).containsExactlyInAnyOrder(file, other);
    }
    assertThat(file).isNotEmptyFile();
  }

  private void assertRefused(Settings settings, Model model, String message) {
    assertThatThrownBy(() -> ask(settings, model, Joint::logZ))
        .isInstanceOf(BadInputException.class)
        .hasMessageStartingWith(file + ": ")
        .hasMessageContaining(message);
  }
}
