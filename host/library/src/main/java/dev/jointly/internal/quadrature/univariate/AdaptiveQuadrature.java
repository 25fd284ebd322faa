package dev.jointly.internal.quadrature.univariate;

import dev.jointly.error.NoAnswerException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.DoubleUnaryOperator;

/**
 * A curve's mass, resolved: the cells that hold it, with a rule on each that is exact to rounding.
 */
public final class AdaptiveQuadrature {
  /** A stretch of t. */
  public record Cell(double from, double to) {
    /** Its length. */
    public double width() {
      return to - from;
    }
  }

  /** A peak with its width, and roughly the log of its mass. */
  public record Mound(double t, double width, double logMass) {}

  private static final int NODES = 24;
  private static final double[] BARYCENTRIC = QuadratureRule.legendre(NODES).barycentric();

  /** Mass this far below the total, in logs, is less than its rounding. */
  private static final double NEGLIGIBLE = 37;

  /** The most that the log density may change over one cell. */
  private static final double STEEPEST = 45;

  private static final int MAX_NODES = 1 << 20;

  private final UnivariateDensity curve;
  private final Axis axis;
  private final List<LocalMaximum> peaks = new ArrayList<>();

  private final List<Cell> cells = new ArrayList<>();
  private final double floor;
  private final double level;
  private double[] places = new double[16 * NODES];
  private double[] masses = new double[places.length];
  private int count;
  private double total;

  /**
   * Resolves a curve.
   *
   * @param depth how far below the total mass, in logs, cells are still kept
   * @throws NoAnswerException if the curve does not fall off, or is too rough
   */
  public AdaptiveQuadrature(UnivariateDensity curve, double depth) {
    this.curve = curve;
    axis = curve.axis();
    List<Mound> mounds = mounds(curve, depth + 100);
    mounds.forEach(mound -> peaks.add(LocalMaximum.at(curve, mound.t)));
    level = mounds.stream().mapToDouble(Mound::logMass).max().orElse(Double.NEGATIVE_INFINITY);
    floor = level - depth;
    if (!Double.isFinite(level)) {
      throw unresolved("is 0 or infinite wherever it was tried");
    }
    double from = reach(-1, axis.scale().first());
    double to = reach(1, axis.end());
    cover(from, to);
    if (total == 0 || !Double.isFinite(total)) {
      throw unresolved("is lost in rounding");
    }
  }

  /** A power of two beyond every peak, past which the mass is below the floor; or the end. */
  private double reach(int side, double end) {
    if (Double.isFinite(end)) {
      return end;
    }
    double inner = side > 0 ? axis.scale().first() : axis.scale().last();
    double beyond = Math.max(1, side * inner);
    for (LocalMaximum peak : peaks) {
      beyond = Math.max(beyond, side * peak.t());
    }
    double distance = 2 * Math.scalb(1.0, Math.getExponent(beyond));
    while (curve.at(side * distance) + Math.log(distance) > floor) {
      distance *= 2;
      if (distance > 1e150) {
        throw unresolved("falls off too slowly, or not at all");
      }
    }
    return side * distance;
  }

  private void cover(double from, double to) {
    double last = axis.isCount() ? to - 1 : to;
    double atFrom = curve.at(from);
    double atLast = curve.at(last);
    double top = Math.max(atFrom, atLast);
    for (LocalMaximum peak : peaks) {
      top = peak.t() > from && peak.t() < last ? Math.max(top, peak.height()) : top;
    }
    double most = top + Math.log(to - from);
    double middle = axis.middle(from, to);
    boolean listed = axis.isCount() && to - from <= NODES;
    if (most < floor || (!listed && to - from < Math.max(1e-200, 64 * Math.ulp(middle)))) {
      return;
    }
    boolean worthTrying =
        top - Math.min(atFrom, atLast) < STEEPEST
            && (axis.smooth() || !axis.isCount())
            && Arrays.stream(axis.kinks()).noneMatch(kink -> kink > from && kink < to);
    if (!(listed || worthTrying) || !take(from, to, listed || most < level - NEGLIGIBLE)) {
      cover(from, middle);
      cover(middle, to);
    }
  }

  /** Keeps a cell if the polynomial through its nodes predicts its ends and its peaks. */
  private boolean take(double from, double to, boolean untested) {
    QuadratureRule rule = axis.rule(from, to, NODES);
    double[] values = new double[rule.nodes().length];
    double largest = 0;
    double noise = 0;
    for (int i = 0; i < values.length; i++) {
      values[i] = Math.exp(curve.at(rule.nodes()[i]) - level);
      noise = Math.max(noise, curve.noise());
      largest = Math.max(largest, values[i]);
    }
    // Far from 0 the nodes themselves are rounded, which matters on a steep slope.
    noise += STEEPEST * Math.ulp(rule.nodes()[0]) / (to - from);
    if (!untested) {
      double[] factors = axis.isCount() ? rule.barycentric() : BARYCENTRIC;
      double miss = miss(rule, factors, values, from);
      miss = Math.max(miss, miss(rule, factors, values, axis.isCount() ? to - 1 : to));
      for (LocalMaximum peak : peaks) {
        miss =
            peak.t() > from && peak.t() < to
                ? Math.max(miss, miss(rule, factors, values, peak.t()))
                : miss;
      }
      // On an entire function, the rule's error is about the square of the polynomial's.
      double allowed =
          axis.degree() >= 0
              ? 1e-8
              : Math.min(1e-6, Math.max(1e-12, 1e-13 / (largest * (to - from))));
      if (Double.isNaN(miss) || miss > largest * (allowed + 30 * noise)) {
        return false;
      }
    }
    if (count + values.length > MAX_NODES) {
      throw unresolved("needs more than " + MAX_NODES + " nodes");
    }
    if (count + values.length > places.length) {
      places = Arrays.copyOf(places, 2 * places.length);
      masses = Arrays.copyOf(masses, places.length);
    }
    for (int i = 0; i < values.length; i++) {
      places[count] = rule.nodes()[i];
      masses[count] = values[i] * rule.weights()[i];
      total += masses[count++];
    }
    return cells.add(new Cell(from, to));
  }

  private double miss(QuadratureRule rule, double[] factors, double[] values, double t) {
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
    return Math.abs(above / below - Math.exp(curve.at(t) - level));
  }

  private NoAnswerException unresolved(String why) {
    return new NoAnswerException("the density of " + axis.name() + " " + why);
  }

  /** The cells, in ascending order, with gaps where there is no mass. */
  public List<Cell> cells() {
    return cells;
  }

  /** A curve's mean t, the width of its highest peak, and the log of its integral. */
  public static Mound centre(UnivariateDensity curve) {
    double[] powers = curve.powers().orElse(new double[0]);
    VariableTransform scale = curve.axis().scale();
    if (powers.length == 3
        && powers[2] < 0
        && !curve.axis().isCount()
        && Double.isInfinite(scale.first())
        && Double.isInfinite(scale.last())) {
      double mean = -powers[1] / (2 * powers[2]);
      return new Mound(
          mean,
          Math.sqrt(-0.5 / powers[2]),
          (mean * powers[1] + Math.log(-Math.PI / powers[2])) / 2);
    }
    AdaptiveQuadrature profile = new AdaptiveQuadrature(curve, NEGLIGIBLE);
    LocalMaximum highest =
        Collections.max(profile.peaks, Comparator.comparingDouble(LocalMaximum::height));
    return new Mound(profile.mean(t -> t), highest.width(curve), profile.logMass());
  }

  /** A curve's peaks whose mass is above the rounding of the largest. */
  public static List<Mound> mounds(UnivariateDensity curve) {
    return mounds(curve, NEGLIGIBLE);
  }

  private static List<Mound> mounds(UnivariateDensity curve, double depth) {
    List<LocalMaximum> all = LocalMaximum.of(curve);
    double highest = Double.NEGATIVE_INFINITY;
    for (LocalMaximum peak : all) {
      highest = Math.max(highest, peak.height());
    }
    List<Mound> mounds = new ArrayList<>();
    for (LocalMaximum peak : all) {
      if (peak.height() >= highest - depth - 50) {
        double width = peak.width(curve);
        mounds.add(new Mound(peak.t(), width, peak.height() + Math.log(width)));
      }
    }
    double most = mounds.stream().mapToDouble(Mound::logMass).max().orElse(highest);
    mounds.removeIf(mound -> mound.logMass < most - depth);
    return mounds;
  }

  /** The log of the integral. */
  public double logMass() {
    return level + Math.log(total);
  }

  /** The nodes in t, with probabilities for weights. */
  public QuadratureRule distribution() {
    double[] shares = new double[count];
    Arrays.setAll(shares, i -> masses[i] / total);
    return new QuadratureRule(Arrays.copyOf(places, count), shares);
  }

  /** The mean of a function of t. */
  private double mean(DoubleUnaryOperator function) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
      sum += masses[i] == 0 ? 0 : masses[i] * function.applyAsDouble(places[i]);
    }
    return sum / total;
  }
}
