/** Sums one graph for many parameter vectors or rows of evidence at once. */
@NullMarked
package dev.jointly.internal.engine.batch;

import org.jspecify.annotations.NullMarked;
