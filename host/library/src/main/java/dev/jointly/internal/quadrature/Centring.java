package dev.jointly.internal.quadrature;

import dev.jointly.internal.compatibility.Expanded;
import dev.jointly.internal.compatibility.LogKernel;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.UnivariateDensity;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.variable.Variable;
import java.util.Arrays;
import java.util.Optional;

/**
 * A joint's density, measured from an origin at which its terms do not cancel.
 *
 * @param marginalised the density with no variable kept
 */
record Centring(Density density, MarginalisedDensity marginalised) {
  /** Terms this large for each variable cost about three digits. */
  private static final double LARGE_TERM = 1e3;

  private static final int MAX_RECENTRINGS = 6;

  /**
   * Expands the conditionals again about the mode, for as long as that makes the terms there
   * smaller. No one origin suits modes that lie far apart, so the last resort leaves powers whole.
   */
  static Centring of(CheckedJoint joint, Density start, double accuracy, ContractionEngine engine) {
    Centring best = at(start, engine);
    for (int move = 0;
        move < MAX_RECENTRINGS && best.magnitude() > LARGE_TERM * joint.given().free().length;
        move++) {
      Centring next = best.recentred(joint, false, true, engine);
      boolean converged = next.magnitude() > best.magnitude() / 10;
      best = next.magnitude() < best.magnitude() ? next : best;
      if (converged) {
        break;
      }
    }
    for (boolean numbersFirst : new boolean[] {true, false}) {
      if (best.magnitude() * UnivariateDensity.ROUNDING > accuracy / 4
          && (numbersFirst || best.density.cancelled() > best.magnitude() / 10)) {
        Centring whole = best.recentred(joint, true, numbersFirst, engine);
        best = whole.magnitude() < best.magnitude() / 10 ? whole : best;
      }
    }
    return best;
  }

  /** The highest mode that was found, in the model's units and with the given values in place. */
  double[] mode(Given given) {
    double[] mode = marginalised.centre();
    Arrays.setAll(mode, v -> given.fixes(v) ? given.point()[v] : mode[v] + density.origin()[v]);
    return mode;
  }

  private Centring recentred(
      CheckedJoint joint, boolean keepsPowers, boolean numbersFirst, ContractionEngine engine) {
    Given given = joint.given();
    double[] centre = mode(given);
    double[] origin = density.origin().clone();
    double[] point = joint.reference().clone();
    for (int v = 0; v < centre.length; v++) {

      if (density.variables().get(v).isIntegrated() && isFarFromEndpoints(v)) {
        origin[v] = centre[v];
        point[v] = centre[v];
      }
    }
    ConditionalSet set = joint.model().set().shifted(origin);
    Expanded model = Expanded.of(set, new Algebra(set.variables(), keepsPowers));
    // Conditionals that agree give one joint in any order, and a finite variable's has differences
    // of powers. Those are still better than constants that cancel.
    int[] order =
        joint.assembly().isPresent()
            ? joint.order()
            : LogKernel.order(
                set,
                set.variables().list().stream()
                    .filter(v -> numbersFirst ? v.isIntegrated() : (v.isFinite() && !v.covariate()))
                    .map(Variable::name)
                    .toList());
    LogKernel kernel =
        LogKernel.of(model, order, Density.relativeTo(joint.assembly().orElse(point), origin));
    return at(Density.of(model.algebra(), kernel, origin, given, centre), engine);
  }

  private double magnitude() {
    return Math.max(marginalised.magnitude(), marginalised.modes().uncertainMagnitude());
  }

  private static Centring at(Density density, ContractionEngine engine) {
    return new Centring(density, MarginalisedDensity.of(density, new int[0], engine));
  }

  /** Measuring from elsewhere would blur the values near a singular end, if there is mass there. */
  private boolean isFarFromEndpoints(int variable) {
    Optional<Axis> axis =
        marginalised.integrand().axis(variable).filter(own -> own.transform().removesEndpoints());
    if (axis.isEmpty()) {
      return true;
    }
    return marginalised.modes().best().point().width(axis.get()) < 0.1;
  }
}
