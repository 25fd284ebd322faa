package dev.jointly.internal.numerics;

import java.util.BitSet;

/** A positive definite matrix near the information, which scales the maximiser's steps. */
@FunctionalInterface
public interface Preconditioner {
  Preconditioner IDENTITY = Vectors::restricted;

  /** Solves the system in the free coordinates, and leaves the others at 0. */
  double[] solve(double[] gradient, BitSet free);
}
