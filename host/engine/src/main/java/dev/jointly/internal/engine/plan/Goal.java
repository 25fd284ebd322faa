package dev.jointly.internal.engine.plan;

import java.util.List;

/**
 * What a program computes besides log Z.
 *
 * @param marginals whether it gives every variable's margin
 * @param kept the variables whose joint margin it gives
 * @param draws whether it draws states
 * @param factors whether it gives every factor's marginal, which no other goal goes with
 */
public record Goal(boolean marginals, List<Integer> kept, boolean draws, boolean factors) {
  /** Log Z alone. */
  public static final Goal LOG_Z = new Goal(false, List.of());

  /** Log Z and every variable's margin. */
  public static final Goal MARGINALS = new Goal(true, List.of());

  /** Log Z and independent draws. */
  public static final Goal DRAWS = new Goal(false, List.of(), true, false);

  /** Log Z and every factor's marginal, which is the gradient of log Z in its log values. */
  public static final Goal FACTOR_MARGINALS = new Goal(false, List.of(), false, true);

  /** A goal without draws or factor marginals. */
  public Goal(boolean marginals, List<Integer> kept) {
    this(marginals, kept, false, false);
  }

  /** Log Z and the joint margin of some distinct variables. */
  public static Goal margin(List<Integer> kept) {
    return new Goal(false, List.copyOf(kept));
  }

  /** Whether the program goes back through its tables. */
  boolean hasBackwardPass() {
    return marginals || draws || factors;
  }

  /** Which of this many variables are kept. */
  boolean[] keeps(int variables) {
    boolean[] keeps = new boolean[variables];
    kept.forEach(variable -> keeps[variable] = true);
    return keeps;
  }
}
