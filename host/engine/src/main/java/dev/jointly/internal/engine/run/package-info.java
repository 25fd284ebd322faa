/** Runs a program on a backend, and keeps every table within the range of a double. */
@NullMarked
package dev.jointly.internal.engine.run;

import org.jspecify.annotations.NullMarked;
