package dev.jointly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.error.BadInputException;
import dev.jointly.variable.Variable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The estimates are those of R's {@code lm} and {@code glm} on {@link #data}, and each expected
 * value is that fit's {@code predict} at {@link #POINT}.
 */
class RegressionReadingsTest {
  private static final Jointly JOINTLY = Jointly.open(Settings.defaults().withBackend("scalar"));
  private static final Map<String, String> POINT =
      Map.of("x", "0.5", "k", "2", "e", "3", "h", "1", "k2", "1", "k3", "2");
  private static final String HEADER = "response,family,term,estimate,sigma";

  @TempDir Path folder;

  @AfterAll
  static void close() {
    JOINTLY.close();
  }

  private Path data() throws IOException {
    StringBuilder text = new StringBuilder("x,k,e,k2,k3,y,h,s,c\n");
    for (int i = 1; i <= 60; i++) {
      double x = (i * 37 % 41 - 20) / 10.0;
      int k = i % 3 + 1;
      int e = i * 7 % 5 + 1;
      double y = x + (k == 2 ? 2 : 0) + (i * 53 % 29 - 14) / 10.0;
      boolean high = i * 29 % 31 / 10.0 - 1.5 + x / 2 > 0;
      int c = e * (i * 13 % 7 + (x > 0 ? 3 : 0)) / 3;
      text.append(
          "%s,%s,%s,%s,%s,%s,%s,%s\n"
              .formatted(x, k, e, i * 11 % 7, i * 5 % 4, y, high ? "2,yes" : "1,no", c));
    }
    return Files.writeString(folder.resolve("data.csv"), text);
  }

  /** A table of one regression, with its terms as name=estimate, and perhaps further columns. */
  private Path table(String response, String family, String terms, double sigma, String... more)
      throws IOException {
    StringBuilder text = new StringBuilder(HEADER);
    StringBuilder rest = new StringBuilder();
    for (int i = 0; i < more.length; i += 2) {
      text.append(',').append(more[i]);
      rest.append(",\"").append(more[i + 1].replace("'", "\"\"")).append('"');
    }
    for (String term : terms.split(" ", -1)) {
      text.append(
          "\n\"%s\",%s,%s,%s%s"
              .formatted(
                  response.replace("'", "\"\""), family, term.replace('=', ','), sigma, rest));
    }
    return Files.writeString(folder.resolve("table.csv"), text);
  }

  private Marginals.Marginal predicted(Regressions table) {
    table.write(folder.resolve("model.yaml"));
    Map<String, String> given = new HashMap<>(POINT);
    List<Variable> all = table.variables();
    given.keySet().retainAll(all.stream().skip(1).map(Variable::name).toList());
    return JOINTLY
        .joint(
            Model.read(folder.resolve("model.yaml")),
            JointOptions.defaults().withGiven(given).withOrder(List.of(all.getFirst().name())))
        .marginals()
        .of(all.getFirst().name());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          (Intercept)=0.508777511796 x=1.0516306767 h=0.121467163899 | 1.15874 | 1.15606
          (Intercept)=0.205 k2=1.735 k3=-0.235 | 1.470407 | 1.94
          (Intercept)=0.659335556696 k2=-0.0188216179237 k3=0.0680861980503 | 1.722532 | 0.7766863
          (Intercept)=0.705 k1=-0.5 k2=1.235 | 1.470407 | 1.94
          (Intercept)=0.705 k1=0.8675 k2=-0.3675 | 1.470407 | 1.94
          (Intercept)=0.705 k.L=-0.166170093579 k.Q=-1.51255991617 | 1.470407 | 1.94
          (Intercept)=-0.03 k1=0.235 k2=1.97 | 1.470407 | 1.94
          (Intercept)=0.686169013125 k1=-0.433661410035 k2=1.10005105445 k1:x=1.05572451312 k2:x=1.09842808873 k3:x=0.905079431043 | 0.8520458 | 2.335434
          (Intercept)=0.722198198198 x=1.02051051051 | 1.282834 | 1.232453
          """)
  void theDataSayWhatATermIs(String terms, double sigma, double mean) throws IOException {
    // In turn: 1 and 2 as numbers, levels, columns, sum, Helmert, polynomial and SAS contrasts, a
    // term with every level, and a fit to the first 35 rows.
    Regressions table = Regressions.read(table("y", "gaussian", terms, sigma), data());
    assertThat(predicted(table).mean()).isCloseTo(mean, within(1e-5));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '#',
      textBlock =
          """
          factor(h)         | (Intercept)=-0.0111565533268 x=0.782007445511   | 2   | 0.5938362
          s                 | (Intercept)=-0.00997612225853 x=0.482425408403  | yes | 0.5914345
          s                 | (Intercept)=-0.429093863357 x=0.53158753691     | yes | 0.5723013
          s                 | (Intercept)=-0.414556465551 x=-0.570092345663   | no  | 0.3915148
          s[no]             | Intercept=-0.414556465551 x=-0.570092345663     | no  | 0.3915148
          s                 | (Intercept)=0.0111565533268 x=-0.782007445511   | no  | 0.4061638
          relevel(s, 'yes') | (Intercept)=0.0111565533268 x=-0.782007445511   | no  | 0.4061638
          s                 | (Intercept)=-0.01 x=0.482                       | yes | 0.5913426
          """)
  void theDataSayTheLinkAndTheLevel(String response, String terms, String level, double chance)
      throws IOException {
    // In turn: logit, probit, cloglog of each level, logit of the first, and a rounded probit.
    Regressions table = Regressions.read(table(response, "binomial", terms, 1), data());
    assertThat(predicted(table).probability(level)).isCloseTo(chance, within(1e-6));
  }

  @Test
  void aResponseOfOnesAndTwosKeepsThoseValuesAsAPredictor() throws IOException {
    Path table =
        table("y", "gaussian", "1=0.508777511796 x=1.0516306767 h=0.121467163899", 1.15874);
    Files.writeString(
        table,
        Files.readString(table) + "\nfactor(h),binomial,1,-0.011,\nfactor(h),binomial,x,0.782,");
    assertThat(predicted(Regressions.read(table, data())).mean()).isCloseTo(1.15606, within(1e-5));
    assertThatThrownBy(() -> Regressions.read(table)).hasMessageContaining("two values of h");
  }

  @Test
  void aLinkUnderWhichTheMeansOverflowReproducesNothing() throws IOException {
    Path data =
        Files.writeString(folder.resolve("large.csv"), "y,x\n410,1\n398,2\n431,3\n440,4\n436,5\n");
    Regressions table = Regressions.read(table("y", "gaussian", "1=391.25 x=10.75", 12), data);
    assertThat(table.text()).contains("391.25 + 10.75*x").doesNotContain("exp(");
  }

  @Test
  void aWeightedFitHasTheDeviationOfTheMeanWeight() throws IOException {
    Path table = table("y", "gaussian", "(Intercept)=0.687718561384 x=1.06479768753", 2.021262);
    Marginals.Marginal y = predicted(Regressions.read(table, data()));
    assertThat(y.mean()).isCloseTo(1.220117, within(1e-5));
    assertThat(y.sd()).isCloseTo(1.166976, within(1e-5));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          c | poisson  | 1=0.278779320474 x=0.282369114933  | 1 | an offset such as log(e)
          c | poisson  | 1=0.3 x=0.25                       | 1 | an offset such as log(e)
          s | binomial | 1=-0.311415054298 x=0.76029097002 | 1 | a multiple of e
          s | binomial | 1=0.00588501399838 x=0.670250896669 | 1 | the cauchit link
          y | gaussian | 1=0.705 k.L=-1.39300035894 k.Q=0.612372435696 | 1.470407 | levels and contrasts
          y | gaussian | 1=0.71 x=-3.1                      | 1.2 | under any reading
          y | gaussian | 1=0.71 x=1.1                       | 40  | the sigma of y is 40
          s | binomial | 1=0.14 x=-0.31                     | 1 | nor settle
          """)
  void whatTheDataDoNotBearOutIsRefused(
      String response, String family, String terms, double sigma, String message)
      throws IOException {
    Path table = table(response, family, terms, sigma);
    assertThatThrownBy(() -> Regressions.read(table, data()))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("table.csv:2: ", message);
  }

  @Test
  void theLinkThatIsAssumedIsNamed() throws IOException {
    Path table = table("s", "binomial", "1=0.0513 x=0.8731", 1);
    for (Regressions read : List.of(Regressions.read(table), Regressions.read(table, data()))) {
      assertThat(read.notes().toString()).contains("logit link is assumed", "none is assumed");
    }
  }

  @Test
  void aTableThatStatesItsModelNeedsNoData() throws IOException {
    Path count = table("c", "poisson", "1=0.278779320474 x=0.282369114933", 1, "offset", "log(e)");
    for (Regressions table : List.of(Regressions.read(count), Regressions.read(count, data()))) {
      assertThat(predicted(table).mean()).isCloseTo(4.56572, within(1e-5));
    }
    Path first =
        table(
            "s",
            "binomial",
            "1=-0.414556465551 x=-0.570092345663",
            1,
            "link",
            "cloglog",
            "levels",
            "{'s': ['yes', 'no']}");
    for (Regressions table : List.of(Regressions.read(first), Regressions.read(first, data()))) {
      assertThat(predicted(table).probability("no")).isCloseTo(0.3915148, within(1e-6));
    }
    Path ordered =
        table(
            "y",
            "gaussian",
            "1=0.705 k.L=-1.39300035894 k.Q=0.612372435696",
            1.470407,
            "levels",
            "{'k': ['2', '1', '3']}",
            "contrasts",
            "{'k': {'.L': [-0.70710678, 0, 0.70710678], '.Q': [0.40824829, -0.81649658,"
                + " 0.40824829]}}");
    for (Regressions table :
        List.of(Regressions.read(ordered), Regressions.read(ordered, data()))) {
      assertThat(predicted(table).mean()).isCloseTo(1.94, within(1e-5));
    }
  }

  @Test
  void anOffsetChangesSignWithTheRestOfThePredictor() throws IOException {
    Path table =
        table("s[no]", "binomial", "1=0.2", 1, "offset", "x", "levels", "{'s': ['no', 'yes']}");
    assertThat(predicted(Regressions.read(table)).probability("no"))
        .isCloseTo(1 / (1 + Math.exp(-0.7)), within(1e-12));
  }

  @Test
  void aFactorHasOnlyTheLevelsThatEveryFitHad() throws IOException {
    Path table =
        Files.writeString(
            folder.resolve("table.csv"),
            """
            response,family,term,estimate,levels
            c,poisson,gb,1,"{g: [a, b, z]}"
            c,poisson,gz,2,
            n,poisson,gb,3,"{g: [a, b]}"
            """);
    assertThat(Regressions.read(table).variables().getLast().levelNames())
        .containsExactly("a", "b");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '#',
      textBlock =
          """
          weight(kg)   | weight(kg)
          `weight(kg)` | weight(kg)
          Q('a b')     | a b
          size[cm]     | size[cm]
          """)
  void aResponseMayHaveAnOddName(String written, String name) throws IOException {
    Regressions table = Regressions.read(table(written, "gaussian", "1=1 x=2", 1));
    assertThat(table.variables().getFirst().name()).isEqualTo(name);
    assertThat(predicted(table).mean()).isCloseTo(2, within(1e-6));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          y,gaussian,factor(k)1,1,1,,                              | the number of a contrast
          y,gaussian,factor(x > 1)TRUE,1,1,,                       | cannot be rebuilt
          y,gaussian,"factor(k, labels = 3:1)2",1,1,,              | replace its values
          "factor(s, labels = 1:0)",binomial,y,1,,,"{s: [1, 0]}"   | replace its values
          logit(y),gaussian,x,1,1,,;x,gaussian,y,1,1,,             | is not a variable
          y,gaussian,s[T.yes],1,1,,;s,binomial,y,1,,,              | two values of s
          "relevel(s, 2)",binomial,y,1,,,                          | two values of s
          s,binomial,y,1,,cauchit,                                 | cannot be imported
          s,binomial,y,1,,logit,;s,binomial,x,1,,probit,           | another link
          s,binomial,y,1,,,"{s: [a, b, c]}"                        | needs two values
          s,binomial,y,1,,,no/yes                                  | must be a JSON object
          y,gaussian,1,1,1,,"{k: [0, 1]}";y,gaussian,k0,1,1,,;y,gaussian,k1,1,1,, | rename it
          """)
  void withoutDataWhatIsAmbiguousIsRefused(String rows, String message) throws IOException {
    Path table =
        Files.writeString(
            folder.resolve("table.csv"), HEADER + ",link,levels\n" + rows.replace(';', '\n'));
    assertThatThrownBy(() -> Regressions.read(table))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }
}
