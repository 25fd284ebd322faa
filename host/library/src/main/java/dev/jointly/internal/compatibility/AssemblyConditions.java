package dev.jointly.internal.compatibility;

import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.error.Remedy;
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
          Message.of(
              "%s %s Run check to see each conflict, or pass %s, most trusted variable first, for a"
                  + " joint that keeps as much of the conditionals as it can.",
              result.reason(), result.conflicts().getFirst().description(), Remedy.CHOOSE_ORDER));
    }
    if (result.verdict() == Compatibility.Verdict.INCOMPATIBLE
        || result.verdict() == Compatibility.Verdict.IMPROPER) {
      throw new NoJointException(result.reason());
    }
    if (!result.unique().orElse(false)) {
      throw new NoAnswerException(withRemedies(result.reason()));
    }
  }

  /** A verdict's reason is the text that {@code check} prints, and so names flags. */
  public static Message withRemedies(String reason) {
    Message message = Message.EMPTY;
    for (String part :
        reason.splitWithDelimiters("--(assume-compatible|assume-proper|given)", -1)) {
      message =
          message.append(
              "%s",
              switch (part) {
                case "--assume-compatible" -> Remedy.ASSUME_COMPATIBLE;
                case "--assume-proper" -> Remedy.ASSUME_PROPER;
                case "--given" -> Remedy.FIX_VARIABLES;
                default -> part;
              });
    }
    return message;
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
          Message.of(
              "no order picks one joint, because no conditional fixes the distribution of %s; add"
                  + " one, or pass %s",
              Words.list(set.variables().names(uncovered)), Remedy.FIX_VARIABLES));
    }
  }
}
