package dev.jointly.internal.fit;

import dev.jointly.internal.compiled.family.FamilyKernel;
import dev.jointly.internal.compiled.family.WeightedRows;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.numerics.CholeskyFactor;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.variable.Range;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A change of a family's variables, with the Jacobian 1, after which sufficient statistics keep
 * their digits. Sums of squares about 0 lose them where a column lies far from 0, or where its
 * regression leaves small residuals. The first kind of column is centred, and the second replaced
 * by its least-squares residuals.
 */
final class DataCentring {
  /** Residuals with less than this share of their column's sd cost three digits or more. */
  private static final double SMALL_RESIDUALS = 0.03;

  /** Any coefficients near the least-squares ones will do, so a sample of the rows is enough. */
  private static final int MAX_ROWS = 4096;

  private final Variables variables;
  private final FamilyRows data;
  private final double[] origin;

  /** The fitted values of some variables. Each may depend on those that come before it. */
  private final Map<Integer, Polynomial> predictions = new LinkedHashMap<>();

  /**
   * Centres each column that lies within a factor of 2 of its centre. The subtraction is then
   * exact, by Sterbenz's lemma, and any other column loses few digits as it stands. A modelled
   * variable with an end must be far clear of that, since proofs of a finite integral suit an end
   * at 0.
   */
  DataCentring(Variables variables, FamilyRows data) {
    this.variables = variables;
    this.data = data;
    origin = new double[variables.size()];
    for (int v : data.columns()) {
      FamilyRows.Summary own = data.summary(v);
      if (variables.get(v).domain() instanceof Range range) {
        boolean unbounded = range.equals(Range.REAL) || !isModelled(v);
        double reach = Math.max(own.max() - own.central(), own.central() - own.min());
        double allowed = unbounded ? 0.5 : range.whole() ? 0 : 0.005;
        origin[v] = reach < allowed * Math.abs(own.central()) ? own.central() : 0;
      }
    }
  }

  double[] origin() {
    return origin;
  }

  private boolean isModelled(int v) {
    return Arrays.binarySearch(data.modelled(), v) >= 0;
  }

  private boolean isComplete(int v) {
    return data.summary(v).count() == data.count();
  }

  /**
   * Regresses each normal variable on the complete columns that the kernel multiplies it by, and
   * keeps the regressions that leave small residuals.
   *
   * @return their fitted values
   */
  Map<Integer, Polynomial> regress(FamilyKernel kernel) {
    WeightedRows sample = apply(data.rows().sample(MAX_ROWS));
    BitSet known = new BitSet();
    IntStream.of(data.columns())
        .filter(v -> isComplete(v) && (!isModelled(v) || variables.get(v).isFinite()))
        .forEach(known::set);
    for (boolean complete : new boolean[] {true, false}) {
      for (int v : data.modelled()) {
        if (sample.size() > 2 && !variables.get(v).isFinite() && isComplete(v) == complete) {
          List<Monomial> predictors =
              kernel.cofactors(v).stream().filter(x -> !x.mentions(u -> !known.get(u))).toList();
          leastSquares(v, predictors, sample).ifPresent(fitted -> predictions.put(v, fitted));
          known.set(v, complete);
        }
      }
    }
    return predictions;
  }

  private Optional<Polynomial> leastSquares(int v, List<Monomial> predictors, WeightedRows sample) {
    int size = predictors.size();
    double[][] gram = new double[size][size];
    double[] products = new double[size];
    double squares = 0;
    int count = 0;
    double[] point = new double[variables.size()];
    double[] x = new double[size];
    for (int r = 0; r < sample.size(); r++) {
      sample.load(r, point);
      if (!Double.isNaN(point[v])) {
        Arrays.setAll(x, j -> predictors.get(j).at(point));
        Vectors.addOuter(gram, 1, x, x);
        Vectors.add(products, point[v], x);
        squares += point[v] * point[v];
        count++;
      }
    }
    CholeskyFactor factor = CholeskyFactor.of(gram);
    if (count <= size || !factor.isPositiveDefinite()) {
      return Optional.empty();
    }
    double[] slopes = factor.solve(products);
    Polynomial.Builder fitted = new Polynomial.Builder();
    IntStream.range(0, size).forEach(j -> fitted.add(Term.of(predictors.get(j), slopes[j])));
    double residual = squares - Vectors.dot(slopes, products);
    return residual < SMALL_RESIDUALS * SMALL_RESIDUALS * squares
        ? Optional.of(fitted.build())
        : Optional.empty();
  }

  /** Gives up the regressions. */
  void dropRegressions() {
    predictions.clear();
  }

  /** Some rows in the new variables. */
  WeightedRows apply(WeightedRows plain) {
    WeightedRows centred =
        Vectors.largest(origin) == 0 ? plain : plain.map((v, _, cell) -> cell - origin[v]);
    if (predictions.isEmpty()) {
      return centred;
    }
    double[] point = new double[variables.size()];
    return centred.map((v, r, cell) -> {
      Polynomial fitted = predictions.get(v);
      if (fitted == null) {
        return cell;
      }
      centred.load(r, point);
      return cell - fitted.at(point);
    });
  }
}
