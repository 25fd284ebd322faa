package dev.jointly.internal.bayes.probit;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.bayes.Covariate;
import dev.jointly.internal.numerics.GramSchmidt;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.internal.text.Words;
import dev.jointly.kernels.DensePass;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** A QR factorisation that grows by a column at a time, and names any column that is collinear. */
final class IncrementalQr {
  /**
   * A column is collinear if the earlier ones leave less than this share of its standard deviation.
   */
  private static final double COLLINEAR = 1e-6;

  /** An outcome may be much more closely determined by the covariates than that. */
  private static final double DETERMINED = 1e-11;

  private final DensePass dense;
  private final List<String> labels = new ArrayList<>();
  private final GramSchmidt qr;
  private final DMatrixRMaj upper;

  /** Starts with the intercept. */
  IncrementalQr(int rows, int capacity, DensePass dense) {
    this.dense = dense;
    upper = new DMatrixRMaj(capacity, capacity);
    qr = new GramSchmidt(dense, rows, 0);
    double[] constant = new double[rows];
    Arrays.fill(constant, 1);
    add("the intercept", constant);
  }

  /** Adds a standardised covariate. */
  void addCovariate(Covariate covariate, double[] values) {
    double[] coordinates = add(covariate.label(), values);
    if (!(coordinates[coordinates.length - 1] > COLLINEAR * Math.sqrt(values.length))) {
      throw new BadInputException(
          "the covariate %s is collinear with %s; %s"
              .formatted(
                  covariate.label(),
                  collinearColumns(),
                  ProbitDataReader.exclusion(covariate.column())));
    }
  }

  /** Adds a standardised outcome, after the design's columns. */
  void addOutcome(String name, double[] values, int width) {
    double[] coordinates = add(name, values);
    double[] beyondDesign = Arrays.copyOfRange(coordinates, width, coordinates.length);
    double threshold =
        Math.max(
            DETERMINED * Math.sqrt(values.length),
            COLLINEAR * Math.sqrt(Vectors.dot(beyondDesign, beyondDesign)));
    if (!(coordinates[coordinates.length - 1] > threshold)) {
      throw new BadInputException(
          "the outcome %s is collinear with %s, so it has no variance of its own; leave out one of these columns"
              .formatted(name, collinearColumns()));
    }
  }

  /** The product of the first columns of Q with a square matrix, which is given by columns. */
  RowBlocks rotated(double[][] matrix) {
    return RowBlocks.of(
            Stream.of(qr.units()).limit(matrix.length).map(RowBlocks::split).toList(), dense)
        .times(matrix);
  }

  /** The leading square of R. */
  DMatrixRMaj leadingR(int width) {
    return CommonOps_DDRM.extract(upper, 0, width, 0, width);
  }

  /** Returns the new column of R. */
  private double[] add(String label, double[] values) {
    int at = labels.size();
    double[] coordinates = Arrays.copyOf(qr.add(values.clone()), at + 1);
    for (int i = 0; i <= at; i++) {
      upper.set(i, at, coordinates[i]);
    }
    labels.add(label);
    return coordinates;
  }

  /** The columns that the last one is made of. */
  private String collinearColumns() {
    int last = labels.size() - 1;
    double[] weights =
        Matrices.solveUpper(
            leadingR(last),
            IntStream.range(0, last).mapToDouble(i -> upper.get(i, last)).toArray());
    double threshold = 1e-4 * Vectors.largest(weights);
    return Words.list(
        IntStream.range(0, last)
            .filter(i -> Math.abs(weights[i]) >= threshold)
            .mapToObj(labels::get)
            .toList());
  }
}
