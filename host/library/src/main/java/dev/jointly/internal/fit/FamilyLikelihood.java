package dev.jointly.internal.fit;

import dev.jointly.error.JointlyException;
import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.compatibility.Expanded;
import dev.jointly.internal.compiled.family.FamilyKernel;
import dev.jointly.internal.compiled.family.FreeParameters;
import dev.jointly.internal.compiled.family.Integration;
import dev.jointly.internal.compiled.family.LogMass;
import dev.jointly.internal.compiled.family.ParameterMap;
import dev.jointly.internal.compiled.family.ParameterRegion;
import dev.jointly.internal.compiled.family.Tape;
import dev.jointly.internal.compiled.family.WeightedRows;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A family's exact log-likelihood, Σ log ∫ exp K(known, y) dy − Σ log ∫ exp K, where y is a row's
 * empty cells. There is one {@link LogMass} for each pattern of empty cells, and one for the
 * normalising constants.
 */
final class FamilyLikelihood implements ScoredLikelihood {
  /** An ascent whose maximum has a joint meets few parameters that have none. */
  private static final int MAX_REFUSALS = 40;

  /** In closed form a refusal costs next to nothing, so ten times as many are borne. */
  private static final int MAX_CHEAP_REFUSALS = 400;

  private final ConditionalSet set;
  private final FamilyRows rows;
  private final Budget budget;
  private final Integration settings;
  private final DataCentring centring;
  private FamilyKernel kernel;
  private final ParameterMap map;
  private final ParameterRegion region;
  private final boolean corners;
  private LogMass normalisers;
  private final List<LogMass> patterns = new ArrayList<>();
  private int refusals;
  private Message refusal = Message.plain("some row is impossible");

  FamilyLikelihood(
      ConditionalSet set,
      FreeParameters parameters,
      FamilyCoordinates coordinates,
      FamilyRows rows,
      Integration settings,
      Budget budget) {
    this.set = set;
    this.rows = rows;
    this.settings = settings;
    this.budget = budget;
    centring = new DataCentring(set.variables(), rows);
    double[] anchor = Expanded.reference(set);
    Arrays.setAll(anchor, v -> centring.origin()[v] == 0 ? anchor[v] : 0);
    kernel = FamilyKernel.of(set, parameters, centring.origin(), anchor);
    normalisers = integral(kernel, rows.modelled(), rows.rows());
    corners = normalisers.hasMovingCorner();
    if (normalisers.isGaussian()) {
      takeResiduals();
    }
    map = coordinates.map().then(kernel.naturalParameters());
    region = new ParameterRegion(set, kernel, rows.rows(), settings.assumeCompatible());
    rows.patterns().forEach((empty, own) -> patterns.add(integral(kernel, empty, own)));
  }

  private LogMass integral(FamilyKernel of, int[] over, WeightedRows plain) {
    return new LogMass(of, over, centring.apply(plain), settings);
  }

  private void takeResiduals() {
    Map<Integer, Polynomial> predictions = centring.regress(kernel);
    if (!predictions.isEmpty()) {
      FamilyKernel changed = kernel.inResiduals(predictions);
      LogMass ofChanged = integral(changed, rows.modelled(), rows.rows());
      if (ofChanged.isGaussian()) {
        kernel = changed;
        normalisers = ofChanged;
      } else {
        centring.dropRegressions();
      }
    }
  }

  /** Whether it takes no quadrature. */
  boolean isClosedForm() {
    return normalisers.isClosedForm();
  }

  /**
   * Whether it has corners, as for a Laplace location. The Hessian then says nothing, and the
   * expected information stands for the observed one.
   */
  boolean hasCorners() {
    return corners;
  }

  /** Whether a parameter shares an absolute value with a column. */
  boolean hasParameterInAbs() {
    return kernel.hasParameterInAbs();
  }

  /** Whether the parameters separate from the variables in every term. */
  boolean isExponentialFamily() {
    return kernel.isExponentialFamily();
  }

  /** The coefficients of the sufficient statistics. */
  double[] naturalParameters(double[] coordinates) {
    double[] point = map.point(coordinates);
    double[] natural = new double[kernel.naturalParameters().size()];
    Arrays.setAll(natural, j -> point[kernel.naturalParameters().get(j).slot()]);
    return natural;
  }

  @Override
  public Evaluation at(double[] coordinates, double[][] basis) {
    budget.check();
    int size = basis.length;
    double[][] expected = new double[size][size];
    double[][] observed = new double[size][size];
    Tape tape =
        new Tape(
                map,
                coordinates,
                size == 0
                    ? Tape.Order.GRADIENT
                    : corners ? Tape.Order.COVARIANCE : Tape.Order.HESSIAN)
            .along(basis);
    try {
      region.require(tape.point());
      normalisers.addTo(tape, -1, expected);
      patterns.forEach(pattern -> pattern.addTo(tape, 1, observed));
    } catch (JointlyException e) {
      budget.check();
      refusal = e.message();
      if (++refusals > (isClosedForm() ? MAX_CHEAP_REFUSALS : MAX_REFUSALS)) {
        refusals = 0;
        throw new NoAnswerException(
            Message.of(
                "the fit has not converged: the likelihood keeps rising towards parameters whose"
                    + " joint cannot be computed. For the latest: %s",
                refusal));
      }
      return Evaluation.none(coordinates.length);
    }
    // Louis's identity: the observed information is that of complete data less the missing one.
    for (int k = 0; k < size; k++) {
      for (int l = 0; l < size; l++) {
        expected[k][l] = -expected[k][l];
        observed[k][l] = expected[k][l] - observed[k][l] - (corners ? 0 : tape.hessian()[k][l]);
      }
    }
    return new Evaluation(tape.value(), tape.error(), tape.gradient(), expected, observed).orNone();
  }

  @Override
  public void progress(double decrement) {
    budget.progress(decrement);
  }

  /** Forgets how many points had no joint, before an ascent from another start. */
  void restart() {
    refusals = 0;
  }

  /** Why the latest parameters that gave no joint did not. */
  Message refusal() {
    return refusal;
  }

  /** Log Z = −log p(y⁰), or NaN if it differs between the rows or is not finite. */
  double logZ(double[] coordinates) {
    if (IntStream.of(Tables.without(rows.columns(), rows.modelled()))
        .anyMatch(v -> rows.summary(v).min() < rows.summary(v).max())) {
      return Double.NaN;
    }
    double[] reference = Expanded.reference(set);
    WeightedRows row =
        rows.rows()
            .select(new int[] {0})
            .map((v, _, cell) -> Tables.indexOf(rows.modelled(), v) < 0 ? cell : reference[v]);
    Tape tape = new Tape(map, coordinates, Tape.Order.VALUE);
    normalisers.addTo(tape, 1.0 / rows.count(), new double[0][]);
    integral(kernel, new int[0], row).addTo(tape, -1 / row.weight(0), new double[0][]);
    return Double.isFinite(tape.value()) ? tape.value() : Double.NaN;
  }
}
