package dev.jointly.internal.io;

import static dev.jointly.Assemblies.assemble;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jointly.BruteForce;
import dev.jointly.Model;
import dev.jointly.error.BadInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In each map, the regions with the intercepts 1 and 3 are neighbours, and the other has none. */
class NeighboursTest extends FileTestBase {
  private Path saved(String name, String lines) throws IOException {
    return write(name, lines.replace('~', '\n'));
  }

  private Model network(String kind, String graph, String labels, String more) throws IOException {
    saved("g." + kind, graph);
    saved(
        "a.csv",
        labels == null ? "1~2~3" : ",a~%s,1~%s,2~%s,3".formatted((Object[]) labels.split(" ", -1)));
    return read(
        "network: {family: bernoulli, intercepts: {file: a.csv}, beta: 5, graph: {file: g.%s, style: binary}%s}"
            .formatted(kind, more == null ? "" : ", " + more));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          gal | 3~3 1~1~1 1~3~2 0                  | 1 2 3       |
          gal | 3~2 1~0~0 1~2~1 0                  | 0 1 2       |
          gal | 3~1 0~2 1~3~3 1~2                  | 3 1 2       |
          gal | 3~09 1~07~07 1~09~08 0             | 7 8 9.0     |
          gal | 3~1 1~3~2 0~3 1~1                  | 0 1 2       |
          gal | 3~1 1~3~2 0~3 1~1                  | 4 9 12      |
          gal | 3~50 1~20~70 0~20 1~50             | 1 2 3       |
          gal | 3~50 1~20~70 0~20 1~50             | ash elm oak |
          gal | 3~3 1~1~2 0~1 1~3                  |             |
          gal | 3~c 1~a~a 1~c~b 0                  |             | names: [a, b, c]
          gal | 3~1 1~3~2 0~3 1~1                  | 1 2 3       | names: [a, b, c]
          gal | 3~FR 1~DE~NO 0~DE 1~FR             | ash elm oak |
          gal | 3~70 1~50~20 0~50 1~70             | X70 X20 X50 |
          gwt | 0 3 map id~1 3 0.7~3 1 0.7         |             |
          gwt | 0 3 map id~3 1 0.7~1 3 0.7         | 1 2 3       |
          gwt | 3~0 2 1~1 1 0~2 0 1                |             |
          gwt | 0 3 map id~oak ash 2~ash oak 2     | ash elm oak |
          gwt | 0 3 map id~1 2 1~2 1 1             | 2 0 1       |
          """)
  void regionsMeetTheirOwnIntercepts(String kind, String graph, String labels, String more)
      throws IOException {
    BruteForce.assertWeights(
        assemble(network(kind, graph, labels, more)),
        y -> y[0] + 2 * y[1] + 3 * y[2] + 5 * y[0] * y[2]);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          gal | 3~3 1~1~1 1~3~2 0  | 0 1 2 |                  | label the values with
          gal | 3~c 1~a~a 1~c~b 0  | A B C |                  | label the values with
          gal | 3~9 1~7~7 1~9~8 0  | 7 8 6 |                  | label the values with
          gal | 3~c 1~a~a 1~c~d 0  |       | names: [a, b, c] | 'd'
          gal | 3~3 1~1~1 1~3~2 0  | 1 2 3 | names: [a, b, c] | could follow the order
          gal | 3~3 1~1~1 1~3~2 0  | v1 v2 v3 |               | label the values with
          gal | 3~9 1~7~7 1~9~8 0  | X7 X8 X9 |               | label the values with
          gwt | 3~2 0 1~0 2 1~1 1 0 |      |                  | could follow either
          gwt | 3~3 1 1~1 3 1      | a b c |                  | could follow either
          gwt | 3~1 2 1~2 1 1      |       |                  | places of those with no neighbour
          gwt | 3~1 3 0~3 1 0      |       |                  | g.gwt:2: this 0 may be a distance
          gwt | 3~1 3 1~3 1        |       |                  | g.gwt:3: a line of a GWT file
          gwt | 3~1 3 1~1 3 2      |       |                  | lists 3 twice
          gwt | 3~1 2 1~3 4 1      |       |                  | the lines have 4
          """)
  void aMatchThatIsInDoubtIsRefused(
      String kind, String graph, String labels, String more, String message) {
    assertThatThrownBy(() -> network(kind, graph, labels, more))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aMatrixWhoseLabelsCountMeetsInterceptsInAnotherOrder() throws IOException {
    saved("w.csv", ",1,2,3~1,0,0,0~2,0,0,5~3,0,5,0");
    saved("a.csv", ",a~3,1~1,2~2,3");
    BruteForce.assertWeights(
        assemble(
            read(
                "network: {family: bernoulli, intercepts: {file: a.csv}, coefficients: {file:"
                    + " w.csv}}")),
        y -> y[0] + 2 * y[1] + 3 * y[2] + 5 * y[0] * y[2]);
  }

  @Test
  void theGraphOfAFitMeetsColumnsThatAreNumbered() throws IOException {
    List<String> columns = List.of("3", "1", "2");
    for (Path graph :
        List.of(
            saved("g.gwt", "3~1 3 1~3 1 1"),
            saved("g.gal", "3~1 1~3~2 0~3 1~1"),
            saved("g.csv", ",1,2,3~1,0,0,1~2,0,0,0~3,1,0,0"))) {
      assertThat(GraphFile.read(graph, columns))
          .as(graph.toString())
          .containsExactlyInAnyOrder(List.of("1", "3"), List.of("3", "1"));
    }
  }
}
