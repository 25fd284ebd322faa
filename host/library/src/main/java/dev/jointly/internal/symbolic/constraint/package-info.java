/** Solves the equations that compatibility puts on the parameters of a family. */
@NullMarked
package dev.jointly.internal.symbolic.constraint;

import org.jspecify.annotations.NullMarked;
