package dev.jointly.internal.bayes.probit;

import dev.jointly.internal.numerics.CholeskyFactor;
import dev.jointly.internal.numerics.Vectors;
import java.util.List;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.factory.DecompositionFactory_DDRM;
import org.ejml.interfaces.decomposition.EigenDecomposition_F64;

/** Coordinates z = L′(u − centre), in which a density of precision LL′ is a standard normal. */
record WhitenedCoordinates(double[] centre, CholeskyFactor cholesky) {
  static double[] mean(List<double[]> draws) {
    double[] mean = new double[draws.getFirst().length];
    draws.forEach(draw -> Vectors.add(mean, 1.0 / draws.size(), draw));
    return mean;
  }

  double[] whiten(double[] u) {
    return cholesky.multiplyUpper(Vectors.add(u.clone(), -1, centre));
  }

  double[] unwhiten(double[] z) {
    return Vectors.add(cholesky.colour(z), 1, centre);
  }

  /** A gradient in u, as one in z. */
  double[] whitenGradient(double[] gradient) {
    return cholesky.solveLower(gradient.clone());
  }

  /**
   * Inflated along each eigenvector on which the draws' variance is larger than sampling explains,
   * if any. A one-sided posterior, as under separation, is much wider than its Hessian says.
   */
  Optional<WhitenedCoordinates> inflated(List<double[]> draws) {
    int size = centre.length;
    WhitenedCoordinates centred = new WhitenedCoordinates(mean(draws), cholesky);
    DMatrixRMaj whitened =
        new DMatrixRMaj(draws.stream().map(centred::whiten).toArray(double[][]::new));
    DMatrixRMaj covariance =
        CommonOps_DDRM.multTransA(1.0 / draws.size(), whitened, whitened, null);
    EigenDecomposition_F64<DMatrixRMaj> eigen = DecompositionFactory_DDRM.eig(size, true, true);
    if (!eigen.decompose(covariance)) {
      return Optional.empty();
    }
    // The Marchenko–Pastur edge for half as many independent draws, and a margin for its noise.
    double marchenkoPasturEdge =
        Math.pow(1 + (Math.sqrt(2.0 * size) + 1) / Math.sqrt(draws.size()), 2);
    DMatrixRMaj precision = CommonOps_DDRM.identity(size);
    boolean wider = false;
    for (int i = 0; i < size; i++) {
      double variance = eigen.getEigenvalue(i).real;
      DMatrixRMaj direction = eigen.getEigenVector(i);
      if (variance > marchenkoPasturEdge && direction != null) {
        wider = true;
        CommonOps_DDRM.multAddTransB(
            1 / (1 + variance - marchenkoPasturEdge) - 1, direction, direction, precision);
      }
    }
    if (!wider) {
      return Optional.empty();
    }
    DMatrixRMaj lower = Matrices.lower(cholesky);
    DMatrixRMaj inflated =
        CommonOps_DDRM.multTransB(CommonOps_DDRM.mult(lower, precision, null), lower, null);
    return Optional.of(new WhitenedCoordinates(centre, Matrices.factor(inflated)));
  }
}
