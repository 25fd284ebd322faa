package dev.jointly;

import dev.jointly.internal.bayes.Problem;
import dev.jointly.internal.bayes.probit.ProbitProblem;
import dev.jointly.internal.bayes.probit.ProbitProblem.Options;
import java.util.List;
import java.util.function.Function;

/**
 * A multivariate normal regression in which each binary outcome is the sign of a latent normal.
 * Immutable.
 *
 * <p>Its parameters are {@code alpha[k]}, {@code beta[k,j]}, {@code tau[k]} and {@code rho[k,l]}.
 * Outcomes count from 1, binary first, and covariates count from 1 in column order.
 *
 * <pre>{@code
 * Posterior posterior = jointly.fit(LatentProbit.of(data, List.of("ill"), List.of("glucose")));
 * double rho = posterior.parameter("rho[1,2]").mean();
 * }</pre>
 */
public final class LatentProbit extends BayesianModel {
  private final Function<Options, Problem> source;
  private final Options options;

  private LatentProbit(Function<Options, Problem> source, Options options) {
    this.source = source;
    this.options = options;
  }

  /**
   * Takes every other column as a covariate, and one of text as indicators. The data are checked
   * when the model is fitted.
   *
   * @param binary one or more columns of two values, of which the second in sorted order counts as
   *     1
   * @param continuous any number of columns of numbers
   */
  public static LatentProbit of(Data data, List<String> binary, List<String> continuous) {
    List<String> signs = List.copyOf(binary);
    List<String> numbers = List.copyOf(continuous);
    return new LatentProbit(
        options -> ProbitProblem.of(data.table(), signs, numbers, options),
        new Options(false, false));
  }

  /** Simulated data to calibrate on: standard normal covariates, and outcomes from the prior. */
  public static LatentProbit design(
      int rows, int covariates, int binary, int continuous, long seed) {
    return new LatentProbit(
        options -> ProbitProblem.design(rows, covariates, binary, continuous, seed, options),
        new Options(false, false));
  }

  /**
   * Whether the priors hold in the data's own units. By default they hold for standardised data.
   */
  public LatentProbit withUnitPriors(boolean unit) {
    return new LatentProbit(source, new Options(unit, options.latentMeans()));
  }

  /** Whether a fit keeps {@link Posterior#latentMeans}. This changes no draw. */
  public LatentProbit withLatentMeans(boolean keep) {
    return new LatentProbit(source, new Options(options.unitPriors(), keep));
  }

  @Override
  Problem problem() {
    return source.apply(options);
  }
}
