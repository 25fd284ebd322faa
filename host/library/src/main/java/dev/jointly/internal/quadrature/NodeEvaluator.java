package dev.jointly.internal.quadrature;

import dev.jointly.error.NoAnswerException;
import dev.jointly.error.TooCostlyException;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.Amounts;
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

/** Sums an integrand over sets of nodes, all within one limit on time. It asks for log Z alone. */
final class NodeEvaluator implements Functional {
  final Integrand integrand;
  private final Algebra algebra;
  private final TimedEngine engine;
  private final double floor;
  private final double leastNoise;

  /** The integrand in the form in which it is evaluated. */
  private Integrand evaluated;

  private double noise;
  private double latestOperations;

  /**
   * Prepares the sums.
   *
   * @param floor the log of a weight that cannot matter
   * @param noise the rounding of the terms and the nodes, at the modes
   * @param leastNoise the part of it that a search of the axes would not see
   */
  NodeEvaluator(
      Integrand integrand,
      Algebra algebra,
      ContractionEngine engine,
      double floor,
      double noise,
      double leastNoise) {
    this.integrand = integrand;
    this.algebra = algebra;
    this.engine = TimedEngine.of(engine);
    this.floor = floor;
    this.leastNoise = leastNoise;
    evaluated = integrand;
    this.noise = noise;
  }

  /**
   * Measures rounding where searches found the mass, and completes powers if that saves digits
   * which the accuracy needs.
   */
  void measureNoise(MassBound coverage, double accuracy) {
    List<SearchedMass> searches = coverage.searches();
    double plain = searches.stream().mapToDouble(search -> search.noise(false)).sum();
    double completed = searches.stream().mapToDouble(search -> search.noise(true)).sum();
    boolean completes = plain > accuracy / 100 && completed < plain / 4;
    if (completes) {
      Polynomial terms = CompletedPowers.of(integrand.terms, algebra).orElse(integrand.terms);
      evaluated = new Integrand(integrand.variables, integrand.active, terms, integrand.tables);
    }
    noise = Math.max(coverage.isComplete() ? leastNoise : noise, completes ? completed : plain);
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

  /** The place of a variable among the active ones. */
  int place(int variable) {
    return Arrays.binarySearch(integrand.active, variable);
  }

  Tabulation tabulation(Nodes[] nodes) {
    return new Tabulation(evaluated, nodes, engine.maxBytes(), this::admit);
  }

  FactorGraph graph(Nodes[] nodes) {
    double logStates = Arrays.stream(nodes).mapToDouble(own -> Math.log(own.size())).sum();
    double constant = evaluated.constant - integrand.constant;
    FactorGraph graph = tabulation(nodes).graph(floor - constant - logStates);
    return new FactorGraph(graph.levels(), graph.factors(), constant);
  }

  Plan plan(Nodes[] nodes, Goal goal) {
    return engine.plan(graph(nodes), goal);
  }

  double latestOperations() {
    return latestOperations;
  }

  @Override
  public QuadratureEstimate read(Nodes[] nodes, boolean shares) {
    return reading(nodes, sum(graph(nodes), shares ? Goal.MARGINALS : Goal.LOG_Z));
  }

  QuadratureEstimate reading(Nodes[] nodes, Engine.Answer answer) {
    if (answer.sums().logZ() == Double.NEGATIVE_INFINITY) {
      throw new NoAnswerException("the density is 0 at every node");
    }
    return new QuadratureEstimate(
        nodes,
        answer.sums().logZ(),
        answer.error() + noise,
        answer.backend(),
        answer.sums().marginals(),
        new double[0],
        new double[0]);
  }

  Engine.Answer sum(FactorGraph graph, Goal goal) {
    Plan plan = engine.plan(graph, goal);
    if (!integrand.axes.isEmpty()) {
      admit(plan);
    }
    latestOperations = plan.work().operations();
    return engine.run(plan);
  }

  /** Fails if a sum would not fit in the time that is left. */
  void admit(Plan plan) {
    admit(
        "a sum of " + Amounts.count(plan.work().operations()) + " operations",
        plan.choice().predicted());
  }

  private void admit(String work, double seconds) {
    if (seconds > secondsLeft()) {
      String limit = Amounts.time(engine.maxSeconds());
      throw new TooCostlyException(
          seconds > engine.maxSeconds()
              ? "that takes %s, about %s, and the limit is %s; raise --max-time"
                  .formatted(work, Amounts.time(seconds), limit)
              : "the limit of %s leaves no time for %s; raise --max-time".formatted(limit, work));
    }
  }

  void checkLimits() {
    engine.checkLimits();
  }

  private double secondsLeft() {
    return engine.maxSeconds() - engine.secondsSpent();
  }
}
