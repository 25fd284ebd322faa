package dev.jointly.internal.compatibility;

import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.text.Words;
import dev.jointly.oddsratio.Compatibility;

/** What must hold before a joint is assembled. */
public final class AssemblyConditions {
  private AssemblyConditions() {}

  /**
   * The values that every conditional is given. They choose the model; others condition its joint.
   */
  public static Given setting(ConditionalSet set, Given values) {
    Assembler.requireCovariates(set.variables(), values);
    double[] point = values.point().clone();
    for (Conditional conditional : set.conditionals()) {
      for (int v : conditional.block()) {
        point[v] = Double.NaN;
      }
      for (int v : conditional.marginalOver()) {
        point[v] = Double.NaN;
      }
    }
    return new Given(point);
  }

  /** Fails unless the check found exactly one joint. */
  public static void requireOneJoint(Compatibility result) {
    if (result.verdict() == Compatibility.Verdict.INCOMPATIBLE && !result.conflicts().isEmpty()) {
      throw new NoJointException(
          result.reason()
              + " "
              + result.conflicts().getFirst().description()
              + " Run check to see each conflict, or pass --order, most trusted variable"
              + " first, for a joint that keeps as much of the conditionals as it can.");
    }
    if (result.verdict() == Compatibility.Verdict.INCOMPATIBLE
        || result.verdict() == Compatibility.Verdict.IMPROPER) {
      throw new NoJointException(result.reason());
    }
    if (!result.unique().orElse(false)) {
      throw new NoAnswerException(result.reason());
    }
  }

  /** Fails unless an order of the conditionals picks one joint. */
  public static void requireOrderable(ConditionalSet set, Given setting) {
    for (Conditional conditional : set.conditionals()) {
      if (conditional.marginalOver().length > 0) {
        throw new NoAnswerException(
            conditional.origin() + " has marginal_over, but --order needs full conditionals");
      }
    }
    int[] uncovered = SymbolicCheck.uncovered(set, setting);
    if (uncovered.length > 0) {
      throw new NoAnswerException(
          "no order picks one joint, because no conditional fixes the distribution of "
              + Words.list(set.variables().names(uncovered))
              + "; add one, or pass --given");
    }
  }
}
