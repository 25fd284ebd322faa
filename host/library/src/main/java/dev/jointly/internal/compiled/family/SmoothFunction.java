package dev.jointly.internal.compiled.family;

import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Differentiator;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Rewrite;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A formula with its symbolic first and second derivatives in some arguments. Thread-safe. */
public final class SmoothFunction {
  /** A second derivative that is not identically 0, with {@code second <= first}. */
  record SecondDerivative(int first, int second, Expression formula) {}

  private final Expression formula;
  private final int[] arguments;
  private final Expression[] partials;
  private volatile @Nullable List<SecondDerivative> secondPartials;

  /** A function of all its variables. */
  public SmoothFunction(Expression formula) {
    this(formula, formula.variables());
  }

  /** A function of the parameters among its variables; the others are data. */
  public SmoothFunction(Expression formula, Variables variables) {
    this(formula, FreeParameters.among(formula.variables(), variables));
  }

  private SmoothFunction(Expression formula, int[] arguments) {
    this.formula = formula;
    this.arguments = arguments;
    partials = new Expression[arguments.length];
    for (int i = 0; i < arguments.length; i++) {
      partials[i] = Differentiator.derivative(formula, arguments[i]);
    }
  }

  /** The value at a point. */
  public double at(double[] point) {
    return formula.at(point);
  }

  Expression formula() {
    return formula;
  }

  /** The variables that it is differentiated in, ascending. */
  public int[] arguments() {
    return arguments;
  }

  /** The derivative in each argument. */
  List<Expression> partials() {
    return List.of(partials);
  }

  List<SecondDerivative> secondPartials() {
    List<SecondDerivative> known = secondPartials;
    if (known == null) {
      known = new ArrayList<>();
      for (int i = 0; i < arguments.length; i++) {
        for (int v : partials[i].variables()) {
          if (v <= arguments[i] && Arrays.binarySearch(arguments, v) >= 0) {
            Expression second = Differentiator.derivative(partials[i], v);
            if (!Differentiator.isZero(second)) {
              known.add(new SecondDerivative(arguments[i], v, second));
            }
          }
        }
      }
      secondPartials = known;
    }
    return known;
  }

  /** The values of the {@link #partials}. */
  public double[] gradient(double[] point) {
    double[] values = new double[partials.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = partials[i].at(point);
      if (Double.isNaN(values[i])) {
        values[i] = withDataFixed(point, arguments[i]);
      }
    }
    return values;
  }

  /** The values of the {@link #secondPartials}. */
  double[] hessian(double[] point) {
    List<SecondDerivative> entries = secondPartials();
    double[] values = new double[entries.size()];
    for (int e = 0; e < values.length; e++) {
      SecondDerivative entry = entries.get(e);
      values[e] = entry.formula.at(point);
      if (Double.isNaN(values[e])) {
        values[e] = withDataFixed(point, entry.first, entry.second);
      }
    }
    return values;
  }

  /** Data of 0 can make a general derivative 0·∞ where that of this row's formula is plain. */
  private double withDataFixed(double[] point, int... along) {
    Expression derivative =
        Rewrite.fix(formula, v -> Arrays.binarySearch(arguments, v) < 0 ? point[v] : Double.NaN);
    for (int v : along) {
      derivative = Differentiator.derivative(derivative, v);
    }
    return derivative.at(point);
  }
}
