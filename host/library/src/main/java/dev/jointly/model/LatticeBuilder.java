package dev.jointly.model;

import java.util.List;

/**
 * Builds Besag's auto-logistic model, or the Potts model, on a grid. Sites are named r1c1, r1c2 and
 * so on, in row-major order. Coefficients are 0 until they are set.
 *
 * @param <M> what {@link #build} returns
 */
public abstract class LatticeBuilder<M> {
  /** The most sites of a lattice. */
  public static final int MAX_SITES = 1 << 22;

  /** The most levels of a categorical lattice. */
  public static final int MAX_LEVELS = 256;

  /** Only Jointly makes subclasses, and later releases may add abstract methods. */
  protected LatticeBuilder() {}

  /** Sets the intercept of every site. */
  public abstract LatticeBuilder<M> alpha(double value);

  /** Sets each site's intercept. */
  public final LatticeBuilder<M> alpha(double[][] values) {
    return alpha(List.of(values));
  }

  /** The same, from a list that may make each row when it is asked for. */
  public abstract LatticeBuilder<M> alpha(List<double[]> values);

  /**
   * Makes it the Potts model, with a level 0, 1, … for each of these intercepts. A coupling is then
   * added where two neighbours are equal, and what lies outside the region adds nothing. It takes
   * no other intercept, no covariate and no {@link Boundary#ONE}.
   */
  public abstract LatticeBuilder<M> categorical(double... alpha);

  /** Sets the coupling of all vertical neighbours. */
  public abstract LatticeBuilder<M> beta1(double value);

  /** Sets each site's coupling with the site above it. */
  public final LatticeBuilder<M> beta1(double[][] values) {
    return beta1(List.of(values));
  }

  /** The same, from a list that may make each row when it is asked for. */
  public abstract LatticeBuilder<M> beta1(List<double[]> values);

  /** Sets the coupling of all horizontal neighbours. */
  public abstract LatticeBuilder<M> beta2(double value);

  /** Sets each site's coupling with the site to its left. */
  public final LatticeBuilder<M> beta2(double[][] values) {
    return beta2(List.of(values));
  }

  /** The same, from a list that may make each row when it is asked for. */
  public abstract LatticeBuilder<M> beta2(List<double[]> values);

  /** Adds slope·value to each site's intercept. Compiled, the slope is a parameter of this name. */
  public abstract LatticeBuilder<M> covariate(String name, double[][] values, double slope);

  /** Sets the boundary, which is {@link Boundary#ZERO} by default. */
  public abstract LatticeBuilder<M> boundary(Boundary kind);

  /** Keeps only the sites marked true. The others become boundary. */
  public abstract LatticeBuilder<M> mask(boolean[][] inside);

  /** The model. */
  public abstract M build();
}
