/** Densities of one variable: their peaks, their mass, and quadrature rules that suit them. */
@NullMarked
package dev.jointly.internal.quadrature.univariate;

import org.jspecify.annotations.NullMarked;
