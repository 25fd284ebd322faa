package dev.jointly.internal.bayes;

import org.ojalgo.data.transform.DiscreteFourierTransform;
import org.ojalgo.matrix.store.MatrixStore;
import org.ojalgo.scalar.ComplexNumber;

/**
 * R̂ and the effective sample size of half chains, as in Vehtari, Gelman, Simpson, Carpenter and
 * Bürkner (2021), with the choices of R's package posterior.
 */
final class SplitChains {
  /** Past this many lags, a Fourier transform gives them all sooner. */
  private static final int MAX_DIRECT_LAGS = 1024;

  private static final int LAGS_PER_PASS = 4;

  private final double[] values;
  private final int[] starts;
  private final int length;
  private final double withinVariance;
  private final double pooledVariance;

  /** Takes the halves that begin at these indices, and centres each in place. */
  SplitChains(double[] values, int[] starts, int length) {
    this.values = values;
    this.starts = starts;
    this.length = length;
    double squares = 0;
    double sumOfMeans = 0;
    double squaredMeans = 0;
    for (int start : starts) {
      double mean = RangeSums.of(values, start, start + length) / length;
      for (int i = start; i < start + length; i++) {
        values[i] -= mean;
      }
      squares += RangeSums.ofSquares(values, start, start + length, 0);
      sumOfMeans += mean;
      squaredMeans += mean * mean;
    }
    double betweenVariance =
        (squaredMeans - sumOfMeans * sumOfMeans / starts.length) / (starts.length - 1);
    withinVariance = squares / starts.length / (length - 1);
    pooledVariance = squares / starts.length / length + betweenVariance;
  }

  /** NaN if all the values are equal. */
  double rhat() {
    return Math.sqrt(pooledVariance / withinVariance);
  }

  /** Sums the autocorrelations by Geyer's initial monotone sequence, as far as that needs them. */
  double ess() {
    double[] products = new double[Math.min(length, MAX_DIRECT_LAGS) + LAGS_PER_PASS];
    double count = (double) starts.length * length;
    double sum = 0;
    double minPair = Double.POSITIVE_INFINITY;
    for (int lag = 0; ; lag += 2) {
      if (lag == MAX_DIRECT_LAGS) {
        products = laggedProductsByFft();
      } else if (lag < MAX_DIRECT_LAGS && lag % LAGS_PER_PASS == 0) {
        addLaggedProducts(lag, products);
      }
      double even = lag == 0 ? 1 : 1 - (withinVariance - products[lag] / count) / pooledVariance;
      double pair = even + 1 - (withinVariance - products[lag + 1] / count) / pooledVariance;
      if (lag >= length - 5 || !(pair > 0)) {
        double autocorrelationTime =
            lag == 0 ? 2 : 2 * sum - 1 + (pair >= 0 ? even : Math.max(even, 0));
        return count / Math.max(autocorrelationTime, 1 / Math.log10(count));
      }
      minPair = Math.min(minPair, pair);
      sum += minPair;
    }
  }

  /** Four lags share each load, and their sums do not wait for each other. */
  private void addLaggedProducts(int lag, double[] products) {
    double first = 0;
    double second = 0;
    double third = 0;
    double fourth = 0;
    for (int start : starts) {
      double back1 = 0;
      double back2 = 0;
      double back3 = 0;
      for (int i = start; i < start + length - lag; i++) {
        double now = values[i];
        double later = values[i + lag];
        first += now * later;
        second += back1 * later;
        third += back2 * later;
        fourth += back3 * later;
        back3 = back2;
        back2 = back1;
        back1 = now;
      }
    }
    products[lag] = first;
    products[lag + 1] = second;
    products[lag + 2] = third;
    products[lag + 3] = fourth;
  }

  /** The power spectrum is real and even, so its forward transform is its inverse, but for size. */
  private double[] laggedProductsByFft() {
    int size = 4 * Integer.highestOneBit(length - 1);
    DiscreteFourierTransform fourier = DiscreteFourierTransform.newInstance(size);
    double[] padded = new double[size];
    double[] power = new double[size];
    for (int start : starts) {
      System.arraycopy(values, start, padded, 0, length);
      MatrixStore<ComplexNumber> spectrum = fourier.transform(padded);
      for (int k = 0; k < size; k++) {
        ComplexNumber term = spectrum.get(k);
        power[k] += term.getReal() * term.getReal() + term.getImaginary() * term.getImaginary();
      }
    }
    MatrixStore<ComplexNumber> back = fourier.transform(power);
    double[] products = new double[length];
    for (int lag = 0; lag < length; lag++) {
      products[lag] = back.get(lag).getReal() / size;
    }
    return products;
  }
}
