package dev.jointly.cuda;

import static dev.jointly.kernels.Product.LEFT;
import static dev.jointly.kernels.Product.OUT;
import static dev.jointly.kernels.Product.RIGHT;

import dev.jointly.kernels.Backend;
import dev.jointly.kernels.Contraction;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.Product;
import dev.jointly.kernels.Workspace;
import dev.jointly.kernels.check.KernelCheck;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * What a kernel must get right on a card before it is trusted. The cases are small, since the
 * reference runs in a cold JVM, but between them they launch every function in the PTX.
 */
final class SelfCheck {
  /** Two random cases from here on, for each kernel, are all small ones. */
  private static final long FIRST_SEED = 31;

  private static final int RANDOM_CASES = 2;

  /** Too many entries for a small step. */
  private static final int MAPPED = SmallSteps.MAX_ENTRIES + 100;

  private SelfCheck() {}

  /** The first case on which a kernel differs from the reference, as a reason not to use it. */
  static Optional<String> fault(Device device, Kernel kernel) {
    Backend backend = new CudaBackend(device);
    String failed = "the " + kernel.label() + " kernel failed its self-check on the card: ";
    for (ShapedCase trial : shapedCases(kernel)) {
      if (!trial.passes(backend)) {
        return Optional.of(failed + trial);
      }
    }
    KernelCheck.Outcome outcome = KernelCheck.verify(backend, kernel, FIRST_SEED, RANDOM_CASES);
    return outcome.passed() ? Optional.empty() : Optional.of(failed + outcome.worstCase());
  }

  private static List<ShapedCase> shapedCases(Kernel kernel) {
    return switch (kernel) {
      case PRODUCT -> products(Domain.LINEAR);
      case LOG_PRODUCT -> products(Domain.LOG);
      // The first reaches every warp and two strips; the others go round all the stages.
      case CONTRACT ->
          List.of(
              ShapedCase.of(new Contraction(129, 9, 130, false, false), true),
              ShapedCase.of(new Contraction(9, 67, 17, false, true), false),
              ShapedCase.of(new Contraction(17, 67, 9, true, false), false),
              ShapedCase.of(new Contraction(9, 67, 9, true, true), true),
              ShapedCase.ofScaled(9, 67, 130),
              ShapedCase.of(
                  new Product(
                      new long[] {5, 3, 100, 11, 24},
                      new int[] {LEFT | OUT, LEFT | RIGHT, RIGHT | OUT, LEFT | RIGHT, LEFT | OUT}),
                  Domain.LINEAR));
      case SWEEP ->
          List.of(
              ShapedCase.ofSweep(13, 0x1fff, true, 0x1103),
              ShapedCase.ofSweep(9, 0x1f0, false, 0x131));
      case TRANSFER -> List.of(ShapedCase.ofTransfer(1, 4, 3, 9, 2, 5, 6));
      case MAP ->
          List.of(
              new ShapedCase("exp, affine and log", MAPPED, tables -> mapAll(tables, MAPPED)),
              new ShapedCase("small steps", 300, tables -> mapAll(tables, 300)),
              new ShapedCase("gather", 1000, SelfCheck::gather));
      case EXTENT -> List.of();
    };
  }

  /** One sum that warps and blocks share, a table built from two smaller ones, and a small step. */
  private static List<ShapedCase> products(Domain domain) {
    return List.of(
        ShapedCase.of(
            new Product(new long[] {2100, 2}, new int[] {LEFT | RIGHT, LEFT | OUT}), domain),
        ShapedCase.of(
            new Product(new long[] {23, 99}, new int[] {LEFT | OUT, RIGHT | OUT}), domain),
        ShapedCase.of(
            new Product(new long[] {7, 3, 41}, new int[] {LEFT | OUT, LEFT | RIGHT, RIGHT | OUT}),
            domain));
  }

  private static void mapAll(Workspace workspace, int count) {
    workspace.exp(0, count, 1, -708);
    workspace.affine(0, count, 2, 3);
    workspace.log(0, count);
  }

  private static void gather(Workspace workspace) {
    double[] values = new double[300];
    long[] starts = LongStream.range(0, 100).map(i -> i * 37 % 900).toArray();
    workspace.gather(starts, starts.length, new long[] {0, 99, 5}, values);
    workspace.write(0, values, values.length);
  }
}
