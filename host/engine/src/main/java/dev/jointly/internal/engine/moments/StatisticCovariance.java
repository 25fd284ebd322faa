package dev.jointly.internal.engine.moments;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.graph.SufficientStatistics;
import dev.jointly.internal.engine.plan.Orderings;
import dev.jointly.internal.engine.plan.PlanLimits;
import dev.jointly.internal.engine.plan.Work;
import dev.jointly.internal.engine.schedule.CompiledGraph;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.engine.schedule.Plan;
import dev.jointly.internal.engine.schedule.RoundingError;
import dev.jointly.kernels.Workspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The covariance of a log-linear model's sufficient statistics, which is the Hessian of log Z.
 * Every method is exact. They are tried in the order of their cost at the planner's fixed rates, so
 * the bits depend on neither timing nor threads.
 */
public final class StatisticCovariance {
  /**
   * The methods. The first two give up if the weights are too far apart or the memory too small,
   * and the first also if a statistic is almost constant.
   */
  public enum Method {
    /**
     * Forward-over-reverse differentiation of a sweep, for a few statistics on a binary lattice.
     */
    TRANSFER_CHAIN,
    /** Five matrix products, for a dense binary network. */
    FOURTH_MOMENTS,
    /** Pairwise marginals given each state of a few variables, for the same. */
    CONDITIONING,
    /** One gradient of a wider graph for each statistic. */
    SIZE_BIASING,
    /** One gradient for each statistic in each factor. */
    TILTING
  }

  /** A covariance matrix, and the method that gave it. */
  public record Result(double[][] matrix, Method method) {}

  private record Candidate(Method method, double cost, Supplier<Optional<double[][]>> run) {}

  /** What a message about the time limit calls this work. */
  static final String WORK = "the Hessian of log Z";

  /** So few gradients are not worth looking for another method. */
  private static final int FEW_PASSES = 16;

  /** Statistics are spread when they have so many parts each. */
  private static final int SPREAD = 8;

  /** What a gradient costs, in sums for log Z. */
  private static final double GRADIENT = 3;

  /** The least that size biasing costs for a statistic, in gradients. */
  private static final double WIDENING = 8;

  /** Past this, {@link FourthMoments} would run too long without a checkpoint. */
  private static final int MAX_UNSAVED_VARIABLES = 34;

  /** The same on a device, which is some hundreds of times as fast. */
  private static final int MAX_UNSAVED_ON_DEVICE = 42;

  private static final int MAX_DENSE_VARIABLES = 62;

  private final CompiledGraph graph;
  private final ContractionEngine engine;
  private final double[] logValues;
  private final SufficientStatistics statistics;
  private final List<Candidate> candidates = new ArrayList<>();

  /** One gradient's cost at the planner's rates, and its predicted time. */
  private double gradientCost = 1;

  private double gradientSeconds;

  /** Plans the covariance at some log values. */
  public StatisticCovariance(CompiledGraph graph, double[] logValues, SufficientStatistics x) {
    this.graph = graph;
    this.logValues = logValues;
    engine = graph.engine().timed();
    statistics = x;
    double tilts = FactorTilting.passes(graph.structure(), x);
    if (tilts > FEW_PASSES) {
      Plan plan = graph.plan(true);
      gradientCost = Math.max(plan.work().cost(), Double.MIN_NORMAL);
      gradientSeconds = plan.choice().repeated();
      boolean spread = tilts > (double) SPREAD * x.parameters();
      if (Monomials.span(graph.structure(), logValues)) {
        offerBinary(new Monomials(graph.structure()), spread, plan.limits());
      }
      if (spread) {
        offer(Method.SIZE_BIASING, WIDENING * x.parameters() * gradientCost, () -> sizeBias(tilts));
      }
    }
    offer(Method.TILTING, tilts * gradientCost, () -> Optional.of(tilt()));
    candidates.sort(Comparator.comparingDouble(Candidate::cost));
  }

  /** The covariance at some log values. It is zero if no state is possible. */
  public static double[][] of(CompiledGraph graph, double[] logValues, SufficientStatistics x) {
    return new StatisticCovariance(graph, logValues, x).compute().matrix();
  }

  /** About how many gradients it costs. */
  public double passes() {
    return candidates.getFirst().cost / gradientCost;
  }

  /**
   * Computes it.
   *
   * @throws NoAnswerException if it is past a limit
   */
  public Result compute() {
    if (RoundingError.canLoseProbabilities(graph.structure(), logValues)) {
      RoundingError.requireProbabilities(graph.logZ(logValues).logZ());
    }
    return compute(candidates);
  }

  /** By one method alone, or nothing if that does not apply or gives up. */
  public Optional<double[][]> compute(Method method) {
    return candidates.stream()
        .filter(candidate -> candidate.method == method)
        .findAny()
        .flatMap(this::run);
  }

  private Result compute(List<Candidate> left) {
    return run(left.getFirst())
        .map(matrix -> new Result(matrix, left.getFirst().method))
        .orElseGet(() -> compute(left.subList(1, left.size())));
  }

  private Optional<double[][]> run(Candidate candidate) {
    engine.context().deadline().admit(WORK, candidate.cost / gradientCost * gradientSeconds);
    return candidate.run.get().map(StatisticCovariance::symmetrise);
  }

  /** The variance of a constant statistic may have been rounded to below 0. */
  private static double[][] symmetrise(double[][] matrix) {
    for (int k = 0; k < matrix.length; k++) {
      matrix[k][k] = Math.max(matrix[k][k], 0);
      for (int l = 0; l < k; l++) {
        matrix[k][l] = (matrix[k][l] + matrix[l][k]) / 2;
        matrix[l][k] = matrix[k][l];
      }
    }
    return matrix;
  }

  private void offer(Method method, double cost, Supplier<Optional<double[][]>> run) {
    candidates.add(new Candidate(method, cost, run));
  }

  private void offerBinary(Monomials monomials, boolean spread, PlanLimits limits) {
    int variables = monomials.variables();
    boolean device = limits.device();
    long bytes = Math.min(engine.maxBytes(), limits.maxBytes());
    long room = (bytes - Workspace.SCRATCH_BYTES) / Double.BYTES - Workspace.ALIGNMENT;
    if (spread && variables > 0) {
      Orderings.sweep(monomials.levels(), monomials.scopes())
          .ifPresent(columns -> {
            TransferChain chain = new TransferChain(monomials, columns, logValues, statistics);
            ChainCovariance method = new ChainCovariance(chain, room);
            Work work = method.work();
            if (method.entries() <= room) {
              offer(
                  Method.TRANSFER_CHAIN,
                  work.cost(),
                  () -> onKernels(work, method.entries(), w -> method.covariance(w, this::poll)));
            }
          });
    }
    if (variables == 0 || variables > MAX_DENSE_VARIABLES) {
      return;
    }
    double[] coefficients = monomials.coefficients(logValues);
    if (variables <= (device ? MAX_UNSAVED_ON_DEVICE : MAX_UNSAVED_VARIABLES)
        && FourthMoments.inRange(coefficients)) {
      offer(
          Method.FOURTH_MOMENTS,
          new FourthMoments(monomials.form(coefficients), variables, room, device).work().cost(),
          () ->
              monomials.covariance(
                  logValues, statistics, c -> fourthMoments(monomials, c, room, device)));
    }
    offer(
        Method.CONDITIONING,
        GRADIENT * ConditionedMoments.sums(variables).cost(),
        () ->
            monomials.covariance(
                logValues,
                statistics,
                c -> Optional.of(ConditionedMoments.means(monomials.form(c), variables, engine))));
  }

  private Optional<double[]> fourthMoments(
      Monomials monomials, double[] coefficients, long room, boolean device) {
    if (!FourthMoments.inRange(coefficients)) {
      return Optional.empty();
    }
    FourthMoments method =
        new FourthMoments(monomials.form(coefficients), monomials.variables(), room, device);
    return onKernels(
        method.work(), method.entries(), w -> Optional.of(method.means(w, this::poll)));
  }

  private void poll() {
    engine.context().checkLimits(WORK);
  }

  private <T> Optional<T> onKernels(
      Work work, long entries, Function<Workspace, Optional<T>> kernels) {
    List<T> result = new ArrayList<>(1);
    engine.runKernels(
        work,
        choice -> {
          long cap = Math.min(engine.maxBytes(), choice.backend().capacity());
          if (Workspace.leastBytes(entries) <= cap) {
            try (Workspace workspace = choice.open(entries, cap)) {
              kernels.apply(workspace).ifPresent(result::add);
            }
          }
        });
    return result.stream().findAny();
  }

  private CompiledGraph untied(UntiedModel model) {
    GraphStructure own = graph.structure();
    boolean same = Arrays.equals(own.tables(), model.structure.tables());
    for (int table = 0; table < own.tableCount(); table++) {
      same &= !own.isSymmetric(table);
    }
    return same ? graph : CompiledGraph.of(model.structure, engine);
  }

  private double[][] tilt() {
    UntiedModel model = new UntiedModel(graph.structure(), logValues, statistics);
    return FactorTilting.covariance(model, untied(model), engine.context());
  }

  /** Gives up if the wider graph has no plan, or one that costs more than so many tilts. */
  private Optional<double[][]> sizeBias(double tilts) {
    UntiedModel model = new UntiedModel(graph.structure(), logValues, statistics);
    return Orderings.elimination(model.structure.levels(), model.structure.scopes())
        .map(order -> new SizeBiasing(model, order, engine))
        .filter(method -> method.cost() * model.statistics() < tilts * gradientCost)
        .map(method ->
            method.covariance(untied(model).logZAndMarginals(model.logValues).marginals()));
  }
}
