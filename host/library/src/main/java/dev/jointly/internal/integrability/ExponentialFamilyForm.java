package dev.jointly.internal.integrability;

import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;

/**
 * A log density as an exponential family in a block of variables.
 *
 * @param coefficients for each function of the block, the function of the other variables that it
 *     is multiplied by
 */
public record ExponentialFamilyForm(Map<Monomial, Polynomial> coefficients) {
  /**
   * Terms free of the block are left out. Empty if an atom mixes the block with other variables.
   */
  public static Optional<ExponentialFamilyForm> of(Polynomial sum, int[] block) {
    IntPredicate inside = v -> Arrays.stream(block).anyMatch(member -> member == v);
    Map<Monomial, Polynomial.Builder> groups = new LinkedHashMap<>();
    for (Term term : sum.significant().terms()) {
      Monomial own = term.monomial().only(atom -> Arrays.stream(atom.variables()).anyMatch(inside));
      if (own.mentions(inside.negate())) {
        return Optional.empty();
      }
      if (own.size() > 0) {
        Monomial other = term.monomial().only(atom -> !inside.test(atom.variable()));
        groups
            .computeIfAbsent(own, _ -> new Polynomial.Builder())
            .add(new Term(other, term.coefficient(), term.size()));
      }
    }
    Map<Monomial, Polynomial> coefficients = new LinkedHashMap<>();
    groups.forEach((own, group) -> coefficients.put(own, group.build()));
    return Optional.of(new ExponentialFamilyForm(coefficients));
  }

  /** The coefficient of a function of the block, which is 0 if that is absent. */
  public Polynomial of(Monomial statistic) {
    return coefficients.getOrDefault(statistic, Polynomial.ZERO);
  }

  /** Whether no function of the block occurs but these. */
  public boolean hasOnly(Monomial... statistics) {
    return List.of(statistics).containsAll(coefficients.keySet());
  }
}
