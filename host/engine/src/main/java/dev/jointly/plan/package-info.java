/** The methods by which a sum can be planned. */
@NullMarked
package dev.jointly.plan;

import org.jspecify.annotations.NullMarked;
