package dev.jointly.model;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/**
 * States one conditional. The call that gives its form adds it to the model, and returns the
 * model's builder. Formulas are written as in a model file.
 *
 * @param <M> what the model's builder returns
 */
public abstract class ConditionalBuilder<M> {
  /** Only Jointly makes subclasses, and later releases may add abstract methods. */
  protected ConditionalBuilder() {}

  /** Lists what it depends on: a table's outer axes, or all that a formula or lambda may read. */
  public abstract ConditionalBuilder<M> given(String... names);

  /** Makes it partial: these variables have been summed out. */
  public abstract ConditionalBuilder<M> marginalOver(String... names);

  /**
   * Gives the standard errors of the coefficients in a normal's mean, a logit or a log rate. Each
   * key is a term without its coefficient, such as {@code 1} or {@code a*b}.
   */
  public abstract ConditionalBuilder<M> standardErrors(Map<String, Double> byTerm);

  /** Gives probabilities in row-major order, with the given variables first and the block last. */
  public abstract ModelBuilder<M> table(double... probabilities);

  /** Gives probabilities from a source that needs to know the table's layout. */
  public abstract ModelBuilder<M> table(Function<ConditionalTable, Probabilities> source);

  /** Bernoulli, by the log odds of the second level. */
  public abstract ModelBuilder<M> logit(String formula);

  /** Bernoulli, by log odds that are computed from the {@link #given} variables. */
  public abstract ModelBuilder<M> logit(ToDoubleFunction<State> lambda);

  /** Bernoulli, by the normal quantile of the second level's probability. */
  public abstract ModelBuilder<M> probit(String formula);

  /** Bernoulli, by the second level's probability. */
  public abstract ModelBuilder<M> p(String formula);

  /** Binomial, for a variable whose levels are 0, 1, 2 and so on. */
  public abstract ModelBuilder<M> binomial(String trials, String logit);

  /** Categorical, by a logit for each level. A level that is left out has 0. */
  public abstract ModelBuilder<M> categorical(Map<String, String> logits);

  /** Normal, by its mean and standard deviation. */
  public abstract ModelBuilder<M> normal(String mean, String sd);

  /** Normal, by its mean and variance. */
  public abstract ModelBuilder<M> normalWithVariance(String mean, String variance);

  /** Normal for a block, by a mean for each variable and the rows of their covariance. */
  public abstract ModelBuilder<M> multinormal(List<String> mean, List<List<String>> covariance);

  /** Poisson, by the log of its mean. */
  public abstract ModelBuilder<M> poisson(String logRate);

  /** Exponential. On an interval it is truncated, and the rate may have any sign. */
  public abstract ModelBuilder<M> exponential(String rate);

  /** Gamma, whose mean is shape / rate. */
  public abstract ModelBuilder<M> gamma(String shape, String rate);

  /** Beta, whose mean is a / (a + b). */
  public abstract ModelBuilder<M> beta(String a, String b);

  /** Any log density, up to terms that are free of the block. */
  public abstract ModelBuilder<M> logDensity(String formula);

  /** Any log density, computed from the block and the {@link #given} variables. */
  public abstract ModelBuilder<M> logDensity(ToDoubleFunction<State> lambda);
}
