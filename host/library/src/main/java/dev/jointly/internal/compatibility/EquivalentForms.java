package dev.jointly.internal.compatibility;

import dev.jointly.internal.compatibility.MixedDifferenceTest.Difference;
import dev.jointly.internal.compatibility.SharedTerm.StatedCoefficient;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.symbolic.algebra.Identities;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Landmarks;
import dev.jointly.internal.symbolic.expression.Rewrite;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Proves that the terms on which two conditionals seem to differ make one odds ratio.
 *
 * @param refuted a quick test that some terms do not cancel, which spares the search for a proof
 */
record EquivalentForms(
    ConditionalSet set,
    ReferenceCoding coding,
    SamplePoints samples,
    double tolerance,
    Predicate<List<Difference>> refuted) {
  /** The differences, all of one pair, that are left when those proved to cancel are taken out. */
  List<Difference> unproved(List<Difference> all) {
    Map<List<Integer>, List<Difference>> byScope = new LinkedHashMap<>();
    for (Difference difference : all) {
      List<Integer> scope =
          Arrays.stream(difference.term().monomial().variables()).boxed().toList();
      byScope.computeIfAbsent(scope, _ -> new ArrayList<>()).add(difference);
    }
    List<Difference> left = new ArrayList<>();
    byScope.values().stream().filter(group -> !cancel(group)).forEach(left::addAll);
    if (byScope.size() > 1 && cancel(left)) {
      return List.of();
    }
    // A true conflict in elementary terms may stand beside equivalent forms.
    List<Difference> nonElementary = left.stream().filter(this::isNonElementary).toList();
    if (nonElementary.size() < left.size() && cancel(nonElementary)) {
      left.removeIf(this::isNonElementary);
    }
    return left;
  }

  private boolean isNonElementary(Difference difference) {
    return !coding.isElementary(difference.term().monomial());
  }

  /** Any corner serves for the mixed difference, and at y⁰ a formula may be lost in rounding. */
  private boolean cancel(List<Difference> differences) {
    return differences.stream().anyMatch(this::isNonElementary)
        && !refuted.test(differences)
        && Stream.<Supplier<IntToDoubleFunction>>of(
                () -> samples::centre,
                () -> v -> samples.coordinate(v, 0),
                () -> amongLandmarks(differences))
            .anyMatch(corner ->
                Identities.isZero(mixed(differences, corner.get()), set.variables(), tolerance));
  }

  /** A corner with each number at the median of the terms' landmarks, if it has any. */
  private IntToDoubleFunction amongLandmarks(List<Difference> differences) {
    Expression all =
        new Sum(differences.stream().map(d -> d.term().monomial().expression()).toList());
    double[] corner = new double[set.variables().size()];
    Arrays.setAll(corner, samples::centre);
    for (int v : all.variables()) {
      if (set.variables().get(v).domain() instanceof Range range && !range.whole()) {
        double[] places = Landmarks.along(all, v, range, corner);
        corner[v] = places.length == 0 ? corner[v] : places[places.length / 2];
      }
    }
    return v -> corner[v];
  }

  private List<Expression> mixed(List<Difference> differences, IntToDoubleFunction corner) {
    List<Expression> summands = new ArrayList<>();
    for (Difference difference : differences) {
      IntToDoubleFunction first = within(difference.first(), corner);
      IntToDoubleFunction second = within(difference.second(), corner);
      // A difference in one variable cancels its f(y⁰), which rounding may have spoilt.
      Expression f =
          coding.unfolded(
              difference.term().monomial(),
              v ->
                  Stream.of(difference.first(), difference.second())
                      .anyMatch(stated -> Arrays.equals(block(stated), new int[] {v})));
      Expression held = Rewrite.substitute(f, first);
      Expression mixed =
          new Sum(
              List.of(
                  f,
                  held.negated(),
                  Rewrite.substitute(f, second).negated(),
                  Rewrite.substitute(held, second)));
      for (double c : new double[] {difference.first().value(), -difference.second().value()}) {
        summands.add(new Product(List.of(new Constant(c), mixed)));
      }
    }
    return summands;
  }

  private IntToDoubleFunction within(StatedCoefficient stated, IntToDoubleFunction corner) {
    return v -> Tables.indexOf(block(stated), v) >= 0 ? corner.applyAsDouble(v) : Double.NaN;
  }

  private int[] block(StatedCoefficient stated) {
    return set.conditionals().get(stated.conditional()).block();
  }
}
