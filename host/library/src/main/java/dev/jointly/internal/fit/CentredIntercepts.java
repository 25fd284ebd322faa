package dev.jointly.internal.fit;

import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Family;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.internal.symbolic.expression.Expression;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Coordinates in which an intercept is replaced by its predictor's average over the rows. For data
 * far from 0 the likelihood is otherwise a narrow valley, which the constraints bend.
 */
final class CentredIntercepts {
  private final FreeParameters parameters;
  private final List<double[]> rows;

  /** For each free parameter that is an intercept, by its place among them, its predictor. */
  private final Map<Integer, Expression> predictors = new HashMap<>();

  CentredIntercepts(ConditionalSet set, FreeParameters parameters, FamilyRows data) {
    this.parameters = parameters;
    rows = data.filled();
    int[] free = parameters.free();
    double[] generic = new SplittableRandom(0).doubles(free.length, 1, 2).toArray();
    set.conditionals().stream()
        .flatMap(conditional -> conditional.family().stream())
        .map(Family::arguments)
        .flatMap(keys ->
            Stream.of("mean", "logit", "log_rate").flatMap(k -> Stream.ofNullable(keys.get(k))))
        .filter(predictor -> predictor instanceof Expression.Sum)
        .forEach(predictor ->
            IntStream.range(0, free.length)
                .filter(k -> isIntercept(k, (Expression.Sum) predictor, generic))
                .findFirst()
                .ifPresent(k -> predictors.putIfAbsent(k, predictor)));
  }

  /** Whether it is a term of its own, with the coefficient 1, on which no constraint depends. */
  private boolean isIntercept(int k, Expression.Sum predictor, double[] generic) {
    int v = parameters.free()[k];
    double[] point = parameters.point(generic);
    double[] moved =
        parameters.point(Vectors.add(generic.clone(), 1, Vectors.unit(generic.length, k)));
    return !parameters.isPositive(v)
        && IntStream.of(parameters.all()).allMatch(u -> u == v || moved[u] == point[u])
        && predictor.terms().stream()
            .anyMatch(term -> term.variables().length == 1 && term.at(point) == point[v]);
  }

  double[] centred(double[] coordinates) {
    return shifted(coordinates, 1);
  }

  double[] plain(double[] centred) {
    return shifted(centred, -1);
  }

  private double[] shifted(double[] coordinates, int sign) {
    double[] others = coordinates.clone();
    predictors.keySet().forEach(k -> others[k] = 0);
    double[] point = parameters.point(others);
    double[] shifted = coordinates.clone();
    predictors.forEach((k, predictor) ->
        shifted[k] +=
            sign
                * rows.stream()
                    .mapToDouble(row -> predictor.at(FamilyRows.merged(row, point)))
                    .average()
                    .orElseThrow());
    return shifted;
  }
}
