package dev.jointly.bench;

import dev.jointly.internal.bayes.Chain;
import dev.jointly.internal.bayes.PosteriorSampler;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import dev.jointly.mcmc.Summary;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;

/**
 * A peer's chains.
 *
 * @param names as the peer has them, such as {@code beta.2}
 * @param draws by chain, iteration and name
 * @param seconds the processor time that they took, with their warm-up
 */
record Sample(List<String> names, double[][][] draws, double seconds) {
  /** Other quantities of each draw, at no cost to the peer. */
  Sample map(List<String> others, UnaryOperator<double[]> function) {
    return new Sample(
        others,
        Arrays.stream(draws)
            .map(chain -> Arrays.stream(chain).map(function).toArray(double[][]::new))
            .toArray(double[][][]::new),
        seconds);
  }

  /** By Jointly's own diagnostics, to which the draws are replayed. */
  Map<String, Summary> summaries() {
    ExecutionContext context = ExecutionContext.sequential().started();
    List<Summary> summaries =
        new dev.jointly.internal.bayes.StoppingRule(
                draws.length, 1, OptionalInt.of(draws[0].length), 1)
            .run(
                new Replay(names, new ArrayDeque<>(List.of(draws))),
                new SplittableRandom(1),
                context)
            .summaries();
    Map<String, Summary> named = new LinkedHashMap<>();
    names.forEach(name -> named.put(name, summaries.get(named.size())));
    return named;
  }

  private record Replay(List<String> names, Queue<double[][]> chains) implements PosteriorSampler {
    @Override
    public int warmUp() {
      return 0;
    }

    @Override
    public Chain start(RandomGenerator random) {
      Iterator<double[]> rows = List.of(chains.remove()).iterator();
      return draw -> System.arraycopy(rows.next(), 0, draw, 0, draw.length);
    }
  }
}
