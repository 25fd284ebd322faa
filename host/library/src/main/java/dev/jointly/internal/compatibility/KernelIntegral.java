package dev.jointly.internal.compatibility;

import dev.jointly.internal.integrability.Propriety;
import java.util.Arrays;
import java.util.List;

/**
 * The kernel of conditionals that agree, and whether its integral is finite.
 *
 * @param order the indices of the conditionals, in the order in which the kernel takes their terms
 */
public record KernelIntegral(int[] order, LogKernel kernel, Propriety integral) {
  /** The conditionals may write a term in different forms, so a proof is sought from each end. */
  public static KernelIntegral of(Expanded model, int[] integrated) {
    int[] order = LogKernel.order(model.set(), List.of());
    KernelIntegral forward = of(model, order, model.reference(), integrated);
    if (forward.integral.verdict() != Propriety.Verdict.UNDECIDED || order.length == 1) {
      return forward;
    }
    int[] reversed = Arrays.stream(order).map(k -> order.length - 1 - k).toArray();
    KernelIntegral backward = of(model, reversed, model.reference(), integrated);
    return backward.integral.verdict() == Propriety.Verdict.UNDECIDED ? forward : backward;
  }

  /** The same for {@link LogKernel#of one order}, in which the conditionals need not agree. */
  public static KernelIntegral of(Expanded model, int[] order, double[] point, int[] integrated) {
    LogKernel kernel = LogKernel.of(model, order, point);
    return new KernelIntegral(
        order, kernel, Propriety.of(kernel.terms(), kernel.tables(), model.algebra(), integrated));
  }
}
