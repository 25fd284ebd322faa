package dev.jointly.internal.quadrature;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.quadrature.univariate.Abscissa;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.LocalMaximum;
import dev.jointly.internal.quadrature.univariate.UnivariateDensity;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * A point of an integrand, with the value there of each function of one variable. Those values may
 * be replaced by their means, and conditionals are then mean-field ones. Not thread-safe.
 */
final class IntegrandPoint {
  final Integrand integrand;

  /** Each variable's t, or its level. */
  final double[] places;

  final double[] point;
  final double[][] values;
  private final double[] scratch;
  private final double[] logSlopes;

  /** At a point, whose coordinates matter only for the variables of the integrand's terms. */
  IntegrandPoint(Integrand integrand, double[] point) {
    this.integrand = integrand;
    this.point = point.clone();
    places = point.clone();
    scratch = new double[point.length];
    logSlopes = new double[point.length];
    values = new double[point.length][];
    for (int v = 0; v < point.length; v++) {
      values[v] = new double[integrand.shapes(v).length];
      setValue(v, point[v]);
    }
  }

  private IntegrandPoint(IntegrandPoint other) {
    integrand = other.integrand;
    point = other.point.clone();
    places = other.places.clone();
    scratch = new double[point.length];
    logSlopes = other.logSlopes.clone();
    values = other.values.clone();
    Arrays.setAll(values, v -> values[v].length == 0 ? values[v] : values[v].clone());
  }

  IntegrandPoint copy() {
    return new IntegrandPoint(this);
  }

  /** Moves a variable to a value, or as near to it as its scale reaches. */
  void setValue(int variable, double value) {
    Optional<Axis> axis = integrand.axis(variable);
    double t = axis.isPresent() ? axis.get().scale().locate(value) : value;
    set(variable, Double.isInfinite(t) ? Math.copySign(700, t) : t);
  }

  /** Moves a variable to a t, or to a level. */
  void set(int variable, double t) {
    Abscissa spot = spot(variable, t);
    places[variable] = t;
    point[variable] = spot.value();
    logSlopes[variable] = spot.logSlope();
    for (int k = 0; k < values[variable].length; k++) {
      values[variable][k] = integrand.shapes(variable)[k].at(spot, scratch);
    }
  }

  /** Moves a variable to the top of its whole conditional. A level gives way only to a likelier. */
  void moveToPeak(int variable) {
    Optional<Axis> axis = integrand.axis(variable);
    if (axis.isPresent()) {
      LocalMaximum.highest(curve(axis.get())).ifPresent(peak -> set(variable, peak.t()));
      return;
    }
    double[] logs = levels(variable);
    int best = (int) places[variable];
    for (int level = 0; level < logs.length; level++) {
      best = logs[level] > logs[best] ? level : best;
    }
    set(variable, best);
  }

  /** One of a variable's functions at a t, or at a level. */
  double shapeAt(int variable, int shape, double t) {
    return integrand.shapes(variable)[shape].at(spot(variable, t), scratch);
  }

  private Abscissa spot(int variable, double t) {
    Optional<Axis> axis = integrand.axis(variable);
    return axis.isPresent() ? axis.get().scale().at(t) : Abscissa.of(t);
  }

  /** The conditional of a variable that ranges over numbers. */
  UnivariateDensity curve(Axis axis) {
    int v = axis.variable();
    double[] coefficients = new double[axis.shapes().length];
    List<UnivariateDensity.Tangle> tangles = new ArrayList<>(0);
    for (Integrand.Part part : integrand.partsOf(v)) {
      double others = product(part, v);
      int shape = part.shapes()[Tables.indexOf(part.scope(), v)];
      if (others == 0) {
        continue;
      }
      if (part.shared().mentions(other -> other == v)) {
        tangles.add(new UnivariateDensity.Tangle(others, shape, part.shared()));
      } else {
        coefficients[shape] += others * part.shared().at(point);
      }
    }
    return new UnivariateDensity(
        axis, coefficients, tangles, tangles.isEmpty() ? scratch : point.clone());
  }

  /** About the distance along an axis over which the log density falls by 1 from here. */
  double width(Axis axis) {
    UnivariateDensity curve = curve(axis);
    double t = places[axis.variable()];
    return new LocalMaximum(t, curve.at(t)).width(curve);
  }

  /** The conditional log weight of each level of a finite variable. */
  double[] levels(int variable) {
    double before = places[variable];
    double[] kept = values[variable].clone();
    double[] logs = new double[integrand.variables.levels()[variable]];
    for (int level = 0; level < logs.length; level++) {
      set(variable, level);
      logs[level] = sum(integrand.partsOf(variable), integrand.tablesOf(variable));
    }
    set(variable, before);
    values[variable] = kept;
    return logs;
  }

  /** The log density of the places, without the integrand's constant. */
  double height() {
    double height = sum(integrand.parts, integrand.tables);
    for (double logSlope : logSlopes) {
      height += logSlope;
    }
    return height;
  }

  /** The size of the terms before they cancel. */
  double magnitude() {
    double size = 0;
    for (Integrand.Part part : integrand.parts) {
      size += Math.abs(value(part));
    }
    return size;
  }

  private double sum(List<Integrand.Part> parts, List<Factor> tables) {
    double sum = 0;
    for (Integrand.Part part : parts) {
      sum += value(part);
    }
    for (Factor table : tables) {
      int index = 0;
      for (int v : table.variables()) {
        index = index * integrand.variables.levels()[v] + (int) point[v];
      }
      sum += table.logValues()[index];
    }
    return Double.isNaN(sum) ? Double.NEGATIVE_INFINITY : sum;
  }

  private double value(Integrand.Part part) {
    double product = product(part, -1);
    return product == 0 ? 0 : product * part.shared().at(point);
  }

  private double product(Integrand.Part part, int skipped) {
    double product = part.coefficient();
    for (int i = 0; i < part.scope().length; i++) {
      if (part.scope()[i] != skipped && part.shapes()[i] >= 0) {
        double value = values[part.scope()[i]][part.shapes()[i]];
        if (value == 0) {
          return 0;
        }
        product *= value;
      }
    }
    return product;
  }
}
