package dev.jointly.internal.compatibility.states;

import java.util.Arrays;
import java.util.BitSet;

/**
 * The possible states, in communicating classes: within each, the conditionals fix every ratio of
 * probabilities. Any joint is a mixture of the classes that have not failed.
 */
final class CommunicatingClasses {
  /** The class of a state that some full conditional rules out. */
  static final int NONE = -1;

  final int[] of;

  /** Each state's log weight, up to a constant for each class. */
  final double[] logWeights;

  /** A bound on how far the rounding of the tables moves each log weight. */
  final float[] roundingBound;

  final BitSet failed = new BitSet();
  int count;

  /** A bound on the floating-point error of the log weights. */
  double floatingPointError;

  CommunicatingClasses(int states) {
    of = new int[states];
    logWeights = new double[states];
    roundingBound = new float[states];
    Arrays.fill(of, NONE);
  }

  /** The state's class, or {@link #NONE} if it has none or that has failed. */
  int feasibleClass(int state) {
    return of[state] == NONE || failed.get(of[state]) ? NONE : of[state];
  }
}
