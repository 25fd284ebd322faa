package dev.jointly.internal.bayes.antedependence;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.bayes.Covariate;
import dev.jointly.internal.engine.schedule.HeapLimit;
import dev.jointly.internal.numerics.GramSchmidt;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.internal.text.Words;
import dev.jointly.kernels.scalar.ScalarBackend;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Builds a {@link Regression} a term at a time by Gram–Schmidt, and refuses a collinear term. */
public final class OrthogonalBasis {
  static final int MAX_TERMS = 200;

  /** A column that keeps less of its length than this depends on the earlier ones. */
  private static final double COLLINEAR = 1e-7;

  private final String what;
  private final int size;
  private final double[] points;
  private final GramSchmidt qr;
  private final List<String> terms = new ArrayList<>();

  /** For each term, the column that it comes from, and how large its values are. */
  private final List<String> sources = new ArrayList<>();

  private final double[] magnitudes;

  /**
   * For each orthonormal column, its coefficients on the terms, and then its values at the points.
   */
  private final List<double[]> transforms = new ArrayList<>();

  private OrthogonalBasis(String what, int rows, int size, double[] points) {
    if (size > MAX_TERMS) {
      throw new BadInputException(
          "%s has %s coefficients, and may have %s".formatted(what, size, MAX_TERMS));
    }
    HeapLimit.require(rows * (size + 2.0), "the regression for " + what);
    this.what = what;
    this.size = size;
    this.points = points;
    magnitudes = new double[size];
    // Equal rows must keep equal bits, which vectors with a scalar tail would not give.
    qr = new GramSchmidt(ScalarBackend.HOST_KERNELS.dense(), rows, COLLINEAR);
  }

  /** The regression on a matrix of the user's, whose columns it takes over. */
  public static Regression ofMatrix(String what, String matrix, double[][] columns) {
    OrthogonalBasis basis =
        new OrthogonalBasis(what, columns[0].length, columns.length, new double[0]);
    for (int c = 0; c < columns.length; c++) {
      String source = "column %s of %s".formatted(c + 1, matrix);
      basis.add(String.valueOf(c + 1), source, columns[c], Vectors.unit(columns.length, c));
    }
    return basis.regression(List.of());
  }

  /** The regression on the powers of an axis up to a degree, and on covariates. */
  static Regression ofPolynomial(
      String what, PolynomialAxis axis, int degree, List<Covariate> covariates) {
    axis.requireDegree(degree, what);
    int rows = axis.values().length;
    OrthogonalBasis basis =
        new OrthogonalBasis(what, rows, degree + 1 + covariates.size(), axis.points());
    double[] ones = new double[rows];
    Arrays.fill(ones, 1);
    double[] transform = Vectors.unit(basis.size + axis.points().length, 0);
    Arrays.fill(transform, basis.size, transform.length, 1);
    basis.add("intercept", "the intercept", ones, transform);
    for (int power = 1; power <= degree; power++) {
      basis.addPower(axis, power);
    }
    covariates.forEach(basis::add);
    return basis.regression(covariates);
  }

  /** Arnoldi's step: the last polynomial times the centred axis. No raw power is ever formed. */
  private void addPower(PolynomialAxis axis, int power) {
    double half = (points[points.length - 1] - points[0]) / 2;
    double middle = points[0] + half;
    double[] last = qr.units()[power - 1];
    double[] column = new double[last.length];
    Arrays.setAll(column, r -> last[r] * ((axis.values()[r] - middle) / half));
    double[] previous = transforms.getLast();
    double[] transform = new double[previous.length];
    for (int k = 0; k <= power; k++) {
      transform[k] =
          ((k > 0 ? previous[k - 1] : 0) - (middle - axis.origin()) * previous[k]) / half;
    }
    for (int k = 0; k < points.length; k++) {
      transform[size + k] = previous[size + k] * ((points[k] - middle) / half);
    }
    magnitudes[power] = Math.pow(points[points.length - 1] - axis.origin(), power);
    if (!orthogonalise(column, transform) || !Double.isFinite(Vectors.largest(transform))) {
      throw new BadInputException(
          "the degree of %s must be below %s, since the %s are too unevenly spread for more"
              .formatted(what, power, axis.plural()));
    }
    terms.add(axis.name() + (power == 1 ? "" : "^" + power));
    sources.add((power == 1 ? "" : "a power of ") + axis.name());
  }

  static BadInputException constant(String name) {
    return new BadInputException(
        "the covariate %s is constant, and so collinear with the intercept; leave it out"
            .formatted(name));
  }

  private void add(Covariate covariate) {
    double first = covariate.values()[0];
    if (DoubleStream.of(covariate.values()).allMatch(value -> value == first)) {
      throw constant(covariate.column());
    }
    double average = covariate.average();
    double[] transform = Vectors.unit(size + points.length, terms.size());
    transform[0] = -average;
    double[] centred = DoubleStream.of(covariate.values()).map(value -> value - average).toArray();
    add(covariate.label(), covariate.label(), centred, transform);
  }

  private void add(String term, String source, double[] column, double[] transform) {
    if (terms.contains(term)) {
      throw new BadInputException(
          "two terms of %s would be called %s; rename the column".formatted(what, term));
    }
    double largest = Vectors.largest(column);
    if (largest == 0) {
      throw new BadInputException("%s is 0 in every row; leave it out".formatted(source));
    }
    int index = terms.size();
    magnitudes[index] = largest;
    // Squares of the column's own values could leave the doubles.
    Arrays.setAll(column, r -> column[r] / largest);
    Arrays.setAll(transform, k -> transform[k] / largest);
    if (!orthogonalise(column, transform)) {
      List<String> others =
          IntStream.range(0, index)
              .filter(k -> Math.abs(transform[k]) * magnitudes[k] > 100 * COLLINEAR)
              .mapToObj(sources::get)
              .distinct()
              .toList();
      throw new BadInputException(
          "in %s, %s is collinear with %s; leave it out"
              .formatted(what, source, Words.list(others)));
    }
    terms.add(term);
    sources.add(source);
  }

  /** Applies Gram–Schmidt to a column and to its transform, and says whether the rank grew. */
  private boolean orthogonalise(double[] column, double[] transform) {
    double[] coordinates = qr.add(column);
    int known = transforms.size();
    for (int k = 0; k < known; k++) {
      Vectors.add(transform, -coordinates[k], transforms.get(k));
    }
    if (coordinates.length == known) {
      return false;
    }
    Arrays.setAll(transform, k -> transform[k] / coordinates[known]);
    transforms.add(transform);
    return true;
  }

  private Regression regression(List<Covariate> covariates) {
    double[][] columns = qr.units();
    double scale = Math.sqrt(columns[0].length);
    double[][] map = new double[size + points.length][size];
    for (int c = 0; c < size; c++) {
      double[] column = columns[c];
      Arrays.setAll(column, r -> column[r] * scale);
      for (int k = 0; k < map.length; k++) {
        map[k][c] = transforms.get(c)[k] * scale;
      }
    }
    return new Regression(
        List.copyOf(terms),
        columns,
        Arrays.copyOf(map, size),
        points,
        Arrays.copyOfRange(map, size, map.length),
        covariates);
  }
}
