package dev.jointly.internal.compatibility;

import dev.jointly.internal.compatibility.MixedDifferenceTest.Difference;
import dev.jointly.internal.compatibility.MixedDifferenceTest.Witness;
import dev.jointly.internal.compatibility.SharedTerm.StatedCoefficient;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Landmarks;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.oddsratio.Compatibility.Proof;
import dev.jointly.oddsratio.Compatibility.Verdict;
import dev.jointly.oddsratio.Conflict;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;

/**
 * Looks for a gap that catastrophic cancellation hides. Multiplying out (year − 2020)⁴ gives a
 * constant of 1.7e13, beside which a gap of 1 is within the tolerance. So where the sizes of a
 * pair's terms are far apart, its formulas are also compared as they were written, about their own
 * centres.
 */
final class CancellationCheck {
  /** What cancels by more than this factor no longer counts towards the tolerance. */
  private static final double MAX_CANCELLATION = 1e3;

  /** Rounding that moves a log odds ratio by less than this cannot hide a gap that matters. */
  private static final double NEGLIGIBLE = 1e-6;

  private static final double ROUNDING = 0x1p-46;
  private static final int TRIALS = 48;
  private static final int MIN_TRIALS = 6;

  /** The trials of all pairs together, unless that leaves a pair fewer than the fewest. */
  private static final int MAX_TRIALS = 20_000;

  private final ConditionalSet set;
  private final Variables variables;
  private final SamplePoints samples;
  private final TermWriter writer;
  private final double tolerance;
  private final double[] point;
  private final double[] corner;
  private final Map<Integer, Summands> written = new HashMap<>();
  private boolean roundingHidesGap;

  CancellationCheck(ConditionalSet set, SamplePoints samples, TermWriter writer, double tolerance) {
    this.set = set;
    this.variables = set.variables();
    this.samples = samples;
    this.writer = writer;
    this.tolerance = tolerance;
    point = new double[variables.size()];
    Arrays.setAll(point, samples::centre);
    corner = point.clone();
  }

  /** The tolerance on a coefficient, from its value and its size before cancellation. */
  static double allowance(double tolerance, double value, double size) {
    return tolerance * Math.min(size, MAX_CANCELLATION * (1 + Math.abs(value)));
  }

  /** Whether a bound on a coefficient's rounding is too coarse for it to be compared. */
  static boolean isTooCoarse(double noise, double value) {
    return noise > 1e-3 * (1 + Math.abs(value));
  }

  /** The verdict where rounding is too coarse to compare the terms. */
  static Compatibility undecided(Proof proof) {
    return Verdicts.withoutConflicts(
        Verdict.UNDECIDED,
        proof,
        "Large terms cancel, so rounding could hide a conflict. Write them about a centre, as in"
            + " (year - 2020)^2.");
  }

  /** The verdict on conditionals whose shared terms seem to agree. */
  Compatibility verdict(List<SharedTerm> terms, Compatibility agreed) {
    List<List<Difference>> pairs =
        MixedDifferenceTest.pairsToTest(terms, CancellationCheck::canCancel, (_, _) -> true)
            .stream()
            .filter(CancellationCheck::spansScales)
            .toList();
    int trials = Math.clamp(MAX_TRIALS / (pairs.size() + 1), MIN_TRIALS, TRIALS);
    roundingHidesGap =
        terms.stream()
            .anyMatch(term ->
                !canCancel(term)
                    && term.coefficients().stream().anyMatch(StatedCoefficient::couldHideGap));
    List<Conflict> conflicts = new ArrayList<>();
    for (List<Difference> pair : pairs) {
      search(pair, trials).ifPresent(at -> conflicts.add(writer.write(pair.getFirst(), at)));
    }
    return conflicts.isEmpty()
        ? (roundingHidesGap ? undecided(agreed.proof()) : agreed)
        : Verdicts.conflicting(Proof.SAMPLED, Verdicts.worstFirst(conflicts), conflicts.size());
  }

  /** Whether it is more than a product of two variables, or of levels. */
  private static boolean canCancel(SharedTerm term) {
    Monomial monomial = term.monomial();
    for (int i = 0; i < monomial.size(); i++) {
      boolean plain =
          monomial.atom(i) instanceof Atom.Table
              || (monomial.atom(i) instanceof Atom.Coordinate
                  && monomial.exponent(i) == 1
                  && monomial.size() <= term.coefficients().size()
                  && monomial.size() <= 2);
      if (!plain) {
        return true;
      }
    }
    return false;
  }

  private static boolean spansScales(List<Difference> pair) {
    double smallest = 1;
    double largest = 0;
    for (Difference difference : pair) {
      for (StatedCoefficient stated : List.of(difference.first(), difference.second())) {
        for (Term part : stated.parts()) {
          smallest = part.least() > 0 ? Math.min(smallest, part.least()) : smallest;
          largest = Math.max(largest, part.size());
        }
      }
      if (hasArgumentSpanningScales(difference.term().monomial())) {
        return true;
      }
    }
    return largest > MAX_CANCELLATION * smallest;
  }

  private static boolean hasArgumentSpanningScales(Monomial monomial) {
    for (int i = 0; i < monomial.size(); i++) {
      List<Term> inner =
          switch (monomial.atom(i)) {
            case Atom.Base base -> base.base().terms();
            case Atom.Applied applied -> applied.argument().terms();
            default -> List.of();
          };
      double largest = inner.stream().mapToDouble(Term::size).max().orElse(0);
      if (inner.stream()
          .anyMatch(term ->
              largest > MAX_CANCELLATION * Math.min(1, term.least())
                  || hasArgumentSpanningScales(term.monomial()))) {
        return true;
      }
    }
    return false;
  }

  private Summands summands(StatedCoefficient stated) {
    return written.computeIfAbsent(
        stated.conditional(), c -> new Summands(set.conditionals().get(c)));
  }

  private Optional<Witness> search(List<Difference> pair, int trials) {
    OddsRatioGap gap =
        new OddsRatioGap(
            summands(pair.getFirst().first()), summands(pair.getFirst().second()), variables);
    Expression formulas = gap.formulas();
    int[] scope = gap.scope();
    List<Monomial> levels =
        pair.stream()
            .map(d -> d.term().monomial().only(Atom.Table.class::isInstance))
            .distinct()
            .toList();
    SplittableRandom random = new SplittableRandom(0);

    boolean numeric = Arrays.stream(scope).anyMatch(v -> !variables.get(v).isFinite());
    int count = scope.length == 0 ? 0 : (numeric ? trials : 1) * levels.size();
    for (int trial = 0; trial < count; trial++) {
      for (int side = 0; side < 2; side++) {
        for (int v : scope) {
          corner[v] = variables.get(v).isFinite() ? samples.centre(v) : point[v];
        }
        samples.move(point, scope, (trial + side) % SamplePoints.NEAR);
        WitnessSearch.activate(levels.get(trial % levels.size()), point);
        Landmarks.approach(formulas, scope, variables, point, random);
      }
      double size = conflict(gap);
      if (size > 0) {
        return Optional.of(new Witness(variables.values(scope, point), size));
      }
    }
    return Optional.empty();
  }

  /** The gap between the point and a corner if it is a conflict, and otherwise 0. */
  private double conflict(OddsRatioGap gap) {
    OddsRatioGap.Comparison comparison = gap.at(point, v -> corner[v]);
    double allowed =
        allowance(tolerance, comparison.value(), comparison.size()) + Double.MIN_NORMAL;
    double noise = ROUNDING * comparison.size();
    if (comparison.gap() > allowed + noise) {
      return Double.isFinite(comparison.gap()) ? comparison.gap() : 0;
    }
    double negligible = allowed + NEGLIGIBLE * (1 + comparison.value());
    double exact = noise > negligible ? gap.exactly(point, v -> corner[v]).orElse(0) : 0;
    // A number of more than 17 digits was rounded when it was read.
    boolean certain = exact > negligible + Math.ulp(0.5) * comparison.size();
    roundingHidesGap |= exact > negligible && !certain;
    return certain ? exact : 0;
  }
}
