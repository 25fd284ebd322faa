package dev.jointly.internal.numerics;

import java.util.Arrays;
import org.ojalgo.matrix.decomposition.QR;
import org.ojalgo.matrix.decomposition.SingularValue;
import org.ojalgo.matrix.store.RawStore;

/** Linear least squares and rank tests, on arrays of rows. */
public final class LeastSquares {
  private LeastSquares() {}

  /** No more rows than columns, with the same solutions: R of the QR decomposition. */
  public static double[][] triangularFactor(double[][] rows) {
    if (rows.length <= rows[0].length) {
      return rows;
    }
    return Arrays.stream(decomposed(rows).getR().toRawCopy2D())
        .filter(row -> Vectors.dot(row, row) > 1e-26)
        .toArray(double[][]::new);
  }

  /** Whether there are as many singular values above the noise as there are columns. */
  public static boolean hasFullColumnRank(double[][] rows, double noise) {
    if (rows.length == 0 || rows.length < rows[0].length) {
      return false;
    }
    RawStore matrix = RawStore.wrap(rows);
    SingularValue<Double> values = SingularValue.R064.make(matrix);
    values.computeValuesOnly(matrix);
    return values.countSignificant(noise) == rows[0].length;
  }

  /** The x with the least |rows·x − targets|². The columns must be independent. */
  public static double[] solve(double[][] rows, double[] targets) {
    return decomposed(rows).getSolution(RawStore.wrap(targets).transpose()).toRawCopy1D();
  }

  private static QR<Double> decomposed(double[][] rows) {
    RawStore matrix = RawStore.wrap(rows);
    QR<Double> qr = QR.R064.make(matrix);
    qr.decompose(matrix);
    return qr;
  }
}
