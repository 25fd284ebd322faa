package dev.jointly.internal.symbolic.algebra;

import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Bounds;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Indicator;
import dev.jointly.internal.symbolic.expression.Expression.Opaque;
import dev.jointly.internal.symbolic.expression.Expression.Power;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.internal.symbolic.expression.Interval;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites formulas on one region as {@link Fractions}, in which the usual spellings of a function
 * coincide. Each step is an identity wherever the formula has a value:
 *
 * <ul>
 *   <li>exp(Σ cᵢmᵢ) = Π exp(mᵢ)^cᵢ, and tanh u = (exp 2u − 1)/(exp 2u + 1);
 *   <li>log Π fᵢ^kᵢ = Σ kᵢ·log |fᵢ|, and a fractional power of it is a product of powers of |fᵢ|;
 *   <li>|f| is f or −f, by its sign on the region;
 *   <li>log Γ(u + 1) = log Γ(u) + log u, and a probit's log odds are odd.
 * </ul>
 */
final class RationalForm {
  private static final int MAX_STEPS = 64;
  private static final Term ONE = Term.of(1);

  private final Fractions fractions;
  private final Region region;

  /** The first indicator that was taken for an unknown, since it varies on the region. */
  private @Nullable Indicator unknown;

  RationalForm(Fractions fractions, Region region) {
    this.fractions = fractions;
    this.region = region;
  }

  /** Parts of the region on which less is unknown, if there are any. */
  List<Region> parts() {
    return unknown == null
        ? List.of()
        : region.splitAt(unknown.variable(), unknown.coordinate(), true);
  }

  /** The form of a formula; {@link Unreduced} is thrown if it has none here. */
  Term of(Expression formula) {
    return switch (formula) {
      case Constant(double value) -> number(value);
      case Value(int v, Levels levels) -> value(v, levels);
      case Value(int v, Range range) ->
          region.of(v).low() == region.of(v).high()
              ? number(region.of(v).low())
              : Fractions.single(new Atom.Coordinate(v, range), 1);
      case Indicator indicator -> indicator(indicator);
      case Sum sum -> fractions.sum(sum.terms().stream().map(this::of).toList());
      case Product product -> product(product.factors());
      case Power(Expression base, Expression exponent) -> power(of(base), of(exponent));
      case Call(MathFunction function, Expression argument) ->
          switch (function) {
            case EXP -> exp(argument, 1);
            case LOG -> log(of(argument));
            case SQRT -> absolute(of(argument), 0.5);
            case ABS -> absolute(of(argument), 1);
            case TANH -> tanh(argument);
            case LGAMMA -> logGamma(of(argument));
            case PROBIT_LOG_ODDS -> odd(MathFunction.PROBIT_LOG_ODDS, of(argument));
          };
      case Opaque opaque -> code(opaque);
    };
  }

  private Term number(double value) {
    return fractions.times(Term.of(value), ONE);
  }

  private Term product(List<Expression> factors) {
    Term product = ONE;
    for (int i = 0; i < factors.size() && product.coefficient() != 0; i++) {
      product = fractions.times(product, of(factors.get(i)));
    }
    return product;
  }

  private Term value(int variable, Levels levels) {
    Interval box = region.of(variable);
    double first = levels.number((int) box.low());
    List<Term> terms = new ArrayList<>(List.of(number(first)));
    for (int level = (int) box.low() + 1; level <= box.high(); level++) {
      terms.add(indicator(new Indicator(variable, level)).times(levels.number(level) - first));
    }
    return fractions.sum(terms);
  }

  private Term indicator(Indicator indicator) {
    int v = indicator.variable();
    Interval bounds = Bounds.of(indicator, region::of);
    if (bounds.low() == bounds.high()) {
      return Term.of(bounds.low());
    }
    Interval box = region.of(v);
    if (region.variables().get(v).isFinite() && indicator.coordinate() == box.low()) {
      List<Term> terms = new ArrayList<>(List.of(ONE));
      for (int level = (int) box.low() + 1; level <= box.high(); level++) {
        terms.add(indicator(new Indicator(v, level)).times(-1));
      }
      return fractions.sum(terms);
    }
    unknown = unknown == null ? indicator : unknown;
    return Fractions.single(
        fractions.intern(
            indicator.toString(), key -> new Atom.Whole(indicator, new int[] {v}, key)),
        1);
  }

  /** Java code is known only by its values, so it needs a case for each state. */
  private Term code(Opaque opaque) {
    Variables variables = region.variables();
    if (!Arrays.stream(opaque.variables()).allMatch(v -> variables.get(v).isFinite())) {
      throw new Unreduced();
    }
    double[] point = new double[variables.size()];
    for (int v : opaque.variables()) {
      point[v] = region.of(v).low();
      if (point[v] < region.of(v).high()) {
        throw new Unreduced(region.splitAt(v, point[v], true));
      }
    }
    return number(opaque.at(point));
  }

  private Term power(Term base, Term exponent) {
    if (exponent.monomial().size() == 0) {
      double k = fractions.canonical(exponent.coefficient());
      return k == Math.rint(k) ? fractions.power(base, k) : absolute(base, k);
    }
    if (Math.signum(absolute(base, 1).coefficient()) * base.coefficient() <= 0) {
      throw new Unreduced();
    }
    return exp(fractions.times(exponent, log(base)));
  }

  /** A power of a term's size. */
  private Term absolute(Term base, double exponent) {
    Term power = fractions.power(Term.of(Math.abs(base.coefficient())), exponent);
    for (int i = 0; i < base.monomial().size(); i++) {
      double k = fractions.canonical(exponent * base.monomial().exponent(i));
      power = fractions.times(power, absolute(base.monomial().atom(i), k));
    }
    return power;
  }

  private Term absolute(Atom atom, double exponent) {
    if (exponent % 2 == 0 || negated(atom).isPresent() || sign(atom) > 0) {
      return Fractions.single(atom, exponent);
    }
    return exponent == Math.rint(exponent)
        ? Fractions.single(atom, exponent).times(-1)
        : Fractions.single(
            fractions.base(Polynomial.of(Fractions.single(atom, 1).times(-1))), exponent);
  }

  /** The atom whose size this one is, where that is negative. */
  private static Optional<Atom> negated(Atom atom) {
    return atom instanceof Atom.Base base && base.base().terms().size() == 1
        ? Optional.of(base.base().terms().getFirst().monomial().atom(0))
        : Optional.empty();
  }

  private int sign(Atom atom) {
    int sign = region.sign(atom);
    if (sign != 0) {
      return sign;
    }
    Polynomial sum =
        atom instanceof Atom.Base base ? base.base() : Polynomial.of(Fractions.single(atom, 1));
    List<Term> varying = sum.only(term -> term.monomial().size() > 0).terms();
    Monomial first = varying.getFirst().monomial();
    boolean linear =
        varying.size() == 1
            && first.size() == 1
            && first.exponent(0) == 1
            && first.atom(0) instanceof Atom.Coordinate;
    throw new Unreduced(
        linear
            ? region.splitAt(first.atom(0).variable(), 0 - constant(sum), false)
            : region.bySign(atom));
  }

  private static double constant(Polynomial sum) {
    return sum.only(term -> term.monomial().size() == 0).constant().orElse(0);
  }

  /** exp(c·u). The terms of a sum are not put over a common denominator. */
  private Term exp(Expression argument, double scale) {
    Term whole = of(argument).times(scale);
    if (argument instanceof Sum sum
        && IntStream.range(0, whole.monomial().size())
            .anyMatch(i ->
                whole.monomial().exponent(i) < 0
                    && whole.monomial().atom(i) instanceof Atom.Base)) {
      return sum.terms().stream().map(term -> exp(term, scale)).reduce(ONE, fractions::times);
    }
    return exp(whole);
  }

  private Term exp(Term argument) {
    Term product = ONE;
    for (Term term : fractions.opened(argument).significant().terms()) {
      Monomial monomial = term.monomial();
      double c = fractions.canonical(term.coefficient());
      Term factor;
      if (monomial.size() == 0) {
        factor = Fractions.single(Fractions.E, c);
      } else if (monomial.size() == 1
          && monomial.exponent(0) == 1
          && monomial.atom(0) instanceof Atom.Applied log
          && log.function() == MathFunction.LOG) {
        factor = absolute(log.argument().terms().getFirst(), c);
      } else {
        factor = Fractions.single(applied(MathFunction.EXP, Term.of(monomial, 1)), c);
      }
      product = fractions.times(product, factor);
    }
    return product;
  }

  private Term tanh(Expression argument) {
    Term square = exp(argument, 2);
    return fractions.times(
        fractions.sum(List.of(square, Term.of(-1))),
        fractions.power(fractions.sum(List.of(square, ONE)), -1));
  }

  /** The log of a term's size. */
  private Term log(Term argument) {
    List<Term> logs = new ArrayList<>();
    logs.add(number(Math.log(fractions.canonical(Math.abs(argument.coefficient())))));
    for (int i = 0; i < argument.monomial().size(); i++) {
      Atom atom = argument.monomial().atom(i);
      Term log;
      if (atom.compareTo(Fractions.E) == 0) {
        log = ONE;
      } else if (atom instanceof Atom.Applied exp && exp.function() == MathFunction.EXP) {
        log = exp.argument().terms().getFirst();
      } else {
        Term inner = Fractions.single(negated(atom).orElse(atom), 1);
        log = Fractions.single(applied(MathFunction.LOG, inner), 1);
      }
      logs.add(log.times(argument.monomial().exponent(i)));
    }
    return fractions.sum(logs);
  }

  /** Moves the argument's constant into [1, 2). */
  private Term logGamma(Term argument) {
    if (argument.monomial().size() == 0) {
      return number(MathFunction.LGAMMA.apply(argument.coefficient()));
    }
    double steps = Math.floor(fractions.canonical(constant(fractions.opened(argument)))) - 1;
    int shift = Math.abs(steps) <= MAX_STEPS ? (int) steps : 0;
    List<Term> terms = new ArrayList<>();
    terms.add(Fractions.single(applied(MathFunction.LGAMMA, plus(argument, -shift)), 1));
    for (int k = Math.min(0, -shift); k < Math.max(0, -shift); k++) {
      terms.add(log(plus(argument, k)).times(Integer.signum(shift)));
    }
    return fractions.sum(terms);
  }

  private Term plus(Term term, double constant) {
    return fractions.sum(List.of(term, Term.of(constant)));
  }

  private Term odd(MathFunction function, Term argument) {
    double sign = Math.signum(argument.coefficient());
    return argument.monomial().size() == 0
        ? number(sign == 0 ? 0 : function.apply(argument.coefficient()))
        : Fractions.single(applied(function, argument.times(sign)), 1).times(sign);
  }

  private Atom applied(MathFunction function, Term term) {
    Polynomial argument =
        Polynomial.of(Term.of(term.monomial(), fractions.canonical(term.coefficient())));
    return fractions.intern(
        function + argument.toString(),
        key -> {
          Expression inner = argument.expression();
          Expression call =
              new Call(
                  function,
                  function == MathFunction.LOG ? new Call(MathFunction.ABS, inner) : inner);
          return new Atom.Applied(function, argument, call, argument.variables(), key);
        });
  }
}
