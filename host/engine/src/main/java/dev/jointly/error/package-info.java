/** The ways in which a call can fail, each with a message for the person who made it. */
@NullMarked
package dev.jointly.error;

import org.jspecify.annotations.NullMarked;
