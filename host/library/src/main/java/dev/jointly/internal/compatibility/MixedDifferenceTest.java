package dev.jointly.internal.compatibility;

import dev.jointly.internal.compatibility.SharedTerm.StatedCoefficient;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.numerics.LeastSquares;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.expression.Expression;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Tests the terms on which two conditionals seem to differ, at seeded points. The two agree exactly
 * when the difference of their logs has no mixed difference in their two blocks.
 */
final class MixedDifferenceTest {
  /** A generous bound on the relative error of evaluating a formula or a lambda. */
  private static final double ROUNDING = 0x1p-44;

  /** Far above what rounding leaves of a singular value of 0, in rows of size 1 at most. */
  private static final double RANK_TOLERANCE = 1e-10;

  /** A term, and the coefficients that the two conditionals give it. */
  record Difference(SharedTerm term, StatedCoefficient first, StatedCoefficient second) {}

  /** The log odds ratios differ by {@code gap} at these values. */
  record Witness(Map<String, String> at, double gap) {}

  private final ConditionalSet set;
  private final ReferenceCoding coding;
  private final SamplePoints samples;
  private final WitnessSearch search;
  private final Map<Monomial, Expression> functions = new HashMap<>();

  MixedDifferenceTest(ConditionalSet set, ReferenceCoding coding, SamplePoints samples) {
    this.set = set;
    this.coding = coding;
    this.samples = samples;
    search = new WitnessSearch(set, samples);
  }

  /** Looks for a point at which the differences, all of one pair, do not cancel. */
  Optional<Witness> witness(List<Difference> differences, double tolerance) {
    int[] scope = scope(differences);
    return search.find(
        differences.stream().map(d -> d.term().monomial()).toList(),
        scope,
        point -> {
          double gap = gapAt(point, differences, tolerance);
          return gap > 0
              ? Optional.of(new Witness(set.variables().values(scope, point), gap))
              : Optional.empty();
        });
  }

  /** y⁰ is the fourth corner, unless a formula has no value there. */
  private double gapAt(double[] point, List<Difference> differences, double tolerance) {
    double gap = gap(differences, mixedDifferences(differences, point, samples::centre), tolerance);
    return Double.isNaN(gap)
        ? gap(
            differences,
            mixedDifferences(differences, point, v -> samples.coordinate(v, 0)),
            tolerance)
        : gap;
  }

  /** The gap if it is a conflict, NaN if it has no value, and otherwise 0. */
  private static double gap(List<Difference> differences, double[][] mixed, double tolerance) {
    double gap = 0;
    double allowed = Double.MIN_NORMAL;
    for (int i = 0; i < differences.size(); i++) {
      Difference difference = differences.get(i);
      double coefficient = difference.first().value() - difference.second().value();
      double size = Math.max(difference.first().size(), difference.second().size());
      gap += coefficient * mixed[0][i];
      allowed += tolerance * size * Math.abs(mixed[0][i]) + ROUNDING * size * mixed[1][i];
    }
    return !Double.isFinite(gap + allowed)
        ? Double.NaN
        : Math.abs(gap) > allowed ? Math.abs(gap) : 0;
  }

  /** The differences, all of one pair, that are not proved to be equivalent forms. */
  List<Difference> unproved(List<Difference> differences, double tolerance) {
    Predicate<List<Difference>> refuted =
        some -> search.isNear(scope(some), point -> gapAt(point, some, tolerance) > 0);
    return new EquivalentForms(set, coding, samples, tolerance, refuted).unproved(differences);
  }

  /** Whether no combination of the terms, all of one pair, cancels at every point. */
  boolean areIndependent(List<Difference> differences) {
    int[] scope = scope(differences);
    List<double[]> rows = new ArrayList<>();
    double[] point = new double[set.variables().size()];
    for (int sample = 0; sample < SamplePoints.COUNT; sample++) {
      samples.move(point, scope, sample);
      int next = (sample + 1) % SamplePoints.NEAR;
      double[][] mixed =
          mixedDifferences(
              differences,
              point,
              sample % 2 == 0 ? samples::centre : v -> samples.coordinate(v, next));
      double size = Arrays.stream(mixed[1]).sum();
      if (size > 0 && Double.isFinite(size + Arrays.stream(mixed[0]).sum())) {
        rows.add(Arrays.stream(mixed[0]).map(value -> value / size).toArray());
      }
    }
    return LeastSquares.hasFullColumnRank(rows.toArray(double[][]::new), RANK_TOLERANCE);
  }

  /**
   * Each term's mixed difference from a point to a corner, and the size of what cancelled in it.
   */
  private double[][] mixedDifferences(
      List<Difference> differences, double[] point, IntToDoubleFunction corner) {
    Difference any = differences.getFirst();
    int[] first = set.conditionals().get(any.first().conditional()).block();
    int[] second = set.conditionals().get(any.second().conditional()).block();
    double[][] mixed = new double[2][differences.size()];
    OddsRatioGap.forEachCorner(
        first,
        second,
        point,
        corner,
        sign -> {
          for (int i = 0; i < differences.size(); i++) {
            Expression function =
                functions.computeIfAbsent(differences.get(i).term().monomial(), coding::function);
            mixed[0][i] += sign * function.at(point);
            mixed[1][i] += function.magnitude(point);
          }
        });
    return mixed;
  }

  private static int[] scope(List<Difference> differences) {
    BitSet scope = new BitSet();
    for (Difference difference : differences) {
      Monomial monomial = difference.term().monomial();
      for (int i = 0; i < monomial.size(); i++) {
        for (int v : monomial.atom(i).variables()) {
          scope.set(v);
        }
      }
    }
    return scope.stream().toArray();
  }

  /** The terms by each pair of conditionals that differ on them, where some term needs a test. */
  static Collection<List<Difference>> pairsToTest(
      List<SharedTerm> terms,
      Predicate<SharedTerm> needsTest,
      BiPredicate<StatedCoefficient, StatedCoefficient> differ) {
    Map<List<Integer>, List<Difference>> pairs = new LinkedHashMap<>();
    Map<Boolean, List<SharedTerm>> byNeed =
        terms.stream().collect(Collectors.partitioningBy(needsTest));
    for (boolean tested : new boolean[] {true, false}) {
      for (SharedTerm term : byNeed.getOrDefault(tested, List.of())) {
        for (Difference difference :
            tested || !pairs.isEmpty() ? differences(term, differ) : List.<Difference>of()) {
          List<Integer> pair =
              List.of(difference.first().conditional(), difference.second().conditional());
          if (tested || pairs.containsKey(pair)) {
            pairs.computeIfAbsent(pair, _ -> new ArrayList<>()).add(difference);
          }
        }
      }
    }
    return pairs.values();
  }

  static List<Difference> differences(
      SharedTerm term, BiPredicate<StatedCoefficient, StatedCoefficient> differ) {
    List<Difference> differences = new ArrayList<>();
    List<StatedCoefficient> coefficients = term.coefficients();
    for (int i = 0; i < coefficients.size(); i++) {
      for (int j = i + 1; j < coefficients.size(); j++) {
        if (differ.test(coefficients.get(i), coefficients.get(j))) {
          differences.add(new Difference(term, coefficients.get(i), coefficients.get(j)));
        }
      }
    }
    return differences;
  }
}
