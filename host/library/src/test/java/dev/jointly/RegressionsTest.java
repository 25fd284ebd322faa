package dev.jointly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.error.BadInputException;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.oddsratio.Conflict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RegressionsTest {
  private static final String HEADER = "response,family,term,estimate,std.error,sigma\n";
  private static final String DATA =
      """
      "","age","bmi","hyp","chl","visits"
      "1","20-39",22,"no",180,0
      "2","40-59",NA,"yes",200,3
      "3","60:99",27,NA,,2
      """;
  private static final String IN_R =
      """
      chl,gaussian,(Intercept),75.5,20,24.5
      chl,gaussian,age40-59,2.5,1,24.5
      chl,gaussian,hypyes,5,2,24.5
      chl,gaussian,I(bmi^2),0.1,0.3,24.5
      chl,gaussian,age60:99:bmi,-9,4,24.5
      chl,gaussian,log(bmi),3,1,24.5
      hyp,binomial,chl,0.01,0.02,NA
      visits,poisson,hypyes,0.2,0.1,NA
      """;

  @TempDir Path folder;

  private Path file(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }

  private Regressions read(String table) throws IOException {
    return Regressions.read(file("table.csv", table), file("data.csv", DATA));
  }

  private Model model(Regressions table) {
    table.write(folder.resolve("model.yaml"));
    return Model.read(folder.resolve("model.yaml"));
  }

  @Test
  void writesAModelWithTypesMeansAndStandardErrors() throws IOException {
    Regressions table = read(HEADER + IN_R);
    assertThat(table.text())
        .contains(
            "hyp: [\"no\", \"yes\"]",
            "visits: count",
            "bmi: positive",
            "chl: 190",
            "visits: 2",
            "sd: 24.5",
            "0.1*bmi^2",
            "\"bmi^2\": 0.3");
    assertThat(table.notes()).contains("hyp: yes counts as 1, and no as 0.");
    List<Conflict> conflicts = model(table).check().conflicts();
    assertThat(conflicts)
        .extracting(c -> c.term().orElseThrow())
        .containsExactly("(hyp == 'yes')*visits", "chl*(hyp == 'yes')");
    double variance = 24.5 * 24.5;
    assertThat(conflicts.getLast().z().orElseThrow())
        .isCloseTo((0.01 - 5 / variance) / Math.hypot(0.02, 2 / variance), within(1e-12));
  }

  @Test
  void statsmodelsSpellsTheSameModel() throws IOException {
    String table =
        IN_R.replace("(Intercept)", "Intercept")
            .replace("age40-59", "C(age)[T.40-59]")
            .replace("age60:99", "age[T.60:99]")
            .replace("hypyes", "hyp[T.yes]")
            .replace("bmi^2", "bmi ** 2")
            .replace("log(", "np.log(");
    assertThat(read(HEADER + table).text()).isEqualTo(read(HEADER + IN_R).text());
  }

  @Test
  void aRegressionOfTheFirstLevelChangesSign() throws IOException {
    assertThat(read(HEADER + "hyp[no],binomial,chl,0.002,,\n").text())
        .contains("logit: \"-0.002*chl\"");
  }

  @Test
  void aFactorWhoseLevelsWereReversedKeepsItsOrder() throws IOException {
    assertThat(read(HEADER + "hyp,binomial,chl,0.001,,\nchl,gaussian,hypno,170,,20\n").text())
        .contains("hyp: [\"yes\", \"no\"]");
  }

  @Test
  void aTableAsPeopleSaveItReadsTheSame() throws IOException {
    String saved =
        "\uFEFFMy fits, from Tuesday\r\n\r\n"
            + (HEADER.toUpperCase(Locale.ROOT) + "\n" + IN_R)
                .replace(',', ';')
                .replaceAll("(\\d)\\.(\\d)", "$1,$2")
                .replaceAll("(?m)^", ";")
                .replace("\n", "\r\n");
    assertThat(read(saved).text()).isEqualTo(read(HEADER + IN_R).text());
    String numbered = HEADER.replace("\n", ",\n") + IN_R.replace("\n", ",7\n");
    assertThat(read(numbered).text()).isEqualTo(read(saved).text());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '#',
      textBlock =
          """
          chl,gaussian,"poly(bmi, 2)1",1,1,200        | table.csv:3: the term 'poly(bmi, 2)1': poly() is built from the data
          chl,gaussian,"splines::ns(bmi, 2)1",1,1,200 | ns() is built from the data
          chl,gaussian,age.L,1,1,200                  | all the columns of known contrasts
          chl,gaussian,"C(age, Sum)[S.20-39]",1,1,200 | all the columns of known contrasts
          chl,gaussian,I(bmi > 25)TRUE,1,1,200        | make it a column of the data
          chl,gaussian,age80-99,1,1,200               | neither a column
          chl,gaussian,bmj,1,1,200                    | did you mean 'bmi'
          chl,gaussian,hypyes:bmi,1,1,200             | has it already
          chl,gaussian,I(chl^2),1,1,200               | predictor of itself
          chl,gaussian,bmi,1,1,2                      | another sigma
          chl,gaussian,bmi,1,-1,200                   | must be above 0
          chl,gaussian,bmi,one,1,200                  | 'one' is not a number
          bmi,gaussian,chl,1,1,NA                     | bmi has no sigma
          bmi,Gamma,chl,1,1,200                       | unknown family
          age,binomial,chl,1,1,NA                     | needs two values
          hyp,gaussian,chl,1,1,200                    | must hold numbers
          log(bmi),gaussian,chl,1,1,200               | is not a variable
          """)
  void whatCannotBeRebuiltIsRefusedByName(String row, String message) {
    assertThatThrownBy(() -> read(HEADER + "chl,gaussian,bmi:hypyes,1,1,200\n" + row + "\n"))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void withoutDataALevelIsNeverTakenForACovariate() throws IOException {
    Path table = file("table.csv", HEADER + "chl,gaussian,hypyes,1,,1\nhyp,binomial,chl,1,,\n");
    assertThatThrownBy(() -> Regressions.read(table)).hasMessageContainingAll("hypyes", "--data");
    Path bracketed =
        file("table.csv", HEADER + "chl,gaussian,hyp[T.yes],1,,1\nhyp[no],binomial,chl,-1,,\n");
    assertThat(model(Regressions.read(bracketed)).check().verdict())
        .isEqualTo(Compatibility.Verdict.COMPATIBLE);
  }
}
