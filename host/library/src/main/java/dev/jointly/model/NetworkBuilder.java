package dev.jointly.model;

import java.util.List;

/**
 * Builds node-wise regressions, which are logistic unless another family is chosen, of variables
 * named x1, x2 and so on by default. Only the slopes that are not zero are stored.
 *
 * @param <M> what {@link #build} returns
 */
public abstract class NetworkBuilder<M> {
  /** Only Jointly makes subclasses, and later releases may add abstract methods. */
  protected NetworkBuilder() {}

  /** Makes them Poisson regressions of counts, on the log scale. */
  public abstract NetworkBuilder<M> poisson();

  /** Makes them linear regressions with normal errors, of one variance or of one each. */
  public abstract NetworkBuilder<M> normal(double... variances);

  /** Names the variables. */
  public abstract NetworkBuilder<M> names(List<String> names);

  /** Adds a square matrix of slopes with a zero diagonal. Row j belongs to j's conditional. */
  public final NetworkBuilder<M> coefficients(double[][] rows) {
    return coefficients(List.of(rows));
  }

  /** The same, from a list that may make each row when it is asked for. */
  public abstract NetworkBuilder<M> coefficients(List<double[]> rows);

  /**
   * Adds to the slope on {@code predictor} in {@code response}'s conditional. Both count from 0. A
   * slope of 0 still declares the edge, as a parameter of the compiled model.
   */
  public abstract NetworkBuilder<M> slope(int response, int predictor, double value);

  /** The model. */
  public abstract M build();
}
