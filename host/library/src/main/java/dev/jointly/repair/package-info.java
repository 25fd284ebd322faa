/** The result of a repair. */
@NullMarked
package dev.jointly.repair;

import org.jspecify.annotations.NullMarked;
