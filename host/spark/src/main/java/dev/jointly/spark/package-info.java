/** The {@code spark} backend, which shares the slices of a sum among the executors of a cluster. */
@NullMarked
package dev.jointly.spark;

import org.jspecify.annotations.NullMarked;
