/** What a cluster implements to run sums. */
@NullMarked
package dev.jointly.schedule;

import org.jspecify.annotations.NullMarked;
