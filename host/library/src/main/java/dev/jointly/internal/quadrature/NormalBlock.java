package dev.jointly.internal.quadrature;

import dev.jointly.error.NoJointException;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.numerics.Cholesky;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.MathFunction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Variables that are jointly normal given the rest, integrated out. With the log density −½·zᵀRz +
 * hᵀz, the log of the integral is ½·hᵀR⁻¹h − ½·log det R + (n/2)·log 2π.
 *
 * @param members the variables, ascending
 * @param logIntegral that log, as a function of the rest
 * @param cases one for each state of the finite variables that R depends on
 * @param rounding the error that R's conditioning leaves in the log
 */
record NormalBlock(int[] members, Polynomial logIntegral, List<Case> cases, double rounding) {
  /**
   * The members' conditional mean and covariance at one state of the finite variables; 0 at the
   * others.
   *
   * @param features functions of the rest, whose sum with the loadings is each member's mean
   * @param loadings by feature, and then by member
   * @param varianceScale what multiplies the inverse of {@code precision} to give the covariance
   */
  record Case(
      List<Polynomial> features,
      double[][] loadings,
      Polynomial varianceScale,
      Cholesky precision) {}

  /**
   * Integrates a block.
   *
   * @param terms all the terms that involve it
   * @param varying the variables that R depends on; unless the block is one variable, all finite
   */
  static NormalBlock of(Algebra algebra, int[] members, Polynomial terms, int[] varying) {
    Variables variables = algebra.variables();
    int[] levelled = Arrays.stream(varying).filter(v -> variables.get(v).isFinite()).toArray();
    boolean finite = levelled.length == varying.length;
    int[] split =
        Tables.cells(levelled, variables.levels()) <= NormalGroups.MAX_CASES
            ? levelled
            : new int[0];
    Polynomial.Builder log = new Polynomial.Builder();
    List<Case> cases = new ArrayList<>();
    double rounding = 0;
    int[] state = new int[split.length == 0 ? 0 : variables.size()];
    for (int s = 0; s < Tables.cells(split, variables.levels()); s++) {
      Tables.locate(s, split, variables.levels(), state);
      Term indicator = Term.of(1);
      Polynomial contrasts = Polynomial.of(1);
      for (int v : split) {
        indicator = indicator.times(Term.indicator(v, state[v], variables.levels()[v]));
        contrasts =
            finite ? contrasts : contrasts.times(contrast(v, state[v], variables.levels()[v]));
      }
      Polynomial there =
          split.length == 0
              ? terms
              : algebra.fix(terms, v -> Tables.indexOf(split, v) < 0 ? Double.NaN : state[v]);
      QuadraticForm form = new QuadraticForm(members, there, !finite);
      cases.add(form.integrate(algebra, Polynomial.of(indicator), contrasts, log));
      rounding = Math.max(rounding, form.rounding(cases.getLast().precision));
    }
    return new NormalBlock(members, log.build(), cases, rounding);
  }

  /** By variable, the index of the block that it belongs to. */
  static Map<Integer, Integer> index(List<NormalBlock> blocks) {
    Map<Integer, Integer> index = new HashMap<>();
    for (int b = 0; b < blocks.size(); b++) {
      for (int v : blocks.get(b).members) {
        index.put(v, b);
      }
    }
    return index;
  }

  /** A level's indicator as formulas spell it, with the first level as 1 less all the others. */
  private static Polynomial contrast(int variable, int level, int levels) {
    if (level > 0) {
      return Polynomial.of(Term.indicator(variable, level, levels));
    }
    Polynomial.Builder sum = new Polynomial.Builder().add(Term.of(1));
    for (int other = 1; other < levels; other++) {
      sum.add(Term.indicator(variable, other, levels).times(-1));
    }
    return sum.build();
  }

  /** Writes each member's mean, given the other coordinates, into a point. */
  void setConditionalMean(double[] point) {
    for (int v : members) {
      point[v] = 0;
    }
    for (Case gaussian : cases) {
      for (int m = 0; m < gaussian.features.size(); m++) {
        double feature = gaussian.features.get(m).at(point);
        for (int i = 0; i < members.length; i++) {
          point[members[i]] += gaussian.loadings[m][i] * feature;
        }
      }
    }
  }

  /** R as triplets times a scale, and h as a vector for each monomial in the rest. */
  private static final class QuadraticForm {
    final int n;
    final int[] rows;
    final int[] columns;
    final double[] values;
    final double[] diagonal;
    final Polynomial.Builder scale = new Polynomial.Builder();
    final Map<Monomial, double[]> linear = new LinkedHashMap<>();
    int count;

    QuadraticForm(int[] members, Polynomial terms, boolean scaled) {
      n = members.length;
      rows = new int[terms.terms().size() + 1];
      columns = new int[rows.length];
      values = new double[rows.length];
      diagonal = new double[n];
      if (scaled) {
        values[count++] = 1;
        diagonal[0] = 1;
      } else {
        scale.add(Term.of(1));
      }
      for (Term term : terms.terms()) {
        Monomial own =
            term.monomial().only(atom -> Arrays.binarySearch(members, atom.variable()) >= 0);
        Monomial rest =
            term.monomial().only(atom -> Arrays.binarySearch(members, atom.variable()) < 0);
        int i = Arrays.binarySearch(members, own.atom(0).variable());
        if (own.size() == 1 && own.exponent(0) == 1) {
          linear.computeIfAbsent(rest, _ -> new double[n])[i] += term.coefficient();
        } else if (scaled) {
          scale.add(new Term(rest, term.coefficient(), term.size()).times(-2));
        } else {
          rows[count] = i;
          columns[count] = Arrays.binarySearch(members, own.atom(own.size() - 1).variable());
          values[count] = (own.size() == 1 ? -2 : -1) * term.coefficient();
          diagonal[i] += own.size() == 1 ? values[count] : 0;
          count++;
        }
      }
    }

    /**
     * The indicator and the contrasts both select this state; the contrasts cancel against
     * formulas.
     */
    Case integrate(
        Algebra algebra, Polynomial indicator, Polynomial contrasts, Polynomial.Builder log) {
      Cholesky precision = Cholesky.of(n, rows, columns, Arrays.copyOf(values, count));
      if (!precision.isPositiveDefinite()) {
        throw new NoJointException(
            "No joint exists: the precision matrix of the normal variables is not positive"
                + " definite.");
      }
      Polynomial varianceScale = indicator.times(algebra.power(scale.build(), -1));
      List<Monomial> monomials = List.copyOf(linear.keySet());
      double[][] loadings = linear.values().stream().map(precision::solve).toArray(double[][]::new);
      Polynomial parts = scale.build().significant();
      boolean weighted =
          parts.terms().size() > 1 && parts.terms().size() <= WeightedMean.MAX_PRECISIONS;
      log.add(
          weighted
              ? WeightedMean.maximum(parts, linear, contrasts, varianceScale)
              : square(loadings).times(varianceScale),
          1);
      log.add(indicator, (n * Math.log(2 * Math.PI) - precision.logDeterminant()) / 2);
      log.add(indicator.times(algebra.apply(MathFunction.LOG, scale.build())), -0.5);
      List<Polynomial> features =
          monomials.stream().map(m -> varianceScale.times(Polynomial.of(Term.of(m, 1)))).toList();
      return new Case(features, loadings, varianceScale, precision);
    }

    /** ½·hᵀR⁻¹h, but for the scale. */
    private Polynomial square(double[][] loadings) {
      List<Monomial> monomials = List.copyOf(linear.keySet());
      List<double[]> vectors = List.copyOf(linear.values());
      Polynomial.Builder square = new Polynomial.Builder();
      for (int a = 0; a < loadings.length; a++) {
        for (int b = 0; b <= a; b++) {
          double sum = 0;
          double size = 0;
          for (int i = 0; i < n; i++) {
            sum += vectors.get(a)[i] * loadings[b][i];
            size += Math.abs(vectors.get(a)[i] * loadings[b][i]);
          }
          square.add(
              new Term(monomials.get(a), sum, size)
                  .times(Term.of(monomials.get(b), a == b ? 0.5 : 1)));
        }
      }
      return square.build();
    }

    /** Two steps of inverse iteration find the least eigenvalue of the scaled matrix, roughly. */
    double rounding(Cholesky precision) {
      double growth = 1;
      double[] x = new SplittableRandom(1).doubles(n, 0, 1).toArray();
      for (int step = 0; step < 2 && n > 1; step++) {
        double before = norm(x);
        double[] y =
            precision.solve(
                IntStream.range(0, n).mapToDouble(i -> x[i] * Math.sqrt(diagonal[i])).toArray());
        Arrays.setAll(x, i -> y[i] * Math.sqrt(diagonal[i]));
        growth = norm(x) / before;
      }
      return 0x1p-50 * (n + growth + Math.abs(precision.logDeterminant()));
    }

    private static double norm(double[] x) {
      return Math.sqrt(Arrays.stream(x).map(entry -> entry * entry).sum());
    }
  }
}
