package dev.jointly.verification.kernels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jointly.kernels.HostKernels;
import dev.jointly.kernels.Scan;
import dev.jointly.kernels.check.HostKernelCases;
import dev.jointly.kernels.check.KernelCheck;
import dev.jointly.kernels.scalar.ScalarBackend;
import dev.jointly.kernels.simd.SimdBackend;
import dev.jointly.verification.Backends;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The cases of {@code verify} pass the vector forms, and catch a form that is wrong. */
@Tag(Backends.EVERY_WIDTH)
class HostKernelsTest {
  private static final HostKernels REFERENCE = ScalarBackend.HOST_KERNELS;

  @ParameterizedTest
  @EnumSource
  void vectorFormsAgreeWithTheReference(HostKernelCases kernel) {
    HostKernels vectors = SimdBackend.bestHostKernels();
    KernelCheck.Outcome outcome = KernelCheck.verify(vectors, kernel, 1000, 12);

    assertThat(vectors.backend()).isEqualTo("simd");
    assertThat(outcome.passed()).as("%s", outcome).isTrue();
  }

  @Test
  void aWrongFormFailsOnlyItsOwnCheck() {
    Scan credulous =
        new Scan() {
          @Override
          public boolean isStochastic(MemorySegment table, int width, double tolerance) {
            return REFERENCE.scan().isStochastic(table, width, tolerance);
          }

          @Override
          public boolean agree(Tiles first, Tiles second, double bound) {
            return REFERENCE.scan().agree(first, second, 1e-6);
          }
        };
    HostKernels wrong =
        new HostKernels(
            "wrong",
            REFERENCE.dense(),
            (columns, signs, theta, rows, gradient) ->
                REFERENCE.probit().add(columns, signs, theta, rows, gradient) * (1 + 1e-10),
            (sites, beta, tile) -> REFERENCE.heatBath().sweep(sites, 0.99 * beta, tile),
            credulous);

    assertThat(Arrays.stream(HostKernelCases.values()))
        .filteredOn(kernel -> KernelCheck.verify(wrong, kernel, 0, 4).passed())
        .containsExactly(HostKernelCases.DENSE_PASS);
  }
}
