package dev.jointly.internal.quadrature.interval;

import dev.jointly.internal.quadrature.univariate.AdaptiveQuadrature.Cell;
import dev.jointly.internal.quadrature.univariate.Axis;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Where one axis needs nodes, and how wide the cells that hold them may be. */
public final class Resolution {
  /** An interval of t that needs cells no wider than this. For a count, {@code to} is left out. */
  private record Requirement(double from, double to, double maxWidth) {}

  /** So many integers are enumerated by the coarsest rule. */
  public static final int MAX_ENUMERATED = 9;

  /** A cell is about this many times as wide as the widest gap between the nodes of its rule. */
  private static final double GAPS_IN_A_CELL = 10;

  private final Axis axis;
  private final List<Requirement> requirements = new ArrayList<>();
  private final NavigableSet<Double> breakpoints = new TreeSet<>();

  /** With no requirements yet. */
  public Resolution(Axis axis) {
    this.axis = axis;
    for (double kink : axis.breakpoints()) {
      breakpoints.add(kink + 0.0);
    }
  }

  /** Asks for cells of at most this width over a closed interval of t. */
  public void require(double from, double to, double maxWidth) {
    requirements.add(
        axis.isCount()
            ? new Requirement(
                Math.floor(from), Math.ceil(to) + 1, Math.max(MAX_ENUMERATED, maxWidth))
            : new Requirement(from, to, Math.max(maxWidth, 4 * Math.ulp(to))));
  }

  /** Asks that no cell has this t inside it. */
  void addBreakpoint(double t) {
    breakpoints.add(t + 0.0);
  }

  /** Whether two neighbouring nodes of a single rule are close enough for every requirement. */
  public boolean allowsNodes(double from, double to) {
    if (axis.isCount() && to - from < 1.05) {
      return true;
    }
    double width = (to - from) * GAPS_IN_A_CELL / 2;
    return breakpoints.subSet(from, false, to, false).isEmpty()
        && requirements.stream().noneMatch(n -> n.from < to && n.to > from && n.maxWidth < width);
  }

  /**
   * The widest dyadic cells that meet every requirement, ascending. There are none where nothing is
   * required, and the list stops soon after it has more than {@code maxCells}.
   */
  public List<Cell> cells(int maxCells) {
    List<Cell> cells = new ArrayList<>();
    double extent = 0;
    for (Requirement requirement : requirements) {
      extent = Math.max(extent, Math.max(-requirement.from, requirement.to));
    }
    extent = Math.scalb(2.0, Math.getExponent(extent));
    subdivide(
        Math.max(axis.transform().lower(), -extent),
        Math.min(axis.end(), extent),
        requirements,
        cells,
        maxCells);
    return cells;
  }

  private void subdivide(
      double from, double to, List<Requirement> near, List<Cell> cells, int maxCells) {
    List<Requirement> own = new ArrayList<>();
    double maxWidth = Double.POSITIVE_INFINITY;
    double first = to;
    double last = from;
    for (Requirement requirement : near) {
      if (requirement.from < to && requirement.to > from) {
        own.add(requirement);
        maxWidth = Math.min(maxWidth, requirement.maxWidth);
        first = Math.min(first, requirement.from);
        last = Math.max(last, requirement.to);
      }
    }
    if (own.isEmpty() || cells.size() > maxCells) {
      return;
    }
    first = Math.max(first, from);
    last = Math.min(last, to);
    double splitPoint = axis.dyadicMidpoint(from, to);
    Double breakpoint = nearestBreakpoint(first, splitPoint, last);
    if (breakpoint == null
        && (last - first <= maxWidth || splitPoint <= from || splitPoint >= to)) {
      cells.add(new Cell(first, last));
      return;
    }
    subdivide(from, breakpoint == null ? splitPoint : breakpoint, own, cells, maxCells);
    subdivide(breakpoint == null ? splitPoint : breakpoint, to, own, cells, maxCells);
  }

  private @Nullable Double nearestBreakpoint(double from, double splitPoint, double to) {
    NavigableSet<Double> inside = breakpoints.subSet(from + 0.0, false, to + 0.0, false);
    Double above = inside.ceiling(splitPoint);
    return above == null ? inside.floor(splitPoint) : above;
  }

  /**
   * Where a box is bisected along an axis: at a breakpoint, at 0, at a geometric mean, or else in
   * half.
   */
  static double splitPoint(Axis axis, double from, double to) {
    double splitPoint = axis.splitPoint(from, to);
    if (splitPoint != axis.dyadicMidpoint(from, to)) {
      return splitPoint;
    }
    if (from < 0 && to > 0 && to - from > 4) {
      return 0;
    }
    double near = Math.max(1, Math.max(from, -to));
    double far = Math.max(to, -from);
    return far <= 4 * near
        ? splitPoint
        : Math.scalb(to > 0 ? 1.0 : -1.0, (Math.getExponent(near) + Math.getExponent(far)) / 2);
  }
}
