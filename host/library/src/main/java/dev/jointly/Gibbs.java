package dev.jointly;

import dev.jointly.gibbs.Settled;
import dev.jointly.internal.compatibility.gibbs.ScanComparison;
import dev.jointly.internal.io.GridFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Where a Gibbs sampler on a finite model settles, whether or not its conditionals are compatible.
 *
 * <pre>{@code
 * Settled settled = Gibbs.settle(model, List.of("sleep", "worry"), Map.of());
 * double spread = settled.others().distance();
 * }</pre>
 */
public final class Gibbs {
  private Gibbs() {}

  /**
   * The stationary distribution after a full sweep.
   *
   * @param order variables in the order of their updates; the rest follow in model order
   * @param given levels at which variables are held, and a value for every covariate
   * @throws dev.jointly.error.NoJointException if every run comes to a condition that has no
   *     distribution
   * @throws dev.jointly.error.NoAnswerException if the result depends on the start, or the work is
   *     past a limit
   */
  public static Settled settle(Model model, List<String> order, Map<String, String> given) {
    return ScanComparison.of(model.specification(), order, given);
  }

  /** Writes the distribution as {@link Grid#write} does. */
  public static void write(Settled settled, Path file) {
    GridFile.write(file, settled.axes(), settled.probabilities());
  }
}
