package dev.jointly.internal.compatibility;

import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Conditionals with their pending formulas in normal form.
 *
 * @param terms for each conditional, the terms that involve its block; its pieces come on top
 */
public record Expanded(ConditionalSet set, Algebra algebra, List<Polynomial> terms) {
  /** Expands each conditional. */
  public static Expanded of(ConditionalSet set) {
    return of(set, new Algebra(set.variables()));
  }

  /** Expands each conditional in an algebra of the set's variables. */
  public static Expanded of(ConditionalSet set, Algebra algebra) {
    List<Polynomial> terms = new ArrayList<>();
    for (Conditional conditional : set.conditionals()) {
      terms.add(algebra.expand(new Sum(conditional.pending()), conditional.block()));
    }
    return new Expanded(set, algebra, terms);
  }

  /** Whether some formula has a parameter that has no value. */
  public boolean hasParameters() {
    IntPredicate isParameter = v -> variables().get(v).role() == Variable.Role.PARAMETER;
    return IntStream.range(0, variables().size()).anyMatch(isParameter)
        && terms.stream()
            .flatMap(sum -> sum.terms().stream())
            .anyMatch(term -> term.monomial().mentions(isParameter));
  }

  /**
   * Each conditional's log with its pieces as terms too; empty if a table is too large for that.
   */
  public Optional<List<Polynomial>> wholeLogs() {
    List<Conditional> all = set.conditionals();
    if (!all.stream().allMatch(FiniteTerms::fit)) {
      return Optional.empty();
    }
    return Optional.of(
        IntStream.range(0, all.size())
            .mapToObj(c -> FiniteTerms.of(all.get(c), terms.get(c), variables().levels()))
            .toList());
  }

  /**
   * The variance of each coefficient of a conditional, from its standard errors.
   *
   * @param basis rewrites a sum in the terms whose coefficients are meant
   */
  public Map<Monomial, Double> variances(int conditional, UnaryOperator<Polynomial> basis) {
    Map<Monomial, Double> variances = new HashMap<>();
    for (Expression deviation : set.conditionals().get(conditional).deviations()) {
      for (Term term : basis.apply(algebra.expand(deviation)).terms()) {
        variances.merge(term.monomial(), term.coefficient() * term.coefficient(), Double::sum);
      }
    }
    return variances;
  }

  Expanded withoutPartials() {
    List<Conditional> all = set.conditionals();
    int[] full =
        IntStream.range(0, all.size()).filter(c -> all.get(c).marginalOver().length == 0).toArray();
    return new Expanded(
        new ConditionalSet(
            variables(), Arrays.stream(full).mapToObj(all::get).toList(), set.reference()),
        algebra,
        Arrays.stream(full).mapToObj(terms::get).toList());
  }

  /** The variables, covariates and parameters. */
  public Variables variables() {
    return set.variables();
  }

  /**
   * y⁰, as a coordinate for each modelled variable, and NaN for the others unless it was chosen.
   */
  public double[] reference() {
    return reference(set);
  }

  public static double[] reference(ConditionalSet set) {
    int[] state = ReferencePoint.of(set);
    double[] point = set.reference().point().clone();
    for (int v = 0; v < point.length; v++) {
      Variable variable = set.variables().get(v);
      if (Double.isNaN(point[v]) && !variable.covariate()) {
        point[v] = variable.domain() instanceof Range range ? range.usualReference() : state[v];
      }
    }
    return point;
  }
}
