/** Conditionals laid over every state of a finite model, and the joints that they allow. */
@NullMarked
package dev.jointly.internal.compatibility.states;

import org.jspecify.annotations.NullMarked;
