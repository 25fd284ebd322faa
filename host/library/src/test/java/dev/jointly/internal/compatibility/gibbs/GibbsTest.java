package dev.jointly.internal.compatibility.gibbs;

import static dev.jointly.Assemblies.assemble;
import static dev.jointly.BruteForce.declare;
import static dev.jointly.BruteForce.index;
import static dev.jointly.BruteForce.names;
import static dev.jointly.BruteForce.states;
import static dev.jointly.BruteForce.variations;
import static dev.jointly.RandomTables.fullConditionals;
import static dev.jointly.RandomTables.joint;
import static dev.jointly.RandomTables.normalised;
import static dev.jointly.RandomTables.probabilities;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.Gibbs;
import dev.jointly.Model;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.gibbs.Settled;
import dev.jointly.model.ModelBuilder;
import dev.jointly.model.NetworkBuilder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class GibbsTest {
  private static final int[][] ORDERS = {
    {0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}
  };

  private static double[] powerIteration(int[] levels, double[][] joints, int[] order) {
    double[] now = normalised(joints[0]);
    List<int[]> states = states(levels);
    for (int sweep = 0; sweep < 200; sweep++) {
      for (int v : order) {
        double[] next = new double[now.length];
        for (int[] from : states) {
          int[] condition =
              variations(from, new int[] {v}, levels).stream()
                  .mapToInt(s -> index(s, levels))
                  .toArray();
          double[] probabilities =
              normalised(Arrays.stream(condition).mapToDouble(s -> joints[v][s]).toArray());
          for (int i = 0; i < condition.length; i++) {
            next[condition[i]] += now[index(from, levels)] * probabilities[i];
          }
        }
        now = next;
      }
    }
    return now;
  }

  private static Settled settle(Model model, String... order) {
    return Gibbs.settle(model, List.of(order), Map.of());
  }

  @Test
  void everyOrderMatchesPowerIteration() {
    Random random = new Random(4);
    for (int trial = 0; trial < 12; trial++) {
      int[] levels = random.ints(3, 2, 4).toArray();
      double[][] joints = new double[3][];
      Arrays.setAll(joints, _ -> joint(random, levels, 0));
      for (int v = 0; v < trial % 4; v++) {
        joints[v][random.nextInt(joints[v].length)] = 0;
      }
      int[] order = ORDERS[trial % ORDERS.length];
      double[] expected = powerIteration(levels, joints, order);
      Settled settled = settle(fullConditionals(levels, joints), names(order));
      assertThat(settled.probabilities()).containsExactly(expected, within(1e-12));
      double farthest =
          Arrays.stream(ORDERS)
              .mapToDouble(other ->
                  StationaryDistribution.totalVariation(
                      expected, powerIteration(levels, joints, other)))
              .max()
              .orElseThrow();
      assertThat(settled.others().distance()).isCloseTo(farthest, within(1e-12));
      assertThat(settled.others().compared()).isEqualTo(5);
    }
  }

  private static Model magnet(int sites, double slope) {
    double[] intercepts = new double[sites];
    Arrays.setAll(intercepts, v -> 0.02 * v - slope * (sites - 1) / 2);
    NetworkBuilder<Model> network = Model.network(intercepts);
    for (int pair = 0; pair < sites * sites; pair++) {
      if (pair / sites != pair % sites) {
        network.slope(pair / sites, pair % sites, slope);
      }
    }
    return network.build();
  }

  @Test
  void compatibleConditionalsHaveTheirJointAsStationaryDistributionHoweverSlowlyTheyMix() {
    for (Model model : List.of(magnet(13, 0.1), magnet(13, 0.7), magnet(6, 20))) {
      Settled settled = settle(model);
      assertThat(
              StationaryDistribution.totalVariation(
                  settled.probabilities(), probabilities(assemble(model))))
          .isLessThan(1e-9);
      assertThat(settled.others().distance()).isLessThan(1e-9);
    }
    assertThatThrownBy(() -> settle(magnet(13, 4))).hasMessageContaining("mixes too slowly");
  }

  @Test
  void givenValuesHoldPartOfABlock() {
    Model model = declare(2, 2).of("v0", "v1").table(0.1, 0.2, 0.4, 0.3).build();
    assertThat(Gibbs.settle(model, List.of(), Map.of("v1", "0")).probabilities())
        .containsExactly(new double[] {0.2, 0.8}, within(1e-15));
  }

  private static Model pair(double[] first, double... second) {
    ModelBuilder<Model> builder = declare(2, 2).of("v0").given("v1").table(first);
    return builder.of("v1").given("v0").table(second).build();
  }

  @Test
  void zerosCanSplitStallOrCycleTheSampler() {
    double[] copy = {1, 0, 0, 1};
    assertThatThrownBy(() -> settle(pair(copy, copy)))
        .isInstanceOf(NoAnswerException.class)
        .hasMessageContaining("2 sets of states");
    assertThatThrownBy(() -> settle(pair(copy, 0.5, 0.5, 0, 0)))
        .isInstanceOf(NoJointException.class)
        .hasMessageContaining("(v0=1) for the conditional of v1");
    Settled lucky = settle(pair(copy, 1, 0, 0, 0));
    assertThat(lucky.probabilities()).containsExactly(1, 0, 0, 0);
    assertThat(lucky.stall()).isPresent();
    Settled cycling = settle(pair(copy, 0, 1, 1, 0));
    assertThat(cycling.period()).isEqualTo(2);
    assertThat(cycling.probabilities()).containsExactly(0, 0.5, 0.5, 0);
    assertThat(cycling.others().distance()).isEqualTo(1);
  }

  @Test
  void whatCannotBeListedOrIsNeverUpdatedIsRefused() {
    assertThatThrownBy(() -> settle(Model.lattice(30, 30).alpha(0).beta1(1).beta2(1).build()))
        .isInstanceOf(NoAnswerException.class)
        .hasMessageContaining("limits");
    assertThatThrownBy(() -> settle(declare(2, 2).of("v0").logit("v1").build()))
        .hasMessageContaining("no conditional updates v1");
  }
}
