package dev.jointly.internal.quadrature.univariate;

import dev.jointly.error.NoAnswerException;
import java.util.Arrays;

/**
 * Gauss rules whose weight function is a given density, by the discretised Stieltjes–Lanczos
 * procedure. Only the ratio of the integrand to that weight then has to be smooth, whatever modes,
 * kinks and singular ends the weight itself has.
 */
public final class GaussRules {
  /** The most nodes of a rule. */
  public static final int MAX_NODES = 40;

  /**
   * The outermost node of the largest rule for an exponential tail has a log density about 150
   * below the mode's.
   */
  private static final double LOG_CUTOFF = 200;

  /**
   * With heavier tails than this, new nodes go far out, and an unchanged sum would prove nothing.
   */
  private static final double MAX_WIDTH_IN_IQRS = 2000;

  /** The power of u that a root should give the weight at an end, so that log u converges fast. */
  private static final double END_POWER = 7;

  /** The variable in whose polynomials a rule is exact. */
  public enum Basis {
    /** The value y. */
    VALUE,
    /**
     * A root of y, for an integrand with powers of y and of the log of its distance from an end.
     */
    ROOT,
    /** The coordinate t. */
    COORDINATE
  }

  private final UnivariateDensity density;

  /** The rules are exact for polynomials in y(λt), a Box–Cox transform, or in t itself if λ = 0. */
  private final double lambda;

  private final double logMass;
  private final double centre;
  private final double interquartileRange;
  private final double[] support;
  private final double[] diagonal = new double[MAX_NODES];
  private final double[] offDiagonal = new double[MAX_NODES];
  private double[] previous;
  private double[] current;
  private int order;
  private boolean exhausted;

  /**
   * The rules for a density.
   *
   * @throws NoAnswerException if the density has no such rules that can be trusted
   */
  public GaussRules(UnivariateDensity density, Basis basis) {
    this.density = density;

    AdaptiveQuadrature discretisation = new AdaptiveQuadrature(density, LOG_CUTOFF);
    logMass = discretisation.logMass();
    QuadratureRule fine = discretisation.distribution();
    support = fine.nodes();
    lambda = lambda(basis, density.axis().transform(), fine);
    if (lambda > 0) {
      Arrays.setAll(support, i -> density.axis().transform().at(lambda * support[i]).value());
    }
    centre = quantile(fine, 0.5);
    interquartileRange =
        Math.max(quantile(fine, 0.75) - quantile(fine, 0.25), density.axis().isCount() ? 1 : 0);
    if (!(support[support.length - 1] - support[0] < MAX_WIDTH_IN_IQRS * interquartileRange)
        || (density.axis().isCount() && !density.axis().smooth())) {
      throw new NoAnswerException(
          "the density of " + density.axis().name() + " suits no Gauss rule");
    }
    Arrays.setAll(support, i -> (support[i] - centre) / interquartileRange);
    previous = new double[support.length];
    current = fine.weights();
    Arrays.setAll(current, i -> Math.sqrt(fine.weights()[i]));
  }

  /**
   * A weight yᵃ⁻¹dy at an end becomes u^(a/λ − 1)du in u = y^λ, and the error for log u falls as a
   * power of the number of nodes that grows with a/λ. Here a is read off the length of the tail.
   */
  private static double lambda(Basis basis, VariableTransform transform, QuadratureRule fine) {
    if (basis == Basis.COORDINATE || !transform.removesEndpoints()) {
      return 0;
    }
    double median = quantile(fine, 0.5);
    double below = median - fine.nodes()[0];
    double above =
        transform.range().isBounded() ? fine.nodes()[fine.nodes().length - 1] - median : 0;
    return basis == Basis.VALUE
        ? 1
        : 1 / Math.ceil(END_POWER * Math.max(below, above) / LOG_CUTOFF);
  }

  /** The least node with at least this probability at or below it. */
  public static double quantile(QuadratureRule rule, double probability) {
    int i = 0;
    for (double below = rule.weights()[0]; below < probability && i < rule.nodes().length - 1; ) {
      below += rule.weights()[++i];
    }
    return rule.nodes()[i];
  }

  /** The rule with this many nodes, or fewer if they take in all the mass; its nodes are in t. */
  public QuadratureRule rule(int count) {
    while (order < count && !exhausted) {
      lanczosStep();
    }
    int n = Math.min(count, order);
    QuadratureRule rule =
        QuadratureRule.golubWelsch(Arrays.copyOf(diagonal, n), Arrays.copyOf(offDiagonal, n));
    VariableTransform transform = density.axis().transform();
    for (int i = 0; i < n; i++) {
      double node = centre + interquartileRange * rule.nodes()[i];
      double t =
          lambda > 0
              ? transform.inverse(node) / lambda
              : Math.clamp(node, transform.lower(), transform.upper());
      rule.nodes()[i] = t;
      rule.weights()[i] = Math.exp(Math.log(rule.weights()[i]) + logMass - density.at(t));
      if (!Double.isFinite(t) || !Double.isFinite(rule.weights()[i])) {
        throw new NoAnswerException("a node of " + density.axis().name() + " has no density");
      }
    }
    return rule;
  }

  /** One step of Lanczos's recurrence. */
  private void lanczosStep() {
    double before = order == 0 ? 0 : offDiagonal[order - 1];
    double[] next = previous;
    double mean = 0;
    for (int i = 0; i < support.length; i++) {
      next[i] = support[i] * current[i] - before * next[i];
      mean += next[i] * current[i];
    }
    double squares = 0;
    for (int i = 0; i < support.length; i++) {
      next[i] -= mean * current[i];
      squares += next[i] * next[i];
    }
    double norm = Math.sqrt(squares);
    for (int i = 0; i < support.length; i++) {
      next[i] /= norm;
    }
    diagonal[order] = mean;
    offDiagonal[order++] = norm;
    exhausted = norm < 1e-9 || order == support.length;
    previous = current;
    current = next;
  }
}
