/** The variables of a model, the values that they take, and the values that a caller fixes. */
@NullMarked
package dev.jointly.internal.model.variable;

import org.jspecify.annotations.NullMarked;
