/** Where a Gibbs sampler with a fixed scan order settles, whether or not a joint exists. */
@NullMarked
package dev.jointly.internal.compatibility.gibbs;

import org.jspecify.annotations.NullMarked;
