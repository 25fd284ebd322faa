package dev.jointly.internal.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jointly.Model;
import dev.jointly.error.BadInputException;
import dev.jointly.model.ModelBuilder;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.oddsratio.Compatibility.Verdict;
import dev.jointly.oddsratio.Conflict;
import dev.jointly.variable.Range;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FamilyCheckTest {
  private static Compatibility normals(String... meansAndSds) {
    ModelBuilder<Model> builder =
        Model.builder()
            .real("x", "y", "z")
            .covariate("g", "A", "B")
            .parameters("a", "b", "c", "d", "s", "t");
    for (int v = 0; v < 3; v++) {
      String[] parts = meansAndSds[v].split(";", -1);
      builder.of("xyz".substring(v, v + 1)).normal(parts[0], parts.length > 1 ? parts[1] : "1");
    }
    return builder.build().check();
  }

  @Test
  void constraintsTieCoefficients() {
    Compatibility result = normals("c + a*y; s", "b*x; t", "d");
    assertThat(result.verdict()).isEqualTo(Verdict.COMPATIBLE);
    assertThat(result.constraints()).containsExactly("a/s^2 = b/t^2");
    assertThat(normals("-a*y/2", "-b*x/2", "0").constraints()).containsExactly("a = b");
  }

  @Test
  void aTermThatMustVanishIsAStructuralConflict() {
    Conflict conflict = normals("a*y + c*y^2; s", "b*x", "0").conflicts().getFirst();
    assertThat(conflict.kind()).isEqualTo(Conflict.Kind.STRUCTURAL);
    assertThat(conflict.term()).contains("x*y^2");
    assertThat(conflict.description()).endsWith("force c/s^2 = 0.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a*y                            | 0.3*x          | 0             | COMPATIBLE
          a*y; s                         | a*x; t         | 0             | COMPATIBLE
          (0.3 + a)*y                    | 0.3*x          | 0             | COMPATIBLE
          a*y*(g == A) + b*y*(g == B)    | c*x            | 0             | COMPATIBLE
          tanh(a)*y                      | 0.3*x          | 0             | COMPATIBLE
          (a + a^2)*y                    | 0.5*x          | 0             | COMPATIBLE
          a*b*y + a*z                    | 0.06*x + b*z   | 0.2*x + 0.3*y | COMPATIBLE
          a*y; exp(s)                    | b*x; exp(t)    | 0             | COMPATIBLE
          0.1*y; s*(g == A) + t*(g == B) | b*x            | 0             | COMPATIBLE
          a*y                            | 2*a*x          | 0             | INCOMPATIBLE
          a*y + b*z                      | b*x            | 2*a*x         | INCOMPATIBLE
          a*y + a*z                      | 0.1*x          | 0.2*x         | INCOMPATIBLE
          (a + b)*y                      | 0              | 0             | INCOMPATIBLE
          a*y; s                         | -a*x; t        | 0             | INCOMPATIBLE
          a^2*y                          | -0.1*x         | 0             | INCOMPATIBLE
          a*b*y + a*z                    | 0.05*x + b*z   | 0.2*x + 0.3*y | INCOMPATIBLE
          a*y + b*y*(g == B); s          | a*x + 2*b*x*(g == B); t | 0    | INCOMPATIBLE
          a*y + 0.1*z                    | b*x            | 0.2*x         | INCOMPATIBLE
          a*tanh(y)                      | b*x            | 0             | INCOMPATIBLE
          tanh(a)*y                      | 2*x            | 0             | UNDECIDED
          tanh(a*y)                      | b*x            | 0             | UNDECIDED
          a*y*abs(z) + b*y*sqrt(z^2)     | 0              | 0             | INCOMPATIBLE
          a*y*tanh(z) + b*y*tanh(-z)     | 0              | 0             | UNDECIDED
          """)
  void decidesWhetherEveryTermCanStay(String x, String y, String z, Verdict verdict) {
    assertThat(normals(x, y, z).verdict()).isEqualTo(verdict);
  }

  @ParameterizedTest
  @CsvSource({
    "exp(s + c*d), t*x, INCOMPATIBLE",
    "s + c*d, t*x, INCOMPATIBLE",
    "exp(s + c*d), t*x + u*x^2, COMPATIBLE",
    "s*(1 - d) + c*d, t*x, COMPATIBLE"
  })
  void aCoefficientInsideAnSdMustStayToo(String sd, String logit, Verdict verdict) {
    Model model =
        Model.builder()
            .real("x")
            .binary("d")
            .parameters("b", "c", "s", "t", "u")
            .of("x")
            .normal("b*d", sd)
            .of("d")
            .logit(logit)
            .build();
    assertThat(model.check().verdict()).isEqualTo(verdict);
  }

  @Test
  void aProbitSlopeThatMustVanishIsAConflict() {
    Model model =
        Model.builder()
            .binary("d", "e")
            .parameters("a", "b")
            .of("d")
            .probit("a + b*e")
            .of("e")
            .logit("1")
            .build();
    assertThat(model.check().conflicts().getFirst().description()).endsWith("force b = 0.");
    assertThat(model.check().constraints())
        .containsExactly("probit_log_odds(a) - probit_log_odds(a + b) = 0");
  }

  @Test
  void aFreeCorrelationIsTriedBelowOne() {
    Model model =
        Model.builder()
            .real("x", "y")
            .parameters("r")
            .of("x", "y")
            .multinormal(List.of("0", "0"), List.of(List.of("1", "r"), List.of("r", "1")))
            .build();
    assertThat(model.check().verdict()).isEqualTo(Verdict.COMPATIBLE);
  }

  @Test
  void aTableFixesAParameter() {
    Model model =
        Model.builder()
            .binary("u", "v")
            .parameters("b")
            .of("u")
            .logit("b*v")
            .of("v")
            .given("u")
            .table(0.5, 0.5, 0.25, 0.75)
            .build();
    assertThat(model.check().verdict()).isEqualTo(Verdict.COMPATIBLE);
    assertThat(model.check().constraints())
        .singleElement()
        .asString()
        .startsWith("b = 1.098612288668");
  }

  private static ModelBuilder<Model> mixed() {
    return Model.builder()
        .real("y", "a", "b", "c")
        .variable("g", "A", "B", "C")
        .variable("h", "no", "yes")
        .variable("k", Range.COUNT);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a*b                   | 1 a b a:b
          a:b + b:a + a^2       | 1 a a:b
          (a + b + c)^2 - a:c   | 1 a b c a:b b:c
          a/b - 1               | a a:b
          b %in% a + 0          | b:a
          a*b - a - 0           | 1 b a:b
          I(a^2) + I(a ^ 2)     | 1 I(a^2)
          g + a:g               | 1 gB gC gA:a gB:a gC:a
          a*g                   | 1 a gB gC a:gB a:gC
          -1 + g + h            | gA gB gC hyes
          g*h                   | 1 gB gC hyes gB:hyes gC:hyes
          log1p(k) + offset(a)  | 1 log1p(k)
          poly(a, 2)            | 1 poly(a)1 poly(a)2
          . - g - k             | 1 a b c hyes
          """)
  void formulasFollowTheRulesOfR(String terms, String coefficients) {
    assertThat(mixed().formula("y ~ " + terms, "normal").build().variables())
        .filteredOn(variable -> variable.name().startsWith("y~"))
        .extracting(variable -> variable.name().substring(2))
        .containsExactly(coefficients.split(" ", -1));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          y ~ a +       | normal  | expected a term
          y ~ a + bb    | normal  | unknown variable 'bb'
          y ~ ns(a, 3)  | normal  | ns() is built from the data
          log(y) ~ a    | normal  | declare log(y) as a variable
          y ~ y + a     | normal  | cannot depend on y itself
          y ~ a         | poisson | declared as count
          y ~ a         | normall | did you mean 'normal'
          y a           | normal  | response ~ terms
          """)
  void badFormulasAreNamed(String formula, String family, String message) {
    assertThatThrownBy(() -> mixed().formula(formula, family))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aSpecificationIsCheckedBeforeFitting() {
    Function<String, Compatibility> withTerms =
        more ->
            Model.builder()
                .real("x")
                .variable("h", "no", "yes")
                .variable("g", "A", "B", "C")
                .covariate("t", Range.REAL)
                .formula("x ~ t + h + g" + more, "normal")
                .formula("h ~ t + x + g", "bernoulli")
                .formula("g ~ x + h", "categorical")
                .build()
                .check();
    assertThat(withTerms.apply("").verdict()).isEqualTo(Verdict.COMPATIBLE);
    assertThat(withTerms.apply("").constraints()).hasSize(5).contains("`x~hyes`/sigma.x^2 = `h~x`");
    assertThat(withTerms.apply(" + h:t").conflicts())
        .extracting(c -> c.term().orElseThrow())
        .containsExactly("x*(h == 'yes')*t");
  }
}
