package dev.jointly.internal.bayes.antedependence;

import static dev.jointly.internal.bayes.antedependence.Panel.MEAN;
import static dev.jointly.internal.bayes.antedependence.Panel.PHI;
import static dev.jointly.internal.bayes.antedependence.Panel.VARIANCE;

import dev.jointly.internal.engine.schedule.HeapLimit;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.kernels.DensePass;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A block for the log link, of whole subjects. Each stands for the m who share its design: its y is
 * their average, and its rows are scaled by √m.
 *
 * @param bands entry [d − 1][l] is the diagonal of W_l that joins each row to the one d before it
 */
record LogBlock(
    DensePass pass, double[] y, double[] scales, double[][] x, double[][] z, double[][][] bands)
    implements Block {
  /**
   * Of subjects who share a design, only the average response enters the likelihood with β. Their
   * deviations are pooled.
   */
  static List<Block> all(Panel panel, DensePass pass, Runnable checkCancelled) {
    Panel.Layout layout = panel.layout;
    int[][] groups =
        ArrayKey.groups(IntStream.range(0, layout.subjects()).toArray(), s -> design(panel, s));
    double[] averages = averages(panel, groups);
    int size = panel.part(MEAN).size();
    double[][] u = new double[size + 1][];
    Arrays.fill(u, new double[averages.length]);
    u[0] = Vectors.add(panel.y.clone(), -1, averages);
    int[] shared =
        Stream.of(groups)
            .filter(group -> group.length > 1)
            .flatMapToInt(IntStream::of)
            .flatMap(layout::rows)
            .toArray();
    List<Block> blocks =
        SufficientRows.blocks(panel, shared, u, new double[size], pass, checkCancelled);
    // A block's bands are as many as its longest subject needs.
    Arrays.sort(groups, (a, b) -> layout.length(a[0]) - layout.length(b[0]));
    HeapLimit.require(
        Stream.of(groups).mapToDouble(group -> Math.pow(layout.length(group[0]), 2)).sum()
            * panel.part(PHI).size(),
        "the lagged design");
    List<int[]> pending = new ArrayList<>();
    for (int g = 0, rows = 0; g < groups.length; g++) {
      pending.add(groups[g]);
      rows += layout.length(groups[g][0]);
      if (g + 1 == groups.length || rows + layout.length(groups[g + 1][0]) > ROWS) {
        checkCancelled.run();
        blocks.add(of(panel, pending, averages, pass));
        pending.clear();
        rows = 0;
      }
    }
    return blocks;
  }

  private static double[] design(Panel panel, int subject) {
    DoubleStream.Builder numbers = DoubleStream.builder().add(panel.layout.pairStarts()[subject]);
    for (int part : new int[] {MEAN, VARIANCE}) {
      for (double[] column : panel.part(part).columns()) {
        panel.layout.rows(subject).forEach(row -> numbers.add(column[row]));
      }
    }
    return numbers.build().toArray();
  }

  private static double[] averages(Panel panel, int[][] groups) {
    int[] starts = panel.layout.starts();
    double[] averages = new double[panel.y.length];
    for (int[] group : groups) {
      for (int j = 0; j < panel.layout.length(group[0]); j++) {
        double sum = 0;
        for (int subject : group) {
          sum += panel.y[starts[subject] + j];
        }
        for (int subject : group) {
          averages[starts[subject] + j] = sum / group.length;
        }
      }
    }
    return averages;
  }

  private static Block of(Panel panel, List<int[]> groups, double[] averages, DensePass pass) {
    Panel.Layout layout = panel.layout;
    int[] rows = groups.stream().flatMapToInt(group -> layout.rows(group[0])).toArray();
    double[][] w = panel.part(PHI).columns();
    double[][][] bands = new double[layout.length(groups.getLast()[0]) - 1][w.length][rows.length];
    double[] scales = new double[rows.length];
    int row = 0;
    for (int[] group : groups) {
      for (int j = 0; j < layout.length(group[0]); j++, row++) {
        scales[row] = Math.sqrt(group.length);
        for (int k = 0; k < j; k++) {
          for (int l = 0; l < w.length; l++) {
            bands[j - k - 1][l][row] = w[l][layout.firstPair(group[0], j) + k];
          }
        }
      }
    }
    return new LogBlock(
        pass,
        at(rows, averages)[0],
        scales,
        at(rows, panel.part(MEAN).columns()),
        at(rows, panel.part(VARIANCE).columns()),
        bands);
  }

  private static double[][] at(int[] rows, double[]... columns) {
    return Stream.of(columns)
        .map(column -> IntStream.of(rows).mapToDouble(row -> column[row]).toArray())
        .toArray(double[][]::new);
  }

  @Override
  public int rows() {
    return y.length;
  }

  private double[] scaledMeans(double[] beta, double[] out) {
    pass.times(x, rows(), beta, out);
    pass.exp(out, rows(), 1, out);
    for (int r = 0; r < y.length; r++) {
      out[r] *= scales[r];
    }
    return out;
  }

  /** Diagonal d of Σ a_l·W_l, in the scratch rows. */
  private double[] diagonal(int d, double[] a, Scratch scratch) {
    System.arraycopy(a, 1, scratch.lambda(), 0, a.length - 1);
    pass.times(bands[d - 1], rows(), scratch.lambda(), scratch.rows());
    return scratch.rows();
  }

  @Override
  public void laggedResiduals(double[] beta, double[][] out, Scratch scratch) {
    double[] residuals = scaledMeans(beta, out[0]);
    for (int r = 0; r < y.length; r++) {
      residuals[r] = scales[r] * y[r] - residuals[r];
    }
    for (int l = 1; l < out.length; l++) {
      Arrays.fill(out[l], 0);
      for (int d = 1; d <= bands.length; d++) {
        pass.addLagged(bands[d - 1][l - 1], residuals, d, rows(), out[l]);
      }
    }
  }

  @Override
  public void meanJacobian(double[] beta, double[] a, double[][] out, Scratch scratch) {
    double[] means = scaledMeans(beta, scratch.rows());
    double diagonalWeight = a[0];
    for (int c = 0; c < x.length; c++) {
      double[] column = x[c];
      double[] derivative = scratch.columns()[c];
      double[] sum = out[c + 1];
      for (int r = 0; r < y.length; r++) {
        derivative[r] = means[r] * column[r];
        sum[r] = diagonalWeight * derivative[r];
      }
    }
    for (int d = 1; d <= bands.length; d++) {
      double[] diagonal = diagonal(d, a, scratch);
      for (int c = 0; c < x.length; c++) {
        pass.addLagged(diagonal, scratch.columns()[c], d, rows(), out[c + 1]);
      }
    }
  }

  /** ∂²v/∂β∂β′ = −T·μxx′, so the sum is a Gram matrix with the weights −μ·T′u. */
  @Override
  public void addSecondDerivatives(
      double[] beta, double[] a, double[] u, double[] sums, Scratch scratch) {
    double[] weights = Arrays.copyOf(u, rows());
    for (int d = 1; d <= bands.length; d++) {
      double[] diagonal = diagonal(d, a, scratch);
      for (int r = d; r < rows(); r++) {
        weights[r - d] += diagonal[r] * u[r];
      }
    }
    double[] means = scaledMeans(beta, scratch.rows());
    Arrays.setAll(weights, r -> -means[r] * weights[r]);
    pass.addGram(x, rows(), weights, sums);
  }
}
