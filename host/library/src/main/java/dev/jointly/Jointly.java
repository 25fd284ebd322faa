package dev.jointly;

import dev.jointly.fit.Fit;
import dev.jointly.internal.compatibility.Assembly;
import dev.jointly.internal.compatibility.Checker;
import dev.jointly.internal.engine.plan.Work;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import dev.jointly.internal.engine.strip.Strip;
import dev.jointly.internal.fit.FamilyFit;
import dev.jointly.internal.fit.LatticeFit;
import dev.jointly.internal.fit.NetworkFit;
import dev.jointly.internal.model.AutoLogistic;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Memo;
import dev.jointly.internal.quadrature.CheckedJoint;
import dev.jointly.internal.quadrature.Integral;
import dev.jointly.mcmc.Calibration;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.schedule.Cluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Checks models and computes their joints. Thread-safe. Keep one open for many calls: it holds the
 * worker threads, the memory for tables, and the plans of the models that it has seen.
 *
 * <pre>{@code
 * try (Jointly jointly = Jointly.open(Settings.defaults())) {
 *   double logZ = jointly.joint(Model.read(Path.of("field.yaml"))).logZ().value();
 * }
 * }</pre>
 */
public final class Jointly implements AutoCloseable {
  /** Long enough for the optimising compiler to finish with a kernel. */
  private static final Duration WARM_UP = Duration.ofMillis(300);

  private final Settings settings;
  private final Runner runner;
  private final ProgressListener progress;

  private Jointly(Settings settings, Optional<Cluster> cluster) {
    this(new Runner(settings, cluster), ProgressListener.NONE);
  }

  private Jointly(Runner runner, ProgressListener progress) {
    this.settings = runner.settings();
    this.runner = runner;
    this.progress = progress;
  }

  /** Opens one. Threads and memory are taken only when work needs them. */
  public static Jointly open(Settings settings) {
    return new Jointly(settings, Optional.empty());
  }

  /** Opens one whose {@code spark} backend is this cluster, which stays open afterwards. */
  public static Jointly open(Settings settings, Cluster cluster) {
    return new Jointly(settings, Optional.of(cluster));
  }

  /**
   * The same, whose exact fits, joints and compiled models report to a listener. The two share
   * their threads, memory and plans, so closing either closes both.
   */
  public Jointly withProgress(ProgressListener listener) {
    return new Jointly(runner, listener);
  }

  /** The settings that it was opened with. */
  public Settings settings() {
    return settings;
  }

  /** Whether a joint exists, for all values of the covariates. */
  public Compatibility check(Model model) {
    return check(model, Compatibility.DEFAULT_TOLERANCE);
  }

  /** As {@link #check(Model)}, with a tolerance: absolute for tables, relative for coefficients. */
  public Compatibility check(Model model, double tolerance) {
    runner.requireOpen();
    return runner.context().call(() -> model.check(tolerance));
  }

  /** The model's one joint. */
  public Joint joint(Model model) {
    return joint(model, JointOptions.defaults());
  }

  /** As {@link #joint(Model, JointOptions)}, with an order of trust and given values. */
  public Joint joint(Model model, List<String> order, Map<String, String> given) {
    return joint(model, JointOptions.defaults().withOrder(order).withGiven(given));
  }

  /**
   * A joint of the model. Nothing is summed until it is asked a question. A model with the
   * structure of a recent one, and other numbers, reuses its plan.
   *
   * @throws dev.jointly.error.NoJointException if the conditionals conflict, the integral diverges,
   *     or the given values are impossible
   * @throws dev.jointly.error.NoAnswerException if there are many joints, or the check is undecided
   */
  public Joint joint(Model model, JointOptions options) {
    runner.requireOpen();
    return new Joint(runner, runner.context().call(() -> distribution(model, options)))
        .withProgress(progress);
  }

  /** As {@link #compile(Model, JointOptions)}, with nothing given. */
  public CompiledModel compile(Model model) {
    return compile(model, JointOptions.defaults());
  }

  /**
   * A model's log Z as a function of its parameters. It is checked now, and fails as {@link #joint}
   * does.
   *
   * @param options with values for the covariates, for any variables to condition on, and for any
   *     parameters of a family, which stay parameters; no order of trust
   */
  public CompiledModel compile(Model model, JointOptions options) {
    runner.requireOpen();
    return new ModelCompiler(options, runner.contractionEngine(progress)).compile(model);
  }

  static Distribution distribution(Model model, JointOptions options) {
    if (model.specification() instanceof ConditionalSet set && !set.isFinite()) {
      CheckedJoint checked = model.checkedJoint(set, options);
      Integral integral = new Integral(checked, options.accuracy(), options.assumeProper());
      return new IntegratedDistribution(set.variables(), checked.given(), integral);
    }
    Memo<Assembly> assembly =
        new Memo<>(() -> model.assemble(options.order(), options.given(), options.tolerance()));
    Optional<Strip> strip =
        model.specification() instanceof AutoLogistic network
                && options.order().isEmpty()
                && options.given().isEmpty()
            ? network.strip()
            : Optional.empty();
    Checker.requireTolerance(options.tolerance());
    // A strip always has a joint. Any other model that has none fails here.
    return new FiniteDistribution(strip.isPresent() ? assembly : Memo.of(assembly.get()), strip);
  }

  /** Fits a network with every edge, by exact maximum likelihood. */
  public Fit fitNetwork(Data data) {
    return fitNetwork(data, NetworkOptions.defaults(), FitMethod.EXACT);
  }

  /**
   * Fits the Ising model to two-valued columns. A column with more values has one odds-ratio
   * parameter for each edge, and a free density on the values that occur.
   *
   * @throws dev.jointly.error.NoJointException if there is no finite estimate
   * @throws dev.jointly.error.NoAnswerException if the fit is past a limit, or does not converge
   */
  public Fit fitNetwork(Data data, NetworkOptions options, FitMethod method) {
    NetworkFit fit =
        new NetworkFit(
            data.table(), data.kept(), options.graph(), options.ridge(), options.lasso());
    return method == FitMethod.EXACT ? fit.exact(fitEngine()) : fit.pseudo(fitEngine());
  }

  /** Fits the auto-logistic model by exact maximum likelihood. */
  public Fit fitLattice(Sites sites) {
    return fitLattice(sites, FitMethod.EXACT);
  }

  /** Fits the auto-logistic model, and fails as {@link #fitNetwork} does. */
  public Fit fitLattice(Sites sites, FitMethod method) {
    ContractionEngine engine = fitEngine();
    LatticeFit fit = new LatticeFit(sites.data());
    return method == FitMethod.EXACT ? fit.exact(engine) : fit.pseudo();
  }

  /** Fits a family's parameters, starting from its pseudo-likelihood estimate. */
  public Fit fitJoint(Model family, Data data) {
    return fitJoint(family, data, Map.of());
  }

  /**
   * Fits a family's parameters under its compatibility constraints, by exact maximum likelihood. It
   * fails as {@link #fitNetwork} does, and as {@link #joint} does for a family with no joint.
   *
   * @param start values of some free parameters to start from
   */
  public Fit fitJoint(Model family, Data data, Map<String, String> start) {
    return fitJoint(family, data, start, JointOptions.defaults());
  }

  /**
   * As {@link #fitJoint(Model, Data, Map)}, with the options' accuracy and assumptions for each
   * member.
   */
  public Fit fitJoint(Model family, Data data, Map<String, String> start, JointOptions options) {
    return new FamilyFit(
            family.specification(),
            data.table(),
            options.accuracy(),
            options.assumeCompatible(),
            options.assumeProper(),
            fitEngine())
        .exact(start);
  }

  /** Draws from a model's posterior, until every ESS is at least 1,000 and R̂ at most 1.01. */
  public Posterior fit(BayesianModel model) {
    return fit(model, McmcOptions.defaults());
  }

  /**
   * Draws from a model's posterior. The same options give the same bits on any number of threads.
   *
   * @throws NotConvergedException if a limit stops the chains early; it holds their draws
   * @throws dev.jointly.error.NoAnswerException if a limit leaves no room for any draws
   */
  public Posterior fit(BayesianModel model, McmcOptions options) {
    return new Bayes(settings, runner).fit(model, options);
  }

  /**
   * Fits a model by maximum likelihood, without its priors.
   *
   * @throws dev.jointly.error.NoJointException if there is no finite estimate
   */
  public MaximumLikelihood maximise(BayesianModel model) {
    return new Bayes(settings, runner).maximise(model);
  }

  /**
   * Tests a model's sampler: draws parameters from the prior and responses given them, fits these,
   * and sees where the truth falls among the draws. The covariates and the design are kept.
   */
  public Calibration calibrate(BayesianModel model, int replications, McmcOptions options) {
    return new Bayes(settings, runner).calibrate(model, replications, options);
  }

  /** For a call that makes many sums and reports its own progress, which each sum only repeats. */
  ContractionEngine callEngine() {
    return callEngine(runner::contractionEngine);
  }

  private ContractionEngine fitEngine() {
    return callEngine(runner::fitEngine);
  }

  private ContractionEngine callEngine(Function<ProgressListener, ContractionEngine> engine) {
    runner.requireOpen();
    ExecutionContext call = runner.startCall(progress);
    return engine
        .apply(progress.equals(ProgressListener.NONE) ? progress : (_, _) -> call.poll())
        .with(call);
  }

  /**
   * Each backend: why it cannot run, or its rates, which take a few seconds to measure. Plans are
   * priced from them afterwards.
   */
  public List<BackendReport> backends() {
    return runner.withScheduler(scheduler ->
        scheduler.backends().stream()
            .map(backend -> BackendReport.measure(backend, scheduler))
            .toList());
  }

  /**
   * Holds every usable backend to the scalar reference, which takes a few seconds.
   *
   * @throws dev.jointly.error.NoAnswerException if the settings name a backend that cannot run
   */
  public Verification verify() {
    return runner.withScheduler(scheduler -> {
      // A pass must not seem to cover a backend that was asked for and never ran.
      scheduler.choose(Work.NONE);
      return Verification.of(scheduler.backends(), WARM_UP);
    });
  }

  /**
   * Frees the memory and threads, as soon as any sums under way have ended. Later work, here or on
   * its joints, raises {@link IllegalStateException}; results stay valid.
   */
  @Override
  public void close() {
    runner.close();
  }
}
