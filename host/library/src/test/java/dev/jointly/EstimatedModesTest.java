package dev.jointly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.error.NoAnswerException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Estimates of seeded models whose mass hides from annealing, against closed forms and exact sums.
 */
class EstimatedModesTest {
  private static final Settings SETTINGS = Settings.defaults().withBackend("scalar");
  private static final Jointly JOINTLY = Jointly.open(SETTINGS);
  private static final int DRAWS = 1000;

  @TempDir Path folder;

  @AfterAll
  static void close() {
    JOINTLY.close();
  }

  /** A two-valued network under construction. */
  private record Network(double[] intercepts, double[][] slopes) {
    Network(int nodes) {
      this(new double[nodes], new double[nodes][nodes]);
    }

    void link(int i, int j, double slope) {
      slopes[i][j] = slope;
      slopes[j][i] = slope;
    }

    /** A link that makes 00 and 11 equally likely. */
    void tie(int i, int j, double slope) {
      link(i, j, slope);
      intercepts[i] -= slope / 2;
      intercepts[j] -= slope / 2;
    }

    /**
     * Adds a restricted Boltzmann machine, hidden units first. Each of them turns on a pattern of
     * its own, in a mode that has about the mass of the rest and a tiny basin.
     *
     * @return the log mass of each state of the hidden units, whose first is the lowest bit
     */
    double[] machine(int first, int hidden, int visible, Random random) {
      double[][] weights = new double[hidden][visible];
      Arrays.fill(intercepts, first + hidden, first + hidden + visible, -2);
      for (int h = 0; h < hidden; h++) {
        intercepts[first + h] = random.nextGaussian();
        for (int v = 0; v < visible; v++) {
          weights[h][v] = v % (hidden + 1) == h ? 7 : -random.nextDouble(3, 5);
          link(first + h, first + hidden + v, weights[h][v]);
          intercepts[first + h] += softplus(-2) - softplus(-2 + weights[h][v]);
        }
      }
      double[] masses = new double[1 << hidden];
      for (int state = 0; state < masses.length; state++) {
        int on = state;
        masses[state] = sum(hidden, h -> (on >> h & 1) * intercepts[first + h]);
        for (int v = 0; v < visible; v++) {
          int unit = v;
          masses[state] += softplus(-2 + sum(hidden, h -> (on >> h & 1) * weights[h][unit]));
        }
      }
      return masses;
    }

    Model model() {
      return Model.network(intercepts).coefficients(slopes).build();
    }
  }

  private static double sum(int count, IntToDoubleFunction term) {
    return IntStream.range(0, count).mapToDouble(term).sum();
  }

  private static double softplus(double x) {
    return Math.log1p(Math.exp(x));
  }

  private static double logSum(double[] logs) {
    return Math.log(sum(logs.length, i -> Math.exp(logs[i])));
  }

  private static Joint estimated(Joint joint, long seed) {
    return joint.estimated(new Estimation(seed, 2, false, OptionalDouble.of(0.04)));
  }

  private static void assertCovers(LogZ estimate, double exact) {
    assertThat(estimate.error()).isLessThan(0.041);
    assertThat(estimate.value()).isCloseTo(exact, within(4 * estimate.error()));
  }

  private static void assertEstimates(Model model, long seed) {
    Joint joint = JOINTLY.joint(model);
    assertCovers(estimated(joint, seed).logZ(), joint.logZ().value());
  }

  private static void assertShare(double[] column, double threshold, double probability) {
    assertThat((double) Arrays.stream(column).filter(value -> value > threshold).count() / DRAWS)
        .isCloseTo(probability, within(4.5 * Math.sqrt(probability * (1 - probability) / DRAWS)));
  }

  private Model read(String name, String text) throws IOException {
    return Model.read(Files.writeString(folder.resolve(name), text));
  }

  /** A model in which every conditional is the whole log density. */
  private Model density(String logDensity, Map<String, String> types) throws IOException {
    StringJoiner variables = new StringJoiner(", ");
    StringJoiner conditionals = new StringJoiner(", ");
    new TreeMap<>(types)
        .forEach((name, type) -> {
          variables.add(name + ": " + type);
          conditionals.add("{of: %s, log_density: '%s'}".formatted(name, logDensity));
        });
    return read(
        "density.yaml", "{variables: {%s}, conditionals: [%s]}".formatted(variables, conditionals));
  }

  private Model plane(String logDensity) throws IOException {
    return density(logDensity, Map.of("x", "real", "y", "real"));
  }

  private Model tables(int count, int levels, List<int[]> scopes, List<double[]> logs)
      throws IOException {
    StringBuilder text =
        new StringBuilder("MARKOV " + count + (" " + levels).repeat(count) + " " + scopes.size());
    for (int[] scope : scopes) {
      text.append(' ').append(scope.length);
      Arrays.stream(scope).forEach(v -> text.append(' ').append(v));
    }
    for (double[] table : logs) {
      text.append(' ').append(table.length);
      Arrays.stream(table).forEach(log -> text.append(' ').append(Math.exp(log)));
    }
    return read("tables.uai", text.toString());
  }

  @Test
  void hiddenUnitsGetTheirWeightInEveryAnswer() {
    int seed = 1;
    Network network = new Network(3 + 40);
    double[] masses = network.machine(0, 3, 40, new Random(seed));
    double logZ = logSum(masses);
    Joint joint = estimated(JOINTLY.joint(network.model()), seed);
    Marginals marginals = joint.marginals();
    Draws draws = joint.sample(DRAWS, seed);
    assertCovers(marginals.logZ(), logZ);
    List<String> names = List.copyOf(marginals.byName().keySet());
    for (int h = 0; h < 3; h++) {
      int unit = h;
      double on = sum(masses.length, state -> (state >> unit & 1) * Math.exp(masses[state] - logZ));
      assertThat(marginals.of(names.get(h)).mean()).isCloseTo(on, within(0.09));
      assertShare(draws.column(names.get(h)), 0.5, on);
    }
  }

  @Test
  void theModesOfIndependentBlocksDoNotMultiply() {
    Random random = new Random(4);
    Network network = new Network(8 * 21);
    double logZ = sum(8, block -> logSum(network.machine(21 * block, 1, 20, random)));
    assertCovers(estimated(JOINTLY.joint(network.model()), 1).logZ(), logZ);
  }

  @Test
  void aHiddenModeIsFoundBesideAWorthlessOneInALinkedBlock() {
    Network network = new Network(42);
    network.machine(0, 1, 20, new Random(5));
    network.machine(21, 1, 20, new Random(6));
    network.intercepts[21] -= 25;
    network.link(20, 41, 0.3);
    assertEstimates(network.model(), 1);
  }

  /**
   * The Curie–Weiss model, with each node's levels swapped at random, sums over its count of ones.
   */
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void coexistingPhasesAreWeighed(int seed) {
    Random random = new Random(seed);
    int nodes = 24;
    double slope = random.nextDouble(0.5, 2);
    double field = random.nextGaussian() / nodes;
    int[] signs = random.ints(nodes, 0, 2).map(bit -> 2 * bit - 1).toArray();
    Network network = new Network(nodes);
    for (int i = 0; i < nodes; i++) {
      network.intercepts[i] += signs[i] * field;
      for (int j = 0; j < i; j++) {
        network.tie(i, j, signs[i] * signs[j] * slope);
      }
    }
    IntToDoubleFunction logWeight = ones -> field * ones - slope * ones * (nodes - ones) / 2;
    double logZ =
        Math.log(
            sum(
                nodes + 1,
                ones ->
                    Math.exp(
                        logWeight.applyAsDouble(ones)
                            + sum(ones, i -> Math.log((nodes - i) / (i + 1.0))))));
    double reference =
        logWeight.applyAsDouble((int) Arrays.stream(signs).filter(s -> s < 0).count());
    assertCovers(estimated(JOINTLY.joint(network.model()), seed).logZ(), logZ - reference);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void spinGlassesAgreeWithTheExactSum(int seed) {
    Random random = new Random(seed);
    Network network = new Network(16);
    for (int i = 0; i < 16; i++) {
      network.intercepts[i] += random.nextGaussian();
      for (int j = 0; j < i; j++) {
        network.tie(i, j, seed * random.nextGaussian());
      }
    }
    assertEstimates(network.model(), seed);
  }

  @Test
  void aColdLatticeAgreesWithTheExactSum() {
    assertEstimates(Model.lattice(5, 6).alpha(-8.1).beta1(5).beta2(5).build(), 1);
  }

  @Test
  void everyOrderedPhaseOfAPottsModelIsCounted() throws IOException {
    Random random = new Random(1);
    List<int[]> scopes = new ArrayList<>();
    List<double[]> logs = new ArrayList<>();
    for (int i = 0; i < 7; i++) {
      scopes.add(new int[] {i});
      logs.add(random.doubles(4, -0.3, 0.3).toArray());
      for (int j = 0; j < i; j++) {
        scopes.add(new int[] {j, i});
        logs.add(IntStream.range(0, 16).mapToDouble(cell -> cell % 5 == 0 ? 4 : 0).toArray());
      }
    }
    assertEstimates(tables(7, 4, scopes, logs), 1);
  }

  @Test
  void oneHeavyCellThatTheFieldsLeadAwayFromIsFound() throws IOException {
    int seed = 2;
    int cell = new Random(seed).nextInt(1 << 10);
    List<int[]> scopes = new ArrayList<>(List.of(IntStream.range(0, 10).toArray()));
    List<double[]> logs = new ArrayList<>(List.of(new double[1 << 10]));
    logs.getFirst()[cell] = 41;
    for (int v = 0; v < 10; v++) {
      scopes.add(new int[] {v});
      logs.add((cell >> (9 - v) & 1) == 0 ? new double[] {0, 4} : new double[] {4, 0});
    }
    assertEstimates(tables(10, 2, scopes, logs), seed);
  }

  /** A standard normal, and far from it a narrow one with a known share of the mass. */
  @ParameterizedTest
  @CsvSource("9, 12, 0.01, 0.04")
  void aNarrowFarModeGetsItsWeight(double x, double y, double sd, double share) throws IOException {
    double height = share / (1 - share) / (sd * sd);
    Joint joint =
        estimated(
            JOINTLY.joint(
                plane(
                    "log(exp(-(x^2 + y^2)/2) + %s*exp(-((x - %s)^2 + (y - (%s))^2)/%s))"
                        .formatted(height, x, y, 2 * sd * sd))),
            1);
    assertCovers(joint.logZ(), Math.log(2 * Math.PI / (1 - share)));
    assertShare(joint.sample(DRAWS, 1).column("x"), x - 1, share);
  }

  /** The integral of (1 + r²)^−a over the plane is π/(a − 1). */
  @ParameterizedTest
  @ValueSource(doubles = {1.15, 3})
  void heavyJointTailsAreCounted(double power) throws IOException {
    Joint joint = JOINTLY.joint(plane("-%s*log(1 + x^2 + y^2)".formatted(power)));
    assertCovers(estimated(joint, 1).logZ(), Math.log(Math.PI / (power - 1)));
  }

  /** The ridge is 60 times as long as it is wide; 0.9064 is Γ(5/4). */
  @Test
  void aRidgeIsCountedAlongItsWholeLength() throws IOException {
    Joint joint = JOINTLY.joint(plane("-x^4 - 60*abs(x - y)"));
    assertCovers(estimated(joint, 1).logZ(), Math.log(2 * 0.9064025 * 2 / 60));
  }

  /**
   * Given the hub, each other count is geometric. At h = 0 they spread so widely that this phase
   * has half the mass, though the density has no mode there.
   */
  @Test
  void aHubsSecondPhaseIsCounted() throws IOException {
    Model model =
        density(
            "h*log(41) - lgamma(h + 1) - (1e-6 + h)*(x + y + z)",
            Map.of("h", "count", "x", "count", "y", "count", "z", "count"));
    double[] masses = new double[200];
    Arrays.setAll(
        masses, h -> sum(h, i -> Math.log(41.0 / (i + 1))) - 3 * Math.log(-Math.expm1(-1e-6 - h)));
    assertCovers(estimated(JOINTLY.joint(model), 1).logZ(), logSum(masses));
  }

  /** Each value of the count is a mode. The sum is e^6, and each integral 2/5. */
  @Test
  void aCombIsCountedFarFromItsFirstTooth() throws IOException {
    Model model =
        density("n*log(6) - lgamma(n + 1) - 5*abs(x - n)", Map.of("x", "real", "n", "count"));
    assertCovers(estimated(JOINTLY.joint(model), 1).logZ(), 6 + Math.log(2.0 / 5));
  }

  /** Each spike is 1000 times narrower than its slab, and has half its mass. */
  @Test
  void manySpikesAndSlabsAreWeighed() throws IOException {
    Map<String, String> types = new TreeMap<>();
    StringJoiner terms = new StringJoiner(" + ");
    for (int i = 0; i < 7; i++) {
      types.put("d" + i, "binary");
      types.put("b" + i, "real");
      terms.add("log(500)*d# - abs(b#)*(1 + 999*d#)".replace("#", Integer.toString(i)));
    }
    Joint joint = estimated(JOINTLY.joint(density(terms.toString(), types)), 1);
    assertCovers(joint.logZ(), 7 * Math.log(1.5 * 2));
    assertShare(joint.sample(DRAWS, 1).column("d3"), 0.5, 1.0 / 3);
  }

  @Test
  void modesThatAreTooManyToWeighAreRefused() {
    Random random = new Random(7);
    Network network = new Network(12 * 31);
    for (int block = 0; block < 12; block++) {
      network.machine(31 * block, 1, 30, random);
      if (block > 0) {
        network.link(31 * block - 1, 31 * block + 1, 0.1);
      }
    }
    try (Jointly hurried = Jointly.open(SETTINGS.withMaxTime(Duration.ofMillis(500)))) {
      assertThatThrownBy(estimated(hurried.joint(network.model()), 1)::logZ)
          .isInstanceOf(NoAnswerException.class);
    }
  }
}
