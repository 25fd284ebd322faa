package dev.jointly.internal.quadrature.interval;

import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.LogGammaRemainder;
import dev.jointly.internal.quadrature.univariate.UnivariateTerm;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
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
import dev.jointly.internal.symbolic.expression.SpecialDerivative;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Turns monomials into nodes. A variable that is not one of the axes takes its whole range. */
final class NodeCompiler {
  private static final double ROUNDING = 1e-15;

  /** Every node, each after its arguments. */
  final List<IntervalNode> nodes = new ArrayList<>();

  private final Variables variables;
  private final List<Axis> axes;
  private final Map<Integer, Integer> axisOf = new HashMap<>();
  private final Map<Integer, Map<AxisNode.Kind, IntervalNode>> primitives = new HashMap<>();
  private final Map<Monomial, IntervalNode> powers = new HashMap<>();

  NodeCompiler(Variables variables, List<Axis> axes) {
    this.variables = variables;
    this.axes = axes;
    for (int a = 0; a < axes.size(); a++) {
      axisOf.put(axes.get(a).variable(), a);
    }
  }

  IntervalNode primitive(int axis, AxisNode.Kind kind) {
    Map<AxisNode.Kind, IntervalNode> own =
        primitives.computeIfAbsent(axis, _ -> new EnumMap<>(AxisNode.Kind.class));
    return own.computeIfAbsent(
        kind, _ -> add(new AxisNode(axis, axes.get(axis).transform(), kind)));
  }

  IntervalNode monomial(Monomial monomial) {
    Monomial exponentials = monomial.only(this::isExponential);
    if (exponentials.size() > 1) {
      // Apart, one could overflow where another underflows.
      IntervalNode[] rates = new IntervalNode[exponentials.size()];
      Arrays.setAll(
          rates, i -> scaled(exponentials.exponent(i), value(exponentials.atom(i).variable())));
      IntervalNode rest = monomial(monomial.only(atom -> !isExponential(atom)));
      return add(new IntervalNode.Product(rest, exp(add(new IntervalNode.Sum(rates)))));
    }
    IntervalNode product = null;
    for (int i = 0; i < monomial.size(); i++) {
      Monomial key =
          monomial.size() == 1 ? monomial : Monomial.of(monomial.atom(i), monomial.exponent(i));
      IntervalNode factor = powers.get(key);
      if (factor == null) {
        factor = atom(monomial.atom(i), monomial.exponent(i));
        powers.put(key, factor);
      }
      product = product == null ? factor : add(new IntervalNode.Product(product, factor));
    }
    return product == null ? constant(1) : product;
  }

  private boolean isExponential(Atom atom) {
    return atom instanceof Atom.Exponential && axisOf.containsKey(atom.variable());
  }

  private IntervalNode atom(Atom atom, double exponent) {
    if (atom instanceof Atom.Table table) {
      DoubleSummaryStatistics values = Arrays.stream(table.values()).summaryStatistics();
      return new IntervalNode.Constant(values.getMin(), values.getMax());
    }
    Integer axis = axisOf.get(atom.variable());
    if (axis != null && atom.variables().length == 1) {
      if (atom instanceof Atom.Exponential) {
        return exp(scaled(exponent, primitive(axis, AxisNode.Kind.VALUE)));
      }
      Optional<IntervalNode> log =
          axes.get(axis).transform().removesEndpoints()
              ? logFromEnds(atom, axis)
              : Optional.empty();
      if (log.isPresent()) {
        return atom instanceof Atom.Applied
            ? power(log.get(), exponent)
            : exp(scaled(exponent, log.get()));
      }
    }
    return power(atom.expression(), exponent);
  }

  /**
   * The log of a polynomial under a log or a power, if it is 0 at an end of the range. Each such
   * root is divided out, since the distance from it is known far better than the polynomial's
   * value.
   */
  private Optional<IntervalNode> logFromEnds(Atom atom, int axis) {
    double[] powers = UnivariateTerm.polynomialArgument(atom).orElse(new double[0]);
    Range range = axes.get(axis).transform().range();
    List<IntervalNode> logs = new ArrayList<>();
    for (int side = -1; side <= 1; side += 2) {
      double end = side < 0 ? range.start() : range.high();
      while (powers.length > 1 && Double.isFinite(end)) {
        double[] quotient = new double[powers.length - 1];
        double value = powers[quotient.length];
        double size = Math.abs(value);
        for (int k = quotient.length - 1; k >= 0; k--) {
          quotient[k] = -side * value;
          value = value * end + powers[k];
          size = size * Math.abs(end) + Math.abs(powers[k]);
        }
        if (Math.abs(value) > ROUNDING * size) {
          break;
        }
        logs.add(
            primitive(axis, side < 0 ? AxisNode.Kind.LOG_FROM_LOW : AxisNode.Kind.LOG_FROM_HIGH));
        powers = quotient;
      }
    }
    // What is left must be a positive number, so that the polynomial keeps its sign.
    if (logs.isEmpty() || powers.length > 1 || powers[0] <= 0) {
      return Optional.empty();
    }
    logs.add(constant(Math.log(powers[0])));
    return Optional.of(add(new IntervalNode.Sum(logs.toArray(IntervalNode[]::new))));
  }

  private IntervalNode formula(Expression formula) {
    return switch (formula) {
      case Constant(double value) -> constant(value);
      case Value value when axisOf.containsKey(value.variable()) -> value(value.variable());
      case Indicator(int v, double value) when axisOf.containsKey(v) ->
          variables.get(v).domain() instanceof Range range && range.whole()
              ? add(new FunctionNode.Indicator(value(v), value))
              : constant(0);
      case Value _, Indicator _ -> {
        Interval bounds = Bounds.of(formula, variables);
        yield new IntervalNode.Constant(bounds.low(), bounds.high());
      }
      case Sum(List<Expression> terms) ->
          add(new IntervalNode.Sum(terms.stream().map(this::formula).toArray(IntervalNode[]::new)));
      case Product(List<Expression> factors) -> product(factors);
      case Power(Expression base, Expression exponent) ->
          exponent.variables().length == 0
              ? power(base, exponent.at(new double[0]))
              : exp(add(new IntervalNode.Product(formula(exponent), log(base))));
      case Call(MathFunction function, Expression argument) ->
          function == MathFunction.LOG ? log(argument) : call(function, formula(argument));
      case Opaque opaque when opaque.code() instanceof SpecialDerivative special ->
          add(new SpecialDerivativeNode(special, formula(special.argument())));
      case Opaque opaque ->
          opaque.code() instanceof LogGammaRemainder remainder
              ? add(new FunctionNode.Remainder(value(opaque.variables()[0]), remainder))
              : new IntervalNode.Constant(Interval.ALL.low(), Interval.ALL.high());
    };
  }

  private IntervalNode value(int variable) {
    return primitive(axisOf.getOrDefault(variable, -1), AxisNode.Kind.VALUE);
  }

  /** Equal factors become a power, which knows that a square is not negative. */
  private IntervalNode product(List<Expression> factors) {
    IntervalNode product = null;
    for (Expression factor : factors.stream().distinct().toList()) {
      IntervalNode node = power(factor, (double) factors.stream().filter(factor::equals).count());
      product = product == null ? node : add(new IntervalNode.Product(product, node));
    }
    return product == null ? constant(1) : product;
  }

  private IntervalNode power(Expression base, double exponent) {
    return exponent != 1 && isMixture(base)
        ? exp(scaled(exponent, log(base)))
        : power(formula(base), exponent);
  }

  private IntervalNode power(IntervalNode base, double exponent) {
    return exponent == 1 ? base : add(new FunctionNode.Power(base, exponent, isOblique(base)));
  }

  private IntervalNode log(Expression argument) {
    if (!isMixture(argument)) {
      return call(MathFunction.LOG, formula(argument));
    }
    return switch (argument) {
      case Sum(List<Expression> terms) -> add(new IntervalNode.LogSumExpNode(logs(terms)));
      case Product(List<Expression> factors) -> add(new IntervalNode.Sum(logs(factors)));
      case Power(Expression base, Expression exponent) ->
          add(new IntervalNode.Product(formula(exponent), log(base)));
      default -> formula(((Call) argument).argument());
    };
  }

  private IntervalNode[] logs(List<Expression> parts) {
    return parts.stream().map(this::log).toArray(IntervalNode[]::new);
  }

  /** Whether a formula has exponentials among parts that are never negative. */
  private boolean isMixture(Expression formula) {
    List<Expression> parts =
        switch (formula) {
          case Sum sum -> sum.terms();
          case Product product -> product.factors();
          case Power power -> List.of(power.base());
          default -> List.of();
        };
    return (formula instanceof Call call && call.function() == MathFunction.EXP)
        || (parts.stream().anyMatch(this::isMixture)
            && parts.stream().allMatch(part -> Bounds.of(part, variables).low() >= 0));
  }

  private IntervalNode call(MathFunction function, IntervalNode argument) {
    return add(FunctionNode.of(function, argument, isOblique(argument)));
  }

  private boolean isOblique(IntervalNode node) {
    int continuous = 0;
    for (int axis : node.axes) {
      continuous += axes.get(axis).isCount() ? 0 : 1;
    }
    return continuous > 1;
  }

  private IntervalNode exp(IntervalNode argument) {
    return add(new FunctionNode.Exp(argument));
  }

  private IntervalNode scaled(double factor, IntervalNode node) {
    return factor == 1 ? node : add(new IntervalNode.Product(constant(factor), node));
  }

  private static IntervalNode constant(double value) {
    return new IntervalNode.Constant(value, value);
  }

  private IntervalNode add(IntervalNode node) {
    if (node.axes.length == 0) {
      node.bound();
    } else {
      nodes.add(node);
    }
    return node;
  }
}
