package dev.jointly.internal.fit;

import dev.jointly.internal.model.variable.Given;
import java.util.function.ToDoubleFunction;

/** The joints of a family, one for each setting of its parameters and covariates. */
@FunctionalInterface
public interface Members {
  /** A joint's log Z, and its log density at a point that has a coordinate for every variable. */
  record Member(double logZ, ToDoubleFunction<double[]> logDensity) {}

  /** The joint of the variables that are not given; it fails if there is none. */
  Member at(Given given);
}
