package dev.jointly.internal.quadrature.interval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jointly.Fuzz;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.quadrature.univariate.Abscissa;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.UnivariateTerm;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.ExpressionParser;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every way to bound a formula must hold its values, as plain evaluation gives them. */
class BoxBoundsTest {
  private static final List<Range> RANGES =
      List.of(Range.REAL, Range.REAL, Range.POSITIVE, Range.interval(0, 1), Range.COUNT);
  private static final List<String> NAMES = List.of("x", "y", "p", "u", "n");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-(x - 3*y + 1)^4 - x^2 + x*y^3 - p*(y - n)^2",
        "-(2 - x*y)^2 - (x - 1)^2*(y + 2)^2 + (x + 20)^-3",
        "log(exp(-x^2) + 3*exp(-(x - 2)^2/0.1 - y^2) + u*exp(y))",
        "n*(x + 2*y) - exp(x + 2*y) - lgamma(n + 1) + 2*(n == 3)",
        "n*(200*x - 800) - lgamma(n + 1) - x^2",
        "n*log(p) - p - lgamma(n + 1) + lgamma(n + 2.5) - 2*lgamma(p + u) + 2*lgamma(p + u + 4)",
        "-3*log(u - u^2) + (1 - u)^-0.5 + sqrt(p)*log(u) - p^u",
        "tanh(x*y) + probit_log_odds(x - y) + 1/(1 + exp(-x)) - abs(x - n)^1.5 - abs(y^2 - 2)",
        "-log(1 + x^2 + p*y^2) + p^2/(p + 0.3) - sqrt(x^2 + y^2)"
      })
  void boundsHoldTheValuesAndTheSlopes(String text) {
    List<Variable> list = new ArrayList<>();
    List<Axis> axes = new ArrayList<>();
    for (int v = 0; v < NAMES.size(); v++) {
      list.add(new Variable(NAMES.get(v), RANGES.get(v), false));
      axes.add(
          Axis.of(v, NAMES.get(v), RANGES.get(v), new UnivariateTerm[0], List.of(Monomial.ONE)));
    }
    Algebra algebra = new Algebra(Variables.of(list));
    Expression formula = ExpressionParser.parse(text, algebra.variables());
    Polynomial terms = algebra.expand(formula);
    List<Polynomial> equal = new ArrayList<>(List.of(terms, CompletedPowers.fromLowerEnds(terms)));
    CompletedPowers.of(terms, algebra).ifPresent(equal::add);
    Fuzz.trials(
        60,
        random -> {
          Box box = box(random);
          double[] t = inside(box, random);
          double value = at(formula, axes, t);
          double slack = 1e-9 * (1 + Math.abs(value));
          for (Polynomial sum : equal) {
            IntervalDensity form = new IntervalDensity(sum, algebra.variables(), axes, true);
            form.set(box.from(), box.to());
            assertThat(value).isBetween(form.lower() - slack, form.upper() + slack);
            for (int a = 0; a < t.length; a++) {
              double[] moved = t.clone();
              moved[a] = inside(box, random)[a];
              double step = moved[a] - t[a];
              Derivative slope = form.derivative(a);
              if (Math.abs(step) > 1e-3) {
                assertThat((at(formula, axes, moved) - value) / step)
                    .isBetween(slope.low - 1e3 * slack, slope.high + 1e3 * slack);
              }
            }
          }
          for (Polynomial sum : Majorants.of(terms, axes, algebra)) {
            IntervalDensity majorant = new IntervalDensity(sum, algebra.variables(), axes, true);
            majorant.set(t, t);
            assertThat(value).isLessThanOrEqualTo(majorant.upper() + slack);
          }
          BoxBounds bounds = new BoxBounds(terms, axes, algebra);
          assertThat(bounds.lower(box) + box.logVolume(axes))
              .isLessThanOrEqualTo(bounds.of(box).logMass() + slack);
          assertThat(bounds.lower(box)).isLessThanOrEqualTo(value + slack);
        });
  }

  private static Box box(RandomGenerator random) {
    Box box = new Box(new double[NAMES.size()], new double[NAMES.size()]);
    double transform = Math.pow(10, random.nextDouble(-2, 0.7));
    for (int a = 0; a < NAMES.size(); a++) {
      boolean count = RANGES.get(a).whole();
      box.from()[a] = count ? random.nextInt(8) : random.nextDouble(-4, 3);
      box.to()[a] =
          box.from()[a] + (count ? random.nextInt(4) : transform * random.nextDouble(0.1, 1));
    }
    return box;
  }

  private static double[] inside(Box box, RandomGenerator random) {
    double[] t = new double[NAMES.size()];
    for (int a = 0; a < t.length; a++) {
      t[a] = box.from()[a] + random.nextDouble() * box.width(a);
      t[a] = RANGES.get(a).whole() ? Math.rint(t[a]) : t[a];
    }
    return t;
  }

  /** The log density of t. */
  private static double at(Expression formula, List<Axis> axes, double[] t) {
    double[] point = new double[t.length];
    double logJacobian = 0;
    for (int a = 0; a < t.length; a++) {
      Abscissa abscissa = axes.get(a).transform().at(t[a]);
      point[a] = abscissa.value();
      logJacobian += abscissa.logJacobian();
    }
    return formula.at(point) + logJacobian;
  }
}
