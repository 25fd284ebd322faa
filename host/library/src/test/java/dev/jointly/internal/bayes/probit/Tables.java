package dev.jointly.internal.bayes.probit;

import dev.jointly.Data;
import dev.jointly.LatentProbit;
import dev.jointly.internal.io.DataTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Simulated rows: outcomes y1, y2, …, binary first, and then covariates x1, x2, …. */
record Tables(int binary, int continuous, double[][] rows) {
  /** The errors have correlation ½; the slopes and the continuous outcomes are off unit scale. */
  static Tables simulate(int count, int covariates, int binary, int continuous) {
    Random random = new Random(count);
    int outcomes = binary + continuous;
    double[][] rows = new double[count][outcomes + covariates];
    for (double[] row : rows) {
      double shared = random.nextGaussian();
      for (int j = 0; j < covariates; j++) {
        row[outcomes + j] = j + (1 + j) * random.nextGaussian();
      }
      for (int k = 0; k < outcomes; k++) {
        double y = 0.2 + (shared + random.nextGaussian()) * Math.sqrt(0.5);
        for (int j = 0; j < covariates; j++) {
          y += Math.cos(k + 2 * j) * (row[outcomes + j] - j) / (1 + j);
        }
        row[k] = k < binary ? (y > 0 ? 1 : 0) : 3 + k * y;
      }
    }
    return new Tables(binary, continuous, rows);
  }

  List<String> names() {
    List<String> names = new ArrayList<>(outcomes(0, binary + continuous));
    IntStream.rangeClosed(1, rows[0].length - names.size()).forEach(j -> names.add("x" + j));
    return names;
  }

  LatentProbit model() {
    return LatentProbit.of(
        Data.of(names(), rows), outcomes(0, binary), outcomes(binary, binary + continuous));
  }

  ProbitProblem problem(boolean unitPriors) {
    return ProbitProblem.of(
        DataTable.of(names(), List.of(rows)),
        outcomes(0, binary),
        outcomes(binary, binary + continuous),
        new ProbitProblem.Options(unitPriors, false));
  }

  /** Changes each row in place. */
  Tables with(Consumer<double[]> change) {
    List.of(rows).forEach(change);
    return this;
  }

  private static List<String> outcomes(int from, int to) {
    return IntStream.range(from, to).mapToObj(k -> "y" + (k + 1)).toList();
  }
}
