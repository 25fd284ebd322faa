/** Proves from a log density's terms that its integral is finite, or that it is not. */
@NullMarked
package dev.jointly.internal.integrability;

import org.jspecify.annotations.NullMarked;
