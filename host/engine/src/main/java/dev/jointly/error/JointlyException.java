package dev.jointly.error;

/** A failure whose message says, in plain words, what went wrong and how to go on. */
public abstract sealed class JointlyException extends RuntimeException
    permits BadInputException, NoJointException, NoAnswerException {
  private static final long serialVersionUID = 1L;

  JointlyException(String message) {
    super(message);
  }
}
