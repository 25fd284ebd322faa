package dev.jointly.internal.bayes.antedependence;

import dev.jointly.internal.bayes.Covariate;
import dev.jointly.internal.numerics.Vectors;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.decomposition.TriangularSolver_DDRM;

/**
 * One of the three regressions, in an orthogonal basis. Only its reports are in the user's terms.
 *
 * @param terms what the user's coefficients are called
 * @param columns the basis at each row, or each pair of rows; orthogonal, with mean squares of 1
 * @param coefficients the user's coefficients as multiples of the basis's; upper triangular
 * @param points the times or lags at which the curve is reported; none for given matrices
 * @param curve the basis at each of those, with any covariates at their averages
 * @param covariates those behind the last of the terms
 */
public record Regression(
    List<String> terms,
    double[][] columns,
    double[][] coefficients,
    double[] points,
    double[][] curve,
    List<Covariate> covariates) {
  public int size() {
    return columns.length;
  }

  int rows() {
    return columns[0].length;
  }

  double[] row(int row) {
    double[] values = new double[size()];
    for (int c = 0; c < values.length; c++) {
      values[c] = columns[c][row];
    }
    return values;
  }

  double at(int row, double[] theta) {
    double sum = 0;
    for (int c = 0; c < theta.length; c++) {
      sum += columns[c][row] * theta[c];
    }
    return sum;
  }

  double[] fitted(double[] theta) {
    return IntStream.range(0, rows()).mapToDouble(row -> at(row, theta)).toArray();
  }

  /** The least-squares fit to a value at each row. */
  double[] project(double[] values) {
    return Arrays.stream(columns).mapToDouble(c -> Vectors.dot(c, values) / rows()).toArray();
  }

  /** The least-squares fit to a constant. */
  public double[] constant(double value) {
    return Arrays.stream(columns)
        .mapToDouble(column -> value * DoubleStream.of(column).sum() / rows())
        .toArray();
  }

  /** The fit that has these coefficients of the user's. */
  double[] withCoefficients(double[] values) {
    double[] theta = values.clone();
    TriangularSolver_DDRM.solveU(new DMatrixRMaj(coefficients).data, theta, size());
    return theta;
  }

  /** The fit behind a report. The curve stands in for the powers' coefficients, which cancel. */
  double[] recover(double[] reported, double[] curveValues) {
    int first = points.length == 0 ? 0 : size() - covariates.size();
    DMatrixRMaj left = new DMatrixRMaj(points.length + size() - first, size());
    DMatrixRMaj right = new DMatrixRMaj(left.numRows, 1);
    for (int e = 0; e < left.numRows; e++) {
      int term = first + e - points.length;
      double[] equation = e < points.length ? curve[e] : coefficients[term];
      double scale = Vectors.largest(equation);
      for (int c = 0; c < size(); c++) {
        left.set(e, c, equation[c] / scale);
      }
      right.set(e, (e < points.length ? curveValues[e] : reported[term]) / scale);
    }
    DMatrixRMaj theta = new DMatrixRMaj(size(), 1);
    CommonOps_DDRM.solve(left, right, theta);
    return theta.data;
  }

  /** Distinct rows of the design, in order of falling leverage. */
  int[] highLeverageRows(int count) {
    double[] leverages = new double[rows()];
    for (double[] column : columns) {
      for (int r = 0; r < leverages.length; r++) {
        leverages[r] += column[r] * column[r];
      }
    }
    IntStream.Builder found = IntStream.builder();
    for (int k = 0; k < count; k++) {
      int best = 0;
      for (int r = 1; r < leverages.length; r++) {
        best = leverages[r] > leverages[best] ? r : best;
      }
      double leverage = leverages[best];
      if (leverage == 0) {
        break;
      }
      found.add(best);
      double[] chosen = row(best);
      for (int r = best; r < leverages.length; r++) {
        leverages[r] = leverages[r] == leverage && Arrays.equals(row(r), chosen) ? 0 : leverages[r];
      }
    }
    return found.build().toArray();
  }
}
