/**
 * Interval arithmetic on log densities: where their mass and their modes can lie, and how fine a
 * quadrature rule must be to see everything there.
 */
@NullMarked
package dev.jointly.internal.quadrature.interval;

import org.jspecify.annotations.NullMarked;
