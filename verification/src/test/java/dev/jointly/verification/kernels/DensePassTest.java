package dev.jointly.verification.kernels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.kernels.DensePass;
import dev.jointly.kernels.scalar.ScalarBackend;
import dev.jointly.kernels.scalar.ScalarDensePass;
import dev.jointly.kernels.simd.SimdBackend;
import dev.jointly.verification.Backends;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The dense passes on vectors against their reference, and the reference against its definition.
 */
@Tag(Backends.EVERY_WIDTH)
class DensePassTest {
  private static final DensePass SCALAR = ScalarBackend.HOST_KERNELS.dense();
  private static final DensePass SIMD = SimdBackend.bestHostKernels().dense();

  /** Every result in one array. Inputs and outputs are longer than asked for, to show overruns. */
  private static double[] results(DensePass pass, int rows, int width) {
    Random random = new Random(31L * rows + width);
    double[][] columns = new double[width][];
    Arrays.setAll(columns, _ -> random.doubles(rows + 9, -1, 1).toArray());
    double[] u = random.doubles(rows + 9, -1, 1).toArray();
    double[] product = random.doubles(rows + 9).toArray();
    double[] dots = random.doubles(width + 9).toArray();
    double[] powers = u.clone();
    double[] gram = new double[width * width + 9];
    Arrays.fill(gram, 3);
    pass.times(columns, rows, random.doubles(width).toArray(), product);
    pass.addDots(columns, rows, u, dots);
    pass.addGram(columns, rows, u, gram);
    pass.exp(powers, rows, -2, powers);
    pass.addLagged(powers, u, width, rows, product);
    return Stream.of(product, dots, gram, powers).flatMapToDouble(Arrays::stream).toArray();
  }

  @Test
  void theReferenceFollowsTheDefinitions() {
    double[][] columns = {{1, 2, 9}, {3, 4, 9}};
    double[] u = {5, 6, 9};
    double[] product = {7, 7, 7};
    double[] dots = {1, 1};
    double[] gram = {1, 1, 1, 1};
    SCALAR.times(columns, 2, u, product);
    SCALAR.addDots(columns, 2, u, dots);
    SCALAR.addGram(columns, 2, u, gram);
    assertThat(product).containsExactly(23, 34, 7);
    SCALAR.addLagged(u, columns[1], 1, 2, product);
    assertThat(product).containsExactly(23, 52, 7);
    assertThat(dots).containsExactly(18, 40);
    assertThat(gram).containsExactly(30, 64, 64, 142);
  }

  @Test
  void vectorsAgreeWithTheReferenceOnAwkwardShapes() {
    assertThat(SIMD).isNotInstanceOf(ScalarDensePass.class);
    for (int rows : new int[] {0, 1, 3, 8, 13, 64, 511, 512, 1031}) {
      for (int width : new int[] {0, 1, 2, 3, 4, 5, 7, 10}) {
        assertThat(results(SIMD, rows, width))
            .containsExactly(results(SCALAR, rows, width), within(1e-12));
      }
    }
  }

  @Test
  void expIsAccurateOverItsDomainAndClampsBeyondIt() {
    double[] x = new Random(1).doubles(4003, -800, 800).toArray();
    double[] out = new double[x.length];
    SIMD.exp(x, x.length, 1, out);
    for (int r = 0; r < x.length; r++) {
      double exact = Math.exp(Math.clamp(x[r], -DensePass.MAX_ARGUMENT, DensePass.MAX_ARGUMENT));
      assertThat(out[r]).isCloseTo(exact, within(3 * Math.ulp(exact)));
    }
  }

  @Test
  void compilingChangesNoBit() {
    double[] cold = results(SIMD, 203, 6);
    for (int round = 0; round < 3000; round++) {
      assertThat(Arrays.equals(results(SIMD, 203, 6), cold)).isTrue();
    }
  }
}
