package dev.jointly.internal.compiled.family;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One evaluation of a sum of functions of a {@link ParameterMap}'s slots, with the chain rule. The
 * gradient comes from a reverse pass. The Hessian is Σ f̄·J′∇²f·J over every function f, with f̄
 * its adjoint and J the Jacobian of its arguments. J is formed before anything is squared, so
 * inputs that are centred on the data keep their digits. For one thread.
 */
public final class Tape {
  /** The highest derivative that is wanted. */
  public enum Order {
    VALUE,
    GRADIENT,
    /** The gradient and the scores' covariance, with no second derivative. */
    COVARIANCE,
    HESSIAN
  }

  private final ParameterMap map;
  private final Order order;
  private final double[] point;
  private final double[] adjoints;
  private final double[][] hessian;
  private SparseVector @Nullable [] jacobian;
  private double @Nullable [][] directions;
  private boolean reversed;
  private double value;
  private double error;
  private String backend = "scalar";

  /** Starts the sum at 0. */
  public Tape(ParameterMap map, double[] inputs, Order order) {
    this.map = map;
    this.order = order;
    point = map.point(inputs);
    adjoints = new double[order == Order.VALUE ? 0 : point.length];
    int size = order == Order.HESSIAN ? inputs.length : 0;
    hessian = new double[size][size];
  }

  /**
   * Takes tangents and the Hessian along these directions, and not along the inputs. A direction in
   * which the sum barely changes then keeps the digits that the Hessian in the inputs would lose.
   * Call it before anything is added.
   */
  public Tape along(double[][] basis) {
    directions = basis;
    return this;
  }

  /** Every slot's value. Callers write a row's data into the slots of its variables. */
  public double[] point() {
    return point;
  }

  Order order() {
    return order;
  }

  /** How many inputs there are. */
  public int dimension() {
    return map.inputs().length;
  }

  /** The sum so far. */
  public double value() {
    return value;
  }

  /** An estimate of its absolute error. */
  public double error() {
    return error;
  }

  String backend() {
    return backend;
  }

  void ranOn(String name) {
    backend = name;
  }

  /** Adds to the sum, but not to its derivatives. */
  public void addValue(double term, double termError) {
    value += term;
    error += termError + Math.ulp(term);
  }

  /** Adds the derivatives of weight·slot. */
  void addDerivatives(int slot, double weight) {
    if (order != Order.VALUE) {
      adjoints[slot] += weight;
    }
  }

  /** Adds the derivatives of weight·f at the present point. */
  public void addDerivatives(SmoothFunction f, double weight) {
    if (order != Order.VALUE && weight != 0) {
      addDerivatives(
          f, weight, f.gradient(point), order == Order.HESSIAN ? f.hessian(point) : new double[0]);
    }
  }

  /** The same, from the values or the means of f's first and second partial derivatives. */
  public void addDerivatives(SmoothFunction f, double weight, double[] first, double[] second) {
    for (int i = 0; i < first.length; i++) {
      adjoints[f.arguments()[i]] += weight * first[i];
    }
    for (int e = 0; e < second.length; e++) {
      SmoothFunction.SecondDerivative entry = f.secondPartials().get(e);
      SparseVector left = tangent(entry.first());
      SparseVector right = tangent(entry.second());
      left.addOuter(hessian, weight * second[e], right);
      if (entry.first() != entry.second()) {
        right.addOuter(hessian, weight * second[e], left);
      }
    }
  }

  /** A slot's gradient in the inputs. */
  public SparseVector tangent(int slot) {
    if (jacobian == null) {
      jacobian = new SparseVector[point.length];
      Arrays.fill(jacobian, SparseVector.ZERO);
      double[] dense = new double[dimension()];
      for (int k = 0; k < dense.length; k++) {
        for (int l = 0; l < dense.length; l++) {
          dense[l] = directions != null ? directions[l][k] : l == k ? 1 : 0;
        }
        jacobian[map.inputs()[k]] = SparseVector.drain(dense);
      }
      for (ParameterMap.Definition definition : map.definitions()) {
        jacobian[definition.slot()] = SparseVector.drain(addTangent(definition.function(), dense));
      }
    }
    return jacobian[slot];
  }

  /** Adds f's gradient in the inputs, at the present point, to a vector, and returns that. */
  public double[] addTangent(SmoothFunction f, double[] dense) {
    return addTangent(f, f.gradient(point), dense);
  }

  /** The same, from the values of f's partial derivatives. */
  public double[] addTangent(SmoothFunction f, double[] first, double[] dense) {
    for (int i = 0; i < first.length; i++) {
      tangent(f.arguments()[i]).addTo(dense, first[i]);
    }
    return dense;
  }

  /** The gradient in the inputs. Nothing may be added afterwards. */
  public double[] gradient() {
    reverse();
    double[] gradient = new double[order == Order.VALUE ? 0 : dimension()];
    Arrays.setAll(gradient, k -> adjoints[map.inputs()[k]]);
    return gradient;
  }

  /** The Hessian, but for the covariances of scores. Nothing may be added afterwards. */
  public double[][] hessian() {
    reverse();
    return hessian;
  }

  private void reverse() {
    if (!reversed && order != Order.VALUE) {
      for (ParameterMap.Definition definition : map.definitions().reversed()) {
        addDerivatives(definition.function(), adjoints[definition.slot()]);
      }
    }
    reversed = true;
  }
}
