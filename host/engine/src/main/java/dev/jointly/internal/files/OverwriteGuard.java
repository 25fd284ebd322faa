package dev.jointly.internal.files;

import dev.jointly.error.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Keeps a command's outputs from replacing its inputs, or one another. Every reader reports the
 * file that it opens, so this covers the files that a model names as well.
 */
public final class OverwriteGuard {
  private static final ScopedValue<OverwriteGuard> CURRENT = ScopedValue.newInstance();

  private final Map<String, Path> outputs = new LinkedHashMap<>();
  private final Set<Path> inputs = new HashSet<>();
  private final Set<Path> written = new HashSet<>();

  private OverwriteGuard() {}

  /**
   * Runs a command on this thread.
   *
   * @param outputs the files that it will write, by the flags that name them
   * @param inputs the files that it is already known to read, by what a message calls them
   * @throws BadInputException as soon as an output proves to be an input or another output
   */
  public static <T> T run(
      Map<String, Path> outputs, Map<String, Path> inputs, Supplier<T> command) {
    OverwriteGuard guard = new OverwriteGuard();
    outputs.forEach(guard::addOutput);
    inputs.forEach(guard::addInput);
    return ScopedValue.where(CURRENT, guard).call(command::get);
  }

  /** Notes that the running command, if there is one, reads this file. */
  static void reading(Path file) {
    if (CURRENT.isBound()) {
      CURRENT.get().addInput("an input", file);
    }
  }

  /** Whether the running command has read this file, which it did not write itself. */
  static boolean isInput(Path file) {
    return CURRENT.isBound() && isAmong(CURRENT.get().inputs, file);
  }

  /** Notes a finished output, which the command may read back. */
  static void wrote(Path file) {
    if (CURRENT.isBound()) {
      CURRENT.get().written.add(file);
    }
  }

  private void addOutput(String flag, Path file) {
    outputs.forEach((earlier, other) -> {
      if (isSame(file, other)) {
        throw new BadInputException("%s and %s name the same file".formatted(earlier, flag));
      }
    });
    outputs.put(flag, file);
  }

  private void addInput(String role, Path file) {
    if (isAmong(written, file)) {
      return;
    }
    outputs.forEach((flag, output) -> {
      if (isSame(file, output)) {
        throw new BadInputException(
            "%s would replace %s, %s; name another file".formatted(flag, role, file));
      }
    });
    inputs.add(file);
  }

  private static boolean isAmong(Set<Path> files, Path file) {
    return files.stream().anyMatch(other -> isSame(file, other));
  }

  /** Whether two paths lead to one file, which need not exist yet. */
  private static boolean isSame(Path first, Path second) {
    try {
      return (Files.exists(first) && Files.exists(second))
          ? Files.isSameFile(first, second)
          : OutputFile.target(first).equals(OutputFile.target(second));
    } catch (IOException _) {
      // A path that leads nowhere is reported by whatever tries to use it.
      return false;
    }
  }
}
