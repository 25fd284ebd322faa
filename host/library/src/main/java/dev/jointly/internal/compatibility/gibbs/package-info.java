/**
 * The stationary distribution of a systematic-scan Gibbs sampler, whether or not a joint exists.
 */
@NullMarked
package dev.jointly.internal.compatibility.gibbs;

import org.jspecify.annotations.NullMarked;
