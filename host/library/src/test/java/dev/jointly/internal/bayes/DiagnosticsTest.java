package dev.jointly.internal.bayes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.jointly.mcmc.Calibration;
import dev.jointly.mcmc.Summary;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DiagnosticsTest {
  /** Autoregressions on a fixed noise, with chain c scaled by 1 + c/4, and rounded to a step. */
  private static Summary summary(int chains, int length, double rho, double step) {
    ChainDraws traces = new ChainDraws(List.of("x"), chains);
    traces.reserve(length);
    long noise = 1;
    for (int chain = 0; chain < chains; chain++) {
      double x = 0;
      for (int i = 0; i < length; i++) {
        noise = noise * 48_271 % 2_147_483_647;
        x = rho * x + (1 + chain / 4.0) * ((double) noise / 2_147_483_647 - 0.5);
        traces.put(chain, i, new double[] {step == 0 ? x : step * Math.floor(x / step)});
      }
    }
    traces.grow(length);
    return new Diagnostics(traces, Diagnostics.normalScores(traces)).of(0);
  }

  /** The values are those of R's package posterior 1.6.1, on these series. */
  @ParameterizedTest
  @CsvSource({
    "4, 500, 0.5, 0, 0.4678143381, -0.75974668957, 709.91189841, 1.040294877",
    "3, 301, 0.9, 0.25, 0.84898690236, -1.5, 40.822570744, 1.0789069437",
    "1, 12, 0, 0, 0.32460985335, -0.4532220379, 12.79737495, 1.401591627",
    "2, 200, -0.9, 0, 0.74983246429, -1.2739899231, 1040.8239965, 1.0355293006",
    "4, 3000, 1, 0, 17.019804076, -22.886517347, 4.9022738412, 2.3961589508",
  })
  void summariesAgreeWithR(
      int chains,
      int length,
      double rho,
      double step,
      double sd,
      double q05,
      double ess,
      double rhat) {
    Summary summary = summary(chains, length, rho, step);

    assertThat(summary.sd()).isCloseTo(sd, withinPercentage(1e-7));
    assertThat(summary.q05()).isCloseTo(q05, withinPercentage(1e-7));
    assertThat(summary.ess()).isCloseTo(ess, withinPercentage(1e-7));
    assertThat(summary.rhat()).isCloseTo(rhat, withinPercentage(1e-7));
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 1e-15, 1, 100})
  void theSortTakesTiesAndHeavyTails(double power) {
    double[] values =
        new SplittableRandom(1)
            .doubles(3000, -2, 2)
            .map(x -> Math.signum(x) * Math.exp(power * x))
            .toArray();
    double[] sorted = new double[values.length];
    int[] places = new int[values.length];

    new ArgSort(values.length).sort(values, sorted, places);

    assertThat(sorted).isEqualTo(Arrays.stream(values).sorted().toArray());
    assertThat(Arrays.stream(places).distinct().mapToDouble(i -> values[i]).toArray())
        .isEqualTo(sorted);
  }

  /** Copies of one parameter are no more evidence than the parameter alone. */
  @Test
  void theTestKeepsItsLevelForCorrelatedParameters() {
    SplittableRandom random = new SplittableRandom(1);
    int alarms = 0;
    for (int run = 0; run < 200; run++) {
      List<Map<String, Double>> ranks =
          random
              .doubles(30)
              .mapToObj(u -> Map.of("a", u, "b", u, "c", 1 - u, "d", u, "e", u))
              .toList();
      alarms += new RankTests(ranks).calibration(0, List.of()).p() < 0.1 ? 1 : 0;
    }
    assertThat(alarms).isBetween(1, 25);
  }

  @Test
  void oneBiasedParameterAmongManyIsNamed() {
    SplittableRandom random = new SplittableRandom(1);
    List<Map<String, Double>> ranks = new ArrayList<>();
    for (int replication = 0; replication < 200; replication++) {
      Map<String, Double> each = new LinkedHashMap<>();
      for (int i = 0; i < 100; i++) {
        each.put("b" + i, Math.pow(random.nextDouble(), i == 17 ? 2 : 1));
      }
      ranks.add(each);
    }

    Calibration result = new RankTests(ranks).calibration(0, List.of());

    assertThat(result.calibrated()).isFalse();
    assertThat(result.finding()).isEqualTo("the draws of b17 are too high");
  }
}
