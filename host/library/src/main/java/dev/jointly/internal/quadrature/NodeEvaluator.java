package dev.jointly.internal.quadrature;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.plan.ScaledLayout;
import dev.jointly.internal.engine.run.Sums;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.engine.schedule.CompiledGraph;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.engine.schedule.Engine;
import dev.jointly.internal.engine.schedule.Plan;
import dev.jointly.internal.quadrature.interval.CompletedPowers;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.Nodes;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/**
 * Sums an integrand over sets of nodes, all within one time limit. As a functional, it is log Z.
 */
final class NodeEvaluator implements Functional {
  /** What a refusal by the clock calls the work. */
  static final String SEARCH = "finding where the mass lies";

  final Integrand integrand;
  private final Algebra algebra;
  private final ContractionEngine engine;
  private final double negligibleLogWeight;
  private final double baseRoundingError;

  /** The integrand in the form in which it is evaluated. */
  private Integrand evaluated;

  private double roundingError;
  private double latestOperations;

  /** Whether the accuracy leaves no room for sums whose terms cancel. */
  private boolean strict;

  /**
   * Prepares the sums.
   *
   * @param negligibleLogWeight the log of a weight that cannot matter
   * @param roundingError the rounding of the terms and the nodes, at the modes
   * @param baseRoundingError the part of it that a search of the axes would not see
   */
  NodeEvaluator(
      Integrand integrand,
      Algebra algebra,
      ContractionEngine engine,
      double negligibleLogWeight,
      double roundingError,
      double baseRoundingError) {
    this.integrand = integrand;
    this.algebra = algebra;
    this.engine = engine.timed();
    this.negligibleLogWeight = negligibleLogWeight;
    this.baseRoundingError = baseRoundingError;
    evaluated = integrand;
    this.roundingError = roundingError;
  }

  /**
   * Measures rounding where searches found the mass, and completes powers if that saves digits
   * which the accuracy needs.
   */
  void measureRounding(MassBound massBound, double accuracy) {
    List<SearchedMass> searches = massBound.searches();
    double plain = searches.stream().mapToDouble(search -> search.roundingError(false)).sum();
    double completed = searches.stream().mapToDouble(search -> search.roundingError(true)).sum();
    boolean completes = plain > accuracy / 100 && completed < plain / 4;
    if (completes) {
      Polynomial terms = CompletedPowers.of(integrand.terms, algebra).orElse(integrand.terms);
      evaluated = new Integrand(integrand.variables, integrand.active, terms, integrand.tables);
    }
    roundingError =
        Math.max(
            massBound.isComplete() ? baseRoundingError : roundingError,
            completes ? completed : plain);
  }

  /** Nodes for each active variable: a finite one's levels, and for each axis what is asked. */
  Nodes[] nodes(Function<Axis, Nodes> ofAxis) {
    Nodes[] nodes = new Nodes[integrand.active.length];
    for (int i = 0; i < nodes.length; i++) {
      int v = integrand.active[i];
      nodes[i] =
          integrand
              .axis(v)
              .map(ofAxis)
              .orElseGet(() -> Nodes.ofLevels(integrand.variables.levels()[v]));
    }
    return nodes;
  }

  /** The index of a variable among the active ones. */
  int indexOf(int variable) {
    return Arrays.binarySearch(integrand.active, variable);
  }

  Tabulation tabulation(Nodes[] nodes) {
    return new Tabulation(evaluated, nodes, engine.maxBytes(), this::requireTime);
  }

  FactorGraph graph(Nodes[] nodes) {
    double logStates = Arrays.stream(nodes).mapToDouble(own -> Math.log(own.size())).sum();
    double constant = evaluated.constant - integrand.constant;
    FactorGraph graph = tabulation(nodes).graph(negligibleLogWeight - constant - logStates);
    return new FactorGraph(graph.levels(), graph.factors(), constant);
  }

  /**
   * Sets the accuracy that later sums serve. A sum that is split may lose twice its stated limit.
   */
  void aimAt(double accuracy) {
    strict = accuracy < 8 * ScaledLayout.MAX_ERROR;
  }

  Plan plan(Nodes[] nodes, Goal goal) {
    return engine.plan(graph(nodes), goal);
  }

  double latestOperations() {
    return latestOperations;
  }

  @Override
  public QuadratureEstimate evaluate(Nodes[] nodes, boolean marginals) {
    return estimate(nodes, sum(graph(nodes), marginals ? Goal.MARGINALS : Goal.LOG_Z));
  }

  QuadratureEstimate estimate(Nodes[] nodes, Engine.Answer answer) {
    Sums sums = answer.sums();
    return estimate(nodes, sums.logZ(), answer.error(), answer.backend(), sums.marginals());
  }

  QuadratureEstimate estimate(
      Nodes[] nodes, double logZ, double error, String backend, double[][] marginals) {
    if (logZ == Double.NEGATIVE_INFINITY) {
      throw new NoAnswerException("the density is 0 at every node");
    }
    double[] none = {};
    return new QuadratureEstimate(
        nodes, logZ, error + roundingError, backend, marginals, none, none);
  }

  /** Plans the marginals of a graph's tables, and fails if there is no time left for them. */
  CompiledGraph compile(GraphStructure structure) {
    CompiledGraph graph = CompiledGraph.of(structure, engine);
    graph = strict ? graph.withoutCancellation() : graph;
    admit(graph.plan(true));
    return graph;
  }

  long maxBytes() {
    return engine.maxBytes();
  }

  Engine.Answer sum(FactorGraph graph, Goal goal) {
    Plan plan = engine.plan(graph, goal);
    admit(plan);
    return engine.run(strict ? plan.withoutCancellation() : plan);
  }

  private void admit(Plan plan) {
    if (!integrand.axes.isEmpty()) {
      requireTime(plan);
    }
    latestOperations = plan.work().operations();
  }

  /** Fails if a sum would not fit in the time that is left. */
  void requireTime(Plan plan) {
    requireTime(
        "a sum of " + Amounts.count(plan.work().operations()) + " operations",
        plan.choice().predicted());
  }

  private void requireTime(String work, double seconds) {
    engine.context().deadline().admit(work, seconds);
  }

  void checkLimits() {
    engine.context().checkLimits(SEARCH);
  }
}
