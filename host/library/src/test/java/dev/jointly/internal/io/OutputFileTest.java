package dev.jointly.internal.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.files.OutputFile;
import dev.jointly.internal.files.OverwriteGuard;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutputFileTest extends FileTestBase {
  @ParameterizedTest
  @ValueSource(strings = {"rw-------", "rwxrw-r--", "r--r-----"})
  void aReplacedFileKeepsItsPermissions(String mode) throws IOException {
    Path file = write("out", "old");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(mode));

    OutputFile.write(file, "new");
    OutputFile.writeDurably(file, out -> out.write('x'));

    assertThat(file).hasContent("x");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file))).isEqualTo(mode);
  }

  @Test
  void aChainOfLinksIsWrittenThroughEvenToANewFile() throws IOException {
    Path far = Files.createDirectory(folder.resolve("far"));
    Files.createSymbolicLink(far.resolve("second"), Path.of("real"));
    Path link = Files.createSymbolicLink(folder.resolve("first"), Path.of("far/second"));

    for (String text : new String[] {"created", "replaced"}) {
      OutputFile.write(link, text);
      assertThat(far.resolve("real")).hasContent(text);
      assertThat(link).isSymbolicLink();
    }
    OutputFile.writeBeside(link, "array", out -> out.write('x'));
    assertThat(far.resolve("array"))
        .hasContent("x")
        .hasSameBinaryContentAs(folder.resolve("array"));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2, 7, 50_000})
  void aHardLinkIsWrittenThrough(int repeats) throws IOException {
    Path file = write("out", "old".repeat(7));
    Path twin = Files.createLink(folder.resolve("twin"), file);
    assertThatThrownBy(() ->
            OutputFile.write(
                file,
                out -> {
                  out.write(1);
                  throw new IOException("the disk is full");
                }))
        .hasMessageContaining("the disk is full");
    assertThat(twin).hasContent("old".repeat(7));

    OutputFile.write(file, "new".repeat(repeats));

    assertThat(twin).content().isEqualTo("new".repeat(repeats));
    assertThat(folder).isDirectoryNotContaining("glob:**.part");
  }

  @Test
  void aFileThatWasReadIsOnlyEverWrittenUnchanged() throws IOException {
    Path file = write("array", "same");

    assertThatThrownBy(() ->
            OverwriteGuard.run(
                Map.of(),
                Map.of(),
                () -> {
                  OutputFile.write(file, TextFile.read(file));
                  OutputFile.write(folder.resolve("reached"), "");
                  OutputFile.write(file, "other");
                  return 0;
                }))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("would replace it");
    assertThat(folder.resolve("reached")).exists();
    assertThat(file).hasContent("same");
  }
}
