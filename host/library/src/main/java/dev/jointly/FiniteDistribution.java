package dev.jointly;

import dev.jointly.internal.compatibility.Assembler;
import dev.jointly.internal.compatibility.Assembly;
import dev.jointly.internal.compiled.GraphTables;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.run.Sums;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.engine.schedule.Engine;
import dev.jointly.internal.engine.schedule.RoundingError;
import dev.jointly.internal.engine.strip.Strip;
import dev.jointly.internal.engine.strip.StripSum;
import dev.jointly.internal.files.Places;
import dev.jointly.internal.model.Memo;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.montecarlo.FiniteTarget;
import dev.jointly.internal.montecarlo.TargetDensity;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.IntFunction;

/**
 * A joint over finite variables, of which each question is one sum.
 *
 * @param strip the same joint as a strip, whose log Z needs no assembly
 */
record FiniteDistribution(Memo<Assembly> assembled, Optional<Strip> strip) implements Distribution {
  private record Summed(Sums sums, LogZ logZ) {}

  Assembly assembly() {
    return assembled.get();
  }

  @Override
  public Variables variables() {
    return assembly().variables();
  }

  @Override
  public Given given() {
    return assembly().given();
  }

  @Override
  public Normalised normalise(ContractionEngine engine) {
    long start = System.nanoTime();
    LogZ logZ =
        stripSum(engine)
            .flatMap(sum -> sum.logZ(engine.progress(sum.choice().predicted())))
            .map(at -> logZ(at.logZ(), at.error(), at.backend(), start))
            .orElseGet(() -> sum(Goal.LOG_Z, engine).logZ);
    return new Normalised(logZ, logZ.value());
  }

  @Override
  public Marginals marginals(ContractionEngine engine) {
    Summed summed = sum(Goal.MARGINALS, engine);
    return Marginals.of(variables(), assembly().free(), summed.sums.marginals(), summed.logZ);
  }

  @Override
  public Grid grid(int[] kept, int points, ContractionEngine engine) {
    List<Integer> places =
        Arrays.stream(kept).mapToObj(v -> Arrays.binarySearch(assembly().free(), v)).toList();
    Summed summed = sum(Goal.margin(places), engine);
    return new Grid(
        places.stream().map(assembly()::variable).toList(), summed.sums.margin(), summed.logZ);
  }

  @Override
  public double logKernel(double[] point, ContractionEngine engine) {
    int[] state = new int[assembly().free().length];
    Arrays.setAll(state, i -> (int) point[assembly().free()[i]]);
    return assembly().graph().logWeight(state);
  }

  @Override
  public double[] logMarginalKernels(
      double[][] points, double logMass, IntFunction<String> place, ContractionEngine engine) {
    requireProbabilities(logMass);
    return new GraphTables(assembly().graph(), engine).logMasses(evidence(points));
  }

  @Override
  public double[][][] conditionalMargins(
      double[][] points, IntFunction<String> place, ContractionEngine engine) {
    int[] free = assembly().free();
    double[][][] posteriors =
        new GraphTables(assembly().graph(), engine).posteriors(evidence(points));
    double[][][] margins = new double[points.length][variables().size()][];
    for (int row = 0; row < points.length; row++) {
      for (int i = 0; i < free.length; i++) {
        double[] posterior = posteriors[row][i];
        if (posterior.length > 0 && !(Arrays.stream(posterior).sum() > 0)) {
          throw Places.at(
              place.apply(row), Assembler.impossible(variables(), new Given(points[row])));
        }
        margins[row][free[i]] = posterior;
      }
    }
    return margins;
  }

  private int[][] evidence(double[][] points) {
    int[] free = assembly().free();
    int[][] evidence = new int[points.length][free.length];
    for (int row = 0; row < points.length; row++) {
      for (int i = 0; i < free.length; i++) {
        double level = points[row][free[i]];
        evidence[row][i] = Double.isNaN(level) ? -1 : (int) level;
      }
    }
    return evidence;
  }

  @Override
  public PairwiseMarginals pairwiseMarginals(ContractionEngine engine) {
    long start = System.nanoTime();
    GraphTables.PairMarginals found =
        new GraphTables(assembly().graph(), engine)
            .pairMarginals()
            .orElseThrow(() -> Assembler.impossible(variables(), given()));
    requireProbabilities(found.sum().logZ());
    LogZ logZ = logZ(found.sum().logZ(), found.sum().error(), found.sum().backend(), start);
    return PairwiseMarginals.of(
        Marginals.of(variables(), assembly().free(), found.singles(), logZ),
        i -> assembly().variable(i),
        found.pairs(),
        found.entropy());
  }

  @Override
  public Draws sample(int count, long seed, ContractionEngine engine) {
    Engine.Answer answer =
        engine.run(engine.plan(assembly().graph(), Goal.DRAWS).drawing(count, seed));
    if (answer.sums().logZ() == Double.NEGATIVE_INFINITY) {
      throw Assembler.impossible(variables(), given());
    }
    requireProbabilities(answer.sums().logZ());
    return Draws.ofLevels(free(), answer.draws(), count, Draws.Method.EXACT);
  }

  @Override
  public boolean suitsParticles(ContractionEngine engine) {
    return assembly().graph().factors().stream().noneMatch(Factor::hasZero);
  }

  @Override
  public TargetDensity particles(ContractionEngine engine) {
    if (assembly().graph().logConstant() == Double.NEGATIVE_INFINITY) {
      throw Assembler.impossible(variables(), given());
    }
    return FiniteTarget.of(assembly().graph(), engine.context());
  }

  @Override
  public Normalised normalised(double logMass, ContractionEngine engine) {
    return new Normalised(logZ(logMass, Math.ulp(logMass), "", System.nanoTime()), logMass);
  }

  @Override
  public PlanReport plan(Goal goal, ContractionEngine engine) {
    Optional<StripSum> sum = goal.equals(Goal.LOG_Z) ? stripSum(engine) : Optional.empty();
    if (sum.isPresent()) {
      return PlanReport.of(sum.get(), variables().names(assembly().free()), engine.maxSeconds());
    }
    return PlanReport.of(
        engine.plan(assembly().graph(), goal),
        variables().names(assembly().free()),
        engine.maxSeconds());
  }

  /** The plan of the strip, if there is one and it suits the engine. */
  private Optional<StripSum> stripSum(ContractionEngine engine) {
    return strip.flatMap(own -> StripSum.plan(own, engine));
  }

  private Summed sum(Goal goal, ContractionEngine engine) {
    long start = System.nanoTime();
    Summed summed = summed(engine.run(engine.plan(assembly().graph(), goal)), start);
    if (goal.marginals() || !goal.kept().isEmpty()) {
      requireProbabilities(summed.logZ.value());
    }
    return summed;
  }

  /** The weight at y⁰ can cancel a large sum in log Z, but not in the tables. */
  void requireProbabilities(double logZ) {
    RoundingError.requireProbabilities(logZ);
    RoundingError.requireProbabilities(logZ - assembly().graph().logConstant());
  }

  /** Log Z from the answer to a plan of the graph, which was begun at this time. */
  LogZ logZ(Engine.Answer answer, long start) {
    return summed(answer, start).logZ;
  }

  private Summed summed(Engine.Answer answer, long start) {
    double value = answer.sums().logZ();
    if (value == Double.NEGATIVE_INFINITY) {
      throw Assembler.impossible(variables(), given());
    }
    return new Summed(answer.sums(), logZ(value, answer.error(), answer.backend(), start));
  }

  LogZ logZ(double value, double error, String backend, long start) {
    return new LogZ(
        value,
        error,
        LogZ.Method.EXACT,
        strip.isPresent()
            ? OptionalDouble.of(value + strip.get().logConditionalsAtZero())
            : assembly().logDenominator(value),
        new LazyMap<>(() -> assembly().referenceLevels()),
        Map.of(),
        backend,
        Units.secondsSince(start));
  }
}
