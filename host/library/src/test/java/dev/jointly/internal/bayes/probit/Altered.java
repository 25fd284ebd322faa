package dev.jointly.internal.bayes.probit;

import dev.jointly.internal.bayes.PosteriorSampler;
import dev.jointly.internal.bayes.Problem;
import dev.jointly.mcmc.Curve;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** A problem whose chains make other moves than the ones that its pilot chose. */
record Altered(Problem problem, UnaryOperator<List<Move>> change) implements Problem {
  /** Only the moves that need no latent values. */
  static List<Move> collapsed(List<Move> moves) {
    return moves.stream()
        .filter(m -> m instanceof CollapsedProbitMove || m instanceof RegressionMove)
        .toList();
  }

  /** Only Albert and Chib's sweep, with its expansion. */
  static Altered albertChib(Problem problem) {
    HamiltonianMonteCarlo hmc = new HamiltonianMonteCarlo();
    hmc.endAdaptation();
    List<Move> moves = new ArrayList<>();
    for (int k = 0; k < problem.ones().size(); k++) {
      moves.add(new AlbertChibMove(k));
    }
    moves.add(new ParameterExpansionMove(hmc));
    return new Altered(problem, _ -> moves);
  }

  /** With a further move at the end of each iteration. */
  Altered then(Move last) {
    return new Altered(
        problem, moves -> Stream.concat(change.apply(moves).stream(), Stream.of(last)).toList());
  }

  @Override
  public PosteriorSampler sampler(Resources resources) {
    ProbitSampler sampler = (ProbitSampler) problem.sampler(resources);
    PilotChain.Adapted adapted = sampler.adapted();
    return new ProbitSampler(
        sampler.sample(),
        sampler.priors(),
        new PilotChain.Adapted(adapted.start(), change.apply(adapted.moves()), 100),
        false);
  }

  @Override
  public Simulation simulate(RandomGenerator random) {
    Simulation simulation = problem.simulate(random);
    return new Simulation(simulation.truth(), new Altered(simulation.problem(), change));
  }

  @Override
  public MaximumLikelihoodFit maximise(Resources resources) {
    return problem.maximise(resources);
  }

  @Override
  public void write(Map<String, Double> parameters, Path file) {
    problem.write(parameters, file);
  }

  @Override
  public List<Curve> curves() {
    return problem.curves();
  }

  @Override
  public int rowsUsed() {
    return problem.rowsUsed();
  }

  @Override
  public Map<String, String> ones() {
    return problem.ones();
  }

  @Override
  public List<String> notes() {
    return problem.notes();
  }
}
