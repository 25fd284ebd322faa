package dev.jointly.internal.repair;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.compatibility.Expanded;
import dev.jointly.internal.compatibility.ReferenceCoding;
import dev.jointly.internal.engine.graph.LogSumExp;
import dev.jointly.internal.io.DataFile;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.internal.quadrature.CentralPoint;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.List;
import java.util.Optional;

/**
 * A central point of a model: a value for each numeric variable, and probabilities for the levels
 * of each finite one. Terms that are centred there can change without moving a conditional there.
 */
final class Centre {
  private static final int MEAN_FIELD_SWEEPS = 20;

  private final Variables variables;
  private final double[] point;
  private final double[][] probabilities;
  private final ReferenceCoding indicators;

  /** The data's means and proportions, or else the conditionals' mean-field fixed point. */
  Centre(Expanded model, List<Polynomial> logs, Optional<DataFile> data) {
    variables = model.variables();
    point = data.isPresent() ? model.reference() : central(model);
    probabilities = new double[point.length][];
    double[] levels = new double[point.length];
    for (int v = 0; v < point.length; v++) {
      Variable variable = variables.get(v);
      if (variable.domain() instanceof Range range) {
        levels[v] = Double.NaN;
        point[v] =
            data.isPresent()
                ? data.get().mean(variable)
                : Double.isNaN(point[v]) ? range.usualReference() : point[v];
      } else {
        point[v] = 0;
        probabilities[v] =
            data.isPresent()
                ? data.get().shares(variable)
                : LogSumExp.softmax(new double[variables.levels()[v]]);
      }
    }
    indicators = new ReferenceCoding(variables, levels);
    for (int sweep = 0; sweep < MEAN_FIELD_SWEEPS && data.isEmpty(); sweep++) {
      for (int c = 0; c < logs.size(); c++) {
        for (int v : model.set().conditionals().get(c).block()) {
          if (variables.get(v).isFinite()) {
            probabilities[v] = meanField(v, logs.get(c));
          }
        }
      }
    }
  }

  /** Conditionals that drive one another off to infinity have no fixed point, so y⁰ serves. */
  private static double[] central(Expanded model) {
    try {
      return CentralPoint.of(model, Given.none(model.variables()));
    } catch (NoAnswerException noFixedPoint) {
      return model.reference();
    }
  }

  /** The numeric variables' values, with each finite variable at its first level. */
  double[] point() {
    return point;
  }

  /** A sum with its finite variables as the indicators of their later levels. */
  Polynomial dummyCoded(Polynomial sum) {
    return indicators.of(sum);
  }

  /** A sum in terms in which each one-variable factor f stands for f less its central value. */
  Polynomial centred(Polynomial sum) {
    return ReferenceCoding.shifted(dummyCoded(sum), this::value);
  }

  /** Undoes {@link #centred}. */
  Polynomial uncentred(Polynomial sum) {
    return ReferenceCoding.shifted(sum, factor -> -value(factor));
  }

  private double value(Monomial factor) {
    if (factor.atom(0) instanceof Atom.Table table) {
      return Vectors.dot(table.values(), probabilities[table.variable()]);
    }
    double value = factor.at(point);
    return Double.isFinite(value) ? value : 0;
  }

  private double[] meanField(int variable, Polynomial log) {
    double[] logits = new double[variables.levels()[variable]];
    for (Term term : log.terms()) {
      double weight = term.coefficient();
      double[] own = {};
      for (Monomial factor : ReferenceCoding.factors(term.monomial())) {
        if (factor.atom(0) instanceof Atom.Table table && table.variable() == variable) {
          own = table.values();
        } else {
          weight *= value(factor);
        }
      }
      for (int level = 0; level < own.length; level++) {
        logits[level] += weight * own[level];
      }
    }
    return LogSumExp.softmax(logits);
  }
}
