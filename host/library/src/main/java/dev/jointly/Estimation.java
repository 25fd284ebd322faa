package dev.jointly;

import dev.jointly.error.BadInputException;
import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.Remedy;
import java.util.List;
import java.util.OptionalDouble;

/**
 * How to make Monte Carlo answers. Immutable.
 *
 * @param threads how many of the settings' threads to use; no answer depends on it
 * @param vectors whether the vector kernels may be used
 * @param error the standard error that log Z must reach; if empty, what a few seconds give
 */
public record Estimation(long seed, int threads, boolean vectors, OptionalDouble error) {
  /** Checks the numbers. */
  public Estimation {
    if (threads < 1 || !(error.orElse(1) > 0)) {
      throw new BadInputException("the threads and the standard error must be more than zero");
    }
  }

  /**
   * From a seed, on the threads and the backend of some settings.
   *
   * @throws NoAnswerException if they name a backend that is not on this processor
   */
  public static Estimation of(long seed, Settings settings) {
    if (!runsOn(settings.backend())) {
      throw new NoAnswerException(
          Message.of(
              "the %s backend cannot run %s; only auto, scalar and simd can",
              settings.backend(), Remedy.ESTIMATE));
    }
    return new Estimation(
        seed, settings.threads(), !settings.backend().equals("scalar"), OptionalDouble.empty());
  }

  static boolean runsOn(String backend) {
    return List.of("auto", "scalar", "simd").contains(backend);
  }

  /** The same, to a standard error. */
  public Estimation withError(double standardError) {
    return new Estimation(seed, threads, vectors, OptionalDouble.of(standardError));
  }
}
