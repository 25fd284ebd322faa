package dev.jointly.internal.fit;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.io.DataTable;
import dev.jointly.internal.model.variable.BinaryCoding;
import dev.jointly.internal.text.Words;
import dev.jointly.model.Boundary;
import dev.jointly.model.LatticeBuilder;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Two-valued data on a lattice.
 *
 * @param values by row and column; NaN where a value is missing
 * @param coding what the two values are called, if they are not numbers
 * @param inside which sites belong to the region
 * @param covariates by name, a number for each site of the region
 */
public record SiteData(
    double[][] values,
    List<String> coding,
    boolean[][] inside,
    Map<String, double[][]> covariates,
    Boundary boundary,
    List<String> notes) {
  /** A full grid with a boundary of zeros. */
  public static SiteData of(double[][] values, List<String> coding) {
    if (values.length == 0 || values[0].length == 0) {
      throw new BadInputException("the grid is empty");
    }
    boolean[][] inside = new boolean[values.length][values[0].length];
    Stream.of(inside).forEach(row -> Arrays.fill(row, true));
    SiteData data = new SiteData(values, coding, inside, Map.of(), Boundary.ZERO, List.of());
    data.requireShape("the grid", values);
    return data;
  }

  /** From a row for each site. Places that have no row are outside the region. */
  public static SiteData of(
      DataTable table, String row, String col, String value, List<String> covariates) {
    if (table.column(value).words().size() == 2) {
      BinaryCoding.require("the column " + value, table.column(value).words());
    }
    int[] rows = places(table, row);
    int[] cols = places(table, col);
    long height = IntStream.of(rows).max().orElseThrow() + 1L;
    long width = IntStream.of(cols).max().orElseThrow() + 1L;
    if (height * width > LatticeBuilder.MAX_SITES) {
      throw new BadInputException(
          "%s and %s span %s x %s sites, and a lattice may have %s; neighbours must differ by 1"
              .formatted(row, col, height, width, LatticeBuilder.MAX_SITES));
    }
    int[][] source = new int[(int) height][(int) width];
    Stream.of(source).forEach(line -> Arrays.fill(line, -1));
    boolean[][] inside = new boolean[(int) height][(int) width];
    for (int r = 0; r < rows.length; r++) {
      if (inside[rows[r]][cols[r]]) {
        throw new BadInputException(
            "%s: the site with %s=%s and %s=%s is repeated; it was first at %s"
                .formatted(
                    table.place(r),
                    row,
                    Words.number(table.column(row).cells()[r], 15),
                    col,
                    Words.number(table.column(col).cells()[r], 15),
                    table.place(source[rows[r]][cols[r]])));
      }
      inside[rows[r]][cols[r]] = true;
      source[rows[r]][cols[r]] = r;
    }
    Map<String, double[][]> grids = new LinkedHashMap<>();
    covariates.forEach(name -> grids.put(name, spread(table.numbers(name), source)));
    long absent = height * width - rows.length;
    return new SiteData(
        spread(table.column(value).cells(), source),
        table.column(value).words(),
        inside,
        grids,
        Boundary.ZERO,
        absent == 0
            ? List.of()
            : List.of(
                "Outside the region, since they have no row: %s of the %s x %s sites."
                    .formatted(absent, height, width)));
  }

  private static int[] places(DataTable table, String name) {
    double[] cells = table.numbers(name);
    for (int r = 0; r < cells.length; r++) {
      if (cells[r] != Math.rint(cells[r])) {
        throw new BadInputException(
            "%s: %s must be a whole number, but is %s"
                .formatted(
                    table.place(r),
                    name,
                    Double.isNaN(cells[r]) ? "missing" : Words.number(cells[r], 15)));
      }
    }
    double least = DoubleStream.of(cells).min().orElseThrow();
    return DoubleStream.of(cells).mapToInt(x -> (int) (x - least)).toArray();
  }

  private static double[][] spread(double[] cells, int[][] source) {
    return Stream.of(source)
        .map(line -> IntStream.of(line).mapToDouble(r -> r < 0 ? Double.NaN : cells[r]).toArray())
        .toArray(double[][]::new);
  }

  /** With only those sites where a grid has 1 and not 0. */
  public SiteData withMask(double[][] mask) {
    requireShape("the mask", mask);
    boolean[][] kept = new boolean[rows()][cols()];
    for (int i = 0; i < rows(); i++) {
      for (int j = 0; j < cols(); j++) {
        if (mask[i][j] != 0 && mask[i][j] != 1) {
          throw new BadInputException(
              "the mask must be 0 or 1 at row %s, column %s".formatted(i + 1, j + 1));
        }
        kept[i][j] = inside[i][j] && mask[i][j] == 1;
      }
    }
    return new SiteData(values, coding, kept, covariates, boundary, notes);
  }

  /** With one more covariate. */
  public SiteData withCovariate(String name, double[][] grid) {
    requireShape("the covariate " + name, grid);
    Map<String, double[][]> more = new LinkedHashMap<>(covariates);
    if (more.put(name, grid) != null) {
      throw new BadInputException("two covariates are named " + Words.quote(name));
    }
    return new SiteData(values, coding, inside, more, boundary, notes);
  }

  /** With another boundary. */
  public SiteData withBoundary(Boundary other) {
    return new SiteData(values, coding, inside, covariates, other, notes);
  }

  int rows() {
    return values.length;
  }

  int cols() {
    return values[0].length;
  }

  /** The side of the largest square within the region, which no order of summing can narrow. */
  int widest() {
    int[][] sides = new int[rows() + 1][cols() + 1];
    int widest = 0;
    for (int i = 0; i < rows(); i++) {
      for (int j = 0; j < cols(); j++) {
        sides[i + 1][j + 1] =
            inside[i][j]
                ? 1 + Math.min(sides[i][j], Math.min(sides[i + 1][j], sides[i][j + 1]))
                : 0;
        widest = Math.max(widest, sides[i + 1][j + 1]);
      }
    }
    return widest;
  }

  /** A grid's entries at the sites of the region, row by row. */
  double[] bySite(double[][] grid) {
    return IntStream.range(0, rows() * cols())
        .filter(s -> inside[s / cols()][s % cols()])
        .mapToDouble(s -> grid[s / cols()][s % cols()])
        .toArray();
  }

  private void requireShape(String what, double[][] grid) {
    for (double[] row : grid.length == 0 ? new double[1][0] : grid) {
      if (grid.length != rows() || row.length != cols()) {
        throw new BadInputException(
            "%s must have %s of %s, but has %s, one of them with %s"
                .formatted(
                    what,
                    Words.count(rows(), "row"),
                    Words.count(cols(), "value"),
                    grid.length,
                    row.length));
      }
    }
  }
}
