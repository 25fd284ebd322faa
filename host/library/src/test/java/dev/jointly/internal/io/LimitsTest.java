package dev.jointly.internal.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jointly.ChildJvm;
import dev.jointly.Model;
import dev.jointly.error.JointlyException;
import dev.jointly.internal.model.formula.Design;
import dev.jointly.internal.model.formula.ModelFormula;
import dev.jointly.internal.model.formula.TermNames;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.ExpressionParser;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Variable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each file is past a limit, and would fill a small heap or never end if it were not refused. */
class LimitsTest extends FileTestBase {
  private static final String TWO = "variables: {a: binary, b: binary}\nconditionals:\n- ";
  private static final String SLOPES =
      "network: {family: bernoulli, intercepts: 0, coefficients: {file: %s}}";

  private final Map<String, String> expected = new TreeMap<>();

  /** Reads each model and data file of a folder, and prints what came of it. */
  public static void main(String[] arguments) throws IOException {
    try (Stream<Path> files = Files.list(Path.of(arguments[0]))) {
      for (Path file :
          files.filter(f -> f.getFileName().toString().startsWith("case")).sorted().toList()) {
        String outcome;
        try {
          outcome =
              file.toString().endsWith(".csv")
                  ? "rows: " + DataTable.read(file, List.of()).rows()
                  : "variables: " + Model.read(file).variables().size();
        } catch (JointlyException e) {
          outcome = e.getMessage();
        }
        System.out.println(outcome);
      }
    }
  }

  private Path expect(String outcome, String extension, String text) throws IOException {
    String name = "case%02d.%s".formatted(expected.size(), extension);
    expected.put(name, outcome);
    return write(name, text);
  }

  /** Lengthens a file without writing to it. */
  private static void stretch(Path file, long bytes) throws IOException {
    try (RandomAccessFile sparse = new RandomAccessFile(file.toFile(), "rw")) {
      sparse.setLength(bytes);
    }
  }

  private Path npy(String name, String shape) throws IOException {
    String header =
        "%-118s".formatted("{'descr': '|u1', 'fortran_order': False, 'shape': " + shape + "}");
    return Files.writeString(folder.resolve(name), "\u0093NUMPY\1\0v\0" + header, ISO_8859_1);
  }

  private static String doubling(String leaf, int times) {
    return IntStream.range(1, times)
        .mapToObj(i -> "k%s: &k%s [*k%s, *k%s]\n".formatted(i, i, i - 1, i - 1))
        .collect(Collectors.joining("", "k0: &k0 " + leaf + "\n", ""));
  }

  private static String names(int count, String between) {
    return IntStream.range(0, count).mapToObj(i -> "x" + i).collect(Collectors.joining(between));
  }

  private void expectOfFormula(String outcome, String type, int count, String terms)
      throws IOException {
    String declared = names(count, ": " + type + ", ") + ": " + type;
    expect(
        outcome,
        "yaml",
        "variables: {y: real, %s}\nconditionals: [{formula: 'y ~ %s', family: normal}]"
            .formatted(declared, terms));
  }

  @Test
  void whatIsPastALimitIsRefusedInASmallHeap() throws IOException, InterruptedException {
    stretch(expect("at most 256 MiB", "yaml", ""), TextFile.MAX_BYTES + 1);
    stretch(expect("at most 4096 MiB", "csv", ""), CsvFile.MAX_BYTES + 1);
    expect("nested more than 64", "yaml", "[".repeat(1_000_000));
    expect("nested more than 64", "yaml", "- ".repeat(1_000_000));
    expect("counting what aliases repeat", "yaml", doubling("0", 60));
    expect("aliases repeat more than 256 MiB", "yaml", doubling("x".repeat(100_000), 15));
    expect("more than 10000000 values", "yaml", "[" + "0,".repeat(YamlFile.MAX_VALUES + 1) + "0]");
    expect("has no anchor before it", "yaml", "a: &a [*a]");
    for (String opening : List.of("(", "-", "2^", "exp(")) {
      expect(
          "nested more than 100",
          "yaml",
          TWO + "{of: a, log_density: '" + opening.repeat(100_000) + "a'}");
    }
    expectOfFormula("nested more than 100", "real", 1, "(".repeat(100_000));
    expectOfFormula("at most 100000 terms", "real", 60, names(60, "*"));
    expectOfFormula("at most 100000 terms", "real", 60, ".^60");
    expectOfFormula("at most 10000000 factors", "real", 200, ".^2 + ".repeat(1000) + "x0");
    expectOfFormula("at most 64 factors", "real", 100, names(100, ":"));
    expectOfFormula("at most 100000 coefficients", "[p, q, r]", 40, names(40, ":"));
    expect(
        "the limit is 134217728",
        "yaml",
        "variables: {%s: binary}\nconditionals: [{of: [%s], table: [1]}]"
            .formatted(names(40, ": binary, "), names(40, ", ")));
    expect(
        "sites, not 99999 x 99999",
        "yaml",
        "lattice: {family: bernoulli, rows: 99999, cols: 99999, alpha: 0}");
    expect("before all 2000000000 variables", "uai", "MARKOV 2000000000 2 2");
    expect("before all 2000000000 tables", "uai", "MARKOV 1 2 2000000000 1 0");
    expect("before all 1073741824 entries", "uai", "MARKOV 2 32768 32768 1 2 0 1 1073741824 1 1");
    expect("from 1 to 1048576", "uai", "MARKOV 1 2000000000 0");
    String graph =
        "network: {family: bernoulli, intercepts: 0, beta: 1, graph: {style: row, file: %s}}";
    expect(
        "record 2 of 2000000000",
        "yaml",
        graph.formatted(write("many.gal", "2000000000\n1 0\n").getFileName()));
    expect(
        "all 2000000000 neighbours",
        "yaml",
        graph.formatted(write("close.gal", "2\n1 2000000000\n2").getFileName()));
    expect(
        "but the file has 0",
        "yaml",
        SLOPES.formatted(npy("bare.npy", "(10000, 10000)").getFileName()));
    stretch(npy("vast.npy", "(16384, 16384)"), 128 + (1L << 28));
    expect("may have 134217728 cells", "yaml", SLOPES.formatted("vast.npy"));
    stretch(npy("wrong.npy", "(8192, 8192)"), 128 + (1L << 26));
    expect("call for [2]", "yaml", TWO + "{of: a, table: {file: wrong.npy}}");
    expect("over 131072 cells", "csv", "a,".repeat(2_000_000));
    expect("over 65536 characters", "csv", "a,b\n1,\"" + "x".repeat(4_000_000));
    // Within the limits, a file may be larger than the heap.
    String row = "0.1234567890123456789012345678901234567890,".repeat(19) + "1\n";
    expect("rows: 90000", "csv", names(20, ",") + "\n" + row.repeat(90_000));
    assertThat(ChildJvm.run(LimitsTest.class, folder, "-Xmx64m", "-XX:TieredStopAtLevel=1"))
        .zipSatisfy(expected.values(), (outcome, part) -> assertThat(outcome).contains(part));
  }

  @Test
  void formulasAndTermsHaveALongest() {
    Variables none = Variables.of(List.of());
    String sum = "1+".repeat(ExpressionParser.MAX_LENGTH / 2) + "1";
    assertThatThrownBy(() -> ExpressionParser.parse(sum, none))
        .hasMessageContaining("at most 16777216 characters");
    assertThatThrownBy(() -> new TermNames(Set.of(), Map.of()).meanings("a:".repeat(30_000)))
        .hasMessageContaining("at most 1000 characters");
  }

  @Test
  void theLargestFullFactorialFormulaIsExpanded() {
    List<String> names = List.of(names(16, " ").split(" ", -1));
    Levels two = Levels.of(List.of("p", "q"));
    Variables variables =
        Variables.of(names.stream().map(name -> new Variable(name, two, false)).toList());
    assertThat(Design.of(ModelFormula.parse("y ~ " + names(16, "*"), names), variables).columns())
        .hasSize(1 << 16);
  }
}
