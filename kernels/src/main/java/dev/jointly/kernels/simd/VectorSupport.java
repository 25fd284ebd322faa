package dev.jointly.kernels.simd;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.Optional;
import java.util.Set;

/** The one place that decides whether vector code is usable in this JVM, and says why not. */
final class VectorSupport {
  static final boolean X86 = Set.of("amd64", "x86_64").contains(System.getProperty("os.arch"));
  static final Optional<String> OBSTACLE = probe();

  private VectorSupport() {}

  private static Optional<String> probe() {
    VectorModule.load();
    try {
      Class.forName(
          "jdk.incubator.vector.DoubleVector", false, VectorSupport.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      return Optional.of(
          "the vector module is not loaded; start Java with --add-modules jdk.incubator.vector");
    }
    try {
      HotSpotDiagnosticMXBean vm =
          ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
      boolean stopsEarly =
          isSet(vm, "TieredCompilation")
              && Integer.parseInt(vm.getVMOption("TieredStopAtLevel").getValue()) < 4;
      if (stopsEarly || !isSet(vm, "UseCompiler")) {
        return Optional.of("the JVM's optimising compiler is off, and vector code needs it");
      }
      if (!isSet(vm, "UseFMA")) {
        return Optional.of("the processor has no fused multiply-add, or the JVM has it off");
      }
    } catch (IllegalArgumentException | LinkageError e) {
      return Optional.of(
          "this JVM does not say whether it compiles vector code; it needs to be HotSpot, with the"
              + " jdk.management module");
    }
    // On x86 the compiler has no instructions for shuffles and masks of two doubles, so they stay
    // right but run slower than scalar code. The property lets tests check those answers.
    int minLanes = X86 && !Boolean.getBoolean("jointly.simd.narrow") ? 4 : 2;
    return Lanes.COUNT < minLanes
        ? Optional.of("the JVM's vectors hold fewer than " + minLanes + " doubles")
        : Optional.empty();
  }

  private static boolean isSet(HotSpotDiagnosticMXBean vm, String option) {
    return Boolean.parseBoolean(vm.getVMOption(option).getValue());
  }
}
