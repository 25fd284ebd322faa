package dev.jointly.oddsratio;

import dev.jointly.algebra.Identities;
import dev.jointly.expression.Expression;
import dev.jointly.expression.Expression.Constant;
import dev.jointly.expression.Expression.Product;
import dev.jointly.expression.Expression.Sum;
import dev.jointly.expression.Rewrite;
import dev.jointly.model.ConditionalSet;
import dev.jointly.model.Tables;
import dev.jointly.oddsratio.PairTest.Difference;
import dev.jointly.oddsratio.SharedTerm.Claim;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Stream;

/** Proves that the terms on which two conditionals seem to differ make one odds ratio. */
record Spellings(ConditionalSet set, Anchoring anchoring, SamplePoints samples, double tolerance) {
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
    // A true conflict in elementary terms may stand beside a change of spelling.
    List<Difference> doubtful = left.stream().filter(this::isInDoubt).toList();
    if (doubtful.size() < left.size() && cancel(doubtful)) {
      left.removeIf(this::isInDoubt);
    }
    return left;
  }

  private boolean isInDoubt(Difference difference) {
    return !anchoring.isElementary(difference.term().monomial());
  }

  /** Any corner serves for the mixed difference, so a second is tried if y⁰ gives no value. */
  private boolean cancel(List<Difference> differences) {
    return differences.stream().anyMatch(this::isInDoubt)
        && Stream.<IntToDoubleFunction>of(samples::centre, v -> samples.coordinate(v, 0))
            .anyMatch(corner ->
                Identities.isZero(mixed(differences, corner), set.variables(), tolerance));
  }

  private List<Expression> mixed(List<Difference> differences, IntToDoubleFunction corner) {
    List<Expression> summands = new ArrayList<>();
    for (Difference difference : differences) {
      IntToDoubleFunction first = within(difference.first(), corner);
      IntToDoubleFunction second = within(difference.second(), corner);
      Expression f = anchoring.unfolded(difference.term().monomial());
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

  private IntToDoubleFunction within(Claim claim, IntToDoubleFunction corner) {
    int[] block = set.conditionals().get(claim.conditional()).block();
    return v -> Tables.indexOf(block, v) >= 0 ? corner.applyAsDouble(v) : Double.NaN;
  }
}
