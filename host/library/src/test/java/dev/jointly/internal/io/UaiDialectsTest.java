package dev.jointly.internal.io;

import static dev.jointly.Assemblies.assemble;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.BruteForce;
import dev.jointly.Model;
import dev.jointly.error.BadInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The layouts are those of pyAgrum 2.3's saveBN and saveMRF, and of pgmpy's UAIWriter. */
class UaiDialectsTest extends FileTestBase {
  private static final int[] LEVELS = {2, 3, 4, 2};
  private static final String ROOTS = "2\n0.5 0.5\n3\n0.25 0.25 0.5\n4\n0.25 0.25 0.25 0.25\n48\n";

  /** P(y3 | y0, y1, y2), which differs for every state of the parents. */
  private static double child(int[] y) {
    double p = (1 + y[0] + 2 * y[1] + 6 * y[2]) / 32.0;
    return y[3] == 1 ? p : 1 - p;
  }

  /** The child's table, with its variables in this order from the slowest to the fastest. */
  private static String entries(int... order) {
    int[] shape = {LEVELS[order[0]], LEVELS[order[1]], LEVELS[order[2]], LEVELS[order[3]]};
    return BruteForce.states(shape).stream()
        .map(state -> {
          int[] y = new int[4];
          for (int axis = 0; axis < 4; axis++) {
            y[order[axis]] = state[axis];
          }
          return Double.toString(child(y));
        })
        .collect(Collectors.joining(" "));
  }

  private static String bayes(String comment, String entries) {
    return "BAYES\n4\n2 3 4 2\n4\n1 0%1$s\n1 1%1$s\n1 2%1$s\n4 2 0 1 3%1$s\n\n".formatted(comment)
        + ROOTS
        + entries;
  }

  private void assertWeights(String text, ToDoubleFunction<int[]> weight) throws IOException {
    Path file = write("m.uai", text);
    for (int[] y : BruteForce.states(LEVELS)) {
      String evidence = "4 0 %s 1 %s 2 %s 3 %s".formatted(y[0], y[1], y[2], y[3]);
      Model model = Model.readUai(file, write("m.evid", evidence));
      assertThat(Math.exp(BruteForce.logZ(assemble(model))))
          .isCloseTo(weight.applyAsDouble(y), within(1e-14));
    }
  }

  private void assertRefused(String text, String message) {
    assertThatThrownBy(() -> Model.read(write("m.uai", text)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("m.uai", message);
  }

  @Test
  void eachWritersOrderGivesTheSameNetwork() throws IOException {
    ToDoubleFunction<int[]> joint = y -> (y[1] == 2 ? 0.5 : 0.25) / 8 * child(y);
    assertWeights(bayes("", entries(2, 0, 1, 3)), joint);
    assertWeights("# A note.\n" + bayes("", entries(2, 0, 1, 3)) + " # Another.", joint);
    assertWeights(bayes("   # name", entries(1, 0, 2, 3)), joint);
    assertWeights(bayes("", entries(3, 1, 0, 2)), joint);
  }

  @Test
  void aMarkovFileOfPyAgrumHasItsOrderInAComment() throws IOException {
    String text =
        "MARKOV\n4 # nbr Nodes\n2 3 4 2 \n1 # nbr Factors \n4 1 3 0 2 \n\n48 # {2, 0, 3, 1}\n"
            + entries(1, 3, 0, 2);
    assertWeights(text, UaiDialectsTest::child);
    assertRefused(text.replace("{2, 0,", "{2, 2,"), "table 1 has none that fits");
    assertRefused(text.replace("# nbr Nodes", ""), "like pyAgrum's");
  }

  @Test
  void aFileOfPyAgrumThatHasLostItsCommentsIsRefused() throws IOException {
    String network = bayes("", "  " + entries(2, 0, 1, 3) + " ").replace("\n\n2\n", "\n\n\n2\n  ");
    assertRefused(network, "lacks the comments");
    assertWeights(network.replace("\n  ", "\n"), y -> (y[1] == 2 ? 0.5 : 0.25) / 8 * child(y));
    String field = "MARKOV\n4\n2 3 4 2 \n1\n4 1 3 0 2 \n\n48\n  " + entries(1, 3, 0, 2);
    assertRefused(field + " ", "lacks the comments");
    assertRefused(field + "\n\n\n", "lacks the comments");
    assertWeights(field, UaiDialectsTest::child);
  }

  @Test
  void anOrderThatIsInDoubtIsRefused() {
    assertRefused(bayes(" # name", entries(1, 0, 2, 3)), "like pyAgrum's");
    assertRefused(bayes("", entries(3, 1, 0, 2)).replace("0.5 0.5", "0.5 5"), "table 1 does not");
    assertRefused(
        "BAYES\n2\n3 3\n2\n1 0\n2 0 1\n\n3\n1 0 0\n9\n0 1 0 0 0 1 1 0 0", "both in pgmpy's order");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          m.uai | BAYES 2 2 2 2 1 0 2 0 1 2 0.25 0.75 4 0.5 0 0.25 0      | 0.3125
          m.uai | BAYES 2 2 2 2 1 0 2 1 0 2 0.25 0.75 4 0.5 0.25 0.5 0.75 | 0.3125
          m.uai | BAYES 2 2 2 2 1 0 2 0 1 2 0.25 0.75 4 0.9 0.11 0.1 0.89 | 0.3075
          m.uai | BAYES 2 2 2 2 1 0 2 0 1 2 0.25 0.75 4 0.9 0.1 0.11 0.89 | 0.3075
          m.LG  | MARKOV 2 2 2 1 2 0 1 4 0 -2 -inf 5                      | 1
          """)
  void sumsWithTheSecondVariableAtZero(String name, String text, double sum) throws IOException {
    Model model = Model.readUai(write(name, text), write("m.evid", "1 1 0"));
    assertThat(Math.exp(BruteForce.logZ(assemble(model)))).isCloseTo(sum, within(1e-14));
  }

  @ParameterizedTest
  @CsvSource({"2~1 0 1~0", "2~0~1 1 0", "1 2 1~1 0 1", "2~1~0 1~0", "2~1 0 1~1 1 0"})
  void severalSamplesOfEvidenceAreRefused(String lines) {
    assertThatThrownBy(() ->
            Model.readUai(
                write("m.uai", bayes("", entries(2, 0, 1, 3))),
                write("m.evid", lines.replace('~', '\n'))))
        .hasMessageContaining("2 samples");
  }

  @ParameterizedTest
  @CsvSource({"2~1 0~0 1", "1~2~1 0~0 1", "1~2 1 0 0 1", "2~1 0 0 1", "2 1 0 0~1"})
  void oneSampleMayTakeSeveralLines(String lines) throws IOException {
    Model model =
        Model.readUai(
            write("m.uai", bayes("", entries(2, 0, 1, 3))),
            write("m.evid", lines.replace('~', '\n')));
    assertThat(BruteForce.logZ(assemble(model))).isCloseTo(Math.log(0.125), within(1e-14));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          m.txt  | network "pets" {~}~variable cat {              | BIF
          m.uai  | // A note.~network pets {~}                    | BIF
          m.xml  | <?xml version="1.0"?>~<BIF VERSION="0.3">      | XMLBIF
          m.xml  | <?xml version="1.0"?><smile version="1.0">     | GeNIe's XDSL
          m.txt  | net~{~  node_size = (50 50);~}                 | Hugin's NET
          m.txt  | belief network "pets"~node cat {~type: x;      | Microsoft's DSC
          m.bif  | variable cat {                                 | BIF
          """)
  void otherFormatsOfNetworksAreNamed(String name, String lines, String format) {
    assertThatThrownBy(() -> Model.read(write(name, lines.replace('~', '\n'))))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("in " + format + " format");
  }
}
