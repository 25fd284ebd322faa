package dev.jointly.internal.numerics;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Optional;
import java.util.function.DoubleUnaryOperator;
import org.junit.jupiter.api.Test;

class NewtonTest {
  private record Curve(DoubleUnaryOperator f, DoubleUnaryOperator first, DoubleUnaryOperator second)
      implements Objective {
    @Override
    public ValueAndGradient at(double[] x) {
      return new ValueAndGradient(f.applyAsDouble(x[0]), new double[] {first.applyAsDouble(x[0])});
    }

    @Override
    public Optional<double[][]> information(double[] x) {
      return Optional.of(new double[][] {{-second.applyAsDouble(x[0])}});
    }

    Maximiser.Iterate from(double start) {
      return Maximiser.newton(this, new double[] {start}, 1e-14, 100);
    }
  }

  /** Undamped, the iteration is x → −x³. */
  @Test
  void dampingConvergesWhereFullStepsDiverge() {
    Curve curve =
        new Curve(
            x -> -Math.hypot(1, x), x -> -x / Math.hypot(1, x), x -> -Math.pow(1 + x * x, -1.5));
    for (double start : new double[] {0.5, 1, -3, 1000}) {
      assertTrue(curve.from(start).converged());
      assertEquals(0, curve.from(start).next()[0], 1e-13);
    }
  }

  @Test
  void aStepOutOfTheDomainIsShortened() {
    Maximiser.Iterate end =
        new Curve(x -> Math.log(x) - x, x -> 1 / x - 1, x -> -1 / (x * x)).from(50);
    assertTrue(end.converged());
    assertEquals(1, end.next()[0], 1e-13);
  }

  @Test
  void aMinimumIsNotTakenForAMaximum() {
    Maximiser.Iterate end = new Curve(x -> x * x, x -> 2 * x, _ -> 2).from(0);
    assertFalse(end.definite());
    assertFalse(end.converged());
  }

  @Test
  void theLineSearchInterpolatesAParabolaAndRefusesADescent() {
    assertEquals(
        0.25, LineSearch.backtrack(1, 1, 0, t -> t, t -> t - 2 * t * t).orElseThrow().length());
    assertTrue(LineSearch.backtrack(1, 1, 0, t -> t, t -> -t).isEmpty());
  }
}
