package dev.jointly.internal.integrability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.compatibility.Expanded;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.ConditionalSetBuilder;
import dev.jointly.internal.model.Specification;
import dev.jointly.model.ConditionalBuilder;
import dev.jointly.model.ModelBuilder;
import dev.jointly.variable.Variable;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValidityTest {
  /** The conditional is that of the first variable named. */
  private static Optional<String> require(String of, String family, String formula) {
    ModelBuilder<Specification> model = new ConditionalSetBuilder<>(Function.identity());
    for (Variable variable : Kernels.variables(of + " " + formula).list()) {
      model.variable(variable.name(), variable.domain());
    }
    ConditionalBuilder<Specification> conditional = model.of(of);
    switch (family) {
      case "sd" -> conditional.normal("0", formula);
      case "mean" -> conditional.normal(formula, "1");
      case "rate" -> conditional.exponential(formula);
      case "shape" -> conditional.gamma(formula, "1");
      case "p" -> conditional.p(formula);
      default -> conditional.logDensity(formula);
    }
    Expanded expanded = Expanded.of((ConditionalSet) model.build());
    return Validity.require(expanded.set(), expanded.algebra(), expanded.terms());
  }

  @ParameterizedTest
  @CsvSource({
    "x, sd, -1, its sd is -1",
    "x, sd, 1 + 0.001*y, at y=-",
    "x, sd, abs(y), its sd is 0 at y=0",
    "x, sd, (y - 5.3)^2 - 0.01, at y=5.",
    "x, sd, n, at n=0",
    "x, sd, 1 - 2*(n == 4321), at n=4321",
    "d, p, 0.5 + 0.6*exp(-50*(x - 61)^2), must be from 0 to 1",
    "x, density, log(exp(-750) + exp(-x^2)), cannot be normalised",
    "x, density, log(0.5^2000 + exp(-x^2)), cannot be normalised",
    "x, density, log(1/exp(750) + exp(-x^2)), cannot be normalised",
    "x, density, log(1e-200*1e-200 + exp(-x^2)), cannot be normalised",
    "x, density, exp(-750)*x^4 - x^2, cannot be normalised",
    "x, density, (1e-100*x)^4 - x^2, cannot be normalised",
    "x, sd, 1 - d*e, d=1 and e=1",
    "p, rate, 3 - q, its rate is",
    "p, shape, a - 0.001, must be above 0",
    "d, p, 0.5 + 0.01*x, must be from 0 to 1",
    "x, mean, sqrt(y), NaN at y=-1",
    "x, mean, log(n), infinite at n=0",
    "x, mean, 1/(n - 12), infinite at n=12",
    "n, density, 1/n - n, infinite at n=0",
    "x, density, log(x) - x^2, NaN at x=-1",
    "n, density, -n*log(n), NaN at n=0",
    "x, density, x^3, x goes to +infinity",
    "x, density, -y*x^2, cannot be normalised",
    "x, density, -n*x^2, n=0",
    "a, density, (y - 1)*log(a), a falls to 0"
  })
  void aFaultIsNamedWithAWitness(String of, String family, String formula, String message) {
    assertThatThrownBy(() -> require(of, family, formula))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("the conditional of " + of, message);
  }

  @ParameterizedTest
  @CsvSource({
    "x, sd, p",
    "x, sd, p^2",
    "x, sd, a*(1 - a)",
    "x, sd, exp(-y^2)",
    "x, sd, 1 - tanh(y)",
    "x, sd, sqrt(y^2 + y + 1)",
    "x, sd, 1 + y^2 + z^2 - y*z",
    "x, sd, log(1 + exp(y))",
    "x, mean, log(p) + sqrt(y^2 - 2*y*z + z^2)",
    "x, mean, exp(y)/(1 + exp(y))",
    "d, p, y^2/(1 + y^2)",
    "d, p, 0.5 + 0.5*tanh(y)",
    "p, density, -p*a",
    "n, density, -n - 1/(n - 37)^2",
    "x, density, -x^2*y^2",
    "x, density, -x^2 + x*log(abs(x))"
  })
  void faultsOfRoundingOrAtABoundaryPass(String of, String family, String formula) {
    assertThat(require(of, family, formula)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "sd, sqrt(1 + y^2) - y, was not proved",
    "density, log(1 - tanh(40) + exp(-x^2)), rounds to 0",
    "density, log(log(1 + exp(-50)) + exp(-x^2)), rounds to 0"
  })
  void whatIsNeitherProvedNorRefutedIsReportedAsUnproved(
      String family, String formula, String doubt) {
    assertThat(require("x", family, formula).orElseThrow()).contains(doubt);
  }
}
