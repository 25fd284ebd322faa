package dev.jointly;

import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.montecarlo.TargetDensity;
import dev.jointly.internal.quadrature.ConditionedRows;
import dev.jointly.internal.quadrature.Integral;
import dev.jointly.internal.symbolic.expression.ExpressionWriter;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A joint in which some variables range over numbers. */
record IntegratedDistribution(Variables variables, Given given, Integral integral)
    implements Distribution {
  @Override
  public Normalised normalise(ContractionEngine engine) {
    long start = System.nanoTime();
    Integral.Normaliser normaliser = integral.normaliser(engine);
    return new Normalised(logZ(normaliser, engine, start), normaliser.logMass());
  }

  @Override
  public Marginals marginals(ContractionEngine engine) {
    long start = System.nanoTime();
    Integral.Margins margins = integral.margins(engine);
    return Marginals.of(
        variables, given.free(), margins.values(), logZ(margins.normaliser(), engine, start));
  }

  @Override
  public void requireMoments(ContractionEngine engine) {
    integral.requireMoments(engine);
  }

  @Override
  public Grid grid(int[] kept, int points, ContractionEngine engine) {
    long start = System.nanoTime();
    Integral.Grid surface = integral.grid(kept, points, engine);
    List<Variable> axes = new ArrayList<>();
    for (int k = 0; k < kept.length; k++) {
      Variable variable = variables.get(kept[k]);
      List<String> places =
          Arrays.stream(surface.points().get(k)).mapToObj(ExpressionWriter::number).toList();
      axes.add(
          variable.isFinite() ? variable : new Variable(variable.name(), Levels.of(places), false));
    }
    return new Grid(axes, surface.densities(), logZ(surface.normaliser(), engine, start));
  }

  @Override
  public double logKernel(double[] point, ContractionEngine engine) {
    return integral.logKernel(point, engine);
  }

  @Override
  public double[] logMarginalKernels(
      double[][] points, double logMass, IntFunction<String> place, ContractionEngine engine) {
    return new ConditionedRows(integral, points, place).logMarginalKernels(logMass, engine);
  }

  @Override
  public double[][][] conditionalMargins(
      double[][] points, IntFunction<String> place, ContractionEngine engine) {
    return new ConditionedRows(integral, points, place).margins(engine);
  }

  @Override
  public PairwiseMarginals pairwiseMarginals(ContractionEngine untimed) {
    ContractionEngine engine = untimed.timed();
    Marginals marginals = marginals(engine);
    Integral.Pairs pairs = integral.pairs(engine);
    Map<int[], double[]> tables = new TreeMap<>(Arrays::compare);
    for (int k = 0; k < pairs.scopes().size(); k++) {
      tables.put(pairs.scopes().get(k), pairs.tables().get(k));
    }
    return PairwiseMarginals.of(
        marginals, variables::get, tables, integral.entropy(engine).value());
  }

  @Override
  public Draws sample(int count, long seed, ContractionEngine engine) {
    Integral.Sample drawn = integral.draw(count, seed, engine);
    return Draws.ofValues(
        free(),
        drawn.columns(),
        count,
        drawn.exact() ? Draws.Method.EXACT : Draws.Method.QUADRATURE,
        drawn.error());
  }

  @Override
  public TargetDensity particles(ContractionEngine engine) {
    return integral.particles(engine);
  }

  @Override
  public Normalised normalised(double logMass, ContractionEngine engine) {
    Integral.Normaliser normaliser = integral.normaliser(logMass, engine);
    return new Normalised(logZ(normaliser, engine, System.nanoTime()), normaliser.logMass());
  }

  @Override
  public PlanReport plan(Goal goal, ContractionEngine engine) {
    Integral.SumPlan outline = integral.plan(goal, engine);
    return PlanReport.of(outline.plan(), variables.names(outline.variables()), engine.maxSeconds());
  }

  private LogZ logZ(Integral.Normaliser normaliser, ContractionEngine engine, long start) {
    OptionalDouble densities = integral.logDensitiesAtReference(engine);
    int[] modelled =
        IntStream.range(0, variables.size()).filter(v -> !variables.get(v).covariate()).toArray();
    return new LogZ(
        normaliser.logZ(),
        normaliser.error(),
        normaliser.exact() ? LogZ.Method.EXACT : LogZ.Method.QUADRATURE,
        densities.stream().map(sum -> normaliser.logZ() + sum).findFirst(),
        new LazyMap<>(() -> variables.values(given.free(), integral.joint().reference())),
        integral
            .joint()
            .assembly()
            .map(point -> variables.values(modelled, point))
            .orElse(Map.of()),
        normaliser.backend(),
        Units.secondsSince(start));
  }
}
