package dev.jointly.internal.bayes.antedependence;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.bayes.Covariate;
import dev.jointly.internal.numerics.GramSchmidt;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.internal.text.Words;
import dev.jointly.kernels.scalar.ScalarBackend;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Builds a {@link Regression} a term at a time, and refuses a term that adds nothing. */
public final class OrthogonalBasis {
  static final int MAX_TERMS = 200;

  /** A column that keeps less of its length than this depends on the earlier ones. */
  private static final double COLLINEAR = 1e-7;

  private final String what;
  private final int size;
  private final double[] points;
  private final GramSchmidt factors;
  private final List<String> terms = new ArrayList<>();

  /** For each term, the column that it comes from, and how large its values are. */
  private final List<String> sources = new ArrayList<>();

  private final double[] sizes;

  /** For each unit column, its coefficients on the terms, and then its values at the points. */
  private final List<double[]> reports = new ArrayList<>();

  private OrthogonalBasis(String what, int rows, int size, double[] points) {
    if (size > MAX_TERMS) {
      throw new BadInputException(
          "%s has %s coefficients, and may have %s".formatted(what, size, MAX_TERMS));
    }
    HeapLimit.require(rows * (size + 2.0), "the regression for " + what);
    this.what = what;
    this.size = size;
    this.points = points;
    sizes = new double[size];
    // Equal rows must keep equal bits, which vectors with a scalar tail would not give.
    factors = new GramSchmidt(ScalarBackend.HOST_KERNELS.dense(), rows, COLLINEAR);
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
      String what, TimeAxis axis, int degree, List<Covariate> covariates) {
    axis.requireRoomFor(degree, what);
    int rows = axis.values().length;
    OrthogonalBasis basis =
        new OrthogonalBasis(what, rows, degree + 1 + covariates.size(), axis.points());
    double[] ones = new double[rows];
    Arrays.fill(ones, 1);
    double[] report = Vectors.unit(basis.size + axis.points().length, 0);
    Arrays.fill(report, basis.size, report.length, 1);
    basis.add("intercept", "the intercept", ones, report);
    for (int power = 1; power <= degree; power++) {
      basis.addPower(axis, power);
    }
    covariates.forEach(basis::add);
    return basis.regression(covariates);
  }

  /** Arnoldi's step: the last polynomial times the centred axis. No raw power is ever formed. */
  private void addPower(TimeAxis axis, int power) {
    double half = (points[points.length - 1] - points[0]) / 2;
    double middle = points[0] + half;
    double[] last = factors.units()[power - 1];
    double[] column = new double[last.length];
    Arrays.setAll(column, r -> last[r] * ((axis.values()[r] - middle) / half));
    double[] before = reports.getLast();
    double[] report = new double[before.length];
    for (int k = 0; k <= power; k++) {
      report[k] = ((k > 0 ? before[k - 1] : 0) - (middle - axis.origin()) * before[k]) / half;
    }
    for (int k = 0; k < points.length; k++) {
      report[size + k] = before[size + k] * ((points[k] - middle) / half);
    }
    sizes[power] = Math.pow(points[points.length - 1] - axis.origin(), power);
    if (!orthogonalise(column, report) || !Double.isFinite(Vectors.largest(report))) {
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
    double[] report = Vectors.unit(size + points.length, terms.size());
    report[0] = -average;
    double[] centred = DoubleStream.of(covariate.values()).map(value -> value - average).toArray();
    add(covariate.label(), covariate.label(), centred, report);
  }

  private void add(String term, String source, double[] column, double[] report) {
    if (terms.contains(term)) {
      throw new BadInputException(
          "two terms of %s would be called %s; rename the column".formatted(what, term));
    }
    double largest = Vectors.largest(column);
    if (largest == 0) {
      throw new BadInputException("%s is 0 in every row; leave it out".formatted(source));
    }
    int own = terms.size();
    sizes[own] = largest;
    // Squares of the column's own values could leave the doubles.
    Arrays.setAll(column, r -> column[r] / largest);
    Arrays.setAll(report, k -> report[k] / largest);
    if (!orthogonalise(column, report)) {
      List<String> others =
          IntStream.range(0, own)
              .filter(k -> Math.abs(report[k]) * sizes[k] > 100 * COLLINEAR)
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

  /** Does to the report what is done to the column, and says whether anything was left. */
  private boolean orthogonalise(double[] column, double[] report) {
    double[] coordinates = factors.add(column);
    int known = reports.size();
    for (int k = 0; k < known; k++) {
      Vectors.add(report, -coordinates[k], reports.get(k));
    }
    if (coordinates.length == known) {
      return false;
    }
    Arrays.setAll(report, k -> report[k] / coordinates[known]);
    reports.add(report);
    return true;
  }

  private Regression regression(List<Covariate> covariates) {
    double[][] columns = factors.units();
    double scale = Math.sqrt(columns[0].length);
    double[][] map = new double[size + points.length][size];
    for (int c = 0; c < size; c++) {
      double[] column = columns[c];
      Arrays.setAll(column, r -> column[r] * scale);
      for (int k = 0; k < map.length; k++) {
        map[k][c] = reports.get(c)[k] * scale;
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
