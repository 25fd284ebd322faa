/** Variables and the values that they take. */
@NullMarked
package dev.jointly.variable;

import org.jspecify.annotations.NullMarked;
