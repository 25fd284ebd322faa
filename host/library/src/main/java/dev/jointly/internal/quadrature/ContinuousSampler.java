package dev.jointly.internal.quadrature;

import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.Remedy;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.engine.schedule.DrawLimit;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import dev.jointly.internal.quadrature.univariate.Abscissa;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.Nodes;
import dev.jointly.internal.quadrature.univariate.VariableTransform;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Range;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Independent draws from a density.
 *
 * <p>The engine draws a node of every axis from the discretised joint. Each coordinate is then
 * redrawn in turn from its exact conditional, given the values drawn so far and the nodes of the
 * rest, by inverting its CDF. If the axis's rule sums that conditional to S and its integral is I,
 * the redraw changes the distribution of the others by ½·E|1 − I/S| in total variation, so the
 * sample estimates its own error. Normal blocks are drawn last, in closed form.
 */
final class ContinuousSampler {
  /** The error allowed, unless the accuracy asked for is loose. It takes 10¹⁰ draws to show. */
  private static final double MAX_TOTAL_VARIATION = 1e-5;

  /** What resolving one conditional takes, for a polynomial and for any other function. */
  private static final double POLYNOMIAL_SECONDS = 1e-5;

  private static final double OTHER_SECONDS = 1e-4;

  private final Centring centring;
  private final Integrand integrand;
  private final ContractionEngine engine;
  private final int count;
  private final long seed;

  ContinuousSampler(Centring centring, ContractionEngine engine, int count, long seed) {
    this.centring = centring;
    this.engine = engine;
    this.count = count;
    this.seed = seed;
    integrand = centring.marginalised().integrand();
  }

  /** Draws from nodes that give log Z to this accuracy, or from finer ones if those fall short. */
  Integral.Sample within(double accuracy) {
    DrawLimit.require(count, centring.density().free().length, Double.BYTES + Integer.BYTES);
    requireTime();
    double allowed = Math.max(MAX_TOTAL_VARIATION, 100 * accuracy);
    Integral.Sample drawn = draw(accuracy);
    if (drawn.error() > allowed) {
      drawn = draw(Math.max(accuracy * 1e-4, 1e-13));
    }
    if (drawn.error() > allowed) {
      throw new NoAnswerException(
          Message.of(
              "the draws would be off by about %s in probability, since the nodes do not resolve"
                  + " every conditional; %s %s allows that",
              Amounts.count(drawn.error()),
              Remedy.LOOSEN_ACCURACY,
              Amounts.count(drawn.error() / 50)));
    }
    return drawn;
  }

  private void requireTime() {
    double seconds = 0;
    for (Axis axis : integrand.axes) {
      boolean varies =
          Arrays.stream(ConditionalRedraw.neighbours(integrand, axis))
              .anyMatch(v -> integrand.axis(v).isPresent());
      seconds +=
          count * (varies ? 1 : 0.2) * (axis.degree() < 0 ? OTHER_SECONDS : POLYNOMIAL_SECONDS);
    }
    if (seconds > engine.maxSeconds()) {
      throw new NoAnswerException(
          engine
              .context()
              .deadline()
              .exceeded(Words.count(count, "draw") + " take about " + Amounts.time(seconds))
              .append(", or ask for fewer"));
    }
  }

  private Integral.Sample draw(double accuracy) {
    Quadrature quadrature = new Quadrature(centring.marginalised(), engine, Integral.LOG_CUTOFF);
    Nodes[] nodes = quadrature.converge(quadrature.evaluator, accuracy).estimate().nodes();
    SplittableRandom random = new SplittableRandom(seed);
    int[][] nodeIndices =
        engine
            .run(quadrature.evaluator.plan(nodes, Goal.DRAWS).drawing(count, random.nextLong()))
            .draws();
    List<ConditionalRedraw> redraws =
        integrand.axes.stream()
            .map(axis ->
                new ConditionalRedraw(
                    integrand, axis, nodes[quadrature.evaluator.indexOf(axis.variable())]))
            .toList();
    IntegrandPoint state = centring.marginalised().modes().best().point().copy();
    double[][] columns = new double[centring.density().free().length][count];
    double error = 0;
    for (int draw = 0; draw < count; draw++) {
      ExecutionContext.checkCancelled();
      for (int i = 0; i < nodes.length; i++) {
        Abscissa abscissa = nodes[i].abscissae()[nodeIndices[i][draw]];
        int v = integrand.active[i];
        state.set(
            v,
            integrand
                .axis(v)
                .map(axis -> coordinate(axis.transform(), abscissa))
                .orElse(abscissa.value()));
      }
      for (ConditionalRedraw redraw : redraws) {
        error += redraw.apply(state, random.nextDouble());
      }
      double[] point = complete(centring, state, random);
      for (int i = 0; i < columns.length; i++) {
        columns[i][draw] = point[i];
      }
    }
    return new Integral.Sample(columns, error / count, redraws.isEmpty());
  }

  /** The t of a node, whose value may be too near an end to tell it. */
  private static double coordinate(VariableTransform scale, Abscissa abscissa) {
    if (!scale.removesEndpoints()) {
      return abscissa.value();
    }
    return abscissa.logDistanceToLow()
        - (scale.range().isBounded()
            ? abscissa.logDistanceToHigh()
            : scale.at(0).logDistanceToLow());
  }

  /**
   * Draws the normal blocks given the rest, and returns the free variables in the model's units.
   */
  static double[] complete(Centring centring, IntegrandPoint state, SplittableRandom random) {
    double[] point = state.point.clone();
    for (NormalBlock block : centring.marginalised().blocks()) {
      block.setConditionalMean(point);
      for (NormalBlock.Case gaussian : block.cases()) {
        double varianceScale = gaussian.varianceScale().at(point);
        if (varianceScale > 0) {
          double[] deviates = new double[block.members().length];
          Arrays.setAll(deviates, _ -> random.nextGaussian());
          deviates = gaussian.precision().colour(deviates);
          for (int i = 0; i < deviates.length; i++) {
            point[block.members()[i]] += Math.sqrt(varianceScale) * deviates[i];
          }
        }
      }
    }
    Density density = centring.density();
    double[] values = new double[density.free().length];
    for (int i = 0; i < values.length; i++) {
      int v = density.free()[i];
      values[i] =
          density.origin()[v]
              + (density.variables().get(v).domain() instanceof Range range
                  ? Math.clamp(point[v], range.low(), range.high())
                  : point[v]);
    }
    return values;
  }
}
