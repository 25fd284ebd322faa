package dev.jointly.error;

/** The question stays open: it is undecided, past a limit, or its backend cannot run. */
public non-sealed class NoAnswerException extends JointlyException {
  private static final long serialVersionUID = 1L;

  /** Creates the failure with its whole message. */
  public NoAnswerException(String message) {
    this(Message.plain(message));
  }

  /** Creates the failure with a message that may name remedies. */
  public NoAnswerException(Message message) {
    super(message);
  }
}
