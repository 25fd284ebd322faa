package dev.jointly;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoJointException;
import dev.jointly.fit.Fit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NetworkFitTest {
  private static final Jointly JOINTLY = Jointly.open(Settings.defaults().withBackend("scalar"));
  private static final NetworkOptions PLAIN = NetworkOptions.defaults();

  @TempDir Path folder;

  @AfterAll
  static void close() {
    JOINTLY.close();
  }

  /**
   * A chain of 0/1 variables with this coupling, whose intercepts are all −0.5, by Gibbs sweeps.
   */
  private static Data chain(int nodes, int count, double coupling) {
    Random random = new Random(nodes);
    double[][] rows = new double[count][nodes];
    for (double[] row : rows) {
      for (int step = 0; step < 20 * nodes; step++) {
        int v = step % nodes;
        double near = (v > 0 ? row[v - 1] : 0) + (v < nodes - 1 ? row[v + 1] : 0);
        row[v] = random.nextDouble() < 1 / (1 + Math.exp(0.5 - coupling * near)) ? 1 : 0;
      }
    }
    return Data.of(IntStream.range(0, nodes).mapToObj(v -> "x" + v).toList(), rows);
  }

  private Path file(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }

  private Data data(String text) throws IOException {
    return Data.read(file("data.csv", text));
  }

  private static String table(String a0, String a1, String b0, String b1) {
    return "a,b\n"
        + (a0 + "," + b0 + "\n").repeat(7)
        + (a0 + "," + b1 + "\n").repeat(3)
        + (a1 + "," + b0 + "\n").repeat(2)
        + (a1 + "," + b1 + "\n").repeat(8);
  }

  @Test
  void aPairHasWoolfsEstimateInEveryCoding() throws IOException {
    for (String text : List.of(table("0", "1", "1", "2"), table("-1", "1", "no", "yes"))) {
      Fit fit = JOINTLY.fitNetwork(data(text));
      assertEquals(Math.log(7.0 * 8 / (3 * 2)), fit.parameter("a:b").estimate(), 1e-8);
      assertEquals(
          Math.sqrt(1.0 / 7 + 1.0 / 3 + 1.0 / 2 + 1.0 / 8), fit.parameter("a:b").se(), 1e-5);
      Fit.Likelihood likelihood = fit.likelihood().orElseThrow();
      assertEquals(Math.log(20.0 / 7), likelihood.logZ(), 1e-8);
      assertEquals(3 * Math.log(20) - 2 * likelihood.logLikelihood(), likelihood.bic(), 1e-10);
    }
  }

  @Test
  void bothMethodsRecoverSimulatedParameters() {
    Data data = chain(6, 4000, 0.9);
    for (FitMethod method : FitMethod.values()) {
      Fit fit = JOINTLY.fitNetwork(data, PLAIN, method);
      assertEquals(method == FitMethod.EXACT, fit.likelihood().isPresent());
      fit.parameters()
          .forEach((name, value) -> {
            double truth =
                name.length() == 2 ? -0.5 : name.charAt(4) - name.charAt(1) == 1 ? 0.9 : 0;
            assertEquals(truth, value.estimate(), 3.5 * value.se(), name);
            assertEquals(0.1, value.se(), 0.06, name);
          });
    }
  }

  @Test
  void aFixedGraphIsFittedExactlyAtASizeThatOnlyPseudoLikelihoodReachesOtherwise()
      throws IOException {
    Data data = chain(60, 600, 0.9);
    String edges =
        IntStream.range(1, 60)
            .mapToObj(v -> "x" + v + ",x" + (v - 1))
            .collect(Collectors.joining("\n"));
    Fit fit =
        JOINTLY.fitNetwork(
            data, PLAIN.withGraph(file("g.csv", "from,to\n" + edges), data), FitMethod.EXACT);
    assertEquals(119, fit.parameters().size());
    fit.margins().forEach(share -> assertEquals(share.observed(), share.fitted(), 1e-8));
    Fit pseudo = JOINTLY.fitNetwork(data, PLAIN.withRidge(1), FitMethod.PSEUDO);
    assertEquals(0.9, pseudo.parameter("x7:x8").estimate(), 0.7);
    assertTrue(Double.isNaN(pseudo.parameter("x7:x8").se()));
  }

  @Test
  void penalisedEstimatesSolveTheirEquations() throws IOException {
    Data data = data(table("0", "1", "0", "1"));
    // The margins are kept, so the fitted count of (1, 1) is 8 less the penalty's slope.
    DoubleUnaryOperator logOdds = d -> Math.log((7 - d) * (8 - d) / ((3 + d) * (2 + d)));
    double ridged = coupling(data, PLAIN.withRidge(0.7));
    assertEquals(logOdds.applyAsDouble(0.7 * ridged), ridged, 1e-7);
    assertEquals(logOdds.applyAsDouble(1.5), coupling(data, PLAIN.withLasso(1.5)), 1e-7);
    assertEquals(0, coupling(data, PLAIN.withLasso(2.6)));
  }

  private static double coupling(Data data, NetworkOptions options) {
    return JOINTLY.fitNetwork(data, options, FitMethod.EXACT).parameter("a:b").estimate();
  }

  @Test
  void theWrittenModelHasTheSameLikelihood() throws IOException {
    Random random = new Random(2);
    StringBuilder text = new StringBuilder("my dose,sick,grade\n");
    for (int r = 0; r < 80; r++) {
      text.append(List.of("-1", "0.5", "4").get(random.nextInt(3)))
          .append(random.nextBoolean() ? ",no," : ",yes,")
          .append(1 + random.nextInt(4))
          .append('\n');
    }
    for (String csv : List.of(text.toString(), table("0", "1", "0", "1"))) {
      Fit fit = JOINTLY.fitNetwork(data(csv));
      fit.write(folder.resolve("fit.yaml"));
      Joint joint = JOINTLY.joint(Model.read(folder.resolve("fit.yaml")));
      assertEquals(
          fit.likelihood().orElseThrow().logLikelihood(),
          DoubleStream.of(joint.logDensity(folder.resolve("data.csv"))).sum(),
          1e-9);
      assertEquals(fit.likelihood().orElseThrow().logZ(), joint.logZ().value(), 1e-10);
    }
  }

  @Test
  void dataWithNoFiniteEstimateAreNamedAndAPenaltyFitsThem() throws IOException {
    Map<String, String> reasons =
        Map.of(
            "a,b\n0,1\n1,1\n",
            "b is constant",
            "a,b\n0,0\n0,1\n1,1\n",
            "a=1 with b=0",
            // Every 2×2 table is full, but no row has all three alike.
            "a,b,c\n0,0,1\n0,1,0\n1,0,0\n1,1,0\n1,0,1\n0,1,1\n",
            "no bound on");
    for (Map.Entry<String, String> reason : reasons.entrySet()) {
      Data data = data(reason.getKey());
      for (FitMethod method : FitMethod.values()) {
        String message =
            assertThrows(NoJointException.class, () -> JOINTLY.fitNetwork(data, PLAIN, method))
                .toString();
        assertTrue(message.contains(reason.getValue()) && message.contains("--ridge"), message);
        Fit fit = JOINTLY.fitNetwork(data, PLAIN.withRidge(1), method);
        assertEquals(0, fit.parameter("a:b").estimate(), 2);
      }
    }
  }

  @Test
  void anEdgeThatTheEmptyCellsHideIsNamed() throws IOException {
    Data apart = data("u,v,w\n0,,0\n1,,0\n0,,1\n1,,1\n,0,0\n,1,0\n,0,1\n,1,1\n,1,1\n");
    // Here v is seen only where u is 0, so any u:v fits as well as any other.
    Data oneSided = data("u,v\n" + "0,0\n0,1\n0,1\n1,\n1,\n".repeat(30));
    for (Data data : List.of(apart, oneSided)) {
      String message =
          assertThrows(NoJointException.class, () -> JOINTLY.fitNetwork(data)).toString();
      assertTrue(message.contains("u:v") && !message.contains("u:w"), message);
    }
    Fit penalised = JOINTLY.fitNetwork(apart, PLAIN.withRidge(2), FitMethod.EXACT);
    assertTrue(penalised.notes().toString().contains("u:v, so the penalty decides"));
    penalised.write(folder.resolve("penalised.yaml"));
    assertEquals(
        "# Fitted by penalised likelihood, with a ridge penalty of 2.",
        Files.readAllLines(folder.resolve("penalised.yaml")).getFirst());
  }

  @Test
  void separationIsFoundWhereThereAreTooManyParametersForAnInformationMatrix() {
    Random random = new Random(5);
    double[][] rows = new double[70][];
    Arrays.setAll(rows, _ -> random.ints(55, 0, 2).asDoubleStream().toArray());
    Data data = Data.of(IntStream.range(0, 55).mapToObj(v -> "x" + v).toList(), rows);
    String message =
        assertThrows(
                NoJointException.class, () -> JOINTLY.fitNetwork(data, PLAIN, FitMethod.PSEUDO))
            .toString();
    assertTrue(message.contains("no bound on"), message);
  }

  @Test
  void columnsThatAreNoVariablesAreNamed() throws IOException {
    Data numbered =
        data(
            "a,id\n"
                + IntStream.range(0, 9)
                    .mapToObj(r -> r % 2 + "," + r + "\n")
                    .collect(Collectors.joining()));
    String message =
        assertThrows(BadInputException.class, () -> JOINTLY.fitNetwork(numbered)).toString();
    assertTrue(message.contains("id looks like an identifier"), message);
    Data stray = data("a,b\n0,1\n1,0\n1,?\n");
    message = assertThrows(BadInputException.class, () -> JOINTLY.fitNetwork(stray)).toString();
    assertTrue(message.contains("'?' on line 4"), message);
  }

  @Test
  void aFitReportsItsShareAndAListenerCancelsIt() {
    Data data = chain(6, 200, 1);
    List<Double> shares = new ArrayList<>();
    Jointly watched =
        JOINTLY.withProgress((fraction, _) -> {
          shares.add(fraction);
          throw new CancellationException();
        });
    assertThrows(CancellationException.class, () -> watched.fitNetwork(data));
    assertEquals(1, shares.size());
    assertTrue(shares.getFirst() > 0 && shares.getFirst() < 0.5, shares.toString());
    assertEquals(21, JOINTLY.fitNetwork(data).parameters().size());
  }

  @Test
  void aConstantColumnChangesNoOtherEstimate() throws IOException {
    Data data = data("a,k,b\n" + "0,1,0\n0,1,0\n0,1,1\n1,1,0\n1,1,1\n1,1,1\n1,1,1\n".repeat(20));
    for (FitMethod method : FitMethod.values()) {
      for (NetworkOptions options : List.of(PLAIN.withLasso(1), PLAIN.withRidge(4))) {
        Fit with = JOINTLY.fitNetwork(data, options, method);
        Fit without = JOINTLY.fitNetwork(data.without(List.of("k")), options, method);
        assertEquals(0, with.parameter("a:k").estimate());
        assertEquals(0, with.parameter("k:b").estimate());
        for (String name : List.of("a", "b", "a:b")) {
          assertEquals(without.parameter(name).estimate(), with.parameter(name).estimate(), 1e-6);
          assertEquals(without.parameter(name).se(), with.parameter(name).se(), 1e-5);
        }
      }
    }
  }
}
