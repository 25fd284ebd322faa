package dev.jointly.internal.compatibility.states;

/**
 * Why some states can have no probability.
 *
 * @param variables those that the disagreement involves
 * @param at the variables whose levels in {@code state} show where it is
 * @param gap by how much the conditionals disagree, on the log scale; infinite if one of them has a
 *     zero where the others need more
 * @param withinRounding whether the rounding of the tables' entries could close the gap
 */
public record Violation(
    int[] variables,
    int[] at,
    int[] state,
    double gap,
    boolean withinRounding,
    String description) {}
