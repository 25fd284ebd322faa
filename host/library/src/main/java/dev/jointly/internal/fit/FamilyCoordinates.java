package dev.jointly.internal.fit;

import dev.jointly.internal.compiled.family.FamilyKernel;
import dev.jointly.internal.compiled.family.ParameterMap;
import dev.jointly.internal.compiled.family.WeightedRows;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Family;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Coordinates for some of a family's parameters in which its likelihood is well conditioned. A
 * positive parameter is replaced by its log. An intercept is replaced by its linear predictor's
 * average over the rows: for data far from 0 the likelihood is otherwise a narrow valley, which the
 * constraints bend.
 */
final class FamilyCoordinates {
  private final Variables variables;
  private final int[] free;
  private final ParameterMap map;

  /** For each intercept, the average of the other terms of its predictors. */
  private final Map<Integer, Expression> centres = new TreeMap<>();

  /** For each intercept, how many predictors it has. */
  private final Map<Integer, Integer> counts = new TreeMap<>();

  /**
   * Finds the intercepts.
   *
   * @param free the parameters that get a coordinate, ascending
   * @param determined the others, as functions of those
   */
  FamilyCoordinates(
      ConditionalSet set, int[] free, List<ParameterMap.Definition> determined, WeightedRows rows) {
    variables = set.variables();
    this.free = free;
    BitSet eligible = new BitSet();
    IntStream.of(free).filter(v -> !isPositive(v)).forEach(eligible::set);
    determined.forEach(each -> IntStream.of(each.function().arguments()).forEach(eligible::clear));
    Map<Integer, Polynomial.Builder> predictors = predictors(set, eligible);
    Map<Monomial, Double> means = new HashMap<>();
    predictors.forEach((v, sum) -> {
      Polynomial.Builder centre = new Polynomial.Builder();
      for (Term term : sum.build().terms()) {
        Monomial product = term.monomial();
        if (FamilyKernel.isSeparable(product, variables)
            && !product.mentions(predictors::containsKey)) {
          double mean =
              means.computeIfAbsent(product.only(a -> !isParameter(a)), data -> mean(data, rows));
          centre.add(
              Term.of(
                  product.only(this::isParameter),
                  Double.isFinite(mean)
                      ? term.coefficient() * mean / counts.getOrDefault(v, 1)
                      : 0));
        }
      }
      centres.put(v, centre.build().expression());
    });

    int[] inputs = free.clone();
    List<ParameterMap.Definition> definitions = new ArrayList<>();
    List<ParameterMap.Definition> intercepts = new ArrayList<>();
    for (int k = 0; k < free.length; k++) {
      int v = free[k];
      Expression centre = centres.get(v);
      inputs[k] = centre != null || isPositive(v) ? variables.size() + v : v;
      Expression input = new Value(inputs[k], Range.REAL);
      if (centre != null) {
        intercepts.add(new ParameterMap.Definition(v, new Sum(List.of(input, centre.negated()))));
      } else if (isPositive(v)) {
        definitions.add(new ParameterMap.Definition(v, new Call(MathFunction.EXP, input)));
      }
    }
    map =
        new ParameterMap(2 * variables.size(), inputs, definitions)
            .then(determined)
            .then(intercepts);
  }

  /** By its intercept, the sum of the linear predictors that have one. */
  private Map<Integer, Polynomial.Builder> predictors(ConditionalSet set, BitSet eligible) {
    Algebra algebra = new Algebra(variables);
    Map<Integer, Polynomial.Builder> predictors = new TreeMap<>();
    for (Conditional conditional : set.conditionals()) {
      conditional
          .family()
          .map(Family::arguments)
          .orElse(Map.of())
          .forEach((key, formula) -> {
            if (key.startsWith("mean") || key.startsWith("logit") || key.equals("log_rate")) {
              Polynomial predictor = algebra.expand(formula);
              int v = intercept(predictor, eligible);
              if (v >= 0) {
                predictors.computeIfAbsent(v, _ -> new Polynomial.Builder()).add(predictor, 1);
                counts.merge(v, 1, Integer::sum);
              }
            }
          });
    }
    return predictors;
  }

  /** An eligible parameter that is a term of its own with the coefficient 1, or else −1. */
  private static int intercept(Polynomial predictor, BitSet eligible) {
    for (Term term : predictor.terms()) {
      Monomial product = term.monomial();
      if (term.coefficient() == 1
          && product.size() == 1
          && product.exponent(0) == 1
          && product.atom(0) instanceof Atom.Coordinate(int v, Range _)
          && eligible.get(v)) {
        return v;
      }
    }
    return -1;
  }

  private double mean(Monomial statistic, WeightedRows rows) {
    double[] point = new double[variables.size()];
    double sum = 0;
    for (int r = 0; r < rows.size(); r++) {
      rows.load(r, point);
      sum += rows.weight(r) * statistic.at(point);
    }
    return sum / rows.totalWeight();
  }

  private boolean isParameter(Atom atom) {
    return variables.get(atom.variable()).role() == Variable.Role.PARAMETER;
  }

  boolean isPositive(int v) {
    return variables.get(v).domain().equals(Range.POSITIVE);
  }

  boolean isIntercept(int v) {
    return centres.containsKey(v);
  }

  /** The parameter behind each coordinate. */
  int[] free() {
    return free;
  }

  /** From the coordinates to every parameter. */
  ParameterMap map() {
    return map;
  }

  /** Every parameter's value, with NaN for the other variables. */
  double[] point(double[] coordinates) {
    return Arrays.copyOf(map.point(coordinates), variables.size());
  }

  /** The free parameters at a point, with the positive ones as logs, and no intercept centred. */
  double[] uncentred(double[] point) {
    return IntStream.of(free)
        .mapToDouble(v -> isPositive(v) ? Math.log(point[v]) : point[v])
        .toArray();
  }

  /** The coordinates of a point's free parameters. */
  double[] coordinates(double[] point) {
    double[] coordinates = uncentred(point);
    // No centre depends on an intercept, so the wrong intercepts of this point do no harm.
    double[] solved = map.point(coordinates);
    centres.forEach((v, centre) -> coordinates[Arrays.binarySearch(free, v)] += centre.at(solved));
    return coordinates;
  }
}
