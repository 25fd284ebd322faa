package dev.jointly.internal.bayes.antedependence;

import static dev.jointly.internal.bayes.antedependence.Panel.MEAN;
import static dev.jointly.internal.bayes.antedependence.Panel.PARTS;

import dev.jointly.fit.Fit;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** What a fit reports: the coefficients of the three regressions, and then their curves. */
public final class Quantities {
  static final List<String> COEFFICIENTS = List.of("beta", "gamma", "lambda");
  static final List<String> CURVES = List.of("mean", "log_variance", "phi");

  private final Panel panel;
  private final boolean logLink;
  private final List<String> names = new ArrayList<>();

  /** By part: each of its quantities as a row on the basis, and its index among the names. */
  private final double[][][] rows = new double[PARTS][][];

  private final int[][] indices = new int[PARTS][];

  Quantities(Panel panel, boolean logLink) {
    this.panel = panel;
    this.logLink = logLink;
    IntStream.range(0, PARTS).forEach(part -> names.addAll(coefficientNames(part)));
    for (int part = 0; part < PARTS; part++) {
      Regression regression = panel.part(part);
      List<double[]> own = new ArrayList<>(List.of(regression.coefficients()));
      own.addAll(List.of(regression.curve()));
      rows[part] = own.toArray(double[][]::new);
      indices[part] =
          IntStream.concat(
                  IntStream.range(panel.offset(part), panel.offset(part + 1)),
                  IntStream.range(names.size(), names.size() + regression.points().length))
              .toArray();
      names.addAll(curveNames(part));
    }
  }

  List<String> names() {
    return List.copyOf(names);
  }

  List<String> coefficientNames(int part) {
    return panel.part(part).terms().stream()
        .map(term -> COEFFICIENTS.get(part) + "[" + term + "]")
        .toList();
  }

  List<String> curveNames(int part) {
    return IntStream.rangeClosed(1, panel.part(part).points().length)
        .mapToObj(k -> CURVES.get(part) + "[" + k + "]")
        .toList();
  }

  private boolean isExponential(int part, int quantity) {
    return logLink && part == MEAN && quantity >= panel.part(MEAN).size();
  }

  /** Writes one regression's quantities at their indices. */
  void evaluate(int part, double[] coefficients, double[] values) {
    for (int k = 0; k < rows[part].length; k++) {
      double value = Vectors.dot(coefficients, rows[part][k]);
      values[indices[part][k]] = isExponential(part, k) ? Math.exp(value) : value;
    }
  }

  Map<String, Double> at(double[] theta) {
    double[] values = new double[names.size()];
    for (int part = 0; part < PARTS; part++) {
      evaluate(part, panel.slice(theta, part), values);
    }
    Map<String, Double> named = new LinkedHashMap<>();
    names.forEach(name -> named.put(name, values[named.size()]));
    return named;
  }

  /** With standard errors by the delta method, from the observed information. */
  Map<String, Fit.Estimate> estimates(Mode mode) {
    Map<String, Fit.Estimate> estimates = new LinkedHashMap<>();
    at(mode.theta()).forEach((name, value) -> estimates.put(name, new Fit.Estimate(value, 0)));
    for (int part = 0; part < PARTS; part++) {
      for (int k = 0; k < rows[part].length; k++) {
        double[] row = rows[part][k];
        // Scaled to 1, since a high power's coefficient can have no square among the doubles.
        double scale = Math.max(Vectors.largest(row), Double.MIN_NORMAL);
        double[] gradient = new double[mode.theta().length];
        for (int c = 0; c < row.length; c++) {
          gradient[panel.offset(part) + c] = row[c] / scale;
        }
        double se = scale * Math.sqrt(mode.cholesky().inverseQuadraticForm(gradient));
        boolean exponential = isExponential(part, k);
        estimates.computeIfPresent(
            names.get(indices[part][k]),
            (_, found) ->
                new Fit.Estimate(found.estimate(), exponential ? se * found.estimate() : se));
      }
    }
    return estimates;
  }

  /** The coefficients in the orthogonal bases that give these reported values. */
  double[] theta(Map<String, Double> values) {
    return IntStream.range(0, PARTS)
        .mapToObj(part -> {
          double[] curve = lookUp(curveNames(part), values);
          return panel
              .part(part)
              .recover(
                  lookUp(coefficientNames(part), values),
                  logLink && part == MEAN
                      ? DoubleStream.of(curve).map(Math::log).toArray()
                      : curve);
        })
        .flatMapToDouble(DoubleStream::of)
        .toArray();
  }

  private static double[] lookUp(List<String> wanted, Map<String, Double> values) {
    return wanted.stream().mapToDouble(name -> Words.lookUp("parameter", name, values)).toArray();
  }
}
