package dev.jointly.error;

import java.util.List;

/** A failure whose message says, in plain words, what went wrong and how to go on. */
public abstract sealed class JointlyException extends RuntimeException
    permits BadInputException, NoJointException, NoAnswerException {
  private static final long serialVersionUID = 2L;

  private final Message message;

  JointlyException(Message message) {
    super(message.toString());
    this.message = message;
  }

  /** The text of {@link #getMessage}, in a form whose remedies can be given other names. */
  public Message message() {
    return message;
  }

  /** The changes to the call that the message suggests, in its order; empty if it has none. */
  public List<Remedy> remedies() {
    return message.remedies();
  }
}
