package dev.jointly.internal.engine.schedule;

import static dev.jointly.error.Remedy.RAISE_TIME_LIMIT;

import dev.jointly.error.Message;
import dev.jointly.error.TooCostlyException;
import java.util.OptionalLong;

/**
 * A time limit, its clock, and the wording of every refusal that it causes.
 *
 * @param start {@link System#nanoTime} when the clock started; until then no time passes
 */
public record Deadline(double maxSeconds, OptionalLong start) {
  /** A limit whose clock has not started. */
  public static Deadline of(double maxSeconds) {
    return new Deadline(maxSeconds, OptionalLong.empty());
  }

  /** Starts the clock, unless it is running. */
  public Deadline started() {
    return start.isPresent() ? this : new Deadline(maxSeconds, OptionalLong.of(System.nanoTime()));
  }

  /** The time on the clock. */
  public double elapsedSeconds() {
    return start.isPresent() ? (double) (System.nanoTime() - start.getAsLong()) * 1e-9 : 0;
  }

  /** Negative once the limit has passed. */
  public double remainingSeconds() {
    return maxSeconds - elapsedSeconds();
  }

  /**
   * Refuses work that is predicted to take more than the time that is left.
   *
   * @param work a noun phrase, such as "a sum of 1e12 operations"
   */
  public void admit(String work, double seconds) {
    if (seconds > maxSeconds) {
      throw new TooCostlyException(
          exceeded("that takes " + work + ", about " + Amounts.time(seconds)));
    }
    if (seconds > remainingSeconds()) {
      throw new TooCostlyException(
          refusal("the limit of " + limit() + " leaves no time for " + work));
    }
  }

  /**
   * The refusal of a prediction. Other remedies may be appended.
   *
   * @param prediction a clause, such as "the exact fit would take about 2 hours"
   */
  public Message exceeded(String prediction) {
    return refusal(prediction + ", and the limit is " + limit());
  }

  /**
   * The refusal of work that the clock has stopped. Other remedies may be appended.
   *
   * @param work a noun phrase, such as "the fit"
   */
  public Message unfinished(String work) {
    return refusal(work + " has not finished within the limit of " + limit());
  }

  /** Why work that has a partial result stopped early. */
  public Message passed() {
    return refusal("the limit of " + limit() + " has passed");
  }

  private String limit() {
    return Amounts.time(maxSeconds);
  }

  private static Message refusal(String cause) {
    return Message.of("%s; raise %s", cause, RAISE_TIME_LIMIT);
  }
}
