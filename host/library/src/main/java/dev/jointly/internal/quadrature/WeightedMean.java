package dev.jointly.internal.quadrature;

import dev.jointly.internal.model.Tables;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * The maximum h²/2s of a normal log density −s·z²/2 + h·z whose precision is a sum, s = Σ sᵢ. With
 * h = Σ sᵢ·mᵢ + r, that is
 *
 * <pre>Σ sᵢ·mᵢ²/2 − Σ_{i&lt;j} sᵢ·sⱼ·(mᵢ − mⱼ)²/2s + r·(2h − r)/2s.</pre>
 *
 * <p>The first sum cancels symbolically against the rest of the model. In h²/2s as it stands it
 * would cancel in rounding, and wholly so where one precision is huge.
 */
final class WeightedMean {
  /** The pairs among more precisions than this would be too many terms. */
  static final int MAX_PRECISIONS = 24;

  private WeightedMean() {}

  /**
   * Forms the maximum.
   *
   * @param linear the coefficient of each monomial of h, in an array of one
   * @param indicator what is 1 at the states of finite variables for which this holds, and
   *     otherwise 0
   * @param varianceScale that over s
   */
  static Polynomial maximum(
      Polynomial precision,
      Map<Monomial, double[]> linear,
      Polynomial indicator,
      Polynomial varianceScale) {
    Polynomial.Builder sum = new Polynomial.Builder();
    linear.forEach((monomial, values) -> sum.add(Term.of(monomial, values[0])));
    Polynomial whole = sum.build();
    Polynomial rest = whole;
    List<Term> parts = new ArrayList<>(precision.terms());
    parts.sort(Comparator.comparingInt(part -> -part.monomial().size()));
    List<Polynomial> means = new ArrayList<>();
    for (Term part : parts) {
      int[] own = part.monomial().size() == 0 ? precision.variables() : part.monomial().variables();
      Polynomial.Builder mean = new Polynomial.Builder();
      Polynomial.Builder others = new Polynomial.Builder();
      for (Term term : rest.terms()) {
        Monomial shared = term.monomial().only(a -> Tables.shared(a.variables(), own).length > 0);
        if (shared.equals(part.monomial())) {
          Monomial factor =
              term.monomial().only(a -> Tables.shared(a.variables(), own).length == 0);
          mean.add(Term.of(factor, term.coefficient() / part.coefficient()));
        } else {
          others.add(term);
        }
      }
      means.add(mean.build());
      rest = others.build();
    }
    Polynomial.Builder maximum = new Polynomial.Builder();
    Polynomial.Builder overPrecision = new Polynomial.Builder();
    overPrecision.add(rest.times(whole.times(2).plus(rest.times(-1))), 0.5);
    for (int i = 0; i < parts.size(); i++) {
      maximum.add(means.get(i).times(means.get(i)).times(Polynomial.of(parts.get(i))), 0.5);
      for (int j = 0; j < i; j++) {
        Polynomial gap = means.get(i).plus(means.get(j).times(-1));
        overPrecision.add(
            gap.times(gap).times(Polynomial.of(parts.get(i).times(parts.get(j)))), -0.5);
      }
    }
    return maximum.build().times(indicator).plus(overPrecision.build().times(varianceScale));
  }
}
