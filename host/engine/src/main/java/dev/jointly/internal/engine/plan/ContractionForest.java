package dev.jointly.internal.engine.plan;

import dev.jointly.internal.engine.plan.GradientLayout.MirrorImage;
import dev.jointly.plan.Method;
import java.util.List;
import java.util.Map;

/**
 * One way to sum a graph: for each state of the sliced variables, the product of the roots.
 *
 * @param order all the variables, in the order of elimination that the trees follow
 * @param mirrorImages variables that are in no table, each with the one whose margin it shares
 * @param images the factors that stand for their mirror images too
 */
record ContractionForest(
    Method method,
    int[] order,
    List<Node> roots,
    int[] sliced,
    Map<Integer, Integer> mirrorImages,
    Map<Integer, MirrorImage> images) {
  /** A forest that covers the whole graph. */
  ContractionForest(Method method, int[] order, List<Node> roots, int[] sliced) {
    this(method, order, roots, sliced, Map.of(), Map.of());
  }
}
