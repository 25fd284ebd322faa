package dev.jointly.internal.engine.schedule;

import dev.jointly.internal.engine.plan.Program;
import dev.jointly.internal.engine.plan.Step;
import dev.jointly.internal.engine.run.SampleBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * The draws of a whole graph, which its pieces make apart.
 *
 * @param columns for each variable and draw, the place of its level among the possible ones
 * @param seeds one for each piece
 */
record SampleBuffers(int[][] columns, int count, long[] seeds) {
  private static final SampleBuffers NONE = new SampleBuffers(new int[0][], 0, new long[0]);

  /** What one draw spends on each variable or state that a step reads. */
  private static final double SECONDS_PER_READ = 1.5e-9;

  /** What a draw from a column of a sweep reads, for each of its axes. */
  private static final double READS_PER_AXIS = 20;

  static SampleBuffers of(Plan plan) {
    int count = plan.count();
    if (count == 0) {
      return NONE;
    }
    int variables = plan.graph().levels().length;
    DrawLimit.require(count, variables, Integer.BYTES);
    long[] seeds = new SplittableRandom(plan.seed()).longs(plan.programs().size()).toArray();
    return new SampleBuffers(new int[variables][count], count, seeds);
  }

  SampleBuffer of(Plan plan, int piece) {
    if (count == 0) {
      return SampleBuffer.empty();
    }
    int[] variables = plan.reduction().pieces().get(piece).variables();
    return new SampleBuffer(
        Arrays.stream(variables).mapToObj(v -> columns[v]).toArray(int[][]::new),
        count,
        seeds[piece]);
  }

  /** About what the draws add to the time of the sum. */
  double seconds(Plan plan) {
    double reads = 0;
    for (int p = 0; p < seeds.length; p++) {
      int[] levels = plan.reduction().pieces().get(p).graph().levels();
      Program program = plan.programs().get(p);
      for (Step step : program.steps()) {
        if (step instanceof Step.DrawColumn column) {
          reads += READS_PER_AXIS * column.next().length;
        } else if (step instanceof Step.Draw draw) {
          double states =
              Arrays.stream(draw.variables()).map(v -> levels[v]).reduce(1, Math::multiplyExact);
          reads +=
              (states + draw.leftScope().length + draw.rightScope().length)
                  * (1 + Math.log(program.slices()));
        }
      }
    }
    return reads * count * SECONDS_PER_READ;
  }

  /** The finished columns, turned in place into the graph's own levels. */
  int[][] levels(Plan plan) {
    for (int v = 0; v < columns.length; v++) {
      int[] possible = plan.reduction().possible()[v];
      int[] column = columns[v];
      if (possible.length < plan.graph().levels()[v]) {
        Arrays.setAll(column, draw -> possible[column[draw]]);
      }
    }
    return columns;
  }
}
