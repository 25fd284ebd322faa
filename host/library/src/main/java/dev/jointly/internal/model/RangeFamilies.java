package dev.jointly.internal.model;

import static dev.jointly.internal.model.StatedFamily.log;
import static dev.jointly.internal.model.StatedFamily.number;
import static dev.jointly.internal.model.StatedFamily.plus;
import static dev.jointly.internal.model.StatedFamily.positive;
import static dev.jointly.internal.model.StatedFamily.times;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Power;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.List;

/** The families for one variable that ranges over numbers. Each is restricted to that range. */
public record RangeFamilies(Variables variables, int response) {
  private static final Expression ONE = new Constant(1);
  private static final Expression MINUS_ONE = new Constant(-1);

  /** The spread is {@code sd} or {@code variance}, as {@code key} says. */
  public StatedFamily normal(Expression mean, String key, Expression spread) {
    Expression y = continuous("normal", Range.REAL, "real");
    Expression precision = new Power(spread, new Constant(key.equals("sd") ? -2 : -1));
    return StatedFamily.of(
        "normal",
        List.of(number("mean", mean), positive(key, spread)),
        times(y, precision, mean),
        times(new Constant(-0.5), y, y, precision));
  }

  public StatedFamily poisson(Expression logRate) {
    Variable variable = variables.get(response);
    boolean counts =
        switch (variable.domain()) {
          case Range range -> range.whole() && range.low() >= 0;
          case Levels levels -> Families.countsFromZero(levels);
        };
    if (!counts) {
      throw needs("poisson", "count");
    }
    Expression y = new Value(response, variable.domain());
    return StatedFamily.of(
        "poisson",
        List.of(number("log_rate", logRate)),
        times(y, logRate),
        new Call(MathFunction.LGAMMA, plus(y, ONE)).negated());
  }

  public StatedFamily exponential(Expression rate) {
    Expression y =
        continuous(
            "exponential", isBounded() ? Range.REAL : halfLine(), "positive, or an interval");
    return StatedFamily.of("exponential", List.of(rate(rate)), times(MINUS_ONE, y, rate));
  }

  public StatedFamily gamma(Expression shape, Expression rate) {
    Expression y = continuous("gamma", halfLine(), "positive");
    return StatedFamily.of(
        "gamma",
        List.of(positive("shape", shape), rate(rate)),
        times(plus(shape, MINUS_ONE), log(y)),
        times(MINUS_ONE, y, rate));
  }

  public StatedFamily beta(Expression a, Expression b) {
    Expression y = continuous("beta", Range.interval(0, 1), "{interval: [0, 1]}");
    return StatedFamily.of(
        "beta",
        List.of(positive("a", a), positive("b", b)),
        times(plus(a, MINUS_ONE), log(y)),
        times(plus(b, MINUS_ONE), log(plus(ONE, y.negated()))));
  }

  /** The response, which must be continuous and lie within the family's support. */
  Expression continuous(String family, Range support, String type) {
    if (variables.get(response).domain() instanceof Range range
        && !range.whole()
        && range.low() >= support.low()
        && range.high() <= support.high()) {
      return new Value(response, range);
    }
    throw needs(family, type);
  }

  private Family.Rule rate(Expression rate) {
    return isBounded() ? number("rate", rate) : positive("rate", rate);
  }

  private boolean isBounded() {
    return variables.get(response).domain() instanceof Range range && range.isBounded();
  }

  private static Range halfLine() {
    return Range.interval(0, Double.POSITIVE_INFINITY);
  }

  private BadInputException needs(String family, String type) {
    return new BadInputException(
        "%s needs %s to be declared as %s".formatted(family, variables.get(response).name(), type));
  }
}
