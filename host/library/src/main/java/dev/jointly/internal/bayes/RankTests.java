package dev.jointly.internal.bayes;

import dev.jointly.error.NoAnswerException;
import dev.jointly.mcmc.Calibration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.numbers.gamma.Erfc;
import org.apache.commons.statistics.distribution.TDistribution;

/**
 * Tests whether ranks are uniform. Replications are independent and parameters are not, so every
 * standard error is taken across replications, and the tests are combined by a Bonferroni
 * correction.
 */
final class RankTests {
  private static final int BINS = 10;
  private static final int TESTS_PER_PARAMETER = 3;

  private record Test(double p, String finding) {}

  private record Mean(double value, double se) {}

  private final List<Map<String, Double>> replications;

  /** Takes each replication's ranks by parameter. */
  RankTests(List<Map<String, Double>> replications) {
    this.replications = replications.stream().filter(ranks -> !ranks.isEmpty()).toList();
    if (this.replications.size() < 2) {
      throw new NoAnswerException("no parameter varies, so there is nothing to calibrate");
    }
  }

  Calibration calibration(double seconds, List<String> notes) {
    List<String> names =
        replications.stream().flatMap(ranks -> ranks.keySet().stream()).distinct().toList();
    Map<String, Calibration.Parameter> parameters = new LinkedHashMap<>();
    Test worst = pooledDispersionTest();
    for (String name : names) {
      double[] ranks =
          replications.stream()
              .map(each -> each.get(name))
              .filter(Objects::nonNull)
              .mapToDouble(Double::doubleValue)
              .sorted()
              .toArray();
      Test test = test(name, ranks);
      parameters.put(name, parameter(ranks, Math.min(1, test.p)));
      worst =
          test.p * names.size() < worst.p ? new Test(test.p * names.size(), test.finding) : worst;
    }
    List<Calibration.Coverage> coverage = new ArrayList<>();
    for (int percent = 30; percent < 100; percent++) {
      double level = percent / 100.0;
      Mean covered = mean(rank -> centralLevel(rank) < level ? 1 : 0);
      coverage.add(new Calibration.Coverage(level, covered.value, covered.se));
    }
    // The pooled test has half of the significance level, and the parameters share the other half.
    double p = Math.min(1, 2 * worst.p);
    return new Calibration(
        replications.size(), p, worst.finding, coverage, parameters, seconds, notes);
  }

  /** The level of the narrowest central interval that holds the truth; uniform if the rank is. */
  private static double centralLevel(double rank) {
    return Math.abs(2 * rank - 1);
  }

  /** Finds a small fault in the width of many intervals, which no single parameter would show. */
  private Test pooledDispersionTest() {
    Mean mean = mean(RankTests::centralLevel);
    double t = Math.abs(mean.value - 0.5) / mean.se;
    return new Test(
        2 * TDistribution.of(replications.size() - 1).survivalProbability(t),
        "the intervals as a whole are too " + (mean.value > 0.5 ? "narrow" : "wide"));
  }

  private Mean mean(DoubleUnaryOperator score) {
    double[] each =
        replications.stream()
            .mapToDouble(ranks ->
                ranks.values().stream().mapToDouble(score::applyAsDouble).average().orElseThrow())
            .toArray();
    int count = each.length;
    double mean = RangeSums.of(each, 0, count) / count;
    return new Mean(
        mean, Math.sqrt(RangeSums.ofSquares(each, 0, count, mean) / (count - 1) / count));
  }

  /**
   * Tests of location, of dispersion, and of any other departure by the Kolmogorov–Smirnov distance
   * with the Dvoretzky–Kiefer–Wolfowitz bound.
   */
  private static Test test(String name, double[] sorted) {
    int count = sorted.length;
    double location = Arrays.stream(sorted).sum() / count - 0.5;
    double dispersion = Arrays.stream(sorted).map(RankTests::centralLevel).sum() / count - 0.5;
    double kolmogorovDistance =
        IntStream.range(0, count)
            .mapToDouble(i -> Math.abs(sorted[i] - (i + 0.5) / count) + 0.5 / count)
            .max()
            .orElseThrow();
    // A mean of uniforms has variance 1/(12n), and lighter tails than the normal.
    double scale = Math.sqrt(6.0 * count);
    Test smallest =
        Stream.of(
                new Test(
                    Erfc.value(Math.abs(location) * scale),
                    "the draws of %s are too %s".formatted(name, location > 0 ? "low" : "high")),
                new Test(
                    Erfc.value(Math.abs(dispersion) * scale),
                    "the intervals of %s are too %s"
                        .formatted(name, dispersion > 0 ? "narrow" : "wide")),
                new Test(
                    2 * Math.exp(-2 * count * kolmogorovDistance * kolmogorovDistance),
                    "the posterior of %s has the wrong shape".formatted(name)))
            .min(Comparator.comparingDouble(Test::p))
            .orElseThrow();
    return new Test(TESTS_PER_PARAMETER * smallest.p, smallest.finding);
  }

  private static Calibration.Parameter parameter(double[] ranks, double p) {
    int[] histogram = new int[BINS];
    for (double rank : ranks) {
      histogram[Math.min((int) (rank * BINS), BINS - 1)]++;
    }
    return new Calibration.Parameter(
        Arrays.stream(ranks).sum() / ranks.length,
        covered(ranks, 0.5),
        covered(ranks, 0.9),
        p,
        Arrays.stream(histogram).boxed().toList());
  }

  private static double covered(double[] ranks, double level) {
    return (double) Arrays.stream(ranks).filter(rank -> centralLevel(rank) < level).count()
        / ranks.length;
  }
}
