package dev.jointly.antedependence;

import static dev.jointly.antedependence.Panel.MEAN;
import static dev.jointly.antedependence.Panel.PHI;
import static dev.jointly.antedependence.Panel.VARIANCE;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoJointException;
import dev.jointly.fit.Vectors;
import dev.jointly.kernels.DensePass;
import dev.jointly.kernels.simd.DensePasses;
import dev.jointly.mcmc.Problem;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The data, laid out for passes. Immutable.
 *
 * @param guess β by least squares, on the link's scale
 * @param spread the root mean square of the residuals from that guess
 * @param zSums the sum of each column of Z
 */
record Likelihood(
    Panel panel,
    boolean logLink,
    DensePass pass,
    Runnable pulse,
    Block[] blocks,
    double[] guess,
    double spread,
    double[] zSums) {
  /** Responses beyond this, or within its inverse of 0, have squares too near the doubles' ends. */
  private static final double LARGEST = 1e100;

  private static final double ROUNDING = 1e-13;

  static Likelihood of(Panel panel, boolean logLink, Problem.Means means) {
    String response = panel.labels.response();
    double largest = Vectors.largest(panel.y);
    if (!(largest < LARGEST) || (largest > 0 && largest < 1 / LARGEST)) {
      throw new BadInputException(
          "the size of %s must be from 1e-100 to 1e100; change its units".formatted(response));
    }
    double[] guess = panel.part(MEAN).project(logLink ? logs(panel) : panel.y);
    double[] residuals = panel.residuals(guess, logLink);
    if (!logLink) {
      // The rounding of a long sum must not pass for variation.
      Vectors.add(guess, 1, panel.part(MEAN).project(residuals));
      residuals = panel.residuals(guess, false);
    }
    double spread = Math.sqrt(Vectors.dot(residuals, residuals) / residuals.length);
    if (spread <= ROUNDING * largest) {
      throw new NoJointException(
          "there is no finite estimate: the mean fits %s exactly, and leaves no variance"
              .formatted(response));
    }
    DensePass pass = DensePasses.of(means.vectors());
    List<Block> blocks =
        logLink
            ? logBlocks(panel, pass, means.pulse())
            : Pooling.blocks(
                panel,
                IntStream.range(0, panel.y.length).toArray(),
                Stream.concat(Stream.of(residuals), Stream.of(panel.part(MEAN).columns()))
                    .toArray(double[][]::new),
                guess,
                pass,
                means.pulse());
    double[] zSums = panel.part(VARIANCE).level(panel.y.length);
    return new Likelihood(
        panel, logLink, pass, means.pulse(), blocks.toArray(Block[]::new), guess, spread, zSums);
  }

  private static double[] logs(Panel panel) {
    double least =
        DoubleStream.of(panel.y)
            .filter(y -> y > 0)
            .min()
            .orElseThrow(() ->
                new BadInputException(
                    "a log link needs a positive mean, and no value of %s is above 0"
                        .formatted(panel.labels.response())));
    return DoubleStream.of(panel.y).map(y -> Math.log(Math.max(y, least))).toArray();
  }

  /** Of subjects who share a design, only the average meets β. Their deviations are pooled. */
  private static List<Block> logBlocks(Panel panel, DensePass pass, Runnable pulse) {
    Panel.Layout layout = panel.layout;
    int[][] groups =
        Key.groups(IntStream.range(0, layout.subjects()).toArray(), s -> design(panel, s));
    double[] averages = new double[panel.y.length];
    for (int[] same : groups) {
      for (int j = 0; j < layout.length(same[0]); j++) {
        double sum = 0;
        for (int subject : same) {
          sum += panel.y[layout.starts()[subject] + j];
        }
        for (int subject : same) {
          averages[layout.starts()[subject] + j] = sum / same.length;
        }
      }
    }
    int size = panel.part(MEAN).size();
    double[][] u = new double[size + 1][];
    Arrays.fill(u, new double[averages.length]);
    u[0] = Vectors.add(panel.y.clone(), -1, averages);
    int[] shared =
        Stream.of(groups)
            .filter(same -> same.length > 1)
            .flatMapToInt(IntStream::of)
            .flatMap(s -> rows(layout, s))
            .toArray();
    List<Block> blocks = Pooling.blocks(panel, shared, u, new double[size], pass, pulse);
    List<int[]> waiting = new ArrayList<>();
    for (int g = 0, rows = 0; g < groups.length; g++) {
      waiting.add(groups[g]);
      rows += layout.length(groups[g][0]);
      if (g + 1 == groups.length || rows + layout.length(groups[g + 1][0]) > Block.ROWS) {
        blocks.add(logBlock(panel, waiting, averages, pass));
        waiting.clear();
        rows = 0;
      }
    }
    return blocks;
  }

  private static IntStream rows(Panel.Layout layout, int subject) {
    return IntStream.range(layout.starts()[subject], layout.starts()[subject + 1]);
  }

  private static double[] design(Panel panel, int subject) {
    DoubleStream.Builder numbers = DoubleStream.builder().add(panel.layout.pairStarts()[subject]);
    for (int part : new int[] {MEAN, VARIANCE}) {
      for (double[] column : panel.part(part).columns()) {
        rows(panel.layout, subject).forEach(row -> numbers.add(column[row]));
      }
    }
    return numbers.build().toArray();
  }

  private static Block logBlock(
      Panel panel, List<int[]> groups, double[] averages, DensePass pass) {
    Panel.Layout layout = panel.layout;
    int[] rows = groups.stream().flatMapToInt(same -> rows(layout, same[0])).toArray();
    int[] starts = new int[groups.size() + 1];
    double[] scales = new double[rows.length];
    for (int g = 0; g < groups.size(); g++) {
      starts[g + 1] = starts[g] + layout.length(groups.get(g)[0]);
      Arrays.fill(scales, starts[g], starts[g + 1], Math.sqrt(groups.get(g).length));
    }
    int[] pairStarts = groups.stream().mapToInt(same -> layout.pairStarts()[same[0]]).toArray();
    return new LogBlock(
        pass,
        new Panel.Layout(starts, pairStarts),
        at(rows, averages)[0],
        scales,
        at(rows, panel.part(MEAN).columns()),
        at(rows, panel.part(VARIANCE).columns()),
        panel.part(PHI).columns());
  }

  private static double[][] at(int[] rows, double[]... columns) {
    return Stream.of(columns)
        .map(column -> IntStream.of(rows).mapToDouble(row -> column[row]).toArray())
        .toArray(double[][]::new);
  }

  /** How many rows a pass reads. */
  int rows() {
    return Stream.of(blocks).mapToInt(Block::rows).sum();
  }
}
