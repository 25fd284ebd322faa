package dev.jointly.error;

/** No joint distribution exists: the conditionals conflict, or the evidence is impossible. */
public final class NoJointException extends JointlyException {
  private static final long serialVersionUID = 1L;

  /** Creates the failure with its whole message. */
  public NoJointException(String message) {
    this(Message.plain(message));
  }

  /** Creates the failure with a message that may name remedies. */
  public NoJointException(Message message) {
    super(message);
  }
}
