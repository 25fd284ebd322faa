package dev.jointly;

import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;

/** A limit stopped the chains early. Their draws show why, and are no answer. */
public final class NotConvergedException extends NoAnswerException {
  private static final long serialVersionUID = 1;

  private final transient Posterior posterior;

  NotConvergedException(Message message, Posterior posterior) {
    super(message);
    this.posterior = posterior;
  }

  /** The draws so far, with their diagnostics. */
  public Posterior posterior() {
    return posterior;
  }
}
