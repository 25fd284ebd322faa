package dev.jointly.internal.quadrature.interval;

import dev.jointly.internal.engine.graph.LogSumExp;
import dev.jointly.internal.quadrature.interval.BoxBounds.Enclosure;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.VariableTransform;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Bounds the log of w = 1 + Σ |g|/g₀ over a box, for the functions g whose means are wanted. Each
 * g₀ is the size of g where the mass is, so a box that is negligible under w times the density is
 * negligible in every one of those means.
 */
final class MomentWeight implements ToDoubleFunction<Box> {
  private final boolean variances;
  private final List<Axis> axes;
  private final Box centre;
  private final IntervalDensity functions;
  private final double[] logUnits;

  /**
   * Measures the functions.
   *
   * @param variances whether each axis's squared distance from the centre is one of them
   * @param centre a box that holds much of the mass
   * @param boxes all the boxes so far
   * @param logMass a lower bound on the log of the whole mass
   */
  MomentWeight(
      List<Monomial> monomials,
      boolean variances,
      List<Axis> axes,
      Algebra algebra,
      Box centre,
      Collection<Enclosure> boxes,
      double logMass) {
    this.variances = variances;
    this.axes = axes;
    this.centre = centre;
    Polynomial.Builder sum = new Polynomial.Builder();
    monomials.stream().distinct().forEach(function -> sum.add(Term.of(function, 1)));
    functions = new IntervalDensity(sum.build(), algebra.variables(), axes, false);
    functions.set(centre.from(), centre.to());
    logUnits = Arrays.stream(functions.terms).mapToDouble(IntervalNode::logMagnitude).toArray();
    // Where that box has a pole of g, or only its zeros, g₀ is a rough estimate of E|g| instead.
    int[] unscaled =
        IntStream.range(0, logUnits.length).filter(k -> !Double.isFinite(logUnits[k])).toArray();
    Arrays.stream(unscaled).forEach(k -> logUnits[k] = Double.NEGATIVE_INFINITY);
    for (Enclosure box : unscaled.length == 0 ? List.<Enclosure>of() : boxes) {
      functions.set(box.point(), box.point());
      double logShare =
          Math.min(box.logMass(), box.logDensity() + box.box().logVolume(axes)) - logMass;
      for (int k : unscaled) {
        double log = Math.min(logShare, 0) + functions.terms[k].logMagnitude();
        logUnits[k] = Double.isFinite(log) ? LogSumExp.add(logUnits[k], log) : logUnits[k];
      }
    }
  }

  @Override
  public double applyAsDouble(Box box) {
    double log = 0;
    for (int a = 0; variances && a < axes.size(); a++) {
      log = LogSumExp.add(log, 2 * Math.log(distance(a, box)));
    }
    functions.set(box.from(), box.to());
    for (int k = 0; k < logUnits.length; k++) {
      double ratio = functions.terms[k].logMagnitude() - logUnits[k];
      log = Double.isFinite(logUnits[k]) ? LogSumExp.add(log, ratio) : log;
    }
    return log;
  }

  /** How far a box's values reach from those of the central one, in widths of that. */
  private double distance(int axis, Box box) {
    VariableTransform transform = axes.get(axis).transform();
    double low = transform.at(centre.from()[axis]).value();
    double high = transform.at(centre.to()[axis]).value();
    double reach =
        Math.max(
            high - transform.at(box.from()[axis]).value(),
            transform.at(box.to()[axis]).value() - low);
    return reach / Math.max(high - low, axes.get(axis).isCount() ? 0.03 : Math.ulp(high));
  }
}
