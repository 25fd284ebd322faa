package dev.jointly.cli;

import dev.jointly.internal.files.OutputFile;
import dev.jointly.internal.files.OverwriteGuard;
import dev.jointly.internal.io.DrawsFile;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Checks the files that a command will write, before its work. */
final class Outputs {
  /** {@link Option#MODEL_OUTPUT} has the same flag as {@link Option#OUTPUT}. */
  private static final List<Option> WRITTEN =
      List.of(Option.REPORT, Option.SAVE_DRAWS, Option.LATENT, Option.OUTPUT, Option.CHECKPOINT);

  /** Readers report these too, but some only after a sum or a write. */
  private static final List<Option> READ =
      List.of(
          Option.AT,
          Option.PARAMETERS,
          Option.DATA,
          Option.FILL,
          Option.EVIDENCE,
          Option.GRAPH,
          Option.MASK);

  private Outputs() {}

  /**
   * Runs a command, unless an output could not be written, or would replace an input or another
   * output.
   *
   * @param files the files among its words that are no flags, by what a message calls them
   */
  static <T> T guarded(Arguments arguments, Map<String, Path> files, Supplier<T> command) {
    Map<String, Path> outputs = new LinkedHashMap<>();
    for (Option option : WRITTEN.stream().filter(arguments::has).toList()) {
      Path file = arguments.path(option);
      if (option == Option.SAVE_DRAWS || option == Option.LATENT) {
        DrawsFile.requireWritable(file);
      }
      OutputFile.requireWritable(file);
      outputs.put(option.flag(), file);
    }
    Map<String, Path> inputs = new LinkedHashMap<>(files);
    READ.stream()
        .filter(arguments::has)
        .forEach(option -> inputs.put("the file of " + option.flag(), arguments.path(option)));
    return OverwriteGuard.run(outputs, inputs, command);
  }
}
