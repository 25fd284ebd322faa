package dev.jointly.internal.montecarlo;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.graph.Factor;
import java.util.List;

/** The refusal to move particles among tables that have zeros. */
public final class ImpossibleStatesException extends NoAnswerException {
  private static final long serialVersionUID = 1L;

  private ImpossibleStatesException() {
    super(
        "--estimate does not cover models with impossible states, since changing one variable at a"
            + " time may never reach some of the possible ones");
  }

  /** Refuses tables with zeros. */
  public static void requireNone(List<Factor> tables) {
    if (tables.stream().anyMatch(Factor::hasZero)) {
      throw new ImpossibleStatesException();
    }
  }
}
