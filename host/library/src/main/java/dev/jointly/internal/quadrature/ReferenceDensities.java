package dev.jointly.internal.quadrature;

import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.internal.compatibility.LogKernel;
import dev.jointly.internal.engine.graph.LogSumExp;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.quadrature.univariate.AdaptiveQuadrature;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.UnivariateDensity;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * The conditionals' normalised densities at y⁰, which turn log Z into the log of Chen's
 * denominator.
 */
final class ReferenceDensities {
  /** Each block of several variables is an integral of its own, so only so many are taken on. */
  private static final int MAX_BLOCKS = 50;

  private ReferenceDensities() {}

  /**
   * The sum of their logs; empty if blocks overlap, or one of them has no integral within reach.
   */
  static OptionalDouble sum(CheckedJoint joint, Density centred, ContractionEngine engine) {
    double[] reference = joint.reference();
    if (joint.assembly().filter(point -> !Arrays.equals(point, reference)).isPresent()) {
      return OptionalDouble.empty();
    }
    Density density = centred;
    double[] shifted = Density.relativeTo(reference, density.origin());
    if (!Arrays.equals(shifted, reference)) {
      Density uncentred = joint.uncentred();
      density = uncentred.magnitude(reference) < density.magnitude(shifted) ? uncentred : density;
    }
    List<int[]> blocks =
        joint.model().set().conditionals().stream()
            .map(c -> joint.given().free(c.block()))
            .toList();
    return sum(density, blocks, reference, engine);
  }

  private static OptionalDouble sum(
      Density joint, List<int[]> blocks, double[] reference, ContractionEngine engine) {
    if (blocks.stream().mapToInt(block -> block.length).sum() != joint.free().length
        || blocks.stream().filter(block -> block.length > 1).count() > MAX_BLOCKS) {
      return OptionalDouble.empty();
    }
    double[] centred = Density.relativeTo(reference, joint.origin());
    IntegrandPoint point =
        new IntegrandPoint(
            new Integrand(joint.variables(), joint.free(), joint.terms(), joint.tables()), centred);
    double sum = 0;
    try {
      for (int[] block : blocks) {
        if (block.length == 1) {
          sum += ofVariable(point, block[0], centred[block[0]]);
        } else if (block.length > 1) {
          sum += ofBlock(joint, block, reference, engine);
        }
      }
    } catch (NoAnswerException | NoJointException beyondReach) {
      return OptionalDouble.empty();
    }
    return Double.isFinite(sum) ? OptionalDouble.of(sum) : OptionalDouble.empty();
  }

  private static double ofVariable(IntegrandPoint point, int variable, double value) {
    Optional<Axis> axis = point.integrand.axis(variable);
    if (axis.isEmpty()) {
      double[] logs = point.conditionalLogWeights(variable);
      return logs[(int) value] - LogSumExp.of(logs);
    }
    UnivariateDensity conditional = point.conditional(axis.get());
    AdaptiveQuadrature.Peak whole = AdaptiveQuadrature.summary(conditional);
    double log =
        conditional.at(axis.get().transform().at(point.coordinates[variable])) - whole.logMass();
    conditional.at(whole.t());
    return conditional.roundingError() < 1e-9 + 1e-13 * Math.abs(log) ? log : Double.NaN;
  }

  private static double ofBlock(
      Density joint, int[] block, double[] reference, ContractionEngine engine) {
    double[] others = reference.clone();
    Arrays.stream(block).forEach(v -> others[v] = Double.NaN);
    Density density =
        Density.of(
            joint.algebra(),
            new LogKernel(joint.terms(), joint.tables()),
            joint.origin(),
            new Given(others),
            reference);
    MarginalisedDensity marginalised = MarginalisedDensity.of(density, new int[0], engine);
    Quadrature quadrature = new Quadrature(marginalised, engine, Integral.LOG_CUTOFF);
    double logMass =
        quadrature.converge(quadrature.evaluator, 1e-9).estimate().logZ()
            + marginalised.integrand().constant;
    return density.at(reference) - logMass;
  }
}
