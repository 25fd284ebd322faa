package dev.jointly;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OptionsFuzzTest {
  @Test
  void sizesAndTimesAreTheirNumbersTimesTheirUnits() {
    Map<String, Long> sizes =
        Map.of("", 1L, "K", 1L << 10, "mb", 1L << 20, "GiB", 1L << 30, "t", 1L << 40);
    Map<String, Long> times = Map.of("", 1L, "s", 1L, "min", 60L, "H", 3600L, "d", 86_400L);
    Fuzz.trials(
        1000,
        random -> {
          long quarters = random.nextInt(1, 4000);
          String number = (double) quarters / 4 + Fuzz.pick(random, "", " ");
          sizes.forEach((unit, bytes) ->
              assertThat(Units.bytes(number + unit)).isEqualTo(quarters * bytes / 4));
          times.forEach((unit, seconds) ->
              assertThat(Units.time(number + unit))
                  .isEqualTo(Duration.ofMillis(quarters * seconds * 250)));
          String damaged = Fuzz.damaged("12.5e1m", "0189e+-., mghd", random);
          Fuzz.unlessRefused(() -> Settings.defaults().withMaxMemory(damaged))
              .ifPresent(
                  settings -> assertThat(settings.maxMemory()).isGreaterThanOrEqualTo(1 << 20));
          Fuzz.unlessRefused(() -> Settings.defaults().withMaxTime(damaged))
              .ifPresent(settings -> assertThat(settings.maxTime()).isPositive());
        });
  }

  @Test
  void givenValuesComeBackAsTheyWereJoined() {
    Fuzz.trials(
        2000,
        random -> {
          Map<String, String> values = new LinkedHashMap<>();
          for (String name : Fuzz.names(random, 3)) {
            values.put("v" + name.replaceAll("[,=]", "_"), Fuzz.name(random).replace('=', '_'));
          }
          String text = Variables.describe(values);
          assertThat(Given.parse(text)).isEqualTo(values);
          String damaged = Fuzz.damaged(text, ",= a", random);
          Fuzz.unlessRefused(() -> Given.parse(damaged))
              .ifPresent(read ->
                  assertThat(Variables.describe(read)).isEqualToIgnoringWhitespace(damaged));
        });
  }
}
