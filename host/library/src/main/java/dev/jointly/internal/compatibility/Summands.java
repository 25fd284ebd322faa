package dev.jointly.internal.compatibility;

import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.LogKernelTable;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Indicator;
import dev.jointly.internal.symbolic.expression.Expression.Power;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.variable.Levels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A conditional's formulas as a sum of products, in which powers of sums stay as they are written.
 */
final class Summands {
  private static final double ROUNDING = 0x1p-50;

  /** A number times factors, each with how often it occurs. */
  private record Summand(double coefficient, Map<Expression, Integer> factors) {
    Expression expression() {
      List<Expression> all = new ArrayList<>(List.of(new Constant(coefficient)));
      factors.forEach((factor, count) -> all.addAll(Collections.nCopies(count, factor)));
      return new Product(all);
    }

    boolean cancels(Summand other) {
      return Math.abs(coefficient - other.coefficient) <= ROUNDING * Math.abs(coefficient)
          && factors.equals(other.factors);
    }
  }

  private final Conditional conditional;
  private final List<Summand> summands = new ArrayList<>();
  private final Map<Integer, List<Integer>> byVariable = new HashMap<>();
  private final Map<Integer, List<LogKernelTable>> pieces = new HashMap<>();

  Summands(Conditional conditional) {
    this.conditional = conditional;
    conditional.pending().forEach(formula -> add(List.of(formula)));
    for (LogKernelTable piece : conditional.pieces()) {
      for (int v : piece.scope()) {
        pieces.computeIfAbsent(v, _ -> new ArrayList<>()).add(piece);
      }
    }
  }

  Conditional conditional() {
    return conditional;
  }

  /** Opens products, and a sum of several variables if it is the only one. */
  private void add(List<Expression> factors) {
    List<Expression> flat = new ArrayList<>();
    factors.forEach(factor -> flatten(factor, flat));
    List<Expression> sums =
        flat.stream().filter(f -> f instanceof Sum && f.variables().length > 1).toList();
    if (sums.size() == 1) {
      flat.remove(sums.getFirst());
      for (Expression term : ((Sum) sums.getFirst()).terms()) {
        add(Stream.concat(flat.stream(), Stream.of(term)).toList());
      }
      return;
    }
    int[] scope = new Product(flat).variables();
    if (Tables.shared(scope, conditional.block()).length == 0) {
      return;
    }
    double coefficient = 1;
    Map<Expression, Integer> counts = new LinkedHashMap<>();
    for (Expression factor : flat) {
      if (factor instanceof Constant(double value)) {
        coefficient *= value;
      } else {
        counts.merge(factor, 1, Integer::sum);
      }
    }
    for (int v : scope) {
      byVariable.computeIfAbsent(v, _ -> new ArrayList<>()).add(summands.size());
    }
    summands.add(new Summand(coefficient, counts));
  }

  private static void flatten(Expression factor, List<Expression> flat) {
    switch (factor) {
      case Product product -> product.factors().forEach(inner -> flatten(inner, flat));
      case Value(int v, Levels levels)
          when levels.names().size() == 2 && levels.number(0) == 0 && levels.number(1) == 1 ->
          flat.add(new Indicator(v, 1));
      case Power(Constant _, Constant _) -> flat.add(new Constant(factor.at(new double[0])));
      default -> flat.add(factor);
    }
  }

  /** The pieces that involve another block. */
  List<LogKernelTable> piecesWith(int[] block) {
    return Arrays.stream(block)
        .mapToObj(v -> pieces.getOrDefault(v, List.of()))
        .flatMap(List::stream)
        .distinct()
        .toList();
  }

  private List<Summand> involving(int[] block) {
    return Arrays.stream(block)
        .mapToObj(v -> byVariable.getOrDefault(v, List.of()))
        .flatMap(List::stream)
        .distinct()
        .map(summands::get)
        .collect(Collectors.toCollection(ArrayList::new));
  }

  /** The part of this and of another that involves both blocks, without what both write alike. */
  List<Expression> unmatched(Summands other) {
    List<Summand> own = involving(other.conditional.block());
    List<Summand> theirs = other.involving(conditional.block());
    for (int i = own.size() - 1; i >= 0; i--) {
      Summand summand = own.get(i);
      Optional<Summand> match = theirs.stream().filter(summand::cancels).findFirst();
      if (match.isPresent()) {
        theirs.remove(match.get());
        own.remove(i);
      }
    }
    return Stream.of(own, theirs)
        .<Expression>map(left -> new Sum(left.stream().map(Summand::expression).toList()))
        .toList();
  }
}
