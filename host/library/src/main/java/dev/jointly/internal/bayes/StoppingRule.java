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
 * @param patience a chain is given up at this many draws for each effective draw that is wanted
 */
public record StoppingRule(int chains, int ess, OptionalInt draws, int patience) {
  /** Below this the diagnostics are not defined. */
  public static final int MIN_DRAWS = 12;

  /** The patience of a single fit. */
  public static final int PATIENCE = 250;

  private static final int MIN_ROUND = 100;
  private static final int USUAL_ESS = 1000;
  private static final int SUSPECTS = 2;
  private static final int SUMMARISERS = 4;
  private static final int MAX_DRAWS = 1 << 28;

  /** The least of many noisy estimates is below any few of them, so those must clear the bar. */
  private static final double MARGIN = 1.15;

  /**
   * The draws, and what they say.
   *
   * @param summaries in the order of the names
   * @param shortfall which quantity is furthest from the stopping rule, unless all meet it
   * @param limit what stopped the chains early, and how to go on, if anything did
   */
  public record Result(
      ChainDraws traces,
      List<Summary> summaries,
      double[] latentMeans,
      Optional<String> shortfall,
      Optional<Message> limit) {}

  /** Warms the chains up, and runs them. */
  public Result run(Target target, SplittableRandom random, ExecutionContext context) {
    int room = room(target.names().size(), context);
    long cap = (long) patience * Math.max(ess, USUAL_ESS);
    int most = (int) Math.min(room, cap);
    int length = draws.orElse(Math.max(MIN_ROUND, even(2.0 * ess / chains)));
    if (length > room) {
      throw new NoAnswerException(
          Message.of(
              "%s of %s draws need %s, and the limit is %s; raise %s and the Java heap, or ask for"
                  + " fewer",
              Words.count(chains, "chain"),
              length,
              Amounts.bytes(length * bytesADraw(target.names().size())),
              Amounts.bytes((double) context.maxHeapBytes()),
              Remedy.RAISE_MEMORY_CAP));
    }
    Chains running = new Chains(target, chains, random, context);
    running.warmUp(length);
    ChainDraws traces = running.traces();
    double expected = length;
    int worst = 0;
    while (true) {
      boolean inTime = running.extend(length, expected);
      if (traces.length() < MIN_DRAWS) {
        throw new TooCostlyException(context.deadline().unfinished("the work"));
      }
      boolean last = !inTime || draws.isPresent() || length >= most;
      NormalScores ranks = Summariser.ranks(traces);
      double lack = last ? 0 : probe(traces, ranks, worst);
      if (lack <= 1) {
        List<Summary> summaries = summarise(traces, ranks, context);
        worst = worst(summaries);
        Optional<String> shortfall = shortfall(traces, summaries, worst);
        if (last || shortfall.isEmpty()) {
          boolean cut = draws.isPresent() ? !inTime : shortfall.isPresent();
          Optional<Message> limit =
              cut ? Optional.of(limit(inTime, length >= cap, context)) : Optional.empty();
          return new Result(traces, summaries, running.latentMeans(), shortfall, limit);
        }
        lack = summaries.get(worst).lack(ess);
      }
      // An estimate from short chains is rough, and so is not followed all the way.
      double growth = lack < 4 ? Math.max(1.25, MARGIN * lack) : 4;
      expected = Math.min(most, length * (lack > growth ? lack : growth));
      length = Math.min(most, even(length * growth));
    }
  }

  /** The lack of the likeliest quantities to fail, which spares the others' diagnostics. */
  private double probe(ChainDraws traces, NormalScores ranks, int worst) {
    double[] mobility =
        IntStream.range(0, traces.names().size()).mapToDouble(traces::mobility).toArray();
    IntStream slowest =
        IntStream.range(0, mobility.length)
            .boxed()
            .sorted(Comparator.comparingDouble(quantity -> mobility[quantity]))
            .limit(SUSPECTS)
            .mapToInt(Integer::intValue);
    Summariser summariser = new Summariser(traces, ranks);
    return IntStream.concat(IntStream.of(worst), slowest)
        .distinct()
        .mapToDouble(quantity -> summariser.of(quantity).lack(MARGIN * ess))
        .max()
        .orElse(0);
  }

  private List<Summary> summarise(ChainDraws traces, NormalScores ranks, ExecutionContext context) {
    Summary[] summaries = new Summary[traces.names().size()];
    int parts = Math.min(context.threads(), SUMMARISERS);
    context.forEach(
        parts,
        part -> {
          Summariser summariser = new Summariser(traces, ranks);
          for (int quantity = part; quantity < summaries.length; quantity += parts) {
            context.poll();
            summaries[quantity] = summariser.of(quantity);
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

  private Optional<String> shortfall(ChainDraws traces, List<Summary> summaries, int worst) {
    if (summaries.stream().allMatch(summary -> summary.sd() == 0)) {
      return Optional.of("no chain has moved");
    }
    Summary summary = summaries.get(worst);
    return summaries.stream().allMatch(each -> each.reaches(ess))
        ? Optional.empty()
        : Optional.of(
            "%s has an ESS of %s and an R-hat of %s, where at least %s and at most %s are wanted"
                .formatted(
                    traces.names().get(worst),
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
  private int room(int quantities, ExecutionContext context) {
    return (int)
        Math.min(
            (double) context.maxHeapBytes() / bytesADraw(quantities), (double) MAX_DRAWS / chains);
  }

  private double bytesADraw(int quantities) {
    return chains
        * ((double) Double.BYTES * quantities + (double) Summariser.BYTES_A_DRAW * SUMMARISERS);
  }

  private static int even(double count) {
    return 2 * (int) Math.ceil(Math.min(count, Integer.MAX_VALUE - 1) / 2);
  }
}
