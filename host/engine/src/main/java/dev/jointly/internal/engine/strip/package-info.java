/**
 * Sums strips, whose transfer matrix repeats, in a number of sweeps that does not grow with them.
 */
@NullMarked
package dev.jointly.internal.engine.strip;

import org.jspecify.annotations.NullMarked;
