/** Exact second derivatives of log Z, which are the covariances of sufficient statistics. */
@NullMarked
package dev.jointly.internal.engine.moments;

import org.jspecify.annotations.NullMarked;
