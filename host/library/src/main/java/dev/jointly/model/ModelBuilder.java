package dev.jointly.model;

import dev.jointly.variable.Domain;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Range;

/**
 * Builds a model from conditionals of any form. Declare the variables and covariates first, then
 * state each conditional with {@link #of}. Every step fails at once on bad input.
 *
 * @param <M> what {@link #build} returns
 */
public abstract class ModelBuilder<M> {
  /** Only Jointly makes subclasses, and later releases may add abstract methods. */
  protected ModelBuilder() {}

  /** Declares variables with the levels 0 and 1. */
  public abstract ModelBuilder<M> binary(String... names);

  /** Declares a variable with named levels. */
  public abstract ModelBuilder<M> variable(String name, String... levels);

  /** Declares variables that take any real value. */
  public abstract ModelBuilder<M> real(String... names);

  /** Declares a variable with {@link Levels} or a {@link Range}. */
  public abstract ModelBuilder<M> variable(String name, Domain domain);

  /** Declares free symbols, which make the model a family of models. */
  public abstract ModelBuilder<M> parameters(String... names);

  /** Declares a covariate with named levels. */
  public abstract ModelBuilder<M> covariate(String name, String... levels);

  /** Declares a covariate, which may range over numbers. */
  public abstract ModelBuilder<M> covariate(String name, Domain domain);

  /** Starts the conditional of one variable, or of a block. */
  public abstract ConditionalBuilder<M> of(String... block);

  /**
   * Adds a regression with a free coefficient for each term of a formula in R's rules, such as
   * {@code y ~ a*b + I(c^2)}. The coefficients become parameters named {@code y~1}, {@code y~a} and
   * so on, and a normal's standard deviation is {@code sigma.y}.
   *
   * @param family {@code normal}, {@code bernoulli}, {@code poisson} or {@code categorical}
   */
  public abstract ModelBuilder<M> formula(String formula, String family);

  /** The model. */
  public abstract M build();
}
