package dev.jointly;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.bayes.Calibrator;
import dev.jointly.internal.bayes.Crew;
import dev.jointly.internal.bayes.Problem;
import dev.jointly.internal.bayes.StoppingRule;
import dev.jointly.internal.engine.plan.Work;
import dev.jointly.mcmc.Calibration;
import java.util.List;
import java.util.SplittableRandom;

/** Runs the Bayesian models within the limits of some settings. */
final class Bayes {
  /** Scalar passes do so many operations while a new process compiles the vector ones. */
  private static final double COMPILING = 3e9;

  /** A search for the maximum costs about as much as so many draws. */
  private static final int SEARCH = 200;

  private final Settings settings;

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
    this.settings = settings;
  }

  Posterior fit(BayesianModel model, McmcOptions options) {
    try (Crew crew = crew(options.progress())) {
      Problem problem = model.problem();
      boolean vectors = vectors(problem, draws(options));
      StoppingRule.Result result =
          sampling(options, StoppingRule.PATIENCE)
              .run(
                  problem.target(new Problem.Means(vectors, crew::pulseWithinLimit)),
                  new SplittableRandom(options.seed()),
                  crew);
      Posterior posterior = new Posterior(problem, result, crew.seconds());
      if (result.limit().isPresent()) {
        throw new NotConvergedException(
            "%sthe chains stopped at %s draws each, since %s"
                .formatted(
                    result.shortfall().map(worst -> "not converged: " + worst + "; ").orElse(""),
                    posterior.drawsPerChain(),
                    result.limit().get()),
            posterior);
      }
      return posterior;
    }
  }

  MaximumLikelihood maximise(BayesianModel model) {
    try (Crew crew = crew(ProgressListener.NONE)) {
      Problem problem = model.problem();
      Problem.Maximum maximum =
          problem.maximise(new Problem.Means(vectors(problem, SEARCH), crew::timedPulse));
      return new MaximumLikelihood(problem, maximum, crew.seconds());
    }
  }

  Calibration calibrate(BayesianModel model, int replications, McmcOptions options) {
    try (Crew crew = crew(options.progress())) {
      Problem problem = model.problem();
      boolean vectors = vectors(problem, replications * draws(options));
      return new Calibrator(problem, sampling(options, Calibrator.PATIENCE), vectors, crew)
          .run(replications, options.seed());
    }
  }

  private boolean vectors(Problem problem, double draws) {
    return switch (settings.backend()) {
      case "scalar" -> false;
      case "simd" -> true;
      default -> !settings.oneOff() || problem.operations() * draws > COMPILING;
    };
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

  private Crew crew(ProgressListener listener) {
    return new Crew(
        settings.threads(),
        Units.seconds(settings.maxTime()),
        settings.maxMemory(),
        listener.equals(ProgressListener.NONE) ? _ -> {} : new Pace(listener, 0, System::nanoTime));
  }
}
