package dev.jointly.internal.engine.plan;

import dev.jointly.kernels.Workspace;
import dev.jointly.plan.Method;
import java.util.List;
import java.util.Map;

/**
 * The steps that sum one piece of a graph, to be run once for each state of the sliced variables.
 * It holds no data, and any number of threads may run it at once.
 *
 * @param method how the core is summed
 * @param order all the variables, in the order of elimination that the steps follow
 * @param steps the steps of one slice
 * @param sizes each table's entries
 * @param starts where each table lies in the workspace
 * @param entries the size of the workspace
 * @param sliced the variables that are held fixed in a slice
 * @param slices how many states they have
 * @param mirrorImages variables that are in no table, each with the one whose margin it shares
 * @param gradient where the factors' marginals go
 * @param progress the share of a slice's work that is done after each step
 * @param work the work of all slices
 */
public record Program(
    Method method,
    int[] order,
    List<Step> steps,
    long[] sizes,
    long[] starts,
    long entries,
    int[] sliced,
    double slices,
    Map<Integer, Integer> mirrorImages,
    GradientLayout gradient,
    double[] progress,
    Work work) {
  /** The work of several programs together. */
  public static Work work(List<Program> programs) {
    Work work = Work.NONE;
    for (Program program : programs) {
      work = work.plus(program.work);
    }
    return work;
  }

  /** Whether this is a three-group product whose cross tables serve every slice. */
  public boolean keepsTables() {
    for (Step step : steps) {
      if (step instanceof Step.ScaledProduct) {
        return true;
      }
    }
    return false;
  }

  /** The least memory cap under which this runs. */
  public long bytes() {
    return Workspace.leastBytes(entries);
  }
}
