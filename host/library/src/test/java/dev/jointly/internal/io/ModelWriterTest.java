package dev.jointly.internal.io;

import static dev.jointly.Assemblies.assemble;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.jointly.Model;
import dev.jointly.error.BadInputException;
import dev.jointly.internal.files.OutputFile;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ModelWriterTest extends FileTestBase {
  private static final List<String> ODD =
      List.of(
          "no",
          "-",
          "---",
          "a: b",
          "a, b",
          "#1",
          "*x",
          "[0,5)",
          "it's",
          "\"q\"",
          "a\\b",
          "a\nb",
          "a\tb",
          "é😀",
          "a\u0085b",
          "a\u0001b",
          "null",
          "1/3",
          "two  spaces ".repeat(30) + "end");

  private Path writeUniform(String name, Levels levels) {
    int count = levels.names().size();
    double[] chances = new double[count];
    Arrays.fill(chances, 1.0 / count);
    Path file = folder.resolve("out.yaml");
    new ModelWriter(
            "Two lines\nabout " + name,
            List.of(
                new Variable(name, levels, false),
                new Variable("dose", new Range(0, 2.5, false), true)),
            List.of(),
            Map.of(name, levels.names().getLast()),
            List.of(Map.of("of", name, "table", new ModelWriter.Table(new int[] {count}, chances))))
        .write(file);
    return file;
  }

  private long fileCount() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.count();
    }
  }

  @Test
  void oddNamesAndLevelsComeBack() {
    for (String name : ODD) {
      Model model = Model.read(writeUniform(name, Levels.of(ODD)));
      assertEquals(name, model.variables().getFirst().name());
      assertEquals(ODD, model.variables().getFirst().levelNames());
      assertEquals(new Range(0, 2.5, false), model.variables().getLast().domain());
      assertEquals(
          Map.of(name, ODD.getLast()),
          assemble(model, List.of(), Map.of("dose", "1")).referenceLevels());
    }
  }

  @Test
  void aLargeTableGoesBesideTheModel() throws IOException {
    Path file = writeUniform("x", Levels.numbered(20_000));
    assertTrue(Files.readString(file).contains(".npy"));
    assertEquals(2, fileCount());
    assertEquals(20_000, Model.read(file).variables().getFirst().levelNames().size());
  }

  @Test
  void aFailedWriteLeavesTheOldFile() throws IOException {
    Path file = write("kept.txt", "old");
    assertThrows(
        BadInputException.class,
        () ->
            OutputFile.write(
                file,
                out -> {
                  out.write(1);
                  throw new IOException("the disk is full");
                }));
    assertEquals("old", Files.readString(file));
    assertEquals(1, fileCount());
  }
}
