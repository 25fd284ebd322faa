package dev.jointly.internal.model;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.model.Conditional.Form;
import dev.jointly.internal.model.formula.Design;
import dev.jointly.internal.model.formula.ModelFormula;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expansion;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.ExpressionParser;
import dev.jointly.internal.text.Words;
import dev.jointly.model.ConditionalBuilder;
import dev.jointly.model.ConditionalTable;
import dev.jointly.model.ModelBuilder;
import dev.jointly.model.Probabilities;
import dev.jointly.model.State;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Parses one conditional into its log kernel, and tabulates the terms in finite variables. */
public final class LogKernelBuilder<M> extends ConditionalBuilder<M> {
  private final ConditionalSetBuilder<M> model;
  private final Variables variables;
  private final int[] block;
  private int @Nullable [] given;
  private int[] marginalOver = {};
  private String place = "";
  private final List<Expression> errors = new ArrayList<>();

  LogKernelBuilder(ConditionalSetBuilder<M> model, List<String> names) {
    this.model = model;
    variables = model.variables();
    block = modelled(names);
    if (block.length == 0) {
      throw new BadInputException("a conditional is of at least one variable");
    }
  }

  @Override
  public LogKernelBuilder<M> given(String... names) {
    given = outsideBlock(variables.indicesOf(List.of(names)), "given");
    return this;
  }

  @Override
  public LogKernelBuilder<M> marginalOver(String... names) {
    marginalOver = outsideBlock(modelled(List.of(names)), "marginal_over");
    return this;
  }

  @Override
  public LogKernelBuilder<M> standardErrors(Map<String, Double> byTerm) {
    byTerm.forEach((term, error) -> {
      if (error <= 0 || !Double.isFinite(error)) {
        throw new BadInputException(
            "the standard error of %s is %s, but must be above 0"
                .formatted(term, Words.number(error)));
      }
      errors.add(StatedFamily.times(new Constant(error), parse(term)));
    });
    return this;
  }

  /** A regression with free coefficients, as {@link ModelBuilder#formula} describes. */
  public ConditionalSetBuilder<M> regression(ModelFormula formula, String family) {
    if (variables.indexOf(formula.response()) != response()) {
      throw new BadInputException(
          "the response of the formula is " + formula.response() + ", not " + listed(block));
    }
    return add(new FreeCoefficients(model, response(), Design.of(formula, variables)).of(family));
  }

  /** Says where it was written, for failures that show only once covariates have values. */
  public LogKernelBuilder<M> writtenAt(String where) {
    place = where + ": ";
    return this;
  }

  @Override
  public ConditionalSetBuilder<M> table(double... probabilities) {
    return table(_ -> new Probabilities(probabilities.clone(), null, 0));
  }

  @Override
  public ConditionalSetBuilder<M> table(Function<ConditionalTable, Probabilities> source) {
    return tableFrom(source);
  }

  /** The same, from a source that needs to know the table's variables too. */
  public ConditionalSetBuilder<M> tableFrom(Function<? super TableLayout, Probabilities> source) {
    requireNoErrors();
    TableLayout table = new TableLayout(variables, listedAsGiven(), block);
    requireAllowed(table.axes());
    List<LogKernelTable> pieces = List.of(table.toLogKernel(source.apply(table)));
    return model.add(
        new Conditional(block, marginalOver, Form.TABLE, pieces, List.of(), place + name()));
  }

  @Override
  public ConditionalSetBuilder<M> logit(String formula) {
    return add(family().logit(parse(formula)));
  }

  @Override
  public ConditionalSetBuilder<M> logit(ToDoubleFunction<State> lambda) {
    return add(family().logit(opaque(listedAsGiven(), lambda)), Form.LAMBDA);
  }

  @Override
  public ConditionalSetBuilder<M> probit(String formula) {
    return add(family().probit(parse(formula)));
  }

  @Override
  public ConditionalSetBuilder<M> p(String formula) {
    return add(family().probability(parse(formula)));
  }

  @Override
  public ConditionalSetBuilder<M> binomial(String trials, String logit) {
    return add(family().binomial(parse(trials), parse(logit)));
  }

  @Override
  public ConditionalSetBuilder<M> categorical(Map<String, String> logits) {
    Families family = family();
    Map<Integer, Expression> byLevel = new TreeMap<>();
    for (Map.Entry<String, String> entry : logits.entrySet()) {
      int level = (int) variables.get(family.response()).coordinate(entry.getKey());
      if (byLevel.put(level, parse(entry.getValue())) != null) {
        throw new BadInputException("the level " + entry.getKey() + " has two logits");
      }
    }
    return add(family.categorical(byLevel));
  }

  @Override
  public ConditionalSetBuilder<M> normal(String mean, String sd) {
    return add(rangeFamily().normal(parse(mean), "sd", parse(sd)));
  }

  @Override
  public ConditionalSetBuilder<M> normalWithVariance(String mean, String variance) {
    return add(rangeFamily().normal(parse(mean), "variance", parse(variance)));
  }

  @Override
  public ConditionalSetBuilder<M> multinormal(List<String> mean, List<List<String>> covariance) {
    Expression[][] matrix =
        covariance.stream()
            .map(row -> row.stream().map(this::parse).toArray(Expression[]::new))
            .toArray(Expression[][]::new);
    return add(Multinormal.of(variables, block, mean.stream().map(this::parse).toList(), matrix));
  }

  @Override
  public ConditionalSetBuilder<M> poisson(String logRate) {
    return add(rangeFamily().poisson(parse(logRate)));
  }

  @Override
  public ConditionalSetBuilder<M> exponential(String rate) {
    return add(rangeFamily().exponential(parse(rate)));
  }

  @Override
  public ConditionalSetBuilder<M> gamma(String shape, String rate) {
    return add(rangeFamily().gamma(parse(shape), parse(rate)));
  }

  @Override
  public ConditionalSetBuilder<M> beta(String a, String b) {
    return add(rangeFamily().beta(parse(a), parse(b)));
  }

  @Override
  public ConditionalSetBuilder<M> logDensity(String formula) {
    return add(parse(formula), Form.FORMULA);
  }

  @Override
  public ConditionalSetBuilder<M> logDensity(ToDoubleFunction<State> lambda) {
    int[] scope = IntStream.concat(Arrays.stream(block), Arrays.stream(listedAsGiven())).toArray();
    return add(opaque(scope, lambda), Form.LAMBDA);
  }

  private ConditionalSetBuilder<M> add(Expression logDensity, Form form) {
    requireNoErrors();
    return add(List.of(logDensity), form, Optional.empty(), List.of());
  }

  private ConditionalSetBuilder<M> add(StatedFamily stated) {
    return add(stated, Form.FORMULA);
  }

  private ConditionalSetBuilder<M> add(StatedFamily stated, Form form) {
    for (Expression argument : stated.family().arguments().values()) {
      int[] own = Tables.shared(argument.variables(), block);
      if (own.length > 0) {
        throw new BadInputException(
            "the distribution of %s cannot depend on %s itself"
                .formatted(listed(block), listed(own)));
      }
    }
    return add(
        stated.kernel(),
        form,
        Optional.of(stated.family()),
        errors.stream().map(stated::effectOf).toList());
  }

  private ConditionalSetBuilder<M> add(
      List<Expression> kernel, Form form, Optional<Family> family, List<Expression> deviations) {
    int[] all = new Sum(kernel).variables();
    requireAllowed(all);
    List<LogKernelTable> pieces = new ArrayList<>();
    List<Expression> pending = new ArrayList<>();
    IntPredicate isFinite = v -> model.declared(v).isFinite();
    if (Arrays.stream(all).anyMatch(v -> model.declared(v).isIntegrated())) {
      pending.addAll(kernel);
    } else {
      for (Expression monomial :
          Expansion.monomials(new Sum(kernel), v -> model.declared(v).domain())) {
        int[] scope = monomial.variables();
        if (Tables.shared(scope, block).length == 0) {
          continue;
        }
        if (Arrays.stream(scope).allMatch(isFinite)) {
          pieces.add(model.tabulator().tabulate(monomial, name()));
        } else {
          pending.add(monomial);
        }
      }
    }
    return model.add(
        new Conditional(
            block, marginalOver, form, pieces, pending, family, deviations, place + name()));
  }

  private void requireNoErrors() {
    if (!errors.isEmpty()) {
      throw new BadInputException(StatedFamily.NO_PREDICTOR);
    }
  }

  private void requireAllowed(int[] scope) {
    int[] summedOut = Tables.shared(scope, marginalOver);
    if (summedOut.length > 0) {
      throw new BadInputException(
          name() + " depends on " + listed(summedOut) + ", which marginal_over has summed out");
    }
    int[] unlisted =
        given == null
            ? new int[0]
            : Arrays.stream(Tables.without(Tables.without(scope, block), given))
                .filter(v -> model.declared(v).role() != Variable.Role.PARAMETER)
                .toArray();
    if (unlisted.length > 0) {
      throw new BadInputException(
          name() + " depends on " + listed(unlisted) + ", which 'given' does not list");
    }
  }

  private Expression opaque(int[] scope, ToDoubleFunction<State> lambda) {
    int[] sorted = Arrays.stream(scope).sorted().toArray();
    Variables all = variables;
    return new Expression.Opaque(
        sorted, point -> lambda.applyAsDouble(new LambdaArguments(all, sorted, point)));
  }

  private Expression parse(String formula) {
    return ExpressionParser.parse(formula, variables);
  }

  private Families family() {
    return new Families(variables, response());
  }

  private RangeFamilies rangeFamily() {
    return new RangeFamilies(variables, response());
  }

  private int response() {
    if (block.length > 1) {
      throw new BadInputException(
          "a block of variables needs a table, a log_density or the family multinormal");
    }
    return block[0];
  }

  private int[] listedAsGiven() {
    return given == null ? new int[0] : given;
  }

  private int[] modelled(List<String> names) {
    int[] indices = variables.indicesOf(names);
    for (int v : indices) {
      if (variables.get(v).covariate()) {
        throw new BadInputException(
            variables.get(v).name()
                + " is a covariate or a parameter, so it can only be conditioned on");
      }
    }
    return indices;
  }

  private int[] outsideBlock(int[] scope, String key) {
    int[] both = Tables.shared(scope, block);
    if (both.length > 0) {
      throw new BadInputException(listed(both) + " cannot be in both 'of' and '" + key + "'");
    }
    return scope;
  }

  private String name() {
    return "the conditional of " + listed(block);
  }

  private String listed(int[] scope) {
    return Words.list(variables.names(scope));
  }
}
