package dev.jointly.internal.io;

import dev.jointly.Model;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A scratch folder to write input files in. */
abstract class FileTestBase {
  Path folder;

  @BeforeEach
  void useFolder(@TempDir Path temporary) {
    folder = temporary;
  }

  Path write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }

  Model read(String yaml) throws IOException {
    return Model.read(write("model.yaml", yaml));
  }
}
