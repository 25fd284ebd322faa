/** The stationary distribution of a Gibbs sampler. */
@NullMarked
package dev.jointly.gibbs;

import org.jspecify.annotations.NullMarked;
