package dev.jointly.internal.engine.strip;

import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.schedule.CompiledGraph;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A short strip whose middle stands for the whole stationary part of a long one. The marginal of
 * column j is proportional to xⱼ ∘ D ∘ xₙ₋₁₋ⱼ. Once xⱼ₊₂ is proportional to xⱼ, it depends only on
 * whether j is even, so the middle two columns and links are counted again for each two left out.
 */
final class FoldedStrip {
  /** Columns and links lie in the outer parts, at the edge of the middle, or within it. */
  private static final int PLACES = 3;

  private final Strip strip;
  private final StripRun.Stationary stationary;
  private final int length;
  private final List<int[]> scopes = new ArrayList<>();
  private final List<Integer> tables = new ArrayList<>();

  FoldedStrip(Strip strip, StripRun.Stationary stationary) {
    this.strip = strip;
    this.stationary = stationary;
    length = 2 * stationary.columns() + 4 - strip.length() % 2;
  }

  /** The sums of the long strip, from one backward pass over the short one. */
  StripSum.Means means(ContractionEngine engine) {
    int width = strip.width();
    // Each kind of factor is a row's field, an end's, or a coupling; and has a table in each place.
    int across = 2 * width;
    int along = across + 1;
    int[] numbers = new int[(along + 1) * PLACES];
    List<Integer> kinds = new ArrayList<>();
    for (int column = 0; column < length; column++) {
      int from = 2 * column - (length - 1);
      boolean end = column == 0 || column == length - 1;
      for (int row = 0; row < width; row++) {
        int site = column * width + row;
        add(end ? width + row : row, from, numbers, kinds, site);
        if (row < strip.pairs()) {
          add(across, from, numbers, kinds, site, column * width + (row + 1) % width);
        }
        if (column > 0) {
          add(along, from - 1, numbers, kinds, site - width, site);
        }
      }
    }
    int[] levels = new int[length * width];
    Arrays.fill(levels, 2);
    GraphStructure structure =
        new GraphStructure(
                levels, scopes.toArray(int[][]::new), tables.stream().mapToInt(t -> t).toArray())
            .withSymmetric(
                IntStream.range(0, kinds.size())
                    .filter(t -> kinds.get(t) / PLACES >= across)
                    .toArray());
    double[] logValues = new double[structure.entries()];
    for (int t = 0; t < kinds.size(); t++) {
      int kind = kinds.get(t) / PLACES;
      logValues[structure.offset(t + 1) - 1] =
          kind < across
              ? strip.fields()[kind % width] + (kind < width ? 0 : strip.ends())
              : kind == across ? strip.across() : strip.along();
    }
    CompiledGraph.Evaluation at = CompiledGraph.of(structure, engine).logZAndMarginals(logValues);

    double pairs = (strip.length() - length) / 2.0;
    double[] sums = new double[along + 1];
    for (int t = 0; t < kinds.size(); t++) {
      double count = 1 + pairs * (kinds.get(t) % PLACES) / 2;
      sums[kinds.get(t) / PLACES] += count * at.marginals()[structure.offset(t + 1) - 1];
    }
    double[] rows = new double[width];
    double ends = 0;
    for (int row = 0; row < width; row++) {
      rows[row] = sums[row] + sums[width + row];
      ends += sums[width + row];
    }
    double logZ = at.logZ() + pairs * stationary.logGrowth();
    double error = at.error() + pairs * stationary.error() + 2 * Math.ulp(logZ);
    return new StripSum.Means(logZ, error, at.backend(), rows, sums[across], sums[along], ends);
  }

  /** Adds a factor that lies so many half columns from the centre. */
  private void add(int kind, int from, int[] numbers, List<Integer> kinds, int... scope) {
    int key = kind * PLACES + Math.clamp(PLACES - Math.abs(from), 0, PLACES - 1);
    if (numbers[key] == 0) {
      kinds.add(key);
      numbers[key] = kinds.size();
    }
    scopes.add(scope);
    tables.add(numbers[key] - 1);
  }
}
