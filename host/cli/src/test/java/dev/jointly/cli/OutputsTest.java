package dev.jointly.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutputsTest {
  private static final Map<String, String> INPUTS =
      Map.of(
          "m.yaml",
          "network: {family: bernoulli, intercepts: {file: a.csv}, beta: 1, graph: {file: g.gal,"
              + " style: binary}}",
          "a.csv",
          "1\n-1\n",
          "g.gal",
          "2\n1 1\n2\n2 1\n1\n",
          "d.csv",
          "x1,x2\n0,1\n1,1\n1,0\n0,0\n",
          "t.yaml",
          "{variables: {v: binary}, conditionals: [{of: v, table: {file: p.csv}}]}",
          "p.csv",
          "v,p\n0,0.25\n1,0.75\n",
          "s.yaml",
          "threads: 1\n",
          "e.evid",
          "0\n",
          "grid.csv",
          "0,1\n1,1\n",
          "cover.csv",
          "3,1\n2,5\n");

  private Path folder;

  @BeforeEach
  void writeInputs(@TempDir Path temporary) throws IOException {
    folder = temporary;
    for (Map.Entry<String, String> input : INPUTS.entrySet()) {
      Files.writeString(folder.resolve(input.getKey()), input.getValue());
    }
    Files.createDirectories(folder.resolve("in/deep"));
    Files.createSymbolicLink(folder.resolve("deep"), Path.of("in/deep"));
    Files.createSymbolicLink(folder.resolve("soft.csv"), Path.of("a.csv"));
    Files.createSymbolicLink(folder.resolve("dangling"), Path.of("new.yaml"));
    Files.createSymbolicLink(folder.resolve("loop"), Path.of("loop"));
    Files.createLink(folder.resolve("hard.csv"), folder.resolve("a.csv"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          sample #m.yaml -o #m.yaml                                    | would replace the model
          sample #m.yaml -o #a.csv                                     | would replace an input
          sample #m.yaml -o #soft.csv                                  | would replace an input
          sample #m.yaml -o #hard.csv                                  | would replace an input
          sample #m.yaml -o #deep/../../g.gal                          | would replace an input
          sample #m.yaml --fill #d.csv -o #d.csv                       | the file of --fill
          sample #m.yaml --config #s.yaml -o #s.yaml                   | would replace an input
          sample @alarm.uai --evidence #e.evid -o #e.evid              | the file of --evidence
          grid #m.yaml --over x1 -o #a.csv                             | would replace an input
          gibbs #t.yaml --order v -o #p.csv                            | would replace an input
          repair #t.yaml -o #p.csv                                     | would replace an input
          repair #t.yaml --nearest --data #d.csv -o #d.csv             | the file of --data
          check #t.yaml --report #p.csv                                | would replace an input
          marginals #m.yaml --report #in/../m.yaml                     | would replace the model
          density #m.yaml --at #d.csv --checkpoint #d.csv              | the file of --at
          import #d.csv -o #d.csv                                      | would replace the table
          fit network #d.csv --graph #g.gal -o #g.gal                  | the file of --graph
          fit lattice #grid.csv --covariates c=FOLDER/cover.csv -o #cover.csv | would replace an input
          fit joint #t.yaml #d.csv --report #d.csv                     | would replace the data
          fit network #d.csv -o #new.yaml --report #dangling           | name the same file
          fit network #d.csv -o #deep/x --checkpoint #in/deep/x        | name the same file
          repair #t.yaml -o #new.yaml --report #./new.yaml             | name the same file
          check #t.yaml --report #nowhere/page.html                    | folder does not exist
          check #t.yaml --report #loop                                 | form a loop
          """)
  void anOutputThatWouldDoHarmIsRefused(String line, String message) {
    Run run = Run.of(folder, line.replace("FOLDER", folder.toString()));

    assertThat(run.err()).contains(message);
    assertThat(run.status()).isEqualTo(2);
    INPUTS.forEach((name, text) -> assertThat(folder.resolve(name)).hasContent(text));
    assertThat(folder.resolve("new.yaml")).doesNotExist();
  }

  @Test
  void aCommandMayReadBackWhatItWrote() {
    Run run = Run.of(folder, "repair #t.yaml -o #new.yaml.gz --report #page.html");

    assertThat(run.status()).as(run.err()).isZero();
    assertThat(folder.resolve("page.html")).content().doesNotContain("left out");
  }

  @Test
  void latentMeansKeepTheRowsOfTheFile() throws IOException {
    List<String> rows = List.of("1,2", "0,1", ",", "", "1,0", "0,3", ",", "1,5", "0,2");
    Files.writeString(folder.resolve("y.csv"), "y,x\n" + String.join("\n", rows));

    Run run = Run.of(folder, "fit latent-probit #y.csv --binary y -n 100 --latent #xi.csv");

    assertThat(run.status()).as(run.err()).isZero();
    assertThat(Files.readAllLines(folder.resolve("xi.csv")).stream().skip(1))
        .map(line -> line.replaceFirst(",-.*", " below").replaceFirst(",[0-9].*", " above"))
        .containsExactly(
            "1 above", "2 below", "3,", "4 above", "5 below", "6,", "7 above", "8 below");
  }

  @ParameterizedTest
  @CsvSource({"1, n/a", "0, refused", "yes, N/A", "yes, ?", "Yes, yes", "1, 99", "0, -1"})
  void aMarkForAMissingValueIsNoLevel(String value, String mark) throws IOException {
    Files.writeString(folder.resolve("f.csv"), "x1,x2\n%s,NA\n%s,1\n".formatted(value, mark));

    Run run = Run.of(folder, "sample #m.yaml --fill #f.csv -o #filled.csv");

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains("f.csv: x1 has only", "'" + mark + "'");
  }

  @ParameterizedTest
  @CsvSource({"1, 2", "-1, 1", "no, yes", "0, 1+", "none, some"})
  void otherCodingsAreRead(String zero, String one) throws IOException {
    Files.writeString(folder.resolve("f.csv"), "x1,x2\n%s,NA\n%s,1\n".formatted(one, zero));

    Run run = Run.of(folder, "sample #m.yaml --fill #f.csv -o #filled.csv");

    assertThat(run.out()).contains("x1: " + one + " counts as 1");
  }
}
