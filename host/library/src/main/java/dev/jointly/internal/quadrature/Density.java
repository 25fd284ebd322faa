package dev.jointly.internal.quadrature;

import dev.jointly.internal.compatibility.Assembler;
import dev.jointly.internal.compatibility.LogKernel;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.quadrature.interval.CompletedPowers;
import dev.jointly.internal.quadrature.univariate.LogGammaRemainder;
import dev.jointly.internal.quadrature.univariate.UnivariateTerm;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Rewrite;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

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

  /** The conditional density given more values, about the same origin. */
  Density given(Given values, double[] point) {
    return of(algebra, new LogKernel(terms, tables, cancelled), origin, values, point);
  }

  /** Whether no variable with a finite end has been shifted, so that none has lost digits there. */
  boolean keepsEndpoints() {
    return Arrays.stream(free)
        .allMatch(v -> origin[v] == 0 || variables().get(v).domain().equals(Range.REAL));
  }

  /** Whether the zeros of the tables leave some state. */
  boolean hasPossibleState(ContractionEngine engine) {
    List<Factor> constraints = tables.stream().filter(Factor::hasZero).toList();
    if (constraints.isEmpty()) {
      return true;
    }
    FactorGraph graph = new FactorGraph(variables().levels(), constraints, 0);
    return engine.run(engine.plan(graph, Goal.LOG_Z)).sums().logZ() > Double.NEGATIVE_INFINITY;
  }

  /** The pairs of finite variables that share a term or a table, in lexicographic order. */
  List<int[]> finitePairs() {
    Set<int[]> pairs = new TreeSet<>(Arrays::compare);
    Stream.concat(
            terms.terms().stream().map(term -> term.monomial().variables()),
            tables.stream().map(Factor::variables))
        .map(scope ->
            Arrays.stream(scope).filter(v -> variables().get(v).isFinite()).sorted().toArray())
        .forEach(scope -> {
          for (int j = 1; j < scope.length; j++) {
            for (int i = 0; i < j; i++) {
              pairs.add(new int[] {scope[i], scope[j]});
            }
          }
        });
    return List.copyOf(pairs);
  }

  /** A function of the model's variables, in normal form over the free ones less the origin. */
  Polynomial expand(Expression function, Given given) {
    Expression free = Rewrite.fix(function, v -> given.point()[v]);
    return algebra.expand(Rewrite.shift(free, v -> origin[v])).significant();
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
