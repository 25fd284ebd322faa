package dev.jointly.internal.integrability;

import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Power;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Interval;
import dev.jointly.internal.symbolic.expression.MathFunction;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Majorises functions of several numeric variables by sums of products of univariate functions. */
record Envelope(ProofScope scope) {
  /** A log is below any power; this one uses up almost none of a variable's decay. */
  private static final double SMALL_POWER = 1.0 / 64;

  private static final int MAX_TERMS = 2000;

  /** A sum that is at least this one, but for a constant. Terms with no known bound stay. */
  static Polynomial upperBound(Polynomial sum, ProofScope scope) {
    Envelope envelope = new Envelope(scope);
    if (sum.terms().stream().noneMatch(term -> envelope.isInseparable(term.monomial()))) {
      return sum;
    }
    Polynomial.Builder bound = new Polynomial.Builder();
    for (Term term : sum.terms()) {
      Optional<Polynomial> replaced =
          envelope.isInseparable(term.monomial()) ? envelope.upperBound(term) : Optional.empty();
      bound.add(replaced.orElse(Polynomial.of(term)), 1);
    }
    return bound.build();
  }

  private boolean isInseparable(Monomial monomial) {
    for (int i = 0; i < monomial.size(); i++) {
      Atom atom = monomial.atom(i);
      if (!(atom instanceof Atom.Coordinate)
          && scope.numeric(atom.variables()).length > 1
          && SeparableBound.owner(atom, scope) < 0) {
        return true;
      }
    }
    return false;
  }

  private Optional<Polynomial> upperBound(Term term) {
    if (scope.bounds(term.expression()).high() < Double.POSITIVE_INFINITY) {
      return Optional.of(separateDecreasing(term).orElse(Polynomial.ZERO));
    }
    Monomial monomial = term.monomial();
    if (term.coefficient() > 0
        && monomial.size() == 1
        && monomial.exponent(0) == 1
        && monomial.atom(0) instanceof Atom.Applied log
        && log.function() == MathFunction.LOG) {
      // Where the argument nears 0 the term only falls.
      Optional<Polynomial> slow = logUpperBound(log.argument().expression());
      if (slow.isPresent()) {
        return Optional.of(slow.get().times(term.coefficient()));
      }
    }
    return absBound(term.expression());
  }

  /** A bound on log x from above, unless x has exponentials, for which it would be a poor one. */
  private Optional<Polynomial> logUpperBound(Expression x) {
    return absBound(x)
        .filter(Envelope::isAlgebraic)
        .map(sum -> power(sum, SMALL_POWER).times(1 / SMALL_POWER));
  }

  /**
   * A decreasing function φ of a sum P of non-negative terms. Each variable's own part P_i is at
   * most P, so φ(P) is at most the mean of the φ(P_i).
   */
  private Optional<Polynomial> separateDecreasing(Term term) {
    Monomial monomial = term.monomial();
    if (monomial.size() != 1 || term.coefficient() > 0 || monomial.exponent(0) < 0) {
      return Optional.empty();
    }
    double exponent = monomial.exponent(0);
    return switch (monomial.atom(0)) {
      case Atom.Base base ->
          mean(base.base(), part -> scope.algebra().power(part, exponent), term.coefficient());
      case Atom.Applied applied
          when exponent == 1
              && (applied.function() == MathFunction.LOG
                  || applied.function() == MathFunction.EXP) ->
          product(applied)
              .map(sum -> sum.times(term.coefficient()))
              .or(() ->
                  mean(
                      applied.argument(),
                      part -> scope.algebra().apply(applied.function(), part),
                      term.coefficient()));
      default -> Optional.empty();
    };
  }

  private Optional<Polynomial> mean(
      Polynomial sum, UnaryOperator<Polynomial> function, double coefficient) {
    if (!isPosynomial(sum)) {
      return Optional.empty();
    }
    int[] numeric = scope.numeric(sum.variables());
    Polynomial.Builder mean = new Polynomial.Builder();
    for (int v : numeric) {
      mean.add(function.apply(part(sum, v)), coefficient / numeric.length);
    }
    return Optional.of(mean.build())
        .filter(all -> all.terms().stream().allMatch(t -> Double.isFinite(t.coefficient())));
  }

  /** If P has every term of Π P_i, then log P ≥ Σ log P_i but for a constant. */
  private Optional<Polynomial> product(Atom.Applied log) {
    Polynomial sum = log.argument();
    int[] numeric = scope.numeric(sum.variables());
    if (log.function() != MathFunction.LOG
        || numeric.length > 4
        || !isPosynomial(sum)
        || sum.terms().stream().anyMatch(t -> t.coefficient() < 0)) {
      return Optional.empty();
    }
    Polynomial product = Polynomial.of(1);
    Polynomial logs = Polynomial.ZERO;
    for (int v : numeric) {
      product = product.times(part(sum, v));
      logs = logs.plus(scope.algebra().apply(MathFunction.LOG, part(sum, v)));
    }
    Set<Monomial> present = sum.terms().stream().map(Term::monomial).collect(Collectors.toSet());
    boolean complete =
        !product.terms().isEmpty()
            && product.terms().stream().allMatch(t -> present.contains(t.monomial()));
    return complete ? Optional.of(logs) : Optional.empty();
  }

  private boolean isPosynomial(Polynomial sum) {
    return sum.terms().stream().allMatch(term -> scope.bounds(term.expression()).low() >= 0);
  }

  private Polynomial part(Polynomial sum, int variable) {
    return sum.only(term -> !term.monomial().mentions(v -> v != variable && scope.isNumeric(v)));
  }

  /** A sum of products of functions of one variable that is at least |x|, with none negative. */
  private Optional<Polynomial> absBound(Expression x) {
    double most = MathFunction.ABS.over(scope.bounds(x)).high();
    if (Double.isFinite(most)) {
      return Optional.of(Polynomial.of(most));
    }
    if (scope.numeric(x.variables()).length <= 1) {
      return Optional.of(scope.algebra().expand(new Call(MathFunction.ABS, x)));
    }
    return absBoundByStructure(x);
  }

  private Optional<Polynomial> absBoundByStructure(Expression x) {
    return switch (x) {
      case Sum(List<Expression> terms) ->
          fold(terms, this::absBound, Polynomial.ZERO, Polynomial::plus);
      case Product(List<Expression> factors) ->
          fold(factors, this::absBound, Polynomial.of(1), Polynomial::times);
      case Power(Expression base, Constant(double p)) when p > 0 ->
          absBound(base).map(sum -> power(sum, p));
      case Call(MathFunction function, Expression argument) ->
          switch (function) {
            case ABS -> absBound(argument);
            case SQRT -> absBound(argument).map(sum -> power(sum, 0.5));
            case LOG -> absLogBound(argument);
            // |log Φ(x) − log Φ(−x)| ≤ x²/2 + 2|x|, and |log Γ(x)| ≤ |log x|·(1 + x) + 1.
            case PROBIT_LOG_ODDS ->
                absBound(argument).map(sum -> sum.times(sum).times(0.5).plus(sum.times(2)));
            case LGAMMA ->
                absLogBound(argument)
                    .flatMap(log ->
                        absBound(argument)
                            .map(sum -> log.times(sum).plus(log).plus(Polynomial.of(1))));
            default -> Optional.empty();
          };
      default -> Optional.empty();
    };
  }

  /** A bound on |log x|. The log of a sum of n positive terms is within log n of one of theirs. */
  private Optional<Polynomial> absLogBound(Expression x) {
    Interval bounds = scope.bounds(x);
    if (scope.numeric(x.variables()).length <= 1) {
      return bounds.low() >= 0 ? absBound(new Call(MathFunction.LOG, x)) : Optional.empty();
    }
    Optional<Polynomial> slow =
        bounds.low() > 0
            ? logUpperBound(x).map(sum -> sum.plus(Polynomial.of(Math.abs(Math.log(bounds.low())))))
            : Optional.empty();
    Optional<Polynomial> split =
        switch (x) {
          case Call(MathFunction function, Expression argument) when function == MathFunction.EXP ->
              absBound(argument);
          case Product(List<Expression> factors) ->
              fold(factors, this::absLogBound, Polynomial.ZERO, Polynomial::plus);
          case Power(Expression base, Constant(double p)) ->
              absLogBound(base).map(sum -> sum.times(Math.abs(p)));
          case Sum(List<Expression> terms) ->
              fold(
                  terms,
                  this::absLogBound,
                  Polynomial.of(Math.log(terms.size())),
                  Polynomial::plus);
          default -> Optional.empty();
        };
    return slow.or(() -> split);
  }

  private static boolean isAlgebraic(Polynomial sum) {
    return sum.terms().stream()
        .allMatch(term ->
            term.monomial()
                    .only(atom ->
                        atom instanceof Atom.Exponential
                            || (atom instanceof Atom.Applied applied
                                && applied.function() == MathFunction.EXP))
                    .size()
                == 0);
  }

  /** (Σ a)^p ≤ max(1, n^(p−1)) · Σ a^p. */
  private Polynomial power(Polynomial sum, double p) {
    Polynomial.Builder result = new Polynomial.Builder();
    double factor = Math.max(1, Math.pow(sum.terms().size(), p - 1));
    sum.terms().forEach(term -> result.add(scope.algebra().power(Polynomial.of(term), p), factor));
    return result.build();
  }

  private static Optional<Polynomial> fold(
      List<Expression> parts,
      Function<Expression, Optional<Polynomial>> each,
      Polynomial start,
      BiFunction<Polynomial, Polynomial, Polynomial> join) {
    Optional<Polynomial> result = Optional.of(start);
    for (Expression part : parts) {
      result =
          result
              .flatMap(sum -> each.apply(part).map(next -> join.apply(sum, next)))
              .filter(sum -> sum.terms().size() <= MAX_TERMS);
    }
    return result;
  }
}
