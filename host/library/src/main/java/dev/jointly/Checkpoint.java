package dev.jointly;

import java.nio.file.Path;
import java.util.List;

/**
 * A file in which the exact sums of one run are saved, so that the run can be stopped and then
 * started again with the same bits. Immutable.
 *
 * <p>A run is all that one {@link Jointly} is asked. Its first sum identifies it: the checkpoint of
 * a run with another first sum, memory cap or backend raises {@link
 * dev.jointly.error.BadInputException}, as does a damaged file or one that is no checkpoint.
 *
 * @param file where the sums are saved; it is kept when the run ends
 * @param question what the run asks, in any words; a checkpoint with other words is refused
 * @param inputs the files that the run reads; if they are the same, a later release takes the
 *     checkpoint even if it begins with another sum
 */
public record Checkpoint(Path file, String question, List<Path> inputs) {
  /** Takes a copy. */
  public Checkpoint {
    inputs = List.copyOf(inputs);
  }

  /** One that is known by its first sum alone. */
  public Checkpoint(Path file) {
    this(file, "", List.of());
  }
}
