package dev.jointly.internal.fit;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.fit.Fit;
import dev.jointly.internal.compatibility.Expanded;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.io.DataTable;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Specification;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.numerics.GramSchmidt;
import dev.jointly.internal.numerics.Maximiser;
import dev.jointly.internal.numerics.Preconditioner;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.text.Words;
import dev.jointly.kernels.scalar.ScalarBackend;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Fits a family's parameters by exact maximum likelihood, under its compatibility constraints. */
public final class FamilyFit {
  private static final String START_ADVICE = "give starting values with --start";
  private static final int MAX_FRAMES = 3;
  private static final double MIN_VARIANCE = 0.01;

  /** The share of a change in the log odds that must leave a span for a family to be curved. */
  private static final double BENT = 1e-7;

  /** The random starts share this many values of the data, within the bounds below. */
  private static final int SEARCHED = 1 << 12;

  private static final int MIN_STARTS = 12;
  private static final int MAX_STARTS = 48;

  /** So many of their ends, whose heights differ by more than the second, are climbed exactly. */
  private static final int RIVALS = 3;

  private static final double ALIKE = 0.02;

  /** By how much a pseudo-likelihood may understate the lead of one maximum over another. */
  private static final double BEHIND = 5;

  private final ConditionalSet set;
  private final Variables variables;
  private final FreeParameters parameters;
  private final FamilyRows rows;
  private final CentredIntercepts intercepts;
  private final List<String> notes = new ArrayList<>();

  /** Prepares a fit of a model with this verdict. */
  public FamilyFit(Specification model, Compatibility verdict, DataTable table) {
    variables = model.variables();
    if (!(model instanceof ConditionalSet family)
        || variables.list().stream().noneMatch(v -> v.role() == Variable.Role.PARAMETER)) {
      throw new BadInputException("the model has no parameters or formulas to fit");
    }
    if (family.conditionals().stream().anyMatch(c -> c.marginalOver().length > 0)) {
      throw new NoAnswerException("a family with a partial conditional cannot be fitted");
    }
    switch (verdict.verdict()) {
      case INCOMPATIBLE, IMPROPER ->
          throw new NoJointException(verdict.reason() + " Run check for the details.");
      case UNDECIDED -> throw new NoAnswerException(verdict.reason());
      case COMPATIBLE -> {}
    }
    set = family;
    parameters = new FreeParameters(variables, verdict.constraints());
    if (parameters.free().length == 0) {
      throw new BadInputException("the constraints leave no parameter to fit");
    }
    rows = FamilyRows.of(set, table);
    intercepts = new CentredIntercepts(set, parameters, rows);
    int bound = parameters.all().length - parameters.free().length;
    if (bound > 0) {
      notes.add(
          "The constraints determine %s from the others."
              .formatted(Words.count(bound, "parameter")));
    }
    notes.addAll(
        FitResult.emptyCells(
            table.rows() - rows.points().size(),
            (int) rows.points().stream().filter(point -> !rows.isComplete(point)).count()));
  }

  /**
   * Fits it.
   *
   * @param start values of some free parameters to start from
   */
  public Fit exact(Members members, ContractionEngine engine, Map<String, String> start) {
    Budget budget = new Budget(engine, "fit fewer parameters, or covariates with fewer values");
    FamilyLikelihood likelihood = new FamilyLikelihood(members, budget, rows);
    requireSeenTogether();
    UnaryOperator<double[]> exact = guarded(likelihood);
    Given given = Given.of(variables, start);
    Predicate<double[]> usable = point -> isFinite(exact.apply(point));
    double[] first =
        starts(given, budget)
            .filter(usable)
            .findFirst()
            .orElseThrow(() ->
                new NoAnswerException(
                    "no parameters with a joint were found to start from (%s); %s"
                        .formatted(likelihood.refusal(), START_ADVICE)));
    Whitening near = highest(Whitening.at(exact, first).approach(), members, budget);
    Optimum optimum;
    try {
      optimum = optimum(near);
    } catch (NoJointException flat) {
      if (rows.modelled().length == 1) {
        throw flat;
      }
      // Where the pseudo-likelihood has no maximum, its start can lie on a plateau below this one.
      double[] other = plain(given).stream().filter(usable).findFirst().orElseThrow(() -> flat);
      try {
        optimum = optimum(Whitening.at(exact, other).approach());
      } catch (NoAnswerException unsettled) {
        throw flat;
      }
      if (optimum.top.value() < near.height() + Maximiser.GAIN) {
        throw flat;
      }
    }
    Whitening frame = optimum.frame;
    Maximiser.Maximum top = optimum.top;
    double[] estimate = point(frame.point(top.theta()));
    int count = rows.points().size();
    int sample = count > 1 ? count : rows.known();
    if (sample != count) {
      notes.add("There is one row, as for a map, so BIC counts its %s values.".formatted(sample));
    }
    return new FitResult(
        estimates(frame, top),
        Optional.of(
            FitResult.likelihood(top.value(), likelihood.logZ(estimate), first.length, sample)),
        OptionalDouble.empty(),
        Map.of(),
        count,
        rows.ones(),
        List.of(),
        notes,
        new FitPlotData.None(),
        new FamilyFile(set, estimate)::write);
  }

  /** The highest of the climbs from several starts, unless the likelihood is concave. */
  private Whitening highest(Whitening first, Members members, Budget budget) {
    FamilyStart guess = new FamilyStart(set, rows, budget);
    boolean linear = isLinear(guess, first);
    boolean complete = rows.points().stream().allMatch(rows::isComplete);

    if (linear && complete) {
      return first;
    }
    List<Stream<double[]>> others = new ArrayList<>();
    if (!complete) {
      // Empty cells can leave the sign of an association in doubt.
      others.add(withInteractions(first.origin(), -1, -0.5, -0.1));
    }
    if (!linear) {
      roughMaxima(guess, first.origin()).forEach(point -> others.add(weakened(point)));
    }
    Whitening best = first;
    for (Stream<double[]> starts : others) {
      UnaryOperator<double[]> exact = guarded(new FamilyLikelihood(members, budget, rows));
      try {
        Optional<Whitening> end =
            starts
                .filter(point -> isFinite(exact.apply(point)))
                .findFirst()
                .map(point -> Whitening.at(exact, point).approach());
        if (end.isPresent() && end.get().height() > best.height() + Maximiser.GAIN) {
          best = end.get();
        }
      } catch (NoAnswerException strayed) {
        // A climb that leaves the parameters with a joint finds no maximum; a limit ends the fit.
        budget.check();
      }
    }

    notes.add(
        FitResult.severalMaxima(
            linear ? "Some cells are empty" : "The family is not linear in its parameters"));
    return best;
  }

  /**
   * Whether the log odds fill an affine space with a dimension for each free parameter. The members
   * are then a full exponential family, whose likelihood is concave in its natural parameters. A
   * point where those turn back, as p³ − 3p does, can still be a maximum in the family's own.
   */
  private boolean isLinear(FamilyStart guess, Whitening frame) {
    int size = frame.origin().length;
    UnaryOperator<double[]> odds = at -> guess.logOdds(point(frame.point(at)), 20 * size);
    double[] base = odds.apply(new double[size]);
    UnaryOperator<double[]> change = at -> Vectors.add(odds.apply(at), -1, base);
    for (int k = 0; k < size; k++) {
      double[] up = change.apply(Vectors.add(new double[size], 0.5, Vectors.unit(size, k)));
      double[] down = change.apply(Vectors.add(new double[size], -0.5, Vectors.unit(size, k)));
      if (Vectors.dot(up, down) > 0) {
        return false;
      }
    }
    GramSchmidt span = new GramSchmidt(ScalarBackend.HOST_KERNELS.dense(), base.length, BENT);
    SplittableRandom random = new SplittableRandom(1);
    for (int k = 0; k < size + 4 && span.units().length <= size; k++) {
      span.add(change.apply(random.doubles(size, -3, 3).toArray()));
    }
    return span.units().length == size;
  }

  /** The highest maxima of the pseudo-likelihood, but for the one that a point leads to. */
  private List<double[]> roughMaxima(FamilyStart guess, double[] known) {
    SplittableRandom random = new SplittableRandom(1);
    int count = Math.clamp(SEARCHED / rows.known(), MIN_STARTS, MAX_STARTS);
    double height = roughly(guess, point(known)).map(Whitening::height).orElse(-Double.MAX_VALUE);
    TreeMap<Double, double[]> ends = new TreeMap<>(Map.of(height, known));
    Stream.generate(() -> scattered(random, point(known)))
        .limit(count)
        .flatMap(point -> roughly(guess, guess.separately(point, parameters.all())).stream())
        .forEach(end -> {
          if (ends.subMap(end.height() - ALIKE, end.height() + ALIKE).isEmpty()) {
            ends.put(end.height(), end.origin());
          }
        });
    ends.remove(height);
    return ends.tailMap(height - BEHIND, true).descendingMap().values().stream()
        .limit(RIVALS)
        .toList();
  }

  /** Parameters of any likely size, or with values from the data, as a location has. */
  private double[] scattered(SplittableRandom random, double[] known) {
    double[] point = known.clone();
    for (int v : parameters.all()) {
      double[] row = rows.points().get(random.nextInt(rows.points().size()));
      double[] cells = DoubleStream.of(row).filter(Double::isFinite).toArray();
      double value =
          switch (random.nextInt(3)) {
            case 0 -> cells[random.nextInt(cells.length)];
            case 1 -> known[v] * random.nextGaussian(0, 2);
            default -> random.nextGaussian() * Math.pow(10, random.nextDouble(-2, 2));
          };
      point[v] = !parameters.isPositive(v) ? value : value == 0 ? 1 : Math.abs(value);
    }
    return point;
  }

  /** Where the pseudo-likelihood leads from some parameters, if it has a value there. */
  private Optional<Whitening> roughly(FamilyStart guess, double[] from) {
    UnaryOperator<double[]> rough = free -> guess.rowLogs(point(free));
    return Optional.of(coordinates(from))
        .filter(point -> isFinite(rough.apply(point)))
        .map(point -> Whitening.at(rough, point).approach());
  }

  /**
   * Coordinates that may have no joint, and then the same with interactions weakened or reversed.
   */
  private Stream<double[]> weakened(double[] point) {
    return withInteractions(point, 1, 0.8, 0.5, 0.1, -0.1, 0);
  }

  private Stream<double[]> withInteractions(double[] point, double... shares) {
    BitSet interactions = onlyIn(modelled -> modelled.length > 1);
    return DoubleStream.of(shares)
        .mapToObj(share ->
            IntStream.range(0, point.length)
                .mapToDouble(k -> point[k] * (interactions.get(parameters.free()[k]) ? share : 1))
                .toArray());
  }

  /** A maximum, in the coordinates of a frame. */
  private record Optimum(Whitening frame, Maximiser.Maximum top) {}

  /** Differences give the information only in a frame whose units are near the standard errors. */
  private Optimum optimum(Whitening first) {
    Whitening next = first;
    for (int round = 0; round < MAX_FRAMES; round++) {
      Whitening frame = next;
      Maximiser.Maximum top =
          frame
              .maximiser(direction -> unbounded(frame, direction))
              .maximise(new double[frame.origin().length], Preconditioner.IDENTITY);
      if (DoubleStream.of(top.variances()).allMatch(variance -> variance > MIN_VARIANCE)) {
        return new Optimum(frame, top);
      }
      next = Whitening.at(frame.rowLogs(), frame.point(top.theta()));
    }
    throw Maximiser.unconverged();
  }

  /**
   * The rows' logs as a function of the free parameters, with no value where the others have none.
   */
  private UnaryOperator<double[]> guarded(FamilyLikelihood likelihood) {
    return coordinates -> {
      double[] point = point(coordinates);
      return IntStream.of(parameters.all()).allMatch(v -> Double.isFinite(point[v]))
          ? likelihood.rowLogs(point)
          : rows.points().stream().mapToDouble(_ -> Double.NEGATIVE_INFINITY).toArray();
    };
  }

  private double[] point(double[] coordinates) {
    return parameters.point(intercepts.plain(coordinates));
  }

  private double[] coordinates(double[] point) {
    return intercepts.centred(parameters.coordinates(point));
  }

  private static boolean isFinite(double[] rowLogs) {
    return Double.isFinite(Vectors.largest(rowLogs));
  }

  /** Starts near the pseudo-likelihood estimate. Values that were given come before those. */
  private Stream<double[]> starts(Given given, Budget budget) {
    for (int v : given.fixed()) {
      if (IntStream.of(parameters.free()).noneMatch(free -> free == v)) {
        throw Words.unknown(
            "free parameter", variables.get(v).name(), variables.names(parameters.free()));
      }
    }
    FamilyStart guess = new FamilyStart(set, rows, budget);
    List<double[]> plain = plain(given);
    Stream<double[]> fitted =
        plain.stream()
            .map(point -> guess.separately(point(point), parameters.all()))
            .map(point -> requireResiduals(guess, point))
            .flatMap(point -> roughly(guess, point).stream())
            .limit(1)
            .flatMap(frame -> weakened(frame.origin()));
    return given.fixed().length > 0
        ? Stream.concat(plain.stream(), fitted)
        : Stream.concat(fitted, plain.stream());
  }

  /** Starts that owe nothing to the data. */
  private List<double[]> plain(Given given) {
    return DoubleStream.of(0, 1, 0.1, -0.1, -1)
        .mapToObj(value -> {
          double[] point = new double[variables.size()];
          Arrays.setAll(point, v -> parameters.isPositive(v) ? 1 : value);
          return coordinates(FamilyRows.merged(given.point(), point));
        })
        .toList();
  }

  /** With no constraint to stop it, a normal that fits every row exactly has no least spread. */
  private double[] requireResiduals(FamilyStart guess, double[] point) {
    boolean free = parameters.free().length == parameters.all().length;
    OptionalInt spread = guess.vanishingSpread(point);
    if (free && spread.isPresent() && rows.points().stream().allMatch(rows::isComplete)) {
      throw new NoJointException(
          "there is no finite estimate: the mean fits every row to eight digits, so %s falls to 0; drop terms"
              .formatted(variables.get(spread.getAsInt()).name()));
    }
    return point;
  }

  /** Refuses an interaction of variables that have values together in no row. */
  private void requireSeenTogether() {
    Map<List<Integer>, Boolean> apart = new HashMap<>();
    BitSet unseen =
        onlyIn(modelled ->
            IntStream.of(modelled)
                .anyMatch(u ->
                    IntStream.of(modelled)
                        .anyMatch(
                            v -> apart.computeIfAbsent(List.of(u, v), _ -> rows.areApart(u, v)))));
    int[] free = IntStream.of(parameters.free()).filter(unseen::get).toArray();
    if (free.length > 0) {
      throw new NoJointException(
          "there is no estimate of %s, since no row has a value of each variable in the term; drop terms"
              .formatted(Words.list(variables.names(free))));
    }
  }

  /** The parameters that appear in some terms, and only in those whose modelled variables pass. */
  private BitSet onlyIn(Predicate<int[]> test) {
    BitSet passing = new BitSet();
    BitSet failing = new BitSet();
    for (Polynomial log : Expanded.of(set).terms()) {
      for (Term term : log.terms()) {
        int[] scope = term.monomial().variables();
        int[] modelled = IntStream.of(scope).filter(v -> !variables.get(v).covariate()).toArray();
        IntStream.of(scope).forEach((test.test(modelled) ? passing : failing)::set);
      }
    }
    passing.andNot(failing);
    return passing;
  }

  /** Every parameter, with its standard error by the delta method. */
  private Map<String, Fit.Estimate> estimates(Whitening frame, Maximiser.Maximum top) {
    double step = 1e-4;
    int size = top.theta().length;
    double[][] slopes = new double[variables.size()][size];
    for (int k = 0; k < size; k++) {
      for (int sign : new int[] {-1, 1}) {
        double[] moved = Vectors.add(top.theta().clone(), sign * step, Vectors.unit(size, k));
        double[] point = point(frame.point(moved));
        for (int v : parameters.all()) {
          slopes[v][k] += sign * point[v] / (2 * step);
        }
      }
    }
    double[] estimate = point(frame.point(top.theta()));
    Map<String, Fit.Estimate> estimates = new LinkedHashMap<>();
    for (int v : parameters.all()) {
      double variance = top.curvature().orElseThrow().variance(slopes[v]);
      estimates.put(variables.get(v).name(), new Fit.Estimate(estimate[v], Math.sqrt(variance)));
    }
    return estimates;
  }

  /** Names what a direction moves, each in lengths of its own axis. */
  private NoJointException unbounded(Whitening frame, double[] direction) {
    double[] step =
        Vectors.add(new double[direction.length], 1e-3 / Vectors.largest(direction), direction);
    double[] moved =
        Vectors.add(intercepts.plain(frame.point(step)), -1, intercepts.plain(frame.origin()));
    Arrays.setAll(moved, k -> moved[k] / frame.axes()[k][k]);
    return new NoJointException(
        "there is no finite estimate: the data do not determine %s; drop terms, or %s"
            .formatted(
                Words.list(Maximiser.involved(moved, variables.names(parameters.free()))),
                START_ADVICE));
  }
}
