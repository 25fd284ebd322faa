/** Factor graphs: the one form in which every integral reaches the planner. */
@NullMarked
package dev.jointly.internal.engine.graph;

import org.jspecify.annotations.NullMarked;
