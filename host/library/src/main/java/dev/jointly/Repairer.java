package dev.jointly;

import dev.jointly.internal.files.OutputFile;
import dev.jointly.internal.repair.Repairs;
import dev.jointly.repair.Repair;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Changes a model so that it has a joint. The text of each result has passed the check.
 *
 * <pre>{@code
 * Repair repair = Repairer.ordered(model, List.of("mood"), Map.of());
 * Repairer.write(repair, Path.of("fixed.yaml"));
 * }</pre>
 */
public final class Repairer {
  private Repairer() {}

  /**
   * The conditionals of Theorem 1's joint, with lighter tails if its integral would diverge.
   *
   * @param order variables, most trusted first; the rest follow in model order
   * @param bases by variable, a formula for its log density with the others at the reference point.
   *     If there are any, no tail is added.
   * @throws dev.jointly.error.NoJointException if the integral diverges with these bases
   * @throws dev.jointly.error.NoAnswerException if no repair could be proved to have a joint
   */
  public static Repair ordered(Model model, List<String> order, Map<String, String> bases) {
    return Repairs.ordered(model.specification(), order, bases);
  }

  /** The nearest compatible conditionals, with none trusted above the rest. */
  public static Repair nearest(Model model) {
    return Repairs.nearest(model.specification(), Optional.empty());
  }

  /** As {@link #nearest(Model)}, for regressions that were fitted to the data in a CSV file. */
  public static Repair nearest(Model model, Path data) {
    return Repairs.nearest(model.specification(), Optional.of(data));
  }

  /** Writes the model file, whole or not at all. */
  public static void write(Repair repair, Path file) {
    OutputFile.write(file, repair.text());
  }
}
