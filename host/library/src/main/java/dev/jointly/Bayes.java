package dev.jointly;

import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.bayes.Problem;
import dev.jointly.internal.bayes.SimulationBasedCalibration;
import dev.jointly.internal.bayes.StoppingRule;
import dev.jointly.internal.engine.plan.Work;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import dev.jointly.kernels.HostKernels;
import dev.jointly.mcmc.Calibration;
import java.util.List;
import java.util.SplittableRandom;

/** Runs the Bayesian models within the limits of some settings. */
final class Bayes {
  /** Scalar passes do so many operations while a new process compiles the vector ones. */
  private static final double COMPILING = 3e9;

  /** A search for the maximum costs about as much as so many draws. */
  private static final int SEARCH = 200;

  private final Runner runner;

  Bayes(Settings settings, Runner runner) {
    runner.requireOpen();
    if (!List.of("auto", "scalar", "simd").contains(settings.backend())) {
      throw new NoAnswerException(
          "the %s backend cannot run the Bayesian models; use auto, scalar or simd"
              .formatted(settings.backend()));
    }
    if (settings.backend().equals("simd")) {
      // A named backend runs or fails.
      runner.withScheduler(scheduler -> scheduler.choose(Work.NONE));
    }
    this.runner = runner;
  }

  Posterior fit(BayesianModel model, McmcOptions options) {
    ExecutionContext context = runner.startCall(options.progress());
    Problem problem = model.problem();
    HostKernels kernels = kernels(problem, draws(options));
    StoppingRule.Result result =
        sampling(options, StoppingRule.MAX_DRAWS_PER_ESS)
            .run(
                problem.sampler(
                    new Problem.Resources(kernels, () -> checkUntilChainsBegin(context))),
                new SplittableRandom(options.seed()),
                context);
    Posterior posterior = new Posterior(problem, result, context.deadline().elapsedSeconds());
    if (result.limit().isPresent()) {
      throw new NotConvergedException(
          Message.of(
              "%sthe chains stopped at %s draws each, since %s",
              result.shortfall().map(worst -> "not converged: " + worst + "; ").orElse(""),
              posterior.drawsPerChain(),
              result.limit().get()),
          posterior);
    }
    return posterior;
  }

  MaximumLikelihood maximise(BayesianModel model) {
    ExecutionContext context = runner.startCall(ProgressListener.NONE);
    Problem problem = model.problem();
    Problem.MaximumLikelihoodFit maximum =
        problem.maximise(
            new Problem.Resources(kernels(problem, SEARCH), () -> context.checkLimits("the work")));
    return new MaximumLikelihood(problem, maximum, context.deadline().elapsedSeconds());
  }

  Calibration calibrate(BayesianModel model, int replications, McmcOptions options) {
    ExecutionContext context = runner.startCall(options.progress());
    Problem problem = model.problem();
    HostKernels kernels = kernels(problem, replications * draws(options));
    return new SimulationBasedCalibration(
            problem,
            sampling(options, SimulationBasedCalibration.MAX_DRAWS_PER_ESS),
            kernels,
            context)
        .run(replications, options.seed());
  }

  private HostKernels kernels(Problem problem, double draws) {
    return runner.context().hostKernels(problem.operations() * draws > COMPILING);
  }

  /** Once they have begun, the chains keep the time limit themselves, and return their draws. */
  private static void checkUntilChainsBegin(ExecutionContext context) {
    if (context.hasProgressed()) {
      context.poll();
    } else {
      context.checkLimits("the work");
    }
  }

  /** Those of all chains in the first round, which is often the last. */
  private static double draws(McmcOptions options) {
    return options.draws().isPresent()
        ? (double) options.chains() * options.draws().getAsInt()
        : 2.0 * options.ess();
  }

  private static StoppingRule sampling(McmcOptions options, int patience) {
    return new StoppingRule(options.chains(), options.ess(), options.draws(), patience);
  }
}
