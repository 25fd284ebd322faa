package dev.jointly.internal.io;

import static dev.jointly.Assemblies.assemble;
import static dev.jointly.BruteForce.assertWeights;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jointly.Fuzz;
import dev.jointly.Model;
import dev.jointly.error.BadInputException;
import dev.jointly.internal.compatibility.Assembly;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.variable.Variable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DataFilesTest extends FileTestBase {
  private static final String NETWORK =
      "network: {family: bernoulli, intercepts: [1, 2], coefficients: {file: w.csv}}";
  private static final String TABLE =
      """
      variables: {a: binary, p: ['=x', 'y, "z"', '-1']}
      conditionals: [{of: [a, p], table: {file: %s}}]
      """;
  private static final double[] CHANCES = {
    1 / 16.0, 2 / 16.0, 3 / 16.0, 4 / 16.0, 5 / 16.0, 1 / 16.0
  };

  private static void assertChances(Model model) {
    assertWeights(assemble(model), y -> Math.log(CHANCES[3 * y[0] + y[1]]));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "0,1.5\n2.5,0",
        "0,1.5,\n2.5,0,",
        "0;1,5\r2,5;0\r",
        "0\t1,5\n2,5\t0\n",
        "\uFEFFa,b\r\n0,1.5\r\n\r\n2.5,0\r\n,\r\n",
        "\"\";\"a\";\"b\"\n\"a\";0;1,5\n\"b\";2,5;0\n",
        "\"a\",\"b\"\n\"a\",0,1.5\n\"b\",2.5,0\n",
        ",a,b\nb,2.5,0\na,0,1.5\n",
        ",a,b\n1,0,1.5\n2,2.5,0\n",
        ",0,1\n0,0,1.5\n1,2.5,0\n",
        "node, a, b,\na, 0, 3/2,\nb, 25e-1, 0,\n"
      })
  void readsAMatrixAsPeopleSaveIt(String csv) throws IOException {
    write("w.csv", csv);
    Model model = read(NETWORK);
    for (int v = 0; v < 2; v++) {
      double coupling = 1.5 + v;
      assertWeights(
          assemble(model, List.of(model.variables().get(v).name()), Map.of()),
          y -> y[0] + 2 * y[1] + coupling * y[0] * y[1]);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0,1~1,0~1,1       | w.csv: the coefficients must be square, but are 3 x 2
          0,1~~1            | w.csv:3: this row has 1 cell
          0,1~1,x           | w.csv:2: column 2: 'x' is not a number
          0,NA~1,0          | w.csv: the slope of x1 on x2 is missing
          a,b~0,1~1,0.5     | w.csv: the slope of b on b is 0.5, but the diagonal must be 0
          c,d~a,b~0,1       | w.csv:2: expected numbers; only one row of names
          a,b~n/a,?~1,0     | w.csv:2: expected numbers; only one row of names may come before them, but this row starts with 'n/a'
          a,a~0,1~1,0       | w.csv: the name 'a' is used twice
          ,a,b~a,0,1~c,1,0  | w.csv: unknown variable 'c'
          ~                 | w.csv: the file is empty
          """)
  void refusesAWrongMatrix(String csv, String message) throws IOException {
    write("w.csv", csv.replace('~', '\n'));
    assertThatThrownBy(() -> read(NETWORK))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void namedInterceptsAreMatchedByName() throws IOException {
    write("w.csv", "a,b\n0,0\n0,0\n");
    write("i.csv", "\"\",\"x\"\n\"b\",2\n\"a\",1\n");
    Model model = read(NETWORK.replace("[1, 2]", "{file: i.csv}"));
    assertThat(model.variables()).extracting(Variable::name).containsExactly("a", "b");
    assertWeights(assemble(model), y -> y[0] + 2 * y[1]);
  }

  @Test
  void readsGalGraphsInBothStyles() throws IOException {
    write("g.gal", "0 4 towns ID\nw 1\nx\nx 2\nw z\ny 0\n\nz 1\nx\n");
    String yaml =
        "network: {family: bernoulli, intercepts: 0, beta: 3, graph: {file: g.gal, style: ";
    assertWeights(assemble(read(yaml + "binary}}")), y -> 3 * y[1] * (y[0] + y[3]));
    assertThat(read(yaml + "row}}").check().conflicts().getFirst().gap()).isEqualTo(1.5);
    write("g.gal", "2\n1 1\n2\n2 1\n7\n");
    assertThatThrownBy(() -> read(yaml + "row}}")).hasMessageContaining("'7', which has no record");
  }

  @Test
  void aMaskedLatticeMayLeaveItsOtherValuesOut() throws IOException {
    write("m.csv", "TRUE,TRUE\nFALSE,TRUE\n");
    write("a.csv", "1,2\nNA,3\n");
    Model model =
        read(
            "lattice: {family: bernoulli, rows: 2, cols: 2, alpha: {file: a.csv}, beta1: 5, beta2:"
                + " 7, mask: {file: m.csv}}");
    assertThat(model.variables().getLast().name()).isEqualTo("r2c2");
    assertWeights(assemble(model), y -> y[0] + y[1] * (2 + 7 * y[0]) + y[2] * (3 + 5 * y[1]));
  }

  private void writeNpy(String type, boolean fortran, String shape) throws IOException {
    String header =
        "{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n"
            .formatted(type, fortran ? "True" : "False", shape);
    ByteBuffer bytes = ByteBuffer.allocate(200).order(ByteOrder.LITTLE_ENDIAN);
    bytes.put("\u0093NUMPY\1\0".getBytes(ISO_8859_1)).putShort((short) header.length());
    bytes.put(header.getBytes(ISO_8859_1));
    bytes.order(type.startsWith(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    for (int i = 0; i < 6; i++) {
      double value = CHANCES[fortran ? 3 * (i % 2) + i / 2 : i];
      if (type.endsWith("8")) {
        bytes.putDouble(value);
      } else {
        bytes.putFloat((float) value);
      }
    }
    Files.write(folder.resolve("t.npy"), Arrays.copyOf(bytes.array(), bytes.position()));
  }

  @ParameterizedTest
  @CsvSource({"<f8, false", "<f8, true", ">f8, false", "<f4, true", ">f4, false"})
  void readsNpyInAnyLayout(String type, boolean fortran) throws IOException {
    writeNpy(type, fortran, "(2, 3)");
    assertChances(read(TABLE.formatted("t.npy")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          <f8 | (3, 2)                | looks transposed
          <f8 | (99999, 99999, 99999) | but the file has 48
          <c8 | (2, 3)                | save it as float64
          """)
  void refusesAWrongNpy(String type, String shape, String message) throws IOException {
    writeNpy(type, false, shape);
    assertThatThrownBy(() -> read(TABLE.formatted("t.npy")))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("t.npy: ", message);
  }

  private Model gridModel() throws IOException {
    writeNpy("<f8", false, "(2, 3)");
    return read(TABLE.formatted("t.npy"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"out.csv", "out.npy"})
  void aWrittenGridReadsBackAsATable(String name) throws IOException {
    GridFile.write(folder.resolve(name), gridModel().variables(), CHANCES);
    assertChances(read(TABLE.formatted(name)));
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder(name, "t.npy", "model.yaml");
  }

  @Test
  void aCsvGridKeepsNamesAsTextAndMustBeWholeToBeATable() throws IOException {
    Path file = folder.resolve("out.csv");
    List<Variable> axes = gridModel().variables();
    GridFile.write(file, axes, CHANCES);
    List<String> lines = Files.readAllLines(file);
    assertThat(lines)
        .startsWith("a,p,p_", "0,'=x,0.0625", "0,\"y, \"\"z\"\"\",0.125", "0,-1,0.1875");
    Files.write(file, lines.subList(0, 6));
    assertThatThrownBy(() -> read(TABLE.formatted("out.csv")))
        .hasMessageContaining("no row gives a=1, p=-1");
    assertThatThrownBy(() -> GridFile.write(folder.resolve("out.txt"), axes, CHANCES))
        .hasMessageContaining(".csv or .npy");
    assertThatThrownBy(() -> GridFile.write(folder.resolve("no/out.csv"), axes, CHANCES))
        .hasMessageContaining("folder does not exist");
  }

  @Test
  void pointsHaveACoordinateForEveryVariable() throws IOException {
    Model model = gridModel();
    Assembly all = assemble(model);
    Path file = write("points.csv", "id;P;A\r\n7;-1;1,0\r\n8;=x;0\r\n");
    assertThat(PointsFile.read(file, all.variables(), all.given()).points())
        .isDeepEqualTo(new double[][] {{1, 2}, {0, 0}});
    Assembly some = assemble(model, List.of(), Given.parse(" a = 1"));
    assertThatThrownBy(() -> PointsFile.read(file, some.variables(), some.given()))
        .hasMessageContaining("points.csv:3: a is 0 here, but the joint is given a=1");
    double[][] points =
        PointsFile.read(write("points.csv", "p\n-1\n"), some.variables(), some.given()).points();
    assertThat(points).isDeepEqualTo(new double[][] {{1, 2}});
    assertThatThrownBy(() -> PointsFile.read(file, all.variables(), all.given()))
        .hasMessageContaining("no column is named 'a'");
  }

  @ParameterizedTest
  @ValueSource(strings = {"t.npy", "t.csv", "w.csv", "g.gal"})
  void damagedFilesFailOnlyWithAMessage(String name) throws IOException {
    GridFile.write(folder.resolve("t.csv"), gridModel().variables(), CHANCES);
    write("w.csv", ",\"a\",b\na,0,1.5\nb,1.5,0\n");
    write("g.gal", "0 2 map id\n1 1\n2\n2 1\n1\n");
    String graph = "beta: 1, graph: {style: row, file: g.gal}";
    String network =
        name.equals("w.csv") ? NETWORK : NETWORK.replace("coefficients: {file: w.csv}", graph);
    Path model = write("model.yaml", name.startsWith("t") ? TABLE.formatted(name) : network);
    String clean = Files.readString(folder.resolve(name), ISO_8859_1);
    String damage = ",;\"'()\n\t -019e./a\0\u00ff";
    Random random = new Random(4);
    int refused = 0;
    for (int trial = 0; trial < 600; trial++) {
      Files.writeString(folder.resolve(name), Fuzz.damaged(clean, damage, random), ISO_8859_1);
      try {
        assertThat(Model.read(model).variables()).hasSize(2);
      } catch (BadInputException e) {
        assertThat(e).hasMessageStartingWith(folder.toString());
        refused++;
      }
    }
    assertThat(refused).isGreaterThan(300);
  }

  @Test
  void givenValuesMayHoldCommas() {
    assertThat(Given.parse("a=(0,5],b=low")).isEqualTo(Map.of("a", "(0,5]", "b", "low"));
    assertThatThrownBy(() -> Given.parse("a")).hasMessageContaining("name=value");
    assertThatThrownBy(() -> Given.parse("a=1,a=0")).hasMessageContaining("twice");
  }
}
