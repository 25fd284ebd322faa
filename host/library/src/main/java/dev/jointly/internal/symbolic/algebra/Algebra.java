package dev.jointly.internal.symbolic.algebra;

import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Bounds;
import dev.jointly.internal.symbolic.expression.Expansion;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Indicator;
import dev.jointly.internal.symbolic.expression.Expression.Opaque;
import dev.jointly.internal.symbolic.expression.Expression.Power;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.internal.symbolic.expression.Rewrite;
import dev.jointly.internal.symbolic.expression.Underflow;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;

/**
 * Puts formulas over some variables into normal form. Atoms of different instances must not be
 * mixed. Thread-safe.
 */
public final class Algebra {
  /** A function that mixes finite variables with others is split by at most so many cases. */
  private static final int MAX_MIXED_CASES = 16;

  private static final int MAX_FINITE_CASES = 4096;
  private static final int NO_HOST = -1;

  private final Variables variables;
  private final boolean keepsPowers;
  private final Functions functions;
  private final Map<Expression, Atom> irreducibleAtoms = new HashMap<>();

  /** An algebra of these variables. */
  public Algebra(Variables variables) {
    this(variables, false);
  }

  /**
   * An algebra that may leave powers of sums in one or two numbers whole. That is no normal form,
   * but far from 0 it evaluates without cancelling.
   */
  public Algebra(Variables variables, boolean keepsPowers) {
    this.keepsPowers = keepsPowers;
    this.variables = variables;
    this.functions = new Functions(variables);
  }

  /** Its variables. */
  public Variables variables() {
    return variables;
  }

  /** The normal form of a formula. */
  public Polynomial expand(Expression expression) {
    return Products.open(expandLazily(expression), _ -> true);
  }

  /** The terms of a formula's normal form that involve some variable of a block. */
  public Polynomial expand(Expression expression, int[] block) {
    int[] sorted = block.clone();
    Arrays.sort(sorted);
    return Products.open(
        expandLazily(expression), part -> part.mentions(v -> Arrays.binarySearch(sorted, v) >= 0));
  }

  /** A sum to any power. Whole positive powers are multiplied out. */
  public Polynomial power(Polynomial base, double exponent) {
    return Products.open(functions.power(base, base::expression, exponent), _ -> true);
  }

  /** A function of a sum. */
  public Polynomial apply(MathFunction function, Polynomial argument) {
    return Products.open(functions.apply(function, argument, argument::expression), _ -> true);
  }

  /** A sum in which each power of atom^exponent is replaced by the same power of a value. */
  public Polynomial substitute(Polynomial sum, Atom atom, double exponent, Polynomial value) {
    Polynomial.Builder replaced = new Polynomial.Builder();
    for (Term term : sum.terms()) {
      Term rest = term.with(term.monomial().only(other -> other.compareTo(atom) != 0));
      double power = term.monomial().exponentOf(atom) / exponent;
      replaced.add(Polynomial.of(rest).times(power(value, power)), 1);
    }
    return replaced.build();
  }

  /** A sum with some variables at these coordinates; the others' are NaN. */
  public Polynomial fix(Polynomial sum, IntToDoubleFunction coordinates) {
    Polynomial.Builder fixed = new Polynomial.Builder();
    for (Term term : sum.terms()) {
      fixed.add(fix(term, coordinates), 1);
    }
    return fixed.build();
  }

  /** A term with some variables at these coordinates; the others' are NaN. */
  public Polynomial fix(Term term, IntToDoubleFunction coordinates) {
    Monomial monomial = term.monomial();
    IntPredicate isFixed = v -> !Double.isNaN(coordinates.applyAsDouble(v));
    if (!monomial.mentions(isFixed)) {
      return Polynomial.of(term);
    }
    double scale = 1;
    List<Expression> composite = new ArrayList<>();
    for (int i = 0; i < monomial.size(); i++) {
      Atom atom = monomial.atom(i);
      double at = coordinates.applyAsDouble(atom.variable());
      if (!mentions(atom, isFixed)) {
        continue;
      }
      if (atom instanceof Atom.Table table) {
        if (table.values()[(int) at] == 0) {
          return Polynomial.ZERO;
        }
        scale *= table.values()[(int) at];
      } else if (atom instanceof Atom.Coordinate) {
        scale *= Monomial.power(at, monomial.exponent(i));
      } else {
        composite.add(Monomial.of(atom, monomial.exponent(i)).expression());
      }
    }
    Monomial free = monomial.only(atom -> !mentions(atom, isFixed));
    Polynomial rest = Polynomial.of(term.with(free).times(scale));
    return composite.isEmpty()
        ? rest
        : Products.open(
            Products.multiply(
                List.of(rest, expandLazily(Rewrite.fix(new Product(composite), coordinates)))),
            _ -> true);
  }

  private static boolean mentions(Atom atom, IntPredicate test) {
    for (int v : atom.variables()) {
      if (test.test(v)) {
        return true;
      }
    }
    return false;
  }

  /** The normal form, except that powers of sums are not yet multiplied out, and so can cancel. */
  private Polynomial expandLazily(Expression expression) {
    return expandLazily(expression, NO_HOST);
  }

  /** The same inside a function whose first variable is {@code host}. */
  private Polynomial expandLazily(Expression expression, int host) {
    return switch (expression) {
      case Constant(double value) -> Polynomial.of(value);
      case Value(int v, Range _) -> functions.coordinate(v);
      case Value value -> tabulate(value, value.variable());
      case Indicator(int v, double _) when variables.get(v).isFinite() -> tabulate(expression, v);
      case Sum sum when Expansion.cancels(sum, variables) -> byCases(sum, host);
      case Sum(List<Expression> terms) -> {
        Polynomial.Builder sum = new Polynomial.Builder();
        for (Expression term : terms) {
          sum.add(expandLazily(term, host), 1);
        }
        yield sum.build();
      }
      case Product(List<Expression> factors) -> {
        List<Polynomial> parts = new ArrayList<>(factors.size());
        for (Expression factor : factors) {
          parts.add(expandLazily(factor, host));
        }
        yield Products.multiply(parts);
      }
      case Power(Expression base, Expression exponent) -> {
        OptionalDouble power = expandLazily(exponent).constant();
        yield power.isPresent()
                && Products.isNatural(power.getAsDouble())
                && !isKept(base)
                && !(base instanceof Constant)
            ? functions.power(expandLazily(base, host), () -> base, power.getAsDouble())
            : byCases(expression, host);
      }
      case Call _, Opaque _, Indicator _ -> byCases(expression, host);
    };
  }

  private boolean isKept(Expression base) {
    return keepsPowers
        && Arrays.stream(base.variables()).filter(v -> !variables.get(v).isFinite()).count() <= 2
        && expandLazily(base).significant().terms().size() > 1;
  }

  /** Splits a function by the states of its finite variables, if they are few. */
  private Polynomial byCases(Expression function, int host) {
    int[] all = function.variables();
    if (all.length == 0) {
      return constant(function, host);
    }
    int[] finite = Arrays.stream(all).filter(v -> variables.get(v).isFinite()).toArray();
    if (all.length == 1 && finite.length == 1) {
      return tabulate(function, all[0]);
    }
    double cases =
        Arrays.stream(finite).mapToDouble(v -> variables.levels()[v]).reduce(1, (a, b) -> a * b);
    if (finite.length == 0
        || cases > (finite.length == all.length ? MAX_FINITE_CASES : MAX_MIXED_CASES)) {
      return unsplit(function, all);
    }
    int first = finite[0];
    int levels = variables.levels()[first];
    Polynomial.Builder sum = new Polynomial.Builder();
    for (int level = 0; level < levels; level++) {
      double at = level;
      Polynomial there =
          expandLazily(Rewrite.fix(function, v -> v == first ? at : Double.NaN), host);
      sum.add(there.times(Polynomial.of(Term.indicator(first, level, levels))), 1);
    }
    return sum.build();
  }

  /**
   * A number past the range of a double. Inside a function it stays a power of e, which counts as a
   * function of the host, since its log may matter. Elsewhere its sign is enough.
   */
  private static Polynomial constant(Expression formula, int host) {
    double[] emptyPoint = {};
    double value = Underflow.value(formula, emptyPoint);
    OptionalDouble log =
        host == NO_HOST ? OptionalDouble.empty() : Underflow.log(formula, emptyPoint);
    if (log.isEmpty()) {
      return Polynomial.of(value);
    }
    Expression e = new Call(MathFunction.EXP, new Constant(1));
    Atom atom = new Atom.Applied(MathFunction.EXP, Polynomial.of(1), e, new int[] {host}, "K");
    return Polynomial.of(Term.of(Monomial.of(atom, log.getAsDouble()), Math.signum(value)));
  }

  private Polynomial unsplit(Expression function, int[] scope) {
    if (function instanceof Call(MathFunction outer, Power(Expression base, Constant(double k)))
        && outer == MathFunction.SQRT
        && k == 2) {
      return expandLazily(new Call(MathFunction.ABS, base));
    }
    if (function instanceof Call(MathFunction outer, Expression argument)) {
      return functions.apply(outer, expandLazily(argument, scope[0]), () -> argument);
    }
    if (function instanceof Power(Expression base, Expression exponent)) {
      OptionalDouble power = expandLazily(exponent).constant();
      if (power.isPresent() && !isKept(base)) {
        return functions.power(expandLazily(base, scope[0]), () -> base, power.getAsDouble());
      }
      if (power.isEmpty() && Bounds.of(base, variables).low() > 0) {
        Expression log = new Call(MathFunction.LOG, base);
        return expandLazily(new Call(MathFunction.EXP, new Product(List.of(exponent, log))));
      }
    }
    return Polynomial.of(Term.of(Monomial.of(whole(function, scope), 1), 1));
  }

  private synchronized Atom whole(Expression function, int[] scope) {
    String key = "W" + irreducibleAtoms.size();
    return irreducibleAtoms.computeIfAbsent(function, _ -> new Atom.Whole(function, scope, key));
  }

  private Polynomial tabulate(Expression function, int variable) {
    double[] values = new double[variables.levels()[variable]];
    double[] point = new double[variable + 1];
    for (int level = 0; level < values.length; level++) {
      point[variable] = level;
      values[level] = Underflow.value(function, point);
    }
    return Polynomial.of(Term.table(variable, values));
  }
}
