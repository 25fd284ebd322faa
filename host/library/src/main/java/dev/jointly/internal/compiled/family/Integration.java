package dev.jointly.internal.compiled.family;

import dev.jointly.internal.engine.schedule.ContractionEngine;

/**
 * How a family's members are summed and integrated.
 *
 * @param accuracy the error allowed in one log Z
 * @param assumeCompatible whether to go on where a member's validity is neither proved nor refuted
 * @param assumeProper the same for a finite integral
 * @param enumeratedStates finite variables with at most so many states together are enumerated,
 *     which is quicker than any plan
 * @param checkLimits called between integrals; it throws to stop the work
 */
public record Integration(
    ContractionEngine engine,
    double accuracy,
    boolean assumeCompatible,
    boolean assumeProper,
    int enumeratedStates,
    Runnable checkLimits) {}
