package dev.jointly.error;

/** A change to a call that may let it succeed. See {@link JointlyException#remedies}. */
public enum Remedy {
  /** Allow more time. */
  RAISE_TIME_LIMIT("Settings.maxTime"),
  /** Allow more memory. */
  RAISE_MEMORY_CAP("Settings.maxMemory"),
  /** Lower the cap to what the machine can supply, so that the work is sliced to fit. */
  LOWER_MEMORY_CAP("Settings.maxMemory"),
  /** Leave the choice of backend to the scheduler. */
  AUTOMATIC_BACKEND("the backend auto"),
  /** Run without a checkpoint. */
  DROP_CHECKPOINT("Settings.checkpoint"),
  /** Condition on the values of some variables. */
  FIX_VARIABLES("JointOptions.given"),
  /** Ask for the partially compatible joint of an order of trust. */
  CHOOSE_ORDER("JointOptions.order"),
  /** Accept a larger quadrature error. */
  LOOSEN_ACCURACY("JointOptions.accuracy"),
  /** Go on where compatibility is neither proved nor refuted. */
  ASSUME_COMPATIBLE("JointOptions.assumeCompatible"),
  /** Go on where an integral is not proved to be finite. */
  ASSUME_PROPER("JointOptions.assumeProper"),
  /** Ask for a Monte Carlo estimate in place of the exact answer. */
  ESTIMATE("Joint.estimated"),
  /** Accept a larger standard error in a Monte Carlo estimate. */
  RAISE_STANDARD_ERROR("Estimation.error"),
  /** Maximise the pseudo-likelihood, which needs no normalising constant. */
  USE_PSEUDO_LIKELIHOOD("FitMethod.PSEUDO"),
  /** Fit only some of a network's edges. */
  NAME_EDGES("NetworkOptions.graph"),
  /** Run Markov chains for a fixed number of draws. */
  FIX_DRAWS("McmcOptions.draws");

  private final String setting;

  Remedy(String setting) {
    this.setting = setting;
  }

  /** The part of the Java API that applies it, as messages name it. */
  public String setting() {
    return setting;
  }
}
