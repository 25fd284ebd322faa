package dev.jointly.internal.bayes.antedependence;

import static dev.jointly.internal.bayes.antedependence.Panel.MEAN;
import static dev.jointly.internal.bayes.antedependence.Panel.VARIANCE;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoJointException;
import dev.jointly.internal.bayes.Problem;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.kernels.DensePass;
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
record AntedependenceLikelihood(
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

  public static AntedependenceLikelihood of(Panel panel, boolean logLink, Problem.Means means) {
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
    DensePass pass = means.kernels().dense();
    List<Block> blocks =
        logLink
            ? LogBlock.all(panel, pass, means.pulse())
            : SufficientRows.blocks(
                panel,
                IntStream.range(0, panel.y.length).toArray(),
                Stream.concat(Stream.of(residuals), Stream.of(panel.part(MEAN).columns()))
                    .toArray(double[][]::new),
                guess,
                pass,
                means.pulse());
    double[] zSums = panel.part(VARIANCE).level(panel.y.length);
    return new AntedependenceLikelihood(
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

  /** How many rows a pass reads. */
  int rows() {
    return Stream.of(blocks).mapToInt(Block::rows).sum();
  }
}
