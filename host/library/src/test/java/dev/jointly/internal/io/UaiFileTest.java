package dev.jointly.internal.io;

import static dev.jointly.Assemblies.assemble;
import static dev.jointly.BruteForce.logZ;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.Model;
import dev.jointly.error.BadInputException;
import dev.jointly.error.NoJointException;
import dev.jointly.internal.compatibility.Assembly;
import dev.jointly.oddsratio.Compatibility.Verdict;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UaiFileTest extends FileTestBase {
  /** The second table lists variable 1 first, so variable 0 runs fastest in it. */
  private static final String MODEL = "MARKOV\n2\n2 3\n2\n1 0\n2 1 0\n\n2\n1 10\n6\n1 2 3 4 5 0";

  private Model withEvidence(String evidence) throws IOException {
    return Model.readUai(write("m.uai", MODEL), write("m.evid", evidence));
  }

  @ParameterizedTest
  @CsvSource({"0, 69", "'1\n0', 69", "1 1 1, 43", "1 1 1 1, 43", "2 0 1 1 0, 20"})
  void evidenceInEitherLayoutRestrictsTheSum(String evidence, double sum) throws IOException {
    assertThat(logZ(assemble(withEvidence(evidence)))).isCloseTo(Math.log(sum), within(1e-13));
  }

  @Test
  void entriesBeyondADoubleKeepTheirLogs() throws IOException {
    Assembly assembly = assemble(Model.read(write("m.txt", "BAYES 1 2 1 1 0 2 1e-400 25E+399")));
    assertThat(assembly.graph().factors().getFirst().logValues())
        .containsExactly(
            new double[] {-400 * Math.log(10), Math.log(2.5) + 400 * Math.log(10)}, within(1e-11));
    assertThat(assembly.reference()).isEmpty();
  }

  @Test
  void impossibleEvidenceIsSaidInWords() throws IOException {
    Model model = withEvidence("2 0 1 1 2");
    assertThat(model.check().verdict()).isEqualTo(Verdict.INCOMPATIBLE);
    assertThatThrownBy(() -> assemble(model))
        .isInstanceOf(NoJointException.class)
        .hasMessageContaining("probability 0 at 0=1 and 1=2");
    assertThatThrownBy(() -> assemble(model, List.of(), Map.of("0", "0")))
        .hasMessageContaining("the evidence has 0=1");
  }

  @Test
  void everyTruncationIsRefused() throws IOException {
    for (int length = 0; length < MODEL.length(); length++) {
      Path file = write("m.uai", MODEL.substring(0, length));
      assertThatThrownBy(() -> Model.read(file))
          .isInstanceOf(BadInputException.class)
          .hasMessageStartingWith(file + ":");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          MARKOV 2000000000 2          | is it truncated?
          MARKOV 1 2 1 1 5 2 1 1       | from 0 to 0, not '5'
          MARKOV 1 2 1 2 0 0 4 1 1 1 1 | variable 0 twice
          MARKOV 1 2 1 1 0 3 1 1 1     | declares 3 entries
          MARKOV 1 2 1 1 0 2 1 -1      | '-1' is negative
          MARKOV 1 2 1 1 0 2 1 nan     | 'nan' is not a number
          MARKOV 1 2 1 1 0 2 1 1 1     | after the last table
          """)
  void namesWhatIsWrong(String text, String message) {
    assertThatThrownBy(() -> Model.read(write("m.uai", text)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("m.uai:1: ", message);
  }

  @ParameterizedTest
  @CsvSource({
    "1 1 3, from 0 to 2",
    "2 0 1 1, truncated",
    "1 0, variable 0 has no level",
    "'', write 0",
    "2 0 1 0 0, two different levels"
  })
  void namesWhatIsWrongWithEvidence(String evidence, String message) {
    assertThatThrownBy(() -> withEvidence(evidence))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("m.evid:", message);
  }
}
