package dev.jointly.internal.compatibility;

import static dev.jointly.Assemblies.assemble;
import static dev.jointly.BruteForce.addTable;
import static dev.jointly.BruteForce.assertWeights;
import static dev.jointly.BruteForce.declare;
import static dev.jointly.BruteForce.index;
import static dev.jointly.BruteForce.logZ;
import static dev.jointly.BruteForce.names;
import static dev.jointly.BruteForce.states;
import static dev.jointly.BruteForce.variations;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.Model;
import dev.jointly.model.ModelBuilder;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.oddsratio.Compatibility.Verdict;
import dev.jointly.oddsratio.Conflict;
import dev.jointly.oddsratio.Decomposition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;

/** The check, the assembly and the decomposition on seeded random models, against enumeration. */
class RandomModelsTest {
  private Random random;
  private int[] levels;
  private int[] reference;

  @BeforeEach
  void chooseVariables(RepetitionInfo repetition) {
    random = new Random(7919L * repetition.getCurrentRepetition());
    levels = random.ints(2 + random.nextInt(4), 2, 4).toArray();
    levels[0] = levels.length > 2 && random.nextInt(5) == 0 ? 1 : levels[0];
    reference = Arrays.stream(levels).map(random::nextInt).toArray();
  }

  @RepeatedTest(30)
  void conditionalsOfAJointGiveItBackForAnyBlocksReferenceOrderAndGiven() {
    ToDoubleFunction<int[]> joint = randomFunction(shuffled());
    ModelBuilder<Model> builder = declare(levels);
    for (int v : shuffled()) {
      int[] block = IntStream.of(v, random.nextInt(levels.length)).distinct().toArray();
      addTable(builder, levels, block, others(block), joint);
    }
    Model model = builder.build().withReference(named(reference));

    assertThat(model.check().unique()).contains(true);
    assertThat(assemble(model).reference().orElseThrow()).isEqualTo(reference);
    assertWeights(assemble(model), joint);
    assertWeights(assemble(model, List.of(names(shuffled())), Map.of("v1", "1")), joint);
  }

  @RepeatedTest(30)
  void anOrderGivesTheoremOnesJointAndGivenValuesConditionIt() {
    List<ToDoubleFunction<int[]>> kernels = new ArrayList<>();
    ModelBuilder<Model> builder = declare(levels);
    for (int v = 0; v < levels.length; v++) {
      kernels.add(randomFunction(shuffled()));
      addTable(builder, levels, new int[] {v}, others(v), kernels.get(v));
    }
    Model model = builder.build().withReference(named(reference));
    int[] order = shuffled();
    ToDoubleFunction<int[]> expected =
        y -> {
          int[] c = y.clone();
          double sum = 0;
          for (int v : order) {
            sum += kernels.get(v).applyAsDouble(c);
            c[v] = reference[v];
            sum -= kernels.get(v).applyAsDouble(c);
          }
          return sum;
        };

    assertWeights(assemble(model, List.of(names(order)), Map.of()), expected);
    assertWeights(assemble(model, List.of(names(order)), Map.of("v1", "1")), expected);
  }

  @RepeatedTest(60)
  void everyMismatchedTermIsReportedOnceWithItsGap() {
    List<int[]> blocks = new ArrayList<>();
    List<ToDoubleFunction<int[]>> kernels = new ArrayList<>();
    ModelBuilder<Model> builder = declare(levels);
    for (int v = 0; v < levels.length; v++) {
      int partner = random.nextInt(4) == 0 ? random.nextInt(levels.length) : v;
      int[] block = IntStream.of(v, partner).distinct().toArray();
      int[] given = Arrays.stream(others(block)).filter(_ -> random.nextBoolean()).toArray();
      int[] scope = IntStream.concat(Arrays.stream(block), Arrays.stream(given)).toArray();
      blocks.add(block);
      if (random.nextBoolean()) {
        kernels.add(randomFunction(scope));
        addTable(builder, levels, block, given, kernels.getLast());
      } else {
        kernels.add(addRandomPolynomial(builder, block));
      }
    }
    Map<Map<String, String>, Double> expected = new HashMap<>();
    for (int[] y : states(levels)) {
      int[] term = IntStream.range(0, y.length).filter(v -> y[v] != reference[v]).toArray();
      double[] coefficients =
          IntStream.range(0, y.length)
              .filter(j -> Arrays.stream(blocks.get(j)).anyMatch(v -> y[v] != reference[v]))
              .mapToDouble(j -> coefficient(kernels.get(j), y, term, 0))
              .sorted()
              .toArray();
      double gap = term.length == 0 ? 0 : coefficients[coefficients.length - 1] - coefficients[0];
      if (gap > 1e-9) {
        Map<String, String> at = named(y);
        at.keySet().retainAll(List.of(names(term)));
        expected.put(at, gap);
      }
    }

    Compatibility result = builder.build().withReference(named(reference)).check();

    assertThat(result.verdict())
        .isEqualTo(expected.isEmpty() ? Verdict.COMPATIBLE : Verdict.INCOMPATIBLE);
    assertThat(result.conflicts().stream().map(Conflict::at))
        .containsExactlyInAnyOrderElementsOf(expected.keySet());
    for (Conflict conflict : result.conflicts()) {
      assertThat(conflict.gap()).isCloseTo(expected.get(conflict.at()), within(1e-9));
    }
  }

  @RepeatedTest(15)
  void theTwoPartsRebuildEachConditionalAndGiveTheDenominator() {
    ToDoubleFunction<int[]> joint = randomFunction(shuffled());
    ModelBuilder<Model> builder = declare(levels);
    for (int v = 0; v < levels.length; v++) {
      addTable(builder, levels, new int[] {v}, others(v), joint);
    }
    Model model = builder.build().withReference(named(reference));
    List<Decomposition> parts = model.decompose();
    double denominator = 0;
    for (int[] y : states(levels)) {
      int[] c = y.clone();
      double log = 0;
      for (int v = 0; v < levels.length; v++) {
        double[] base = parts.get(v).logDensityAtReference();
        log += parts.get(v).logOddsRatio(named(c)) + base[y[v]];
        c[v] = reference[v];
        int[] other = variations(y, new int[] {v}, levels).getFirst();
        double rebuilt =
            (parts.get(v).logOddsRatio(named(y)) + base[y[v]])
                - (parts.get(v).logOddsRatio(named(other)) + base[0]);
        assertThat(rebuilt)
            .isCloseTo(joint.applyAsDouble(y) - joint.applyAsDouble(other), within(1e-10));
        assertThat(Arrays.stream(base).map(Math::exp).sum()).isCloseTo(1, within(1e-12));
      }
      denominator += Math.exp(log);
    }
    assertThat(assemble(model).logDenominator(logZ(assemble(model))).orElseThrow())
        .isCloseTo(Math.log(denominator), within(1e-10));
  }

  private double coefficient(ToDoubleFunction<int[]> kernel, int[] y, int[] term, int from) {
    if (from == term.length) {
      return kernel.applyAsDouble(y);
    }
    int[] back = y.clone();
    back[term[from]] = reference[term[from]];
    return coefficient(kernel, y, term, from + 1) - coefficient(kernel, back, term, from + 1);
  }

  private ToDoubleFunction<int[]> addRandomPolynomial(ModelBuilder<Model> builder, int[] block) {
    double[] weights = random.doubles(4, -1, 1).toArray();
    int[][] factors = new int[weights.length][];
    StringBuilder formula = new StringBuilder("0");
    for (int t = 0; t < weights.length; t++) {
      factors[t] = random.ints(1 + random.nextInt(3), 0, levels.length).toArray();
      formula.append(" + ").append(weights[t]).append('*');
      formula.append(String.join("*", names(factors[t])));
    }
    builder.of(names(block)).logDensity(formula.toString());
    return y ->
        IntStream.range(0, weights.length)
            .mapToDouble(t -> weights[t] * Arrays.stream(factors[t]).reduce(1, (p, v) -> p * y[v]))
            .sum();
  }

  private ToDoubleFunction<int[]> randomFunction(int[] scope) {
    int[] sizes = Arrays.stream(scope).map(v -> levels[v]).toArray();
    double[] values = random.doubles(states(sizes).size(), -2, 2).toArray();
    return y -> values[index(Arrays.stream(scope).map(v -> y[v]).toArray(), sizes)];
  }

  private int[] shuffled() {
    List<Integer> order = new ArrayList<>(IntStream.range(0, levels.length).boxed().toList());
    Collections.shuffle(order, random);
    return order.stream().mapToInt(v -> v).toArray();
  }

  private int[] others(int... block) {
    return Arrays.stream(shuffled())
        .filter(v -> Arrays.stream(block).noneMatch(b -> b == v))
        .toArray();
  }

  private static Map<String, String> named(int[] state) {
    Map<String, String> named = new HashMap<>();
    for (int v = 0; v < state.length; v++) {
      named.put("v" + v, Integer.toString(state[v]));
    }
    return named;
  }
}
