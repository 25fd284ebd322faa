package dev.jointly.internal.quadrature;

import dev.jointly.error.NoAnswerException;
import dev.jointly.gibbs.Settled;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.numerics.LogSpace;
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
import java.util.stream.IntStream;

/**
 * Gives each axis the Gauss rule of its own mean-field density. A dozen nodes are often enough, so
 * this reaches models in which many variables all meet.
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
  private static final double SPARSE = 1000;

  /** From so many operations at six nodes, each further node multiplies the cost severalfold. */
  private static final double DENSE = 3e7;

  private final NodeEvaluator sampler;
  private final MassBound coverage;
  private final Map<Integer, GaussRules> rules = new HashMap<>();
  private final Map<Integer, List<AdaptiveQuadrature.Mound>> mounds = new HashMap<>();
  private double reached = Double.POSITIVE_INFINITY;

  MeanFieldRules(NodeEvaluator sampler, Modes modes, MassBound coverage) {
    this.sampler = sampler;
    this.coverage = coverage;
    Map<Integer, Axis> refined = coverage.refinedAxes();
    Integrand integrand = sampler.integrand;
    IntegrandPoint mean = meanField(modes);
    for (Axis axis : integrand.axes) {
      int v = axis.variable();
      boolean polynomial =
          integrand.meetsOthersBy(v, shape -> UnivariateTerm.degree(shape.monomial()) > 0);
      rules.put(v, new GaussRules(mean.curve(refined.getOrDefault(v, axis)), polynomial));
      mounds.put(v, new ArrayList<>());
      for (UnivariateDensity curve : AxisConditionals.of(axis, modes.high(), modes.everyState())) {
        mounds.get(v).addAll(AdaptiveQuadrature.mounds(curve));
      }
    }
  }

  /** The functions' means over the modes, each under its conditional there. */
  private static IntegrandPoint meanField(Modes modes) {
    IntegrandPoint mean = modes.best().position().copy();
    Integrand integrand = mean.integrand;
    List<Modes.Mode> near = modes.heavy(5);
    double logTotal = LogSpace.sum(near.stream().mapToDouble(Modes.Mode::logMass).toArray());
    for (int v : integrand.active) {
      Arrays.fill(mean.values[v], 0);
      for (Modes.Mode mode : near) {
        double share = Math.exp(mode.logMass() - logTotal);
        QuadratureRule conditional = conditional(mode.position(), v);
        for (int k = 0; k < mean.values[v].length; k++) {
          for (int i = 0; i < conditional.nodes().length; i++) {
            double weight = share * conditional.weights()[i];
            mean.values[v][k] +=
                weight < 1e-6 ? 0 : weight * mean.shapeAt(v, k, conditional.nodes()[i]);
          }
        }
      }
    }
    return mean;
  }

  private static QuadratureRule conditional(IntegrandPoint position, int variable) {
    Optional<Axis> axis = position.integrand.axis(variable);
    if (axis.isPresent()) {
      return new AdaptiveQuadrature(position.curve(axis.get()), 12).distribution();
    }
    double[] logs = position.levels(variable);
    double logTotal = LogSpace.sum(logs);
    return new QuadratureRule(
        IntStream.range(0, logs.length).asDoubleStream().toArray(),
        Arrays.stream(logs).map(log -> Math.exp(log - logTotal)).toArray());
  }

  @Override
  public Nodes[] typical() {
    return nodes(rules(14));
  }

  @Override
  public double reached() {
    return reached;
  }

  @Override
  public Settled settle(Functional question, double accuracy) {
    double operations = sampler.plan(nodes(rules(6)), Goal.LOG_Z).work().operations();
    int[] counts =
        operations < SPARSE * sampler.integrand.active.length
            ? LONG_STEPS
            : operations < DENSE ? SHORT_STEPS : SINGLE_STEPS;
    QuadratureEstimate previous = null;
    double before = Double.POSITIVE_INFINITY;
    double earlier = Double.POSITIVE_INFINITY;
    for (int step = 0; step < counts.length; step++) {
      Map<Integer, QuadratureRule> current = rules(counts[step]);
      QuadratureEstimate reading = question.read(nodes(current), false);

      double change = previous == null ? Double.POSITIVE_INFINITY : reading.distance(previous);
      // Errors can cancel by chance, so the change counts for no less than its trend predicts.
      double trend =
          Double.isFinite(earlier) && before < earlier ? before * before / earlier : before;
      double error = Math.max(change, trend);
      boolean shrinking = change <= Math.max(before / 2, 4 * reading.rounding());
      if (shrinking && covers(current)) {
        boolean settled = error <= reading.allowed(accuracy);
        if (settled && seesEveryMode(current)) {
          return new Settled(reading, error);
        }
        if (settled && !seesEveryMode(rules(counts[counts.length - 1]))) {
          throw new NoAnswerException("modes that Gauss rules would miss cannot be ruled out");
        }
        reached = error < reached && !settled ? error : reached;
      }
      if (step >= 2 && sampler.latestOperations() > 1e8) {
        // The errors of entire functions fall faster and faster, so this errs towards going on.
        double needed =
            step + Math.log(accuracy / change) / Math.log(Math.min(change / before, 1) / 3);
        if (needed > counts.length - 1) {
          break;
        }
        sampler.admit(
            sampler.plan(
                nodes(rules(counts[Math.max(step, (int) Math.ceil(needed))])), Goal.LOG_Z));
      }
      earlier = before;
      before = change;
      previous = reading;
    }
    throw new NoAnswerException("Gauss rules for the margins do not settle");
  }

  private Map<Integer, QuadratureRule> rules(int count) {
    Map<Integer, QuadratureRule> current = new HashMap<>();
    rules.forEach((v, own) -> current.put(v, own.rule(count)));
    return current;
  }

  private Nodes[] nodes(Map<Integer, QuadratureRule> current) {
    return sampler.nodes(axis ->
        Nodes.of(axis.scale(), List.of(Objects.requireNonNull(current.get(axis.variable())))));
  }

  private boolean seesEveryMode(Map<Integer, QuadratureRule> current) {
    return coverage.isResolvedBy(axis -> Objects.requireNonNull(current.get(axis.variable())));
  }

  /** A sum that has not reached a mode would look settled too, so each needs nodes of its own. */
  private boolean covers(Map<Integer, QuadratureRule> current) {
    for (Map.Entry<Integer, QuadratureRule> entry : current.entrySet()) {
      double[] nodes = entry.getValue().nodes();
      for (AdaptiveQuadrature.Mound mound : mounds.getOrDefault(entry.getKey(), List.of())) {
        int near = 0;
        for (double t : nodes) {
          near += Math.abs(t - mound.t()) <= 4 * mound.width() ? 1 : 0;
        }
        if (near < Math.min(3, nodes.length)) {
          return false;
        }
      }
    }
    return true;
  }
}
