/** Turns a table of fitted regressions into a model file. */
@NullMarked
package dev.jointly.internal.io.regression;

import org.jspecify.annotations.NullMarked;
