package dev.jointly.internal.bayes;

import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.Remedy;
import dev.jointly.error.TooCostlyException;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import dev.jointly.internal.text.Words;
import dev.jointly.mcmc.Summary;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * How long chains run. Their lengths follow from the draws alone, unless the time limit ends them.
 *
 * @param ess the effective draws that every quantity must reach
 * @param draws a fixed length for each chain, in place of the stopping rule
 * @param maxDrawsPerEss a chain is abandoned at this many draws for each effective draw that is
 *     wanted
 */
public record StoppingRule(int chains, int ess, OptionalInt draws, int maxDrawsPerEss) {
  /** Below this the diagnostics are not defined. */
  public static final int MIN_DRAWS = 12;

  /** The bound on a chain's length in a single fit. */
  public static final int MAX_DRAWS_PER_ESS = 250;

  private static final int MIN_FIRST_ROUND = 100;
  private static final int DEFAULT_ESS = 1000;
  private static final int SCREENED_QUANTITIES = 2;
  private static final int MAX_DIAGNOSTIC_THREADS = 4;
  private static final int MAX_DRAWS = 1 << 28;

  /** The minimum of many noisy estimates is below any few of them, so those need a margin. */
  private static final double ESS_MARGIN = 1.15;

  /**
   * The draws, and what they say.
   *
   * @param summaries in the order of the names
   * @param shortfall which quantity is furthest from the stopping rule, unless all meet it
   * @param limit what stopped the chains early, and how to go on, if anything did
   */
  public record Result(
      ChainDraws samples,
      List<Summary> summaries,
      double[] latentMeans,
      Optional<String> shortfall,
      Optional<Message> limit) {}

  /** Warms the chains up, and runs them. */
  public Result run(PosteriorSampler sampler, SplittableRandom random, ExecutionContext context) {
    int drawsInMemory = maxDrawsInMemory(sampler.names().size(), context);
    long cap = (long) maxDrawsPerEss * Math.max(ess, DEFAULT_ESS);
    int maxLength = (int) Math.min(drawsInMemory, cap);
    int length = draws.orElse(Math.max(MIN_FIRST_ROUND, roundUpToEven(2.0 * ess / chains)));
    if (length > drawsInMemory) {
      throw new NoAnswerException(
          Message.of(
              "%s of %s draws need %s, and the limit is %s; raise %s and the Java heap, or ask for"
                  + " fewer",
              Words.count(chains, "chain"),
              length,
              Amounts.bytes(length * bytesPerDraw(sampler.names().size())),
              Amounts.bytes((double) context.maxHeapBytes()),
              Remedy.RAISE_MEMORY_CAP));
    }
    Chains running = new Chains(sampler, chains, random, context);
    running.warmUp(length);
    ChainDraws samples = running.traces();
    double expected = length;
    int worst = 0;
    while (true) {
      boolean inTime = running.extend(length, expected);
      if (samples.length() < MIN_DRAWS) {
        throw new TooCostlyException(context.deadline().unfinished("the work"));
      }
      boolean last = !inTime || draws.isPresent() || length >= maxLength;
      NormalScores scores = Diagnostics.normalScores(samples);
      double lengthFactor = last ? 0 : screen(samples, scores, worst);
      if (lengthFactor <= 1) {
        List<Summary> summaries = summarise(samples, scores, context);
        worst = worst(summaries);
        Optional<String> shortfall = shortfall(samples, summaries, worst);
        if (last || shortfall.isEmpty()) {
          boolean cut = draws.isPresent() ? !inTime : shortfall.isPresent();
          Optional<Message> limit =
              cut ? Optional.of(limit(inTime, length >= cap, context)) : Optional.empty();
          return new Result(samples, summaries, running.latentMeans(), shortfall, limit);
        }
        lengthFactor = summaries.get(worst).lack(ess);
      }
      // An estimate from short chains is rough, and so is not followed all the way.
      double growth = lengthFactor < 4 ? Math.max(1.25, ESS_MARGIN * lengthFactor) : 4;
      expected = Math.min(maxLength, length * (lengthFactor > growth ? lengthFactor : growth));
      length = Math.min(maxLength, roundUpToEven(length * growth));
    }
  }

  /**
   * The factor by which the slowest quantities say that the chains must grow. While it is above 1,
   * the others' diagnostics are not computed.
   */
  private double screen(ChainDraws samples, NormalScores scores, int worst) {
    double[] jumpDistances =
        IntStream.range(0, samples.names().size()).mapToDouble(samples::meanSquaredJump).toArray();
    IntStream slowest =
        IntStream.range(0, jumpDistances.length)
            .boxed()
            .sorted(Comparator.comparingDouble(quantity -> jumpDistances[quantity]))
            .limit(SCREENED_QUANTITIES)
            .mapToInt(Integer::intValue);
    Diagnostics diagnostics = new Diagnostics(samples, scores);
    return IntStream.concat(IntStream.of(worst), slowest)
        .distinct()
        .mapToDouble(quantity -> diagnostics.of(quantity).lack(ESS_MARGIN * ess))
        .max()
        .orElse(0);
  }

  private List<Summary> summarise(
      ChainDraws samples, NormalScores scores, ExecutionContext context) {
    Summary[] summaries = new Summary[samples.names().size()];
    int parts = Math.min(context.threads(), MAX_DIAGNOSTIC_THREADS);
    context.forEach(
        parts,
        part -> {
          Diagnostics diagnostics = new Diagnostics(samples, scores);
          for (int quantity = part; quantity < summaries.length; quantity += parts) {
            context.poll();
            summaries[quantity] = diagnostics.of(quantity);
          }
        });
    return List.of(summaries);
  }

  private int worst(List<Summary> summaries) {
    return IntStream.range(0, summaries.size())
        .boxed()
        .max(Comparator.comparingDouble(quantity -> summaries.get(quantity).lack(ess)))
        .orElseThrow();
  }

  private Optional<String> shortfall(ChainDraws samples, List<Summary> summaries, int worst) {
    if (summaries.stream().allMatch(summary -> summary.sd() == 0)) {
      return Optional.of("no chain has moved");
    }
    Summary summary = summaries.get(worst);
    return summaries.stream().allMatch(each -> each.reaches(ess))
        ? Optional.empty()
        : Optional.of(
            "%s has an ESS of %s and an R-hat of %s, where at least %s and at most %s are wanted"
                .formatted(
                    samples.names().get(worst),
                    (long) summary.ess(),
                    Words.number(summary.rhat(), 4),
                    ess,
                    Summary.MAX_RHAT));
  }

  private static Message limit(boolean inTime, boolean capped, ExecutionContext context) {
    if (!inTime) {
      return context.deadline().passed();
    }
    return capped
        ? Message.of(
            "they are as long as the stopping rule lets them be; try firmer priors or a smaller"
                + " model, or set their length with %s",
            Remedy.FIX_DRAWS)
        : Message.of(
            "more draws would not fit in %s; raise %s and the Java heap",
            Amounts.bytes((double) context.maxHeapBytes()), Remedy.RAISE_MEMORY_CAP);
  }

  /** The longest chains that fit, whatever the number of threads. */
  private int maxDrawsInMemory(int quantities, ExecutionContext context) {
    return (int)
        Math.min(
            (double) context.maxHeapBytes() / bytesPerDraw(quantities),
            (double) MAX_DRAWS / chains);
  }

  private double bytesPerDraw(int quantities) {
    return chains
        * ((double) Double.BYTES * quantities
            + (double) Diagnostics.BYTES_PER_DRAW * MAX_DIAGNOSTIC_THREADS);
  }

  private static int roundUpToEven(double count) {
    return 2 * (int) Math.ceil(Math.min(count, Integer.MAX_VALUE - 1) / 2);
  }
}
