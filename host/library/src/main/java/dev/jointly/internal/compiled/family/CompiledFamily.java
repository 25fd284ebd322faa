package dev.jointly.internal.compiled.family;

import dev.jointly.internal.compiled.LogPartition;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.variable.Given;
import java.util.Map;

/**
 * A set of conditionals, checked and assembled once, with log Z = −log p(y⁰) as a function of its
 * free parameters. A θ that gives no joint raises an error that names the parameters at fault.
 * Thread-safe.
 */
public sealed interface CompiledFamily extends LogPartition permits ParametricJoint, FixedJoint {
  /**
   * Compiles a family, or a model with no parameters.
   *
   * @param given every covariate, any variables to condition on, and any parameters. A free
   *     parameter stays one, and has this value in {@link #parameters}; one that the constraints
   *     determine must agree with them.
   * @param accuracy the error allowed in log Z
   */
  static CompiledFamily of(
      ConditionalSet family,
      Map<String, String> given,
      double accuracy,
      boolean assumeCompatible,
      boolean assumeProper,
      ContractionEngine engine) {
    Integration settings =
        new Integration(engine, accuracy, assumeCompatible, assumeProper, 0, () -> {});
    return FreeParameters.exist(family.variables())
        ? ParametricJoint.of(family, Given.of(family.variables(), given), settings)
        : FixedJoint.of(family, given, settings);
  }
}
