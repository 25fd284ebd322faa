package dev.jointly.internal.quadrature;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.quadrature.interval.BoxCover;
import dev.jointly.internal.quadrature.interval.BranchAndBound;
import dev.jointly.internal.quadrature.interval.Resolution;
import dev.jointly.internal.quadrature.univariate.AdaptiveQuadrature.Cell;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntToDoubleFunction;

/**
 * Where a small group of axes has its mass, at each state of its finite variables, as branch and
 * bound has shown.
 */
final class SearchedMass {
  private record Search(int[] state, BoxCover result) {}

  /**
   * A local search costs about as much as branch and bound, so only the heaviest boxes start one.
   */
  private static final int MAX_STARTS = 128;

  private final AxisGroup group;
  private final int[] finite;
  private final List<Search> searches = new ArrayList<>();

  /**
   * Searches.
   *
   * @param moments if moments are wanted, the functions whose means they need
   * @throws dev.jointly.error.NoAnswerException if the mass cannot be bounded
   */
  SearchedMass(
      AxisGroup group,
      Algebra algebra,
      IntegrandPoint mode,
      double tolerance,
      Optional<TailWeights> moments,
      Runnable checkLimits) {
    this.group = group;
    finite = group.finiteVariables();
    int[] levels = algebra.variables().levels();
    for (int s = 0; s < Tables.cells(finite, levels); s++) {
      int[] state = new int[levels.length];
      Tables.locate(s, finite, levels, state);
      if (isPossible(state, levels)) {
        IntToDoubleFunction fixed = v -> Tables.indexOf(finite, v) < 0 ? Double.NaN : state[v];
        Polynomial terms =
            algebra
                .fix(group.terms(), fixed)
                .only(term -> term.monomial().size() > 0 && term.isSignificant());
        BranchAndBound result =
            new BranchAndBound(
                terms, group.axes(), algebra, group.coordinates(mode), tolerance, checkLimits);
        moments.ifPresent(
            weights -> result.weightByMoments(weights.functions(), weights.variances()));
        searches.add(new Search(state, result.cover()));
      }
    }
  }

  /** A state that a table rules out need have no finite integral. */
  private boolean isPossible(int[] state, int[] levels) {
    for (int v : finite) {
      for (Factor table : group.integrand().tablesOf(v)) {
        Factor rest =
            Tables.restrict(table, Tables.without(table.variables(), finite), state, levels);
        if (Arrays.stream(rest.logValues()).allMatch(Double::isInfinite)) {
          return false;
        }
      }
    }
    return true;
  }

  /** The cells of one of the group's axes. */
  List<Cell> cells(int axis, int maxCells) {
    Resolution resolution = new Resolution(group.axes().get(axis));
    searches.forEach(search -> search.result.require(axis, resolution));
    return resolution.cells(maxCells);
  }

  /** A bound on the fraction of the mass that the cells omit or do not resolve. */
  double omittedMass() {
    return searches.stream().mapToDouble(search -> search.result.omittedMass()).max().orElse(0);
  }

  /** The rounding of the log density where the mass is, as given or with its powers completed. */
  double roundingError(boolean completed) {
    return searches.stream()
        .mapToDouble(search -> search.result.roundingError(completed))
        .max()
        .orElse(0);
  }

  /**
   * Copies of a point, moved to each start from which local search could reach a mode of this
   * group.
   */
  List<IntegrandPoint> starts(IntegrandPoint mode) {
    List<IntegrandPoint> starts = new ArrayList<>();
    for (Search search : searches) {
      for (double[] start :
          search.result.starts().stream().limit(MAX_STARTS / searches.size()).toList()) {
        IntegrandPoint point = mode.copy();
        Arrays.stream(finite).forEach(v -> point.set(v, search.state[v]));
        for (int a = 0; a < start.length; a++) {
          point.set(group.axes().get(a).variable(), start[a]);
        }
        starts.add(point);
      }
    }
    return starts;
  }
}
