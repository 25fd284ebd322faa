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
 * @param leastSquaresBeta β by least squares, on the link's scale
 * @param residualSd the root mean square of the residuals from that estimate
 * @param zSums the sum of each column of Z
 */
record AntedependenceLikelihood(
    Panel panel,
    boolean logLink,
    DensePass pass,
    Runnable checkCancelled,
    Block[] blocks,
    double[] leastSquaresBeta,
    double residualSd,
    double[] zSums) {
  /** Responses beyond this, or within its inverse of 0, have squares too near the doubles' ends. */
  private static final double MAX_RESPONSE = 1e100;

  private static final double ROUNDING = 1e-13;

  public static AntedependenceLikelihood of(
      Panel panel, boolean logLink, Problem.Resources resources) {
    String response = panel.labels.response();
    double largest = Vectors.largest(panel.y);
    if (!(largest < MAX_RESPONSE) || (largest > 0 && largest < 1 / MAX_RESPONSE)) {
      throw new BadInputException(
          "the size of %s must be from 1e-100 to 1e100; change its units".formatted(response));
    }
    double[] leastSquaresBeta = panel.part(MEAN).project(logLink ? logResponses(panel) : panel.y);
    double[] residuals = panel.residuals(leastSquaresBeta, logLink);
    if (!logLink) {
      // The rounding of a long sum must not pass for variation.
      Vectors.add(leastSquaresBeta, 1, panel.part(MEAN).project(residuals));
      residuals = panel.residuals(leastSquaresBeta, false);
    }
    double residualSd = Math.sqrt(Vectors.dot(residuals, residuals) / residuals.length);
    if (residualSd <= ROUNDING * largest) {
      throw new NoJointException(
          "there is no finite estimate: the mean fits %s exactly, and leaves no variance"
              .formatted(response));
    }
    DensePass pass = resources.kernels().dense();
    List<Block> blocks =
        logLink
            ? LogBlock.all(panel, pass, resources.checkCancelled())
            : SufficientRows.blocks(
                panel,
                IntStream.range(0, panel.y.length).toArray(),
                Stream.concat(Stream.of(residuals), Stream.of(panel.part(MEAN).columns()))
                    .toArray(double[][]::new),
                leastSquaresBeta,
                pass,
                resources.checkCancelled());
    double[] zSums = panel.part(VARIANCE).constant(panel.y.length);
    return new AntedependenceLikelihood(
        panel,
        logLink,
        pass,
        resources.checkCancelled(),
        blocks.toArray(Block[]::new),
        leastSquaresBeta,
        residualSd,
        zSums);
  }

  private static double[] logResponses(Panel panel) {
    double minPositive =
        DoubleStream.of(panel.y)
            .filter(y -> y > 0)
            .min()
            .orElseThrow(() ->
                new BadInputException(
                    "a log link needs a positive mean, and no value of %s is above 0"
                        .formatted(panel.labels.response())));
    return DoubleStream.of(panel.y).map(y -> Math.log(Math.max(y, minPositive))).toArray();
  }

  /** How many rows a pass reads. */
  int rows() {
    return Stream.of(blocks).mapToInt(Block::rows).sum();
  }
}
