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
  /** A stretch of t that needs cells no wider than this. For a count, {@code to} is left out. */
  private record Need(double from, double to, double widest) {}

  /** So many whole numbers are listed in full by the coarsest rule. */
  public static final int LISTED = 9;

  private final Axis axis;
  private final List<Need> needs = new ArrayList<>();
  private final NavigableSet<Double> edges = new TreeSet<>();

  /** With no needs yet. */
  public Resolution(Axis axis) {
    this.axis = axis;
    for (double kink : axis.kinks()) {
      edges.add(kink + 0.0);
    }
  }

  /** Asks for cells of at most this width over a stretch of t, ends included. */
  public void require(double from, double to, double widest) {
    needs.add(
        axis.isCount()
            ? new Need(Math.floor(from), Math.ceil(to) + 1, Math.max(LISTED, widest))
            : new Need(from, to, Math.max(widest, 4 * Math.ulp(to))));
  }

  /** Asks that no cell has this t inside it. */
  void cutAt(double t) {
    edges.add(t + 0.0);
  }

  /** Whether no cell of a width would be too wide anywhere in a stretch of t. */
  public boolean allows(double from, double to, double width) {
    return edges.subSet(from, false, to, false).isEmpty()
        && needs.stream().noneMatch(n -> n.from < to && n.to > from && n.widest < width);
  }

  /**
   * The widest round cells that meet every need, ascending. There are none where nothing is needed,
   * and the list stops soon after it has more than {@code most}.
   */
  public List<Cell> cells(int most) {
    List<Cell> cells = new ArrayList<>();
    double reach = 0;
    for (Need need : needs) {
      reach = Math.max(reach, Math.max(-need.from, need.to));
    }
    reach = Math.scalb(2.0, Math.getExponent(reach));
    cover(Math.max(axis.scale().first(), -reach), Math.min(axis.end(), reach), needs, cells, most);
    return cells;
  }

  private void cover(double from, double to, List<Need> near, List<Cell> cells, int most) {
    List<Need> own = new ArrayList<>();
    double widest = Double.POSITIVE_INFINITY;
    double first = to;
    double last = from;
    for (Need need : near) {
      if (need.from < to && need.to > from) {
        own.add(need);
        widest = Math.min(widest, need.widest);
        first = Math.min(first, need.from);
        last = Math.max(last, need.to);
      }
    }
    if (own.isEmpty() || cells.size() > most) {
      return;
    }
    first = Math.max(first, from);
    last = Math.min(last, to);
    double middle = axis.roundMiddle(from, to);
    Double edge = nearestEdge(first, middle, last);
    if (edge == null && (last - first <= widest || middle <= from || middle >= to)) {
      cells.add(new Cell(first, last));
      return;
    }
    cover(from, edge == null ? middle : edge, own, cells, most);
    cover(edge == null ? middle : edge, to, own, cells, most);
  }

  private @Nullable Double nearestEdge(double from, double middle, double to) {
    NavigableSet<Double> inside = edges.subSet(from + 0.0, false, to + 0.0, false);
    Double above = inside.ceiling(middle);
    return above == null ? inside.floor(middle) : above;
  }

  /** Where a box is cut along an axis: at a kink, at 0, between far scales, or else in half. */
  static double middle(Axis axis, double from, double to) {
    double middle = axis.middle(from, to);
    if (middle != axis.roundMiddle(from, to)) {
      return middle;
    }
    if (from < 0 && to > 0 && to - from > 4) {
      return 0;
    }
    double near = Math.max(1, Math.max(from, -to));
    double far = Math.max(to, -from);
    return far <= 4 * near
        ? middle
        : Math.scalb(to > 0 ? 1.0 : -1.0, (Math.getExponent(near) + Math.getExponent(far)) / 2);
  }
}
