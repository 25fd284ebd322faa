package dev.jointly.verification.kernels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.kernels.ProbitPass;
import dev.jointly.kernels.scalar.ScalarBackend;
import dev.jointly.kernels.scalar.ScalarProbitPass;
import dev.jointly.kernels.simd.SimdBackend;
import dev.jointly.verification.Backends;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.commons.numbers.gamma.Erfc;
import org.apache.commons.numbers.gamma.Erfcx;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The probit pass against Commons Numbers' error functions, and on vectors against its reference.
 */
@Tag(Backends.EVERY_WIDTH)
class ProbitPassTest {
  private static final ProbitPass SCALAR = ScalarBackend.HOST_KERNELS.probit();
  private static final ProbitPass SIMD = SimdBackend.bestHostKernels().probit();

  /** Every result in one array, with what lies past the rows and the columns, to show overruns. */
  private static double[] results(ProbitPass pass, int count, int width) {
    Random random = new Random(31L * count + width);
    double[][] columns = new double[width][];
    Arrays.setAll(columns, _ -> random.doubles(count, -5, 5).toArray());
    double[] signs = random.doubles(count, -1, 1).map(Math::signum).toArray();
    double[] gradient = random.doubles(width + 9).toArray();
    ProbitPass.Rows rows = new ProbitPass.Rows();
    double[] sum = {pass.add(columns, signs, random.doubles(width).toArray(), rows, gradient)};
    return Stream.of(sum, gradient, rows.eta(), rows.slopes())
        .flatMapToDouble(Arrays::stream)
        .toArray();
  }

  @Test
  void termsAndSlopesAreRightAtFortyStandardDeviationsAndBeyond() {
    double[] places =
        DoubleStream.concat(
                new Random(1).doubles(2000, -45, 45),
                DoubleStream.of(0, -40, 40, -1e3, 1e3, -1e12, 1e12))
            .toArray();
    // Eight equal rows fill a vector of any width.
    double[][] ones = {DoubleStream.generate(() -> 1).limit(8).toArray()};
    double[] signs = DoubleStream.generate(() -> -1).limit(8).toArray();
    for (double z : places) {
      double x = -z / Math.sqrt(2);
      double term = z < 0 ? Math.log(Erfcx.value(x) / 2) - z * z / 2 : Math.log(Erfc.value(x) / 2);
      double mills = Math.sqrt(2 / Math.PI) / Erfcx.value(x);
      for (ProbitPass pass : List.of(SCALAR, SIMD)) {
        double[] gradient = {0};
        double sum = pass.add(ones, signs, new double[] {-z}, new ProbitPass.Rows(), gradient);
        assertThat(sum / 8).isCloseTo(term, within(2e-15 * (1 - term)));
        double share = 2e-15 * (1 + Math.max(z, 0) * z);
        assertThat(-gradient[0] / 8).isCloseTo(mills, within(share * mills + 1e-260));
      }
    }
  }

  @Test
  void vectorsAgreeWithTheReferenceOnAwkwardShapes() {
    assertThat(SIMD).isNotInstanceOf(ScalarProbitPass.class);
    for (int count : new int[] {0, 1, 2, 3, 6, 8, 13, 64, ProbitPass.BLOCK - 1, ProbitPass.BLOCK}) {
      for (int width : new int[] {1, 2, 4, 5, 11}) {
        assertThat(results(SIMD, count, width))
            .containsExactly(results(SCALAR, count, width), within(1e-10));
      }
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
