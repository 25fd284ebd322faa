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
import java.util.Optional;

/**
 * A joint's density, measured from an origin at which its terms do not cancel.
 *
 * @param reduced the density with no variable kept
 */
record Centring(Density density, MarginalisedDensity reduced) {
  /** Terms this large for each variable cost about three digits. */
  private static final double LARGE = 1e3;

  private static final int MAX_MOVES = 6;

  /**
   * Expands the conditionals again about the mode, for as long as that makes the terms there
   * smaller. No one origin suits modes that lie far apart, so the last resort leaves powers whole.
   */
  static Centring of(CheckedJoint joint, double accuracy, ContractionEngine engine) {
    Centring best = at(joint.unmoved(), engine);
    for (int move = 0;
        move < MAX_MOVES && best.magnitude() > LARGE * joint.given().free().length;
        move++) {
      Centring next = best.moved(joint, false, true, engine);
      boolean settled = next.magnitude() > best.magnitude() / 10;
      best = next.magnitude() < best.magnitude() ? next : best;
      if (settled) {
        break;
      }
    }
    for (boolean numbersFirst : new boolean[] {true, false}) {
      if (best.magnitude() * UnivariateDensity.ROUNDING > accuracy / 4
          && (numbersFirst || best.density.cancelled() > best.magnitude() / 10)) {
        Centring whole = best.moved(joint, true, numbersFirst, engine);
        best = whole.magnitude() < best.magnitude() / 10 ? whole : best;
      }
    }
    return best;
  }

  private Centring moved(
      CheckedJoint joint, boolean keepsPowers, boolean numbersFirst, ContractionEngine engine) {
    Given given = joint.given();
    double[] centre = reduced.centre();
    double[] origin = density.origin().clone();
    double[] point = joint.reference().clone();
    for (int v = 0; v < centre.length; v++) {
      centre[v] = given.fixes(v) ? given.point()[v] : centre[v] + origin[v];
      if (density.variables().get(v).isIntegrated() && isClearOfEnds(v)) {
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
        LogKernel.of(model, order, Density.measure(joint.assembly().orElse(point), origin));
    return at(Density.of(model.algebra(), kernel, origin, given, centre), engine);
  }

  private double magnitude() {
    return Math.max(reduced.magnitude(), reduced.modes().doubtfulMagnitude());
  }

  private static Centring at(Density density, ContractionEngine engine) {
    return new Centring(density, MarginalisedDensity.of(density, new int[0], engine));
  }

  /** Measuring from elsewhere would blur the values near a singular end, if there is mass there. */
  private boolean isClearOfEnds(int variable) {
    Optional<Axis> axis = reduced.integrand().axis(variable).filter(own -> own.scale().stretched());
    if (axis.isEmpty()) {
      return true;
    }
    return reduced.modes().best().position().width(axis.get()) < 0.1;
  }
}
