package dev.jointly.internal.compiled.family;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.variable.Range;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.numbers.gamma.Digamma;
import org.apache.commons.numbers.gamma.LogBeta;
import org.apache.commons.numbers.gamma.LogGamma;
import org.apache.commons.numbers.gamma.Trigamma;
import org.jspecify.annotations.Nullable;

/**
 * The cumulant function of one gamma variable, log Γ(a) − a·log b, or of one beta variable, log
 * B(a, b). The conditional's own rules keep a and b above 0, so the integral is finite.
 *
 * @param first the index of the statistic log y, or −1 if its coefficient is always 0
 * @param second likewise, that of y for a gamma, or of log(1 − y) for a beta
 */
record GammaBetaCumulants(FamilyKernel kernel, boolean beta, int first, int second)
    implements CumulantFunction {
  /** The closed form, if the kernel is that of such a variable at all θ and in every row. */
  static Optional<CumulantFunction> of(
      FamilyKernel kernel, int[] integrated, List<Monomial> statistics) {
    int v = integrated[0];
    if (integrated.length > 1 || !(kernel.variables().get(v).domain() instanceof Range range)) {
      return Optional.empty();
    }
    boolean beta = kernel.hasFamily(v, "beta") && range.low() == 0 && range.high() == 1;
    boolean gamma =
        (kernel.hasFamily(v, "gamma") || kernel.hasFamily(v, "exponential"))
            && range.equals(Range.POSITIVE);
    if (!beta && !gamma) {
      return Optional.empty();
    }
    Algebra algebra = new Algebra(kernel.variables());
    Expression y = new Value(v, range);
    Expression complement = new Sum(List.of(new Constant(1), y.negated()));
    int first = indexOf(new Call(MathFunction.LOG, y), algebra, statistics);
    int second = indexOf(beta ? new Call(MathFunction.LOG, complement) : y, algebra, statistics);
    return IntStream.range(0, statistics.size()).allMatch(m -> m == first || m == second)
        ? Optional.of(new GammaBetaCumulants(kernel, beta, first, second))
        : Optional.empty();
  }

  private static int indexOf(Expression statistic, Algebra algebra, List<Monomial> statistics) {
    List<Term> terms = algebra.expand(statistic).significant().terms();
    return terms.size() == 1 && terms.getFirst().coefficient() == 1
        ? statistics.indexOf(terms.getFirst().monomial())
        : -1;
  }

  @Override
  public Moments at(double[] c, Tape tape, double weight, @Nullable Scores scores) {
    double a = 1 + (first < 0 ? 0 : c[first]);
    double b = second < 0 ? (beta ? 1 : 0) : beta ? 1 + c[second] : -c[second];
    if (!(a > 0 && b > 0)) {
      throw new NoAnswerException(
          "rounding leaves a shape or a rate at 0" + kernel.at(tape.point(), _ -> true));
    }
    double shared = beta ? Digamma.value(a + b) : Math.log(b);
    double[] both = {Digamma.value(a) - shared, beta ? Digamma.value(b) - shared : a / b};
    double[] means = new double[c.length];
    Arrays.setAll(means, m -> both[m == first ? 0 : 1]);
    if (scores != null) {
      double cross = beta ? -Trigamma.value(a + b) : 1 / b;
      double[] variances = {
        Trigamma.value(a) + (beta ? cross : 0), beta ? Trigamma.value(b) + cross : a / (b * b)
      };
      scores.add(
          weight,
          m ->
              m == 0
                  ? new double[] {variances[m == first ? 0 : 1]}
                  : new double[] {cross, variances[m == first ? 0 : 1]});
    }
    double logGamma = beta ? LogBeta.value(a, b) : LogGamma.value(a);
    double scale = beta ? 0 : a * shared;
    // A shape is 1 more than its coefficient, so a small one has lost digits.
    double lost = Math.ulp(1.0) * (1 / a + (beta ? 1 / b : 0));
    return new Moments(logGamma - scale, means, 4 * (Math.ulp(logGamma) + Math.ulp(scale)) + lost);
  }

  @Override
  public void requireFinite(double[] c, double[] point) {}
}
