package dev.jointly.internal.quadrature;

import dev.jointly.internal.quadrature.univariate.Abscissa;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.Quantiles;
import dev.jointly.internal.quadrature.univariate.UnivariateDensity;
import dev.jointly.internal.quadrature.univariate.VariableTransform;
import dev.jointly.variable.Range;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;

/**
 * The base distribution of annealing for one axis, and the Metropolis kernel that goes with it.
 * Particles live on the real line z, which is mapped into the range of the axis's t, and rounded if
 * that is a count. The base is Johnson's S_U family, z = centre + scale·sinh(u) with u normal,
 * whose tails can be made heavy.
 *
 * @param sd the standard deviation of u
 * @param width about twice the standard deviation of the conditional of z
 */
record AxisProposal(
    Axis axis, VariableTransform transform, double centre, double scale, double sd, double width) {
  /** Φ(−1). */
  private static final double ONE_SD_QUANTILE = 0.1587;

  /** The base covers the conditional's quantiles for this tail probability at |u| ≤ 3 sd. */
  private static final double TAIL_PROBABILITY = 1e-4;

  /** With this, z has a standard deviation of a little over a quarter of the scale. */
  private static final double MIN_SD = 0.275;

  private static final int METROPOLIS_STEPS = 3;

  /** A base that spans the axis's conditionals at some points. */
  static AxisProposal of(Axis axis, List<IntegrandPoint> points) {
    double half = axis.isCount() ? 0.5 : 0;
    VariableTransform transform =
        VariableTransform.of(
            Range.interval(axis.transform().lower() - half, axis.transform().upper() + half), true);
    DoubleSummaryStatistics bulk = new DoubleSummaryStatistics();
    DoubleSummaryStatistics tails = new DoubleSummaryStatistics();
    double width = 0;
    for (IntegrandPoint point : points) {
      Quantiles quantiles = new Quantiles(point.conditional(axis));
      DoubleUnaryOperator at =
          probability ->
              transform.inverse(
                  quantiles.at(probability) + Math.copySign(0.7 * half, probability - 0.5));
      double from = at.applyAsDouble(ONE_SD_QUANTILE);
      double to = at.applyAsDouble(1 - ONE_SD_QUANTILE);
      DoubleStream.of(from, to).forEach(bulk);
      DoubleStream.of(TAIL_PROBABILITY, 1 - TAIL_PROBABILITY).map(at).forEach(tails);
      width = Math.max(width, to - from);
    }
    double centre = bulk.getMin() / 2 + bulk.getMax() / 2;
    return new AxisProposal(
            axis, transform, centre, 2 * (bulk.getMax() - bulk.getMin()), MIN_SD, width)
        .withTailsCovering(tails, 3);
  }

  /** With tails heavy enough to have some values of z within so many standard deviations. */
  AxisProposal withTailsCovering(DoubleSummaryStatistics values, double deviations) {
    double extreme = Math.max(standardise(values.getMax()), -standardise(values.getMin()));
    return new AxisProposal(
        axis, transform, centre, scale, Math.max(sd, extreme / deviations), width);
  }

  /** With a bulk that is wide enough to hold some values of z as well. */
  AxisProposal withBulkCovering(DoubleSummaryStatistics values) {
    double low = Math.min(values.getMin(), centre - scale / 2);
    double high = Math.max(values.getMax(), centre + scale / 2);
    return new AxisProposal(axis, transform, low / 2 + high / 2, high - low, sd, width);
  }

  /** The t at z. */
  double toAxis(double z) {
    return axis.transform().nearest(transform.at(z).value());
  }

  /** The z of a t. For an end of the range, that at the edge of the bulk. */
  double fromAxis(double t) {
    double z = transform.inverse(t);
    return Double.isFinite(z) ? z : centre + Math.copySign(scale / 4, z);
  }

  /** log |dt/dz|. */
  double logJacobian(double z) {
    return transform.at(z).logJacobian();
  }

  double draw(SplittableRandom random) {
    return centre + scale * Math.sinh(sd * random.nextGaussian());
  }

  /** The base's log density of z. */
  double logDensity(double z) {
    double u = standardise(z);
    return logNormal(u) - Math.log(scale * cosh(z) * sd * Math.sqrt(2 * Math.PI));
  }

  /** The u of a z. */
  private double standardise(double z) {
    return Math.copySign(Math.log(Math.abs(z - centre) / scale + cosh(z)), z - centre);
  }

  /** The cosh of that. */
  private double cosh(double z) {
    double sinh = Math.abs(z - centre) / scale;
    return sinh > 1e8 ? sinh : Math.sqrt(1 + sinh * sinh);
  }

  private double logNormal(double u) {
    return -u * u / (2 * sd * sd);
  }

  /** The log importance weight, conditional over base, up to a constant. */
  private double logWeight(double z, double u, double cosh, UnivariateDensity conditional) {
    return logConditional(z, conditional) + Math.log(cosh) - logNormal(u);
  }

  /** A conditional's log density of z, up to a constant. */
  double logConditional(double z, UnivariateDensity conditional) {
    Abscissa abscissa = transform.at(z);
    return conditional.at(axis.transform().nearest(abscissa.value())) + abscissa.logJacobian();
  }

  /** The z that has the same quantile under another base. */
  double matchQuantile(double z, AxisProposal other) {
    return other.centre + other.scale * Math.sinh(standardise(z) * other.sd / sd);
  }

  /**
   * A few Metropolis–Hastings steps on a conditional: an independence proposal from the base, a
   * random walk scaled to the conditional, and one with a random scale, for other modes and other
   * β.
   */
  double metropolis(
      double start, UnivariateDensity conditional, double beta, SplittableRandom random) {
    double z = start;
    double u = standardise(z);
    double logWeight = logWeight(z, u, cosh(z), conditional);
    double stepSize = 1.2 * width / scale;
    for (int step = 0; step < METROPOLIS_STEPS; step++) {
      double next =
          switch (step) {
            case 0 -> sd * random.nextGaussian();
            case 1 -> u + stepSize * random.nextGaussian();
            default ->
                u
                    + stepSize
                        / 4
                        * Math.pow(8 * Math.max(1, sd / stepSize), random.nextDouble())
                        * random.nextGaussian();
          };
      double grown = Math.exp(next);
      double moved = centre + scale * (grown - 1 / grown) / 2;
      double there = logWeight(moved, next, (grown + 1 / grown) / 2, conditional);
      double logRatio =
          beta * (there - logWeight) + (step == 0 ? 0 : logNormal(next) - logNormal(u));
      if (logRatio > -random.nextExponential() && Double.isFinite(there)) {
        z = moved;
        u = next;
        logWeight = there;
      }
    }
    return z;
  }
}
