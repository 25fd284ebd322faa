package dev.jointly.kernels;

/**
 * A probit regression's log-likelihood and gradient on one block of rows, which is small enough to
 * be read from memory once. It is one of the {@link HostKernels}. Implementations are thread-safe
 * and agree up to rounding, and each gives the same bits on every call.
 *
 * <p>A row has η = x′θ and a sign s, and its term is log Φ(sη). For a = |η|, Φ(−a) is exp(−a²/2)
 * times a polynomial in (a − 5)/(a + 5), over a + 5. The two factors' logs are added, so nothing
 * underflows. Each term is within 2e-15·(1 + its size). Each slope is within 2e-15·(1 + a²) times
 * itself, or else it is below 1e-260 and given as 0.
 */
public interface ProbitPass {
  /** The most rows of a block. */
  int BLOCK = 512;

  /** Past this value of sη the slope is 0, so that no product with it is subnormal. */
  double MAX_SIGNED_PREDICTOR = 35;

  /** What a pass leaves for each row: η, and the term's slope in η, s·φ(η)/Φ(sη). */
  record Rows(double[] eta, double[] slopes, double[] scratch) {
    /** Room for any block. */
    public Rows() {
      this(new double[BLOCK], new double[BLOCK], new double[BLOCK]);
    }
  }

  /**
   * Returns the sum of the rows' terms, and adds its gradient in θ to {@code gradient}.
   *
   * @param signs 1 or −1 for each row of the block
   */
  double add(double[][] columns, double[] signs, double[] theta, Rows rows, double[] gradient);
}
