package dev.jointly.internal.model;

import static dev.jointly.internal.model.StatedFamily.log;
import static dev.jointly.internal.model.StatedFamily.number;
import static dev.jointly.internal.model.StatedFamily.plus;
import static dev.jointly.internal.model.StatedFamily.times;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Indicator;
import dev.jointly.internal.symbolic.expression.Expression.Opaque;
import dev.jointly.internal.symbolic.expression.Expression.Power;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.internal.symbolic.expression.Underflow;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.numbers.gamma.LogGamma;
import org.jspecify.annotations.Nullable;

/** The families for one finite variable. */
public record Families(Variables variables, int response) {
  public StatedFamily logit(Expression logit) {
    return bernoulli(number("logit", logit), logit);
  }

  public StatedFamily probit(Expression probit) {
    return bernoulli(number("probit", probit), new Call(MathFunction.PROBIT_LOG_ODDS, probit));
  }

  public StatedFamily probability(Expression p) {
    Expression logit = logitOfLogistic(p);
    if (logit != null) {
      return bernoulli(number("p", p), logit);
    }
    Optional<Expression> complement = complement(p);
    Expression checked =
        new Opaque(
            p.variables(),
            point -> {
              double value = p.at(point);
              if (value < 0 || value > 1) {
                throw invalid("p", p, point, "from 0 to 1");
              }
              if ((value == 0 || (value == 1 && complement.isEmpty()))
                  && Underflow.isRounded(p, point)) {
                throw invalid("p", p, point, "a logit, since only rounding makes it certain");
              }
              return value;
            });
    // The opaque check adds nothing to the value, and leaves the error bounds of p in place.
    Expression guarded =
        Arrays.stream(p.variables()).allMatch(v -> variables.get(v).isFinite())
            ? times(new Power(checked, new Constant(0)), p)
            : p;
    StatedFamily success =
        bernoulli(new Family.Rule("p", p, Family.Limit.PROBABILITY), log(guarded));
    Expression failure = log(complement.orElse(plus(new Constant(1), guarded.negated())));
    return new StatedFamily(
        success.family(),
        List.of(success.kernel().getFirst(), times(new Indicator(response, 0), failure)));
  }

  public StatedFamily categorical(Map<Integer, Expression> logits) {
    List<Family.Rule> arguments = new ArrayList<>();
    List<Expression> kernel = new ArrayList<>();
    logits.forEach((level, logit) -> {
      arguments.add(
          number("logits[" + variables.get(response).levelNames().get(level) + "]", logit));
      kernel.add(times(new Indicator(response, level), logit));
    });
    return StatedFamily.of("categorical", arguments, kernel.toArray(Expression[]::new));
  }

  private StatedFamily bernoulli(Family.Rule argument, Expression logit) {
    Variable variable = variables.get(response);
    if (variable.levelNames().size() != 2) {
      throw new BadInputException(
          "bernoulli needs a variable with 2 levels, and %s has %s"
              .formatted(variable.name(), variable.levelNames().size()));
    }
    return StatedFamily.of(
        "bernoulli", List.of(argument), times(new Indicator(response, 1), logit));
  }

  /**
   * The logit of a probability written as A/(A + B) or 1 minus that, with A and B each 1 or an
   * exponential. Evaluating that form as it stands would round to 0 or 1 in the tails, and would
   * not separate.
   */
  private static @Nullable Expression logitOfLogistic(Expression p) {
    if (p instanceof Sum) {
      return complement(p).map(Families::logitOfLogistic).map(Expression::negated).orElse(null);
    }
    if (p instanceof Product(List<Expression> factors)
        && factors.size() == 2
        && factors.get(1) instanceof Power(Sum(List<Expression> terms), Constant(double exponent))
        && exponent == -1
        && terms.size() == 2
        && terms.contains(factors.get(0))) {
      Expression success = exponentOf(factors.get(0));
      Expression failure = exponentOf(terms.get(1 - terms.indexOf(factors.get(0))));
      if (success != null && failure != null) {
        return new Sum(List.of(success, failure.negated()));
      }
    }
    return null;
  }

  /**
   * 1 − p without the subtraction, for p = 1 − u and p = A/(A + B), so that it cannot round to 0.
   */
  private static Optional<Expression> complement(Expression p) {
    if (p instanceof Sum(List<Expression> terms)
        && terms.size() == 2
        && terms.getFirst().equals(new Constant(1))
        && terms.getLast() instanceof Product(List<Expression> factors)
        && factors.size() == 2
        && factors.getFirst().equals(new Constant(-1))) {
      return Optional.of(factors.getLast());
    }
    if (p instanceof Product(List<Expression> factors)
        && factors.getLast() instanceof Power(Sum(List<Expression> terms), Constant(double power))
        && power == -1) {
      Expression numerator =
          factors.size() == 2
              ? factors.getFirst()
              : new Product(factors.subList(0, factors.size() - 1));
      List<Expression> others = new ArrayList<>(terms);
      if (others.remove(numerator)) {
        return Optional.of(
            times(others.size() == 1 ? others.getFirst() : new Sum(others), factors.getLast()));
      }
    }
    return Optional.empty();
  }

  private static @Nullable Expression exponentOf(Expression term) {
    if (term instanceof Call call && call.function() == MathFunction.EXP) {
      return call.argument();
    }
    return term.equals(new Constant(1)) ? new Constant(0) : null;
  }

  static boolean countsFromZero(Levels levels) {
    return IntStream.range(0, levels.names().size())
        .allMatch(count -> levels.indexOf(Integer.toString(count)) >= 0);
  }

  public StatedFamily binomial(Expression trials, Expression logit) {
    Variable variable = variables.get(response);
    if (!variable.isFinite()) {
      throw new BadInputException(
          "binomial needs %s to be declared with the levels 0, 1, 2 and so on, up to the most trials"
              .formatted(variable.name()));
    }
    Levels levels = variable.levels();
    int most = levels.names().size() - 1;
    if (!countsFromZero(levels)) {
      throw new BadInputException(
          "binomial needs the levels of " + variable.name() + " to be 0, 1, 2 and so on");
    }
    Expression successes = new Value(response, levels);
    Expression logChoose =
        new Opaque(
            new Sum(List.of(successes, trials)).variables(),
            point -> {
              double n = trials.at(point);
              if (n != Math.rint(n) || n < 0 || n > most) {
                throw invalid("trials", trials, point, "a whole number from 0 to " + most);
              }
              double k = successes.at(point);
              return k > n
                  ? Double.NEGATIVE_INFINITY
                  : LogGamma.value(n + 1) - LogGamma.value(k + 1) - LogGamma.value(n - k + 1);
            });
    return StatedFamily.of(
        "binomial",
        List.of(number("trials", trials), number("logit", logit)),
        times(successes, logit),
        logChoose);
  }

  private BadInputException invalid(String key, Expression value, double[] point, String rule) {
    int[] scope = value.variables();
    return new BadInputException(
        "%s for %s is %s%s, but must be %s"
            .formatted(
                key,
                variables.get(response).name(),
                Words.number(value.at(point)),
                scope.length == 0 ? "" : " at " + variables.describe(scope, point),
                rule));
  }
}
