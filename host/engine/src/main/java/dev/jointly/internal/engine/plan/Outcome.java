package dev.jointly.internal.engine.plan;

/** What the planner found for one piece. */
public sealed interface Outcome {
  /** A program that fits the memory cap, however long it takes. */
  record Planned(Program program) implements Outcome {}

  /**
   * No program fits.
   *
   * @param log2Operations the base-2 log of the operations in the best order found
   */
  record TooLarge(double log2Operations) implements Outcome {}
}
