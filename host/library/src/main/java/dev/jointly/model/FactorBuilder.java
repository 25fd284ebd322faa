package dev.jointly.model;

import java.util.List;

/**
 * Builds a factor graph: a joint that is stated outright as a product of tables. Compiled, its
 * parameters are the tables' log values, in the order in which they were added.
 *
 * @param <M> what {@link #build} returns
 */
public interface FactorBuilder<M> {
  /** Declares a variable whose levels are named 0, 1, and so on. */
  FactorBuilder<M> variable(String name, int levels);

  /** Declares a variable with named levels. */
  FactorBuilder<M> variable(String name, List<String> levels);

  /**
   * Multiplies the joint by a table over some declared variables.
   *
   * @param logValues natural logs in row-major order, the last variable running fastest; negative
   *     infinity is a zero. They are copied.
   */
  FactorBuilder<M> factor(List<String> variables, double... logValues);

  /** The same for two variables, with a row for each level of the first. */
  FactorBuilder<M> factor(List<String> variables, double[][] logValues);

  /** The model. */
  M build();
}
