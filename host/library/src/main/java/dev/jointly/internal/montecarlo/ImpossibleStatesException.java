package dev.jointly.internal.montecarlo;

import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.Remedy;
import dev.jointly.internal.engine.graph.Factor;
import java.util.List;

/** The refusal to move particles among tables that have zeros. */
public final class ImpossibleStatesException extends NoAnswerException {
  private static final long serialVersionUID = 1L;

  private ImpossibleStatesException() {
    super(
        Message.of(
            "%s does not cover models with impossible states, since changing one variable at a time"
                + " may never reach some of the possible ones",
            Remedy.ESTIMATE));
  }

  /** Refuses tables with zeros. */
  public static void requireNone(List<Factor> tables) {
    if (tables.stream().anyMatch(Factor::hasZero)) {
      throw new ImpossibleStatesException();
    }
  }
}
