package dev.jointly.internal.quadrature.univariate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QuadratureRuleTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 9, 24, 40})
  void legendresRuleIsExactUpToTwiceItsNodes(int count) {
    QuadratureRule rule = QuadratureRule.legendre(count);
    for (int power = 0; power < 2 * count; power++) {
      assertThat(moment(rule, power)).isCloseTo(1.0 / (power + 1), within(1e-14));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 10, 11, 1000})
  void theRuleForWholeNumbersGivesTheirSums(int length) {
    QuadratureRule rule = QuadratureRule.ofIntegers(length, 10);
    for (int power = 0; power < 20; power++) {
      double exponent = power;
      double sum = IntStream.range(0, length).mapToDouble(k -> Math.pow(k, exponent)).sum();
      assertThat(moment(rule, power) / sum).isCloseTo(1, within(1e-13));
    }
  }

  @Test
  void rootsAreFoundWhateverTheirScale() {
    // (x + 1000)(x - 0.001)(x - 2)
    assertThat(PolynomialRoots.of(new double[] {2, -2000.998, 997.999, 1}))
        .containsExactly(new double[] {-1000, 0.001, 2}, within(1e-9));
    assertThat(PolynomialRoots.of(new double[] {1, 0, 1})).isEmpty();
  }

  private static double moment(QuadratureRule rule, int power) {
    return IntStream.range(0, rule.nodes().length)
        .mapToDouble(i -> rule.weights()[i] * Math.pow(rule.nodes()[i], power))
        .sum();
  }
}
