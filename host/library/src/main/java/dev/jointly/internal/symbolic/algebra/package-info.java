/** The normal form of a formula: a sum of products of simple functions, most of one variable. */
@NullMarked
package dev.jointly.internal.symbolic.algebra;

import org.jspecify.annotations.NullMarked;
