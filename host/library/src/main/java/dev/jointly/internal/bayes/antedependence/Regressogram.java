package dev.jointly.internal.bayes.antedependence;

import static dev.jointly.internal.bayes.antedependence.Panel.MEAN;
import static dev.jointly.internal.bayes.antedependence.Panel.PHI;
import static dev.jointly.internal.bayes.antedependence.Panel.VARIANCE;

import dev.jointly.internal.bayes.Covariate;
import dev.jointly.internal.numerics.GramSchmidt;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.kernels.scalar.ScalarBackend;
import dev.jointly.mcmc.Curve;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * The three curves as the sample has them, without the polynomials: Pourahmadi's regressograms.
 * Each occasion is regressed on the earlier ones where enough subjects share them. Otherwise one
 * pooled regression gives φ as a step function of the lag.
 */
final class Regressogram {
  private static final int MAX_LAG_BINS = 12;
  private static final int MAX_OCCASIONS = 40;

  private final Panel panel;
  private final PolynomialAxis times;
  private final PolynomialAxis lags;
  private final int[] occasions;
  private final Points[] estimates = {new Points(), new Points(), new Points()};

  private static final class Points {
    final DoubleStream.Builder at = DoubleStream.builder();
    final DoubleStream.Builder values = DoubleStream.builder();

    void add(double place, double value) {
      if (Double.isFinite(value)) {
        at.add(place);
        values.add(value);
      }
    }
  }

  private Regressogram(Panel panel, Panel.Timing timing) {
    this.panel = panel;
    times = timing.times();
    lags = timing.lags();
    occasions = DoubleStream.of(times.values()).mapToInt(times::nearest).toArray();
  }

  static List<Curve> curves(Panel panel, Panel.Timing timing, Quantities quantities) {
    Regressogram sample = new Regressogram(panel, timing);
    double[] residuals = sample.residuals();
    if (sample.sharesOccasions()) {
      sample.byOccasion(residuals);
    } else {
      sample.pooled(residuals);
    }
    String time = timing.times().name();
    return List.of(
        sample.curve(MEAN, "Mean of " + panel.labels.response(), time, quantities),
        sample.curve(VARIANCE, "Log innovation variance", time, quantities),
        sample.curve(PHI, "Autoregressive coefficient φ", "lag", quantities));
  }

  private Curve curve(int part, String title, String axis, Quantities quantities) {
    return new Curve(
        title,
        axis,
        panel.part(part).points().clone(),
        quantities.curveNames(part),
        estimates[part].at.build().toArray(),
        estimates[part].values.build().toArray());
  }

  /** From the occasions' averages, once least squares has taken the covariates out. */
  private double[] residuals() {
    Regression mean = panel.part(MEAN);
    double[] slopes = Vectors.times(mean.coefficients(), mean.project(panel.y));
    double[] adjusted = panel.y.clone();
    int term = mean.size() - mean.covariates().size();
    for (Covariate covariate : mean.covariates()) {
      double slope = slopes[term++];
      Arrays.setAll(
          adjusted, r -> adjusted[r] - slope * (covariate.values()[r] - covariate.average()));
    }
    double[] averages = averages(adjusted);
    addByOccasion(MEAN, averages);
    Arrays.setAll(adjusted, r -> adjusted[r] - averages[occasions[r]]);
    return adjusted;
  }

  private double[] averages(double[] values) {
    double[] sums = new double[times.points().length];
    int[] counts = new int[sums.length];
    for (int r = 0; r < values.length; r++) {
      sums[occasions[r]] += values[r];
      counts[occasions[r]]++;
    }
    Arrays.setAll(sums, k -> sums[k] / counts[k]);
    return sums;
  }

  private void addByOccasion(int part, double[] values) {
    double[] places = averages(times.values());
    IntStream.range(0, values.length).forEach(k -> estimates[part].add(places[k], values[k]));
  }

  private boolean sharesOccasions() {
    int[] starts = panel.layout.starts();
    int count = times.points().length;
    return times.distinct() == count
        && count <= Math.min(MAX_OCCASIONS, panel.layout.subjects() - 2)
        && IntStream.range(0, panel.layout.subjects())
            .allMatch(s -> occasions[starts[s + 1] - 1] == panel.layout.length(s) - 1);
  }

  private void byOccasion(double[] residuals) {
    double[] points = times.points();
    for (int j = 0; j < points.length; j++) {
      int occasion = j;
      int[] rows =
          IntStream.range(0, occasions.length).filter(r -> occasions[r] == occasion).toArray();
      double[][] earlier = new double[j][];
      Arrays.setAll(
          earlier, k -> IntStream.of(rows).mapToDouble(r -> residuals[r - occasion + k]).toArray());
      double[] innovations = IntStream.of(rows).mapToDouble(r -> residuals[r]).toArray();
      if (rows.length > j + 1) {
        double[] phi = regress(innovations, earlier);
        IntStream.range(0, j)
            .forEach(k -> estimates[PHI].add(points[occasion] - points[k], phi[k]));
        estimates[VARIANCE].add(
            points[j], Math.log(Vectors.dot(innovations, innovations) / (rows.length - j - 1)));
      }
    }
  }

  private void pooled(double[] residuals) {
    int points = lags.points().length;
    int bins = Math.min(points, MAX_LAG_BINS);
    double[][] sums = new double[bins][residuals.length];
    double[] totalLags = new double[bins];
    double[] pairs = new double[bins];
    for (int s = 0; s < panel.layout.subjects(); s++) {
      int start = panel.layout.starts()[s];
      for (int j = start; j < start + panel.layout.length(s); j++) {
        for (int k = start; k < j; k++) {
          double lag = times.values()[j] - times.values()[k];
          int bin = lags.nearest(lag) * bins / points;
          sums[bin][j] += residuals[k];
          totalLags[bin] += lag;
          pairs[bin]++;
        }
      }
    }
    double[] phi = regress(residuals, sums);
    IntStream.range(0, bins).forEach(k -> estimates[PHI].add(totalLags[k] / pairs[k], phi[k]));
    double[] variances = averages(DoubleStream.of(residuals).map(v -> v * v).toArray());
    addByOccasion(VARIANCE, DoubleStream.of(variances).map(Math::log).toArray());
  }

  /** Least squares, which leaves the residuals in y. An aliased column has a coefficient of NaN. */
  private static double[] regress(double[] y, double[][] columns) {
    GramSchmidt qr = new GramSchmidt(ScalarBackend.HOST_KERNELS.dense(), y.length, 1e-7);
    double[][] upper = new double[columns.length][];
    for (int c = 0; c < columns.length; c++) {
      int known = qr.units().length;
      double[] coordinates = qr.add(columns[c]);
      upper[c] = coordinates.length > known ? coordinates : new double[0];
    }
    double[] projections = qr.remove(y);
    double[] coefficients = new double[columns.length];
    for (int c = columns.length - 1; c >= 0; c--) {
      int last = upper[c].length - 1;
      coefficients[c] = last < 0 ? Double.NaN : projections[last] / upper[c][last];
      for (int k = 0; k < last; k++) {
        projections[k] -= coefficients[c] * upper[c][k];
      }
    }
    return coefficients;
  }
}
