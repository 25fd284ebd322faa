package dev.jointly.internal.compatibility;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.compatibility.ConflictWriter.StatedCoefficient;
import dev.jointly.internal.model.AutoLogistic;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.FactorProduct;
import dev.jointly.internal.model.Potts;
import dev.jointly.internal.model.Specification;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.oddsratio.Compatibility.Proof;
import dev.jointly.oddsratio.Compatibility.Verdict;
import dev.jointly.oddsratio.Conflict;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Decides whether a model has a joint distribution, by Chen's Theorem 1. */
public final class Checker {
  private Checker() {}

  /**
   * The verdict for all values of the covariates.
   *
   * @param tolerance absolute on a table's log odds ratios, and relative on coefficients
   */
  public static Compatibility check(Specification model, double tolerance) {
    requireTolerance(tolerance);
    return switch (model) {
      // A strip has one coefficient for both ends of each edge.
      case AutoLogistic network when network.strip().isPresent() ->
          Verdicts.oneJoint(Proof.SYMBOLIC);
      case AutoLogistic network -> network(network, tolerance);
      // Both ends of an edge have the same beta.
      case Potts _ -> Verdicts.oneJoint(Proof.SYMBOLIC);
      case ConditionalSet set ->
          SymbolicCheck.run(Expanded.of(set), Given.none(set.variables()), tolerance, false);
      case FactorProduct product -> product(product);
    };
  }

  /** The verdict with some covariates, parameters or variables that are in no block set. */
  public static Compatibility check(
      Specification model, Map<String, String> given, double tolerance, boolean assumeCompatible) {
    Given setting = Given.of(model.variables(), given);
    for (int v : setting.fixed()) {
      if (!(model instanceof ConditionalSet set)
          || set.conditionals().stream().anyMatch(c -> Tables.indexOf(c.block(), v) >= 0)) {
        throw new BadInputException(
            "check can set covariates, parameters and variables that have no conditional, but not "
                + model.variables().get(v).name());
      }
    }
    return model instanceof ConditionalSet set
        ? SymbolicCheck.run(
            Expanded.of(given.isEmpty() ? set : set.at(setting)),
            setting,
            tolerance,
            assumeCompatible)
        : check(model, tolerance);
  }

  /**
   * The verdict on a family that is to be fitted. Each member is checked as it is reached, at the
   * data's covariates, so it is enough that the odds ratios can agree.
   */
  public static Compatibility forFitting(Specification model, boolean assumeCompatible) {
    double tolerance = Compatibility.DEFAULT_TOLERANCE;
    Compatibility verdict = check(model, Map.of(), tolerance, assumeCompatible);
    return verdict.verdict() == Verdict.UNDECIDED && model instanceof ConditionalSet set
        ? SymbolicCheck.oddsRatios(
            Expanded.of(set), Given.none(set.variables()), tolerance, assumeCompatible)
        : verdict;
  }

  public static void requireTolerance(double tolerance) {
    if (tolerance < 0 || !Double.isFinite(tolerance)) {
      throw new BadInputException("the tolerance must be 0 or more, not " + tolerance);
    }
  }

  /** The only shared terms are the edges', so the slopes must be symmetric. */
  private static Compatibility network(AutoLogistic network, double tolerance) {
    double[] inFirst = network.slopeInFirst();
    double[] inSecond = network.slopeInSecond();
    WorstConflicts worstConflicts = new WorstConflicts();
    for (int e = 0; e < inFirst.length; e++) {
      double gap = Math.abs(inFirst[e] - inSecond[e]);
      if (gap > 0
          && gap > tolerance * Math.max(Math.abs(inFirst[e]), Math.abs(inSecond[e]))
          && worstConflicts.count(gap, false)) {
        int[] ends = {network.first()[e], network.second()[e]};
        worstConflicts.keep(ends, new int[] {1, 1}, gap, false);
      }
    }
    return worstConflicts.total() == 0
        ? Verdicts.oneJoint(Proof.SYMBOLIC)
        : Verdicts.conflicting(
            Proof.SYMBOLIC, conflicts(network, worstConflicts), worstConflicts.total());
  }

  private static List<Conflict> conflicts(AutoLogistic network, WorstConflicts worstConflicts) {
    Variables variables = network.variables();
    ConflictWriter writer =
        new ConflictWriter(variables, variables, new int[variables.size()], Map.of());
    List<Conflict> conflicts = new ArrayList<>();
    for (WorstConflicts.Entry entry : worstConflicts.worstFirst()) {
      int e = network.edge(entry.scope()[0], entry.scope()[1]);
      List<StatedCoefficient> coefficients =
          Arrays.asList(
              StatedCoefficient.exact(network.first()[e], network.slopeInFirst()[e]),
              StatedCoefficient.exact(network.second()[e], network.slopeInSecond()[e]));
      conflicts.add(writer.write(entry, coefficients, 0));
    }
    return conflicts;
  }

  /** A product of tables is a joint as it stands, unless it is zero everywhere. */
  private static Compatibility product(FactorProduct product) {
    try {
      return PossibleStates.first(product.factors(), product.variables(), product.evidence())
              .isPresent()
          ? Verdicts.compatible(
              true, Proof.SYMBOLIC, "The model states its joint outright, as a product of tables.")
          : Verdicts.withoutConflicts(
              Verdict.INCOMPATIBLE,
              Proof.EXHAUSTIVE,
              product.evidence().fixed().length == 0
                  ? ReferencePoint.NO_STATE
                  : "No joint exists: the evidence has probability 0.");
    } catch (NoAnswerException e) {
      return Verdicts.withoutConflicts(
          Verdict.UNDECIDED,
          Proof.EXHAUSTIVE,
          "The tables state a joint unless their product is 0 everywhere, which logz will show.");
    }
  }
}
