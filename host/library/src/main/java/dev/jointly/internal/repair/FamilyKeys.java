package dev.jointly.internal.repair;

import dev.jointly.internal.integrability.ExponentialFamilyForm;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.Family;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.internal.symbolic.expression.Rewrite;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Writes a conditional's family and arguments, as a model file has them. */
record FamilyKeys(Algebra algebra, ReadableTerms readable) {
  /** The keys of a family, with its lists and maps put together again. */
  Map<String, Object> of(String family, Map<String, Expression> arguments) {
    Map<String, Object> keys = new LinkedHashMap<>(Map.of("family", family));
    Map<String, String> logits = new LinkedHashMap<>();
    List<String> mean = new ArrayList<>();
    List<String> covariance = new ArrayList<>();
    arguments.forEach((key, formula) -> {
      String text = readable.text(formula);
      if (key.startsWith("logits[")) {
        logits.put(key.substring("logits[".length(), key.length() - 1), text);
      } else if (family.equals("multinormal")) {
        (key.startsWith("mean") ? mean : covariance).add(text);
      } else {
        keys.put(key, text);
      }
    });
    if (family.equals("categorical")) {
      keys.put("logits", logits);
    } else if (family.equals("multinormal")) {
      int n = mean.size();
      keys.put("mean", mean);
      keys.put(
          "covariance",
          IntStream.range(0, n).mapToObj(i -> covariance.subList(i * n, i * n + n)).toList());
    }
    return keys;
  }

  /**
   * The keys of a named family with this log density, if there is one.
   *
   * @param change how far the log density is from that of the conditional as it was stated
   */
  Optional<Map<String, Object>> of(Conditional stated, Polynomial log, Polynomial change) {
    int[] block = stated.block();
    Optional<Map<String, Object>> same =
        stated
            .family()
            .flatMap(family ->
                ExponentialFamilyForm.of(change, block).flatMap(by -> shifted(family, block, by)));
    if (same.isPresent() || block.length > 1) {
      return same;
    }
    if (algebra.variables().get(block[0]).isFinite()) {
      return Optional.of(byLevel(block[0], log));
    }
    return stated
        .family()
        .flatMap(family ->
            ExponentialFamilyForm.of(log, block)
                .flatMap(by -> fromNaturalParameters(family.name(), block[0], by)));
  }

  /** A change that is linear in the block moves one argument, and the others stay as written. */
  private Optional<Map<String, Object>> shifted(
      Family family, int[] block, ExponentialFamilyForm change) {
    if (!List.of("normal", "multinormal", "poisson", "binomial").contains(family.name())) {
      return Optional.empty();
    }
    List<Term> linear = Arrays.stream(block).mapToObj(v -> statistic(value(v))).toList();
    if (!change.hasOnly(linear.stream().map(Term::monomial).toArray(Monomial[]::new))) {
      return Optional.empty();
    }
    Map<String, Expression> arguments = new LinkedHashMap<>(family.arguments());
    for (int i = 0; i < block.length; i++) {
      Polynomial slope = change.of(linear.get(i).monomial()).times(1 / linear.get(i).coefficient());
      for (Map.Entry<String, Expression> entry : family.arguments().entrySet()) {
        String key = entry.getKey();
        Expression variance =
            key.equals("sd") ? Rewrite.power(entry.getValue(), 2) : entry.getValue();
        if (key.equals("logit") || key.equals("log_rate")) {
          move(arguments, key, slope);
        } else if (key.equals("sd") || key.equals("variance")) {
          move(arguments, "mean", slope.times(algebra.expand(variance)));
        } else if (key.startsWith("covariance") && key.endsWith("," + (i + 1) + "]")) {
          move(
              arguments,
              key.replace("covariance", "mean").replaceFirst(",\\d+", ""),
              slope.times(algebra.expand(variance)));
        }
      }
    }
    return Optional.of(of(family.name(), arguments));
  }

  private void move(Map<String, Expression> arguments, String key, Polynomial step) {
    if (!step.terms().isEmpty()) {
      arguments.computeIfPresent(
          key, (_, old) -> formula(algebra.power(algebra.expand(old).plus(step), 1)));
    }
  }

  private Map<String, Object> byLevel(int variable, Polynomial log) {
    List<String> levels = algebra.variables().get(variable).levelNames();
    Polynomial first = algebra.fix(log, v -> v == variable ? 0 : Double.NaN).times(-1);
    Map<String, Expression> logits = new LinkedHashMap<>();
    for (int level = 1; level < levels.size(); level++) {
      double at = level;
      logits.put(
          levels.size() == 2 ? "logit" : "logits[" + levels.get(level) + "]",
          formula(algebra.fix(log, v -> v == variable ? at : Double.NaN).plus(first)));
    }
    return of(levels.size() == 2 ? "bernoulli" : "categorical", logits);
  }

  /** Reads a family's arguments off its natural parameters. */
  private Optional<Map<String, Object>> fromNaturalParameters(
      String family, int variable, ExponentialFamilyForm by) {
    Expression y = value(variable);
    Monomial linear = statistic(y).monomial();
    Polynomial one = Polynomial.of(1);
    Map<String, Expression> arguments = new LinkedHashMap<>();
    if (family.equals("normal")) {
      Monomial square = statistic(Rewrite.power(y, 2)).monomial();
      Polynomial precision = by.of(square).times(-2);
      if (precision.terms().isEmpty() || !by.hasOnly(linear, square)) {
        return Optional.empty();
      }
      Expression variance = Rewrite.power(formula(precision), -1);
      Expression mean =
          precision.constant().isPresent()
              ? formula(by.of(linear).times(1 / precision.constant().getAsDouble()))
              : new Product(List.of(formula(by.of(linear)), variance));
      Expression origin = new Constant(readable.origin()[variable]);
      arguments.put(
          "mean", by.of(linear).terms().isEmpty() ? origin : new Sum(List.of(origin, mean)));
      arguments.put("variance", variance);
      return Optional.of(of(family, arguments));
    }
    if (family.equals("exponential") && by.hasOnly(linear)) {
      return Optional.of(of(family, Map.of("rate", formula(by.of(linear).times(-1)))));
    }
    Monomial log = statistic(new Call(MathFunction.LOG, y)).monomial();
    if ((family.equals("gamma") || family.equals("exponential"))
        && ((Range) algebra.variables().get(variable).domain()).start() >= 0
        && by.hasOnly(linear, log)) {
      arguments.put("shape", formula(by.of(log).plus(one)));
      arguments.put("rate", formula(by.of(linear).times(-1)));
      return Optional.of(of("gamma", arguments));
    }
    Monomial mirrored =
        statistic(new Call(MathFunction.LOG, new Sum(List.of(new Constant(1), y.negated()))))
            .monomial();
    if (family.equals("beta") && by.hasOnly(log, mirrored)) {
      arguments.put("a", formula(by.of(log).plus(one)));
      arguments.put("b", formula(by.of(mirrored).plus(one)));
      return Optional.of(of(family, arguments));
    }
    return Optional.empty();
  }

  private Expression value(int variable) {
    return new Value(variable, algebra.variables().get(variable).domain());
  }

  private Term statistic(Expression function) {
    return algebra.expand(function).terms().stream()
        .filter(term -> term.monomial().size() > 0)
        .findFirst()
        .orElse(Term.of(1));
  }

  private Expression formula(Polynomial sum) {
    return readable.expression(readable.of(sum, List.of()));
  }
}
