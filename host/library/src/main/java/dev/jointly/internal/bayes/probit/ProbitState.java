package dev.jointly.internal.bayes.probit;

import dev.jointly.kernels.ProbitPass;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;

/**
 * A chain's state, in the units of the priors. Each outcome, observed or latent, is held as its
 * least-squares fit on the basis and the residuals of that fit, so that no sum of squares cancels.
 */
final class ProbitState {
  final DesignBasis basis;
  final int rows;
  final int binary;

  /** The coefficients, by outcome and column of the basis. */
  final double[][] gamma;

  /** The covariance, whose diagonal is 1 for the latent outcomes. */
  final DMatrixRMaj sigma;

  /** The least-squares coefficients, laid out as {@link #gamma}. */
  final double[][] fits;

  final List<double[][]> residuals;

  /** The residuals' sums of products. */
  final DMatrixRMaj crossProducts;

  /** For each binary outcome, its probit on the basis and the other outcomes' residuals. */
  final List<ProbitLikelihood> probits;

  /**
   * The last evaluation of the probit's likelihood, until another move changes its coefficients or
   * its columns.
   */
  ProbitLikelihood.@Nullable Evaluation cached;

  private final RowBlocks allResiduals;

  private ProbitState(
      DesignBasis basis, int rows, List<double[][]> signs, List<double[][]> residuals) {
    this.basis = basis;
    this.rows = rows;
    this.residuals = residuals;
    binary = signs.size();
    int outcomes = residuals.size();
    gamma = new double[outcomes][basis.width()];
    fits = new double[outcomes][basis.width()];
    sigma = CommonOps_DDRM.identity(outcomes);
    crossProducts = new DMatrixRMaj(outcomes, outcomes);
    allResiduals = RowBlocks.of(residuals, basis.columns().dense());
    probits = new ArrayList<>();
    ProbitPass.Rows scratch = new ProbitPass.Rows();
    for (int k = 0; k < binary; k++) {
      List<double[][]> others = new ArrayList<>(residuals);
      others.remove(k);
      probits.add(
          new ProbitLikelihood(basis.columns().with(others), signs.get(k), basis.pass(), scratch));
    }
  }

  /** With every coefficient and latent value 0, and a covariance of I. */
  static ProbitState of(ProbitData sample, Priors priors, DesignBasis basis) {
    List<double[][]> signs = new ArrayList<>();
    List<double[][]> values = new ArrayList<>();
    for (int k = 0; k < sample.outcomes().size(); k++) {
      double[] responses = sample.responses()[k];
      if (k < sample.binary()) {
        signs.add(RowBlocks.split(responses));
        values.add(RowBlocks.split(new double[sample.rows()]));
      } else {
        values.add(RowBlocks.split(priors.outcomes().get(k).apply(responses)));
      }
    }
    ProbitState state = new ProbitState(basis, sample.rows(), signs, values);
    for (int k = sample.binary(); k < values.size(); k++) {
      state.refit(k);
    }
    return state;
  }

  /** A copy that shares only what no move changes. */
  ProbitState copy() {
    List<double[][]> own = new ArrayList<>(residuals);
    for (int k = 0; k < binary; k++) {
      own.set(k, Arrays.stream(own.get(k)).map(double[]::clone).toArray(double[][]::new));
    }
    ProbitState copy =
        new ProbitState(basis, rows, probits.stream().map(ProbitLikelihood::signs).toList(), own);
    Arrays.setAll(copy.gamma, k -> gamma[k].clone());
    Arrays.setAll(copy.fits, k -> fits[k].clone());
    copy.sigma.setTo(sigma);
    copy.crossProducts.setTo(crossProducts);
    return copy;
  }

  int outcomes() {
    return gamma.length;
  }

  /** The outcomes from one on. */
  int[] from(int first) {
    return IntStream.range(first, outcomes()).toArray();
  }

  /** Splits an outcome's values, which have been put in place of its residuals. */
  void refit(int k) {
    fits[k] = basis.columns().project(residuals.get(k));
    double[] dots = allResiduals.transposeTimes(residuals.get(k));
    for (int l = 0; l < dots.length; l++) {
      crossProducts.set(k, l, dots[l]);
      crossProducts.set(l, k, dots[l]);
    }
  }

  /** Multiplies a latent outcome's values and coefficients by a factor. */
  void rescale(int k, double factor) {
    for (int j = 0; j < basis.width(); j++) {
      gamma[k][j] *= factor;
      fits[k][j] *= factor;
    }
    for (double[] block : residuals.get(k)) {
      for (int r = 0; r < block.length; r++) {
        block[r] *= factor;
      }
    }
    for (int l = 0; l < outcomes(); l++) {
      crossProducts.set(k, l, crossProducts.get(k, l) * factor);
      crossProducts.set(l, k, crossProducts.get(l, k) * factor);
    }
  }

  /** Δ = γ − fit, with a row for each of some outcomes. */
  DMatrixRMaj deviations(int[] subset) {
    DMatrixRMaj deviations = new DMatrixRMaj(subset.length, basis.width());
    for (int i = 0; i < subset.length; i++) {
      for (int j = 0; j < basis.width(); j++) {
        deviations.unsafe_set(i, j, gamma[subset[i]][j] - fits[subset[i]][j]);
      }
    }
    return deviations;
  }

  /** The mean products of some outcomes' errors, at the present coefficients. */
  DMatrixRMaj scatter(int[] subset) {
    DMatrixRMaj scatter = Matrices.square(deviations(subset));
    CommonOps_DDRM.addEquals(scatter, Matrices.part(crossProducts, subset));
    CommonOps_DDRM.divide(scatter, rows);
    return scatter;
  }

  /** Fills a draw, for outcomes that were put on these scales, and returns it. */
  double[] report(Parameters parameters, List<Standardisation> scales, double[] draw) {
    double[][] coefficients = new double[outcomes()][];
    Arrays.setAll(coefficients, k -> basis.coefficients(gamma[k]));
    parameters.write(coefficients, sigma, scales, draw);
    return draw;
  }

  void setCovariance(int[] subset, DMatrixRMaj part) {
    CommonOps_DDRM.insert(part, sigma, subset, subset.length, subset, subset.length);
  }
}
