package dev.jointly.model;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.Conditional.Form;
import dev.jointly.internal.model.Families;
import dev.jointly.internal.model.Family;
import dev.jointly.internal.model.FreeCoefficients;
import dev.jointly.internal.model.LogKernelTable;
import dev.jointly.internal.model.Multinormal;
import dev.jointly.internal.model.RangeFamilies;
import dev.jointly.internal.model.StatedFamily;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.formula.Design;
import dev.jointly.internal.model.formula.ModelFormula;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expansion;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.ExpressionParser;
import dev.jointly.internal.text.Words;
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

/**
 * States one conditional. The call that gives its form adds it to the model, and returns the
 * model's builder. Formulas are written as in a model file.
 *
 * @param <M> what the model's builder returns
 */
public final class ConditionalBuilder<M> {
  private final ModelBuilder<M> model;
  private final Variables variables;
  private final int[] block;
  private int @Nullable [] given;
  private int[] marginalOver = {};
  private String place = "";
  private final List<Expression> errors = new ArrayList<>();

  ConditionalBuilder(ModelBuilder<M> model, List<String> names) {
    this.model = model;
    variables = model.variables();
    block = modelled(names);
    if (block.length == 0) {
      throw new BadInputException("a conditional is of at least one variable");
    }
  }

  /** Lists what it depends on: a table's outer axes, or all that a formula or lambda may read. */
  public ConditionalBuilder<M> given(String... names) {
    given = outsideBlock(variables.indicesOf(List.of(names)), "given");
    return this;
  }

  /** Makes it partial: these variables have been summed out. */
  public ConditionalBuilder<M> marginalOver(String... names) {
    marginalOver = outsideBlock(modelled(List.of(names)), "marginal_over");
    return this;
  }

  /**
   * Gives the standard errors of the coefficients in a normal's mean, a logit or a log rate. Each
   * key is a term without its coefficient, such as {@code 1} or {@code a*b}.
   */
  public ConditionalBuilder<M> standardErrors(Map<String, Double> byTerm) {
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
  public ModelBuilder<M> regression(ModelFormula formula, String family) {
    if (variables.indexOf(formula.response()) != response()) {
      throw new BadInputException(
          "the response of the formula is " + formula.response() + ", not " + listed(block));
    }
    return add(new FreeCoefficients(model, response(), Design.of(formula, variables)).of(family));
  }

  /** Says where it was written, for failures that show only once covariates have values. */
  public ConditionalBuilder<M> writtenAt(String where) {
    place = where + ": ";
    return this;
  }

  /** Gives probabilities in row-major order, with the given variables first and the block last. */
  public ModelBuilder<M> table(double... probabilities) {
    return table(_ -> new Probabilities(probabilities.clone(), null, 0));
  }

  /** Gives probabilities from a source that needs to know the table's layout. */
  public ModelBuilder<M> table(Function<ConditionalTable, Probabilities> source) {
    requireNoErrors();
    ConditionalTable table = new ConditionalTable(variables, listedAsGiven(), block);
    requireAllowed(table.axes());
    List<LogKernelTable> pieces = List.of(table.toPiece(source.apply(table)));
    return model.add(
        new Conditional(block, marginalOver, Form.TABLE, pieces, List.of(), place + name()));
  }

  /** Bernoulli, by the log odds of the second level. */
  public ModelBuilder<M> logit(String formula) {
    return add(family().logit(parse(formula)));
  }

  /** Bernoulli, by log odds that are computed from the {@link #given} variables. */
  public ModelBuilder<M> logit(ToDoubleFunction<State> lambda) {
    return add(family().logit(opaque(listedAsGiven(), lambda)), Form.LAMBDA);
  }

  /** Bernoulli, by the normal quantile of the second level's chance. */
  public ModelBuilder<M> probit(String formula) {
    return add(family().probit(parse(formula)));
  }

  /** Bernoulli, by the second level's chance. */
  public ModelBuilder<M> p(String formula) {
    return add(family().chance(parse(formula)));
  }

  /** Binomial, for a variable whose levels are 0, 1, 2 and so on. */
  public ModelBuilder<M> binomial(String trials, String logit) {
    return add(family().binomial(parse(trials), parse(logit)));
  }

  /** Categorical, by a logit for each level. A level that is left out has 0. */
  public ModelBuilder<M> categorical(Map<String, String> logits) {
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

  /** Normal, by its mean and standard deviation. */
  public ModelBuilder<M> normal(String mean, String sd) {
    return add(rangeFamily().normal(parse(mean), "sd", parse(sd)));
  }

  /** Normal, by its mean and variance. */
  public ModelBuilder<M> normalWithVariance(String mean, String variance) {
    return add(rangeFamily().normal(parse(mean), "variance", parse(variance)));
  }

  /** Normal for a block, by a mean for each variable and the rows of their covariance. */
  public ModelBuilder<M> multinormal(List<String> mean, List<List<String>> covariance) {
    Expression[][] matrix =
        covariance.stream()
            .map(row -> row.stream().map(this::parse).toArray(Expression[]::new))
            .toArray(Expression[][]::new);
    return add(Multinormal.of(variables, block, mean.stream().map(this::parse).toList(), matrix));
  }

  /** Poisson, by the log of its mean. */
  public ModelBuilder<M> poisson(String logRate) {
    return add(rangeFamily().poisson(parse(logRate)));
  }

  /** Exponential. On an interval it is truncated, and the rate may have any sign. */
  public ModelBuilder<M> exponential(String rate) {
    return add(rangeFamily().exponential(parse(rate)));
  }

  /** Gamma, whose mean is shape / rate. */
  public ModelBuilder<M> gamma(String shape, String rate) {
    return add(rangeFamily().gamma(parse(shape), parse(rate)));
  }

  /** Beta, whose mean is a / (a + b). */
  public ModelBuilder<M> beta(String a, String b) {
    return add(rangeFamily().beta(parse(a), parse(b)));
  }

  /** Any log density, up to terms that are free of the block. */
  public ModelBuilder<M> logDensity(String formula) {
    return add(parse(formula), Form.FORMULA);
  }

  /** Any log density, computed from the block and the {@link #given} variables. */
  public ModelBuilder<M> logDensity(ToDoubleFunction<State> lambda) {
    int[] scope = IntStream.concat(Arrays.stream(block), Arrays.stream(listedAsGiven())).toArray();
    return add(opaque(scope, lambda), Form.LAMBDA);
  }

  private ModelBuilder<M> add(Expression logDensity, Form form) {
    requireNoErrors();
    return add(List.of(logDensity), form, Optional.empty(), List.of());
  }

  private ModelBuilder<M> add(StatedFamily stated) {
    return add(stated, Form.FORMULA);
  }

  private ModelBuilder<M> add(StatedFamily stated, Form form) {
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

  private ModelBuilder<M> add(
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
        sorted, point -> lambda.applyAsDouble(new State(all, sorted, point)));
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
