package dev.jointly.error;

import static dev.jointly.error.Remedy.ESTIMATE;
import static dev.jointly.error.Remedy.RAISE_TIME_LIMIT;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import org.junit.jupiter.api.Test;

class MessageTest {
  private final NoAnswerException failure =
      new NoAnswerException(
          Message.of(
                  "%s: %s", "100%s Settings.maxTime.csv", Message.of("raise %s", RAISE_TIME_LIMIT))
              .append(", or %s", Message.naming(ESTIMATE, "estimate")));

  @Test
  void remediesSurviveNestingAndOnlyTheyAreRenamed() {
    assertThat(failure)
        .hasMessage("100%s Settings.maxTime.csv: raise Settings.maxTime, or estimate");
    assertThat(failure.remedies()).containsExactly(RAISE_TIME_LIMIT, ESTIMATE);
    assertThat(failure.message().format(Remedy::name))
        .isEqualTo("100%s Settings.maxTime.csv: raise RAISE_TIME_LIMIT, or ESTIMATE");
    assertThat(new BadInputException("no such file").remedies()).isEmpty();
  }

  /** Spark sends a task's failure back to the driver in this way. */
  @Test
  @SuppressWarnings("BanSerializableRead")
  void remediesSurviveSerialisation() throws IOException, ClassNotFoundException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(failure);
    }
    try (ObjectInputStream in =
        new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
      assertThat(((JointlyException) in.readObject()).remedies()).isEqualTo(failure.remedies());
    }
  }
}
