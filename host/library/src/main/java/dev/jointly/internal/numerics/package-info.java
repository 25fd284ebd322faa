/** Linear algebra, optimisation, and arithmetic on logs. */
@NullMarked
package dev.jointly.internal.numerics;

import org.jspecify.annotations.NullMarked;
