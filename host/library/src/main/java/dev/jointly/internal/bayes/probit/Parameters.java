package dev.jointly.internal.bayes.probit;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.ejml.data.DMatrixRMaj;

/** The names of the reported quantities, and their order in a draw. */
record Parameters(int binary, int outcomes, int width) {
  static Parameters of(ProbitData sample) {
    return new Parameters(sample.binary(), sample.outcomes().size(), sample.width());
  }

  /** The coefficient of a column of the design, of which the first is the intercept. */
  static String coefficient(int outcome, int column) {
    return column == 0
        ? "alpha[" + (outcome + 1) + "]"
        : "beta[" + (outcome + 1) + "," + column + "]";
  }

  static String tau(int outcome) {
    return "tau[" + (outcome + 1) + "]";
  }

  static String rho(int first, int second) {
    return "rho[" + (Math.min(first, second) + 1) + "," + (Math.max(first, second) + 1) + "]";
  }

  int count() {
    return outcomes * width + outcomes - binary + outcomes * (outcomes - 1) / 2;
  }

  int index(int outcome, int column) {
    return column == 0 ? outcome : outcomes + outcome * (width - 1) + column - 1;
  }

  List<String> names() {
    String[] coefficients = new String[outcomes * width];
    for (int k = 0; k < outcomes; k++) {
      for (int j = 0; j < width; j++) {
        coefficients[index(k, j)] = coefficient(k, j);
      }
    }
    List<String> names = new ArrayList<>(List.of(coefficients));
    for (int k = binary; k < outcomes; k++) {
      names.add(tau(k));
    }
    for (int k = 0; k < outcomes; k++) {
      for (int l = k + 1; l < outcomes; l++) {
        names.add(rho(k, l));
      }
    }
    return List.copyOf(names);
  }

  /**
   * Writes a draw in the outcomes' own units, from coefficients and a covariance on some scales.
   */
  void write(
      double[][] coefficients, DMatrixRMaj sigma, List<Standardisation> scales, double[] draw) {
    for (int k = 0; k < outcomes; k++) {
      for (int j = 0; j < width; j++) {
        draw[index(k, j)] = coefficients[k][j] * scales.get(k).sd();
      }
      draw[k] += scales.get(k).mean();
    }
    int at = outcomes * width;
    for (int k = binary; k < outcomes; k++) {
      draw[at++] = Math.sqrt(sigma.get(k, k)) * scales.get(k).sd();
    }
    for (int k = 0; k < outcomes; k++) {
      for (int l = k + 1; l < outcomes; l++) {
        draw[at++] = sigma.get(k, l) / Math.sqrt(sigma.get(k, k) * sigma.get(l, l));
      }
    }
  }

  Map<String, Double> named(double[] draw) {
    Map<String, Double> named = new LinkedHashMap<>();
    names().forEach(name -> named.put(name, draw[named.size()]));
    return named;
  }
}
