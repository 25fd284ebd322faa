package dev.jointly.internal.model;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.model.Boundary;
import dev.jointly.model.LatticeBuilder;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** Builds the {@link AutoLogistic} model of a lattice. */
public final class AutoLogisticBuilder<M> extends LatticeBuilder<M> {
  private final Function<Specification, M> finish;
  private final int rows;
  private final int cols;
  private final double[] alpha;
  private final double[] beta1;
  private final double[] beta2;
  private final boolean[] outside;
  private Boundary boundary = Boundary.ZERO;

  /** Starts a lattice of this size. */
  public AutoLogisticBuilder(int rows, int cols, Function<Specification, M> finish) {
    if (rows < 1 || cols < 1 || (long) rows * cols > MAX_SITES) {
      throw new BadInputException(
          "a lattice has 1 to %s sites, not %s x %s".formatted(MAX_SITES, rows, cols));
    }
    this.finish = finish;
    this.rows = rows;
    this.cols = cols;
    alpha = new double[rows * cols];
    beta1 = new double[rows * cols];
    beta2 = new double[rows * cols];
    outside = new boolean[rows * cols];
  }

  @Override
  public AutoLogisticBuilder<M> alpha(double value) {
    Arrays.fill(alpha, value);
    return this;
  }

  @Override
  public AutoLogisticBuilder<M> alpha(List<double[]> values) {
    return fill(alpha, values, "alpha");
  }

  @Override
  public AutoLogisticBuilder<M> beta1(double value) {
    Arrays.fill(beta1, value);
    return this;
  }

  @Override
  public AutoLogisticBuilder<M> beta1(List<double[]> values) {
    return fill(beta1, values, "beta1");
  }

  @Override
  public AutoLogisticBuilder<M> beta2(double value) {
    Arrays.fill(beta2, value);
    return this;
  }

  @Override
  public AutoLogisticBuilder<M> beta2(List<double[]> values) {
    return fill(beta2, values, "beta2");
  }

  @Override
  public AutoLogisticBuilder<M> boundary(Boundary kind) {
    boundary = kind;
    return this;
  }

  @Override
  public AutoLogisticBuilder<M> mask(boolean[][] inside) {
    for (int i = 0; i < rows; i++) {
      requireShape("the mask", inside.length, i < inside.length ? inside[i].length : 0);
      for (int j = 0; j < cols; j++) {
        outside[i * cols + j] = !inside[i][j];
      }
    }
    return this;
  }

  @Override
  public M build() {
    int[] variableAt = new int[outside.length];
    int[] sites = new int[outside.length];
    int count = 0;
    for (int site = 0; site < outside.length; site++) {
      variableAt[site] = outside[site] ? -1 : count;
      if (!outside[site]) {
        sites[count++] = site;
      }
    }
    if (count == 0) {
      throw new BadInputException("the mask leaves no site");
    }
    double[] intercepts = new double[count];
    for (int v = 0; v < count; v++) {
      intercepts[v] = coefficient(alpha, sites[v], "alpha");
    }
    Links links = new Links(variableAt, intercepts);
    boolean rowsWrap = boundary == Boundary.CYLINDER || boundary == Boundary.TORUS;
    links.along(beta1, "beta1", rows, cols, rowsWrap);
    links.along(beta2, "beta2", cols, 1, boundary == Boundary.TORUS);
    int width = cols;
    Variables variables = Variables.binary(count, v -> name(sites[v], width));
    return finish.apply(links.slopes.toModel(variables, intercepts));
  }

  /** Turns the joint's terms β·x·x′ into slopes, or into intercepts where x′ is fixed. */
  private final class Links {
    final Slopes slopes = new Slopes();
    final int[] variableAt;
    final double[] intercepts;

    Links(int[] variableAt, double[] intercepts) {
      this.variableAt = variableAt;
      this.intercepts = intercepts;
    }

    void along(double[] beta, String key, int length, int step, boolean wraps) {
      boolean ones = boundary == Boundary.ONE;
      boolean uniform = !ones || Arrays.stream(beta).allMatch(value -> value == beta[0]);
      for (int site = 0; site < variableAt.length; site++) {
        int place = site / step % length;
        int here = variableAt[site];
        int before =
            place > 0
                ? variableAt[site - step]
                : wraps ? variableAt[site + (length - 1) * step] : -1;
        if (here >= 0 && before >= 0 && here != before) {
          slopes.add(here, before, coefficient(beta, site, key));
          slopes.add(before, here, beta[site]);
        } else if (Math.max(here, before) >= 0 && (ones || here == before)) {
          // A ring of one site has the term β·x·x, which is β·x.
          intercepts[Math.max(here, before)] += coefficient(beta, site, key);
        }
        if (ones && here >= 0 && place == length - 1) {
          if (!uniform) {
            throw new BadInputException(
                ("%s has no entry that joins %s to the boundary of ones after it; add a last row"
                        + " and column to hold those entries, and leave them out with a mask")
                    .formatted(key, name(site, cols)));
          }
          intercepts[here] += beta[site];
        }
      }
    }
  }

  private double coefficient(double[] values, int site, String key) {
    if (!Slopes.isUsable(values[site])) {
      throw Slopes.unusable(key + " at " + name(site, cols), values[site]);
    }
    return values[site];
  }

  private static String name(int site, int cols) {
    return "r" + (site / cols + 1) + "c" + (site % cols + 1);
  }

  private AutoLogisticBuilder<M> fill(double[] target, List<double[]> values, String key) {
    for (int i = 0; i < rows; i++) {
      double[] row = i < values.size() ? values.get(i) : new double[0];
      requireShape(key, values.size(), row.length);
      System.arraycopy(row, 0, target, i * cols, cols);
    }
    return this;
  }

  private void requireShape(String what, int foundRows, int foundCols) {
    if (foundRows != rows || foundCols != cols) {
      String hint = foundRows == cols && foundCols == rows ? "; it looks transposed" : "";
      throw new BadInputException(
          "%s is %s x %s, but the lattice is %s x %s%s"
              .formatted(what, foundRows, foundCols, rows, cols, hint));
    }
  }
}
