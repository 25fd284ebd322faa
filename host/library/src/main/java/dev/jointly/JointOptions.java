package dev.jointly;

import dev.jointly.error.BadInputException;
import dev.jointly.oddsratio.Compatibility;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Which joint of a model is wanted, and how exactly. Immutable.
 *
 * @param order variables, most trusted first, to ask for Theorem 1's partially compatible joint; if
 *     it is empty, the model must have exactly one joint
 * @param given values of variables, and a value for every covariate and parameter
 * @param tolerance the largest gap that is no conflict: absolute for tables, relative for
 *     coefficients
 * @param accuracy the error allowed in log Z, apart from the rounding of a very large one
 * @param assumeProper whether to go on where the integral is not proved to be finite
 * @param assumeCompatible whether to go on where no conflict is found and agreement is not proved
 */
public record JointOptions(
    List<String> order,
    Map<String, String> given,
    double tolerance,
    double accuracy,
    boolean assumeProper,
    boolean assumeCompatible) {
  /** Checks the accuracy, and takes copies. */
  public JointOptions {
    if (accuracy <= 0 || Double.isNaN(accuracy)) {
      throw new BadInputException("--accuracy must be more than zero");
    }
    order = List.copyOf(order);
    given = Collections.unmodifiableMap(new LinkedHashMap<>(given));
  }

  /** Options that do not assume compatibility. */
  public JointOptions(
      List<String> order,
      Map<String, String> given,
      double tolerance,
      double accuracy,
      boolean assumeProper) {
    this(order, given, tolerance, accuracy, assumeProper, false);
  }

  /** The model's one joint, with nothing given, a tolerance of 1e-9 and an accuracy of 1e-9. */
  public static JointOptions defaults() {
    return new JointOptions(List.of(), Map.of(), Compatibility.DEFAULT_TOLERANCE, 1e-9, false);
  }

  /** These options with an order of trust. */
  public JointOptions withOrder(List<String> trusted) {
    return new JointOptions(trusted, given, tolerance, accuracy, assumeProper, assumeCompatible);
  }

  /** These options with given values. */
  public JointOptions withGiven(Map<String, String> values) {
    return new JointOptions(order, values, tolerance, accuracy, assumeProper, assumeCompatible);
  }

  /** These options with another tolerance. */
  public JointOptions withTolerance(double gap) {
    return new JointOptions(order, given, gap, accuracy, assumeProper, assumeCompatible);
  }

  /** These options with another accuracy. */
  public JointOptions withAccuracy(double error) {
    return new JointOptions(order, given, tolerance, error, assumeProper, assumeCompatible);
  }

  /** These options, with or without trust in an integral that is not proved to be finite. */
  public JointOptions withAssumeProper(boolean assume) {
    return new JointOptions(order, given, tolerance, accuracy, assume, assumeCompatible);
  }

  /**
   * These options, with or without trust in conditionals that are not proved to agree, such as
   * lambdas over numbers. A conflict that is found still counts.
   */
  public JointOptions withAssumeCompatible(boolean assume) {
    return new JointOptions(order, given, tolerance, accuracy, assumeProper, assume);
  }
}
