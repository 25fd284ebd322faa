package dev.jointly.internal.bayes.antedependence;

import static dev.jointly.internal.bayes.antedependence.Panel.PHI;
import static dev.jointly.internal.bayes.antedependence.Panel.VARIANCE;

import dev.jointly.internal.engine.schedule.HeapLimit;
import dev.jointly.internal.numerics.GramSchmidt;
import dev.jointly.kernels.DensePass;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Reduces rows to sufficient statistics. Rows with one variance enter the likelihood only through
 * the cross products of their columns W_l·U_c, so the factor R of a QR factorisation can stand for
 * them. With common occasions and no covariates that leaves a few rows for each occasion, however
 * many subjects there are and whenever they drop out.
 */
final class SufficientRows {
  /** What rounding leaves of a column that depends on the others. */
  private static final double ROUNDING = 0x1p-46;

  /** Blocks are padded with rows that have no innovation, to whole vectors of any width. */
  private static final int LANES = 8;

  private final Panel panel;
  private final DensePass pass;
  private final double[][] u;
  private final double[] origin;
  private final int width;
  private final List<Block> blocks = new ArrayList<>();
  private final List<double[]> products = new ArrayList<>();
  private final List<double[]> z = new ArrayList<>();

  private SufficientRows(Panel panel, DensePass pass, double[][] u, double[] origin) {
    this.panel = panel;
    this.pass = pass;
    this.u = u;
    this.origin = origin;
    width = u.length * (panel.part(PHI).size() + 1);
  }

  /** The blocks that stand for some rows. See {@link LinearBlock} for U and the origin. */
  static List<Block> blocks(
      Panel panel,
      int[] rows,
      double[][] u,
      double[] origin,
      DensePass pass,
      Runnable checkCancelled) {
    SufficientRows reducer = new SufficientRows(panel, pass, u, origin);
    Regression variance = panel.part(VARIANCE);
    int[][] groups = ArrayKey.groups(rows, variance::row);
    long kept = Stream.of(groups).mapToLong(group -> Math.min(group.length, reducer.width)).sum();
    HeapLimit.require((double) kept * (reducer.width + variance.size()), "the lagged design");
    for (int[] group : groups) {
      double[] shared = variance.row(group[0]);
      for (double[] row : reducer.reduced(group, checkCancelled)) {
        reducer.add(row, shared);
      }
    }
    reducer.flush();
    return reducer.blocks;
  }

  private List<double[]> reduced(int[] group, Runnable checkCancelled) {
    List<double[]> rows = new ArrayList<>();
    for (int row : group) {
      rows.add(products(row));
      if (rows.size() == Block.ROWS + 2 * width) {
        rows = triangularFactor(rows);
      }
      if (row % Block.ROWS == 0) {
        checkCancelled.run();
      }
    }
    return rows.size() > panel.part(PHI).size() + 2 ? triangularFactor(rows) : rows;
  }

  private double[] products(int row) {
    int subject = panel.layout.subjectOf(row);
    int j = row - panel.layout.starts()[subject];
    double[][] w = panel.part(PHI).columns();
    double[] values = new double[width];
    for (int c = 0; c < u.length; c++) {
      values[c] = u[c][row];
      for (int l = 0; l < w.length; l++) {
        values[(l + 1) * u.length + c] = panel.lagged(subject, j, w[l], u[c]);
      }
    }
    return values;
  }

  private List<double[]> triangularFactor(List<double[]> rows) {
    GramSchmidt qr = new GramSchmidt(pass, rows.size(), ROUNDING);
    List<double[]> upper = new ArrayList<>();
    double[][] columns = columns(rows);
    for (int c = 0; c < width; c++) {
      double[] coordinates = qr.add(columns[c]);
      if (coordinates.length > upper.size()) {
        upper.add(new double[width]);
      }
      for (int r = 0; r < coordinates.length; r++) {
        upper.get(r)[c] = coordinates[r];
      }
    }
    return upper;
  }

  private static double[][] columns(List<double[]> rows) {
    double[][] columns = new double[rows.getFirst().length][rows.size()];
    for (int r = 0; r < rows.size(); r++) {
      double[] row = rows.get(r);
      for (int c = 0; c < row.length; c++) {
        columns[c][r] = row[c];
      }
    }
    return columns;
  }

  private void add(double[] row, double[] variance) {
    products.add(row);
    z.add(variance);
    if (z.size() == Block.ROWS) {
      flush();
    }
  }

  private void flush() {
    if (!z.isEmpty()) {
      while (z.size() % LANES != 0) {
        products.add(new double[width]);
        z.add(z.getLast());
      }
      blocks.add(LinearBlock.of(pass, columns(z), columns(products), origin));
      products.clear();
      z.clear();
    }
  }
}
