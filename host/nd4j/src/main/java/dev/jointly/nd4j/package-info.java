/** ND4J arrays as Jointly's tables, coefficients, data and points, and as its results. */
@NullMarked
package dev.jointly.nd4j;

import org.jspecify.annotations.NullMarked;
