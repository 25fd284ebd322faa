/**
 * The planner: from the structure of a factor graph to a program of kernel calls, with no data in
 * it.
 */
@NullMarked
package dev.jointly.internal.engine.plan;

import org.jspecify.annotations.NullMarked;
