package dev.jointly.oddsratio;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * An interaction term, measured from y⁰, on which the conditionals that share it disagree.
 *
 * @param variables the term's variables, in model order
 * @param term the term as a formula, unless a table is involved
 * @param at the values at which the disagreement shows, with other variables at y⁰
 * @param gap the largest minus the smallest of its coefficients, on the log scale; NaN if they
 *     depend on parameters
 * @param withinRounding whether the rounding of the tables' entries could close the gap
 * @param z the gap over its standard error, if the estimates on both sides have one
 * @param description the conflict in plain words
 */
public record Conflict(
    List<String> variables,
    Optional<String> term,
    Map<String, String> at,
    double gap,
    Kind kind,
    boolean withinRounding,
    OptionalDouble z,
    String description) {

  /** Whether other numbers could remove a conflict. */
  public enum Kind {
    /** One conditional's formula lacks the term. */
    STRUCTURAL,
    /** The conditionals have the term, with different coefficients. */
    NUMERICAL
  }

  /** A conflict with no standard error. */
  public Conflict(
      List<String> variables,
      Optional<String> term,
      Map<String, String> at,
      double gap,
      Kind kind,
      boolean withinRounding,
      String description) {
    this(variables, term, at, gap, kind, withinRounding, OptionalDouble.empty(), description);
  }
}
