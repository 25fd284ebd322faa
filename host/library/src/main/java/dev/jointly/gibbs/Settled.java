package dev.jointly.gibbs;

import dev.jointly.variable.Variable;
import java.util.List;
import java.util.Optional;

/**
 * The distribution in which a Gibbs sampler settles, at the end of a sweep.
 *
 * @param axes the variables that have no given value, in model order
 * @param probabilities in row-major order: the last axis runs fastest
 * @param order the block of each update of the sweep
 * @param error 0 if the chain was solved by elimination, which is exact but for rounding; otherwise
 *     an estimate of the error in total variation
 * @param period 1 if the sampler converges. Otherwise it cycles through this many distributions,
 *     and the probabilities are their average.
 * @param stall a condition with no distribution, at which a run from a bad start would stop
 */
public record Settled(
    List<Variable> axes,
    double[] probabilities,
    List<List<String>> order,
    double error,
    int period,
    Optional<String> stall,
    Others others) {

  /**
   * How far other scan orders settle from this one.
   *
   * @param compared how many other orders were solved
   * @param unsettled how many more were tried, and gave no one distribution
   * @param all whether every other order was tried
   * @param distance the largest total variation distance among those compared
   * @param farthest the order that has it; empty if none was compared
   */
  public record Others(
      int compared, int unsettled, boolean all, double distance, List<List<String>> farthest) {}
}
