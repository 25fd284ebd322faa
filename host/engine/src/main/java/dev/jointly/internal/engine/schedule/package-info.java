/** Plans a whole factor graph, prices it on each backend, and runs it on the chosen one. */
@NullMarked
package dev.jointly.internal.engine.schedule;

import org.jspecify.annotations.NullMarked;
