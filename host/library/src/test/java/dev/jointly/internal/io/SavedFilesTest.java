package dev.jointly.internal.io;

import static dev.jointly.Assemblies.assemble;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jointly.BruteForce;
import dev.jointly.Settings;
import dev.jointly.error.BadInputException;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files as R, pandas, NumPy, Excel and GeoDa save them. A tilde stands for a line end. */
class SavedFilesTest extends FileTestBase {
  private Path saved(String text) throws IOException {
    return write("saved.csv", text.replace('~', '\n'));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\"\";\"a\";\"b\"~\"1\";1,5;NA~\"2\";0;-2~",
        "\"a\" \"b\"~\"1\" 1.5 NA~\"2\" 0 -2~",
        "\"a\",\"b\"~\"1\",1.5,NA~\"2\",0,-2~",
        "a\tb~x\t1.5\tNA~y\t0\t-2~",
        "a b~1 1.5 NA~2 0 -2~",
        ",Unnamed: 0,a,b~0,0,1.5,~1,1,0.0,-2.0~",
        "# a b~1.500e+00 nan~0.000e+00 -2.000e+00~",
        "# made in May~# a,b~1.5,nan~0,-2~",
        "# made in May, by hand~a,b~1.5,NaN~0,-2~",
        "sep=|~a|b~1,5|#N/A~0|-2~",
        "Results,,~,,~a,b,~1.5,,~0,-2,~,,~",
        "a\u00A0,b~1.5\u00A0,<NA>~0,\u200B-2"
      })
  void readsDataAsProgramsSaveThem(String text) throws IOException {
    DataTable table = DataTable.read(saved(text), List.of());
    assertThat(table.names()).containsExactly("a", "b");
    assertThat(table.numbers("a")).containsExactly(1.5, 0);
    assertThat(table.numbers("b")).isEqualTo(new double[] {Double.NaN, -2});
  }

  @Test
  void readsExcelsUnicodeTextAcrossManyBuffers() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("u.txt"), "é\tb\r\n" + "1\t2,5\r\n".repeat(50_000), UTF_16);
    DataTable table = DataTable.read(file, List.of("É"));
    assertThat(table.numbers("b")).hasSize(50_000).containsOnly(2.5);
    assertThat(table.place(49_999)).endsWith("u.txt:50001");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          a,note~1,"so~2,x~3,y         | :2: a quote is never closed
          a,note~1,x~2,"so~3,"y"       | :3: a quoted cell goes on after its closing quote
          0.5,1~1.5,0                  | :1: the first row must be a header of names
          a,b~1,0,1~2,1,1              | :2: this row has 3 cells
          a;b~1.200;0,5                | :2: '1.200' may have a decimal mark or a thousands separator
          a;b~3;0.5~1.200;0.25         | :3: '1.200' may have a decimal mark
          a\tb~1,200\t0.5              | :2: '1,200' may have a decimal mark
          a,b~1\0,2                    | it has NUL bytes
          """)
  void refusesDataThatWouldBeMisread(String text, String message) throws IOException {
    Path file = saved(text);
    assertThatThrownBy(() -> DataTable.read(file, List.of()))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aHeaderIsNeverLookedForAmongTheValues() throws IOException {
    assertThat(DataTable.read(saved("# of pets,smoker~few,no~few,yes"), List.of()).rows())
        .isEqualTo(2);
    assertThat(DataTable.read(saved("# kids,sex~none,m~some,f~many,m"), List.of()).rows())
        .isEqualTo(3);
    Path unclear = saved("# kids,sex~none,m~some,f");
    assertThatThrownBy(() -> DataTable.read(unclear, List.of()))
        .hasMessageContaining(String.valueOf(unclear.getFileName()))
        .hasMessageContaining("the header could be");
    Variables numbered = Variables.binary(2, Integer::toString);
    Path headless = saved("0,2~0,1~1,1");
    assertThatThrownBy(() -> PointsFile.read(headless, numbered, Given.none(numbered)))
        .hasMessageContaining("no column is named '1'");
  }

  @Test
  void aColumnWithALateWordKeepsItsSpellings() throws IOException {
    DataTable.Column ids = DataTable.read(saved("id~01~1~NA~A1~01"), List.of()).column("id");
    assertThat(ids.words()).containsExactly("01", "1", "A1");
    assertThat(ids.cells()).isEqualTo(new double[] {0, 1, Double.NaN, 2, 0});
    assertThat(ids.firstWord()).isEqualTo("'A1' on line 5");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "N,Y,NA,~Y,Y,N,",
        "\"\",\"V1\",\"V2\",\"V3\"~\"1\",\"N\",\"Y\",NA~\"2\",\"Y\",\"Y\",\"N\"",
        "Plot 7~0,1,NA,,~1,1,0,,~,,,,",
        ",0,1,2~0,0.0,1.0,~1,1.0,1.0,0.0",
        "  0.0   1.0   nan~  1.0   1.0   0.0"
      })
  void readsAGridAsProgramsSaveIt(String text) throws IOException {
    assertThat(Arrays.deepToString(SiteGrid.read(saved(text)).cells()))
        .isEqualTo("[[0.0, 1.0, NaN], [1.0, 1.0, 0.0]]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0,1,1~,,~1,0,0          | :2: every cell of this row is empty
          ,0,1~1,0,0~1,1,0        | if its first site is missing, write NA
          N,Y~Y,y                 | :2: a grid has two values
          x~1,5~2,5               | :2: '1,5' may be one number with a decimal comma
          """)
  void refusesAGridThatWouldBeMisread(String text, String message) throws IOException {
    Path file = saved(text);
    assertThatThrownBy(() -> SiteGrid.read(file)).hasMessageContaining(message);
  }

  @Test
  void graphsKeepOnlyTheirEdges() throws IOException {
    assertThat(GraphFile.read(saved("Var1,Var2,value~a,a,0~a,b,0.5~a,c,0"), List.of("a", "b", "c")))
        .containsExactly(List.of("a", "b"));
    assertThat(GraphFile.read(saved("0,0,0~0,0,1~0,1,0"), List.of("0", "1", "2")))
        .containsExactly(List.of("1", "2"), List.of("2", "1"));
  }

  @Test
  void regionsThatHaveTheVariablesNamesAreMatchedByName() throws IOException {
    Path graph = write("g.gal", "0 3 map NAME\nc 1\nb\nb 1\nc\na 0\n\n");
    assertThat(GraphFile.read(graph, List.of("a", "b", "c")))
        .containsExactly(List.of("c", "b"), List.of("b", "c"));
    saved(",x~a,1~b,2~c,3");
    BruteForce.assertWeights(
        assemble(
            read(
                "network: {family: bernoulli, intercepts: {file: saved.csv}, beta: 5, graph: {file:"
                    + " g.gal, style: binary}}")),
        y -> y[0] + 2 * y[1] + 3 * y[2] + 5 * y[1] * y[2]);
  }

  @Test
  void aConfigFileMayHaveNothingButComments() throws IOException {
    Optional<Path> file = Optional.of(write("jointly.yaml", "# threads: 3\n"));
    assertThat(Settings.layered(file, Map.of(), Map.of())).isEqualTo(Settings.defaults());
    write("jointly.yaml", "max-time: 1h\nmax_time: 2h\n");
    assertThatThrownBy(() -> Settings.layered(file, Map.of(), Map.of()))
        .hasMessageContaining("appears twice");
  }

  @Test
  void aWorkbookIsNamedAsOne() throws IOException {
    Path file = write("data.xlsx", "PK");
    assertThatThrownBy(() -> DataTable.read(file, List.of()))
        .hasMessageContaining("save it as CSV");
  }
}
