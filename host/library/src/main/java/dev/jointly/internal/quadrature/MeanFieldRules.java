package dev.jointly.internal.quadrature;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.graph.LogSumExp;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.quadrature.univariate.AdaptiveQuadrature;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.GaussRules;
import dev.jointly.internal.quadrature.univariate.Nodes;
import dev.jointly.internal.quadrature.univariate.QuadratureRule;
import dev.jointly.internal.quadrature.univariate.UnivariateDensity;
import dev.jointly.internal.quadrature.univariate.UnivariateTerm;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * A tensor product of Gauss rules, each with its variable's mean-field density as weight function.
 * A dozen nodes are often enough, so this suits dense models of many variables.
 */
final class MeanFieldRules implements Refinement {
  private static final int[] SINGLE_STEPS = {3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 16, 18, 20};
  private static final int[] SHORT_STEPS = {
    6, 8, 10, 12, 14, 16, 18, 20, 23, 26, 30, 35, GaussRules.MAX_NODES
  };
  private static final int[] LONG_STEPS = {6, 11, 15, 19, 24, 31, GaussRules.MAX_NODES};

  /**
   * Up to so many operations for each variable at six nodes, rules cost more to build than to sum.
   */
  private static final double SPARSE_OPERATIONS = 1000;

  /** From so many operations at six nodes, each further node multiplies the cost severalfold. */
  private static final double DENSE_OPERATIONS = 3e7;

  private final NodeEvaluator evaluator;
  private final MassBound massBound;
  private final Map<Integer, GaussRules> rules = new HashMap<>();
  private final Map<Integer, List<AdaptiveQuadrature.Peak>> peaks = new HashMap<>();
  private double leastError = Double.POSITIVE_INFINITY;

  MeanFieldRules(NodeEvaluator evaluator, Modes modes, MassBound massBound) {
    this.evaluator = evaluator;
    this.massBound = massBound;
    Map<Integer, Axis> refined = massBound.axesWithBreakpoints();
    Integrand integrand = evaluator.integrand;
    IntegrandPoint mean = meanField(modes);
    for (Axis axis : integrand.axes) {
      int v = axis.variable();
      rules.put(
          v, new GaussRules(mean.conditional(refined.getOrDefault(v, axis)), basis(integrand, v)));
      peaks.put(v, new ArrayList<>());
      for (UnivariateDensity conditional :
          AxisConditionals.of(axis, modes.significant(), modes.everyState())) {
        peaks.get(v).addAll(AdaptiveQuadrature.peaks(conditional));
      }
    }
  }

  /** The variable in which what the weight function leaves out is nearest to a polynomial. */
  private static GaussRules.Basis basis(Integrand integrand, int variable) {
    Predicate<UnivariateTerm> power = term -> UnivariateTerm.degree(term.monomial()) > 0;
    if (!integrand.allCouplingsSatisfy(variable, power)) {
      return GaussRules.Basis.COORDINATE;
    }
    return integrand.allStatisticsSatisfy(variable, power)
        ? GaussRules.Basis.VALUE
        : GaussRules.Basis.ROOT;
  }

  /** The functions' means over the modes, each under its conditional there. */
  private static IntegrandPoint meanField(Modes modes) {
    IntegrandPoint mean = modes.best().point().copy();
    Integrand integrand = mean.integrand;
    List<Modes.Mode> near = modes.withinMassOf(5);
    double logTotal = LogSumExp.of(near.stream().mapToDouble(Modes.Mode::logMass).toArray());
    for (int v : integrand.active) {
      Arrays.fill(mean.values[v], 0);
      for (Modes.Mode mode : near) {
        double modeWeight = Math.exp(mode.logMass() - logTotal);
        QuadratureRule conditional = conditional(mode.point(), v);
        for (int k = 0; k < mean.values[v].length; k++) {
          for (int i = 0; i < conditional.nodes().length; i++) {
            double weight = modeWeight * conditional.weights()[i];
            mean.values[v][k] +=
                weight < 1e-6 ? 0 : weight * mean.univariateTermAt(v, k, conditional.nodes()[i]);
          }
        }
      }
    }
    return mean;
  }

  private static QuadratureRule conditional(IntegrandPoint point, int variable) {
    Optional<Axis> axis = point.integrand.axis(variable);
    if (axis.isPresent()) {
      return new AdaptiveQuadrature(point.conditional(axis.get()), 12).distribution();
    }
    double[] logs = point.conditionalLogWeights(variable);
    double logTotal = LogSumExp.of(logs);
    return new QuadratureRule(
        IntStream.range(0, logs.length).asDoubleStream().toArray(),
        Arrays.stream(logs).map(log -> Math.exp(log - logTotal)).toArray());
  }

  @Override
  public Nodes[] typicalNodes() {
    return nodes(rules(14));
  }

  @Override
  public double leastError() {
    return leastError;
  }

  @Override
  public Converged converge(Functional functional, double accuracy) {
    double operations = evaluator.plan(nodes(rules(6)), Goal.LOG_Z).work().operations();
    int[] counts =
        operations < SPARSE_OPERATIONS * evaluator.integrand.active.length
            ? LONG_STEPS
            : operations < DENSE_OPERATIONS ? SHORT_STEPS : SINGLE_STEPS;
    QuadratureEstimate previous = null;
    double previousChange = Double.POSITIVE_INFINITY;
    double earlierChange = Double.POSITIVE_INFINITY;
    for (int step = 0; step < counts.length; step++) {
      Map<Integer, QuadratureRule> current = rules(counts[step]);
      QuadratureEstimate estimate = functional.evaluate(nodes(current), false);

      double change = previous == null ? Double.POSITIVE_INFINITY : estimate.distance(previous);
      // Errors can cancel by chance, so the change counts for no less than its trend predicts.
      double extrapolated =
          Double.isFinite(earlierChange) && previousChange < earlierChange
              ? previousChange * previousChange / earlierChange
              : previousChange;
      double error = Math.max(change, extrapolated);
      boolean shrinking = change <= Math.max(previousChange / 2, 4 * estimate.rounding());
      if (shrinking && samplesEveryPeak(current)) {
        boolean converged = error <= estimate.tolerance(accuracy);
        if (converged && resolvesEveryMode(current)) {
          return new Converged(estimate, error);
        }
        if (converged && !resolvesEveryMode(rules(counts[counts.length - 1]))) {
          throw new NoAnswerException("modes that Gauss rules would miss cannot be ruled out");
        }
        leastError = error < leastError && !converged ? error : leastError;
      }
      if (step >= 2 && evaluator.latestOperations() > 1e8) {
        // The errors of entire functions fall faster and faster, so this errs towards going on.
        double needed =
            step + Math.log(accuracy / change) / Math.log(Math.min(change / previousChange, 1) / 3);
        if (needed > counts.length - 1) {
          break;
        }
        evaluator.requireTime(
            evaluator.plan(
                nodes(rules(counts[Math.max(step, (int) Math.ceil(needed))])), Goal.LOG_Z));
      }
      earlierChange = previousChange;
      previousChange = change;
      previous = estimate;
    }
    throw new NoAnswerException("Gauss rules for the margins do not settle");
  }

  private Map<Integer, QuadratureRule> rules(int count) {
    Map<Integer, QuadratureRule> current = new HashMap<>();
    rules.forEach((v, own) -> current.put(v, own.rule(count)));
    return current;
  }

  private Nodes[] nodes(Map<Integer, QuadratureRule> current) {
    return evaluator.nodes(axis ->
        Nodes.of(axis.transform(), List.of(Objects.requireNonNull(current.get(axis.variable())))));
  }

  private boolean resolvesEveryMode(Map<Integer, QuadratureRule> current) {
    return massBound.isResolvedBy(axis -> Objects.requireNonNull(current.get(axis.variable())));
  }

  /** Rules that all miss a mode would agree too, so each mode needs nodes of its own. */
  private boolean samplesEveryPeak(Map<Integer, QuadratureRule> current) {
    for (Map.Entry<Integer, QuadratureRule> entry : current.entrySet()) {
      double[] nodes = entry.getValue().nodes();
      for (AdaptiveQuadrature.Peak peak : peaks.getOrDefault(entry.getKey(), List.of())) {
        int near = 0;
        for (double t : nodes) {
          near += Math.abs(t - peak.t()) <= 4 * peak.width() ? 1 : 0;
        }
        if (near < Math.min(3, nodes.length)) {
          return false;
        }
      }
    }
    return true;
  }
}
