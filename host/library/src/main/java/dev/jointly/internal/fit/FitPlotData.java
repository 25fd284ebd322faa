package dev.jointly.internal.fit;

import java.util.List;

/** What there is to draw of a fit. */
public sealed interface FitPlotData {
  /** A network's columns, and those of its edges that are not 0. */
  record Network(List<String> nodes, List<Link> links) implements FitPlotData {}

  /** An edge between two nodes, with its coefficient when both run from 0 to 1. */
  record Link(int first, int second, double strength) {}

  /** A lattice's data by row and column: 0, 1, or NaN where it has no value. */
  record Field(double[][] values) implements FitPlotData {}

  /** Nothing, as for a family. */
  record None() implements FitPlotData {}
}
