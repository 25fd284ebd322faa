/** Integrals over continuous and count variables, by closed forms and by sums over nodes. */
@NullMarked
package dev.jointly.internal.quadrature;

import org.jspecify.annotations.NullMarked;
