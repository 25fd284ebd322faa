package dev.jointly.internal.quadrature;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.engine.schedule.DrawLimit;
import dev.jointly.internal.quadrature.univariate.Abscissa;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.Nodes;
import dev.jointly.internal.quadrature.univariate.VariableTransform;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Range;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;

/**
 * Independent draws from a density.
 *
 * <p>The engine draws a node of every axis. Then each axis in turn gives up its node for a value
 * from its true conditional, given the values drawn so far and the nodes of the rest. Where an
 * axis's rule sums that conditional to S and its integral is I, the exchange moves the distribution
 * of the others by ½·E|1 − I/S| in total variation, and by nothing else. So the draws measure their
 * own error. Normal blocks come last, in closed form.
 */
final class ContinuousSampler {
  /** The error allowed, unless the accuracy asked for is loose. It takes 10¹⁰ draws to show. */
  private static final double ALLOWED = 1e-5;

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
    integrand = centring.reduced().integrand();
  }

  /** Draws from nodes that give log Z to this accuracy, or from finer ones if those fall short. */
  Integral.Drawn within(double accuracy) {
    DrawLimit.require(count, centring.density().free().length, Double.BYTES + Integer.BYTES);
    admit();
    double allowed = Math.max(ALLOWED, 100 * accuracy);
    Integral.Drawn drawn = draw(accuracy);
    if (drawn.error() > allowed) {
      drawn = draw(Math.max(accuracy * 1e-4, 1e-13));
    }
    if (drawn.error() > allowed) {
      throw new NoAnswerException(
          "the draws would be off by about %s in probability, since the nodes do not resolve every conditional; --accuracy %s allows that"
              .formatted(Amounts.count(drawn.error()), Amounts.count(drawn.error() / 50)));
    }
    return drawn;
  }

  private void admit() {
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
          "%s take about %s, and the limit is %s; raise --max-time, or ask for fewer"
              .formatted(
                  Words.count(count, "draw"),
                  Amounts.time(seconds),
                  Amounts.time(engine.maxSeconds())));
    }
  }

  private Integral.Drawn draw(double accuracy) {
    Quadrature quadrature = new Quadrature(centring.reduced(), engine, Integral.DEPTH);
    Nodes[] nodes = quadrature.settle(quadrature.sampler, accuracy).reading().nodes();
    SplittableRandom random = new SplittableRandom(seed);
    int[][] picks =
        engine
            .run(quadrature.sampler.plan(nodes, Goal.DRAWS).drawing(count, random.nextLong()))
            .draws();
    List<ConditionalRedraw> exchanges =
        integrand.axes.stream()
            .map(axis ->
                new ConditionalRedraw(
                    integrand, axis, nodes[quadrature.sampler.place(axis.variable())]))
            .toList();
    IntegrandPoint position = centring.reduced().modes().best().position().copy();
    double[][] columns = new double[centring.density().free().length][count];
    double error = 0;
    for (int draw = 0; draw < count; draw++) {
      if (Thread.currentThread().isInterrupted()) {
        throw new CancellationException("the thread was interrupted");
      }
      for (int i = 0; i < nodes.length; i++) {
        Abscissa spot = nodes[i].spots()[picks[i][draw]];
        int v = integrand.active[i];
        position.set(
            v, integrand.axis(v).map(axis -> place(axis.scale(), spot)).orElse(spot.value()));
      }
      for (ConditionalRedraw exchange : exchanges) {
        error += exchange.apply(position, random.nextDouble());
      }
      double[] point = complete(centring, position, random);
      for (int i = 0; i < columns.length; i++) {
        columns[i][draw] = point[i];
      }
    }
    return new Integral.Drawn(columns, error / count, exchanges.isEmpty());
  }

  /** The t of a node, whose value may be too near an end to tell it. */
  private static double place(VariableTransform scale, Abscissa spot) {
    if (!scale.stretched()) {
      return spot.value();
    }
    return spot.logLow() - (scale.range().isBounded() ? spot.logHigh() : scale.at(0).logLow());
  }

  /**
   * Draws the normal blocks given a position, and returns the free variables in the model's units.
   */
  static double[] complete(Centring centring, IntegrandPoint position, SplittableRandom random) {
    double[] point = position.point.clone();
    for (NormalBlock block : centring.reduced().blocks()) {
      block.centre(point);
      for (NormalBlock.Case share : block.cases()) {
        double spread = share.spread().at(point);
        if (spread > 0) {
          double[] noise = new double[block.members().length];
          Arrays.setAll(noise, _ -> random.nextGaussian());
          noise = share.precision().colour(noise);
          for (int i = 0; i < noise.length; i++) {
            point[block.members()[i]] += Math.sqrt(spread) * noise[i];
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
