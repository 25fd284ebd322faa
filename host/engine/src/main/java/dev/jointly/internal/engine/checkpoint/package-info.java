/** Checkpoints: what a long run has done, in a file from which it can carry on. */
@NullMarked
package dev.jointly.internal.engine.checkpoint;

import org.jspecify.annotations.NullMarked;
