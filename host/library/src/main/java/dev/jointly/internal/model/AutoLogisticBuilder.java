package dev.jointly.internal.model;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.model.Lattice.Coefficient;
import dev.jointly.internal.text.Words;
import dev.jointly.model.Boundary;
import dev.jointly.model.LatticeBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Builds the {@link AutoLogistic} or the {@link Potts} model of a lattice. */
public final class AutoLogisticBuilder<M> extends LatticeBuilder<M> {
  private final Function<Specification, M> finish;
  private final int rows;
  private final int cols;
  private final List<Coefficient> coefficients = new ArrayList<>();
  private final boolean[] outside;
  private Boundary boundary = Boundary.ZERO;
  private double @Nullable [] alphaByLevel;

  /** Starts a lattice of this size. */
  public AutoLogisticBuilder(int rows, int cols, Function<Specification, M> finish) {
    if (rows < 1 || cols < 1 || (long) rows * cols > MAX_SITES) {
      throw new BadInputException(
          "a lattice has 1 to %s sites, not %s x %s".formatted(MAX_SITES, rows, cols));
    }
    this.finish = finish;
    this.rows = rows;
    this.cols = cols;
    for (String name : List.of("alpha", "beta1", "beta2")) {
      coefficients.add(new Coefficient(name, true, new double[1], new double[0]));
    }
    outside = new boolean[rows * cols];
  }

  @Override
  public AutoLogisticBuilder<M> alpha(double value) {
    return set(0, true, new double[] {value});
  }

  @Override
  public AutoLogisticBuilder<M> alpha(List<double[]> values) {
    return set(0, false, bySite("alpha", values));
  }

  @Override
  public AutoLogisticBuilder<M> categorical(double... alpha) {
    alphaByLevel = alpha.clone();
    return this;
  }

  @Override
  public AutoLogisticBuilder<M> beta1(double value) {
    return set(1, true, new double[] {value});
  }

  @Override
  public AutoLogisticBuilder<M> beta1(List<double[]> values) {
    return set(1, false, bySite("beta1", values));
  }

  @Override
  public AutoLogisticBuilder<M> beta2(double value) {
    return set(2, true, new double[] {value});
  }

  @Override
  public AutoLogisticBuilder<M> beta2(List<double[]> values) {
    return set(2, false, bySite("beta2", values));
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
  public AutoLogisticBuilder<M> covariate(String name, double[][] values, double slope) {
    if (coefficients.stream().anyMatch(coefficient -> coefficient.name().equals(name))) {
      throw new BadInputException("the lattice already has a parameter " + Words.quote(name));
    }
    if (!Slopes.isUsable(slope)) {
      throw Slopes.unusable("the slope of " + name, slope);
    }
    coefficients.add(
        new Coefficient(name, true, new double[] {slope}, bySite(name, List.of(values))));
    return this;
  }

  @Override
  public M build() {
    Lattice lattice = new Lattice(rows, cols, boundary, outside.clone(), List.copyOf(coefficients));
    if (alphaByLevel == null) {
      return finish.apply(lattice.regressions());
    }
    Coefficient intercept = coefficients.getFirst();
    if (coefficients.size() > 3 || !intercept.shared() || intercept.at(0) != 0) {
      throw new BadInputException(
          "a categorical lattice has an alpha for each level, and no other intercept or covariate");
    }
    return finish.apply(Potts.of(lattice, alphaByLevel));
  }

  private AutoLogisticBuilder<M> set(int k, boolean shared, double[] values) {
    coefficients.set(k, new Coefficient(coefficients.get(k).name(), shared, values, new double[0]));
    return this;
  }

  private double[] bySite(String key, List<double[]> values) {
    double[] flat = new double[rows * cols];
    for (int i = 0; i < rows; i++) {
      double[] row = i < values.size() ? values.get(i) : new double[0];
      requireShape(key, values.size(), row.length);
      System.arraycopy(row, 0, flat, i * cols, cols);
    }
    return flat;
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
