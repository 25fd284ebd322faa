package dev.jointly.internal.compatibility;

import dev.jointly.internal.model.LogKernelTable;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Decimal;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.IntConsumer;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** The difference between two conditionals' log odds ratios, from their formulas as written. */
final class OddsRatioGap {
  private static final int[] SIGNS = {1, -1, -1, 1};

  /**
   * One comparison.
   *
   * @param value the size of the first conditional's log odds ratio
   * @param size that of everything that cancelled, to which rounding is proportional
   */
  record Comparison(double gap, double value, double size) {}

  private final List<int[]> blocks;
  private final List<Expression> formulas;
  private final List<List<LogKernelTable>> pieces;
  private final int[] levels;
  private final int[] scope;

  OddsRatioGap(Summands first, Summands second, Variables variables) {
    blocks = List.of(first.conditional().block(), second.conditional().block());
    levels = variables.levels();
    formulas = first.unmatched(second);
    pieces = List.of(first.piecesWith(blocks.get(1)), second.piecesWith(blocks.get(0)));
    scope =
        IntStream.concat(
                Arrays.stream(formulas().variables()),
                pieces.stream()
                    .flatMap(List::stream)
                    .flatMapToInt(piece -> Arrays.stream(piece.scope())))
            .distinct()
            .sorted()
            .toArray();
  }

  /** The variables that it depends on, in ascending order. */
  int[] scope() {
    return scope;
  }

  /** The sum of both formulas. */
  Expression formulas() {
    return new Sum(formulas);
  }

  /** The odds ratios between a point and a corner. */
  Comparison at(double[] point, IntToDoubleFunction corner) {
    double[] values = new double[2];
    double[] size = new double[1];
    forEachCorner(
        blocks.get(0),
        blocks.get(1),
        point,
        corner,
        sign -> {
          for (int side = 0; side < 2; side++) {
            values[side] += sign * formulas.get(side).at(point);
            size[0] += formulas.get(side).magnitude(point);
            for (LogKernelTable piece : pieces.get(side)) {
              int cell = cell(piece, point);
              double value = piece.table().logValues()[cell];
              values[side] += sign * value;
              size[0] += 1 + Math.abs(value);
            }
          }
        });
    return new Comparison(Math.abs(values[0] - values[1]), Math.abs(values[0]), size[0]);
  }

  /** The gap without rounding, if both formulas are rational functions. */
  OptionalDouble exactly(double[] point, IntToDoubleFunction corner) {
    List<Optional<BigDecimal>> parts = new ArrayList<>();
    forEachCorner(
        blocks.get(0),
        blocks.get(1),
        point,
        corner,
        sign -> {
          for (int side = 0; side < 2; side++) {
            List<Expression> terms = new ArrayList<>(List.of(formulas.get(side)));
            for (LogKernelTable piece : pieces.get(side)) {
              terms.add(new Constant(piece.table().logValues()[cell(piece, point)]));
            }
            Expression sum = new Sum(terms);
            parts.add(Decimal.at(sign == SIGNS[side] ? sum : sum.negated(), point));
          }
        });
    return parts.contains(Optional.<BigDecimal>empty())
        ? OptionalDouble.empty()
        : OptionalDouble.of(
            parts.stream()
                .flatMap(Optional::stream)
                .reduce(BigDecimal.ZERO, BigDecimal::add)
                .abs()
                .doubleValue());
  }

  private int cell(LogKernelTable piece, double[] point) {
    int cell = 0;
    for (int v : piece.scope()) {
      cell = cell * levels[v] + (int) point[v];
    }
    return cell;
  }

  /** Moves a point to each corner of the mixed difference in two blocks, and then back. */
  static void forEachCorner(
      int[] first, int[] second, double[] point, IntToDoubleFunction corner, IntConsumer withSign) {
    int[] both = Arrays.copyOf(first, first.length + second.length);
    System.arraycopy(second, 0, both, first.length, second.length);
    double[] start = new double[both.length];
    Arrays.setAll(start, i -> point[both[i]]);
    for (int held = SIGNS.length - 1; held >= 0; held--) {
      for (int i = 0; i < both.length; i++) {
        point[both[i]] = start[i];
      }
      for (int i = 0; i < both.length; i++) {
        if ((held & (i < first.length ? 1 : 2)) != 0) {
          point[both[i]] = corner.applyAsDouble(both[i]);
        }
      }
      withSign.accept(SIGNS[held]);
    }
  }
}
