package dev.jointly.internal.fit;

import dev.jointly.error.BadInputException;
import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.fit.Fit;
import dev.jointly.internal.compatibility.Checker;
import dev.jointly.internal.compiled.family.FreeParameters;
import dev.jointly.internal.compiled.family.Integration;
import dev.jointly.internal.compiled.family.Tape;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.io.DataTable;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Specification;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.numerics.GramSchmidt;
import dev.jointly.internal.numerics.Maximiser;
import dev.jointly.internal.numerics.Preconditioner;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.internal.text.Words;
import dev.jointly.kernels.scalar.ScalarBackend;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Fits a family's parameters by exact maximum likelihood, under its compatibility constraints. */
public final class FamilyFit {
  private static final String START_ADVICE = "give starting values with --start";

  /** Up to so many states of finite variables, enumerating them is quicker than a plan. */
  private static final int ENUMERATED_STATES = 256;

  /** The share of a change in η that must leave a span for a family to be curved. */
  private static final double CURVED = 1e-7;

  /** An sd below this share of its column's range may be all rounding, in sufficient statistics. */
  private static final double SMALL_SPREAD = 1e-6;

  /** The rounding error that is borne in each row's log density, whatever the accuracy. */
  private static final double ROW_ERROR = 1e-6;

  private final ConditionalSet set;
  private final Variables variables;
  private final FreeParameters parameters;
  private final FamilyRows rows;
  private final Budget budget;

  /** The error allowed in the log-likelihood. */
  private final double allowedError;

  private final FamilyCoordinates coordinates;
  private final FamilyLikelihood likelihood;
  private final FamilyStarts starts;
  private final List<String> notes = new ArrayList<>();

  /** A maximum in whitened coordinates, with why there may be others, if there may. */
  private record Optimum(Whitening axes, Maximiser.Maximum top, Optional<String> notConcave) {
    double[] coordinates() {
      return axes.point(top.theta());
    }
  }

  /**
   * Checks and compiles a family, and reduces the data.
   *
   * @param accuracy the error allowed in each log Z
   */
  public FamilyFit(
      Specification model,
      DataTable table,
      double accuracy,
      boolean assumeCompatible,
      boolean assumeProper,
      ContractionEngine engine) {
    variables = model.variables();
    if (!(model instanceof ConditionalSet family) || !FreeParameters.exist(variables)) {
      throw new BadInputException("the model has no parameters or formulas to fit");
    }
    if (family.conditionals().stream().anyMatch(c -> c.marginalOver().length > 0)) {
      throw new NoAnswerException("a family with a partial conditional cannot be fitted");
    }
    set = family;
    parameters = new FreeParameters(variables, Checker.forFitting(set, assumeCompatible));
    if (parameters.free().length == 0) {
      throw new BadInputException("the constraints leave no parameter to fit");
    }
    rows = new FamilyRows(set, table);
    allowedError = rows.count() * Math.max(ROW_ERROR, 4 * accuracy);
    budget = new Budget(engine, "fit fewer parameters, or covariates with fewer values");
    Integration settings =
        new Integration(
            budget.engine(),
            accuracy,
            assumeCompatible,
            assumeProper,
            ENUMERATED_STATES,
            budget::check);
    coordinates =
        new FamilyCoordinates(set, parameters.free(), parameters.determined(), rows.filled());
    likelihood = new FamilyLikelihood(set, parameters, coordinates, rows, settings, budget);
    starts = new FamilyStarts(set, parameters, coordinates, rows, budget);
    if (!parameters.determined().isEmpty()) {
      notes.add(
          "The constraints determine %s from the others."
              .formatted(Words.count(parameters.determined().size(), "parameter")));
    }
    notes.addAll(FitResult.emptyCells(table.rows() - rows.count(), rows.incomplete()));
  }

  /**
   * Fits it.
   *
   * @param start values of some free parameters to start from
   */
  public Fit exact(Map<String, String> start) {
    requireSeenTogether();
    Given given = Given.of(variables, start);
    for (int v : Tables.without(given.fixed(), parameters.free())) {
      throw Words.unknown(
          "free parameter", variables.get(v).name(), variables.names(parameters.free()));
    }
    Optimum optimum =
        (start.isEmpty() ? fromIndependence() : Optional.<Optimum>empty())
            .orElseGet(() -> fromPseudoLikelihood(given));
    double error = optimum.axes.error();
    if (error > allowedError + 1e-12 * Math.abs(optimum.top.value())) {
      throw new NoAnswerException(
          "rounding leaves an error of about %s in the log-likelihood, since its terms are large and cancel; drop a column that the others nearly determine"
              .formatted(Words.number(error, 2)));
    }
    optimum.notConcave.map(FitResult::severalMaxima).ifPresent(notes::add);
    if (likelihood.hasCorners()) {
      notes.add(
          "The likelihood has corners, so the standard errors come from the expected information,"
              + " and nearby values may fit equally well, as for a median.");
    }
    int sample = rows.count() > 1 ? rows.count() : rows.known();
    if (sample != rows.count()) {
      notes.add("There is one row, as for a map, so BIC counts its %s values.".formatted(sample));
    }
    double[] estimate = optimum.coordinates();
    return new FitResult(
        estimates(optimum),
        Optional.of(
            FitResult.likelihood(
                optimum.top.value(), likelihood.logZ(estimate), estimate.length, sample)),
        OptionalDouble.empty(),
        Map.of(),
        rows.count(),
        rows.ones(),
        List.of(),
        notes,
        new FitPlotData.None(),
        new FamilyFile(set, coordinates.point(estimate))::write);
  }

  /**
   * In closed form the exact likelihood costs less than the pseudo-likelihood, which reads rows. So
   * it is climbed from independence, and only if that finds no clear maximum from the better start.
   */
  private Optional<Optimum> fromIndependence() {
    if (!likelihood.isClosedForm() || !likelihood.isExponentialFamily()) {
      return Optional.empty();
    }
    try {
      return Whitening.at(likelihood, starts.independence())
          .filter(first -> first.conditioning() != Whitening.Conditioning.SINGULAR)
          .map(first -> bestMaximum(first.approach()))
          .filter(found ->
              starts.smallSpread(coordinates.point(found.coordinates()), SMALL_SPREAD).isEmpty());
    } catch (NoAnswerException | NoJointException unsettled) {
      budget.check();
      return Optional.empty();
    }
  }

  private Optimum fromPseudoLikelihood(Given given) {
    Whitening near =
        climb(starts.nearPseudoLikelihood(given))
            .orElseThrow(() ->
                new NoAnswerException(
                    Message.of(
                        "no parameters with a joint were found to start from (%s); %s",
                        likelihood.refusal(), START_ADVICE)));
    try {
      return bestMaximum(near);
    } catch (NoJointException flat) {
      if (rows.modelled().length == 1) {
        throw flat;
      }
      // Where the pseudo-likelihood has no maximum, its start can lie on a plateau below this one.
      try {
        return climb(starts.plain(given).stream())
            .map(this::bestMaximum)
            .filter(other -> other.top.value() >= near.value() + Maximiser.GAIN)
            .orElseThrow(() -> flat);
      } catch (NoAnswerException unsettled) {
        budget.check();
        throw flat;
      }
    }
  }

  /** Approaches a maximum from the first of some starts that has a joint. */
  private Optional<Whitening> climb(Stream<double[]> candidates) {
    likelihood.restart();
    return candidates
        .flatMap(start -> Whitening.at(likelihood, start).stream())
        .findFirst()
        .map(Whitening::approach);
  }

  /** The maximum near a point, or a higher one from further starts if there may be several. */
  private Optimum bestMaximum(Whitening first) {
    boolean linear = isLinear(first);
    List<Stream<double[]>> others = new ArrayList<>();
    if (rows.incomplete() > 0) {
      // Empty cells can leave the sign of an association in doubt.
      others.add(starts.withInteractions(first.origin(), -1, -0.5, -0.1));
    }
    if (!linear) {
      starts
          .otherPseudoMaxima(first, likelihood.isClosedForm())
          .forEach(end -> others.add(starts.weakened(end)));
    }
    Whitening best = first;
    for (Stream<double[]> candidates : others) {
      try {
        Whitening end = climb(candidates).orElse(best);
        best = end.value() > best.value() + Maximiser.GAIN ? end : best;
      } catch (NoAnswerException strayed) {
        // A climb that leaves the parameters with a joint finds no maximum; a limit ends the fit.
        budget.check();
      }
    }
    Whitening axes = best;
    likelihood.restart();
    return new Optimum(
        axes,
        maximum(axes),
        linear
            ? Optional.of("Some cells are empty").filter(_ -> rows.incomplete() > 0)
            : Optional.of("The family is not linear in its parameters"));
  }

  private Maximiser.Maximum maximum(Whitening axes) {
    Function<double[], NoJointException> failure = direction -> undetermined(axes, direction);
    if (likelihood.hasCorners()) {
      return axes.maximumAtCorner(failure);
    }
    try {
      return axes.maximiser(failure)
          .maximise(new double[axes.origin().length], Preconditioner.IDENTITY);
    } catch (NoAnswerException unconverged) {
      // A broken stick is smooth between the rows' covariates, but may be highest at one of them.
      budget.check();
      if (!likelihood.hasParameterInAbs()) {
        throw unconverged;
      }
      return axes.maximumAtCorner(failure);
    }
  }

  /**
   * Whether the natural parameters η fill an affine space with a dimension for each free parameter.
   * The members are then a full exponential family, whose likelihood is concave in η. A point where
   * η turns back, as p³ − 3p does, can still be a maximum in the family's own parameters.
   */
  private boolean isLinear(Whitening axes) {
    if (!likelihood.isExponentialFamily()) {
      return false;
    }
    int size = axes.origin().length;
    double[] base = likelihood.naturalParameters(axes.origin());
    UnaryOperator<double[]> change =
        step -> Vectors.add(likelihood.naturalParameters(axes.point(step)), -1, base);
    SplittableRandom random = new SplittableRandom(1);
    double[][] changes = new double[base.length > size ? size + 4 : 4][];
    Arrays.setAll(changes, _ -> change.apply(random.doubles(size, -3, 3).toArray()));
    // Each component of η is measured by its own changes, since their units differ.
    double[] scales = new double[base.length];
    for (double[] each : changes) {
      Arrays.setAll(scales, j -> Math.max(scales[j], Math.abs(each[j])));
    }
    UnaryOperator<double[]> scaled =
        each -> {
          Arrays.setAll(each, j -> scales[j] > 0 ? each[j] / scales[j] : 0);
          return each;
        };
    for (int k = 0; k < size; k++) {
      double[] half = Vectors.scaled(Vectors.unit(size, k), 0.5);
      double[] up = scaled.apply(change.apply(half));
      if (Vectors.dot(up, scaled.apply(change.apply(Vectors.scaled(half, -1)))) > 0) {
        return false;
      }
    }
    if (base.length <= size) {
      return base.length == size;
    }
    GramSchmidt span = new GramSchmidt(ScalarBackend.HOST_KERNELS.dense(), base.length, CURVED);
    Stream.of(changes).map(scaled).forEach(span::add);
    return span.units().length == size;
  }

  /** Refuses an interaction of variables that have values together in no row. */
  private void requireSeenTogether() {
    if (rows.incomplete() < rows.count()) {
      return;
    }
    BitSet unseen =
        starts.onlyIn(modelled ->
            IntStream.of(modelled)
                .anyMatch(u -> IntStream.of(modelled).anyMatch(v -> rows.areApart(u, v))));
    int[] free = IntStream.of(parameters.free()).filter(unseen::get).toArray();
    if (free.length > 0) {
      throw new NoJointException(
          "there is no estimate of %s, since no row has a value of each variable in the term; drop terms"
              .formatted(Words.list(variables.names(free))));
    }
  }

  /** Every parameter, with its standard error by the delta method. */
  private Map<String, Fit.Estimate> estimates(Optimum optimum) {
    Tape tape = new Tape(coordinates.map(), optimum.coordinates(), Tape.Order.VALUE);
    double[][] axes = optimum.axes.axes();
    Map<String, Fit.Estimate> estimates = new LinkedHashMap<>();
    for (int v : parameters.all()) {
      double[] slopes = new double[axes.length];
      Arrays.setAll(slopes, k -> tape.tangent(v).dot(axes[k]));
      double variance = optimum.top.curvature().orElseThrow().variance(slopes);
      estimates.put(
          variables.get(v).name(), new Fit.Estimate(tape.point()[v], Math.sqrt(variance)));
    }
    return estimates;
  }

  /** Names the parameters that a direction moves, each in lengths of its own axis. */
  private NoJointException undetermined(Whitening axes, double[] direction) {
    double[] step = Vectors.scaled(direction, 1e-3 / Vectors.largest(direction));
    double[] moved =
        Vectors.add(
            coordinates.uncentred(coordinates.point(axes.point(step))),
            -1,
            coordinates.uncentred(coordinates.point(axes.origin())));
    Arrays.setAll(moved, k -> moved[k] / axes.axes()[k][k]);
    return new NoJointException(
        "there is no finite estimate: the data do not determine %s; drop terms, or %s"
            .formatted(
                Words.list(Maximiser.involved(moved, variables.names(parameters.free()))),
                START_ADVICE));
  }
}
