package dev.jointly.internal.quadrature.univariate;

import dev.jointly.error.NoAnswerException;
import java.util.Arrays;

/**
 * The Gauss rules whose weight function is a curve's density. What a density has beyond that curve
 * then only has to be smooth, whatever modes, kinks and singular ends the curve itself has.
 */
public final class GaussRules {
  /** The most nodes of a rule. */
  public static final int MAX_NODES = 40;

  /**
   * The outermost node of the largest rule for an exponential tail lies about 150 below the top.
   */
  private static final double DEPTH = 200;

  /**
   * With heavier tails than this, new nodes go far out, and an unchanged sum would prove nothing.
   */
  private static final double MAX_QUARTILE_RANGES = 2000;

  private final UnivariateDensity curve;
  private final boolean inValue;
  private final double logMass;
  private final double centre;
  private final double spread;
  private final double[] places;
  private final double[] diagonal = new double[MAX_NODES];
  private final double[] beside = new double[MAX_NODES];
  private double[] previous;
  private double[] current;
  private int known;
  private boolean exhausted;

  /**
   * The rules for a curve.
   *
   * @param inValue whether they are exact for polynomials in the value, or else in t
   * @throws NoAnswerException if the curve has no such rules that can be trusted
   */
  public GaussRules(UnivariateDensity curve, boolean inValue) {
    this.curve = curve;
    this.inValue = inValue && curve.axis().scale().stretched();
    AdaptiveQuadrature profile = new AdaptiveQuadrature(curve, DEPTH);
    logMass = profile.logMass();
    QuadratureRule fine = profile.distribution();
    places = fine.nodes();
    if (this.inValue) {
      Arrays.setAll(places, i -> curve.axis().scale().at(places[i]).value());
    }
    centre = quantile(fine, 0.5);
    spread = Math.max(quantile(fine, 0.75) - quantile(fine, 0.25), curve.axis().isCount() ? 1 : 0);
    if (!(places[places.length - 1] - places[0] < MAX_QUARTILE_RANGES * spread)
        || (curve.axis().isCount() && !curve.axis().smooth())) {
      throw new NoAnswerException("the density of " + curve.axis().name() + " suits no Gauss rule");
    }
    Arrays.setAll(places, i -> (places[i] - centre) / spread);
    previous = new double[places.length];
    current = fine.weights();
    Arrays.setAll(current, i -> Math.sqrt(fine.weights()[i]));
  }

  /** The least node with at least this share of the weight at or below it. */
  public static double quantile(QuadratureRule rule, double share) {
    int i = 0;
    for (double below = rule.weights()[0]; below < share && i < rule.nodes().length - 1; ) {
      below += rule.weights()[++i];
    }
    return rule.nodes()[i];
  }

  /** The rule with this many nodes, or fewer if they take in all the mass; its nodes are in t. */
  public QuadratureRule rule(int count) {
    while (known < count && !exhausted) {
      extend();
    }
    int n = Math.min(count, known);
    QuadratureRule rule =
        QuadratureRule.ofRecurrence(Arrays.copyOf(diagonal, n), Arrays.copyOf(beside, n));
    VariableTransform scale = curve.axis().scale();
    for (int i = 0; i < n; i++) {
      double place = centre + spread * rule.nodes()[i];
      double t = inValue ? scale.locate(place) : Math.clamp(place, scale.first(), scale.last());
      rule.nodes()[i] = t;
      rule.weights()[i] = Math.exp(Math.log(rule.weights()[i]) + logMass - curve.at(t));
      if (!Double.isFinite(t) || !Double.isFinite(rule.weights()[i])) {
        throw new NoAnswerException("a node of " + curve.axis().name() + " has no density");
      }
    }
    return rule;
  }

  /** One step of Lanczos's recurrence. */
  private void extend() {
    double before = known == 0 ? 0 : beside[known - 1];
    double[] next = previous;
    double mean = 0;
    for (int i = 0; i < places.length; i++) {
      next[i] = places[i] * current[i] - before * next[i];
      mean += next[i] * current[i];
    }
    double squares = 0;
    for (int i = 0; i < places.length; i++) {
      next[i] -= mean * current[i];
      squares += next[i] * next[i];
    }
    double norm = Math.sqrt(squares);
    for (int i = 0; i < places.length; i++) {
      next[i] /= norm;
    }
    diagonal[known] = mean;
    beside[known++] = norm;
    exhausted = norm < 1e-9 || known == places.length;
    previous = current;
    current = next;
  }
}
