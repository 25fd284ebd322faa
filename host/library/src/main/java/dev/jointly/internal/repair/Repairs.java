package dev.jointly.internal.repair;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.model.AutoLogistic;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.FactorProduct;
import dev.jointly.internal.model.Potts;
import dev.jointly.internal.model.Specification;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.repair.Repair;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Chooses the repair that suits a model's form. */
public final class Repairs {
  /** Each conditional is written out in full, and the file is read back. */
  private static final int MAX_VARIABLES = 100_000;

  private Repairs() {}

  /**
   * The conditionals of Theorem 1's joint.
   *
   * @param trusted variables, most trusted first; the rest follow in model order
   * @param bases by variable, a formula for its log density with the others at the reference point
   */
  public static Repair ordered(
      Specification model, List<String> trusted, Map<String, String> bases) {
    return OrderedRepair.of(conditionals(model), trusted, bases);
  }

  /**
   * The compatible conditionals that are nearest to the model's, with none trusted above the rest.
   */
  public static Repair nearest(Specification model, Optional<Path> data) {
    ConditionalSet set = conditionals(model);
    if (!NearestTables.applies(set)) {
      return NearestCoefficients.repair(set, data);
    }
    if (data.isPresent()) {
      throw new BadInputException("--data centres regressions, but this model is made of tables");
    }
    return NearestTables.repair(set);
  }

  private static ConditionalSet conditionals(Specification model) {
    if (model.variables().size() > MAX_VARIABLES) {
      throw new NoAnswerException(
          "a repair may have at most "
              + MAX_VARIABLES
              + " variables, and this model has "
              + model.variables().size());
    }
    return switch (model) {
      case ConditionalSet set -> set;
      case AutoLogistic network ->
          new ConditionalSet(
              network.variables(), network.conditionals(), chosen(network.reference()));
      case Potts potts ->
          new ConditionalSet(potts.variables(), potts.conditionals(), chosen(potts.reference()));
      case FactorProduct _ ->
          throw new BadInputException(
              "a UAI model states its joint outright, so it has no conditionals to repair");
    };
  }

  /** The coordinates of a reference point that differ from the default. */
  private static Given chosen(int[] reference) {
    return new Given(
        Arrays.stream(reference).mapToDouble(level -> level == 0 ? Double.NaN : level).toArray());
  }
}
