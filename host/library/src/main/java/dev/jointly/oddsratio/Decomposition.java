package dev.jointly.oddsratio;

import dev.jointly.error.NoAnswerException;
import java.util.List;
import java.util.Map;

/**
 * Chen's two parts of one conditional g: its odds ratio function η, and its density at the
 * reference point. They determine it, since g(y_j | y_−j) is proportional to η(y_j; y_−j)·g(y_j |
 * y⁰_−j). Immutable and safe to share between threads.
 */
public abstract class Decomposition {
  /** Only Jointly makes subclasses, and later releases may add abstract methods. */
  protected Decomposition() {}

  /** The variables that the conditional is of. */
  public abstract List<String> block();

  /**
   * The log of η(y_j; y_−j) = g(y_j | y_−j)·g(y⁰_j | y⁰_−j) / [g(y⁰_j | y_−j)·g(y_j | y⁰_−j)].
   *
   * @param levels the value of each variable that is not at y⁰
   * @throws NoAnswerException if the denominator is zero
   */
  public abstract double logOddsRatio(Map<String, String> levels);

  /**
   * log g(y_j | y⁰_−j) − log g(y⁰_j | y⁰_−j): the density at the reference point, unnormalised.
   *
   * @param values the value of each variable of the block that is not at y⁰
   */
  public abstract double logKernelAtReference(Map<String, String> values);

  /** log g(y_j | y⁰_−j) for each value of a finite block, whose last variable runs fastest. */
  public abstract double[] logDensityAtReference();
}
