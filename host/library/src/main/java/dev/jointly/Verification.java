package dev.jointly;

import dev.jointly.internal.engine.schedule.ExecutionContext;
import dev.jointly.kernels.Backend;
import dev.jointly.kernels.HostKernels;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.check.HostKernelCases;
import dev.jointly.kernels.check.KernelCheck;
import dev.jointly.kernels.scalar.ScalarBackend;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How the backends did against the scalar reference on this machine.
 *
 * @param checks one for each kernel of each usable backend
 * @param skipped the other backends by name, each with why it cannot run
 */
public record Verification(List<Check> checks, Map<String, String> skipped) {
  private static final int CASES = 40;

  /**
   * One pass over a kernel's cases.
   *
   * @param worstGap the largest relative difference from the reference
   * @param worstCase the case in which it occurred
   * @param passed whether rounding explains it
   */
  public record Outcome(int cases, double worstGap, String worstCase, boolean passed) {
    private static Outcome of(KernelCheck.Outcome found) {
      return new Outcome(found.cases(), found.worstGap(), found.worstCase(), found.passed());
    }
  }

  /**
   * One kernel's seeded cases: as the code was found, and again once it has been run hot.
   *
   * @param kernel its name, such as {@code sweep} or {@code heat_bath}
   */
  public record Check(String backend, String kernel, Outcome cold, Outcome warm) {
    /** Whether both passes agreed with the reference. */
    public boolean passed() {
      return cold.passed() && warm.passed();
    }

    /** The cases of both passes. */
    public int cases() {
      return cold.cases() + warm.cases();
    }

    /** The pass with the larger gap. */
    public Outcome worst() {
      return cold.worstGap() >= warm.worstGap() ? cold : warm;
    }
  }

  /** Whether every check passed. */
  public boolean passed() {
    return checks.stream().allMatch(Check::passed);
  }

  static Verification of(List<Backend> backends, Duration warmUp) {
    List<Check> checks = new ArrayList<>();
    Map<String, String> skipped = new LinkedHashMap<>();
    for (Backend backend : backends) {
      Optional<String> obstacle = backend.obstacle();
      if (obstacle.isPresent()) {
        skipped.put(backend.name(), obstacle.get());
        continue;
      }
      for (Kernel kernel : Kernel.values()) {
        ExecutionContext.checkCancelled();
        Outcome cold = Outcome.of(KernelCheck.verify(backend, kernel, 0, CASES));
        // Vector instructions run only once the optimising compiler has seen the code.
        KernelCheck.measure(backend, kernel, warmUp);
        Outcome warm = Outcome.of(KernelCheck.verify(backend, kernel, CASES, CASES));
        checks.add(new Check(backend.name(), kernel.label(), cold, warm));
      }
      // The reference's own host kernels would be compared with themselves.
      backend
          .hostKernels()
          .filter(own -> !own.equals(ScalarBackend.HOST_KERNELS))
          .ifPresent(own -> checks.addAll(hostChecks(own, warmUp)));
    }
    return new Verification(List.copyOf(checks), Collections.unmodifiableMap(skipped));
  }

  private static List<Check> hostChecks(HostKernels kernels, Duration warmUp) {
    List<Check> checks = new ArrayList<>();
    for (HostKernelCases kernel : HostKernelCases.values()) {
      ExecutionContext.checkCancelled();
      Outcome cold = Outcome.of(KernelCheck.verify(kernels, kernel, 0, CASES));
      KernelCheck.warmUp(kernels, kernel, warmUp);
      Outcome warm = Outcome.of(KernelCheck.verify(kernels, kernel, CASES, CASES));
      checks.add(new Check(kernels.backend(), kernel.label(), cold, warm));
    }
    return checks;
  }
}
