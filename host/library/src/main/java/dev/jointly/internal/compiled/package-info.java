/** Models that are checked and planned once, as functions from parameters to log Z. */
@NullMarked
package dev.jointly.internal.compiled;

import org.jspecify.annotations.NullMarked;
