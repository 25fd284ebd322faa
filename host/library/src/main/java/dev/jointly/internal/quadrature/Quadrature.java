package dev.jointly.internal.quadrature;

import dev.jointly.error.NoAnswerException;
import dev.jointly.error.TooCostlyException;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.Nodes;
import dev.jointly.internal.quadrature.univariate.UnivariateDensity;
import dev.jointly.internal.quadrature.univariate.UnivariateTerm;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.text.Words;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Settles questions about a reduced density, by whichever nodes suit it. Not thread-safe. */
final class Quadrature {
  /** Cells are tried first, where Gauss rules are in doubt, up to this many operations a sum. */
  private static final double AFFORDABLE = 2e10;

  final NodeEvaluator sampler;
  private final Algebra algebra;
  private final Modes modes;

  /**
   * Prepares the sums.
   *
   * @param depth how far below the mass of the highest mode, in logs, states still count
   */
  Quadrature(MarginalisedDensity reduced, ContractionEngine engine, double depth) {
    algebra = reduced.algebra();
    modes = reduced.modes().copy();
    Integrand integrand = reduced.integrand();
    IntegrandPoint best = modes.best().position();
    double floor = modes.best().height() - depth;
    double graininess = 0;
    for (Axis axis : integrand.axes) {
      double width = best.width(axis);
      floor += Math.log(width) - 1;
      graininess += Math.ulp(best.places[axis.variable()]) / width;
    }
    double least = 2e-14 * integrand.axes.size();
    double noise = least + UnivariateDensity.ROUNDING * reduced.magnitude() + graininess;
    least += UnivariateDensity.ROUNDING * reduced.closedMagnitude();
    sampler = new NodeEvaluator(integrand, algebra, engine, floor, noise, least);
  }

  /** What bounds the mass that a question depends on. */
  MassBound coverage(Functional question, double accuracy) {
    return new MassBound(algebra, modes, accuracy, question.moments(), sampler::checkLimits);
  }

  /** The answer, within an accuracy or within rounding. */
  Refinement.Settled settle(Functional question, double accuracy) {
    return settle(question, accuracy, coverage(question, accuracy));
  }

  Refinement.Settled settle(Functional question, double accuracy, MassBound coverage) {
    if (sampler.integrand.axes.isEmpty()) {
      return new Refinement.Settled(question.read(typical(accuracy), false), 0);
    }
    double reached = Double.POSITIVE_INFINITY;
    String cause = "";
    boolean costly = false;
    for (Supplier<Refinement> way : ways(coverage, accuracy)) {
      Refinement refinement = null;
      try {
        refinement = way.get();
        return refinement.settle(question, accuracy);
      } catch (NoAnswerException e) {
        costly |= e instanceof TooCostlyException;
        double own = refinement == null ? Double.POSITIVE_INFINITY : refinement.reached();
        // A way that never got as far as a sum has less to say than one that did.
        cause =
            Double.isFinite(own) || cause.isEmpty() || Double.isInfinite(reached)
                ? String.valueOf(e.getMessage())
                : cause;
        reached = Math.min(reached, own);
      }
    }
    String message =
        "the integral over %s cannot be brought within %s: %s%s"
            .formatted(
                Words.list(sampler.integrand.axes.stream().map(Axis::name).toList()),
                Words.number(accuracy),
                cause,
                reached < 0.1
                    ? "; an error of %s was reached, which --accuracy can allow"
                        .formatted(Amounts.count(1.1 * reached))
                    : "");
    throw costly ? new TooCostlyException(message) : new NoAnswerException(message);
  }

  /** Nodes of about the number that an answer will need. */
  Nodes[] typical(double accuracy) {
    if (sampler.integrand.axes.isEmpty()) {
      return sampler.nodes(_ -> Nodes.of());
    }
    MassBound coverage = coverage(sampler, accuracy);
    try {
      return ways(coverage, accuracy).getFirst().get().typical();
    } catch (NoAnswerException unsuitable) {
      return new CompositeRules(sampler, modes, coverage, accuracy).typical();
    }
  }

  /** Gauss rules could step over a feature of the functions through which the variables meet. */
  private List<Supplier<Refinement>> ways(MassBound coverage, double accuracy) {
    Integrand integrand = sampler.integrand;
    Supplier<Refinement> cells = () -> new CompositeRules(sampler, modes, coverage, accuracy);
    if (coverage.prefersCells()
        || !integrand.axes.stream()
            .allMatch(axis -> integrand.meetsOthersBy(axis.variable(), UnivariateTerm::isTame))) {
      Optional<Refinement> made = affordable(cells);
      if (made.isPresent()) {
        return List.of(made::get);
      }
    }
    return List.of(() -> new MeanFieldRules(sampler, modes, coverage), cells);
  }

  private Optional<Refinement> affordable(Supplier<Refinement> way) {
    try {
      Refinement cells = way.get();
      return Optional.of(cells)
          .filter(_ -> sampler.plan(cells.typical(), Goal.LOG_Z).work().operations() < AFFORDABLE);
    } catch (NoAnswerException tooLarge) {
      return Optional.empty();
    }
  }
}
