package dev.jointly.internal.engine.plan;

import java.util.List;

/**
 * What a program computes besides log Z.
 *
 * @param marginals whether it gives every variable's margin
 * @param kept the variables whose joint margin it gives
 * @param draws whether it draws states
 */
public record Goal(boolean marginals, List<Integer> kept, boolean draws) {
  /** Log Z alone. */
  public static final Goal LOG_Z = new Goal(false, List.of());

  /** Log Z and every variable's margin. */
  public static final Goal MARGINALS = new Goal(true, List.of());

  /** Log Z and independent draws. */
  public static final Goal DRAWS = new Goal(false, List.of(), true);

  /** A goal without draws. */
  public Goal(boolean marginals, List<Integer> kept) {
    this(marginals, kept, false);
  }

  /** Log Z and the joint margin of some distinct variables. */
  public static Goal margin(List<Integer> kept) {
    return new Goal(false, List.copyOf(kept));
  }

  /** Whether the program goes back through its tables. */
  boolean goesBack() {
    return marginals || draws;
  }

  /** Which of this many variables are kept. */
  boolean[] keeps(int variables) {
    boolean[] keeps = new boolean[variables];
    kept.forEach(variable -> keeps[variable] = true);
    return keeps;
  }
}
