package dev.jointly.error;

/** An exact answer is past a limit on time or memory, where an estimate need not be. */
public final class TooCostlyException extends NoAnswerException {
  private static final long serialVersionUID = 1L;

  /** Creates the failure with a message to which further advice can be appended. */
  public TooCostlyException(String message) {
    this(Message.plain(message));
  }

  /** Creates the failure with a message that may name remedies. */
  public TooCostlyException(Message message) {
    super(message);
  }
}
