package dev.jointly.internal.quadrature;

import dev.jointly.internal.compatibility.Assembler;
import dev.jointly.internal.compatibility.LogKernel;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.quadrature.interval.CompletedPowers;
import dev.jointly.internal.quadrature.univariate.LogGammaRemainder;
import dev.jointly.internal.quadrature.univariate.UnivariateTerm;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A joint's log density over its free variables, up to a constant. Each variable is measured from
 * an origin, so that a density which lies far from 0 has terms of moderate size.
 *
 * @param algebra over the variables as measured
 * @param free the variables that are not given, ascending
 * @param start a point inside the ranges, as measured
 * @param cancelled the size of what has cancelled in the weights of finite variables
 */
record Density(
    Algebra algebra,
    double[] origin,
    int[] free,
    Polynomial terms,
    List<Factor> tables,
    double[] start,
    double cancelled) {
  /**
   * Theorem 1's joint, conditioned on given values.
   *
   * @param kernel the joint, as measured from the origin
   * @param start a point inside the ranges, in the model's own units
   */
  static Density of(
      Algebra algebra, LogKernel kernel, double[] origin, Given given, double[] start) {
    Variables variables = algebra.variables();
    Polynomial terms =
        given.fixed().length == 0
            ? kernel.terms()
            : algebra.fix(kernel.terms(), v -> given.point()[v] - origin[v]);
    for (Term term : terms.terms()) {
      if (!Double.isFinite(term.coefficient())) {
        throw Assembler.impossible(variables, given);
      }
    }
    int[] state = given.over(new int[origin.length], variables);
    List<Factor> tables = new ArrayList<>();
    for (Factor table : kernel.tables()) {
      Factor rest =
          Tables.restrict(table, given.free(table.variables()), state, variables.levels());
      if (Arrays.stream(rest.logValues()).allMatch(Double::isInfinite)) {
        throw Assembler.impossible(variables, given);
      }
      if (rest.variables().length > 0) {
        tables.add(rest);
      }
    }
    return new Density(
        algebra,
        origin,
        given.free(),
        LogGammaRemainder.split(terms.significant()).only(term -> term.monomial().size() > 0),
        tables,
        relativeTo(start, origin),
        Math.max(kernel.cancelled(), LogKernel.cancelled(terms, variables)));
  }

  static double[] relativeTo(double[] point, double[] origin) {
    double[] centred = new double[point.length];
    Arrays.setAll(centred, v -> point[v] - origin[v]);
    return centred;
  }

  /** The same function, written so that less cancels along its ridges. */
  Density withCompletedPowers() {
    Polynomial completed = CompletedPowers.of(terms, algebra).orElse(terms);
    return new Density(algebra, origin, free, completed, tables, start, cancelled);
  }

  /** What the tangents that were taken from log Γ add to the rounding at a point. */
  double tangentRounding(double[] point) {
    return LogGammaRemainder.rounding(terms, v -> Math.abs(point[v] - origin[v]));
  }

  /** The size of the largest coefficient of a log or another function that is not a whole power. */
  double largestCoefficient() {
    return terms.terms().stream()
        .filter(term ->
            IntStream.range(0, term.monomial().size())
                .anyMatch(i -> UnivariateTerm.argument(term.monomial().atom(i)).isPresent()))
        .mapToDouble(term -> Math.abs(term.coefficient()))
        .max()
        .orElse(0);
  }

  Variables variables() {
    return algebra.variables();
  }

  /** The log density at a point in the model's own units. */
  double at(double[] point) {
    return new LogKernel(terms, tables).at(relativeTo(point, origin), variables());
  }

  /** The size of the terms before they cancel, at a point as measured. */
  double magnitude(double[] centred) {
    double size = cancelled;
    for (Term term : terms.terms()) {
      // A mode at the end of a range may be a pole of terms that a normal block cancels.
      double own = Math.abs(term.at(centred));
      size += Double.isFinite(own) ? own : 0;
    }
    return size;
  }
}
