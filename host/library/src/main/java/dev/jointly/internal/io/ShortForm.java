package dev.jointly.internal.io;

import dev.jointly.internal.files.OutputFile;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Writes a model file in the {@code network} or {@code lattice} form. */
public final class ShortForm {
  private static final int MAX_CELLS_INLINE = 1 << 14;

  private ShortForm() {}

  /**
   * Writes the file, whole or not at all.
   *
   * @param comment one line
   * @param keys values as for {@link ModelWriter}, or matrices; a large one goes to a {@code .npy}
   *     file beside the model
   */
  public static void write(Path file, String comment, String form, Map<String, Object> keys) {
    OutputFile.requireWritable(file);
    Map<String, Object> placed = new LinkedHashMap<>(keys);
    placed.replaceAll(
        (key, value) -> value instanceof double[][] rows ? place(file, key, rows) : value);
    OutputFile.write(file, "# " + comment + "\n" + YamlText.of(Map.of(form, placed)));
  }

  private static Object place(Path file, String key, double[][] rows) {
    double[] values = Stream.of(rows).flatMapToDouble(DoubleStream::of).toArray();
    if (values.length <= MAX_CELLS_INLINE) {
      return Stream.of(rows).map(row -> DoubleStream.of(row).boxed().toList()).toList();
    }
    // Named by its contents, so that an older model file never points at newer numbers.
    String name = "%s-%s-%08x.npy".formatted(file.getFileName(), key, Arrays.hashCode(values));
    int[] shape = {rows.length, rows[0].length};
    OutputFile.writeBeside(file, name, out -> NpyFile.write(out, shape, values));
    return Map.of("file", name);
  }
}
