package dev.jointly.internal.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jointly.Fuzz;
import java.math.BigDecimal;
import java.math.MathContext;
import org.junit.jupiter.api.Test;

class NumbersFuzzTest {
  private static void assertBits(String text) {
    assertThat(Decimals.value(text)).as(text).isEqualTo(Double.valueOf(text));
  }

  @Test
  void decimalsHaveTheBitsThatTheJdkGives() {
    Fuzz.trials(
        20_000,
        random -> {
          double value = random.nextGaussian() * Math.pow(10, random.nextInt(-50, 50));
          assertBits(Double.toString(value));
          MathContext digits = new MathContext(random.nextInt(1, 45));
          assertBits(new BigDecimal(value, digits).toPlainString());
          // Halfway between two doubles, or as near as so many digits come.
          BigDecimal tie = new BigDecimal(value).add(new BigDecimal(Math.ulp(value) / 2));
          assertBits(tie.round(digits).toString());
          assertBits(tie.toString());
        });
  }

  @Test
  void textIsANumberJustWhenBigDecimalSaysSo() {
    Fuzz.trials(
        20_000,
        random -> {
          String text = Fuzz.damaged("-12.50e+1", "0123456789+-.eEdx ", random);
          double expected;
          try {
            BigDecimal exact = new BigDecimal(text);
            double size = Math.abs(exact.doubleValue());
            boolean inRange =
                exact.signum() == 0 || (size >= Double.MIN_NORMAL && size <= Double.MAX_VALUE);
            expected = inRange ? exact.doubleValue() : Double.NaN;
            assertThat(Numbers.decimalPlaces(text)).isEqualTo(exact.scale());
          } catch (NumberFormatException e) {
            expected = text.matches("[-+]?(0+\\.?0*|\\.0+)[eE][-+]?[0-9]+") ? 0 : Double.NaN;
          }
          assertThat(Numbers.orNaN(text)).as(text).isEqualTo(Double.valueOf(expected));
        });
  }

  @Test
  void aSubnormalIsReadOnlyIfNoDigitIsLost() {
    assertThat(Numbers.parse("4.9E-324")).isEqualTo(Double.MIN_VALUE);
    assertThatThrownBy(() -> Numbers.parse("7e-324")).hasMessageContaining("outside the range");
  }
}
