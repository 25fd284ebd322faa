package dev.jointly.internal.engine.moments;

import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.plan.Work;
import dev.jointly.internal.engine.schedule.CompiledGraph;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.kernels.Kernel;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * All the moments of a dense Ising model up to the fourth order, from its pairwise marginals given
 * each state of a few variables. Two of any four variables are in the same third of them, so it is
 * enough to condition on blocks that hold every pair within a third. Each block costs one gradient
 * in all. Every sum is the engine's own, so it can use the log domain, a cluster and checkpoints.
 */
final class ConditionedMoments {
  private ConditionedMoments() {}

  /** Each third is cut in three, and a block is two of those ninths. */
  private static long[] blocks(int variables) {
    long[] blocks = new long[9];
    for (int v = 0; v < variables; v++) {
      for (int omitted = 0; omitted < 3; omitted++) {
        blocks[v % 3 * 3 + omitted] |= v / 3 % 3 == omitted ? 0 : 1L << v;
      }
    }
    return blocks;
  }

  /** About the work of all its sums, without their gradients. */
  static Work sums(int variables) {
    Work work = Work.NONE;
    for (long block : blocks(variables)) {
      double steps = Math.scalb((double) variables * variables, Long.bitCount(block));
      work = work.plus(Work.of(Kernel.CONTRACT, Math.scalb(1.0, variables), steps));
    }
    return work;
  }

  /** The mean of each monomial, by its {@linkplain MomentSums#rank rank}. */
  static double[] means(QuadraticForm logWeight, int variables, ContractionEngine engine) {
    double[] means = new double[MomentSums.count(variables, MomentSums.MAX_DEGREE)];
    for (long block : blocks(variables)) {
      long rest = ((1L << variables) - 1) & ~block;
      conditionOn(block, rest, logWeight, engine).store(variables, means);
    }
    return means;
  }

  private static MomentSums conditionOn(
      long block, long rest, QuadraticForm logWeight, ContractionEngine engine) {
    MomentSums result = new MomentSums(block, rest, 2);
    long[] monomials = result.innerMonomials();
    int[][] scopes =
        LongStream.of(monomials)
            .skip(1)
            .mapToObj(monomial -> QuadraticForm.bits(monomial).toArray())
            .toArray(int[][]::new);
    int[] original = QuadraticForm.bits(rest).toArray();
    int[] levels = new int[original.length];
    Arrays.fill(levels, 2);
    GraphStructure structure = GraphStructure.untied(levels, scopes);
    CompiledGraph graph = CompiledGraph.of(structure, engine);
    int[] ones =
        IntStream.range(0, scopes.length)
            .map(f -> structure.offset(f) + structure.size(f) - 1)
            .toArray();
    double[] logValues = new double[structure.entries()];
    for (int f = original.length; f < scopes.length; f++) {
      logValues[ones[f]] = logWeight.get(original[scopes[f][0]], original[scopes[f][1]]);
    }
    double[] moments = new double[monomials.length];
    for (long slice = 0; slice < 1L << Long.bitCount(block); slice++) {
      engine.context().checkLimits(StatisticCovariance.WORK);
      long state = Long.expand(slice, block);
      for (int v = 0; v < original.length; v++) {
        logValues[ones[v]] = logWeight.logOdds(original[v], state);
      }
      CompiledGraph.Evaluation sum = graph.logZAndMarginals(logValues);
      Arrays.setAll(moments, m -> m == 0 ? 1 : sum.marginals()[ones[m - 1]]);
      result.add(slice, logWeight.at(state) + sum.logZ(), moments);
    }
    return result;
  }
}
