package dev.jointly.error;

/** A file, a setting or an argument is wrong. The message names the place and the cause. */
public final class BadInputException extends JointlyException {
  private static final long serialVersionUID = 1L;

  /** Creates the failure with its whole message. */
  public BadInputException(String message) {
    this(Message.plain(message));
  }

  /** Creates the failure with a message that may name remedies. */
  public BadInputException(Message message) {
    super(message);
  }
}
