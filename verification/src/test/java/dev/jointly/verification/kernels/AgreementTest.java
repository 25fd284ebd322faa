package dev.jointly.verification.kernels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jointly.kernels.Backend;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.Workspace;
import dev.jointly.kernels.check.KernelCase;
import dev.jointly.kernels.check.KernelCases;
import dev.jointly.kernels.check.KernelCheck;
import dev.jointly.verification.Allocation;
import dev.jointly.verification.Backends;
import dev.jointly.verification.Seeds;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every kernel of every backend against the scalar reference, and against its own bits. */
@Tag(Backends.EVERY_WIDTH)
@Order(1)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class AgreementTest {
  /**
   * Only a test can make x86 use vectors of two doubles, which it compiles for one kernel alone.
   */
  private static final boolean NARROW = Boolean.getBoolean("jointly.simd.narrow");

  /**
   * Warming gives up on code that has allocated this much and is still allocating. On a busy
   * machine, C2 may be slow to come to it.
   */
  private static final double MAX_GARBAGE = NARROW ? 2e9 : 3e10;

  static Stream<Arguments> everyKernel() {
    return Backends.usable().stream()
        .flatMap(name -> Arrays.stream(Kernel.values()).map(kernel -> Arguments.of(name, kernel)));
  }

  static Stream<Arguments> everyTunedKernel() {
    return everyKernel().skip(Kernel.values().length);
  }

  @Order(1)
  @ParameterizedTest
  @MethodSource("everyKernel")
  void coldAndCompiledCodeGiveTheSameBits(String name, Kernel kernel) {
    try (Backend backend = Backends.open(name, 1)) {
      Map<Long, double[]> cold = new HashMap<>();
      Seeds.each(12, seed -> cold.put(seed, KernelCases.awkward(kernel, seed).result(backend)));

      warm(backend, KernelCases.typical(kernel, false));

      Seeds.each(
          12, seed -> assertBits(KernelCases.awkward(kernel, seed), backend, cold.get(seed)));
    }
  }

  /** Until C2 compiles it, vector code allocates every vector: many bytes for each operation. */
  private static void warm(Backend backend, KernelCase typical) {
    try (Workspace workspace = typical.open(backend)) {
      double bytes = Double.POSITIVE_INFINITY;
      double garbage = 0;
      for (int call = 0; call < 3 || (bytes >= 1 && garbage < MAX_GARBAGE); call++) {
        bytes = (double) Allocation.during(() -> typical.call(workspace)) / typical.operations();
        garbage += call < 3 ? 0 : bytes * typical.operations();
      }
      if (!NARROW) {
        assertThat(bytes).as("bytes allocated for each operation of %s", typical).isLessThan(1);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("everyTunedKernel")
  void awkwardCasesAgreeWithTheReference(String name, Kernel kernel) {
    try (Backend backend = Backends.open(name, 2)) {
      Seeds.each(
          100,
          seed -> {
            KernelCheck.Outcome outcome = KernelCheck.verify(backend, kernel, seed, 1);
            assertThat(outcome.passed()).as("%s", outcome).isTrue();
          });
    }
  }

  @ParameterizedTest
  @MethodSource("everyTunedKernel")
  void oneTwoAndThreeThreadsGiveTheSameBits(String name, Kernel kernel) {
    try (Backend reference = Backends.open("scalar", 1);
        Backend one = Backends.open(name, 1);
        Backend two = Backends.open(name, 2);
        Backend three = Backends.open(name, 3)) {
      // Few awkward cases are large enough to be shared out, and the typical one always is.
      KernelCase typical = KernelCases.typical(kernel, false);
      assertThat(typical.gap(typical.result(reference), typical.result(three)))
          .isLessThanOrEqualTo(KernelCheck.TOLERANCE);
      assertSameBits(typical, one, two, three);
      Seeds.each(40, seed -> assertSameBits(KernelCases.awkward(kernel, seed), one, two, three));
    }
  }

  private static void assertSameBits(KernelCase trial, Backend first, Backend... others) {
    double[] expected = trial.result(first);
    for (Backend other : others) {
      assertBits(trial, other, expected);
    }
  }

  private static void assertBits(KernelCase trial, Backend backend, double[] expected) {
    assertThat(Arrays.mismatch(expected, trial.result(backend)))
        .as("the first entry that differs in %s, with %s", trial, backend.description())
        .isEqualTo(-1);
  }
}
