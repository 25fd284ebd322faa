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
  final double[] coordinates;

  final double[] point;
  final double[][] values;
  private final double[] scratch;
  private final double[] logJacobians;

  /** At a point, whose coordinates matter only for the variables of the integrand's terms. */
  IntegrandPoint(Integrand integrand, double[] point) {
    this.integrand = integrand;
    this.point = point.clone();
    coordinates = point.clone();
    scratch = new double[point.length];
    logJacobians = new double[point.length];
    values = new double[point.length][];
    for (int v = 0; v < point.length; v++) {
      values[v] = new double[integrand.univariateTerms(v).length];
      setValue(v, point[v]);
    }
  }

  private IntegrandPoint(IntegrandPoint other) {
    integrand = other.integrand;
    point = other.point.clone();
    coordinates = other.coordinates.clone();
    scratch = new double[point.length];
    logJacobians = other.logJacobians.clone();
    values = other.values.clone();
    Arrays.setAll(values, v -> values[v].length == 0 ? values[v] : values[v].clone());
  }

  IntegrandPoint copy() {
    return new IntegrandPoint(this);
  }

  /** A copy for another integrand of the same variables, whose axes have the same transforms. */
  IntegrandPoint in(Integrand other) {
    if (other.equals(integrand)) {
      return copy();
    }
    IntegrandPoint moved = new IntegrandPoint(other, point);
    other.axes.forEach(axis -> moved.set(axis.variable(), coordinates[axis.variable()]));
    return moved;
  }

  /** Moves a variable to a value, or as near to it as its scale reaches. */
  void setValue(int variable, double value) {
    Optional<Axis> axis = integrand.axis(variable);
    double t = axis.isPresent() ? axis.get().transform().inverse(value) : value;
    set(variable, Double.isInfinite(t) ? Math.copySign(700, t) : t);
  }

  /** Moves a variable to a t, or to a level. */
  void set(int variable, double t) {
    Abscissa abscissa = abscissa(variable, t);
    coordinates[variable] = t;
    point[variable] = abscissa.value();
    logJacobians[variable] = abscissa.logJacobian();
    for (int k = 0; k < values[variable].length; k++) {
      values[variable][k] = integrand.univariateTerms(variable)[k].at(abscissa, scratch);
    }
  }

  /** Moves a variable to the global mode of its conditional. A tie keeps the current level. */
  void moveToConditionalMode(int variable) {
    Optional<Axis> axis = integrand.axis(variable);
    if (axis.isPresent()) {
      LocalMaximum.highest(conditional(axis.get())).ifPresent(peak -> set(variable, peak.t()));
      return;
    }
    double[] logs = conditionalLogWeights(variable);
    int best = (int) coordinates[variable];
    for (int level = 0; level < logs.length; level++) {
      best = logs[level] > logs[best] ? level : best;
    }
    set(variable, best);
  }

  /** One of a variable's functions at a t, or at a level. */
  double univariateTermAt(int variable, int univariate, double t) {
    return integrand.univariateTerms(variable)[univariate].at(abscissa(variable, t), scratch);
  }

  private Abscissa abscissa(int variable, double t) {
    Optional<Axis> axis = integrand.axis(variable);
    return axis.isPresent() ? axis.get().transform().at(t) : Abscissa.of(t);
  }

  /** The conditional of a variable that ranges over numbers. */
  UnivariateDensity conditional(Axis axis) {
    int v = axis.variable();
    double[] coefficients = new double[axis.terms().length];
    List<UnivariateDensity.CoupledTerm> coupled = new ArrayList<>(0);
    for (Integrand.FactoredTerm part : integrand.termsOf(v)) {
      double others = product(part, v);
      int univariate = part.univariateTerms()[Tables.indexOf(part.scope(), v)];
      if (others == 0) {
        continue;
      }
      if (part.multivariate().mentions(other -> other == v)) {
        coupled.add(new UnivariateDensity.CoupledTerm(others, univariate, part.multivariate()));
      } else {
        coefficients[univariate] += others * part.multivariate().at(point);
      }
    }
    return new UnivariateDensity(
        axis, coefficients, coupled, coupled.isEmpty() ? scratch : point.clone());
  }

  /** About the distance along an axis over which the log density falls by 1 from here. */
  double width(Axis axis) {
    UnivariateDensity conditional = conditional(axis);
    double t = coordinates[axis.variable()];
    return new LocalMaximum(t, conditional.at(t)).width(conditional);
  }

  /** The conditional log weight of each level of a finite variable. */
  double[] conditionalLogWeights(int variable) {
    double before = coordinates[variable];
    double[] kept = values[variable].clone();
    double[] logs = new double[integrand.variables.levels()[variable]];
    for (int level = 0; level < logs.length; level++) {
      set(variable, level);
      logs[level] = sum(integrand.termsOf(variable), integrand.tablesOf(variable));
    }
    set(variable, before);
    values[variable] = kept;
    return logs;
  }

  /** The log density of the transformed coordinates, without the integrand's constant. */
  double logDensity() {
    double logDensity = sum(integrand.factoredTerms, integrand.tables);
    for (double logJacobian : logJacobians) {
      logDensity += logJacobian;
    }
    return logDensity;
  }

  /** The size of the terms before they cancel. */
  double magnitude() {
    double size = 0;
    for (Integrand.FactoredTerm part : integrand.factoredTerms) {
      size += Math.abs(value(part));
    }
    return size;
  }

  private double sum(List<Integrand.FactoredTerm> parts, List<Factor> tables) {
    double sum = 0;
    for (Integrand.FactoredTerm part : parts) {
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

  private double value(Integrand.FactoredTerm part) {
    double product = product(part, -1);
    return product == 0 ? 0 : product * part.multivariate().at(point);
  }

  private double product(Integrand.FactoredTerm part, int skipped) {
    double product = part.coefficient();
    for (int i = 0; i < part.scope().length; i++) {
      if (part.scope()[i] != skipped && part.univariateTerms()[i] >= 0) {
        double value = values[part.scope()[i]][part.univariateTerms()[i]];
        if (value == 0) {
          return 0;
        }
        product *= value;
      }
    }
    return product;
  }
}
