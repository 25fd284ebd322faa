package dev.jointly.internal.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.JointOptions;
import dev.jointly.Jointly;
import dev.jointly.Model;
import dev.jointly.Settings;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.ExpressionParser;
import dev.jointly.model.ModelBuilder;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.oddsratio.Compatibility.Proof;
import dev.jointly.oddsratio.Compatibility.Verdict;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Agreement needs a proof. The oracle for each identity is the same function in plain Java. */
class AgreementTest {
  private static final int SEEDS = Integer.getInteger("seeds", 24);

  /** Two formulas in u for one function. */
  private record Identity(String first, String second, DoubleUnaryOperator oracle) {}

  private static final List<Identity> IDENTITIES =
      List.of(
          new Identity("abs(u)", "(u*u)^0.5", Math::abs),
          new Identity("tanh(u)", "(exp(u) - exp(-u))/(exp(u) + exp(-u))", Math::tanh),
          new Identity("tanh(u/2)", "2/(1 + exp(-u)) - 1", u -> Math.tanh(u / 2)),
          new Identity("log(1 + exp(u))", "u + log(1 + exp(-u))", u -> Math.log1p(Math.exp(u))),
          new Identity("log(1 - 1/(1 + exp(u))) - log(1/(1 + exp(u)))", "u", u -> u),
          new Identity(
              "log((1 + u^2)/(3 + u^2))",
              "log(1 + u^2) - log(3 + u^2)",
              u -> Math.log((1 + u * u) / (3 + u * u))),
          new Identity("log(1 + 2*u^2 + u^4)", "2*log(1 + u^2)", u -> 2 * Math.log1p(u * u)),
          new Identity("u^2/(1 + u^2)", "1 - 1/(1 + u^2)", u -> u * u / (1 + u * u)),
          new Identity("((abs(u) + u)/2)^2", "u*(u + sqrt(u^2))/2", u -> u > 0 ? u * u : 0),
          new Identity("exp(-u^2)*exp(u)", "exp(u - u^2)", u -> Math.exp(u - u * u)),
          new Identity("2^u", "exp(u*log(2))", u -> Math.pow(2, u)));

  private static Model pair(Range range, String inDensity, String inLogit) {
    return Model.builder()
        .variable("x", range)
        .binary("d")
        .of("x")
        .logDensity("-exp(x^2) + d*(" + inDensity + ")")
        .of("d")
        .logit(inLogit)
        .build();
  }

  private static Model withCovariate(String ofD, String ofE) {
    return Model.builder()
        .binary("d", "e")
        .covariate("x", Range.REAL)
        .of("d")
        .logit("0.3 + e*(" + ofD + ")")
        .of("e")
        .logit("d*(" + ofE + ")")
        .build();
  }

  private static double at(String formula, double x) {
    return ExpressionParser.parse(
            formula, Variables.of(List.of(new Variable("x", Range.REAL, true))))
        .at(new double[] {x});
  }

  /** A random sum of functions of a·x + b, in two forms that the oracle confirms. */
  private static String[] respelled(Random random) {
    String[] both = {"0", "0"};
    double expected = 0;
    for (int k = 0; k <= random.nextInt(3); k++) {
      Identity identity = IDENTITIES.get(random.nextInt(IDENTITIES.size()));
      double weight = random.nextInt(1, 200) / 100.0;
      double a = random.nextInt(1, 30) / (random.nextBoolean() ? 10.0 : -10.0);
      double b = random.nextInt(-30, 30) / 10.0;
      both[0] +=
          " + %s*(%s)".formatted(weight, in(identity.first(), "(%s*x + %s)".formatted(a, b)));
      both[1] +=
          " + (%s)*%s".formatted(in(identity.second(), "(%s + x*%s)".formatted(b, a)), weight);
      expected += weight * identity.oracle().applyAsDouble(0.7 * a + b);
    }
    for (String formula : both) {
      assertThat(at(formula, 0.7)).as(formula).isCloseTo(expected, within(1e-9));
    }
    return both;
  }

  private static String in(String formula, String argument) {
    return formula.replace("u", argument);
  }

  @Test
  void equivalentFormsAreProvedEqual() {
    for (int seed = 0; seed < SEEDS; seed++) {
      String[] both = respelled(new Random(seed));
      Model model =
          seed % 2 == 0
              ? pair(Range.interval(-9, 9), both[0], both[1])
              : withCovariate(both[0], both[1]);
      Compatibility result = model.check();
      assertThat(result.verdict())
          .as("%s | %s: %s", both[0], both[1], result.reason())
          .isEqualTo(Verdict.COMPATIBLE);
      assertThat(result.proof()).isEqualTo(Proof.SYMBOLIC);
    }
  }

  @Test
  void aPlantedConflictIsFoundWhereItLies() {
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      String[] both = respelled(random);
      double c = Math.rint(Math.pow(10, random.nextDouble(1, 7)));
      double width = Math.pow(10, -random.nextInt(3));
      int kind = seed % 4;
      String planted =
          List.of(
                  "(x == C)",
                  "exp(-((x - C)/W)^2)",
                  "abs(x - C) + x - C",
                  "abs(x - C - W) + abs(x - C + W) - 2*abs(x - C)")
              .get(kind)
              .replace("C", "" + c)
              .replace("W", "" + width);
      DoubleBinaryOperator oracle =
          (u, w) ->
              switch (kind) {
                case 0 -> u == 0 ? 1 : 0;
                case 1 -> Math.exp(-u * u / w / w);
                case 2 -> Math.max(u, 0);
                default -> Math.max(w - Math.abs(u), 0);
              };
      Compatibility alone = withCovariate("1", "1 + " + planted).check();
      assertThat(alone.verdict()).as(planted).isEqualTo(Verdict.INCOMPATIBLE);
      double x = Double.parseDouble(alone.conflicts().getFirst().at().getOrDefault("x", ""));
      assertThat(oracle.applyAsDouble(x - c, width)).as("%s at %s", planted, x).isPositive();
      assertThat(withCovariate(both[0], both[1] + " + " + planted).check().verdict())
          .as("%s | %s + %s", both[0], both[1], planted)
          .isIn(Verdict.INCOMPATIBLE, Verdict.UNDECIDED);
    }
  }

  @Test
  void aGapBesideAPowerOfACentredVariableIsFound() {
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      long centre = Math.round(Math.pow(10, random.nextDouble(2, 9)));
      int k = random.nextInt(1, 9);
      String power = "0.01*(x - %s)^%s".formatted(centre, k);
      String product = "0.01" + "*(x - %s)".formatted(centre).repeat(k);
      String other = seed % 2 == 0 ? power : product;
      assertThat(withCovariate("0.25 + " + power, other + " + 0.25").check().verdict())
          .as(other)
          .isEqualTo(Verdict.COMPATIBLE);
      Model differing = withCovariate("0.25 + " + power, other + " + 0.5");
      assertThat(differing.check().verdict()).as(other).isEqualTo(Verdict.INCOMPATIBLE);
      assertThat(differing.check(Map.of("x", "" + centre), 1e-9).conflicts().getFirst().gap())
          .isCloseTo(0.25, within(1e-12));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0.5 + (x - 3000)^3           | -26999999999.5 + 2.7e7*x - 9000*x^2 + x^3 | COMPATIBLE
          0.5 + (x - 3000)^3           | -26999999999 + 2.7e7*x - 9000*x^2 + x^3   | INCOMPATIBLE
          tanh(0.5 + (x - 1990)^6)     | tanh(-0.5 + (x - 1990)^6)                 | INCOMPATIBLE
          1/(2 + (x - 1990)^6)         | 1/(3 + (x - 1990)^6)                      | INCOMPATIBLE
          log(exp(-750) + exp(-x^2))   | log(exp(-850) + exp(-x^2))                | INCOMPATIBLE
          tanh(x)                      | 1 - 2/(1 + exp(2*x))                      | COMPATIBLE
          lgamma(2 + x^2)              | lgamma(1 + x^2) + log(1 + x^2)            | COMPATIBLE
          sqrt(x^2 - 8*x + 16)         | abs(4 - x)                                | COMPATIBLE
          sqrt(x^2 - 8*x + 16)         | 4 - x                                     | INCOMPATIBLE
          lgamma(2 + 2*x^2)            | lgamma(1 + x^2) + lgamma(1.5 + x^2) + (1 + 2*x^2)*log(2) - lgamma(0.5) | UNDECIDED
          """)
  void decidesOnFunctionsOfACovariate(String ofD, String ofE, Verdict verdict) {
    assertThat(withCovariate(ofD, ofE).check().verdict()).isEqualTo(verdict);
  }

  /** Bayes' rule for two normal classes, whose densities are far below 1e-300 at some points. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          p     | 160    | 6      | A/(A + B)
          p     | 160    | 6      | 1 - B/(A + B)
          logit | 0.004  | 0.0005 | log(A) - log(B)
          logit | 30000  | 9000   | log(A) - log(B)
          """)
  void bayesRuleAgreesWithItsClasses(String key, double mean, double sd, String rule) {
    String formula =
        rule.replace("A", "0.3*exp(-(x - %s)^2/(2*%s^2))/%2$s".formatted(mean + 2 * sd, 1.25 * sd))
            .replace("B", "(1 - 0.3)*exp(-(x - %s)^2/(2*%s^2))/%2$s".formatted(mean, sd));
    for (double spread : new double[] {0.25, 0.3}) {
      ModelBuilder<Model> builder = Model.builder().real("x").binary("d");
      builder
          .of("x")
          .normal("%s + 2*%s*d".formatted(mean, sd), "%s*(1 + %s*d)".formatted(sd, spread));
      Model model =
          (key.equals("p") ? builder.of("d").p(formula) : builder.of("d").logit(formula)).build();
      assertThat(model.check().verdict())
          .isEqualTo(spread == 0.25 ? Verdict.COMPATIBLE : Verdict.INCOMPATIBLE);
    }
  }

  @ParameterizedTest
  @CsvSource({"0.5*(1 + tanh(0.1*(x - 175)))", "1 - 1/(1 + exp(0.2*(x - 175)))"})
  void aLogisticCurveIsKnownFarFromTheReferencePoint(String p) {
    ModelBuilder<Model> builder = Model.builder().real("x").binary("d");
    Model model = builder.of("x").normal("170 + 5*d", "5").of("d").p(p).build();
    assertThat(model.check().verdict()).isEqualTo(Verdict.COMPATIBLE);
    try (Jointly jointly = Jointly.open(Settings.defaults())) {
      // Midway between the two means, the logit of −0.5 is that of the parts' weights.
      assertThat(jointly.joint(model).marginals().of("x").mean())
          .isCloseTo(170 + 5 / (1 + Math.exp(0.5)), within(1e-8));
    }
  }

  /** Only smokers smoke heavily. Three states in a row have a joint whatever their two ratios. */
  @ParameterizedTest
  @CsvSource({"0, COMPATIBLE", "(age == 61), INCOMPATIBLE"})
  void aFormulaMayRuleOutStatesAtEveryAge(String stray, Verdict verdict) {
    ModelBuilder<Model> builder =
        Model.builder().binary("smokes", "heavy", "urban").covariate("age", Range.COUNT);
    builder.of("heavy").p("smokes/(1 + exp(0.01*age + urban*" + stray + "))");
    builder.of("smokes").p("heavy + (1 - heavy)/(1 + exp(0.02*age))");
    assertThat(builder.of("urban").logit("0.5").build().check().verdict()).isEqualTo(verdict);
  }

  /** Both are proper at every value of t, though ever less clearly. */
  @Test
  void aCovariateThatRoundsToTheBorderShowsNoDivergence() {
    Supplier<ModelBuilder<Model>> start = () -> Model.builder().covariate("t", Range.POSITIVE);
    Model beta =
        start
            .get()
            .variable("y", Range.interval(0, 1))
            .of("y")
            .beta("8/(1 + exp(-t))", "8*(1 - 1/(1 + exp(-t)))")
            .build();
    ModelBuilder<Model> normal = start.get().real("x", "y");
    normal.of("x").normal("y*(exp(-t) - 1)", "1").of("y").normal("x*(exp(-t) - 1)", "1");
    assertThat(beta.check().verdict()).isEqualTo(Verdict.COMPATIBLE);
    assertThat(normal.build().check().verdict()).isIn(Verdict.COMPATIBLE, Verdict.UNDECIDED);
  }

  @ParameterizedTest
  @CsvSource({"s + t - s*t", "1 - (1 - s)^n"})
  void aNoisyOrIsADistribution(String p) {
    ModelBuilder<Model> builder = Model.builder().binary("d").covariate("n", Range.COUNT);
    builder.covariate("s", Range.interval(0, 1)).covariate("t", Range.interval(0, 1));
    assertThat(builder.of("d").p(p).build().check().verdict()).isEqualTo(Verdict.COMPATIBLE);
  }

  @Test
  void anOrderDoesNotExcuseAnUndecidedIntegral() {
    Model flat =
        Model.builder().real("x").of("x").logDensity("log(1 - tanh(50) + exp(-x^2))").build();
    try (Jointly jointly = Jointly.open(Settings.defaults())) {
      assertThatThrownBy(() -> jointly.joint(flat, JointOptions.defaults().withOrder(List.of("x"))))
          .isInstanceOf(NoAnswerException.class)
          .hasMessageContaining("may decide its tails");
    }
  }

  /** Far out, the first of each pair takes a root or a log of what rounding has left. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          sqrt(1 - tanh(u)^2)            | 2/(exp(u) + exp(-u))
          (1 - tanh(u))^0.1              | (2/(1 + exp(2*u)))^0.1
          (exp(-u^2)*exp(u^2/2))^0.01    | exp(-u^2/200)
          log(2*exp(-u^2) - exp(-2*u^2)) | log(2 - exp(-u^2)) - u^2
          """)
  void roundingIsNoWitness(String first, String second) {
    for (String u : List.of("((x - 170)/7)", "((x - 2020)/4)")) {
      assertThat(at(in(first, "x"), 0.7)).isCloseTo(at(in(second, "x"), 0.7), within(1e-12));
      assertThat(withCovariate(in(first, u), in(second, u)).check().verdict())
          .isIn(Verdict.COMPATIBLE, Verdict.UNDECIDED);
    }
  }

  @Test
  void yearsAsLevelsDoNotHideAGap() {
    for (double gap : new double[] {0, 0.5}) {
      ModelBuilder<Model> builder =
          Model.builder()
              .variable("a", "2023", "2024", "2025")
              .variable("b", "2023", "2024", "2025");
      builder.of("a").logDensity("-(a - b)^6 + " + gap + "*(a == 2024)*(b == 2025)");
      assertThat(builder.of("b").logDensity("-(b - a)^6").build().check().verdict())
          .isEqualTo(gap == 0 ? Verdict.COMPATIBLE : Verdict.INCOMPATIBLE);
    }
  }

  private static Model lambda(double bump) {
    return Model.builder()
        .real("x")
        .binary("d")
        .of("x")
        .normal("640 + 0.5*d", "1")
        .of("d")
        .given("x")
        .logit(
            s -> 0.5 * s.number("x") - 320.125 + (Math.abs(s.number("x") - 641) < 0.1 ? bump : 0))
        .build();
  }

  @Test
  void aNumericLambdaNeedsAnAssumptionThatNeverOverridesAConflict() {
    JointOptions trusting = JointOptions.defaults().withAssumeCompatible(true);
    assertThat(lambda(0).check().verdict()).isEqualTo(Verdict.UNDECIDED);
    assertThat(lambda(0).check(trusting).verdict()).isEqualTo(Verdict.COMPATIBLE);
    assertThat(lambda(1).check(trusting).verdict()).isEqualTo(Verdict.INCOMPATIBLE);
    try (Jointly jointly = Jointly.open(Settings.defaults())) {
      assertThatThrownBy(() -> jointly.joint(lambda(0)))
          .isInstanceOf(NoAnswerException.class)
          .hasMessageContaining("JointOptions.assumeCompatible");
      assertThatThrownBy(() -> jointly.joint(lambda(1), trusting))
          .isInstanceOf(NoJointException.class);
      // Equal parts at 640 and 640.5.
      assertThat(
              jointly.joint(lambda(0), trusting.withAssumeProper(true)).marginals().of("x").mean())
          .isCloseTo(640.25, within(1e-6));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a*t                       | COMPATIBLE
          a*c*t                     | COMPATIBLE
          a*b*exp(-(t - 410)^2*50)  | INCOMPATIBLE
          a*b*(t == 12)             | INCOMPATIBLE
          """)
  void zerosAreCheckedAtAllValuesOfACovariate(String term, Verdict verdict) {
    ModelBuilder<Model> builder = Model.builder().binary("a", "b", "c").covariate("t", Range.REAL);
    builder.of("a").logDensity("log(1 - a*c) + " + term).of("b").logit("t");
    Compatibility result = builder.of("c").logDensity("log(1 - a*c)").build().check();
    assertThat(result.verdict()).isEqualTo(verdict);
  }

  @Test
  void aMarginIsProvedForAllCovariatesOnlyByTheChainRule() {
    Function<String, ModelBuilder<Model>> start =
        logit ->
            Model.builder()
                .binary("a", "b")
                .covariate("t", Range.REAL)
                .of("a")
                .marginalOver("b")
                .logit("t")
                .of("b")
                .logit(logit);
    assertThat(start.apply("a + tanh(t)").build().check().verdict()).isEqualTo(Verdict.COMPATIBLE);
    assertThat(start.apply("1").of("a").logit("t").build().check().verdict())
        .isEqualTo(Verdict.UNDECIDED);
  }

  @Test
  void aFarZeroThatSplitsTheStatesIsFound() {
    String wall = "-lgamma(n + 1) - lgamma(m + 1) + log(abs(n - 500) + abs(m - 500))";
    ModelBuilder<Model> builder =
        Model.builder().variable("n", Range.COUNT).variable("m", Range.COUNT);
    assertThat(builder.of("n").logDensity(wall).of("m").logDensity(wall).build().check().reason())
        .contains("has a zero");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a + y     | 1    | b + x | 1    | IMPROPER
          a - 2*y   | s    | -2*x  | s    | IMPROPER
          y         | s    | b + x | r    | IMPROPER
          a*y       | 1e-3 | b*x   | 1e3  | COMPATIBLE
          a*y       | 1e3  | b*x   | 1e-3 | COMPATIBLE
          (1 + a^2)*y | 1  | b*x   | 1    | UNDECIDED
          """)
  void aFamilyIsCompatibleOnlyWithAProperMember(
      String x, String sdX, String y, String sdY, Verdict verdict) {
    ModelBuilder<Model> builder = Model.builder().real("x", "y").parameters("a", "b", "r", "s");
    assertThat(builder.of("x").normal(x, sdX).of("y").normal(y, sdY).build().check().verdict())
        .isEqualTo(verdict);
  }

  @Test
  void familiesOfCountsAreImproperWhereTheyMustAttract() {
    Supplier<ModelBuilder<Model>> counts =
        () ->
            Model.builder()
                .variable("n", Range.COUNT)
                .variable("m", Range.COUNT)
                .real("x")
                .parameters("a", "b");
    assertThat(
            counts
                .get()
                .formula("n ~ m", "poisson")
                .formula("m ~ n", "poisson")
                .formula("x ~ 1", "normal")
                .build()
                .check()
                .verdict())
        .isEqualTo(Verdict.COMPATIBLE);
    assertThat(
            counts
                .get()
                .formula("n ~ x", "poisson")
                .formula("m ~ 1", "poisson")
                .formula("x ~ n", "normal")
                .build()
                .check()
                .verdict())
        .isEqualTo(Verdict.IMPROPER);
    assertThat(
            counts
                .get()
                .of("n")
                .poisson("a + 0.2*m")
                .of("m")
                .poisson("b + 0.2*n")
                .of("x")
                .normal("0", "1")
                .build()
                .check()
                .verdict())
        .isEqualTo(Verdict.IMPROPER);
  }
}
