package dev.jointly;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.bayes.StoppingRule;
import java.util.OptionalInt;

/**
 * How chains are run. Immutable. A value out of range raises {@link BadInputException}.
 *
 * @param chains how many there are, whatever the number of threads
 * @param ess the chains go on until every quantity has so many effective draws, and R̂ ≤ 1.01
 * @param draws how many each chain keeps, in place of that rule
 */
public record McmcOptions(
    long seed, int chains, int ess, OptionalInt draws, ProgressListener progress) {
  /** The most chains that can be asked for. */
  public static final int MAX_CHAINS = 1024;

  /** Checks the numbers. */
  public McmcOptions {
    if (chains < 1 || chains > MAX_CHAINS) {
      throw new BadInputException(
          "the number of chains must be from 1 to " + MAX_CHAINS + ", but is " + chains);
    }
    if (ess < 1) {
      throw new BadInputException("the effective sample size must be at least 1, but is " + ess);
    }
    if (draws.isPresent() && draws.getAsInt() < StoppingRule.MIN_DRAWS) {
      throw new BadInputException(
          "each chain needs at least %s draws, but has %s"
              .formatted(StoppingRule.MIN_DRAWS, draws.getAsInt()));
    }
  }

  /** Seed 1, and four chains that go on until every ESS is at least 1,000. */
  public static McmcOptions defaults() {
    return new McmcOptions(1, 4, 1000, OptionalInt.empty(), ProgressListener.NONE);
  }

  /** These options with another seed. */
  public McmcOptions withSeed(long value) {
    return new McmcOptions(value, chains, ess, draws, progress);
  }

  /** These options with another number of chains. */
  public McmcOptions withChains(int count) {
    return new McmcOptions(seed, count, ess, draws, progress);
  }

  /** These options with another effective sample size to reach. */
  public McmcOptions withEss(int count) {
    return new McmcOptions(seed, chains, count, draws, progress);
  }

  /** These options with a fixed number of draws for each chain, converged or not. */
  public McmcOptions withDraws(int count) {
    return new McmcOptions(seed, chains, ess, OptionalInt.of(count), progress);
  }

  /** These options with a listener, which can also cancel the run. */
  public McmcOptions withProgress(ProgressListener listener) {
    return new McmcOptions(seed, chains, ess, draws, listener);
  }
}
