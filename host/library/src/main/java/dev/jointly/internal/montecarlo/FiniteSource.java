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
public final class FiniteSource implements Population.Source {
  /** Interactions that add up to no more than this make no barrier between modes. */
  private static final double MILD = 2;

  /**
   * What does not depend on the base.
   *
   * @param couplings from the uniform distribution, if the heat bath suits the graph
   */
  private record Target(
      FactorGraph graph,
      Conditionals conditionals,
      Interactions interactions,
      List<int[]> blocks,
      Optional<Couplings> couplings,
      ExecutionContext context) {}

  private final Target target;
  private final List<ProductDistribution> base;
  private final Optional<Couplings> couplings;

  private FiniteSource(Target target, List<ProductDistribution> base) {
    this.target = target;
    this.base = base;
    couplings = target.couplings.map(own -> own.from(base));
  }

  /**
   * The fastest source for a graph.
   *
   * @throws ImpossibleStatesException if it has zeros
   */
  public static Population.Source of(FactorGraph graph, ExecutionContext context) {
    ImpossibleStatesException.requireNone(graph.factors());
    int[] levels = graph.levels();
    Interactions interactions = new Interactions(graph);
    Optional<Couplings> couplings =
        Couplings.suit(graph)
            ? Optional.of(Couplings.of(graph, context.hostKernels(true)))
            : Optional.empty();
    return new FiniteSource(
        new Target(
            graph,
            Conditionals.of(graph),
            interactions,
            Communities.of(levels.length, interactions.scopes, interactions.strengths),
            couplings,
            context),
        List.of(
            couplings
                .map(own -> TemperedMeanField.of(own.sites()))
                .orElseGet(() -> ProductDistribution.uniform(levels))));
  }

  /** The connected components, whose modes would otherwise multiply. Mild ones share a part. */
  @Override
  public List<Population.Part> parts() {
    int[] labels =
        Communities.joined(levels().length, Conditionals.scopes(target.graph), _ -> true);
    double[] totals = new double[labels.length];
    for (int i = 0; i < target.interactions.scopes.length; i++) {
      totals[labels[target.interactions.scopes[i][0]]] += target.interactions.strengths[i];
    }
    int shared = Arrays.stream(labels).filter(root -> totals[root] <= MILD).findFirst().orElse(0);
    Arrays.setAll(labels, v -> totals[labels[v]] <= MILD ? shared : labels[v]);
    List<int[]> sets = Communities.sets(labels);
    if (sets.size() <= 1) {
      return Population.Source.super.parts();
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
    for (Factor factor : target.graph.factors()) {
      int[] scope = factor.variables();
      factors
          .get(scope.length == 0 ? 0 : partOf[scope[0]])
          .add(new Factor(Arrays.stream(scope).map(v -> local[v]).toArray(), factor.logValues()));
    }
    List<Population.Part> parts = new ArrayList<>();
    for (int[] set : sets) {
      FactorGraph graph =
          new FactorGraph(
              Arrays.stream(set).map(v -> levels()[v]).toArray(),
              factors.get(parts.size()),
              parts.isEmpty() ? target.graph.logConstant() : 0);
      parts.add(new Population.Part(of(graph, target.context), set));
    }
    return parts;
  }

  @Override
  public Population create(SplittableRandom random) {
    return couplings.isPresent()
        ? new IsingParticles(couplings.get(), random)
        : new TableParticles(target.conditionals, base, random);
  }

  @Override
  public int components() {
    return base.size();
  }

  @Override
  public List<double[]> starts(List<double[]> typical, SplittableRandom random) {
    Population uniform =
        new FiniteSource(target, List.of(ProductDistribution.uniform(levels()))).create(random);
    List<double[]> perturbed =
        Perturbations.of(target.conditionals, target.interactions.totals(), typical, random);
    return FiniteModeSearch.starts(uniform, levels(), target.interactions, perturbed, random);
  }

  @Override
  public List<int[]> blocks() {
    return target.blocks;
  }

  @Override
  public Population.Source covering(List<double[]> states) {
    return new FiniteSource(
        target,
        BaseExtension.extend(
            base, states, state -> meanField(state).fit(), ProductDistribution::logAt));
  }

  @Override
  public Population.Bounds bounds(double[] state) {
    MeanField field = meanField(state);
    double logWeight =
        target.graph.logWeight(Arrays.stream(state).mapToInt(level -> (int) level).toArray());
    return new Population.Bounds(field.lowerBound(), logWeight - field.logAtStart(state));
  }

  private MeanField meanField(double[] state) {
    return new MeanField(target.conditionals, state);
  }

  @Override
  public int[] levels() {
    return target.graph.levels();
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
                            + 5e-9 * target.conditionals.factorsOf()[v].length
                            + 1e-9 * base.size())
                    .sum();
    return own + Particles.overheadSeconds(base.size());
  }

  @Override
  public boolean onVectors() {
    return couplings.filter(Couplings::onVectors).isPresent();
  }
}
