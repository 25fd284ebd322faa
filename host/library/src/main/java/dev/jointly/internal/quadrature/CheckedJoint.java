package dev.jointly.internal.quadrature;

import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.error.Remedy;
import dev.jointly.internal.compatibility.AssemblyConditions;
import dev.jointly.internal.compatibility.Expanded;
import dev.jointly.internal.compatibility.KernelIntegral;
import dev.jointly.internal.compatibility.LogKernel;
import dev.jointly.internal.compatibility.SymbolicCheck;
import dev.jointly.internal.integrability.Propriety;
import dev.jointly.internal.integrability.Validity;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.variable.Given;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * The kernel of a joint that exists, in which some variables range over numbers. Immutable: the
 * arrays must not change.
 *
 * @param model the conditionals, with the covariates' values in them
 * @param order the conditionals' indices, most trusted first
 * @param reference y⁰, with the given values in place
 * @param assembly where a partially compatible joint was assembled; empty if the conditionals agree
 */
public record CheckedJoint(
    Expanded model,
    Given given,
    int[] order,
    double[] reference,
    Optional<double[]> assembly,
    LogKernel kernel) {
  /**
   * Checks a model and assembles its joint.
   *
   * @param trusted variables, most trusted first, to ask for Theorem 1's partially compatible joint
   * @param assumeCompatible whether to go on where agreement is neither proved nor refuted
   * @param assumeProper whether to go on where the integral is not proved to be finite
   */
  public static CheckedJoint of(
      ConditionalSet set,
      List<String> trusted,
      Given given,
      double tolerance,
      boolean assumeCompatible,
      boolean assumeProper) {
    Given setting = AssemblyConditions.setting(set, given);
    Expanded model = Expanded.of(setting.fixed().length == 0 ? set : set.at(setting));
    int[] order = LogKernel.order(set, trusted);
    double[] point = model.reference();
    double[] reference = new double[point.length];
    Arrays.setAll(reference, v -> given.fixes(v) ? given.point()[v] : point[v]);
    Optional<double[]> assembly = Optional.empty();
    if (trusted.isEmpty()) {
      AssemblyConditions.requireOneJoint(
          SymbolicCheck.oddsRatios(model, setting, tolerance, assumeCompatible));
    } else {
      AssemblyConditions.requireOrderable(set, setting);
      Optional<String> doubt = Validity.require(model.set(), model.algebra(), model.terms());
      if (doubt.isPresent() && !assumeCompatible) {
        throw new NoAnswerException(
            Message.of(
                "An order needs conditionals that are distributions, but %s. Pass %s if you know"
                    + " that they are.",
                doubt.get(), Remedy.ASSUME_COMPATIBLE));
      }
      assembly = Optional.of(CentralPoint.of(model, setting));
    }
    KernelIntegral joint =
        assembly
            .map(at -> KernelIntegral.of(model, order, at, setting.free()))
            .orElseGet(() -> KernelIntegral.of(model, setting.free()));
    Propriety propriety = joint.integral();
    if (propriety.verdict() == Propriety.Verdict.IMPROPER) {
      throw new NoJointException(
          "No joint exists%s: the integral diverges, since %s. Run repair to add a tail that makes it finite."
              .formatted(trusted.isEmpty() ? "" : " for this order", propriety.reason()));
    }
    if (propriety.verdict() == Propriety.Verdict.UNDECIDED && !assumeProper) {
      throw new NoAnswerException(
          Message.of(
              "The integral is not proved to be finite: %s. Pass %s if you know that it is.",
              propriety.reason(), Remedy.ASSUME_PROPER));
    }
    return new CheckedJoint(model, given, joint.order(), reference, assembly, joint.kernel());
  }

  /** The same joint, conditioned on these values in place of its own. They include its own. */
  CheckedJoint given(Given values) {
    double[] point = reference.clone();
    Arrays.setAll(point, v -> values.fixes(v) ? values.point()[v] : point[v]);
    return new CheckedJoint(model, values, order, point, assembly, kernel);
  }

  /** The density with every variable measured from 0. */
  Density uncentred() {
    return Density.of(model.algebra(), kernel, new double[reference.length], given, reference);
  }
}
