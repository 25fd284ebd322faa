package dev.jointly.internal.quadrature;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.quadrature.interval.LooseBoundsException;
import dev.jointly.internal.quadrature.univariate.AdaptiveQuadrature.Cell;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.QuadratureRule;
import dev.jointly.internal.symbolic.algebra.Algebra;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the mass that the nodes omit, which no comparison of two rules can do. Each group of axes
 * gets {@linkplain SearchedMass branch and bound} if it has few dimensions, and otherwise an
 * {@linkplain EnclosedModes enclosure of its modes}. Not thread-safe.
 */
final class MassBound {
  /**
   * The cells that an axis needs.
   *
   * @param complete whether the mass outside them is bounded, so that no more need be added
   */
  record Partition(List<Cell> cells, boolean complete) {}

  /** Up to so many axes, cells cost little more than a single rule does. */
  private static final int FEW_AXES = 3;

  /** How far below the known mode's mass, in logs, another's still matters. */
  private static final double LOG_CUTOFF = 35;

  private static final double MOMENT_LOG_CUTOFF = 50;

  /** One group, with whatever has been shown of it so far. */
  private final class GroupBound {
    final AxisGroup group;
    @Nullable SearchedMass searched;
    @Nullable EnclosedModes enclosed;
    @Nullable NoAnswerException searchFailure;
    @Nullable NoAnswerException enclosureFailure;

    GroupBound(AxisGroup group) {
      this.group = group;
    }

    Optional<SearchedMass> searched() {
      if (searched == null && searchFailure == null && group.isLowDimensional()) {
        try {
          searched = new SearchedMass(group, algebra, mode, tolerance, own(group), checkLimits);
        } catch (NoAnswerException e) {
          searchFailure = e;
        }
      }
      return Optional.ofNullable(searched);
    }

    /** The enclosure is a fallback only where the bounds of branch and bound were too loose. */
    EnclosedModes enclosed() {
      if (searchFailure != null && !(searchFailure instanceof LooseBoundsException)) {
        throw searchFailure;
      }
      if (enclosureFailure != null) {
        throw enclosureFailure;
      }
      try {
        double logCutoff = moments.isPresent() ? MOMENT_LOG_CUTOFF : LOG_CUTOFF;
        enclosed =
            enclosed == null
                ? new EnclosedModes(group, algebra, modes, logCutoff, checkLimits)
                : enclosed;
        return enclosed;
      } catch (NoAnswerException e) {
        enclosureFailure = e;
        throw e;
      }
    }
  }

  private final Algebra algebra;
  private final Modes modes;
  private final IntegrandPoint mode;
  private final double tolerance;
  private final Optional<TailWeights> moments;
  private final Runnable checkLimits;
  private final List<GroupBound> bounds = new ArrayList<>();
  private final boolean hasCode;

  /**
   * Nothing is searched yet.
   *
   * @param moments if moments are wanted, the functions whose means they need
   */
  MassBound(
      Algebra algebra,
      Modes modes,
      double accuracy,
      Optional<TailWeights> moments,
      Runnable checkLimits) {
    this.algebra = algebra;
    this.modes = modes;
    mode = modes.best().point();
    this.moments = moments;
    this.checkLimits = checkLimits;
    List<AxisGroup> groups = AxisGroup.of(mode.integrand);
    groups.stream().filter(group -> !group.hasCode()).map(GroupBound::new).forEach(bounds::add);
    hasCode = bounds.size() < groups.size();
    tolerance = Math.min(accuracy, moments.isPresent() ? 1e-7 : 1e-4) / (10 * groups.size());
  }

  /** The factors of the tail weights that involve a group. */
  private Optional<TailWeights> own(AxisGroup group) {
    int[] variables = group.axes().stream().mapToInt(Axis::variable).toArray();
    return moments.map(all -> all.restrictedTo(variables));
  }

  /**
   * Whether some small group has terms that branch and bound handles better than the monotonicity
   * test.
   */
  boolean prefersCompositeRules() {
    return bounds.stream()
        .anyMatch(p ->
            p.group.axes().size() <= FEW_AXES
                && !p.group.hasPolynomialCoupling()
                && p.group.isLowDimensional()
                && !p.group.isConcave(algebra));
  }

  /** By variable, the cells that its axis needs; there is no entry for one that Java code reads. */
  Map<Integer, Partition> partitions(int maxCells) {
    Map<Integer, Partition> partitions = new HashMap<>();
    for (GroupBound bound : bounds) {
      Optional<SearchedMass> searched = bound.searched();
      List<List<Cell>> filled = searched.isPresent() ? List.of() : bound.enclosed().cells(maxCells);
      for (int a = 0; a < bound.group.axes().size(); a++) {
        partitions.put(
            bound.group.axes().get(a).variable(),
            searched.isPresent()
                ? new Partition(searched.get().cells(a, maxCells), true)
                : new Partition(filled.get(a), false));
      }
    }
    return partitions;
  }

  /** By variable, each axis with breakpoints that isolate the abrupt changes of its own terms. */
  Map<Integer, Axis> axesWithBreakpoints() {
    Map<Integer, Axis> axes = new HashMap<>();
    for (GroupBound bound : bounds) {
      for (int a = 0; a < bound.group.axes().size(); a++) {
        axes.put(bound.group.axes().get(a).variable(), bound.enclosed().withFeatureBreakpoints(a));
      }
    }
    return axes;
  }

  /** Whether a single Gauss rule for each axis resolves every mode, and every statistic. */
  boolean isResolvedBy(Function<Axis, QuadratureRule> rules) {
    return bounds.stream().allMatch(bound -> bound.enclosed().isResolvedBy(rules))
        && statisticFeatures().areResolvedBy(rules);
  }

  StatisticFeatures statisticFeatures() {
    return new StatisticFeatures(mode.integrand, algebra);
  }

  /** The searches that have been made, or can be. */
  List<SearchedMass> searches() {
    return bounds.stream().flatMap(bound -> bound.searched().stream()).toList();
  }

  /** Whether every axis is in a group that has been searched. */
  boolean isComplete() {
    return !hasCode && searches().size() == bounds.size();
  }

  /**
   * Whether every group but those of Java code can be searched. Tails that are too heavy raise an
   * error.
   */
  boolean searchesAll() {
    for (GroupBound bound : bounds) {
      if (bound.searched().isEmpty()
          && bound.searchFailure != null
          && !(bound.searchFailure instanceof LooseBoundsException)) {
        throw bound.searchFailure;
      }
    }
    return searches().size() == bounds.size();
  }

  /**
   * Points from which local search reaches the modes of every small group. Branch and bound must
   * not fail on a group with irregular terms, since coordinate ascent need not find their peaks.
   */
  List<IntegrandPoint> starts() {
    List<IntegrandPoint> starts = new ArrayList<>();
    for (GroupBound bound : bounds) {
      bound.searched().ifPresent(searched -> starts.addAll(searched.starts(mode)));
      if (bound.searchFailure != null && !bound.group.irregularTerms().terms().isEmpty()) {
        throw bound.searchFailure;
      }
    }
    return starts;
  }
}
