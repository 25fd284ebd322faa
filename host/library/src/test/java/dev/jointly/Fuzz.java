package dev.jointly;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jointly.error.JointlyException;
import dev.jointly.internal.text.Numbers;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Seeded trials. {@code -Dfuzz.times=100} runs a hundred times as many. */
public final class Fuzz {
  private static final int TIMES = Integer.getInteger("fuzz.times", 1);

  /** One trial. */
  @FunctionalInterface
  public interface Trial {
    void run(RandomGenerator random) throws IOException;
  }

  private Fuzz() {}

  /** Runs trials that each have a seed of their own, which a failure names. */
  public static void trials(int count, Trial trial) {
    for (int seed = 0; seed < count * TIMES; seed++) {
      try {
        trial.run(new SplittableRandom(seed));
      } catch (IOException | RuntimeException | AssertionError e) {
        throw new AssertionError("seed " + seed + ": " + e.getMessage(), e);
      }
    }
  }

  public static <T> T pick(RandomGenerator random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  public static String pick(RandomGenerator random, String... choices) {
    return pick(random, List.of(choices));
  }

  /** A name of the kind that breaks a careless reader or writer, with no space around it. */
  public static String name(RandomGenerator random) {
    StringBuilder name = new StringBuilder();
    for (int parts = 1 + random.nextInt(3); parts > 0; parts--) {
      name.append(
          pick(
              random, "a", "B", "é", "𝛼", "年", "1", "0.5", "-", "+", "=", "@", "'", "\"", "`", ",",
              ";", "#", "# x", ":", ": x", "x y", "1 2", "x\ty", "x\ny", "NA", "nan", "no", "null",
              "~", "*", "&", "!", "<<", "[", "}", "(", "\\", "%", "|", "?", ".", "_", "exp",
              "TRUE"));
    }
    return name.toString();
  }

  /** Different names. */
  public static List<String> names(RandomGenerator random, int count) {
    // Two spellings of a number would be one level.
    return Stream.generate(() -> name(random))
        .filter(name -> Double.isNaN(Numbers.orNaN(name)))
        .distinct()
        .limit(count)
        .toList();
  }

  /** The text with a few places overwritten, cut or repeated. */
  public static String damaged(String clean, String damage, RandomGenerator random) {
    StringBuilder text = new StringBuilder(clean);
    for (int edits = 1 + random.nextInt(2); edits > 0 && !text.isEmpty(); edits--) {
      int at = random.nextInt(text.length());
      int end = Math.min(text.length(), at + random.nextInt(12));
      switch (random.nextInt(6)) {
        case 0 -> text.delete(at, end);
        case 1 -> text.insert(random.nextInt(text.length()), text.substring(at, end));
        default ->
            text.replace(
                at, at + random.nextInt(3), "" + damage.charAt(random.nextInt(damage.length())));
      }
    }
    return text.toString();
  }

  /** The result, unless the input is refused with a message. Any other failure escapes. */
  public static <T> Optional<T> unlessRefused(Supplier<T> reading) {
    try {
      return Optional.of(reading.get());
    } catch (JointlyException e) {
      assertThat(e.getMessage()).isNotBlank().doesNotContain("Exception");
      return Optional.empty();
    }
  }
}
