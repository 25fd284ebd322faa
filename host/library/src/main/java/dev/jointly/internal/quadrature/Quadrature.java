package dev.jointly.internal.quadrature;

import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.Remedy;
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

/**
 * Estimates functionals of a marginalised density, by whichever family of rules suits it. Not
 * thread-safe.
 */
final class Quadrature {
  /**
   * Where single Gauss rules are doubtful, composite rules are tried first, up to this many
   * operations a sum.
   */
  private static final double MAX_COMPOSITE_OPERATIONS = 2e10;

  final NodeEvaluator evaluator;
  private final Algebra algebra;
  private final Modes modes;

  /**
   * Prepares the sums.
   *
   * @param logCutoff how far below the mass of the highest mode, in logs, states still count
   */
  Quadrature(MarginalisedDensity marginalised, ContractionEngine engine, double logCutoff) {
    algebra = marginalised.algebra();
    modes = marginalised.modes().copy();
    Integrand integrand = marginalised.integrand();
    IntegrandPoint best = modes.best().point();
    double negligibleLogWeight = modes.best().logDensity() - logCutoff;
    double nodeRounding = 0;
    for (Axis axis : integrand.axes) {
      double width = best.width(axis);
      negligibleLogWeight += Math.log(width) - 1;
      nodeRounding += Math.ulp(best.coordinates[axis.variable()]) / width;
    }
    double least = 2e-14 * integrand.axes.size();
    double roundingError =
        least + UnivariateDensity.ROUNDING * marginalised.magnitude() + nodeRounding;
    least += UnivariateDensity.ROUNDING * marginalised.closedFormMagnitude();
    evaluator =
        new NodeEvaluator(integrand, algebra, engine, negligibleLogWeight, roundingError, least);
  }

  /** The bound on omitted mass that a functional needs. */
  MassBound massBound(Functional functional, double accuracy) {
    return new MassBound(algebra, modes, accuracy, functional.moments(), evaluator::checkLimits);
  }

  /** The answer, within an accuracy or within rounding. */
  Refinement.Converged converge(Functional functional, double accuracy) {
    return converge(functional, accuracy, massBound(functional, accuracy));
  }

  Refinement.Converged converge(Functional functional, double accuracy, MassBound massBound) {
    evaluator.aimAt(accuracy);
    if (evaluator.integrand.axes.isEmpty()) {
      return new Refinement.Converged(functional.evaluate(typicalNodes(accuracy), false), 0);
    }
    double leastError = Double.POSITIVE_INFINITY;
    Message cause = Message.EMPTY;
    boolean costly = false;
    for (Supplier<Refinement> factory : refinements(massBound, accuracy)) {
      Refinement refinement = null;
      try {
        refinement = factory.get();
        return refinement.converge(functional, accuracy);
      } catch (NoAnswerException e) {
        costly |= e instanceof TooCostlyException;
        double own = refinement == null ? Double.POSITIVE_INFINITY : refinement.leastError();
        // A refinement that never reached a sum has a less useful message than one that did.
        cause =
            Double.isFinite(own) || cause.toString().isEmpty() || Double.isInfinite(leastError)
                ? e.message()
                : cause;
        leastError = Math.min(leastError, own);
      }
    }
    Message message =
        Message.of(
            "the integral over %s cannot be brought within %s: %s%s",
            Words.list(evaluator.integrand.axes.stream().map(Axis::name).toList()),
            Words.number(accuracy),
            cause,
            leastError < 0.1
                ? Message.of(
                    "; an error of %s was reached, which %s can allow",
                    Amounts.count(1.1 * leastError), Remedy.LOOSEN_ACCURACY)
                : "");
    throw costly ? new TooCostlyException(message) : new NoAnswerException(message);
  }

  /** Nodes of about the number that an answer will need. */
  Nodes[] typicalNodes(double accuracy) {
    if (evaluator.integrand.axes.isEmpty()) {
      return evaluator.nodes(_ -> Nodes.of());
    }
    MassBound massBound = massBound(evaluator, accuracy);
    try {
      return refinements(massBound, accuracy).getFirst().get().typicalNodes();
    } catch (NoAnswerException unsuitable) {
      return new CompositeRules(evaluator, modes, massBound, accuracy).typicalNodes();
    }
  }

  /** Single Gauss rules could miss an abrupt change in an interaction or in a statistic. */
  private List<Supplier<Refinement>> refinements(MassBound massBound, double accuracy) {
    Integrand integrand = evaluator.integrand;
    Supplier<Refinement> cells = () -> new CompositeRules(evaluator, modes, massBound, accuracy);
    if (massBound.prefersCompositeRules()
        || !integrand.axes.stream()
            .allMatch(axis ->
                integrand.allCouplingsSatisfy(axis.variable(), UnivariateTerm::isAnalyticInside)
                    && integrand.allStatisticsSatisfy(
                        axis.variable(), UnivariateTerm::isAnalyticInside))) {
      Optional<Refinement> made = affordable(cells);
      if (made.isPresent()) {
        return List.of(made::get);
      }
    }
    return List.of(() -> new MeanFieldRules(evaluator, modes, massBound), cells);
  }

  private Optional<Refinement> affordable(Supplier<Refinement> factory) {
    try {
      Refinement cells = factory.get();
      return Optional.of(cells)
          .filter(_ ->
              evaluator.plan(cells.typicalNodes(), Goal.LOG_Z).work().operations()
                  < MAX_COMPOSITE_OPERATIONS);
    } catch (NoAnswerException tooLarge) {
      return Optional.empty();
    }
  }
}
