package dev.jointly.internal.bayes.probit;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.bayes.Covariate;
import dev.jointly.internal.bayes.Problem;
import dev.jointly.kernels.DensePass;
import dev.jointly.kernels.ProbitPass;
import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.factory.DecompositionFactory_DDRM;
import org.ejml.interfaces.decomposition.SingularValueDecomposition_F64;

/**
 * Orthonormal columns that span the design, rotated so that their coefficients γ are independent in
 * the prior too. Each column's coefficients, one for each outcome, can then be drawn by themselves.
 *
 * @param priorVariances the prior variance λ of a coefficient of each column
 * @param toOriginal for each column, the intercept and slopes on the data's covariates that make it
 * @param pass the kernel for passes over these columns
 */
record DesignBasis(
    RowBlocks columns, double[] priorVariances, double[][] toOriginal, ProbitPass pass) {
  /** Past this ratio, rounding in the greatest singular value would change the least by 0.1%. */
  private static final double MAX_CONDITION = 1e13;

  /** Checks that no covariate or continuous outcome is collinear with others. */
  static DesignBasis of(ProbitData sample, Priors priors, Problem.Resources resources) {
    int width = sample.width();
    DensePass dense = resources.kernels().dense();
    List<Standardisation> scales =
        sample.covariates().stream().map(c -> Standardisation.of(c.column(), c.values())).toList();
    IncrementalQr qr = new IncrementalQr(sample.rows(), width + sample.outcomes().size(), dense);
    for (int j = 0; j < scales.size(); j++) {
      resources.checkCancelled().run();
      Covariate covariate = sample.covariates().get(j);
      qr.addCovariate(covariate, scales.get(j).apply(covariate.values()));
    }
    for (int k = sample.binary(); k < sample.outcomes().size(); k++) {
      String name = sample.outcomes().get(k);
      double[] values = sample.responses()[k];
      qr.addOutcome(name, Standardisation.of(name, values).apply(values), width);
    }
    DMatrixRMaj upper = qr.leadingR(width);
    SingularValueDecomposition_F64<DMatrixRMaj> svd =
        DecompositionFactory_DDRM.svd(width, width, true, false, true);
    if (!svd.decompose(CommonOps_DDRM.mult(upper, priorRoot(scales, priors), null))) {
      throw new NoAnswerException("the design's singular values did not converge");
    }
    double[] singularValues = Arrays.copyOf(svd.getSingularValues(), width);
    if (priors.unit()
        && Arrays.stream(singularValues).max().orElseThrow()
            > MAX_CONDITION * Arrays.stream(singularValues).min().orElseThrow()) {
      throw new NoAnswerException(
          "the covariates are too far from unit scale for --priors unit; centre and rescale them,"
              + " or use the default priors");
    }
    double[][] rotation = Matrices.columns(svd.getU(null, false));

    return new DesignBasis(
        qr.rotated(rotation),
        Arrays.stream(singularValues).map(root -> root * root).toArray(),
        Arrays.stream(rotation)
            .map(
                column -> Standardisation.unstandardise(scales, Matrices.solveUpper(upper, column)))
            .toArray(double[][]::new),
        resources.kernels().probit());
  }

  /** Takes standard normal numbers to prior draws of the standardised covariates' coefficients. */
  private static DMatrixRMaj priorRoot(List<Standardisation> scales, Priors priors) {
    DMatrixRMaj root = new DMatrixRMaj(scales.size() + 1, scales.size() + 1);
    root.set(0, 0, Priors.INTERCEPT_SD);
    for (int j = 0; j < scales.size(); j++) {
      Standardisation prior = priors.covariates().get(j);
      root.set(0, j + 1, (scales.get(j).mean() - prior.mean()) / prior.sd());
      root.set(j + 1, j + 1, scales.get(j).sd() / prior.sd());
    }
    return root;
  }

  int width() {
    return priorVariances.length;
  }

  /** The intercept and slopes that some coefficients γ stand for. */
  double[] coefficients(double[] gamma) {
    double[] coefficients = new double[width()];
    columns.dense().times(toOriginal, width(), gamma, coefficients);
    return coefficients;
  }

  /** Σ γ²/λ, the prior's quadratic form. */
  double priorQuadraticForm(double[] gamma) {
    double sum = 0;
    for (int j = 0; j < priorVariances.length; j++) {
      sum += gamma[j] * gamma[j] / priorVariances[j];
    }
    return sum;
  }
}
