package dev.jointly.internal.symbolic.algebra;

import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;

/**
 * Proves facts about formulas from their {@link RationalForm}, by cases on signs and levels. A
 * failure says nothing. The work is limited by a count, so the answer never depends on timing.
 */
public final class Identities {
  private static final int MAX_CASES = 1024;

  private Identities() {}

  /**
   * Whether a sum is proved to be 0 wherever it has a value.
   *
   * @param tolerance the share of their size by which coefficients may fail to cancel
   */
  public static boolean isZero(List<Expression> summands, Variables variables, double tolerance) {
    Fractions fractions = new Fractions();
    return inEveryCase(
        fractions,
        variables,
        form -> fractions.cancels(summands.stream().map(form::of).toList(), tolerance));
  }

  /** Whether a test holds of a formula in each case, once it is factored. */
  public static boolean holdsFactored(
      Expression formula, Variables variables, Predicate<Expression> test) {
    return inEveryCase(
        new Fractions(), variables, form -> test.test(form.of(formula).expression()));
  }

  private static boolean inEveryCase(
      Fractions fractions, Variables variables, Predicate<RationalForm> test) {
    Deque<Region> open = new ArrayDeque<>(List.of(Region.whole(variables)));
    for (int cases = 0; cases < MAX_CASES && !open.isEmpty(); cases++) {
      Region region = open.pop();
      RationalForm form = new RationalForm(fractions, region);
      int divisors = fractions.divisorCount();
      List<Region> parts;
      try {
        if (test.test(form)) {
          continue;
        }
        parts = fractions.divisorCount() > divisors ? List.of(region) : form.parts();
      } catch (Unreduced unreduced) {
        parts = unreduced.parts();
      }
      if (parts.isEmpty()) {
        return false;
      }
      parts.forEach(open::push);
    }
    return open.isEmpty();
  }
}
