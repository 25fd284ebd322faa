package dev.jointly.internal.quadrature;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.LogSumExp;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.montecarlo.BaseExtension;
import dev.jointly.internal.montecarlo.Categorical;
import dev.jointly.internal.montecarlo.Communities;
import dev.jointly.internal.montecarlo.ImpossibleStatesException;
import dev.jointly.internal.montecarlo.MixturePopulation;
import dev.jointly.internal.montecarlo.Population;
import dev.jointly.internal.montecarlo.TargetDensity;
import dev.jointly.internal.quadrature.ParticleSpace.Component;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Stream;

/**
 * Particles for annealed importance sampling of a density whose normal blocks are integrated out.
 */
final class ContinuousParticles implements TargetDensity {
  /** So many modes get components at once. More do if the reverse check finds them missed. */
  private static final int FEW_MODES = 8;

  private final Centring centring;
  private final ParticleSpace space;
  private final List<int[]> blocks;
  private final List<Ridge> ridges;
  private final List<MixtureIndicator> indicators;
  private final List<Component> base;

  ContinuousParticles(Centring centring, Runnable checkLimits) {
    this.centring = centring;
    ImpossibleStatesException.requireNone(centring.marginalised().integrand().tables);
    space = ParticleSpace.of(centring.marginalised());
    blocks = communities(space, checkLimits);
    ridges = Ridge.of(space);
    checkLimits.run();
    indicators = MixtureIndicator.of(space);
    checkLimits.run();
    List<double[]> ends = ridges.stream().flatMap(ridge -> ridge.ends().stream()).toList();
    List<Component> broad =
        List.of(
            (ends.isEmpty()
                    ? space.overdispersed()
                    : widened(space, ends, AxisProposal::withBulkCovering))
                .with(indicators));
    base =
        space.modes().size() == 1 || space.modes().size() > FEW_MODES || !ridges.isEmpty()
            ? broad
            : BaseExtension.extend(
                broad, space.modes().stream().map(space::state).toList(), space::localTo);
  }

  private ContinuousParticles(ContinuousParticles other, List<Component> base) {
    centring = other.centring;
    space = other.space;
    blocks = other.blocks;
    ridges = other.ridges;
    indicators = other.indicators;
    this.base = base;
  }

  private static List<int[]> communities(ParticleSpace space, Runnable checkLimits) {
    Integrand integrand = space.integrand();
    int[] coordinate = new int[integrand.variables.size()];
    int count = 0;
    for (int v : space.finite()) {
      coordinate[v] = count++;
    }
    for (AxisProposal proposal : space.proposals()) {
      coordinate[proposal.axis().variable()] = count++;
    }
    int[][] scopes =
        Stream.concat(
                integrand.factoredTerms.stream().map(Integrand.FactoredTerm::scope),
                integrand.tables.stream().map(Factor::variables))
            .filter(scope -> scope.length > 1)
            .map(scope -> Arrays.stream(scope).map(v -> coordinate[v]).toArray())
            .toArray(int[][]::new);
    return Communities.of(
        count, scopes, Arrays.stream(scopes).mapToDouble(_ -> 1).toArray(), checkLimits);
  }

  @Override
  public Population create(SplittableRandom random) {
    return new Particles(random);
  }

  @Override
  public int components() {
    return base.size();
  }

  @Override
  public List<double[]> starts(List<double[]> typical, SplittableRandom random) {
    return new ContinuousModeSearch(space, random).starts(typical);
  }

  @Override
  public List<int[]> blocks() {
    return blocks;
  }

  /**
   * A wider base for a ridge comes first, and one with heavier tails. Only the first state gets a
   * component of its own if those add something, or beside a ridge, which would take them all.
   */
  @Override
  public TargetDensity withComponentsAt(List<double[]> states) {
    List<Component> wider = base;
    for (Component broad :
        List.of(
            widened(space, states, AxisProposal::withBulkCovering),
            widened(space, states, (w, z) -> w.withTailsCovering(z, 2)))) {
      wider = BaseExtension.extend(wider, states, _ -> broad);
    }
    boolean apart = ridges.isEmpty() && wider.size() == base.size();
    return new ContinuousParticles(
        this, BaseExtension.extend(wider, apart ? states : states.subList(0, 1), space::localTo));
  }

  private static Component widened(
      ParticleSpace space,
      List<double[]> states,
      BiFunction<AxisProposal, DoubleSummaryStatistics, AxisProposal> widen) {
    List<AxisProposal> proposals = new ArrayList<>();
    for (AxisProposal proposal : space.proposals()) {
      int at = space.finite().length + proposals.size();
      proposals.add(
          widen.apply(proposal, states.stream().mapToDouble(s -> s[at]).summaryStatistics()));
    }
    return new Component(space.overdispersed().levels(), proposals);
  }

  @Override
  public int[] levels() {
    Variables variables = space.integrand().variables;
    return Arrays.stream(centring.density().free())
        .map(v -> variables.get(v).isFinite() ? variables.levels()[v] : 0)
        .toArray();
  }

  @Override
  public double sweepSeconds() {
    Integrand integrand = space.integrand();
    return Population.SIZE
        * (ridges.isEmpty() ? 1 : 2)
        * (1e-7
            + 5e-7 * indicators.stream().mapToInt(own -> 1 + own.axes().length).sum()
            + Arrays.stream(integrand.active)
                .mapToDouble(v -> 4e-7 + 3e-8 * integrand.termsOf(v).size() + 6e-8 * base.size())
                .sum());
  }

  private final class Particles extends MixturePopulation {
    private final IntegrandPoint[] points = new IntegrandPoint[SIZE];
    private final double[][] states = new double[SIZE][];

    Particles(SplittableRandom random) {
      super(base, random);
    }

    @Override
    public void place(List<double[]> coordinates) {
      for (int p = 0; p < SIZE; p++) {
        put(p, coordinates.get(p).clone());
      }
    }

    private void put(int particle, double[] state) {
      states[particle] = state;
      points[particle] = space.point(state);
      updateLogRatios(particle);
    }

    private void updateLogRatios(int particle) {
      setLogRatios(
          particle, states[particle], space.logDensity(states[particle], points[particle]));
    }

    @Override
    public double[] state(int particle) {
      return states[particle].clone();
    }

    @Override
    public void sweep(double beta, int[] components) {
      int[] finite = space.finite();
      for (int p = 0; p < SIZE; p++) {
        Component component = base.get(components[p]);
        IntegrandPoint point = points[p];
        double[] state = states[p];
        int at = 0;
        int next = 0;
        for (int v : finite) {
          double[] logs = component.levels().temper(at, point.conditionalLogWeights(v), beta);
          if (next < component.indicators().size() && indicators.get(next).coordinate() == at) {
            MixtureIndicator own = indicators.get(next++);
            Arrays.setAll(logs, level -> logs[level] + (1 - beta) * own.logDensity(level, state));
          }
          state[at] = Categorical.draw(logs, random);
          point.set(v, state[at++]);
        }
        for (MixtureIndicator own : indicators) {
          // Jumps that are always taken would make a chain periodic.
          if (random.nextInt(4) > 0) {
            own.jump(space, component, beta, state, point, random);
          }
        }
        for (AxisProposal proposal : component.proposalsAt(state)) {
          state[at] =
              proposal.metropolis(state[at], point.conditional(proposal.axis()), beta, random);
          point.set(proposal.axis().variable(), proposal.toAxis(state[at++]));
        }
        updateLogRatios(p);
        if (!ridges.isEmpty()) {
          ridgeMove(p, beta, components[p]);
        }
        if (beta == 1 && base.size() > 1) {
          // A whole state from any component, which can be in another mode.
          metropolis(p, base.get(random.nextInt(base.size())).draw(random), this::logRatio);
        }
      }
    }

    private void ridgeMove(int particle, double beta, int component) {
      double[] moved =
          ridges.get(random.nextInt(ridges.size())).propose(space, states[particle], random);
      if (Arrays.stream(moved).allMatch(Double::isFinite)) {
        metropolis(
            particle,
            moved,
            p ->
                base.get(component).logDensity(states[p])
                    + beta * logRatios()[component][p]
                    - space.logJacobian(states[p]));
      }
    }

    /** Takes the log of the target's density over the proposal's, as a function of the particle. */
    private void metropolis(int particle, double[] proposed, IntToDoubleFunction logRatio) {
      double[] state = states[particle];
      IntegrandPoint point = points[particle];
      double before = logRatio.applyAsDouble(particle);
      put(particle, proposed);
      double after = logRatio.applyAsDouble(particle);
      if (!(Double.isFinite(after) && after - before > -random.nextExponential())) {
        states[particle] = state;
        points[particle] = point;
        updateLogRatios(particle);
      }
    }

    /** The log of the density over the sum of the components. */
    private double logRatio(int particle) {
      return -LogSumExp.of(Arrays.stream(logRatios()).mapToDouble(own -> -own[particle]).toArray());
    }

    @Override
    public double[] read(int particle) {
      return ContinuousSampler.complete(centring, points[particle], random);
    }
  }
}
