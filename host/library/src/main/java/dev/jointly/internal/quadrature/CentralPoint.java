package dev.jointly.internal.quadrature;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.compatibility.Expanded;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.quadrature.univariate.Abscissa;
import dev.jointly.internal.quadrature.univariate.AdaptiveQuadrature;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.UnivariateDensity;
import dev.jointly.internal.quadrature.univariate.VariableTransform;
import dev.jointly.internal.text.Numbers;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A point in the bulk of conditionals that need not agree, at which to assemble their joint. */
public final class CentralPoint {
  private static final int MAX_SWEEPS = 2000;
  private static final int MEMORY = 40;
  private static final double TOLERANCE = 1e-7;

  private final IntegrandPoint point;
  private final List<Axis> axes;
  private final double[] widths;

  private CentralPoint(IntegrandPoint point) {
    this.point = point;
    axes = point.integrand.axes;
    widths = new double[axes.size()];
  }

  /**
   * y⁰, with each variable that ranges over numbers and has no reference in the model moved to
   * where it is the mean of its conditional. A variable with a singular end is averaged on the
   * scale of its log or logit. Covariates with no value are NaN.
   *
   * @param setting the values that have been put into the model already
   */
  public static double[] of(Expanded model, Given setting) {
    Variables variables = model.variables();
    double[] point = model.reference();
    int[] owners = new int[point.length];
    Arrays.fill(owners, -1);
    for (int c = model.terms().size() - 1; c >= 0; c--) {
      for (int v : model.set().conditionals().get(c).block()) {
        owners[v] = c;
      }
    }
    double[] start = new double[point.length];
    for (int v = 0; v < point.length; v++) {
      point[v] = setting.fixes(v) ? setting.point()[v] : point[v];
      double usual = variables.get(v).domain() instanceof Range range ? range.usualReference() : 0;
      start[v] = Double.isNaN(point[v]) ? usual : point[v];
    }
    int[] moving =
        Arrays.stream(model.set().reference().free())
            .filter(v -> owners[v] >= 0 && !variables.get(v).isFinite())
            .toArray();
    Integrand conditionals =
        new Integrand(variables, moving, model.terms(), v -> owners[v], List.of(), List.of());
    CentralPoint iteration = new CentralPoint(new IntegrandPoint(conditionals, start));
    iteration.solve();
    for (int a = 0; a < iteration.axes.size(); a++) {
      point[moving[a]] = iteration.rounded(a);
    }
    return point;
  }

  /**
   * Anderson acceleration of the Gauss–Seidel sweeps, which also reaches a repelling fixed point.
   */
  private void solve() {
    List<double[]> images = new ArrayList<>();
    List<double[]> residuals = new ArrayList<>();
    double[] x = axes.stream().mapToDouble(axis -> point.coordinates[axis.variable()]).toArray();
    double[] units = new double[0];
    for (int sweep = 0; sweep < MAX_SWEEPS; sweep++) {
      double[] image = sweep(x);
      double[] step = new double[x.length];
      units = images.isEmpty() ? widths.clone() : units;
      double largest = 0;
      for (int a = 0; a < x.length; a++) {
        step[a] = (image[a] - x[a]) / units[a];
        largest =
            Math.max(largest, Math.abs(image[a] - x[a]) / (widths[a] + 1e-7 * Math.abs(image[a])));
      }
      if (largest < TOLERANCE) {
        return;
      }
      if (!Double.isFinite(largest)) {
        break;
      }
      images.add(image);
      residuals.add(step);
      x = sweep < 3 ? image : extrapolate(images, residuals);
      if (sweep < 3 || images.size() > Math.min(MEMORY, x.length + 1)) {
        images.clear();
        residuals.clear();
      }
    }
    throw new NoAnswerException(
        "the conditionals' means have no fixed point that could be found, so there is no central"
            + " point to assemble the joint at; give the model a 'reference'");
  }

  /** The affine combination of the iterates whose residual has the least norm. */
  private static double[] extrapolate(List<double[]> images, List<double[]> residuals) {
    double[] x = images.getLast().clone();
    double[] residual = residuals.getLast().clone();
    List<double[][]> basis = new ArrayList<>();
    for (int k = images.size() - 2; k >= 0; k--) {
      double[][] change = {residuals.get(k + 1).clone(), images.get(k + 1).clone()};
      subtract(change, 1, new double[][] {residuals.get(k), images.get(k)});
      double before = dot(change[0], change[0]);
      basis.forEach(
          other -> subtract(change, dot(change[0], other[0]) / dot(other[0], other[0]), other));
      if (dot(change[0], change[0]) > 1e-20 * before) {
        basis.add(change);
        subtract(
            new double[][] {residual, x},
            dot(residual, change[0]) / dot(change[0], change[0]),
            change);
      }
    }
    return x;
  }

  private static void subtract(double[][] from, double factor, double[][] pair) {
    for (int row = 0; row < from.length; row++) {
      for (int i = 0; i < from[row].length; i++) {
        from[row][i] -= factor * pair[row][i];
      }
    }
  }

  private static double dot(double[] a, double[] b) {
    return Expectations.mean(a, b);
  }

  private double[] sweep(double[] from) {
    for (int a = 0; a < from.length; a++) {
      VariableTransform scale = axes.get(a).transform();
      point.set(axes.get(a).variable(), Math.clamp(from[a], scale.lower(), scale.upper()));
    }
    double[] image = new double[from.length];
    for (int a = 0; a < from.length; a++) {
      UnivariateDensity conditional = point.conditional(axes.get(a));
      AdaptiveQuadrature.Peak centre;
      try {
        centre = AdaptiveQuadrature.summary(conditional);
      } catch (NoAnswerException runaway) {
        centre = new AdaptiveQuadrature.Peak(Double.NaN, 1, 0);
      }
      image[a] = centre.t();
      widths[a] = centre.width();
      point.set(axes.get(a).variable(), Double.isNaN(image[a]) ? from[a] : image[a]);
    }
    return image;
  }

  /**
   * The value to about a thousandth of the conditional's spread, so that it reads well in a file.
   */
  private double rounded(int index) {
    VariableTransform scale = axes.get(index).transform();
    Abscissa abscissa = scale.at(point.coordinates[axes.get(index).variable()]);
    if (scale.range().whole()) {
      return Math.rint(abscissa.value());
    }
    double spread =
        Math.min(widths[index], scale.removesEndpoints() ? 1 : widths[index])
            * Math.exp(abscissa.logJacobian());
    double value = Numbers.rounded(abscissa.value(), spread / 1000);
    return value > scale.range().low() && value < scale.range().high() ? value : abscissa.value();
  }
}
