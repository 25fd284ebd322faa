package dev.jointly.internal.bayes.probit;

import dev.jointly.internal.bayes.Chain;
import dev.jointly.internal.bayes.Target;
import dev.jointly.kernels.ProbitPass;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * Chains that apply tuned moves in turn.
 *
 * @param latent whether they keep the means of the latent values
 */
record ProbitSampler(ProbitData sample, Priors priors, PilotChain.Tuned tuned, boolean latent)
    implements Target {
  @Override
  public List<String> names() {
    return Parameters.of(sample).names();
  }

  @Override
  public int warmUp() {
    return tuned.warmUp();
  }

  @Override
  public Chain start(RandomGenerator random) {
    return new Walk(tuned.start().copy(), random);
  }

  private final class Walk implements Chain {
    private final ProbitState state;
    private final RandomGenerator random;
    private final Parameters parameters = Parameters.of(sample);
    private double[] sums = new double[0];
    private int kept;

    Walk(ProbitState state, RandomGenerator random) {
      this.state = state;
      this.random = random;
    }

    @Override
    public void advance(double[] draw) {
      for (Move move : tuned.moves()) {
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
     * Given all else, a latent value has the mean √v·(η + slope), which has less noise than a draw.
     */
    private void addLatentMeans(int k) {
      Probit probit = Probit.of(state, k);
      double[] coefficients = probit.coefficients();
      double sd = Math.sqrt(probit.variance(coefficients));
      ProbitLikelihood likelihood = probit.likelihood();
      likelihood.visit(
          coefficients,
          (rows, b) -> {
            for (int r = 0; r < likelihood.signs()[b].length; r++) {
              int place = sample.places()[b * ProbitPass.BLOCK + r];
              sums[place * state.binary + k] += sd * (rows.eta()[r] + rows.slopes()[r]);
            }
          });
    }

    @Override
    public void endWarmUp() {
      if (latent) {
        int width = state.binary;
        sums = new double[(Arrays.stream(sample.places()).max().orElseThrow() + 1) * width];
        Arrays.fill(sums, Double.NaN);
        for (int place : sample.places()) {
          Arrays.fill(sums, place * width, (place + 1) * width, 0);
        }
      }
    }

    @Override
    public double[] latentMeans() {
      return Arrays.stream(sums).map(sum -> sum / kept).toArray();
    }
  }
}
