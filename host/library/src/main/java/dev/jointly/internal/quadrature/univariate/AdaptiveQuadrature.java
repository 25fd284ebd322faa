package dev.jointly.internal.quadrature.univariate;

import dev.jointly.error.NoAnswerException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.DoubleUnaryOperator;

/**
 * Adaptive Gauss–Legendre quadrature of a univariate density: cells that hold its mass, with a rule
 * on each that is exact to rounding.
 */
public final class AdaptiveQuadrature {
  /** An interval of t. */
  public record Cell(double from, double to) {
    /** Its length. */
    public double width() {
      return to - from;
    }
  }

  /** A peak with its width, and roughly the log of its mass. */
  public record Peak(double t, double width, double logMass) {}

  private static final int NODES = 24;
  private static final double[] BARYCENTRIC = QuadratureRule.legendre(NODES).barycentric();

  /** Mass this far below the total, in logs, is less than its rounding. */
  private static final double LOG_CUTOFF = 37;

  /** The most that the log density may change over one cell. */
  private static final double MAX_LOG_RANGE = 45;

  private static final int MAX_NODES = 1 << 20;

  private final UnivariateDensity density;
  private final Axis axis;
  private final List<LocalMaximum> maxima = new ArrayList<>();

  private final List<Cell> cells = new ArrayList<>();
  private final double negligibleLogMass;
  private final double logScale;
  private double[] nodes = new double[16 * NODES];
  private double[] masses = new double[nodes.length];
  private int count;
  private double total;

  /**
   * Integrates a density.
   *
   * @param logCutoff how far below the total mass, in logs, cells are still kept
   * @throws NoAnswerException if the density does not decay, or is too rough
   */
  public AdaptiveQuadrature(UnivariateDensity density, double logCutoff) {
    this.density = density;
    axis = density.axis();
    List<Peak> peaks = peaks(density, logCutoff + 100);
    peaks.forEach(peak -> maxima.add(LocalMaximum.at(density, peak.t)));
    logScale = peaks.stream().mapToDouble(Peak::logMass).max().orElse(Double.NEGATIVE_INFINITY);
    negligibleLogMass = logScale - logCutoff;
    if (!Double.isFinite(logScale)) {
      throw unresolved("is 0 or infinite wherever it was tried");
    }
    double from = truncationPoint(-1, axis.transform().lower());
    double to = truncationPoint(1, axis.end());
    subdivide(from, to);
    if (total == 0 || !Double.isFinite(total)) {
      throw unresolved("is lost in rounding");
    }
  }

  /**
   * A power of two beyond every peak, past which the mass is negligible; or the end of the range.
   */
  private double truncationPoint(int side, double end) {
    if (Double.isFinite(end)) {
      return end;
    }
    double inner = side > 0 ? axis.transform().lower() : axis.transform().upper();
    double beyond = Math.max(1, side * inner);
    for (LocalMaximum peak : maxima) {
      beyond = Math.max(beyond, side * peak.t());
    }
    double distance = 2 * Math.scalb(1.0, Math.getExponent(beyond));
    while (density.at(side * distance) + Math.log(distance) > negligibleLogMass) {
      distance *= 2;
      if (distance > 1e150) {
        throw unresolved("falls off too slowly, or not at all");
      }
    }
    return side * distance;
  }

  private void subdivide(double from, double to) {
    double last = axis.isCount() ? to - 1 : to;
    double atFrom = density.at(from);
    double atLast = density.at(last);
    double top = Math.max(atFrom, atLast);
    for (LocalMaximum peak : maxima) {
      top = peak.t() > from && peak.t() < last ? Math.max(top, peak.logDensity()) : top;
    }
    double logBound = top + Math.log(to - from);
    double middle = axis.splitPoint(from, to);
    boolean enumerated = axis.isCount() && to - from <= NODES;
    if (logBound < negligibleLogMass
        || (!enumerated && to - from < Math.max(1e-200, 64 * Math.ulp(middle)))) {
      return;
    }
    boolean worthTrying =
        top - Math.min(atFrom, atLast) < MAX_LOG_RANGE
            && (axis.smooth() || !axis.isCount())
            && Arrays.stream(axis.breakpoints()).noneMatch(kink -> kink > from && kink < to);
    if (!(enumerated || worthTrying)
        || !accept(from, to, enumerated || logBound < logScale - LOG_CUTOFF)) {
      subdivide(from, middle);
      subdivide(middle, to);
    }
  }

  /**
   * Accepts a cell if the interpolant through its nodes predicts the density at its ends and its
   * peaks.
   */
  private boolean accept(double from, double to, boolean untested) {
    QuadratureRule rule = axis.rule(from, to, NODES);
    double[] values = new double[rule.nodes().length];
    double largest = 0;
    double roundingError = 0;
    for (int i = 0; i < values.length; i++) {
      values[i] = Math.exp(density.at(rule.nodes()[i]) - logScale);
      roundingError = Math.max(roundingError, density.roundingError());
      largest = Math.max(largest, values[i]);
    }
    // Far from 0 the nodes themselves are rounded, which matters on a steep slope.
    roundingError += MAX_LOG_RANGE * Math.ulp(rule.nodes()[0]) / (to - from);
    if (!untested) {
      double[] factors = axis.isCount() ? rule.barycentric() : BARYCENTRIC;
      double interpolationError = interpolationError(rule, factors, values, from);
      interpolationError =
          Math.max(
              interpolationError,
              interpolationError(rule, factors, values, axis.isCount() ? to - 1 : to));
      for (LocalMaximum peak : maxima) {
        interpolationError =
            peak.t() > from && peak.t() < to
                ? Math.max(interpolationError, interpolationError(rule, factors, values, peak.t()))
                : interpolationError;
      }
      // On an entire function, the rule's error is about the square of the polynomial's.
      double allowed =
          axis.degree() >= 0
              ? 1e-8
              : Math.min(1e-6, Math.max(1e-12, 1e-13 / (largest * (to - from))));
      if (Double.isNaN(interpolationError)
          || interpolationError > largest * (allowed + 30 * roundingError)) {
        return false;
      }
    }
    if (count + values.length > MAX_NODES) {
      throw unresolved("needs more than " + MAX_NODES + " nodes");
    }
    if (count + values.length > nodes.length) {
      nodes = Arrays.copyOf(nodes, 2 * nodes.length);
      masses = Arrays.copyOf(masses, nodes.length);
    }
    for (int i = 0; i < values.length; i++) {
      nodes[count] = rule.nodes()[i];
      masses[count] = values[i] * rule.weights()[i];
      total += masses[count++];
    }
    return cells.add(new Cell(from, to));
  }

  private double interpolationError(
      QuadratureRule rule, double[] factors, double[] values, double t) {
    double above = 0;
    double below = 0;
    for (int i = 0; i < values.length; i++) {
      if (t == rule.nodes()[i]) {
        return 0;
      }
      double factor = factors[i] / (t - rule.nodes()[i]);
      above += factor * values[i];
      below += factor;
    }
    return Math.abs(above / below - Math.exp(density.at(t) - logScale));
  }

  private NoAnswerException unresolved(String why) {
    return new NoAnswerException("the density of " + axis.name() + " " + why);
  }

  /** The cells, in ascending order, with gaps where there is no mass. */
  public List<Cell> cells() {
    return cells;
  }

  /** A density's mean t, the width of its highest peak, and the log of its integral. */
  public static Peak summary(UnivariateDensity density) {
    double[] powers = density.powers().orElse(new double[0]);
    VariableTransform transform = density.axis().transform();
    if (powers.length == 3
        && powers[2] < 0
        && !density.axis().isCount()
        && Double.isInfinite(transform.lower())
        && Double.isInfinite(transform.upper())) {
      double mean = -powers[1] / (2 * powers[2]);
      return new Peak(
          mean,
          Math.sqrt(-0.5 / powers[2]),
          (mean * powers[1] + Math.log(-Math.PI / powers[2])) / 2);
    }
    AdaptiveQuadrature profile = new AdaptiveQuadrature(density, LOG_CUTOFF);
    LocalMaximum highest =
        Collections.max(profile.maxima, Comparator.comparingDouble(LocalMaximum::logDensity));
    return new Peak(profile.mean(t -> t), highest.width(density), profile.logMass());
  }

  /** A density's peaks whose mass is above the rounding of the largest. */
  public static List<Peak> peaks(UnivariateDensity density) {
    return peaks(density, LOG_CUTOFF);
  }

  private static List<Peak> peaks(UnivariateDensity density, double logCutoff) {
    List<LocalMaximum> all = LocalMaximum.of(density);
    double highest = Double.NEGATIVE_INFINITY;
    for (LocalMaximum peak : all) {
      highest = Math.max(highest, peak.logDensity());
    }
    List<Peak> peaks = new ArrayList<>();
    for (LocalMaximum peak : all) {
      if (peak.logDensity() >= highest - logCutoff - 50) {
        double width = peak.width(density);
        peaks.add(new Peak(peak.t(), width, peak.logDensity() + Math.log(width)));
      }
    }
    double logBound = peaks.stream().mapToDouble(Peak::logMass).max().orElse(highest);
    peaks.removeIf(peak -> peak.logMass < logBound - logCutoff);
    return peaks;
  }

  /** The log of the integral. */
  public double logMass() {
    return logScale + Math.log(total);
  }

  /** The nodes in t, with probabilities for weights. */
  public QuadratureRule distribution() {
    double[] probabilities = new double[count];
    Arrays.setAll(probabilities, i -> masses[i] / total);
    return new QuadratureRule(Arrays.copyOf(nodes, count), probabilities);
  }

  /** The mean of a function of t. */
  private double mean(DoubleUnaryOperator function) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
      sum += masses[i] == 0 ? 0 : masses[i] * function.applyAsDouble(nodes[i]);
    }
    return sum / total;
  }
}
