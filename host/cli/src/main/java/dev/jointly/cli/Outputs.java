package dev.jointly.cli;

import dev.jointly.error.BadInputException;
import dev.jointly.formats.DrawsFile;
import dev.jointly.formats.OutputFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Checks the files that a command will write, before its work. */
final class Outputs {
  private static final List<Option> WRITTEN =
      List.of(Option.REPORT, Option.SAVE_DRAWS, Option.LATENT, Option.MODEL_OUTPUT);

  private Outputs() {}

  /** Fails if one could not be written, or would replace the data or another of them. */
  static void requireWritable(Arguments arguments, Path data) {
    List<Option> asked = WRITTEN.stream().filter(arguments::has).toList();
    for (Option option : asked) {
      Path file = arguments.path(option);
      if (option == Option.SAVE_DRAWS || option == Option.LATENT) {
        DrawsFile.requireWritable(file);
      }
      OutputFile.requireWritable(file);
      if (same(file, data)) {
        throw new BadInputException(option.flag() + " would replace the data; name another file");
      }
      for (Option earlier : asked.subList(0, asked.indexOf(option))) {
        if (same(file, arguments.path(earlier))) {
          throw new BadInputException(
              "%s and %s name the same file".formatted(earlier.flag(), option.flag()));
        }
      }
    }
  }

  /** Whether two paths lead to one file, which need not exist yet. */
  static boolean same(Path first, Path second) {
    try {
      return Files.isSameFile(first, second);
    } catch (IOException e) {
      return first.toAbsolutePath().normalize().equals(second.toAbsolutePath().normalize());
    }
  }
}
