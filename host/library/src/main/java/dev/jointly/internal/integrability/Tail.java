package dev.jointly.internal.integrability;

import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import java.util.List;

/**
 * A factor exp(−coefficient · shape) that makes one variable's density fall off faster.
 *
 * @param threshold the least coefficient for which the integral was proved finite, to within 1%; 0
 *     if a billionth of its natural size will do
 */
public record Tail(int variable, Expression shape, double coefficient, double threshold) {
  /** The log of the factor. */
  public Expression log() {
    return new Product(List.of(new Constant(-coefficient), shape));
  }
}
