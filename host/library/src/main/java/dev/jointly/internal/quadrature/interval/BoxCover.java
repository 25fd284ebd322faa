package dev.jointly.internal.quadrature.interval;

import dev.jointly.internal.quadrature.interval.BoxBounds.Enclosure;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.UnivariateDensity;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * The result of {@link BranchAndBound}: smooth boxes that hold all but a bounded part of the mass.
 */
public final class BoxCover {
  /** A kink of the density, at one t along an axis. */
  record Kink(int axis, double t) {}

  private final List<Axis> axes;
  private final BoxBounds bounds;
  private final List<Enclosure> retained;
  private final List<Box> poles;
  private final List<Kink> kinks;
  private final Box innerBox;
  private final double omittedMass;

  /**
   * Takes the boxes.
   *
   * @param retained the smooth boxes, in ascending order of their bounds
   * @param poles the boxes that were too narrow to bisect
   * @param innerBox a box that holds much of the mass
   */
  BoxCover(
      List<Axis> axes,
      BoxBounds bounds,
      List<Enclosure> retained,
      List<Box> poles,
      List<Kink> kinks,
      Box innerBox,
      double omittedMass) {
    this.axes = axes;
    this.bounds = bounds;
    this.retained = retained;
    this.poles = poles;
    this.kinks = kinks;
    this.innerBox = innerBox;
    this.omittedMass = omittedMass;
  }

  /** A bound on the fraction of the mass that cells which meet the requirements omit or miss. */
  public double omittedMass() {
    return omittedMass;
  }

  /** Adds what an axis needs, by its index among those searched. */
  public void require(int axis, Resolution resolution) {
    for (Enclosure enclosure : retained) {
      Box box = enclosure.box();
      resolution.require(
          box.from()[axis],
          box.to()[axis],
          // With more axes, nodes to spare cost too much.
          axes.size() > 2 ? bounds.maxCellWidth(enclosure, axis) : enclosure.maxCellWidth()[axis]);
    }
    kinks.stream()
        .filter(kink -> kink.axis == axis)
        .forEach(kink -> resolution.addBreakpoint(kink.t));
    for (Box box : poles) {
      if (!box.canBisect(axis, axes) && !axes.get(axis).isCount()) {
        resolution.addBreakpoint(box.from()[axis]);
        resolution.addBreakpoint(box.to()[axis]);
      }
    }
  }

  /** Points from which local search could reach each mode, the heaviest first. */
  public List<double[]> starts() {
    return retained.reversed().stream()
        .filter(Enclosure::stationary)
        .map(Enclosure::point)
        .toList();
  }

  /**
   * The mean rounding of the log density, as given or with its powers completed. That of the nodes
   * themselves is included.
   */
  public double roundingError(boolean completed) {
    ToDoubleFunction<Enclosure> mass = e -> e.logDensity() + e.box().logVolume(axes);
    double total = BranchAndBound.logSum(retained, mass);
    double mean = 0;
    for (Enclosure enclosure : retained) {
      double probability = Math.exp(mass.applyAsDouble(enclosure) - total);
      mean +=
          probability > 1e-15 ? probability * bounds.magnitude(enclosure.point(), completed) : 0;
    }
    double roundingError = UnivariateDensity.ROUNDING * mean;
    for (int a = 0; a < axes.size(); a++) {
      roundingError += axes.get(a).isCount() ? 0 : Math.ulp(innerBox.to()[a]) / innerBox.width(a);
    }
    return roundingError;
  }
}
