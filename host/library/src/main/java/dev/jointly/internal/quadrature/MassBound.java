package dev.jointly.internal.quadrature;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.quadrature.interval.LooseBoundsException;
import dev.jointly.internal.quadrature.univariate.AdaptiveQuadrature.Cell;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.QuadratureRule;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Monomial;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Shows that nodes leave no mass unseen, which no comparison of rules can do. Each group of axes is
 * {@linkplain SearchedMass searched} if it is small, and otherwise has its {@linkplain
 * EnclosedModes modes enclosed}. Not thread-safe.
 */
final class MassBound {
  /**
   * The cells that an axis needs.
   *
   * @param complete whether the mass outside them is bounded, so that no more need be added
   */
  record Cover(List<Cell> cells, boolean complete) {}

  /** Up to so many axes, cells cost little more than a single rule does. */
  private static final int FEW_AXES = 3;

  /** How far below the known mode's mass, in logs, another's still matters. */
  private static final double DEPTH = 35;

  private static final double DEPTH_FOR_MOMENTS = 50;

  /** One group, with whatever has been shown of it so far. */
  private final class Proof {
    final AxisGroup group;
    @Nullable SearchedMass searched;
    @Nullable EnclosedModes enclosed;
    @Nullable NoAnswerException unsearched;
    @Nullable NoAnswerException unenclosed;

    Proof(AxisGroup group) {
      this.group = group;
    }

    Optional<SearchedMass> searched() {
      if (searched == null && unsearched == null && group.isSmall()) {
        try {
          searched = new SearchedMass(group, algebra, mode, tolerance, own(group), checkLimits);
        } catch (NoAnswerException e) {
          unsearched = e;
        }
      }
      return Optional.ofNullable(searched);
    }

    /** Only a search whose bounds were too loose leaves the question to the enclosure. */
    EnclosedModes enclosed() {
      if (unsearched != null && !(unsearched instanceof LooseBoundsException)) {
        throw unsearched;
      }
      if (unenclosed != null) {
        throw unenclosed;
      }
      try {
        double depth = moments.isPresent() ? DEPTH_FOR_MOMENTS : DEPTH;
        enclosed =
            enclosed == null
                ? new EnclosedModes(group, algebra, modes, depth, checkLimits)
                : enclosed;
        return enclosed;
      } catch (NoAnswerException e) {
        unenclosed = e;
        throw e;
      }
    }
  }

  private final Algebra algebra;
  private final Modes modes;
  private final IntegrandPoint mode;
  private final double tolerance;
  private final Optional<List<Monomial>> moments;
  private final Runnable checkLimits;
  private final List<Proof> proofs = new ArrayList<>();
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
      Optional<List<Monomial>> moments,
      Runnable checkLimits) {
    this.algebra = algebra;
    this.modes = modes;
    mode = modes.best().position();
    this.moments = moments;
    this.checkLimits = checkLimits;
    List<AxisGroup> groups = AxisGroup.of(mode.integrand);
    groups.stream().filter(group -> !group.hasCode()).map(Proof::new).forEach(proofs::add);
    hasCode = proofs.size() < groups.size();
    tolerance = Math.min(accuracy, moments.isPresent() ? 1e-7 : 1e-4) / (10 * groups.size());
  }

  /** The parts of the moments' functions that lie in a group. */
  private Optional<List<Monomial>> own(AxisGroup group) {
    int[] variables = group.axes().stream().mapToInt(Axis::variable).toArray();
    return moments.map(all ->
        all.stream()
            .map(m -> m.only(atom -> Tables.shared(atom.variables(), variables).length > 0))
            .filter(monomial -> monomial.size() > 0)
            .toList());
  }

  /** Whether some group is small, and has terms that a search bounds better than slopes do. */
  boolean prefersCells() {
    return proofs.stream()
        .anyMatch(p ->
            p.group.axes().size() <= FEW_AXES
                && !p.group.isPlain()
                && p.group.isSmall()
                && !p.group.isConcave(algebra));
  }

  /** By variable, the cells that its axis needs; there is no entry for one that Java code reads. */
  Map<Integer, Cover> covers(int most) {
    Map<Integer, Cover> covers = new HashMap<>();
    for (Proof proof : proofs) {
      Optional<SearchedMass> searched = proof.searched();
      List<List<Cell>> filled = searched.isPresent() ? List.of() : proof.enclosed().cells(most);
      for (int a = 0; a < proof.group.axes().size(); a++) {
        covers.put(
            proof.group.axes().get(a).variable(),
            searched.isPresent()
                ? new Cover(searched.get().cells(a, most), true)
                : new Cover(filled.get(a), false));
      }
    }
    return covers;
  }

  /** By variable, each axis with kinks that fence in the features of its own terms. */
  Map<Integer, Axis> refinedAxes() {
    Map<Integer, Axis> axes = new HashMap<>();
    for (Proof proof : proofs) {
      for (int a = 0; a < proof.group.axes().size(); a++) {
        axes.put(proof.group.axes().get(a).variable(), proof.enclosed().refined(a));
      }
    }
    return axes;
  }

  /** Whether a single Gauss rule for each axis sees every mode. */
  boolean isResolvedBy(Function<Axis, QuadratureRule> rules) {
    return proofs.stream().allMatch(proof -> proof.enclosed().isResolvedBy(rules));
  }

  /** The searches that have been made, or can be. */
  List<SearchedMass> searches() {
    return proofs.stream().flatMap(proof -> proof.searched().stream()).toList();
  }

  /** Whether every axis is in a group that has been searched. */
  boolean isComplete() {
    return !hasCode && searches().size() == proofs.size();
  }

  /**
   * Whether every group but those of Java code can be searched. Tails that are too heavy raise an
   * error.
   */
  boolean searchesAll() {
    for (Proof proof : proofs) {
      if (proof.searched().isEmpty()
          && proof.unsearched != null
          && !(proof.unsearched instanceof LooseBoundsException)) {
        throw proof.unsearched;
      }
    }
    return searches().size() == proofs.size();
  }

  /**
   * Places from which climbs reach the modes of every small group. A group whose terms have
   * features must not fail its search, since no climb need find those.
   */
  List<IntegrandPoint> starts() {
    List<IntegrandPoint> starts = new ArrayList<>();
    for (Proof proof : proofs) {
      proof.searched().ifPresent(searched -> starts.addAll(searched.starts(mode)));
      if (proof.unsearched != null && !proof.group.withFeatures().terms().isEmpty()) {
        throw proof.unsearched;
      }
    }
    return starts;
  }
}
