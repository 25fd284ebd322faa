package dev.jointly.internal.bayes.probit;

import dev.jointly.internal.numerics.CholeskyFactor;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.kernels.DensePass;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.ejml.data.DMatrixRMaj;

/**
 * Updates the correlations of a few pairs of latent outcomes, which mix slowly given all the latent
 * values.
 *
 * <p>Given the other outcomes, a pair has means, sds and a partial correlation r, and changing its
 * covariance changes r alone. In each row the value whose sign is the more certain is integrated
 * out. The other one's density has no r in it, so only rows where both signs are uncertain inform
 * r.
 */
final class PartialCorrelationMove implements Move {
  @Override
  public void apply(ProbitState state, RandomGenerator random) {
    int binary = state.binary;
    DMatrixRMaj deviations = state.deviations(state.from(0));
    List<double[]> coefficients = new ArrayList<>(List.of(deviations.get2DData()));
    coefficients.addAll(List.of(state.gamma).subList(0, binary));
    // Each block has every outcome's errors, and then the latent outcomes' means.
    double[][][] blocks =
        state.basis.columns().times(coefficients.toArray(double[][]::new)).cells();
    for (int k = 0; k < state.outcomes(); k++) {
      for (int b = 0; b < blocks.length; b++) {
        double[] residuals = state.residuals.get(k)[b];
        for (int r = 0; r < residuals.length; r++) {
          blocks[b][k][r] = residuals[r] - blocks[b][k][r];
        }
      }
    }
    Pair pair = new Pair(state, blocks);
    int gap = 1 + random.nextInt(binary / 2);
    for (int k = 0; k < (2 * gap == binary ? gap : binary); k++) {
      pair.move(new int[] {k, (k + gap) % binary}, random);
    }
    for (int k = 0; k < binary; k++) {
      for (int b = 0; b < blocks.length; b++) {
        double[] values = Vectors.add(blocks[b][k], 1, blocks[b][state.outcomes() + k]);
        System.arraycopy(values, 0, state.residuals.get(k)[b], 0, values.length);
      }
      state.refit(k);
    }
  }

  private static final class Pair {
    private final ProbitState state;
    private final double[][][] blocks;

    /** By block: the collapsed value's mean and the other's error, in sds. */
    private final double[][][] columns;

    /** By block: each value's error given the other outcomes, in sds. */
    private final double[][][] errors;

    private final int[][] collapsed;
    private final ProbitLikelihood likelihood;

    Pair(ProbitState state, double[][][] blocks) {
      this.state = state;
      this.blocks = blocks;
      columns = new double[blocks.length][][];
      errors = new double[blocks.length][][];
      collapsed = new int[blocks.length][];
      double[][] signs = new double[blocks.length][];
      for (int b = 0; b < blocks.length; b++) {
        int rows = blocks[b][0].length;
        columns[b] = new double[2][rows];
        errors[b] = new double[2][rows];
        collapsed[b] = new int[rows];
        signs[b] = new double[rows];
      }
      ProbitLikelihood first = state.probits.getFirst();
      likelihood =
          new ProbitLikelihood(
              new RowBlocks(columns, first.columns().dense()), signs, first.pass(), first.rows());
    }

    void move(int[] pair, RandomGenerator random) {
      CholeskyFactor cholesky = Matrices.factor(state.sigma);
      double[] first = cholesky.solve(Vectors.unit(state.outcomes(), pair[0]));
      double[] second = cholesky.solve(Vectors.unit(state.outcomes(), pair[1]));
      double[] roots = {Math.sqrt(first[pair[0]]), Math.sqrt(second[pair[1]])};
      double old = -first[pair[1]] / (roots[0] * roots[1]);
      double residualSd = Math.sqrt(1 - old * old);
      double[] sds = {1 / (roots[0] * residualSd), 1 / (roots[1] * residualSd)};
      double[][] weights = new double[2][blocks[0].length];
      for (int l = 0; l < first.length; l++) {
        weights[0][l] = (first[l] / roots[0] + old * second[l] / roots[1]) / residualSd;
        weights[1][l] = (second[l] / roots[1] + old * first[l] / roots[0]) / residualSd;
      }
      for (int b = 0; b < blocks.length; b++) {
        chooseCollapsed(b, pair, sds, weights);
      }
      double r = SliceSampler.next(old, -1, 1, this::logDensity, random);
      for (int b = 0; b < blocks.length; b++) {
        redraw(b, pair, sds, r, random);
      }
      state.sigma.add(pair[0], pair[1], (r - old) * sds[0] * sds[1]);
      state.sigma.set(pair[1], pair[0], state.sigma.get(pair[0], pair[1]));
    }

    /** The choice rests on the means alone, which this move does not change. */
    private void chooseCollapsed(int b, int[] pair, double[] sds, double[][] weights) {
      DensePass dense = likelihood.columns().dense();
      int rows = collapsed[b].length;
      for (int side = 0; side < 2; side++) {
        dense.times(blocks[b], rows, weights[side], errors[b][side]);
        double[] own = blocks[b][pair[side]];
        double[] means = blocks[b][state.outcomes() + pair[side]];
        for (int r = 0; r < rows; r++) {
          columns[b][side][r] = (means[r] + own[r]) / sds[side] - errors[b][side][r];
        }
      }
      double[][] signs = {
        state.probits.get(pair[0]).signs()[b], state.probits.get(pair[1]).signs()[b]
      };
      for (int r = 0; r < rows; r++) {
        int side = signs[1][r] * columns[b][1][r] > signs[0][r] * columns[b][0][r] ? 1 : 0;
        collapsed[b][r] = side;
        likelihood.signs()[b][r] = signs[side][r];
        columns[b][0][r] = columns[b][side][r];
        columns[b][1][r] = errors[b][1 - side][r];
      }
    }

    /** |Σ| is a constant times 1 − r². */
    private double logDensity(double r) {
      double residualSd = Math.sqrt(1 - r * r);
      return likelihood.at(new double[] {1 / residualSd, r / residualSd}).value()
          + 2 * (Priors.LKJ - 1) * Math.log(residualSd);
    }

    private void redraw(
        int b, int[] pair, double[] sds, double correlation, RandomGenerator random) {
      double residualSd = Math.sqrt(1 - correlation * correlation);
      for (int r = 0; r < collapsed[b].length; r++) {
        int side = collapsed[b][r];
        double sign = likelihood.signs()[b][r];
        double mean = (columns[b][0][r] + correlation * columns[b][1][r]) / residualSd;
        double value =
            sds[side] * residualSd * sign * AlbertChibMove.truncatedNormal(sign * mean, random);
        blocks[b][pair[side]][r] = value - blocks[b][state.outcomes() + pair[side]][r];
      }
    }
  }
}
