package dev.jointly.internal.model;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Rewrite;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The normal family for a block. */
public final class Multinormal {
  /** The inverse of a matrix of formulas grows exponentially with its size. */
  private static final int MAX_WITH_FORMULAS = 4;

  /** A partial correlation below this is what rounding leaves of a zero. */
  private static final double ROUNDING = 1e-13;

  private Multinormal() {}

  public static StatedFamily of(
      Variables variables, int[] block, List<Expression> mean, Expression[][] covariance) {
    int n = block.length;
    if (mean.size() != n
        || covariance.length != n
        || Arrays.stream(covariance).anyMatch(row -> row.length != n)) {
      throw new BadInputException(
          "a block of %s needs as many means, and a %s x %s covariance"
              .formatted(Words.count(n, "variable"), n, n));
    }
    Map<String, Expression> arguments = new LinkedHashMap<>();
    List<Family.Rule> rules = new ArrayList<>();
    Expression[] y = new Expression[n];
    for (int i = 0; i < n; i++) {
      y[i] = new RangeFamilies(variables, block[i]).continuous("multinormal", Range.REAL, "real");
      arguments.put("mean[" + (i + 1) + "]", mean.get(i));
      rules.add(StatedFamily.number("mean[" + (i + 1) + "]", mean.get(i)));
      for (int j = 0; j < n; j++) {
        arguments.put("covariance[" + (i + 1) + "," + (j + 1) + "]", covariance[i][j]);
      }
    }
    Expression[][] precision =
        invert(symmetric(variables, covariance), variables.names(block), rules);
    List<Expression> kernel = new ArrayList<>();
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) {
        if (!isZero(precision, i, j)) {
          kernel.add(StatedFamily.times(y[i], precision[i][j], mean.get(j)));
          kernel.add(StatedFamily.times(new Constant(-0.5), y[i], y[j], precision[i][j]));
        }
      }
    }
    return new StatedFamily(new Family("multinormal", arguments, rules), kernel);
  }

  private static Expression[][] symmetric(Variables variables, Expression[][] covariance) {
    int n = covariance.length;
    Algebra algebra = new Algebra(variables);
    Expression[][] matrix = new Expression[n][n];
    for (int i = 0; i < n; i++) {
      for (int j = 0; j <= i; j++) {
        Expression gap = StatedFamily.plus(covariance[i][j], covariance[j][i].negated());
        if (!algebra.expand(gap).significant().terms().isEmpty()) {
          throw new BadInputException(
              "the covariance must be symmetric, but its entries [%s,%s] and [%s,%s] differ"
                  .formatted(j + 1, i + 1, i + 1, j + 1));
        }
        matrix[i][j] = Rewrite.fix(covariance[i][j], _ -> Double.NaN);
        matrix[j][i] = matrix[i][j];
        if (n > MAX_WITH_FORMULAS && !(matrix[i][j] instanceof Constant)) {
          throw new NoAnswerException(
              "a covariance with formulas may have at most %s rows; write a log_density"
                  .formatted(MAX_WITH_FORMULAS));
        }
      }
    }
    return matrix;
  }

  /**
   * Gauss–Jordan on formulas, in place. The matrix is positive definite if every pivot is positive.
   */
  private static Expression[][] invert(
      Expression[][] matrix, List<String> names, List<Family.Rule> rules) {
    int n = matrix.length;
    for (int k = 0; k < n; k++) {
      if (matrix[k][k] instanceof Constant(double pivot) && (pivot <= 0 || Double.isNaN(pivot))) {
        throw new BadInputException(
            "the covariance is not positive definite, from row " + (k + 1) + " on");
      }
      String given = k == 0 ? "" : " given " + Words.list(names.subList(0, k));
      rules.add(StatedFamily.positive("variance of " + names.get(k) + given, matrix[k][k]));
      Expression reciprocal = Rewrite.power(matrix[k][k], -1);
      matrix[k][k] = new Constant(1);
      Expression[] row = matrix[k];
      Arrays.setAll(row, j -> times(row[j], reciprocal));
      for (int i = 0; i < n; i++) {
        if (i != k) {
          Expression[] other = matrix[i];
          Expression factor = times(new Constant(-1), other[k]);
          other[k] = new Constant(0);
          Arrays.setAll(other, j -> Rewrite.sum(List.of(other[j], times(factor, row[j]))));
        }
      }
    }
    return matrix;
  }

  private static Expression times(Expression a, Expression b) {
    Expression zero = new Constant(0);
    return isZero(a) || isZero(b) ? zero : Rewrite.product(List.of(a, b));
  }

  private static boolean isZero(Expression entry) {
    return entry instanceof Constant(double value) && value == 0;
  }

  private static boolean isZero(Expression[][] precision, int i, int j) {
    return isZero(precision[i][j])
        || (precision[i][j] instanceof Constant(double value)
            && precision[i][i] instanceof Constant(double first)
            && precision[j][j] instanceof Constant(double second)
            && Math.abs(value) < ROUNDING * Math.sqrt(first) * Math.sqrt(second));
  }
}
