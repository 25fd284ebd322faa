package dev.jointly.internal.engine.graph;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LogSumExpTest {
  private static final double ZERO = Double.NEGATIVE_INFINITY;

  @Test
  void everyFormAgreesWithThePlainSumAtAnyShift() {
    SplittableRandom random = new SplittableRandom(1);
    for (double shift : new double[] {0, 1e4, -1e4}) {
      double[] weights = random.doubles(12, 0, 5).toArray();
      weights[3] = 0;
      double total = Arrays.stream(weights).sum();
      double[] logs = Arrays.stream(weights).map(w -> Math.log(w) + shift).toArray();
      double odd = IntStream.range(0, 6).mapToDouble(i -> weights[2 * i + 1]).sum();

      assertEquals(Math.log(total) + shift, LogSumExp.of(logs), 1e-11);
      assertEquals(
          Math.log(total) + shift, Arrays.stream(logs).reduce(ZERO, LogSumExp::add), 1e-11);
      assertArrayEquals(
          Arrays.stream(weights).map(w -> w / total).toArray(), LogSumExp.softmax(logs), 1e-11);
      assertArrayEquals(
          Arrays.stream(weights).map(w -> Math.log(w / total)).toArray(),
          LogSumExp.logSoftmax(logs),
          1e-11);
      assertArrayEquals(
          new double[] {Math.log(odd) + shift, ZERO},
          LogSumExp.byGroup(logs, i -> i % 2 - 1, 2),
          1e-11);
    }
  }

  @Test
  void zerosInfinitiesAndTinyTermsAreKept() {
    assertEquals(ZERO, LogSumExp.of());
    assertEquals(ZERO, LogSumExp.of(ZERO, ZERO));
    assertEquals(ZERO, LogSumExp.add(ZERO, ZERO));
    assertEquals(-ZERO, LogSumExp.of(1, -ZERO));
    assertEquals(Double.NaN, LogSumExp.of(1, Double.NaN));
    assertEquals(1, LogSumExp.log1pExp(-300) / Math.exp(-300), 1e-15);
    assertEquals(1e300, LogSumExp.log1pExp(1e300));
    assertEquals(-Math.log(2), LogSumExp.logSoftmax(new double[] {1e300, 1e300})[0], 1e-15);
  }
}
