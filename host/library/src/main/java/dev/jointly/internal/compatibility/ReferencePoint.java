package dev.jointly.internal.compatibility;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoJointException;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.LogKernelTable;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Chooses y⁰: the user's coordinates, completed to the first state that is possible. */
final class ReferencePoint {
  static final String NO_STATE = "No joint exists: every state has probability 0 in some table.";

  private ReferencePoint() {}

  static int[] of(ConditionalSet set) {
    return of(constraints(set), set.variables(), set.reference());
  }

  /** The first state that has the chosen coordinates, and at which no table is zero. */
  static int[] of(List<Factor> tables, Variables variables, Given chosen) {
    Optional<int[]> state = PossibleStates.first(tables, variables, chosen);
    if (state.isPresent()) {
      return state.get();
    }
    if (PossibleStates.first(tables, variables, Given.none(variables)).isEmpty()) {
      throw new NoJointException(NO_STATE);
    }
    throw new BadInputException(
        "the reference "
            + variables.describe(chosen.fixed(), chosen.point())
            + " has probability 0; choose a possible one");
  }

  static Optional<int[]> firstPossible(ConditionalSet set, Given fixed) {
    return PossibleStates.first(constraints(set), set.variables(), fixed);
  }

  private static List<Factor> constraints(ConditionalSet set) {
    List<Factor> constraints = new ArrayList<>();
    for (Conditional conditional : set.conditionals()) {
      for (LogKernelTable piece : conditional.pieces()) {
        if (piece.hasZero()) {
          constraints.add(piece.table());
        }
      }
    }
    return constraints;
  }
}
