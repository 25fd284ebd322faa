package dev.jointly.internal.compatibility;

import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A term that involves the blocks of several conditionals, each of which fixes its coefficient.
 *
 * @param coefficients one for each of those conditionals, in their order
 */
public record SharedTerm(Monomial monomial, List<StatedCoefficient> coefficients) {
  private static final double ROUNDING = 0x1p-48;

  /**
   * One conditional's coefficient.
   *
   * @param parts its summands, which are numbers or functions of parameters; none if the
   *     conditional's form lacks the term
   */
  public record StatedCoefficient(int conditional, List<Term> parts) {
    /** The coefficient if it is a number, and otherwise the number in its first summand. */
    public double value() {
      return parts.isEmpty() ? 0 : parts.getFirst().coefficient();
    }

    /** Its size before any cancellation. */
    public double size() {
      return parts.isEmpty() ? 0 : parts.getFirst().size();
    }

    boolean isNumber() {
      return parts.isEmpty() || (parts.size() == 1 && parts.getFirst().monomial().size() == 0);
    }

    Polynomial coefficient() {
      Polynomial.Builder sum = new Polynomial.Builder();
      parts.forEach(sum::add);
      return sum.build();
    }

    /** Whether two numbers differ by more than the tolerance and rounding allow. */
    boolean differs(StatedCoefficient other, double tolerance) {
      double size = Math.max(size(), other.size());
      return Math.abs(value() - other.value())
          > CancellationCheck.allowance(tolerance, value(), size)
              + ROUNDING * size
              + Double.MIN_NORMAL;
    }

    /** Whether so much has cancelled in a number that rounding could hide a gap. */
    boolean couldHideGap() {
      return CancellationCheck.isTooCoarse(ROUNDING * size(), value());
    }
  }

  /**
   * The shared terms of conditionals whose logs are these reference-coded sums, as they first
   * arise.
   */
  public static List<SharedTerm> of(ConditionalSet set, List<Polynomial> sums) {
    Variables variables = set.variables();
    int[][] owners = new int[variables.size()][0];
    for (int c = 0; c < sums.size(); c++) {
      for (int v : set.conditionals().get(c).block()) {
        owners[v] = Arrays.copyOf(owners[v], owners[v].length + 1);
        owners[v][owners[v].length - 1] = c;
      }
    }
    Predicate<Atom> ofParameters = atom -> isOfParameters(atom, variables);
    Map<Monomial, SharedTerm> shared = new LinkedHashMap<>();
    for (int c = 0; c < sums.size(); c++) {
      for (Term term : sums.get(c).terms()) {
        Monomial monomial = term.monomial().only(ofParameters.negate());
        int[] sharing = sharing(monomial, owners);
        int place = Arrays.binarySearch(sharing, c);
        if (sharing.length > 1 && place >= 0) {
          shared
              .computeIfAbsent(monomial, _ -> withoutCoefficients(monomial, sharing))
              .coefficients()
              .get(place)
              .parts()
              .add(term.with(term.monomial().only(ofParameters)));
        }
      }
    }
    return List.copyOf(shared.values());
  }

  static boolean isOfParameters(Atom atom, Variables variables) {
    for (int v : atom.variables()) {
      if (variables.get(v).role() != Variable.Role.PARAMETER) {
        return false;
      }
    }
    return true;
  }

  private static SharedTerm withoutCoefficients(Monomial monomial, int[] sharing) {
    List<StatedCoefficient> coefficients = new ArrayList<>(sharing.length);
    for (int conditional : sharing) {
      coefficients.add(new StatedCoefficient(conditional, new ArrayList<>(1)));
    }
    return new SharedTerm(monomial, coefficients);
  }

  private static int[] sharing(Monomial monomial, int[][] owners) {
    int[] all = {};
    for (int v : monomial.variables()) {
      int[] more = Tables.without(owners[v], all);
      all = Arrays.copyOf(all, all.length + more.length);
      System.arraycopy(more, 0, all, all.length - more.length, more.length);
    }
    Arrays.sort(all);
    return all;
  }

  StatedCoefficient highest() {
    return Collections.max(coefficients, Comparator.comparingDouble(StatedCoefficient::value));
  }

  StatedCoefficient lowest() {
    return Collections.min(coefficients, Comparator.comparingDouble(StatedCoefficient::value));
  }

  double gap() {
    return highest().value() - lowest().value();
  }

  /** Whether every coefficient is a number. */
  boolean isNumeric() {
    return coefficients.stream().allMatch(StatedCoefficient::isNumber);
  }

  /** Whether the coefficients, which must be numbers, disagree. */
  boolean isMismatched(double tolerance) {
    return highest().differs(lowest(), tolerance);
  }

  /** A formula that lacks the term. A table's numbers could always be otherwise. */
  Optional<StatedCoefficient> lacking(ConditionalSet set) {
    return coefficients.stream()
        .filter(c -> c.parts().isEmpty() && !set.conditionals().get(c.conditional()).isTable())
        .findFirst();
  }
}
