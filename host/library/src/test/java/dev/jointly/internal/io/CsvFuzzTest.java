package dev.jointly.internal.io;

import static dev.jointly.Assemblies.assemble;
import static org.assertj.core.api.Assertions.assertThat;

import dev.jointly.BruteForce;
import dev.jointly.Fuzz;
import dev.jointly.Model;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Variable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.random.RandomGenerator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Random tables, saved in random layouts by a writer that shares no code with the readers. */
class CsvFuzzTest extends FileTestBase {
  private static double[][] values(RandomGenerator random, int rows, int width) {
    double[][] values = new double[rows][width];
    for (double[] row : values) {
      Arrays.setAll(
          row,
          _ ->
              switch (random.nextInt(5)) {
                case 0 -> Double.NaN;
                case 1 -> random.nextInt(2);
                case 2 -> (double) random.nextInt(-9999, 9999) / 100;
                default -> random.nextGaussian();
              });
    }
    return values;
  }

  private static String saved(RandomGenerator random, List<String> names, double[][] values) {
    String separator = Fuzz.pick(random, ",", ", ", ";", "\t", " ", "   ");
    boolean spaced = separator.isBlank() && !separator.equals("\t");
    char mark = separator.startsWith(",") || random.nextBoolean() ? '.' : ',';
    String missing = spaced || names.isEmpty() ? "NA" : Fuzz.pick(random, "NA", "nan", "#N/A");
    String trailing = spaced || random.nextInt(4) > 0 ? "" : separator;
    boolean rowNames = !names.isEmpty() && random.nextBoolean();
    List<String> lines = new ArrayList<>();
    if (!names.isEmpty()) {
      lines.add(
          Fuzz.pick(random, "", "", "Survey of May", "# one\n# two", "Survey" + trailing + "\n"));
      String corner =
          rowNames && (!trailing.isEmpty() || random.nextBoolean()) ? "\"\"" + separator : "";
      lines.add(
          names.stream()
              .map(name -> '"' + name.replace("\"", "\"\"") + '"')
              .collect(Collectors.joining(separator, corner, trailing)));
    }
    for (int r = 0; r < values.length; r++) {
      lines.add(
          DoubleStream.of(values[r])
              .mapToObj(x ->
                  Double.isNaN(x) ? missing : Double.toString(x).replace('.', spaced ? '.' : mark))
              .collect(
                  Collectors.joining(
                      separator, rowNames ? "\"" + (r + 1) + '"' + separator : "", trailing)));
      if (random.nextInt(9) == 0) {
        lines.add(Fuzz.pick(random, "", "  "));
      }
    }
    return Fuzz.pick(random, "", "\uFEFF")
        + String.join("\n", lines).replace("\n", Fuzz.pick(random, "\n", "\r\n", "\r"))
        + Fuzz.pick(random, "", "\n", "\n\n");
  }

  @Test
  void dataAndGridsComeBackFromAnyLayout() {
    Fuzz.trials(
        200,
        random -> {
          List<String> names =
              Fuzz.names(random, random.nextInt(3, 6)).stream().map(name -> "v" + name).toList();
          double[][] values = values(random, random.nextInt(1, 12), names.size());
          String text = saved(random, names, values);
          DataTable table = DataTable.read(write("data.csv", text), List.of());
          assertThat(table.names()).as(text).isEqualTo(names);
          for (int c = 0; c < names.size(); c++) {
            int column = c;
            assertThat(table.numbers(names.get(c)))
                .as(text)
                .isEqualTo(Stream.of(values).mapToDouble(row -> row[column]).toArray());
          }
          String grid = saved(random, random.nextBoolean() ? names : List.of(), values);
          assertThat(Arrays.deepToString(SiteGrid.numbers(write("grid.csv", grid))))
              .as(grid)
              .isEqualTo(Arrays.deepToString(values));
        });
  }

  @Test
  void damagedFilesAreRefusedOrLoseNoRow() {
    String clean = "a,b,note\n" + "0,1.5,x\n1,NA,\"y, z\"\n".repeat(6);
    Fuzz.trials(
        300,
        random -> {
          String text = Fuzz.damaged(clean, ",;\"'#\n\r\t -01e./a\0", random);
          Path file = write("data.csv", text);
          Fuzz.unlessRefused(() -> DataTable.read(file, List.of()))
              .ifPresent(table -> assertThat(table.rows()).as(text).isBetween(7, 16));
          Fuzz.unlessRefused(() -> SiteGrid.read(file));
          Fuzz.unlessRefused(() -> GraphFile.read(file, List.of("a", "b")));
          Fuzz.unlessRefused(() -> DataFile.read(file, List.of("b")));
        });
  }

  private static List<Variable> variables(RandomGenerator random) {
    return Fuzz.names(random, random.nextInt(1, 4)).stream()
        .map(name ->
            new Variable(
                name,
                random.nextInt(4) == 0
                    ? Levels.of(List.of("-1", "+2"))
                    : Levels.of(Fuzz.names(random, 2)),
                false))
        .toList();
  }

  /** What a spreadsheet would run: a cell that starts like a formula, and is no number. */
  private static void assertInert(Path file) throws IOException {
    Pattern cell = Pattern.compile("\"(?:[^\"]|\"\")*+\"|[^,\\n]+");
    assertThat(cell.matcher(Files.readString(file)).results().map(MatchResult::group))
        .isNotEmpty()
        .noneMatch(text -> text.matches("(?s)\"?[-+=@].*") && !text.matches("-1|\\+2"));
  }

  @Test
  void writtenNamesStayTextAndComeBack() {
    Fuzz.trials(
        150,
        random -> {
          List<Variable> axes = variables(random);
          Variables variables = Variables.of(axes);
          Given none = Given.none(variables);
          double[][] draws = new double[4][axes.size()];
          Arrays.setAll(
              draws, r -> IntStream.range(0, axes.size()).mapToDouble(v -> (r + v) % 2).toArray());
          Path file = folder.resolve("draws.csv");
          DrawsFile.write(
              file,
              axes,
              IntStream.range(0, axes.size())
                  .<IntToDoubleFunction>mapToObj(v -> r -> draws[r][v])
                  .toList(),
              4);
          String text = Files.readString(file);
          assertInert(file);
          assertThat(PointsFile.read(file, variables, none).points()).as(text).isDeepEqualTo(draws);
          DataTable table = DataTable.read(file, List.of());
          for (int v = 0; v < axes.size(); v++) {
            DataTable.Column column = table.column(axes.get(v).name());
            assertThat(axes.get(v).coordinate(column.text(column.cells()[1])))
                .as(text)
                .isEqualTo(draws[1][v]);
          }
          Path filled = folder.resolve("filled.csv");
          IncompleteFile.read(file, variables, none).write(filled, 0, (_, _, _) -> 0);
          assertInert(filled);
          assertThat(PointsFile.read(filled, variables, none).points())
              .as(text)
              .isDeepEqualTo(draws);
        });
  }

  @Test
  void namesInModelFilesAndGridsComeBack() {
    Fuzz.trials(
        100,
        random -> {
          List<Variable> axes = variables(random);
          double[] chances = random.doubles(1L << axes.size(), 1, 2).toArray();
          double total = DoubleStream.of(chances).sum();
          Arrays.setAll(chances, cell -> chances[cell] / total);
          GridFile.write(folder.resolve("grid.csv"), axes, chances);
          assertInert(folder.resolve("grid.csv"));
          List<String> names = axes.stream().map(Variable::name).toList();
          Path file = folder.resolve("model.yaml");
          new ModelWriter(
                  "",
                  axes,
                  List.of(),
                  Map.of(),
                  List.of(Map.of("of", names, "table", Map.of("file", "grid.csv"))))
              .write(file);
          Model model = Model.read(file);
          assertThat(model.variables()).extracting(Variable::name).isEqualTo(names);
          assertThat(model.variables())
              .extracting(Variable::levelNames)
              .isEqualTo(axes.stream().map(Variable::levelNames).toList());
          BruteForce.assertWeights(
              assemble(model),
              y -> Math.log(chances[IntStream.of(y).reduce(0, (cell, level) -> 2 * cell + level)]));
        });
  }
}
