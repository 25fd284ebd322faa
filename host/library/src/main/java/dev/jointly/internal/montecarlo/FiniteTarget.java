package dev.jointly.internal.montecarlo;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** A finite graph without zeros. Each component of its base has independent variables. */
public final class FiniteTarget implements TargetDensity {
  /** Interactions that add up to no more than this make no barrier between modes. */
  private static final double WEAK_INTERACTION = 2;

  /**
   * What does not depend on the base.
   *
   * @param couplings from the uniform distribution, if the heat bath suits the graph
   */
  private record Shared(
      FactorGraph graph,
      Conditionals conditionals,
      Interactions interactions,
      List<int[]> blocks,
      Optional<Couplings> couplings,
      ExecutionContext context) {
    void checkLimits() {
      PopulationRunner.checkLimits(context);
    }
  }

  private final Shared shared;
  private final List<ProductDistribution> base;
  private final Optional<Couplings> couplings;

  private FiniteTarget(Shared shared, List<ProductDistribution> base) {
    this.shared = shared;
    this.base = base;
    couplings = shared.couplings.map(own -> own.from(base));
  }

  /**
   * The fastest target for a graph.
   *
   * @throws ImpossibleStatesException if it has zeros
   */
  public static TargetDensity of(FactorGraph graph, ExecutionContext context) {
    ImpossibleStatesException.requireNone(graph.factors());
    int[] levels = graph.levels();
    Runnable checkLimits = () -> PopulationRunner.checkLimits(context);
    checkLimits.run();
    Interactions interactions = new Interactions(graph, checkLimits);
    Optional<Couplings> couplings =
        Couplings.applyTo(graph)
            ? Optional.of(Couplings.of(graph, context.hostKernels(true), checkLimits))
            : Optional.empty();
    return new FiniteTarget(
        new Shared(
            graph,
            Conditionals.of(graph),
            interactions,
            Communities.of(levels.length, interactions.scopes, interactions.strengths, checkLimits),
            couplings,
            context),
        List.of(
            couplings
                .map(own -> TemperedMeanField.of(own.sites(), checkLimits))
                .orElseGet(() -> ProductDistribution.uniform(levels))));
  }

  /** The connected components, whose modes would otherwise multiply. Mild ones share a part. */
  @Override
  public List<TargetDensity.Part> parts() {
    int[] labels =
        Communities.joined(levels().length, Conditionals.scopes(shared.graph), _ -> true);
    double[] totals = new double[labels.length];
    for (int i = 0; i < shared.interactions.scopes.length; i++) {
      totals[labels[shared.interactions.scopes[i][0]]] += shared.interactions.strengths[i];
    }
    int mildLabel =
        Arrays.stream(labels)
            .filter(root -> totals[root] <= WEAK_INTERACTION)
            .findFirst()
            .orElse(0);
    Arrays.setAll(labels, v -> totals[labels[v]] <= WEAK_INTERACTION ? mildLabel : labels[v]);
    List<int[]> sets = Communities.sets(labels);
    if (sets.size() <= 1) {
      return TargetDensity.super.parts();
    }
    int[] local = new int[labels.length];
    int[] partOf = new int[labels.length];
    List<List<Factor>> factors = new ArrayList<>();
    for (int[] set : sets) {
      for (int i = 0; i < set.length; i++) {
        local[set[i]] = i;
        partOf[set[i]] = factors.size();
      }
      factors.add(new ArrayList<>());
    }
    for (Factor factor : shared.graph.factors()) {
      int[] scope = factor.variables();
      factors
          .get(scope.length == 0 ? 0 : partOf[scope[0]])
          .add(new Factor(Arrays.stream(scope).map(v -> local[v]).toArray(), factor.logValues()));
    }
    List<TargetDensity.Part> parts = new ArrayList<>();
    for (int[] set : sets) {
      FactorGraph graph =
          new FactorGraph(
              Arrays.stream(set).map(v -> levels()[v]).toArray(),
              factors.get(parts.size()),
              parts.isEmpty() ? shared.graph.logConstant() : 0);
      parts.add(new TargetDensity.Part(of(graph, shared.context), set));
    }
    return parts;
  }

  @Override
  public Population create(SplittableRandom random) {
    return couplings.isPresent()
        ? new IsingParticles(couplings.get(), random)
        : new TableParticles(shared.conditionals, base, random);
  }

  @Override
  public int components() {
    return base.size();
  }

  @Override
  public List<double[]> starts(List<double[]> typical, SplittableRandom random) {
    Population uniform =
        new FiniteTarget(shared, List.of(ProductDistribution.uniform(levels()))).create(random);
    List<double[]> perturbed =
        Perturbations.of(
            shared.conditionals,
            shared.interactions.totals(),
            typical,
            random,
            shared::checkLimits);
    return FiniteModeSearch.starts(
        uniform, levels(), shared.interactions, perturbed, random, shared::checkLimits);
  }

  @Override
  public List<int[]> blocks() {
    return shared.blocks;
  }

  @Override
  public TargetDensity withComponentsAt(List<double[]> states) {
    return new FiniteTarget(
        shared, BaseExtension.extend(base, states, state -> meanField(state).fit()));
  }

  @Override
  public TargetDensity.Bounds bounds(double[] state) {
    MeanField field = meanField(state);
    double logWeight =
        shared.graph.logWeight(Arrays.stream(state).mapToInt(level -> (int) level).toArray());
    return new TargetDensity.Bounds(field.lowerBound(), logWeight - field.logDensityAtStart(state));
  }

  private MeanField meanField(double[] state) {
    return new MeanField(shared.conditionals, state, shared::checkLimits);
  }

  @Override
  public int[] levels() {
    return shared.graph.levels();
  }

  @Override
  public double sweepSeconds() {
    double own =
        couplings.isPresent()
            ? couplings.get().sweepSeconds()
            : Population.SIZE
                * IntStream.range(0, levels().length)
                    .mapToDouble(v ->
                        2e-8 * levels()[v]
                            + 5e-9 * shared.conditionals.factorsOf()[v].length
                            + 1e-9 * base.size())
                    .sum();
    return own + Particles.overheadSeconds(base.size());
  }

  @Override
  public boolean onVectors() {
    return couplings.filter(Couplings::onVectors).isPresent();
  }
}
