package dev.jointly.kernels.check;

import dev.jointly.kernels.Backend;
import dev.jointly.kernels.HostKernels;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.Workspace;
import dev.jointly.kernels.scalar.ScalarBackend;
import java.time.Duration;
import java.util.SplittableRandom;

/** Holds a backend's kernels to the scalar reference, and times them. */
public final class KernelCheck {
  /** The largest relative gap that rounding explains, in sums of up to 2¹⁸ terms. */
  public static final double TOLERANCE = 1e-12;

  /**
   * How one kernel did.
   *
   * @param cases how many cases ran
   * @param worstGap the largest relative gap from the reference
   * @param worstCase the case in which it occurred
   */
  public record Outcome(int cases, double worstGap, String worstCase) {
    /** Whether every case agreed with the reference. */
    public boolean passed() {
      return worstGap <= TOLERANCE;
    }
  }

  private KernelCheck() {}

  /** Opens the scalar backend, which defines each kernel. */
  public static Backend reference() {
    return new ScalarBackend();
  }

  /** Runs the awkward cases whose seeds count up from {@code firstSeed}. */
  public static Outcome verify(Backend backend, Kernel kernel, long firstSeed, int cases) {
    Outcome worst = new Outcome(cases, 0, "");
    try (Backend reference = reference()) {
      for (long seed = firstSeed; seed < firstSeed + cases; seed++) {
        KernelCase kernelCase = KernelCases.awkward(kernel, seed);
        double[] expected = kernelCase.result(reference);
        try {
          double gap = kernelCase.gap(expected, kernelCase.result(backend));
          if (gap > worst.worstGap()) {
            worst = new Outcome(cases, gap, "seed " + seed + ": " + kernelCase);
          }
        } catch (IllegalStateException | IndexOutOfBoundsException e) {
          return new Outcome(
              cases, Double.POSITIVE_INFINITY, "seed " + seed + ": " + e.getMessage());
        }
      }
    }
    return worst;
  }

  /** The same for one of a backend's host kernels. */
  public static Outcome verify(
      HostKernels kernels, HostKernelCases kernel, long firstSeed, int cases) {
    Outcome worst = new Outcome(cases, 0, "");
    for (long seed = firstSeed; seed < firstSeed + cases; seed++) {
      double[] expected = kernel.results(ScalarBackend.HOST_KERNELS, new SplittableRandom(seed));
      try {
        double gap = kernel.gap(expected, kernel.results(kernels, new SplittableRandom(seed)));
        if (gap > worst.worstGap()) {
          worst = new Outcome(cases, gap, "seed " + seed + ": " + kernel.label());
        }
      } catch (IndexOutOfBoundsException e) {
        return new Outcome(cases, Double.POSITIVE_INFINITY, "seed " + seed + ": " + e.getMessage());
      }
    }
    return worst;
  }

  /** Runs a host kernel's cases for a while, so that the optimising compiler takes it up. */
  public static void warmUp(HostKernels kernels, HostKernelCases kernel, Duration duration) {
    SplittableRandom random = new SplittableRandom(0);
    for (long start = System.nanoTime(); System.nanoTime() - start < duration.toNanos(); ) {
      kernel.results(kernels, random);
    }
  }

  /**
   * The operations per second of the fastest call on the typical case. A device that finishes that
   * case too soon to show its speed gets a larger one as well.
   */
  public static double measure(Backend backend, Kernel kernel, Duration duration) {
    KernelCase kernelCase = KernelCases.typical(kernel, false);
    double rate = measure(backend, kernelCase, duration);
    boolean tooSoon = backend.isDevice() && kernelCase.operations() / rate < 1e-3;
    return tooSoon ? measure(backend, KernelCases.typical(kernel, true), duration) : rate;
  }

  private static double measure(Backend backend, KernelCase kernelCase, Duration duration) {
    double[] entry = new double[1];
    long fastest = Long.MAX_VALUE;
    try (Workspace workspace = kernelCase.open(backend)) {
      long start = System.nanoTime();
      long now = start;
      do {
        long before = now;
        kernelCase.call(workspace);
        // A device has finished only when something can be read back.
        workspace.read(0, entry, 1);
        now = System.nanoTime();
        fastest = Math.min(fastest, now - before);
      } while (now - start < duration.toNanos());
    }
    return kernelCase.operations() / (Math.max(fastest, 1) * 1e-9);
  }
}
