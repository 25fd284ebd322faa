package dev.jointly.internal.bayes.probit;

import dev.jointly.internal.bayes.Chain;
import dev.jointly.internal.bayes.PosteriorSampler;
import dev.jointly.kernels.ProbitPass;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * Chains that apply the adapted moves in turn.
 *
 * @param latent whether they keep the means of the latent values
 */
record ProbitSampler(ProbitData sample, Priors priors, PilotChain.Adapted adapted, boolean latent)
    implements PosteriorSampler {
  @Override
  public List<String> names() {
    return Parameters.of(sample).names();
  }

  @Override
  public int warmUp() {
    return adapted.warmUp();
  }

  @Override
  public Chain start(RandomGenerator random) {
    return new ProbitChain(adapted.start().copy(), random);
  }

  private final class ProbitChain implements Chain {
    private final ProbitState state;
    private final RandomGenerator random;
    private final Parameters parameters = Parameters.of(sample);
    private double[] sums = new double[0];
    private int kept;

    ProbitChain(ProbitState state, RandomGenerator random) {
      this.state = state;
      this.random = random;
    }

    @Override
    public void advance(double[] draw) {
      for (Move move : adapted.moves()) {
        move.apply(state, random);
      }
      state.report(parameters, priors.outcomes(), draw);
      if (sums.length > 0) {
        kept++;
        for (int k = 0; k < state.binary; k++) {
          addLatentMeans(k);
        }
      }
    }

    /**
     * Rao–Blackwellisation: given all else, a latent value has the mean √v·(η + m), for the signed
     * inverse Mills ratio m.
     */
    private void addLatentMeans(int k) {
      ConditionalProbit probit = ConditionalProbit.of(state, k);
      double[] coefficients = probit.coefficients();
      double sd = Math.sqrt(probit.variance(coefficients));
      ProbitLikelihood likelihood = probit.likelihood();
      likelihood.visit(
          coefficients,
          (rows, b) -> {
            for (int r = 0; r < likelihood.signs()[b].length; r++) {
              int fileRow = sample.fileRows()[b * ProbitPass.BLOCK + r];
              sums[fileRow * state.binary + k] += sd * (rows.eta()[r] + rows.slopes()[r]);
            }
          });
    }

    @Override
    public void endWarmUp() {
      if (latent) {
        int width = state.binary;
        sums = new double[(Arrays.stream(sample.fileRows()).max().orElseThrow() + 1) * width];
        Arrays.fill(sums, Double.NaN);
        for (int fileRow : sample.fileRows()) {
          Arrays.fill(sums, fileRow * width, (fileRow + 1) * width, 0);
        }
      }
    }

    @Override
    public double[] latentMeans() {
      return Arrays.stream(sums).map(sum -> sum / kept).toArray();
    }
  }
}
