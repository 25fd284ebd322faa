package dev.jointly;

import dev.jointly.internal.fit.SiteData;
import dev.jointly.internal.io.SiteGrid;
import dev.jointly.model.Boundary;
import dev.jointly.variable.Range;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Observations on a lattice, with any covariates. A fit takes two values, and the predictions of a
 * categorical lattice take its levels. Immutable.
 *
 * <pre>{@code
 * Fit fit = jointly.fitLattice(Sites.read(Path.of("field.csv")).withBoundary(Boundary.CYLINDER));
 * }</pre>
 */
public final class Sites {
  private final SiteData data;

  /** What the data call the first row and the first column. */
  private final double[] origin;

  private Sites(SiteData data, double... origin) {
    this.data = data;
    this.origin = origin;
  }

  /** Reads a grid with no header. An empty cell or {@code NA} is missing. */
  public static Sites read(Path file) {
    SiteGrid grid = SiteGrid.read(file);
    return new Sites(SiteData.of(grid.cells(), grid.words()), 1, 1);
  }

  /** From a grid of two numbers, with NaN for a missing value. */
  public static Sites of(double[][] grid) {
    return new Sites(SiteData.of(copy(grid), List.of()), 1, 1);
  }

  /** From the named columns of a row for each site. A place with no row is outside the region. */
  public static Sites of(Data data, String row, String col, String value, List<String> covariates) {
    return new Sites(
        SiteData.of(data.table(), row, col, value, covariates),
        data.table().column(row).distinct()[0],
        data.table().column(col).distinct()[0]);
  }

  /** With only the sites where a grid has 1 and not 0. The others become boundary. */
  public Sites withMask(double[][] mask) {
    return new Sites(data.withMask(mask), origin);
  }

  /** As {@link #withMask(double[][])}, from a file. */
  public Sites withMask(Path mask) {
    return withMask(SiteGrid.numbers(mask));
  }

  /** With a covariate, whose slope is added to each site's log odds. */
  public Sites withCovariate(String name, double[][] grid) {
    return new Sites(data.withCovariate(name, copy(grid)), origin);
  }

  /** As {@link #withCovariate(String, double[][])}, from a file. */
  public Sites withCovariate(String name, Path grid) {
    return withCovariate(name, SiteGrid.numbers(grid));
  }

  /** With another boundary than zeros. */
  public Sites withBoundary(Boundary boundary) {
    return new Sites(data.withBoundary(boundary), origin);
  }

  /** What the data call the row and the column at these places from 0. */
  List<String> labels(int row, int col) {
    return List.of(Range.REAL.text(origin[0] + row), Range.REAL.text(origin[1] + col));
  }

  SiteData data() {
    return data;
  }

  private static double[][] copy(double[][] grid) {
    return Stream.of(grid).map(double[]::clone).toArray(double[][]::new);
  }
}
