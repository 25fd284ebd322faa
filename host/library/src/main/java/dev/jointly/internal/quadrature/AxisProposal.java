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
 * A base distribution for one axis, and how particles move under it. They live on a whole line z,
 * which is mapped into the range of the axis's t, and rounded if that is a count. The base is z =
 * centre + unit·sinh(u) for a normal u, which lets it reach into heavy tails.
 *
 * @param sd the standard deviation of u
 * @param width about twice the standard deviation of the conditional of z
 */
record AxisProposal(
    Axis axis, VariableTransform line, double centre, double unit, double sd, double width) {
  /** The share of a normal distribution that lies one standard deviation below its mean. */
  private static final double SHOULDER = 0.1587;

  /** The base has the quantiles for this share within three standard deviations. */
  private static final double TAIL = 1e-4;

  /** With this, z has a standard deviation of a little over a quarter of the unit. */
  private static final double MIN_SD = 0.275;

  private static final int TRIES = 3;

  /** A base that spans the axis's conditional at some positions. */
  static AxisProposal of(Axis axis, List<IntegrandPoint> positions) {
    double half = axis.isCount() ? 0.5 : 0;
    VariableTransform line =
        VariableTransform.of(
            Range.interval(axis.scale().first() - half, axis.scale().last() + half), true);
    DoubleSummaryStatistics bulk = new DoubleSummaryStatistics();
    DoubleSummaryStatistics tails = new DoubleSummaryStatistics();
    double width = 0;
    for (IntegrandPoint position : positions) {
      Quantiles quantiles = new Quantiles(position.curve(axis));
      DoubleUnaryOperator at =
          share -> line.locate(quantiles.at(share) + Math.copySign(0.7 * half, share - 0.5));
      double from = at.applyAsDouble(SHOULDER);
      double to = at.applyAsDouble(1 - SHOULDER);
      DoubleStream.of(from, to).forEach(bulk);
      DoubleStream.of(TAIL, 1 - TAIL).map(at).forEach(tails);
      width = Math.max(width, to - from);
    }
    double centre = bulk.getMin() / 2 + bulk.getMax() / 2;
    return new AxisProposal(axis, line, centre, 2 * (bulk.getMax() - bulk.getMin()), MIN_SD, width)
        .reaching(tails, 3);
  }

  /** With tails heavy enough to have some values of z within so many standard deviations. */
  AxisProposal reaching(DoubleSummaryStatistics values, double deviations) {
    double reach = Math.max(normal(values.getMax()), -normal(values.getMin()));
    return new AxisProposal(axis, line, centre, unit, Math.max(sd, reach / deviations), width);
  }

  /** With a bulk that is wide enough to hold some values of z as well. */
  AxisProposal spanning(DoubleSummaryStatistics values) {
    double low = Math.min(values.getMin(), centre - unit / 2);
    double high = Math.max(values.getMax(), centre + unit / 2);
    return new AxisProposal(axis, line, low / 2 + high / 2, high - low, sd, width);
  }

  /** The t at z. */
  double place(double z) {
    return axis.scale().nearest(line.at(z).value());
  }

  /** The z of a t. For an end of the range, that at the edge of the bulk. */
  double locate(double t) {
    double z = line.locate(t);
    return Double.isFinite(z) ? z : centre + Math.copySign(unit / 4, z);
  }

  /** What turns the log density of t into that of z. */
  double logSlope(double z) {
    return line.at(z).logSlope();
  }

  double draw(SplittableRandom random) {
    return centre + unit * Math.sinh(sd * random.nextGaussian());
  }

  /** The base's log density of z. */
  double logDensity(double z) {
    double u = normal(z);
    return logNormal(u) - Math.log(unit * cosh(z) * sd * Math.sqrt(2 * Math.PI));
  }

  /** The u of a z. */
  private double normal(double z) {
    return Math.copySign(Math.log(Math.abs(z - centre) / unit + cosh(z)), z - centre);
  }

  /** The cosh of that. */
  private double cosh(double z) {
    double sinh = Math.abs(z - centre) / unit;
    return sinh > 1e8 ? sinh : Math.sqrt(1 + sinh * sinh);
  }

  private double logNormal(double u) {
    return -u * u / (2 * sd * sd);
  }

  /** The log of the conditional over the base, up to a constant. */
  private double energy(double z, double u, double cosh, UnivariateDensity curve) {
    return logConditional(z, curve) + Math.log(cosh) - logNormal(u);
  }

  /** A conditional's log density of z, up to a constant. */
  double logConditional(double z, UnivariateDensity curve) {
    Abscissa spot = line.at(z);
    return curve.at(axis.scale().nearest(spot.value())) + spot.logSlope();
  }

  /** The z that has the same quantile under another base. */
  double carry(double z, AxisProposal other) {
    return other.centre + other.unit * Math.sinh(normal(z) * other.sd / sd);
  }

  /**
   * A few Metropolis steps on a conditional. The first proposes afresh from the base, the second
   * suits the conditional's width, and the third has a random scale, for other modes and other β.
   */
  double move(double start, UnivariateDensity curve, double beta, SplittableRandom random) {
    double z = start;
    double u = normal(z);
    double energy = energy(z, u, cosh(z), curve);
    double stride = 1.2 * width / unit;
    for (int step = 0; step < TRIES; step++) {
      double next =
          switch (step) {
            case 0 -> sd * random.nextGaussian();
            case 1 -> u + stride * random.nextGaussian();
            default ->
                u
                    + stride
                        / 4
                        * Math.pow(8 * Math.max(1, sd / stride), random.nextDouble())
                        * random.nextGaussian();
          };
      double grown = Math.exp(next);
      double moved = centre + unit * (grown - 1 / grown) / 2;
      double there = energy(moved, next, (grown + 1 / grown) / 2, curve);
      double gain = beta * (there - energy) + (step == 0 ? 0 : logNormal(next) - logNormal(u));
      if (gain > -random.nextExponential() && Double.isFinite(there)) {
        z = moved;
        u = next;
        energy = there;
      }
    }
    return z;
  }
}
